//! A folder of the state, whose files are replaced whole or only added to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Journal;
use crate::disk::{
    append_line, check_version, failed_to, lock, open_lines, read_if_there, set_aside,
};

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
        lock(&path).map_err(failed_to("write", &path))
    }

    /// The default if there is no such file. A damaged one is set aside, and a later version's is an error.
    pub fn read<T: DeserializeOwned + Default>(&self, name: &str, version: u32) -> io::Result<T> {
        let path = self.0.join(name);
        let Some(bytes) = read_if_there(&path)? else { return Ok(T::default()) };
        check_version(&bytes, version).map_err(failed_to("read", &path))?;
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
