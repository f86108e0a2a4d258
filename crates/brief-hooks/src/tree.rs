//! A project's files, and which of them have changed since a moment. Nothing is recorded beforehand: the
//! answer comes from the times that the file system keeps.

mod walk;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use brief_db::{MANIFEST_NAME, possible_roots, real_folder};
use brief_state::FileTime;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::walk::{Ignores, walk_all};
use self::walk::{LITTER, walk};
use crate::git;
use crate::journal::{Hasher, Moment};

const FILES_PER_THREAD: usize = 2_000;

/// The repository that holds `folder`; else its project; else itself.
pub fn root_around(folder: &Path) -> PathBuf {
    root_of(&real_folder(folder)).to_owned()
}

/// The same, of a folder that is real already.
pub(crate) fn root_of(folder: &Path) -> &Path {
    let nearest = |names: &[&str]| {
        possible_roots(folder).find(|it| names.iter().any(|name| it.join(name).exists()))
    };
    nearest(&[".git"]).or_else(|| nearest(&[MANIFEST_NAME, ".project_wiki"])).unwrap_or(folder)
}

pub(crate) struct Tree {
    root: PathBuf,
    /// From the root, the latest change first. A tracked file that is missing has no time.
    files: Vec<(PathBuf, Option<FileTime>)>,
    folders: Vec<(PathBuf, Option<FileTime>)>,
}

pub(crate) struct Change {
    /// From the root.
    pub(crate) path: PathBuf,
    pub(crate) at: FileTime,
    pub(crate) kind: ChangeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChangeKind {
    Written,
    Deleted,
    /// Something left this folder, perhaps only a temporary file.
    Unclear,
}

impl Tree {
    /// As it was when it was first asked for, since a hook sees one moment. `None` if there are too many files.
    pub(crate) fn of(root: &Path) -> Option<&'static Tree> {
        // The process is about to end, and freeing a large tree takes time.
        static SCANNED: Mutex<BTreeMap<PathBuf, Option<&'static Tree>>> =
            Mutex::new(BTreeMap::new());
        let mut all = SCANNED.lock().unwrap_or_else(PoisonError::into_inner);
        *all.entry(root.into()).or_insert_with(|| Some(Box::leak(Tree::scan(root)?.into())))
    }

    /// Begins on the tree around `folder`, since git takes as long as all the rest of an event.
    pub(crate) fn look_ahead(folder: PathBuf) {
        let _ = std::thread::Builder::new().spawn(move || Tree::of(&root_around(&folder)));
    }

    fn scan(root: &Path) -> Option<Tree> {
        let mut files = list(root)?;
        let mut folders = FxHashSet::from_iter([Path::new("")]);
        let mut previous = Path::new("");
        for parent in files.iter().filter_map(|(path, _)| path.parent()) {
            if std::mem::replace(&mut previous, parent).as_os_str() != parent.as_os_str() {
                folders.extend(parent.ancestors());
            }
        }
        let folders = stamp(root, folders.into_iter().map(Path::to_owned).collect());
        let folders = folders.into_iter().map(|(path, it)| (path, it.map(|it| it.0))).collect();
        files.sort_unstable_by_key(|(_, time)| Reverse(*time));
        Some(Tree { root: root.into(), files, folders })
    }

