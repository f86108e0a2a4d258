//! How a stop ends: what is recorded, and what the agent and the person are told.

use std::io;

use brief_analysis::markdown::with_task_marked;
use brief_markdown::Slice;
use brief_markdown::block::Status;
use brief_markdown::spec::TaskId;
use brief_state::Host;

use super::Stop;
use crate::messages;
use crate::supervisor::context::{change_form, heading_of};
use crate::supervisor::machine::{Cause, End, Errand, Situation};
use crate::supervisor::record::{Grounds, Kind, LastVerdict, Tick};
use crate::supervisor::report::{self, Completion};
use crate::supervisor::text::{plain, shortened};
use crate::supervisor::{Supervisor, errands, notices};

/// It ignores the next request to go on.
const COPILOT_CONTINUATIONS: u32 = 8;

impl Stop<'_> {
    /// Returns why the agent is sent back, if it is.
    pub(super) fn end(&mut self, end: End, rounds: u32) -> io::Result<Option<String>> {
        let (zh, mut errand) = (self.supervisor.is_chinese(), None);
        let reason = match end {
            End::Pass => String::new(),
            End::AwaitBackground => {
                self.notices.push(notices::background(zh));
                String::new()
            }
            End::Onboard => {
                self.notices.extend(self.has_changed_files().then(|| notices::coded_early(zh)));
                "the spec is incomplete".into()
            }
            End::AwaitUser => self.waiting.as_ref().map(|it| it.summary()).unwrap_or_default(),
            End::SendBack(kind) => {
                let (reason, order) = self.errand(kind)?;
                let parts = self
                    .news
                    .iter()
                    .cloned()
                    .chain([reason.clone()])
                    .chain(self.disagreements())
                    .chain([order]);
                errand = Some(parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n"));
                let is_ignored = self.supervisor.event.host == Host::Copilot
                    && self.supervisor.state.machine.continuations == COPILOT_CONTINUATIONS + 1;
                self.notices.extend(is_ignored.then(|| notices::host_limit(zh)));
                reason
            }
            End::Halt(cause) => {
                let reason = notices::halted(cause, &self.particulars(cause), zh);
                self.notices.push(notices::paused(reason.trim_end(), zh));
                if matches!(cause, Cause::NoJudge | Cause::NoAnswer) {
                    self.offer_to_accept()?;
                }
                reason
            }
            End::Finish => {
                self.write_report(rounds)?;
                self.notices.push(format!("brief: {}", notices::finished(zh)));
                notices::finished(zh)
            }
        };
        // Only a request that the user has just been shown can be answered.
        let shown = self.waiting.as_ref().filter(|_| errand.is_none());
        self.notices.extend(shown.map(|it| notices::request(it, self.is_request_new, zh)));
        self.supervisor.state.shown = shown.map(|it| it.id.clone());
        self.record(end, reason).map(|()| errand)
    }

    fn record(&self, end: End, reason: String) -> io::Result<()> {
        let Supervisor { plan, steward, now, .. } = &self.supervisor;
        // Talk, in this window or another, does not hide how the work stands.
        if reason.is_empty() && !self.has_breach() && steward.record()?.last_verdict.is_some() {
            return Ok(());
        }
        steward.at_desk(*now, |desk| {
            desk.record.last_verdict = Some(LastVerdict {
                verdict: end.verdict().into(),
                reason: reason.trim_end().into(),
                at: *now,
            });
            let mut breaches = self.turn.breaches.iter();
            breaches.try_for_each(|it| {
                desk.log(Kind::Breach, &plain(&notices::breach(it, plan.is_chinese)), "")
            })
        })
    }

    /// What is so, and what the agent is to do about it.
    fn errand(&mut self, errand: Errand) -> io::Result<(String, String)> {
        let Supervisor { db, plan, state, session, .. } = &self.supervisor;
        let subject = plan.current().map_or("The work", |task| &task.id);
        let (mut is_failure, mut began) = (false, state.evaluation_began);
        let (reason, order) = match errand {
            Errand::Restore => {
                let again = if self.wish.is_some() {
                    "\nYour request was not read. Make it again afterwards."
                } else {
                    ""
                };
                (
                    "There is a breach.".into(),
                    messages::ask_to_restore(self.turn.breaches).unwrap_or_default() + again,
                )
            }
            Errand::MendRequest => {
                let problems = self
                    .wish
                    .as_ref()
                    .and_then(|it| it.as_ref().err())
                    .map_or(&[][..], Vec::as_slice);
                (
                    "The Steward refused a request.".into(),
                    messages::repair(db, self.turn.reply, "request", problems),
                )
            }
            Errand::ProposeChange => (
                "No change to the spec was proposed.".into(),
                format!("{}\n{}", errands::PROPOSE, change_form()),
            ),
            Errand::ReconcileRelease => {
                let release = plain(plan.unpermitted_release.as_deref().unwrap_or_default());
                let policy = plan.closed_because.unwrap_or_default();
                (
                    format!("The spec asks for a release ({release}), but {policy}."),
                    errands::reconcile_release(),
                )
            }
            Errand::Recover => {
                (format!("{subject} is reported as blocked or failed."), errands::RECOVER.into())
            }
            Errand::TakeTask => (
                format!("{subject} is the current task."),
                plan.current().map(errands::take).unwrap_or_default(),
            ),
            Errand::RunChecks => {
                let (checks, results): (Vec<_>, Vec<_>) = self
                    .results()
                    .iter()
                    .filter(|it| !it.1.is_pass())
                    .map(|it| (&it.0, &it.1))
                    .unzip();
                let reasons =
                    results.iter().map(|it| it.reason.as_str()).collect::<Vec<_>>().join("; ");
                is_failure = !self.has_moved;
                let order = if self.has_moved {
                    format!("All tasks are ticked. {}", errands::run(&checks))
                } else {
                    errands::rerun(&checks)
                };
                (format!("{subject} is not proved: {}.", shortened(&reasons, 1_000)), order)
            }
            Errand::Report => {
                match self.turn.review.outcome.as_deref().filter(|_| self.has_invalid_brief()) {
                    Some(problems) => (
                        format!("{subject} has no valid report."),
                        messages::repair(db, self.turn.reply, "Outcome Brief", problems),
                    ),
                    None => (format!("{subject} has no report yet."), errands::report()),
                }
            }
            Errand::Revise => {
                is_failure = true;
                let reason = self.opinion.as_ref().map_or("", |it| &it.reason);
                (format!("The judge does not accept {subject}: {reason}"), errands::revise())
            }
            Errand::Evaluate => {
                began = session.journal()?.now()?.0;
                (
                    "All tasks are ticked, and no check is open.".into(),
                    errands::evaluate(Some(state.machine.rounds)),
                )
            }
        };
        let state = &mut self.supervisor.state;
        state.evaluation_began = began;
        if is_failure {
            state.last_failure.clone_from(&reason);
        }
        Ok((reason, order))
    }

    /// Where the reply's brief and the plan differ. Only the ids count, and the fields that they stand in.
    fn disagreements(&self) -> Vec<String> {
        let (plan, review) = (&self.supervisor.plan, self.turn.review);
        let named = |text: &str, is_done: bool| {
            let numbers: Vec<u64> =
                TaskId::all_in(Slice::whole(text)).map(|it| it.number).collect();
            let tasks = plan
                .tasks
                .iter()
                .filter(|it| it.is_done == is_done && numbers.contains(&it.number));
            Some(brief_analysis::list(tasks.map(|it| &it.id), "and")).filter(|it| !it.is_empty())
        };
        let open = named(&review.summary, false)
            .filter(|_| matches!(review.status, Some(Status::Done | Status::Review)));
        let open = open.map(|ids| format!("Your Outcome names {ids}, which the plan has open. Tasks are ticked one at a time, each on its own evidence."));
        let ticked = named(&review.gaps.join("\n"), true);
        let ticked = ticked.map(|ids| format!("Your Gaps name {ids}, which the plan has ticked. If that is unfinished, propose the plan with it open again."));
        open.into_iter().chain(ticked).collect()
    }

    fn particulars(&self, cause: Cause) -> String {
        match (cause, &self.opinion) {
            (Cause::BrokenSpec, _) => self.supervisor.problems(),
            (Cause::OutOfRounds, Some(opinion)) => opinion.findings.join(" "),
            (Cause::NoJudge | Cause::NoAnswer, Some(opinion)) => opinion.reason.clone(),
            _ => self.supervisor.state.last_failure.clone(),
        }
    }

    /// A task that the agent calls done, and that nothing can judge, is for the user to accept.
    fn offer_to_accept(&mut self) -> io::Result<()> {
        let Supervisor { plan, text, now, .. } = &self.supervisor;
        let Some(task) = plan.current().filter(|_| self.status().is_some()) else { return Ok(()) };
        let tick = Tick { title: task.title.clone(), at: *now, by: Grounds::User };
        let subject =
            self.change_to(with_task_marked(text, task.number, true), Some((task.number, tick)));
        let heading = heading_of(task);
        self.propose(|zh| vec![notices::acceptance(&heading, zh)], subject)
    }

    fn write_report(&self, rounds: u32) -> io::Result<()> {
        let (Supervisor { plan, steward, state, now, .. }, review) =
            (&self.supervisor, self.turn.review);
        let Some(opinion) = &self.opinion else { return Ok(()) };
        let calls =
            self.turn.facts.calls().iter().filter(|it| it.began.at >= state.evaluation_began);
        let commands_tried =
            calls.flat_map(|it| &it.record.runs).filter(|it| !it.is_incidental).count();
        steward.at_desk(*now, |desk| {
            desk.record.add_files(self.changed_files());
            let history = steward.history()?;
            let old = desk.text_of(report::NAME)?;
            let completion = Completion {
                plan,
                record: &desk.record,
                history: &history,
                validation: self.passes(),
                rounds,
                commands_tried,
                outcome: &review.summary,
                gaps: &review.gaps,
                opinion,
                now: *now,
            };
            let new = completion.over(&old);
            desk.write_beside(report::NAME, old, &new)?;
            desk.log(Kind::Finished, report::NAME, "")
        })
    }
}
