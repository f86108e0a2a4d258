//! How the state's files are opened, read and added to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Opens a file for appending. It and its folders are made, for the user alone, if need be.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = brief_platform::file_options(0o600);
    options.read(true).append(true).create(true);
    options.open(path).or_else(|_| {
        make_private_folder(path.parent().unwrap_or(path)).and_then(|()| options.open(path))
    })
}

/// Makes a folder and those above it, for the user alone. One that exists keeps its mode.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    brief_platform::private_folders().recursive(true).create(folder)
}

pub(crate) fn lock(path: &Path) -> io::Result<File> {
    let file = open_private(path)?;
    file.lock().map(|()| file)
}

pub(crate) fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).map_err(failed_to("read", path)),
    }
}

/// Fails for JSON whose version is later than `known`, whatever else it holds.
pub(crate) fn check_version(bytes: &[u8], known: u32) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    if serde_json::from_slice(bytes).is_ok_and(|it: Header| it.version > known) {
        return Err(io::Error::other("a later version of brief wrote it"));
    }
    Ok(())
}

/// Appends with one write, so that the lines of two processes never mix.
pub(crate) fn append_line(mut file: &File, line: &impl Serialize) -> io::Result<()> {
    let mut bytes = Vec::with_capacity(512);
    serde_json::to_writer(&mut bytes, line)?;
    bytes.push(b'\n');
    file.write_all(&bytes)
}

/// A process that was killed may have left half a line, which must not spoil the next.
pub(crate) fn open_lines(path: &Path) -> io::Result<File> {
    let (mut file, mut last) = (open_private(path)?, [b'\n']);
    let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
    if last != [b'\n'] {
        file.write_all(b"\n")?;
    }
    Ok(file)
}

pub(crate) fn failed_to(verb: &str, path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| {
        io::Error::new(error.kind(), format!("cannot {verb} `{}`: {error}", path.display()))
    }
}

/// Keeps a damaged file for a person to look at.
pub(crate) fn set_aside(path: &Path) -> io::Result<()> {
    fs::rename(path, path.with_extension(format!("corrupt.{}.json", Timestamp::now().as_second())))
}
