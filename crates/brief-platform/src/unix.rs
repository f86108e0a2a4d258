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
use std::process::{Child, Command, Stdio};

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

/// A program and all that it starts in turn. If it still runs when this is dropped, or when this
/// process ends in any way, they are killed.
pub struct Group {
    pub child: Child,
    warden: Child,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Group> {
        // Its input ends even if this process is killed.
        let mut warden = Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let child = command.process_group(warden.id().cast_signed()).spawn();
        Ok(Group { child: child.inspect_err(|_| drop(warden.wait()))?, warden })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // What a finished program leaves behind, such as its updater, is meant to go on.
        if matches!(self.child.try_wait(), Ok(Some(_))) {
            let _ = self.warden.kill();
        }
        // This closes its input first.
        let _ = self.warden.wait();
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
