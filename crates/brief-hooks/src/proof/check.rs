//! A check of the spec, against the runs in the journal. Only a run that is confirmed as a proof would be is a pass.

use std::path::Path;

use brief_analysis::clip;
use brief_shell::{Command, Ending, Script};
use brief_state::FileTime;

use super::claim::Claim;
use super::command::MAX_RUNS;
use super::run::Subject;
use super::{Facts, Verdict};
use crate::journal::{Hasher, PastCall, Run, recorded};
use crate::programs::{self, Role};

#[derive(Clone, Hash, PartialEq)]
pub(crate) enum Standing {
    /// With the number of tests, if it told that.
    Passed(Option<u32>),
    /// `is_fresh` while nothing has changed since.
    Failed { is_fresh: bool, counts: Option<(u32, u32)> },
    /// It did not run, or its result is not known, or is stale.
    Open,
}

#[derive(Clone)]
pub(crate) struct CheckResult {
    pub(crate) standing: Standing,
    pub(crate) reason: String,
}

impl CheckResult {
    pub(crate) fn is_pass(&self) -> bool {
        matches!(self.standing, Standing::Passed(_))
    }
}

/// A check, as the journal would hold it.
struct Check<'a> {
    text: &'a str,
    script: Script,
    runs: Vec<Run>,
    line: u64,
}

impl<'a> Check<'a> {
    fn read(text: &'a str, root: &Path, hasher: &Hasher) -> Check<'a> {
        let script = programs::read_script(text, root);
        let runs = hasher.runs(&script, root);
        Check { text, line: hasher.line(text, &runs), script, runs }
    }

    /// The commands that it joins with `&&`, if that is all it is. Each may then run on its own.
    fn parts(&self) -> Vec<&Command> {
        let bare =
            |text: &str| text.replace(|it: char| it.is_whitespace() || "'\"\\".contains(it), "");
        let spell = |it: &Command| {
            it.variables.concat()
                + &it.words.iter().map(|word| word.text.as_str()).collect::<String>()
        };
        let spelt = self.script.commands.iter().map(spell).collect::<Vec<_>>().join("&&");
        let is_chain = bare(&spelt) == bare(self.text)
            && !self.script.commands.iter().any(|it| it.is_setup() && it.program() != "cd");
        if is_chain { recorded(&self.script) } else { Vec::new() }
    }
}

fn role_of(commands: &[&Command]) -> Role {
    if commands.iter().all(|it| programs::role(it) == Role::Tests) {
        Role::Tests
    } else {
        Role::Check
    }
}

impl Facts<'_> {
    /// Of the latest run of `check` in `root` that began at or after `since`.
    pub(crate) fn result_of(&self, check: &str, root: &Path, since: FileTime) -> CheckResult {
        let (hasher, history) = match self.history() {
            Ok(found) => found,
            Err(judgement) => {
                return CheckResult { standing: Standing::Open, reason: judgement.reason };
            }
        };
        let (check, claim) = (Check::read(check, root, hasher), Claim::pass());
        let is_whole = |call: &PastCall| call.record.line == Some(check.line);
        // What the rest of the check itself wrote does not make a part of it stale.
        let as_whole = |call: &PastCall| {
            let ending = call.record.exit.map_or(Ending::Background, |it| {
                if it == 0 { Ending::Passed } else { Ending::Failed }
            });
            is_whole(call).then(|| (call.record.runs.len().saturating_sub(1), ending))
        };
        let latest = |name: &str,
                      role,
                      wanted: &Run,
                      place: &dyn Fn(&PastCall) -> Option<(usize, Ending)>| {
            let name = &format!("`{}`", clip(name));
            let subject = Subject { facts: self, hasher, history, name, claim: &claim, role };
            subject.latest(since, place).unwrap_or_else(|| {
                let is_alike =
                    |call: &&PastCall| call.record.runs.iter().any(|run| run.words == wanted.words);
                let reason = match history.calls.iter().rfind(is_alike) {
                    Some(call) if call.began.at < since => {
                        "has not run since this task became the current one"
                    }
                    Some(_) => "ran, but not as it is written, or not in the project's root",
                    None => "has not run",
                };
                CheckResult { standing: Standing::Open, reason: format!("{name} {reason}") }
            })
        };
        let parts = check.parts();
        let has_part = |call: &&PastCall| {
            call.record.runs.iter().any(|run| check.runs.iter().any(|it| it.words == run.words))
        };
        let is_apart = !history.calls.iter().rfind(has_part).is_some_and(is_whole);
        let of_parts =
            parts.iter().zip(&check.runs).filter(|_| is_apart).map(|(command, wanted)| {
                let is_same = |run: &Run| {
                    (run.words, run.variables, run.folder)
                        == (wanted.words, wanted.variables, wanted.folder)
                };
                let place = |call: &PastCall| {
                    let index = call
                        .record
                        .runs
                        .iter()
                        .rposition(is_same)
                        .filter(|_| !call.record.is_altered)?;
                    let ending = call.ending_of(&call.record.runs[index]);
                    as_whole(call)
                        .filter(|it| it.1 == Ending::Passed || parts.len() == 1)
                        .or(Some((index, ending)))
                };
                latest(&programs::spelling(command), role_of(&parts), wanted, &place)
            });
        let worse = |one: CheckResult, next: CheckResult| {
            if one.is_pass() && next.standing != Standing::Passed(None) { next } else { one }
        };
        of_parts.reduce(worse).unwrap_or_else(|| {
            latest(check.text, role_of(&recorded(&check.script)), &check.runs[0], &as_whole)
        })
    }

