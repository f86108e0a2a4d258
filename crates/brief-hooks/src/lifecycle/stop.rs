//! The end of a turn. The supervisor has the first word; otherwise the agent is sent back at most once.

use std::cell::LazyCell;
use std::io;
use std::mem::ManuallyDrop;
use std::path::Path;

use brief_analysis::Diagnostic;
use brief_db::{CheckpointPolicy, Database, File, OutcomePolicy};
use brief_state::Host;

use super::{Step, checkpoint};
use crate::event::{Decision, Stop};
use crate::guard::{Watch, breach};
use crate::journal::{History, PastCall};
use crate::proof::Facts;
use crate::review::{Review, has_error};
use crate::supervisor::{Supervisor, TurnEnd, Verdict, lease};
use crate::tree::root_around;
use crate::{complain, messages, transcript};

/// A reply, and what is known of its turn.
struct Reply<'a> {
    file: File,
    review: &'a Review,
    owes_outcome: &'a dyn Fn() -> bool,
    /// Not while the agent waits for work that it has just begun.
    may_demand: bool,
}

impl Step<'_> {
    pub(super) fn stop(&mut self, stop: &Stop, db: &mut Database) -> io::Result<Decision> {
        lease::settle(self.session, None)?;
        let breaches = breach::find(self.session)?;
        let site = Watch::read(self.session).map(|it| it.site());
        let is_wanted = self.settings.outcome.policy != OutcomePolicy::Off
            || self.settings.checkpoint.policy != CheckpointPolicy::Off
            || site.is_some();
        let text = stop.reply.clone().or_else(|| is_wanted.then(|| self.reply_in_transcript())?);
        let file = db
            .set_buffer("<reply>".as_ref(), text.as_deref().unwrap_or_default().replace('\0', " "));
        // A `cd` into another repository does not take the supervised work along.
        let elsewhere = site
            .map(|it| it.root)
            .filter(|root| root_around(root) != root_around(&self.event.folder));
        // The process is about to end, and freeing a large tree takes time.
        let facts_in = |folder: &Path| {
            ManuallyDrop::new(Facts::new(
                db,
                folder,
                Some(self.session.clone()),
                self.event.transcript.as_deref(),
            ))
        };
        let (facts, of_project) =
            (&facts_in(&self.event.folder), elsewhere.as_deref().map(facts_in));
        let review = &if is_wanted { Review::of(db, file, facts) } else { Review::default() };
        let (session, offset, has_acted) =
            (self.session, self.state.turn_offset, self.state.outcome_expected);
        let calls =
            LazyCell::new(|| History::read(session, offset).map(|it| it.calls).unwrap_or_default());
        // Copilot tells the model to stop in order to wait for a job, and does not say so in the event.
        let awaits_job =
            self.event.host == Host::Copilot && calls.iter().any(PastCall::is_running_job);
        let has_changed_files = &|| has_acted || facts.own_changes(&calls).next().is_some();

        let has_background_work = stop.background_tasks > 0 || awaits_job;
        let is_background_old = !awaits_job
            && stop.background_tasks
                <= std::mem::replace(&mut self.state.background_tasks, stop.background_tasks);
        let turn = TurnEnd {
            is_background_old,
            reply: file,
            review,
            facts: of_project.as_ref().unwrap_or(facts),
            breaches: &breaches,
            has_background_work,
            has_changed_files,
        };
        let verdict = Supervisor::of(db, self.event, self.settings, session, self.now)
            .and_then(|it| it.map(|it| it.stop(turn)).transpose());
        let Verdict { errand, notices: told, is_final } =
            verdict.map(Option::unwrap_or_default).unwrap_or_else(|error| Verdict {
                // Each breach is reported once, so this cannot loop.
                errand: messages::ask_to_restore(&breaches),
                notices: vec![messages::not_supervised(&error)],
                is_final: false,
            });
        let (mut requests, mut notices) =
            (Vec::new(), Vec::from_iter(messages::tell_of(&breaches)));
        notices.extend(told);
        // A reply that cannot be read may well be valid.
        if let Some(text) = text.filter(|_| is_wanted) {
            self.state.totals.assistant_chars += text.chars().count() as u64;
            self.note_checkpoint(review);
            if !is_final {
                let reply = Reply {
                    file,
                    review,
                    owes_outcome: has_changed_files,
                    may_demand: is_background_old,
                };
                self.judge_reply(db, stop, &reply, &mut requests, &mut notices)?;
            }
        }
        let repair = messages::send_back(errand, &requests);
        if repair.is_some() {
            self.state.asked_at = self.event.time;
        }
        Ok(Decision {
            repair,
            notice: (!notices.is_empty()).then(|| notices.join("\n")),
            ..Decision::default()
        })
    }

    fn note_checkpoint(&mut self, review: &Review) {
        if is_valid(&review.checkpoint)
            || (is_valid(&review.outcome)
                && checkpoint::is_met_by_outcome(&self.state, &self.settings.checkpoint))
        {
            checkpoint::note_written(&mut self.state, self.now);
        }
    }

    /// Adds what the agent is asked for, and what the person is told.
    fn judge_reply(
        &mut self,
        db: &Database,
        stop: &Stop,
        &Reply { file: reply, review, owes_outcome, may_demand }: &Reply<'_>,
        requests: &mut Vec<String>,
        notices: &mut Vec<String>,
    ) -> io::Result<()> {
        let (outcomes, checkpoints) = (&self.settings.outcome, &self.settings.checkpoint);
        let may_repair = !stop.is_reentry && !self.state.repair_attempted;
        let enforces = outcomes.policy == OutcomePolicy::Enforce;
        let repairs = enforces && outcomes.one_repair && may_repair;
        match &review.outcome {
            _ if outcomes.policy == OutcomePolicy::Off => {}
            Some(problems) if has_error(problems) && repairs => {
                requests.push(messages::repair(db, reply, "Outcome Brief", problems))
            }
            Some(problems) => notices.extend(messages::notice("Outcome Brief", problems)),
            None if !(enforces && may_demand && owes_outcome()) => {}
            None if repairs => requests.push(messages::ask_for_outcome(db, reply)),
            None => notices.push(messages::MISSING_OUTCOME.into()),
        }
        let repairs = checkpoints.policy == CheckpointPolicy::Auto && may_repair;
        match &review.checkpoint {
            _ if checkpoints.policy == CheckpointPolicy::Off => {}
            Some(problems) if has_error(problems) && repairs => {
                requests.push(messages::repair(db, reply, "checkpoint", problems))
            }
            Some(problems) => notices.extend(messages::notice("checkpoint", problems)),
            None if repairs && may_demand && !self.state.pending_reasons.is_empty() => {
                requests.push(messages::ask_for_checkpoint(
                    checkpoints.default_mode,
                    &self.state.pending_reasons,
                ));
            }
            None => {}
        }
        if !requests.is_empty() {
            self.state.repair_attempted = true;
        } else if is_valid(&review.outcome) {
            // What was reported is not owed again, should the host stop twice in one turn.
            (self.state.outcome_expected, self.state.turn_offset) =
                (false, self.session.journal()?.end()?);
        }

        Ok(())
    }

    fn reply_in_transcript(&self) -> Option<String> {
        let path = self.event.transcript.as_deref()?;
        let reply = transcript::last_reply(path, self.state.asked_at);
        reply
            .inspect_err(|error| {
                complain(&format_args!(
                    "the reply is not judged, since `{}` cannot be read: {error}",
                    path.display()
                ))
            })
            .ok()
    }
}

fn is_valid(problems: &Option<Vec<Diagnostic>>) -> bool {
    problems.as_deref().is_some_and(|it| !has_error(it))
}