    /// The files whose path ends with `path`, and whether each is on the disk.
    pub(crate) fn ending_with<'a>(
        &'a self,
        path: &'a Path,
    ) -> impl Iterator<Item = (&'a Path, bool)> {
        let all = self.files.iter().chain(&self.folders);
        all.filter(move |it| it.0.ends_with(path)).map(|(path, time)| (&**path, time.is_some()))
    }

    /// Those on the disk, with the time of their last change.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Path, FileTime)> {
        self.files.iter().filter_map(|(path, time)| Some((&**path, (*time)?)))
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(|it| &*it.0)
    }

    /// How many files there are, and the latest change that `counts`.
    pub(crate) fn fingerprint(
        &self,
        counts: impl Fn(FileTime) -> bool,
    ) -> (usize, Option<FileTime>) {
        (
            self.files.partition_point(|it| it.1.is_some()),
            self.files().find(|it| !is_in_wiki(it.0) && counts(it.1)).map(|it| it.1),
        )
    }

    /// Written files come first, the latest of them first. Deletions cost more, and are found only if asked for.
    pub(crate) fn changes_since(
        &self,
        since: &Moment,
        hasher: &Hasher,
    ) -> impl Iterator<Item = Change> {
        let written = self.files.iter().map_while(move |(path, time)| {
            let at = time.filter(|&at| at >= since.at)?;
            Some(Change { path: path.clone(), at, kind: ChangeKind::Written })
        });
        let removed = std::iter::once_with(move || self.removals_since(since, hasher)).flatten();
        written.chain(removed).filter(|change| !is_in_wiki(&change.path))
    }

    /// A deletion leaves only its folder's time, which a new entry, even an ignored one, changes too.
    fn removals_since(&self, since: &Moment, hasher: &Hasher) -> Vec<Change> {
        let changed = self.folders.iter().filter_map(|(folder, time)| {
            let at = time.filter(|&at| at >= since.at && !is_in_wiki(folder))?;
            let gone = since.listing.gone_from(hasher, &self.root.join(folder));
            gone.as_ref().is_none_or(|gone| !gone.is_empty()).then_some((folder, at, gone))
        });
        let changed: Vec<_> = changed.collect();
        let mut known =
            if changed.is_empty() { FxHashMap::default() } else { self.deletions(since.at) };
        let mut changes = Vec::new();
        for (folder, at, gone) in changed {
            let mut deleted = known.remove(folder).unwrap_or_default();
            let is_unclear = if let Some(gone) = gone {
                let name = |path: &PathBuf| {
                    path.iter().nth(folder.iter().count()).map(|it| hasher.entry(it))
                };
                deleted.retain(|path| name(path).is_some_and(|name| gone.contains(&name)));
                deleted.is_empty()
            } else if has_new_entry(&self.root.join(folder), since.at) {
                !std::mem::take(&mut deleted).is_empty()
            } else {
                deleted.is_empty()
            };
            changes.extend(deleted.into_iter().map(|path| Change {
                path,
                at,
                kind: ChangeKind::Deleted,
            }));
            changes.extend(is_unclear.then(|| Change {
                path: folder.clone(),
                at,
                kind: ChangeKind::Unclear,
            }));
        }
        changes
    }

    /// The files that git knows as deleted, by the nearest folder above each that is still there.
    fn deletions(&self, since: FileTime) -> FxHashMap<PathBuf, Vec<PathBuf>> {
        let missing =
            self.files.iter().rev().take_while(|it| it.1.is_none()).map(|it| it.0.clone());
        let recorded = git::deletions(&self.root, since.seconds());
        let mut by_folder = FxHashMap::<PathBuf, Vec<PathBuf>>::default();
        for path in missing.chain(paths_in(&recorded)).filter(|it| !self.root.join(it).exists()) {
            let folder = path.ancestors().find(|it| self.root.join(it).is_dir());
            by_folder.entry(folder.unwrap_or(Path::new("")).into()).or_default().push(path);
        }
        by_folder
    }
}

fn is_in_wiki(path: &Path) -> bool {
    path.iter().any(|name| name == ".project_wiki")
}

fn has_new_entry(folder: &Path, since: FileTime) -> bool {
    let mut entries =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|it| it.metadata().ok());
    entries.any(|entry| match entry.created() {
        // A folder changes with its own contents, as `.git` does at each commit.
        Ok(created) if entry.is_dir() => FileTime::from(created) >= since,
        _ => FileTime::of_change(&entry) >= since,
    })
}

fn list(root: &Path) -> Option<Vec<(PathBuf, Option<FileTime>)>> {
    let listed = root.join(".git").exists().then(|| git::files(root, LITTER)).flatten();
    let mut files = Vec::new();
    for (path, stamp) in
        stamp(root, listed.map_or_else(|| walk(root), |it| Some(paths_in(&it).collect()))?)
    {
        match stamp {
            // A submodule, or another repository in this one.
            Some((_, true)) => {
                files.extend(list(&root.join(&path))?.into_iter().map(|it| (path.join(it.0), it.1)))
            }
            stamp => files.push((path, stamp.map(|it| it.0))),
        }
    }
    Some(files)
}

fn paths_in(bytes: &[u8]) -> impl Iterator<Item = PathBuf> + use<'_> {
    bytes
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(brief_platform::path_from_bytes)
}

/// Each path with the time of its last change and whether it is a folder, if it exists.
fn stamp(root: &Path, paths: Vec<PathBuf>) -> Vec<(PathBuf, Option<(FileTime, bool)>)> {
    let mut stamped: Vec<_> = paths.into_iter().map(|path| (path, None)).collect();
    let work = |chunk: &mut [(PathBuf, Option<(FileTime, bool)>)]| {
        for (path, stamp) in chunk {
            *stamp = fs::symlink_metadata(root.join(path))
                .ok()
                .map(|it| (FileTime::of_change(&it), it.is_dir()));
        }
    };
    if stamped.len() <= FILES_PER_THREAD {
        work(&mut stamped);
    } else {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let size = stamped.len().div_ceil(threads).max(FILES_PER_THREAD);
        std::thread::scope(|scope| {
            stamped.chunks_mut(size).for_each(|chunk| drop(scope.spawn(|| work(chunk))))
        });
    }
    stamped
}
