//! The forbidden files of a project as they were when a turn began.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use brief_state::{FileTime, SessionFolder};
use serde::{Deserialize, Serialize};

use super::survey::Survey;
use crate::journal::{Hasher, hash};

const VERSION: u32 = 1;
const NAME: &str = "baseline.json";
/// Past either, a file is known by its size and its time of writing, so that a prompt is never held up for long.
const MAX_READ_BYTES: u64 = 32 << 20;
const MAX_READ_FILES: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    version: u32,
    files: BTreeMap<String, Mark>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Mark(FileTime, Print);

impl Mark {
    /// `None` if there is no such file.
    pub(super) fn of(session: &SessionFolder, path: &Path) -> Option<Mark> {
        let metadata = path.symlink_metadata().ok()?;
        Some(Mark(FileTime::of_change(&metadata), Print::take(session, path, &metadata, true)))
    }
}

/// A hash of a file's contents or, with `false`, of its size and time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Print(u64, bool);

impl Print {
    /// `None` if there is no such file. It is of the same kind as `like`.
    pub(super) fn of(session: &SessionFolder, path: &Path, like: Option<Print>) -> Option<Print> {
        Some(Print::take(
            session,
            path,
            &path.symlink_metadata().ok()?,
            like.is_some_and(|it| it.1),
        ))
    }

    fn take(session: &SessionFolder, path: &Path, metadata: &Metadata, reads: bool) -> Print {
        let bytes = match fs::read_link(path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            _ if reads && metadata.is_file() && metadata.len() <= MAX_READ_BYTES => {
                fs::read(path).unwrap_or_default()
            }
            _ => format!("{} {:?}", metadata.len(), metadata.modified().ok()).into(),
        };
        Print(hash([&Hasher::of(session).name("").to_le_bytes()[..], &bytes]), reads)
    }
}

impl Baseline {
    pub(super) fn read(session: &SessionFolder) -> Option<Baseline> {
        session.read(NAME).filter(|it: &Baseline| it.version == VERSION)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(Path::new)
    }

    fn mark_of(&self, path: &Path) -> Option<Mark> {
        self.files.get(&*path.to_string_lossy()).copied()
    }

    pub(super) fn time_of(&self, path: &Path) -> Option<FileTime> {
        self.mark_of(path).map(|mark| mark.0)
    }

    pub(super) fn print_of(&self, path: &Path) -> Option<Print> {
        self.mark_of(path).map(|mark| mark.1)
    }

    pub(super) fn set(&mut self, path: &Path, mark: Option<Mark>) {
        let name = path.to_string_lossy().into_owned();
        match mark {
            Some(mark) => self.files.insert(name, mark),
            None => self.files.remove(&name),
        };
    }

    /// Adds what it lacks of one checkout, and saves. Reads only the files that have changed since `cache`.
    pub(super) fn add(
        mut self,
        survey: Survey<'_>,
        session: &SessionFolder,
        cache: &Baseline,
    ) -> io::Result<()> {
        let (mut bytes, mut count) = (0, 0);
        for (path, at) in survey.forbidden() {
            let mark = self
                .mark_of(&path)
                .or_else(|| cache.mark_of(&path).filter(|mark| mark.0 == at))
                .or_else(|| {
                    let metadata = path.symlink_metadata().ok()?;
                    let reads = count < MAX_READ_FILES && bytes + metadata.len() <= MAX_READ_BYTES;
                    if reads {
                        (bytes, count) = (bytes + metadata.len(), count + 1);
                    }
                    Some(Mark(at, Print::take(session, &path, &metadata, reads)))
                });
            self.files.extend(mark.map(|mark| (path.to_string_lossy().into_owned(), mark)));
        }
        session.write(NAME, &Baseline { version: VERSION, ..self })
    }
}
