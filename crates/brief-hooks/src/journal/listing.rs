//! Hashes of the names in the agent's own folders, at one moment.
//!
//! Hosts' sandboxes make and remove mount points there around every command, so the times of those folders
//! say nothing of deletions.

use std::ffi::OsStr;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Hasher;

/// A larger folder is left out, so that a tool call's cost has a bound.
const MAX_NAMES: usize = 200;

/// Each folder with its names.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Listing(Vec<(u32, Vec<u32>)>);

fn entries(hasher: &Hasher, folder: &Path) -> Option<impl Iterator<Item = u32>> {
    Some(std::fs::read_dir(folder).ok()?.flatten().map(|entry| hasher.entry(&entry.file_name())))
}

impl Listing {
    pub(super) fn take(hasher: &Hasher, folders: &[&Path]) -> Listing {
        let listed = folders.iter().filter_map(|folder| {
            let names: Vec<u32> = entries(hasher, folder)?.take(MAX_NAMES + 1).collect();
            (names.len() <= MAX_NAMES).then(|| (hasher.folder(folder), names))
        });
        Listing(listed.collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn names_in(&self, hasher: &Hasher, folder: &Path) -> Option<&[u32]> {
        let folder = hasher.folder(folder);
        self.0.iter().find(|it| it.0 == folder).map(|it| &it.1[..])
    }

    /// `None` if the folder was not listed.
    pub(crate) fn has(&self, hasher: &Hasher, folder: &Path, name: &OsStr) -> Option<bool> {
        Some(self.names_in(hasher, folder)?.contains(&hasher.entry(name)))
    }

    /// The names that `folder` had and has no more. `None` if it was not listed.
    pub(crate) fn gone_from(&self, hasher: &Hasher, folder: &Path) -> Option<Vec<u32>> {
        let mut gone = self.names_in(hasher, folder)?.to_vec();
        entries(hasher, folder)?.for_each(|present| gone.retain(|&name| name != present));
        Some(gone)
    }
}
