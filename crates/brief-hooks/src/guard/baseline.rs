//! The forbidden files of a project as they were when a turn began.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use brief_db::real_folder;
use brief_state::{FileTime, SessionFolder};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Guard;
use super::own::Own;
use super::writes::PathRules;
use crate::journal::{Hasher, hash};
use crate::tree::{Tree, root_around, walk_all};

const VERSION: u32 = 1;
const NAME: &str = "baseline.json";
/// Past either, a file is known by its size and its time of writing, so that a prompt is never held up for long.
const MAX_READ_BYTES: u64 = 32 << 20;
const MAX_READ_FILES: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    version: u32,
    files: BTreeMap<String, Mark>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Mark(FileTime, Print);

/// A hash of a file's contents or, with `false`, of its size and time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Print(u64, bool);

impl Print {
    /// `None` if there is no such file. It is of the same kind as `like`.
    pub(super) fn of(session: &SessionFolder, path: &Path, like: Option<Print>) -> Option<Print> {
        Some(Print::take(
            session,
            path,
            &path.symlink_metadata().ok()?,
            like.is_some_and(|it| it.1),
        ))
    }

    fn take(session: &SessionFolder, path: &Path, metadata: &Metadata, reads: bool) -> Print {
        let bytes = match fs::read_link(path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            _ if reads && metadata.is_file() && metadata.len() <= MAX_READ_BYTES => {
                fs::read(path).unwrap_or_default()
            }
            _ => format!("{} {:?}", metadata.len(), metadata.modified().ok()).into(),
        };
        Print(hash([&Hasher::of(session).name("").to_le_bytes()[..], &bytes]), reads)
    }
}

impl Baseline {
    pub(super) fn read(session: &SessionFolder) -> Option<Baseline> {
        serde_json::from_slice(&session.read(NAME)?)
            .ok()
            .filter(|it: &Baseline| it.version == VERSION)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(Path::new)
    }

    fn mark_of(&self, path: &Path) -> Option<Mark> {
        self.files.get(&*path.to_string_lossy()).copied()
    }

    pub(super) fn time_of(&self, path: &Path) -> Option<FileTime> {
        self.mark_of(path).map(|mark| mark.0)
    }

    pub(super) fn print_of(&self, path: &Path) -> Option<Print> {
        self.mark_of(path).map(|mark| mark.1)
    }

    pub(super) fn renew(&mut self, session: &SessionFolder, path: &Path) {
        let name = path.to_string_lossy().into_owned();
        match path.symlink_metadata() {
            Ok(it) => self.files.insert(
                name,
                Mark(FileTime::of_change(&it), Print::take(session, path, &it, true)),
            ),
            Err(_) => self.files.remove(&name),
        };
    }

    pub(super) fn write(self, session: &SessionFolder) -> io::Result<()> {
        session.write(NAME, &serde_json::to_vec(&Baseline { version: VERSION, ..self })?)
    }

    /// Adds what it lacks of one checkout, and saves. Reads only the files that have changed since `cache`.
    pub(super) fn add(
        mut self,
        guard: &Guard<'_>,
        session: &SessionFolder,
        root: &Path,
        cache: &Baseline,
    ) -> io::Result<()> {
        let (mut bytes, mut count) = (0, 0);
        for (path, at) in forbidden_files(guard, &PathRules::new(guard, true), root) {
            let mark = self
                .mark_of(&path)
                .or_else(|| cache.mark_of(&path).filter(|mark| mark.0 == at))
                .or_else(|| {
                    let metadata = path.symlink_metadata().ok()?;
                    let reads = count < MAX_READ_FILES && bytes + metadata.len() <= MAX_READ_BYTES;
                    (bytes, count) =
                        if reads { (bytes + metadata.len(), count + 1) } else { (bytes, count) };
                    Some(Mark(at, Print::take(session, &path, &metadata, reads)))
                });
            self.files.extend(mark.map(|mark| (path.to_string_lossy().into_owned(), mark)));
        }
        self.write(session)
    }
}

/// Each file of one checkout that the agent may not write, with the time of its last change. The protected come first.
pub(super) fn forbidden_files(
    guard: &Guard<'_>,
    rules: &PathRules<'_>,
    root: &Path,
) -> Vec<(PathBuf, FileTime)> {
    let state = brief_state::home().map(|home| real_folder(&home)).ok();
    // Hosts write these two themselves, as when the user grants a permission.
    let is_watched = |path: &Path| {
        !path.ends_with("settings.local.json")
            && !path.ends_with(".codex/config.toml")
            && state.as_ref().is_none_or(|it| !path.starts_with(it))
    };
    let is_here = |path: &Path| guard.site.place(path).is_some_and(|it| it.0 == root);

    // These count even if git ignores them.
    let own = rules
        .own
        .iter()
        .filter(|(path, kind)| (*kind == Own::Spec && root == guard.root()) || is_here(path));
    let tops = own
        .map(|it| &it.0)
        .chain(rules.linked.iter().map(|it| &it.0).filter(|_| root == guard.root()));
    let mut named: Vec<PathBuf> =
        tops.filter(|it| is_watched(it)).flat_map(|path| walk_all(path, |_| true)).collect();
    named.retain(|path| {
        is_here(path) || guard.site.place(path).is_none() || *path == guard.site.spec
    });
    let protected = guard.charter().scopes.protected.clone();
    let reached = walk_all(root, move |inside| {
        protected.iter().any(|it| it.reaches_into(&inside.to_string_lossy()))
    });
    named.extend(
        reached
            .into_iter()
            .filter(|path| is_here(path) && rules.judge_path(path, &|_| true).is_err()),
    );
    let named = named
        .into_iter()
        .filter_map(|path| Some((FileTime::of_change(&path.symlink_metadata().ok()?), path)));

    let top = root_around(root);
    let tree = Tree::of(&top);
    let listed = tree.into_iter().flat_map(Tree::files).map(|(path, at)| (at, top.join(path)));
    let listed =
        listed.filter(|(_, path)| is_here(path) && rules.judge_path(path, &|_| false).is_err());
    let mut seen = FxHashSet::default();
    let all = named
        .chain(listed)
        .filter(|(_, path)| is_watched(path) && seen.insert(path.as_os_str().to_owned()));
    all.map(|(at, path)| (path, at)).collect()
}
