//! A `git` command, past its global options.

use std::path::{Path, PathBuf};

use crate::{Arguments, Command, Word};

const VALUED: &str =
    "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source";

#[derive(Debug)]
pub struct Git {
    /// After each `-C`. `None` where the text does not give it.
    pub folder: Option<PathBuf>,
    /// The `name=value` of each `-c`.
    pub settings: Vec<Word>,
    /// Whether `--git-dir`, `--work-tree` or their variables may name another repository than the
    /// folder's.
    pub is_relocated: bool,
    pub subcommand: String,
    /// Those after the subcommand.
    pub words: Vec<Word>,
}

impl Command {
    /// `None` for another program, and for a `git` that only prints its help or version.
    pub fn git(&self) -> Option<Git> {
        let mut git = Git::read(&self.words, self.folder.as_deref())?;
        let relocates =
            |it: &String| it.starts_with("GIT_DIR=") || it.starts_with("GIT_WORK_TREE=");
        git.is_relocated |= self.variables.iter().any(relocates);
        Some(git)
    }
}

impl Git {
    pub(crate) fn read(words: &[Word], folder: Option<&Path>) -> Option<Git> {
        let (_, words) = words.split_first().filter(|(it, _)| it.as_program() == "git")?;
        let global = Arguments::read_leading(words, VALUED);
        let (subcommand, words) = global.operands.split_first()?;
        let start = folder.map(Path::to_owned);
        (!global.has("-h --help -v --version")).then(|| Git {
            folder: global.values("-C").fold(start, |folder, word| word.enter(folder.as_deref())),
            settings: global.values("-c").cloned().collect(),
            is_relocated: global.has("--git-dir --work-tree"),
            subcommand: subcommand.text.clone(),
            words: words.into(),
        })
    }
}

/// Whether `name` may be a branch or tag of the repository around `folder`.
pub(crate) fn may_be_ref(name: &str, folder: &Path) -> bool {
    if name.starts_with(['.', '/']) || name.ends_with('/') {
        return false;
    }
    let Some(mut store) = folder.ancestors().map(|it| it.join(".git")).find(|it| it.exists())
    else {
        return false;
    };
    // A worktree's `.git` is a file, which names `worktrees/NAME` in the shared store.
    if let Some(pointer) = crate::disk::read_small(&store) {
        store.set_file_name(pointer.trim_start_matches("gitdir:").trim());
        store.push("../..");
    }
    let packed = crate::disk::read_small(&store.join("packed-refs")).unwrap_or_default();
    ["heads", "tags", "remotes/origin"].iter().any(|kind| {
        let name = format!("refs/{kind}/{name}");
        store.join(&name).is_file() || packed.lines().any(|line| line.ends_with(&name))
    })
}
