//! Keeps a database in step with the disk.
//!
//! Folders are watched rather than files, so a save by rename, and a file that does not exist yet,
//! are seen too. Each is watched by itself, which keeps out of ignored trees such as `target/`.

use std::path::{Path, PathBuf};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use crate::{Database, File};

#[derive(Debug)]
pub enum DiskChange {
    /// Something happened at or under these paths.
    At(Vec<PathBuf>),
    /// Events were lost.
    Anywhere,
}

pub struct Watcher {
    inner: RecommendedWatcher,
    folders: FxHashSet<PathBuf>,
    covered: FxHashSet<File>,
    /// Each linked file's target, and its own path.
    links: FxHashSet<(PathBuf, PathBuf)>,
}

impl Watcher {
    /// `report` is called on another thread.
    pub fn new(report: impl Fn(DiskChange) + Send + 'static) -> std::io::Result<Watcher> {
        let handler = move |event: notify::Result<notify::Event>| {
            report(match event {
                Ok(event) if !event.need_rescan() => DiskChange::At(event.paths),
                _ => DiskChange::Anywhere,
            });
        };
        // Without the mask, our own reads would be events.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let inner = RecommendedWatcher::new(handler, config).map_err(std::io::Error::other)?;
        Ok(Watcher {
            inner,
            folders: FxHashSet::default(),
            covered: FxHashSet::default(),
            links: FxHashSet::default(),
        })
    }

    /// Returns whether the folder is newly watched.
    pub fn watch_folder(&mut self, folder: &Path) -> bool {
        !self.folders.contains(folder)
            && self.inner.watch(folder, RecursiveMode::NonRecursive).is_ok()
            && self.folders.insert(folder.to_owned())
    }

    /// Starts to watch every file that the database has come to know. Such a file may have changed
    /// between its reading and now, so it is read again; returns whether any had.
    pub fn cover(&mut self, db: &mut Database) -> bool {
        let mut fresh = FxHashSet::default();
        for file in db.known_files() {
            if !self.covered.insert(file) {
                continue;
            }
            let path = file.path(db);
            if let Some(folder) = path
                .ancestors()
                .skip(1)
                .find(|folder| self.folders.contains(*folder) || folder.is_dir())
            {
                self.watch_folder(folder);
            }
            if path.is_symlink()
                && let Ok(target) = dunce::canonicalize(path)
            {
                target.parent().map(|folder| self.watch_folder(folder));
                self.links.insert((target, path.to_owned()));
            }
            fresh.insert(path.to_owned());
        }
        !fresh.is_empty() && db.reload(|path| fresh.contains(path))
    }

    /// Reads what the changes touch. Returns whether the database changed.
    pub fn apply(&mut self, db: &mut Database, changes: &[DiskChange]) -> bool {
        let anywhere = changes.iter().any(|change| matches!(change, DiskChange::Anywhere));
        let mut paths = FxHashSet::default();
        for change in changes {
            if let DiskChange::At(changed) = change {
                paths.extend(changed.iter().cloned());
            }
        }
        let linked = self.links.iter().filter(|(target, _)| paths.contains(target));
        let linked: Vec<PathBuf> = linked.map(|(_, link)| link.clone()).collect();
        paths.extend(linked);
        let is_touched =
            |path: &Path| anywhere || path.ancestors().any(|part| paths.contains(part));
        // A folder that was removed or replaced has lost its watch, and a new one has none yet.
        for folder in self.folders.extract_if(|folder| is_touched(folder)) {
            let _ = self.inner.unwatch(&folder);
        }
        self.covered.retain(|file| !is_touched(file.path(db)));
        self.cover(db)
    }
}
