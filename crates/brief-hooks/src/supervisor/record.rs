//! What all sessions of a supervised project share. It lives in the state folder, so a turn leaves the tree clean.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// How long a lease lasts, and a request for one waits.
pub(super) const LEASE_TIME: SignedDuration = SignedDuration::from_mins(45);
/// How many names of changed files are kept for the report.
pub(super) const MAX_FILES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub last_verdict: Option<LastVerdict>,
    /// One for each session at most.
    pub requests: Vec<Request>,
    pub(super) leases: Vec<Lease>,
    /// By the task's number.
    pub(super) ticks: BTreeMap<u64, Tick>,
    /// Checks that an agent added, and that the user has not yet agreed to run.
    pub unconfirmed_commands: BTreeSet<String>,
    /// Those that the agents' own calls changed, from the project's root.
    pub(super) files: BTreeSet<String>,
    /// By the file's name, the Steward's last text for it.
    pub(super) written: BTreeMap<String, Written>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LastVerdict {
    pub verdict: String,
    pub reason: String,
    pub at: Timestamp,
}

/// Something that waits for the user.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub id: String,
    /// The name of its session's folder.
    pub(super) session: String,
    pub at: Timestamp,
    /// Why it needs approval, in the user's language.
    pub reasons: Vec<String>,
    /// The summary for the history, where the spec is in another language than the user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) translation: Option<String>,
    pub subject: Subject,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Change {
        /// The digest of the spec that it was made for.
        base: String,
        text: String,
        diff: String,
        /// A task that nothing could judge, and that this ticks on the user's word.
        accepts: Option<(u64, Tick)>,
    },
    /// Real paths.
    Lease(Vec<PathBuf>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Lease {
    pub(super) session: String,
    pub(super) files: Vec<PathBuf>,
    pub(super) ends: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tick {
    /// By which a later task with the same number is told from this one.
    pub(super) title: String,
    pub at: Timestamp,
    pub by: Grounds,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grounds {
    /// Each command, and how many tests passed if it said so.
    Checks(Vec<(String, Option<u32>)>),
    /// With its reason.
    Judge(String),
    User,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Written {
    pub(super) digest: String,
    pub(super) at: Timestamp,
}

/// One line of the history, which is only ever added to. The report quotes it, so it is in the spec's language.
#[derive(Serialize, Deserialize)]
pub struct Happening {
    pub at: Timestamp,
    pub kind: Kind,
    pub summary: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub diff: String,
    /// The id of the one that it is about.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub request: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Ticked,
    Reopened,
    /// Without approval.
    Applied,
    Proposed,
    Approved,
    Rejected,
    /// It was stale, or another took its place.
    Dropped,
    Findings,
    Breach,
    Finished,
}

impl Request {
    pub fn has_lapsed(&self, spec: &str, now: Timestamp) -> bool {
        match &self.subject {
            Subject::Change { base, .. } => *base != brief_db::digest(spec),
            Subject::Lease(_) => now.duration_since(self.at) > LEASE_TIME,
        }
    }

    pub fn diff(&self) -> &str {
        match &self.subject {
            Subject::Change { diff, .. } => diff,
            Subject::Lease(_) => "",
        }
    }

    pub fn summary(&self) -> String {
        self.reasons.join("; ")
    }
}

impl Record {
    /// `None` for a task that is open, or that the Steward did not tick.
    pub fn tick_of(&self, task: &brief_analysis::markdown::PlannedTask) -> Option<&Tick> {
        let is_same = |tick: &&Tick| match &tick.by {
            Grounds::Checks(passed) => {
                task.checks.iter().all(|it| passed.iter().any(|(command, _)| command == it))
            }
            Grounds::Judge(_) | Grounds::User => true,
        };
        self.ticks
            .get(&task.number)
            .filter(|tick| task.is_done && tick.title == task.title)
            .filter(is_same)
    }

    pub(super) fn add_files(&mut self, files: Vec<String>) {
        self.files.extend(files.into_iter().take(MAX_FILES.saturating_sub(self.files.len())));
    }

    pub(super) fn request_of(&self, session: &str) -> Option<&Request> {
        self.requests.iter().find(|it| it.session == session)
    }
}
