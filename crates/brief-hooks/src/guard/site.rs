//! Where a supervised project is: its spec, and each checkout that the spec governs.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use brief_analysis::markdown::SPEC_PATH;
use brief_db::{possible_roots, real_folder};

use crate::git::{pointer, shared_git_folder};

pub(crate) struct Site {
    /// Real. In a linked worktree, it is there even if the spec is only in the main one.
    pub(crate) root: PathBuf,
    pub(crate) spec: PathBuf,
    roots: OnceCell<Vec<PathBuf>>,
}

impl Site {
    pub(crate) fn new(root: PathBuf, spec: PathBuf) -> Site {
        Site { root, spec, roots: OnceCell::new() }
    }

    /// The nearest spec at or above `folder`, but never the home folder's.
    pub(crate) fn around(folder: &Path) -> Option<Site> {
        static HOME: LazyLock<Option<PathBuf>> =
            LazyLock::new(|| Some(real_folder(&std::env::home_dir()?)));
        let folder = real_folder(folder);
        possible_roots(&folder).find_map(|root| {
            let is_there = |spec: &PathBuf| spec.symlink_metadata().is_ok();
            let in_main = || {
                Some(
                    shared_git_folder(root)
                        .filter(|_| root.join(".git").is_file())?
                        .parent()?
                        .join(SPEC_PATH),
                )
            };
            let spec = Some(root.join(SPEC_PATH))
                .filter(is_there)
                .or_else(|| in_main().filter(is_there))?;
            (HOME.as_deref() != Some(root)).then(|| Site::new(root.into(), spec))
        })
    }

    /// The project's root in this checkout, and in each other worktree of its repository.
    pub(crate) fn roots(&self) -> &[PathBuf] {
        self.roots.get_or_init(|| {
            let mut roots = vec![self.root.clone()];
            if let Some((checkout, git)) =
                possible_roots(&self.root).find_map(|it| Some((it, shared_git_folder(it)?)))
            {
                let linked = fs::read_dir(git.join("worktrees")).into_iter().flatten().flatten();
                let links = linked.filter_map(|entry| pointer(&entry.path(), "gitdir"));
                let checkouts = links
                    .chain([git])
                    .filter(|it| it.ends_with(".git"))
                    .filter_map(|it| Some(it.parent()?.to_owned()));
                let inside = self.root.strip_prefix(checkout).unwrap_or(Path::new(""));
                roots.extend(checkouts.map(|it| it.join(inside)).filter(|it| *it != self.root));
            }
            roots
        })
    }

    /// The innermost root that holds a real `path`, and the path from there with `/` between its names.
    pub(super) fn place(&self, path: &Path) -> Option<(&Path, String)> {
        let places =
            self.roots().iter().filter_map(|root| Some((&**root, path.strip_prefix(root).ok()?)));
        let (root, inside) = places.min_by_key(|(_, inside)| inside.as_os_str().len())?;
        Some((root, brief_platform::with_slashes(inside)))
    }
}
