//! A session's journal: JSON, one entry a line, which hooks append to without a lock.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::{append_line, failed_to, open_lines};

/// Nanoseconds since 1970, by the clock that stamps files.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct FileTime(i64);

impl FileTime {
    pub const NEVER: FileTime = FileTime(i64::MAX);

    /// When the file last changed in any way. On Unix, no program can set this back.
    pub fn of_change(metadata: &Metadata) -> FileTime {
        FileTime(brief_platform::change_time(metadata))
    }

    pub fn seconds(self) -> i64 {
        self.0 / 1_000_000_000
    }
}

impl From<SystemTime> for FileTime {
    fn from(time: SystemTime) -> FileTime {
        FileTime(time.duration_since(UNIX_EPOCH).map_or(0, |it| it.as_nanos() as i64))
    }
}

pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    pub(crate) fn open(path: PathBuf) -> io::Result<Journal> {
        Ok(Journal { file: open_lines(&path).map_err(failed_to("write", &path))?, path })
    }

    pub fn append(&self, entry: &impl Serialize) -> io::Result<()> {
        append_line(&self.file, entry).map_err(failed_to("write", &self.path))
    }

    /// Where the next entry will start.
    pub fn end(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    /// Two times: no later change to a file is stamped before the first, and no earlier one at or after the second.
    ///
    /// The system's clock will not do, since files are stamped by one that lags it by milliseconds. Linux 6.13
    /// and later stamp exactly a file whose time was just read, and the two are then the same.
    pub fn now(&self) -> io::Result<(FileTime, FileTime)> {
        let stamp = || {
            self.file.set_modified(SystemTime::now())?;
            self.file.metadata().map(|it| FileTime::of_change(&it))
        };
        let (first, second) = (stamp()?, stamp()?);
        Ok((second, FileTime(second.0 + i64::from(first == second))))
    }

    /// The entries from byte `start` on, with `None` for one that cannot be read.
    pub(crate) fn read<T: DeserializeOwned>(path: &Path, start: u64) -> io::Result<Vec<Option<T>>> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            file => file.map_err(failed_to("read", path))?,
        };
        file.seek(SeekFrom::Start(start))?;
        let lines = BufReader::with_capacity(64 << 10, file).split(b'\n');
        let lines = lines.filter(|line| !line.as_ref().is_ok_and(Vec::is_empty));
        lines.map(|line| Ok(serde_json::from_slice(&line?).ok())).collect()
    }
}
