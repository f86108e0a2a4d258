//! Windows, where a file has no mode and takes its rights from its folder.

#[cfg(feature = "tokio")]
pub mod asynchronous;

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::UNIX_EPOCH;

pub fn file_options(_mode: u32) -> OpenOptions {
    OpenOptions::new()
}

pub fn private_folders() -> DirBuilder {
    DirBuilder::new()
}

pub fn private_folder_permissions() -> Option<Permissions> {
    None
}

pub fn copy_owner(_from: &Metadata, _to: &File) {}

/// A folder cannot be opened as a file here.
pub fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// The time of the last write, which a program can set back.
pub fn change_time(metadata: &Metadata) -> i64 {
    let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    age.map_or(0, |it| it.as_nanos() as i64)
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// Only the program's own process is ended, and only when this is dropped.
pub struct Group {
    pub child: Child,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Group> {
        Ok(Group { child: command.spawn()? })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
