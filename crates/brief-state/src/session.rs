//! One session of a host: its counters, under a lock, and its journal.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::{check_version, failed_to, read_if_there, set_aside};
use crate::folder::hex_digest;
use crate::{Files, Host, Journal};

const VERSION: u32 = 1;
const STATE: &str = "state.json";

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub turn_count: u64,
    pub tool_count: u64,
    pub prompt_chars: u64,
    pub assistant_chars: u64,
}

/// A hash of a recent event, and a bit for each registration that has delivered it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Delivery(pub u32, pub u16);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionState {
    #[serde(default)]
    version: u32,
    pub runtime: Host,
    pub session_id: String,
    /// The root of the project that it began in.
    #[serde(default)]
    pub project: String,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub totals: Totals,
    #[serde(default)]
    pub totals_at_checkpoint: Totals,
    pub last_checkpoint_at: Option<Timestamp>,
    pub last_suggested_at: Option<Timestamp>,
    /// Why a checkpoint is due, if one is.
    #[serde(default)]
    pub pending_reasons: Vec<String>,
    /// Whether the guidance was compacted away and has not been given again.
    #[serde(default)]
    pub needs_guidance: bool,
    /// The latest prompt, or request for a repair. A reply from before it answers something else.
    pub asked_at: Option<Timestamp>,
    /// Where this turn starts in the journal.
    #[serde(default)]
    pub turn_offset: u64,
    /// Whether a tool of this turn is known to have edited the project or published something.
    #[serde(default)]
    pub outcome_expected: bool,
    #[serde(default)]
    pub repair_attempted: bool,
    /// How many the host reported at the last stop.
    #[serde(default)]
    pub background_tasks: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recent_events: Vec<Delivery>,
}

impl SessionState {
    pub fn new(runtime: Host, session_id: &str, project: &Path, now: Timestamp) -> SessionState {
        SessionState {
            version: VERSION,
            runtime,
            session_id: session_id.into(),
            project: project.display().to_string(),
            started_at: now,
            updated_at: now,
            totals: Totals::default(),
            totals_at_checkpoint: Totals::default(),
            last_checkpoint_at: None,
            last_suggested_at: None,
            pending_reasons: Vec::new(),
            needs_guidance: false,
            asked_at: None,
            turn_offset: 0,
            outcome_expected: false,
            repair_attempted: false,
            background_tasks: 0,
            recent_events: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct SessionFolder(PathBuf);

impl SessionFolder {
    pub fn of(home: &Path, host: Host, session_id: &str) -> SessionFolder {
        SessionFolder(
            home.join("sessions").join(hex_digest([host.name(), "\0", session_id].concat())),
        )
    }

    /// The most recently active first.
    pub fn all(home: &Path) -> Vec<SessionFolder> {
        let entries = fs::read_dir(home.join("sessions")).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut all: Vec<_> = folders.map(|entry| SessionFolder(entry.path())).collect();
        all.sort_by_cached_key(|session| std::cmp::Reverse(session.written_at()));
        all
    }

    /// Those that have been written to since that second.
    pub fn active_since(home: &Path, second: i64) -> impl Iterator<Item = SessionFolder> + use<> {
        SessionFolder::all(home)
            .into_iter()
            .take_while(move |it| it.written_at().is_some_and(|time| time.as_second() >= second))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn written_at(&self) -> Option<Timestamp> {
        let paths = [self.state_path(), self.journal_path(), self.0.clone()];
        let times = paths.iter().filter_map(|path| fs::metadata(path).ok()?.modified().ok());
        times.max()?.try_into().ok()
    }

    /// `None` if there is no state. A damaged one is an `InvalidData` error.
    pub fn state(&self) -> io::Result<Option<SessionState>> {
        let path = self.state_path();
        let Some(bytes) = read_if_there(&path)? else { return Ok(None) };
        let state = serde_json::from_slice::<SessionState>(&bytes);
        // Each tool call reads it, so only a doubtful one is parsed twice.
        if !state.as_ref().is_ok_and(|it| it.version <= VERSION) {
            check_version(&bytes, VERSION).map_err(failed_to("read", &path))?;
        }
        let state = state.map_err(|error| {
            failed_to("read", &path)(io::Error::new(io::ErrorKind::InvalidData, error))
        })?;
        Ok(Some(SessionState { version: VERSION, ..state }))
    }

    /// Waits for the session's other hooks.
    pub fn lock(&self) -> io::Result<LockedSession<'_>> {
        Ok(LockedSession { folder: self, _lock: self.files().lock()? })
    }

    pub fn files(&self) -> Files {
        Files(self.0.clone())
    }

    /// It stands for the session's host and id.
    pub fn name(&self) -> &str {
        self.0.file_name().and_then(|it| it.to_str()).unwrap_or_default()
    }

    pub fn journal(&self) -> io::Result<Journal> {
        Journal::open(self.journal_path())
    }

    /// The journal's entries from byte `start` on, with `None` for one that cannot be read.
    pub fn entries<T: DeserializeOwned>(&self, start: u64) -> io::Result<Vec<Option<T>>> {
        Journal::read(&self.journal_path(), start)
    }

    /// Returns whether it was there.
    pub fn remove(&self) -> io::Result<bool> {
        match fs::remove_dir_all(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(failed_to("remove", &self.0)),
        }
    }

    /// `None` for a file that is missing or damaged.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.0.join(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        self.write_text(name, &serde_json::to_string(value)?)
    }

    pub fn write_text(&self, name: &str, text: &str) -> io::Result<()> {
        self.files().replace(name, text.as_bytes())
    }

    pub fn discard(&self, name: &str) -> io::Result<()> {
        let path = self.0.join(name);
        if path.exists() {
            fs::remove_file(&path).map_err(failed_to("remove", &path))
        } else {
            Ok(())
        }
    }

    fn state_path(&self) -> PathBuf {
        self.0.join(STATE)
    }

    fn journal_path(&self) -> PathBuf {
        self.0.join("journal.jsonl")
    }
}

pub struct LockedSession<'a> {
    folder: &'a SessionFolder,
    _lock: File,
}

impl LockedSession<'_> {
    /// Keeps a damaged state for a person to look at, until the session is pruned.
    pub fn set_aside(&self) -> io::Result<()> {
        set_aside(&self.folder.state_path())
    }

    pub fn save(&self, state: &SessionState) -> io::Result<()> {
        self.folder.write(STATE, state)
    }
}
