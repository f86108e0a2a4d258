//! What has grown old. A run's ledger never does, since removing it would give spent calls back.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};

use crate::SessionFolder;
use crate::disk::open_private;

fn is_older(time: Timestamp, days: u32) -> bool {
    Timestamp::now().duration_since(time) >= SignedDuration::from_hours(i64::from(days) * 24)
}

fn is_file_older(path: &Path, days: u32) -> bool {
    let modified = fs::metadata(path).and_then(|it| it.modified()).ok();
    modified.and_then(|time| time.try_into().ok()).is_some_and(|time| is_older(time, days))
}

pub fn sessions_older_than(home: &Path, days: u32) -> Vec<SessionFolder> {
    let mut sessions = SessionFolder::all(home);
    sessions.retain(|session| {
        let updated_at = session.state().ok().flatten().map(|state| state.updated_at);
        updated_at.or_else(|| session.written_at()).is_some_and(|time| is_older(time, days))
    });
    sessions
}

/// The gateway's audit logs, of every project.
pub fn logs_older_than(home: &Path, days: u32) -> Vec<PathBuf> {
    let inside = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let logs = inside(home.join("projects")).flat_map(|project| inside(project.join("audit")));
    logs.filter(|log| is_file_older(log, days)).collect()
}

/// Removes old sessions other than `current`, unless that was done in the last day.
pub fn prune_daily(home: &Path, days: u32, current: &SessionFolder) -> io::Result<()> {
    let mark = home.join("sessions/pruned");
    if days == 0 || (mark.exists() && !is_file_older(&mark, 1)) {
        return Ok(());
    }
    open_private(&mark)?.set_modified(SystemTime::now())?;
    let mut old = sessions_older_than(home, days).into_iter();
    old.try_for_each(|it| if it.path() == current.path() { Ok(()) } else { it.remove().map(drop) })
}
