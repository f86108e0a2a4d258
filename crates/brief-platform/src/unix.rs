//! Linux and macOS.

#[cfg(feature = "tokio")]
pub mod asynchronous;

use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process_group};

/// Options that give a new file this mode, less the umask.
pub fn file_options(mode: u32) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(mode);
    options
}

/// Makes folders that are the user's alone.
pub fn private_folders() -> DirBuilder {
    let mut folders = DirBuilder::new();
    folders.mode(0o700);
    folders
}

/// Those of `private_folders`, for a folder that a library makes.
pub fn private_folder_permissions() -> Option<Permissions> {
    Some(Permissions::from_mode(0o700))
}

/// Only root may give a file away; for anyone else it stays their own.
pub fn copy_owner(from: &Metadata, to: &File) {
    let _ = fchown(to, Some(from.uid()), Some(from.gid()));
}

/// Makes a rename in `folder` outlast a loss of power.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// When a file last changed in any way, in nanoseconds since 1970. No program can set this back.
#[inline]
pub fn change_time(metadata: &Metadata) -> i64 {
    metadata.ctime().saturating_mul(1_000_000_000) + metadata.ctime_nsec()
}

/// A path as git prints it.
#[inline]
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// A relative path with `/` between its names.
#[inline]
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().into()
}

/// Starts a program so that `kill_group` reaches all that it starts in turn.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Kills what `spawn_group` started, and waits for the program's end.
pub fn kill_group(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    let _ = child.kill().and_then(|()| child.wait());
}
