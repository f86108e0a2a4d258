//! A journal read back, with the two ends of each call joined.

use std::io;

use brief_shell::Ending;
use brief_state::{FileTime, SessionFolder};
use rustc_hash::FxHashMap;

use super::{Entry, Listing, Record, Run, VERSION};

#[derive(Default)]
pub(crate) struct History {
    /// In the order in which they began.
    pub(crate) calls: Vec<PastCall>,
    /// Whether a command that is not here never ran.
    pub(crate) is_whole: bool,
}

#[derive(Default)]
pub(crate) struct Moment {
    pub(crate) at: FileTime,
    pub(crate) listing: Listing,
}

pub(crate) struct PastCall {
    /// Where its beginning was missed, the time of the entry before.
    pub(crate) began: Moment,
    /// At `NEVER` while it runs, or if the host refused it.
    pub(crate) ended: Moment,
    pub(crate) record: Record,
    /// Whether another call that may write began while it ran.
    pub(crate) is_overlapped: bool,
}

impl History {
    /// From byte `start` of the journal on.
    pub(crate) fn read(session: &SessionFolder, start: u64) -> io::Result<History> {
        let (mut calls, mut begun) = (Vec::<PastCall>::new(), FxHashMap::<u64, usize>::default());
        let (mut has_start, mut has_gap, mut latest) = (false, false, None);
        // The latest call of each job, since a host may use a name again.
        let mut jobs = FxHashMap::<Option<u32>, usize>::default();
        for entry in session.entries(start)? {
            match entry {
                Some(Entry::Version(VERSION)) => {}
                Some(Entry::Version(_)) => {
                    return Err(io::Error::other(
                        "a later version of brief wrote this session's journal",
                    ));
                }
                Some(Entry::Start) => has_start = true,
                Some(Entry::Turn(at)) => latest = Some(at),
                Some(Entry::Gap) | None => has_gap = true,
                Some(Entry::Begin(mut record)) => {
                    latest = Some(record.at);
                    // A second registration's copy, or a refused call that is tried again.
                    if let Some(index) = begun.insert(record.call, calls.len())
                        && calls[index].is_awaited()
                    {
                        calls[index].record = Record::default();
                    }
                    calls.push(PastCall::open(record.take_moment(), record));
                }
                Some(Entry::End(mut record)) => {
                    let began = Moment {
                        at: latest.replace(record.at).unwrap_or(record.at),
                        ..Moment::default()
                    };
                    let job = record.job;
                    let index = match begun.get(&record.call).copied() {
                        // The folder stays that of the beginning, since by the end the shell has followed its `cd`.
                        Some(index) if calls[index].is_awaited() => {
                            calls[index].close(&mut record);
                            index
                        }
                        Some(_) => continue,
                        None => {
                            let mut call = PastCall::open(began, Record::default());
                            call.close(&mut record);
                            call.record = Record { tests: call.record.tests.take(), ..record };
                            calls.push(call);
                            calls.len() - 1
                        }
                    };
                    jobs.entry(job)
                        .and_modify(|latest| *latest = index.max(*latest))
                        .or_insert(index);
                }
                Some(Entry::JobEnd(mut record)) => {
                    if let Some(&index) = jobs.get(&record.job) {
                        calls[index].close(&mut record);
                    }
                }
            }
        }
        let mut next_writer = FileTime::NEVER;
        for call in calls.iter_mut().rev() {
            call.is_overlapped = next_writer < call.ended.at;
            next_writer = if call.record.may_write { call.began.at } else { next_writer };
        }
        Ok(History { calls, is_whole: has_start && !has_gap })
    }
}

impl Record {
    fn take_moment(&mut self) -> Moment {
        Moment { at: self.at, listing: std::mem::take(&mut self.listing) }
    }
}

impl PastCall {
    fn open(began: Moment, record: Record) -> PastCall {
        PastCall {
            began,
            ended: Moment { at: FileTime::NEVER, ..Moment::default() },
            record,
            is_overlapped: false,
        }
    }

    /// A job stays open until its status is told, which may be told more than once.
    fn close(&mut self, end: &mut Record) {
        if self.ended.at == FileTime::NEVER && (end.job.is_none() || end.exit.is_some()) {
            self.ended = end.take_moment();
        }
        (self.record.job, self.record.exit) = (end.job, end.exit);
        self.record.tests = end.tests.take().or(self.record.tests.take());
    }

    pub(crate) fn covers(&self, time: FileTime) -> bool {
        (self.began.at..self.ended.at).contains(&time)
    }

    /// It may also have been refused.
    pub(crate) fn is_awaited(&self) -> bool {
        self.ended.at == FileTime::NEVER && self.record.job.is_none()
    }

    pub(crate) fn is_running_job(&self) -> bool {
        self.ended.at == FileTime::NEVER && self.record.job.is_some()
    }

    /// The place of the last that is not incidental.
    pub(crate) fn last_working_run(&self) -> Option<usize> {
        self.record.runs.iter().rposition(|run| !run.is_incidental)
    }

    pub(crate) fn ending_of(&self, run: &Run) -> Ending {
        match self.record.exit {
            Some(0) => run.if_passed,
            Some(_) => run.if_failed,
            None => Ending::Background,
        }
    }
}
