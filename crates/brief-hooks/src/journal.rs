//! What a session's journal holds: when each tool call began and ended, and hashes of what a shell ran.

mod hasher;
mod history;
mod listing;

use std::io;
use std::ops::Not;
use std::path::Path;

use brief_db::real_folder;
use brief_shell::{Command, Ending, Script};
use brief_state::{FileTime, Journal, SessionFolder};
use serde::{Deserialize, Serialize};

pub(crate) use self::hasher::{Hasher, hash};
pub(crate) use self::history::{History, Moment, PastCall};
use self::listing::Listing;
use crate::counts::Counts;
use crate::event::{Action, Call, Report, Tool};
use crate::programs;
use crate::tree::root_of;

const VERSION: u32 = 1;
/// Past these, a call leaves a gap in place of the rest.
const MAX_RUNS: usize = 256;
const MAX_MENTIONS: usize = 4096;
/// A longer argument of another tool is prose, which may name a command without running it.
const MAX_COMMAND_LIKE: usize = 120;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Version(u32),
    /// The session is new, so nothing ran before the journal began.
    Start,
    /// A prompt came.
    Turn(FileTime),
    /// Something may have run that is not here.
    Gap,
    Begin(Record),
    End(Record),
    /// Of a command that outlasted its call.
    JobEnd(Record),
}

/// Both ends of a call describe it, since either may be missed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    call: u64,
    at: FileTime,
    #[serde(skip_serializing_if = "Listing::is_empty")]
    listing: Listing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) job: Option<u32>,
    pub(crate) may_write: bool,
    /// Whether it may have run more than its `runs`.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) is_opaque: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) is_edit: bool,
    /// Whether git brought in another commit's files.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) syncs: bool,
    /// Whether nothing else wrote.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) only_syncs: bool,
    /// Whether it may have made a commit of its own.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) commits: bool,
    /// Whether git put files back, perhaps as they were.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) restores: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) runs: Vec<Run>,
    /// Whether it sets a variable or an input for its runs.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) is_altered: bool,
    /// A hash of a shell's whole command line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<u64>,
    /// The names of all that it may have started, for near matches, or of the files that it edited.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) mentions: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tests: Option<Counts>,
}

/// One command of a script.
#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) words: u64,
    pub(crate) variables: u32,
    /// `None` if it is not known.
    pub(crate) folder: Option<u32>,
    /// The root of the project that it ran in.
    pub(crate) root: Option<u32>,
    pub(crate) if_passed: Ending,
    pub(crate) if_failed: Ending,
    pub(crate) is_incidental: bool,
    pub(crate) may_write: bool,
}

pub(crate) fn open(session: &SessionFolder) -> io::Result<Journal> {
    let journal = session.journal()?;
    if journal.end()? == 0 {
        journal.append(&Entry::Version(VERSION))?;
    }
    Ok(journal)
}

/// The commands that become runs: those that do some work or, if none does, the last.
pub(crate) fn recorded(script: &Script) -> Vec<&Command> {
    let working: Vec<_> =
        script.commands.iter().filter(|it| !it.is_setup() || !it.outputs.is_empty()).collect();
    if working.is_empty() { script.commands.last().into_iter().collect() } else { working }
}

/// Writes down that a call has begun or, with a report, ended.
pub(crate) fn note(
    session: &SessionFolder,
    folder: &Path,
    call: &Call,
    script: &Script,
    report: Option<&Report>,
) -> io::Result<()> {
    let (journal, hasher) = (open(session)?, Hasher::of(session));
    let mut names: Vec<&str> = script.commands.iter().flat_map(programs::mentions).collect();
    match &call.action {
        Action::Shell(text)
            if script.is_partial || script.commands.iter().any(programs::runs_its_input) =>
        {
            names.extend(programs::names_in(text));
        }
        Action::Other(tool) => {
            let fields = tool.input.as_object().into_iter().flatten();
            let texts = fields.filter_map(|(key, it)| {
                it.as_str().filter(|it| it.len() <= MAX_COMMAND_LIKE || key == "command")
            });
            names.extend(texts.flat_map(programs::names_in));
        }
        Action::Edit(paths) => names.extend(paths.iter().filter_map(|it| it.file_name()?.to_str())),
        _ => {}
    }
    names.sort_unstable();
    names.dedup();
    let is_unseen = matches!(call.action, Action::Unseen);
    let is_opaque =
        script.is_partial || is_unseen || call.action.tool().is_some_and(Tool::may_write);
    let commands = recorded(script);
    if is_unseen || names.len() > MAX_MENTIONS || commands.len() > MAX_RUNS {
        journal.append(&Entry::Gap)?;
    }
    let is_edit = matches!(call.action, Action::Edit(_));
    let text = if let Action::Shell(text) = &call.action { Some(text) } else { None };
    let is_shell = text.is_some();
    let runs = if is_shell || !script.commands.is_empty() {
        hasher.runs(script, folder)
    } else {
        Vec::new()
    };
    let mut record = Record {
        call: hasher.call(call.id),
        may_write: is_edit || is_opaque || commands.into_iter().any(programs::may_write),
        is_opaque,
        is_edit,
        syncs: script.commands.iter().any(programs::syncs),
        only_syncs: programs::only_syncs(script),
        commits: is_opaque || script.commands.iter().any(programs::may_commit),
        restores: programs::restores(script),
        is_altered: script.commands.iter().any(programs::alters_runs),
        line: text.map(|text| hasher.line(text, &runs)),
        runs,
        mentions: names.iter().take(MAX_MENTIONS).map(|name| hasher.name(name)).collect(),
        exit: report.and_then(|report| report.exit).filter(|_| is_shell),
        // A summary in a file that was only shown is of no run.
        tests: report
            .filter(|_| is_opaque || !script.commands.iter().all(programs::is_incidental))
            .and_then(|it| Counts::read(&it.output)),
        job: report.and_then(|report| Some(hasher.name(report.job.as_ref()?))).filter(|_| is_shell),
        listing: if is_shell { listing_around(&hasher, folder) } else { Listing::default() },
        at: FileTime::default(),
    };
    record.mentions.sort_unstable();
    let (before_any_change, after_every_change) = journal.now()?;
    journal.append(&match report {
        None => Entry::Begin(Record { at: before_any_change, ..record }),
        Some(_) => Entry::End(Record { at: after_every_change, ..record }),
    })
}

/// Writes down how a job ended, if the report tells that.
pub(crate) fn note_job(session: &SessionFolder, folder: &Path, report: &Report) -> io::Result<()> {
    let (Some(job), Some(exit)) = (&report.job, report.exit) else { return Ok(()) };
    let (journal, hasher) = (open(session)?, Hasher::of(session));
    journal.append(&Entry::JobEnd(Record {
        job: Some(hasher.name(job)),
        exit: Some(exit),
        tests: Counts::read(&report.output),
        listing: listing_around(&hasher, folder),
        at: journal.now()?.1,
        ..Record::default()
    }))
}

fn listing_around(hasher: &Hasher, folder: &Path) -> Listing {
    let folder = real_folder(folder);
    let folders = [root_of(&folder), &folder];
    Listing::take(hasher, &folders[usize::from(folders[0] == folders[1])..])
}