    /// It changes when a file is written, made or deleted, other than by a run of one of the `checks`.
    pub(crate) fn fingerprint<'c>(
        &self,
        checks: impl Iterator<Item = &'c str>,
        root: &Path,
    ) -> Option<(usize, Option<FileTime>)> {
        let lines: Vec<u64> = checks
            .filter_map(|it| Some(Check::read(it, root, self.hasher.as_ref()?).line))
            .collect();
        let runs: Vec<_> = self
            .calls()
            .iter()
            .filter(|it| {
                !it.is_awaited() && it.record.line.is_some_and(|line| lines.contains(&line))
            })
            .collect();
        Some(self.tree()?.fingerprint(|at| !runs.iter().any(|it| it.covers(at))))
    }
}

impl Subject<'_> {
    /// `place` tells which run of a call is the one, and how it ended. A doubtful run does not undo an earlier pass.
    fn latest(
        &self,
        since: FileTime,
        place: &dyn Fn(&PastCall) -> Option<(usize, Ending)>,
    ) -> Option<CheckResult> {
        let calls = self.history.calls.iter().rev().filter(|it| it.began.at >= since);
        let mut doubt = None;
        for (call, (index, ending)) in calls.filter_map(|it| Some((it, place(it)?))).take(MAX_RUNS)
        {
            let (judgement, counts) = (
                self.judge_ending(call, index, ending),
                call.record.tests.as_ref().map(|it| it.totals()),
            );
            let standing = match (judgement.verdict, ending) {
                (Verdict::Confirmed, _) => {
                    return Some(CheckResult {
                        standing: Standing::Passed(counts.map(|it| it.0)),
                        reason: judgement.reason,
                    });
                }
                (Verdict::Unverified, _) => {
                    doubt.get_or_insert(judgement.reason);
                    continue;
                }
                (_, Ending::Failed | Ending::NotPassed) => {
                    Standing::Failed { is_fresh: self.freshness(call, index).is_none(), counts }
                }
                _ => Standing::Open,
            };
            return Some(CheckResult { standing, reason: doubt.unwrap_or(judgement.reason) });
        }
        doubt.map(|reason| CheckResult { standing: Standing::Open, reason })
    }
}
