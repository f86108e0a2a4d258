//! The file-system seam: every byte that a query sees comes through here.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::Content;

pub const MAX_FILE_BYTES: usize = 32 << 20;

/// For a process that reads a file once, and so needs no database.
pub fn read(path: &Path) -> Content {
    let attempt = || -> io::Result<Content> {
        // Opening a pipe would block, so look before opening.
        let metadata = std::fs::metadata(path)?;
        Ok(if metadata.is_dir() {
            Content::Folder
        } else if !metadata.is_file() {
            Content::Unreadable("it is not a regular file".into())
        } else if metadata.len() > MAX_FILE_BYTES as u64 {
            Content::TooLarge
        } else {
            // The size is known, so the system need not be asked again.
            read_into(Vec::with_capacity(metadata.len() as usize + 1), File::open(path)?)
        })
    };
    attempt().unwrap_or_else(|error| unreadable(&error))
}

/// Reads standard input or a pipe, under the same limit as a file.
pub fn read_stream(stream: impl Read) -> Content {
    read_into(Vec::new(), stream)
}

fn read_into(mut bytes: Vec<u8>, stream: impl Read) -> Content {
    match stream.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length > MAX_FILE_BYTES => Content::TooLarge,
        Ok(_) => decode(bytes),
        Err(error) => unreadable(&error),
    }
}

fn unreadable(error: &io::Error) -> Content {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Content::Missing,
        kind => Content::Unreadable(kind.to_string()),
    }
}

fn decode(bytes: Vec<u8>) -> Content {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, true) => Content::Garbled(Arc::new(text.into_owned())),
        // The usual case: the bytes are the text, and need no copy.
        (Cow::Borrowed(text), ..) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default().into()
        }
        (text, ..) => text.into_owned().into(),
    }
}

impl From<String> for Content {
    fn from(text: String) -> Content {
        if text.len() > MAX_FILE_BYTES {
            Content::TooLarge
        } else if memchr::memchr(0, text.as_bytes()).is_some() {
            Content::Garbled(Arc::new(text))
        } else {
            Content::Text(Arc::new(text))
        }
    }
}

/// Resolves links, `.` and `..` in the part of an absolute `folder` that exists.
pub fn real_folder(folder: &Path) -> PathBuf {
    let mut ancestors = folder.ancestors();
    let found = ancestors.find_map(|base| Some((base, dunce::canonicalize(base).ok()?)));
    let Some((base, mut real)) = found else { return folder.to_owned() };
    for component in folder.components().skip(base.components().count()) {
        match component {
            Component::ParentDir => drop(real.pop()),
            other => real.push(other),
        }
    }
    real
}
