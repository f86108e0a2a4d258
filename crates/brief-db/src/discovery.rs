//! Finding the files under a folder.

use std::path::{Path, PathBuf};

use brief_policy::{Glob, Slashes};

use crate::FileKind;

#[derive(Debug, Default)]
pub struct Discovery {
    /// Sorted within each folder, and spelt as the path that led to them.
    pub files: Vec<PathBuf>,
    /// Those that were searched, where a new file may appear.
    pub folders: Vec<PathBuf>,
}

impl Discovery {
    /// Adds the files of known kinds under a folder, leaving out what git ignores. Any other path
    /// is added as it is, so that naming a file always checks it, or says why it cannot.
    pub fn add(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.files.push(path.to_owned());
        }
        // In a repository, ignore files above its root do not count. Outside one, all do.
        let real = dunce::canonicalize(path).unwrap_or_default();
        let in_repository = real.ancestors().any(|folder| folder.join(".git").exists());
        let walk = ignore::WalkBuilder::new(path)
            .hidden(false)
            .require_git(in_repository)
            .filter_entry(|entry| {
                entry.file_name() != ".git" && entry.file_name() != "node_modules"
            })
            .sort_by_file_name(Ord::cmp)
            .build();
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                    self.folders.push(entry.into_path())
                }
                Ok(entry) if FileKind::of(entry.path()).is_none() => {}
                // An editor's lock is a link to nowhere.
                Ok(entry) if entry.path_is_symlink() && !entry.path().is_file() => {}
                Ok(entry) => self.files.push(entry.into_path()),
                // A folder that cannot be listed is reported, like a file that cannot be read.
                Err(ignore::Error::WithPath { path, err }) if err.is_io() => self.files.push(path),
                Err(_) => {}
            }
        }
    }

    /// Adds what an entry of `[ci]` names, which may be a glob. Returns whether it found any file.
    pub fn add_entry(&mut self, root: &Path, entry: &str) -> bool {
        let entry = entry.replace('\\', "/");
        let before = self.files.len();
        let wildcard = entry.find(['*', '?', '[']).filter(|_| !root.join(&entry).exists());
        let (base, rest) = entry.split_at(
            wildcard.map_or(entry.len(), |at| entry[..at].rfind('/').map_or(0, |slash| slash + 1)),
        );
        let base = root.join(base);
        if rest.is_empty() && base.exists() {
            self.add(&base);
        } else if let (Ok(glob), true) = (Glob::new(rest), base.is_dir()) {
            let mut found = Discovery::default();
            found.add(&base);
            // A glob that matches a folder takes all that is in it.
            let matches = |path: &Path| {
                glob.matches(&path.to_string_lossy().replace('\\', "/"), Slashes::Stop)
            };
            let is_wanted = |file: &PathBuf| {
                file.strip_prefix(&base).is_ok_and(|inside| {
                    inside.ancestors().any(|part| part != Path::new("") && matches(part))
                })
            };
            self.files.extend(found.files.into_iter().filter(is_wanted));
        }
        self.files.len() > before
    }
}

/// The names in one folder. This is no query: it asks the disk each time.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
