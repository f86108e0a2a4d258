//! One run of a command, against what is claimed of it.

use brief_markdown::block::Finding;
use brief_shell::Ending;

use super::claim::{Claim, Count};
use super::{Facts, Judgement, Verdict};
use crate::counts::Counts;
use crate::journal::{Hasher, History, PastCall};
use crate::programs::Role;

pub(super) const RERUN: &str = "run it now and report what it gives, or drop the claim";
const RESTATE: &str = "report the result that it had, with a status that fits";

pub(super) struct Subject<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) hasher: &'a Hasher,
    pub(super) history: &'a History,
    /// As it is called in a reason.
    pub(super) name: &'a str,
    pub(super) claim: &'a Claim,
    pub(super) role: Role,
}

impl Count {
    pub(super) fn is_among(self, counts: &Counts) -> bool {
        match self.is_of_failures {
            true if self.number == 0 => counts.totals().1 == 0,
            true => counts.readings().any(|it| it.1 == self.number),
            false => counts.readings().any(|it| it.0 == self.number),
        }
    }
}

impl Subject<'_> {
    /// Judges the run at `index` of the call.
    pub(super) fn judge(&self, call: &PastCall, index: usize) -> Judgement {
        self.judge_ending(call, index, call.ending_of(&call.record.runs[index]))
    }

    pub(super) fn judge_ending(&self, call: &PastCall, index: usize, ending: Ending) -> Judgement {
        // Of several programs in one call, nothing says which printed what.
        let is_alone = call.record.runs.iter().filter(|run| !run.is_incidental).count() == 1;
        let result = self.result(call, ending, is_alone);
        if result.verdict == Verdict::Contradicted {
            return result;
        }
        let staleness = (self.role != Role::Action).then(|| self.freshness(call, index)).flatten();
        let doubts = [self.counts(call, ending, is_alone), staleness];
        doubts
            .into_iter()
            .flatten()
            .fold(result, |worst, it| if it.verdict > worst.verdict { it } else { worst })
    }

    pub(super) fn may_be_a_fresh_pass(&self, call: &PastCall) -> bool {
        let Some(index) = call.last_working_run() else {
            return true;
        };
        call.ending_of(&call.record.runs[index]) != Ending::Failed
            && call.record.tests.as_ref().is_none_or(|counts| counts.totals().1 == 0)
            && self.freshness(call, index).is_none_or(|it| it.verdict != Verdict::Contradicted)
    }

    fn result(&self, call: &PastCall, ending: Ending, is_alone: bool) -> Judgement {
        use Ending::{Background, Failed, Hidden, NotPassed, Passed};
        let Subject { name, claim, .. } = self;
        let exit = call.record.exit.unwrap_or_default();
        let failures =
            call.record.tests.as_ref().filter(|_| is_alone).map_or(0, |it| it.totals().1);
        let admits_failures = claim.counts.iter().any(|it| it.is_of_failures && it.number > 0);
        let ended = match ending {
            Passed => format!("{name} passed"),
            NotPassed => {
                format!("{name} failed or never started: its command line ended with status {exit}")
            }
            // After `!`.
            _ if exit == 0 => format!("{name} failed"),
            _ => format!("{name} failed with status {exit}"),
        };
        let has_own_status = (ending == Passed) == (exit == 0) && matches!(ending, Passed | Failed);
        let is_meant = claim.expects_failure
            || match self.role {
                Role::Query => exit == 1,
                // 124 is that of `timeout`, which is how a server is tried.
                Role::Other => claim.describes_an_error || exit == 124,
                Role::Tests | Role::Check | Role::Action => false,
            };
        match (claim.finding, ending) {
            _ if has_own_status && claim.leads_with_exit && !claim.exits.contains(&exit) => {
                Judgement::contradicted(format!("{name} ended with status {exit}"), RESTATE)
            }
            _ if has_own_status && exit != 0 && claim.exits.contains(&exit) && failures == 0 => {
                Judgement::confirmed(ended)
            }
            (Finding::Pass, Hidden | Background)
                if failures > 0 && !admits_failures && !is_meant =>
            {
                Judgement::contradicted(format!("{name} reported {failures} failed"), RESTATE)
            }
            (Finding::Info, Hidden) => Judgement::confirmed(format!("{name} ran")),
            (_, Hidden) => Judgement::unverified(format!(
                "the exit status of {name} was hidden by the rest of its command line"
            )),
            (_, Background) => {
                Judgement::unverified(format!("the host did not report how {name} ended"))
            }
            (Finding::Pass, Passed) if failures > 0 && !admits_failures => Judgement::unverified(
                format!("{name} ended with status 0, but reported {failures} failed"),
            ),
            (Finding::Pass, Failed | NotPassed) if is_meant && failures == 0 => {
                Judgement::unverified(format!("{ended}, which may be what was meant"))
            }
            (Finding::Pass, Failed | NotPassed) => Judgement::contradicted(ended, RESTATE),
            (Finding::Fail, Passed) if failures > 0 => {
                Judgement::confirmed(format!("{name} reported {failures} failed"))
            }
            // It may have failed in what it showed, as a probe does that gets an error page.
            (Finding::Fail, Passed) if call.record.tests.is_none() && claim.counts.is_empty() => {
                Judgement::unverified(format!("{name} ended with status 0"))
            }
            (Finding::Fail, Passed) => Judgement::contradicted(ended, RESTATE),
            (_, NotPassed) => Judgement::unverified(ended),
            (_, Passed | Failed) => Judgement::confirmed(ended),
        }
    }

    fn counts(&self, call: &PastCall, ending: Ending, is_alone: bool) -> Option<Judgement> {
        let Subject { name, claim, .. } = self;
        let is_claimed = claim.counts.iter().any(|it| it.is_sure && it.number > 0);
        let Some(counts) = call.record.tests.as_ref().filter(|it| is_alone || !it.is_mixed) else {
            return is_claimed.then(|| {
                Judgement::unverified(format!(
                    "{name} printed no test counts of its own in a known form"
                ))
            });
        };
        let (passed, failed) = counts.totals();
        // Beside the right count, a smaller one is of a part, or of an earlier state.
        let has_right_count = claim
            .counts
            .iter()
            .any(|it| !it.is_of_failures && it.number > 0 && it.is_among(counts));
        let is_aside = |it: &Count| {
            has_right_count && if it.is_of_failures { failed == 0 } else { it.number < passed }
        };
        let wrong = claim.counts.iter().filter(|it| !it.is_among(counts) && !is_aside(it));
        let is_false = |it: &Count| {
            it.is_sure
                && (it.is_of_failures || !(has_right_count || counts.could_be_read_as(it.number)))
        };
        let (reason, is_sure) = match wrong.map(is_false).max() {
            _ if claim.finding == Finding::Pass && (passed, failed) == (0, 0) => {
                let admits_it = !claim.counts.is_empty() && !is_claimed;
                (
                    format!("{name} ran no test"),
                    is_claimed || (self.role == Role::Tests && !admits_it),
                )
            }
            Some(is_sure) => {
                (format!("{name} reported {passed} passed and {failed} failed"), is_sure)
            }
            None => return None,
        };
        // A pipe may have cut some of the output away.
        let is_whole = is_alone
            && !counts.is_partial
            && call.record.runs.len() == 1
            && call.record.job.is_none()
            && ending != Ending::Background;
        Some(if is_sure && is_whole {
            Judgement::contradicted(reason, RESTATE)
        } else {
            Judgement::unverified(reason)
        })
    }
}
