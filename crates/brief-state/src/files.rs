//! A folder of the state, whose files are replaced whole or only added to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Journal;
use crate::folder::{append_line, failed_to, open_lines, open_private};

#[derive(Clone, Debug)]
pub struct Files(pub(crate) PathBuf);

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    rest: T,
}

impl Files {
    /// Waits for other processes, and holds until it is dropped. The system frees the lock of one that dies.
    pub fn lock(&self) -> io::Result<File> {
        let path = self.0.join("lock");
        open_private(&path)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(failed_to("write", &path))
    }

    /// The default if there is no such file. A damaged one is set aside, and a later version's is an error.
    pub fn read<T: DeserializeOwned + Default>(&self, name: &str, version: u32) -> io::Result<T> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let path = self.0.join(name);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
            bytes => bytes.map_err(failed_to("read", &path))?,
        };
        if serde_json::from_slice(&bytes).is_ok_and(|it: Header| it.version > version) {
            return Err(failed_to("read", &path)(io::Error::other(
                "a later version of brief wrote it",
            )));
        }
        serde_json::from_slice(&bytes).or_else(|_| set_aside(&path).map(|()| T::default()))
    }

    pub fn write(&self, name: &str, version: u32, rest: &impl Serialize) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version, rest })?;
        if fs::read(self.0.join(name)).is_ok_and(|old| old == bytes) {
            Ok(())
        } else {
            self.replace(name, &bytes)
        }
    }

    /// It does not wait for the disk: a power cut costs counters, and a wait would slow each tool call.
    pub(crate) fn replace(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.0.join(name);
        let attempt = || {
            let mut temporary = tempfile::NamedTempFile::new_in(&self.0)?;
            temporary.write_all(bytes)?;
            temporary.persist(&path)?;
            Ok(())
        };
        attempt().map_err(failed_to("write", &path))
    }

    pub fn append(&self, name: &str, line: &impl Serialize) -> io::Result<()> {
        let path = self.0.join(name);
        open_lines(&path)
            .and_then(|file| append_line(&file, line))
            .map_err(failed_to("write", &path))
    }

    /// Those that can be read.
    pub fn lines<T: DeserializeOwned>(&self, name: &str) -> io::Result<Vec<T>> {
        Ok(Journal::read(&self.0.join(name), 0)?.into_iter().flatten().collect())
    }
}

/// Keeps a damaged file for a person to look at.
pub(crate) fn set_aside(path: &Path) -> io::Result<()> {
    fs::rename(path, path.with_extension(format!("corrupt.{}.json", Timestamp::now().as_second())))
}
