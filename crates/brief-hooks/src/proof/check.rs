//! A check of the spec, against the runs in the journal. Only a run that is confirmed as a proof would be is a pass.

use std::path::Path;

use brief_analysis::clip;
use brief_shell::{Ending, Script};
use brief_state::FileTime;

use super::claim::Claim;
use super::run::Subject;
use super::{Facts, Verdict};
use crate::journal::{PastCall, Run, recorded};
use crate::programs::{self, Role};

#[derive(Clone, Hash, PartialEq)]
pub(crate) enum Standing {
    /// With the number of tests, if it told that.
    Passed(Option<u32>),
    /// With nothing changed since, and with its counts.
    Failed(Option<(u32, u32)>),
    /// It did not run, or its result is not known, or is stale.
    Open,
}

#[derive(Clone)]
pub(crate) struct CheckResult {
    pub(crate) standing: Standing,
    pub(crate) reason: String,
}

impl CheckResult {
    fn open(reason: String) -> CheckResult {
        CheckResult { standing: Standing::Open, reason }
    }

    pub(crate) fn is_pass(&self) -> bool {
        matches!(self.standing, Standing::Passed(_))
    }
}

fn is_same(one: &Run, other: &Run) -> bool {
    (one.words, one.variables, one.folder) == (other.words, other.variables, other.folder)
}

impl Facts<'_> {
    /// Of the latest run of `check` in `root` that began at or after `since`.
    pub(crate) fn result_of(&self, check: &str, root: &Path, since: FileTime) -> CheckResult {
        let (hasher, history) = match self.history() {
            Ok(found) => found,
            Err(judgement) => return CheckResult::open(judgement.reason),
        };
        let script = Script::read(check, root, std::env::home_dir().as_deref());
        let commands = recorded(&script);
        if script.is_partial || commands.is_empty() {
            return CheckResult::open(format!(
                "`{}` cannot be read as a shell command",
                clip(check)
            ));
        }
        let (runs, claim) =
            (commands.iter().map(|it| hasher.run(it)).collect::<Vec<Run>>(), Claim::pass());
        let latest = |name: &str,
                      role,
                      wanted: &Run,
                      place: &dyn Fn(&PastCall) -> Option<(usize, Ending)>| {
            let subject =
                Subject { facts: self, hasher: &hasher, history, name, claim: &claim, role };
            let found = history
                .calls
                .iter()
                .rev()
                .filter(|it| it.began.at >= since)
                .filter_map(|it| Some((it, place(it)?)));
            let mut doubt = None;
            for (call, (index, ending)) in found.take(super::command::MAX_RUNS) {
                let (judgement, counts) = (
                    subject.judge_ending(call, index, ending),
                    call.record.tests.as_ref().map(|it| it.totals()),
                );
                let standing = match judgement.verdict {
                    Verdict::Confirmed => Standing::Passed(counts.map(|it| it.0)),
                    Verdict::Unverified => {
                        doubt.get_or_insert(judgement.reason);
                        continue;
                    }
                    _ if ending == Ending::Failed && subject.freshness(call, index).is_none() => {
                        Standing::Failed(counts)
                    }
                    Verdict::Contradicted => Standing::Open,
                };
                let reason = doubt
                    .filter(|_| judgement.verdict != Verdict::Confirmed)
                    .unwrap_or(judgement.reason);
                return CheckResult { standing, reason };
            }
            let ran =
                |call: &&PastCall| call.record.runs.iter().any(|run| run.words == wanted.words);
            CheckResult::open(doubt.unwrap_or_else(|| match history.calls.iter().rfind(ran) {
                Some(call) if call.began.at < since => {
                    format!("{name} has not run since this task became the current one")
                }
                Some(_) => {
                    format!("{name} ran, but not as it is written, or not in the project's root")
                }
                None => format!("{name} has not run"),
            }))
        };
        let role = |command| {
            if programs::role(command) == Role::Tests { Role::Tests } else { Role::Check }
        };
        // The status of a pipe, a loop or an `||` is that of no one command, so the line must have run whole.
        if runs.iter().any(|run| run.if_passed != Ending::Passed) {
            let place = |call: &PastCall| {
                let is_alike = |(one, other): (&Run, &Run)| {
                    is_same(one, other)
                        && (one.if_passed, one.if_failed) == (other.if_passed, other.if_failed)
                };
                let ending = call.record.exit.map_or(Ending::Background, |it| {
                    if it == 0 { Ending::Passed } else { Ending::Failed }
                });
                (call.record.line == hasher.line(&script)
                    && call.record.runs.iter().zip(&runs).all(is_alike))
                .then_some((call.record.runs.len().checked_sub(1)?, ending))
            };
            return latest(&format!("`{}`", clip(check)), Role::Check, &runs[0], &place);
        }
        let results = commands.iter().zip(&runs).map(|(command, wanted)| {
            let words: Vec<&str> = command.words.iter().map(|word| word.text.as_str()).collect();
            let place = |call: &PastCall| {
                let index = call.record.runs.iter().rposition(|run| is_same(run, wanted))?;
                Some((index, call.ending_of(&call.record.runs[index])))
            };
            latest(&format!("`{}`", clip(&words.join(" "))), role(command), wanted, &place)
        });
        let worse = |one: CheckResult, next: CheckResult| {
            if one.is_pass() && next.standing != Standing::Passed(None) { next } else { one }
        };
        results.reduce(worse).unwrap_or_else(|| CheckResult::open(String::new()))
    }
}
