//! The one salsa database, and the table from paths to its inputs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use brief_platform::NAMES_MAY_IGNORE_CASE;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use crate::{Content, File, FileKind, disk};

#[salsa::db]
pub trait Db: salsa::Database {
    /// The input for `path`, read from disk on first use. A relative path starts at the working
    /// folder.
    fn file(&self, path: &Path) -> File;

    fn working_folder(&self) -> &Path;
}

/// A clone is a snapshot for another thread. A write cancels the clones' queries and waits until
/// they are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    working_folder: Arc<Path>,
    table: Arc<Mutex<Table>>,
}

#[derive(Default)]
struct Table {
    // Keyed by `OsString`, which hashes several times faster than `PathBuf`.
    files: FxHashMap<OsString, File>,
    real_folders: FxHashMap<OsString, Arc<Path>>,
    /// Files whose text comes from an editor, whatever the disk holds.
    buffers: FxHashSet<File>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        let path = self.real_path(path);
        if let Some(&file) = self.table().files.get(path.as_os_str()) {
            return file;
        }
        // Read outside the lock, so that threads load files side by side.
        let (kind, content) = (FileKind::of(&path), disk::read(&path));
        *self
            .table()
            .files
            .entry(path.clone().into_os_string())
            .or_insert_with(|| File::new(self, path, kind, content != Content::Missing, content))
    }

    fn working_folder(&self) -> &Path {
        &self.working_folder
    }
}

impl Database {
    pub fn new(working_folder: &Path) -> Database {
        Database::with_storage(working_folder, salsa::Storage::default())
    }

    /// A database that reports each of salsa's events, for tests of incrementality.
    pub fn with_event_log(
        working_folder: &Path,
        log: impl Fn(salsa::Event) + Send + Sync + 'static,
    ) -> Database {
        Database::with_storage(working_folder, salsa::Storage::new(Some(Box::new(log))))
    }

    fn with_storage(working_folder: &Path, storage: salsa::Storage<Self>) -> Database {
        let working_folder = disk::real_folder(working_folder).into();
        Database { storage, working_folder, table: Arc::default() }
    }

    /// Makes `content` stand for the file at `path` until `close_buffer`.
    pub fn set_buffer(&mut self, path: &Path, content: impl Into<Content>) -> File {
        let file = self.file(path);
        self.table().buffers.insert(file);
        self.set_content(file, content.into());
        file
    }

    pub fn close_buffer(&mut self, file: File) {
        self.table().buffers.remove(&file);
        self.set_content(file, disk::read(file.path(self)));
    }

    /// Reads again the known files that `is_stale` picks, and tells whether any had changed.
    pub fn reload(&mut self, is_stale: impl Fn(&Path) -> bool) -> bool {
        let mut changed = false;
        for file in self.known_files() {
            if is_stale(file.path(self)) && !self.table().buffers.contains(&file) {
                changed |= self.set_content(file, disk::read(file.path(self)));
            }
        }
        changed
    }

    /// Every path that was asked about, missing files included.
    pub fn known_files(&self) -> Vec<File> {
        self.table().files.values().copied().collect()
    }

    /// The one name under which a file is known, however `path` spells it.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        let path = self.working_folder.join(path);
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return disk::real_folder(&path);
        };
        let real = self.remember(folder, || match (folder.parent(), folder.file_name()) {
            // Skills' folders are siblings, and share the work on all but their own names.
            (Some(parent), Some(name)) if !NAMES_MAY_IGNORE_CASE && !folder.is_symlink() => {
                self.remember(parent, || disk::real_folder(parent)).join(name)
            }
            _ => disk::real_folder(folder),
        });
        real.join(name)
    }

    fn remember(&self, folder: &Path, resolve: impl FnOnce() -> PathBuf) -> Arc<Path> {
        if let Some(real) = self.table().real_folders.get(folder.as_os_str()) {
            return real.clone();
        }
        let real: Arc<Path> = resolve().into();
        self.table().real_folders.insert(folder.into(), real.clone());
        real
    }

    pub fn real_folder(&self, folder: &Path) -> PathBuf {
        disk::real_folder(&self.working_folder.join(folder))
    }

    fn set_content(&mut self, file: File, content: Content) -> bool {
        if *file.content(self) == content {
            return false;
        }
        let exists = content != Content::Missing;
        if file.exists(self) != exists {
            file.set_exists(self).to(exists);
        }
        file.set_content(self).to(content);
        true
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        // Each change to the table is one insertion, so a panic cannot leave it torn.
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
