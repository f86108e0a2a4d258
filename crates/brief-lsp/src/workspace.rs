//! Which files belong to the projects that are open, for features that look beyond one file.

use std::path::{Path, PathBuf};

use brief_db::{
    Database, Db, Discovery, DiskChange, File, FileKind, Watcher, names_in, project_of,
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(crate) struct Workspace {
    /// The editor's.
    pub(crate) folders: Vec<PathBuf>,
    /// By root. One is forgotten when a file comes or goes under it, and made again when needed.
    listings: FxHashMap<PathBuf, Listing>,
    /// Counts changes, so that a search on another thread can be known as overtaken.
    pub(crate) changes: u64,
}

struct Listing {
    /// Those that can name something in another file.
    files: Vec<File>,
    paths: FxHashSet<PathBuf>,
}

fn holds_names(path: &Path) -> bool {
    matches!(FileKind::of(path), Some(FileKind::Contract | FileKind::Interface | FileKind::Spec))
}

/// Without a project, the folder above `.claude`, whose contracts see the skills in it.
pub(crate) fn root_of(db: &Database, file: File) -> Option<&Path> {
    let above_skills =
        || file.folder(db).ancestors().find(|folder| folder.ends_with(".claude"))?.parent();
    project_of(db, file).root.as_deref().or_else(above_skills)
}

impl Workspace {
    /// The files of the editor's folders and of the projects of the `open` files. A lone file
    /// brings only its neighbours, since its folder might be a whole home.
    pub(crate) fn files(
        &mut self,
        db: &Database,
        open: &[File],
        mut watcher: Option<&mut Watcher>,
    ) -> Vec<File> {
        let (mut roots, mut files) = (self.folders.clone(), open.to_vec());
        for &file in open.iter().filter(|file| holds_names(file.path(db))) {
            match (root_of(db, file), file.folder(db)) {
                (Some(root), _) => roots.push(root.to_owned()),
                (None, folder) if self.folders.iter().any(|root| folder.starts_with(root)) => {}
                (None, folder) => {
                    let neighbours = names_in(folder).into_iter().map(|name| folder.join(name));
                    files.extend(
                        neighbours.filter(|path| holds_names(path)).map(|path| db.file(&path)),
                    );
                }
            }
        }
        roots.sort();
        roots.dedup();
        for root in roots {
            while !self.is_listed(&root) {
                self.adopt(db, root.clone(), search(&root), watcher.as_deref_mut());
            }
            files.extend(&self.listings[&root].files);
        }
        let mut seen = FxHashSet::default();
        files.retain(|&file| seen.insert(file));
        files
    }

    pub(crate) fn is_listed(&self, root: &Path) -> bool {
        self.listings.contains_key(root)
    }

    pub(crate) fn listed_files(&self) -> Vec<File> {
        self.listings.values().flat_map(|listing| &listing.files).copied().collect()
    }

    /// A file may have come before its folder was watched, so a search that found new folders is
    /// not kept, and must be made again.
    pub(crate) fn adopt(
        &mut self,
        db: &Database,
        root: PathBuf,
        found: Discovery,
        watcher: Option<&mut Watcher>,
    ) {
        let watch = |watcher: &mut Watcher| {
            found.folders.iter().filter(|folder| watcher.watch_folder(folder)).count()
        };
        if watcher.map_or(0, watch) > 0 {
            return;
        }
        let sources = found.files.into_iter().filter(|path| holds_names(path));
        let files: Vec<File> = sources.map(|path| db.file(&path)).collect();
        let paths =
            files.iter().map(|file| file.path(db).to_owned()).chain(found.folders).collect();
        self.listings.insert(root, Listing { files, paths });
    }

    /// Forgets the listings that a change may have outdated.
    pub(crate) fn note(&mut self, change: &DiskChange) {
        self.changes += 1;
        let DiskChange::At(paths) = change else { return self.listings.clear() };
        self.listings.retain(|root, listing| {
            !paths.iter().filter(|path| path.starts_with(root)).any(|path| {
                let is_rule = path.ends_with(".gitignore") || path.ends_with(".ignore");
                let is_source = holds_names(path) && path.exists();
                // A folder that was replaced needs its watch again.
                is_rule || path.is_dir() || is_source != listing.paths.contains(path)
            })
        });
    }
}

pub(crate) fn search(root: &Path) -> Discovery {
    let mut found = Discovery::default();
    found.add(root);
    found
}
