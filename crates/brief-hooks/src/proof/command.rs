//! A cited command, against the runs in the journal.

use brief_analysis::clip;
use brief_markdown::block::Finding;
use brief_shell::{Command, Ending};

use super::claim::{Claim, Count};
use super::run::{RERUN, Subject};
use super::{Facts, Judgement, Verdict};
use crate::journal::{Hasher, History, PastCall, Run};
use crate::programs::{self, Role};

/// How many runs of one command are looked at, from the latest back.
pub(super) const MAX_RUNS: usize = 32;

/// With no commands, the claim is judged only if it speaks of a run.
pub(super) fn judge(facts: &Facts<'_>, commands: &[Command], claim: &Claim) -> Vec<Judgement> {
    let is_of_a_run = claim.counts.iter().any(|it| it.is_sure)
        || (claim.speaks_of_a_run && claim.finding == Finding::Pass);
    if commands.is_empty() && !is_of_a_run {
        return Vec::new();
    }
    let search = match facts.history() {
        Ok((hasher, history)) => Search { facts, hasher, history },
        Err(judgement) => return vec![judgement],
    };
    match commands {
        [command] => return vec![search.judge(command, claim)],
        [] if claim.counts.is_empty() => {
            return vec![search.unnamed("it names no command that ran", claim)];
        }
        _ => {}
    }
    // Nothing says which of them the counts, or a failure, belong to.
    let plain = Claim { counts: Vec::new(), ..claim.clone() };
    let mut all: Vec<Judgement> =
        commands.iter().map(|command| search.judge(command, &plain)).collect();
    if claim.finding == Finding::Fail {
        all = all.into_iter().min_by_key(|it| it.verdict).into_iter().collect();
    }
    all.extend(claim.counts.iter().map(|&count| search.judge_count(count, claim)));
    all
}

struct Search<'a> {
    facts: &'a Facts<'a>,
    hasher: &'a Hasher,
    history: &'a History,
}

impl Search<'_> {
    fn subject<'a>(&'a self, name: &'a str, claim: &'a Claim, role: Role) -> Subject<'a> {
        let Search { facts, hasher, history } = *self;
        Subject { facts, hasher, history, name, claim, role }
    }

    fn judge(&self, command: &Command, claim: &Claim) -> Judgement {
        let name = format!("`{}`", clip(&programs::spelling(command)));
        let subject = self.subject(&name, claim, programs::role(command));
        let (wanted, gist) = (self.hasher.run(command), programs::gist(command));
        let names: Vec<u32> = gist.iter().map(|name| self.hasher.name(name)).collect();
        let any_target = self.hasher.name(programs::ANY_TARGET);
        let names_a_folder = command.folder.as_deref().is_some_and(|it| it != self.facts.root);
        let is_same = |run: &Run| {
            run.words == wanted.words
                && (command.variables.is_empty() || run.variables == wanted.variables)
                && (!names_a_folder || run.folder == wanted.folder)
        };
        let is_near = |PastCall { record, .. }: &PastCall| {
            let has = |name: &u32| record.mentions.binary_search(name).is_ok();
            // `make check` may have run `make lint`.
            (names.iter().all(has) || (names.first().is_some_and(has) && has(&any_target)))
                || record.runs.iter().any(|run| run.words == wanted.words)
                || record.tests.as_ref().is_some_and(|it| it.may_come_from(&gist))
        };
        let near_match = || Judgement::unverified(format!("only a command like {name} ran"));

        let (mut doubt, mut denial, mut has_near_match, mut has_failed) =
            (None, None, false, false);
        let mut settled_folders = Vec::new();
        let calls = self
            .history
            .calls
            .iter()
            .rev()
            .map(|call| (call, call.record.runs.iter().rposition(is_same)));
        for (call, index) in
            calls.filter(|(call, index)| index.is_some() || is_near(call)).take(MAX_RUNS)
        {
            let Some(index) = index else {
                has_near_match = true;
                has_failed |= claim.finding == Finding::Pass
                    && call.record.tests.as_ref().is_some_and(|it| it.totals().1 > 0);
                // It may be the run that is meant, after an earlier one failed or went stale.
                if denial.is_none()
                    && (claim.finding != Finding::Pass || subject.may_be_a_fresh_pass(call))
                {
                    doubt.get_or_insert_with(near_match);
                }
                continue;
            };
            let run = &call.record.runs[index];
            if settled_folders.contains(&run.folder) {
                continue;
            }
            let (judgement, ending) = (subject.judge(call, index), call.ending_of(run));
            match judgement.verdict {
                Verdict::Confirmed if has_failed => {
                    return Judgement::unverified(format!(
                        "{name} passed, but a later run of it may have failed"
                    ));
                }
                Verdict::Confirmed => return judgement,
                Verdict::Unverified => _ = doubt.get_or_insert(judgement),
                Verdict::Contradicted => {
                    denial.get_or_insert(judgement);
                    if claim.finding == Finding::Pass {
                        has_failed |= matches!(ending, Ending::Failed | Ending::NotPassed);
                        settled_folders.extend((ending != Ending::NotPassed).then_some(run.folder));
                    }
                }
            }
        }
        let found = doubt.or(denial).or_else(|| has_near_match.then(near_match));
        // Hosts have tools of their own for searching and reading.
        let claim = &Claim {
            is_first_hand: claim.is_first_hand && !programs::is_incidental(command),
            ..claim.clone()
        };
        found.unwrap_or_else(|| self.never(&format!("{name} never ran"), claim))
    }

    /// Counts with no one command to them must be those of some run.
    fn judge_count(&self, count: Count, claim: &Claim) -> Judgement {
        let mut calls = self.history.calls.iter().rev();
        let printed =
            calls.find(|call| call.record.tests.as_ref().is_some_and(|it| count.is_among(it)));
        let claim = &Claim { counts: vec![count], ..claim.clone() };
        match printed.and_then(|call| Some((call, call.last_working_run()?))) {
            Some((call, index)) => {
                self.subject("the run with these counts", claim, Role::Tests).judge(call, index)
            }
            None => self.unnamed("no run is known to have printed these counts", claim),
        }
    }

    /// Of a run that cannot be told from the others, if there are any.
    fn unnamed(&self, doubt: &str, claim: &Claim) -> Judgement {
        let mut records = self.history.calls.iter().map(|call| &call.record);
        match records.any(|it| it.is_opaque || it.runs.iter().any(|run| !run.is_incidental)) {
            true => Judgement::unverified(doubt),
            false => self.never("no test ran", claim),
        }
    }

    fn never(&self, what: &str, claim: &Claim) -> Judgement {
        if !self.history.is_whole {
            Judgement::unverified(format!(
                "{what} as far as the journal knows, but it lacks part of the session"
            ))
        } else if claim.is_first_hand && claim.finding == Finding::Pass {
            Judgement::contradicted(format!("{what} in this session"), RERUN)
        } else {
            Judgement::unverified(format!("{what} in this session"))
        }
    }
}
