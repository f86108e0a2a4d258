//! A stop in a supervised project: the facts that the machine asks for.

mod endings;
mod moves;

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use brief_analysis::Diagnostic;
use brief_analysis::markdown::{Asked, may_hold_block, request_in, shown_request};
use brief_db::{Db, File};
use brief_markdown::Slice;
use brief_markdown::block::Status;
use brief_markdown::spec::TaskId;
use brief_state::FileTime;

use super::judge::Opinion;
use super::machine::{End, Move, Ruling, Situation, Soundness, Turn};
use super::record::{Grounds, Request};
use super::{Supervisor, errands, lease};
use crate::guard::breach::Breach;
use crate::proof::{CheckResult, Facts, Standing};
use crate::review::Review;

/// No stop needs as many, unless someone else keeps writing the spec.
const MAX_MOVES: usize = 16;

/// What the hooks know of a turn that is ending.
pub(crate) struct TurnEnd<'a> {
    pub(crate) reply: File,
    pub(crate) review: &'a Review,
    pub(crate) facts: &'a Facts<'a>,
    pub(crate) breaches: &'a [Breach],
    pub(crate) has_background_work: bool,
    /// Whether all of that was running at the last stop too, as a server is.
    pub(crate) is_background_old: bool,
    pub(crate) has_changed_files: &'a dyn Fn() -> bool,
}

#[derive(Default)]
pub(crate) struct Verdict {
    /// Why the agent is sent back, if it is.
    pub(crate) errand: Option<String>,
    pub(crate) notices: Vec<String>,
    /// Whether the reply was part of the loop, so that nothing more is asked of it.
    pub(crate) is_final: bool,
}

/// What the reply asks for.
enum Wish {
    Change(brief_analysis::markdown::Patched),
    Lease(Vec<std::path::PathBuf>, String),
}

struct Stop<'a> {
    supervisor: Supervisor<'a>,
    turn: TurnEnd<'a>,
    wish: Option<Result<Wish, Vec<Diagnostic>>>,
    waiting: Option<Request>,
    /// Whether this stop made it.
    is_request_new: bool,
    has_moved: bool,
    opinion: Option<Opinion>,
    /// Of the checks that are due.
    results: OnceCell<Vec<(String, CheckResult)>>,
    /// What the agent and the person are told of the moves so far.
    news: Vec<String>,
    notices: Vec<String>,
}

impl<'a> Supervisor<'a> {
    pub(crate) fn stop(self, turn: TurnEnd<'a>) -> io::Result<Verdict> {
        let (db, limits) = (self.db, &self.settings.supervise);
        let asked = may_hold_block(turn.reply.text(db))
            .then(|| request_in(db, turn.reply, db.file(&self.steward.spec)));
        let wish = asked.flatten().map(|asked| match asked? {
            Asked::Change(patched) => Ok(Wish::Change(patched)),
            Asked::Lease { files, reason } => {
                let files = files
                    .iter()
                    .map(|&file| lease::resolve(&self.steward.root, file).map_err(|it| vec![*it]));
                Ok(Wish::Lease(files.collect::<Result<_, _>>()?, reason))
            }
        });
        let is_asking =
            self.state.machine.turn != Turn::Talk || self.soundness() == Soundness::Incomplete;
        let wish = wish
            .or_else(|| Some(Err(vec![shown_request(turn.reply.text(db)).filter(|_| is_asking)?])));
        // Another window or the user has moved the plan on, or the brief is about a task that is done.
        let named = TaskId::all_in(Slice::whole(&turn.review.summary))
            .next()
            .filter(|_| self.plan.current().is_some());
        let is_late = matches!(turn.review.status, Some(Status::Done | Status::Review))
            && named.is_some_and(|id| {
                self.plan.tasks.iter().any(|it| it.is_done && it.number == id.number)
            });
        let mut stop = Stop {
            has_moved: is_late || self.is_task_new,
            waiting: self.steward.record()?.request_of(self.session.name()).cloned(),
            supervisor: self,
            turn,
            wish,
            is_request_new: false,
            opinion: None,
            results: OnceCell::new(),
            news: Vec::from_iter(is_late.then(|| errands::LATE.into())),
            notices: Vec::new(),
        };
        stop.drop_lapsed_request()?;
        for _ in 0..MAX_MOVES {
            let mut machine = stop.supervisor.state.machine.clone();
            let next = machine.next(&stop, limits);
            let before = std::mem::replace(&mut stop.supervisor.state.machine, machine);
            match next {
                Move::HandIn => stop.hand_in()?,
                Move::Reopen => stop.reopen()?,
                Move::Tick => stop.tick()?,
                Move::AskJudge => stop.ask_judge(),
                Move::AddFindings => stop.add_findings()?,
                Move::End(end) => {
                    let is_final =
                        before.is_working && !matches!(end, End::Pass | End::AwaitBackground);
                    let errand = stop.end(end, before.rounds)?;
                    return stop.supervisor.save().map(|()| Verdict {
                        errand,
                        notices: stop.notices,
                        is_final,
                    });
                }
            }
        }
        Err(io::Error::other("the spec keeps changing"))
    }
}

impl Stop<'_> {
    /// Of the current task's checks or, with all ticked, the final ones.
    fn results(&self) -> &[(String, CheckResult)] {
        self.results.get_or_init(|| {
            let Supervisor { plan, state, steward, .. } = &self.supervisor;
            let result = |check: &str, since| {
                (check.to_owned(), self.turn.facts.result_of(check, &steward.root, since))
            };
            if let Some((task, (_, since))) = plan.current().zip(state.current) {
                return task.checks.iter().map(|it| result(it, since)).collect();
            }
            let mut all: Vec<_> =
                plan.final_checks().into_iter().map(|it| result(it, FileTime::default())).collect();
            // The Validation does not excuse a check that is known to have failed when it last ran.
            for check in plan
                .tasks
                .iter()
                .flat_map(|it| &it.checks)
                .filter(|_| self.has_failed_call(FileTime::default()))
            {
                let found =
                    all.iter().all(|it| it.0 != *check).then(|| result(check, FileTime::default()));
                all.extend(found.filter(|it| matches!(it.1.standing, Standing::Failed { .. })));
            }
            all
        })
    }

    fn has_failed_call(&self, since: FileTime) -> bool {
        self.turn
            .facts
            .calls()
            .iter()
            .any(|it| it.began.at >= since && it.record.exit.is_some_and(|exit| exit != 0))
    }

    fn passes(&self) -> Grounds {
        let count = |result: &CheckResult| {
            if let Standing::Passed(count) = result.standing { count } else { None }
        };
        Grounds::Checks(
            self.results().iter().map(|(check, result)| (check.clone(), count(result))).collect(),
        )
    }

    /// The last ticked task whose check has failed since the spec was written, with nothing changed since. A check
    /// that an open task shares fails for that one.
    fn regression(&self) -> Option<(usize, String)> {
        let (Supervisor { plan, steward, .. }, facts) = (&self.supervisor, self.turn.facts);
        let since = self.supervisor.spec_changed_at();
        self.has_failed_call(since).then_some(())?;
        let open = plan.tasks.iter().filter(|it| !it.is_done).flat_map(|it| &it.checks);
        let mut seen: rustc_hash::FxHashSet<&String> = open.collect();
        let mut checks = plan
            .tasks
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(at, task)| task.checks.iter().map(move |it| (at, it)));
        checks.find_map(|(at, check)| {
            let result =
                seen.insert(check).then(|| facts.result_of(check, &steward.root, since))?;
            matches!(result.standing, Standing::Failed { is_fresh: true, .. })
                .then_some((at, result.reason))
        })
    }
}

impl Situation for Stop<'_> {
    fn has_background_work(&self) -> bool {
        self.turn.has_background_work
            && !(self.turn.is_background_old && self.turn.review.status.is_some())
    }

    fn has_breach(&self) -> bool {
        !self.turn.breaches.is_empty()
    }

    fn spec(&self) -> Soundness {
        self.supervisor.soundness()
    }

    fn request(&self) -> Option<bool> {
        self.wish.as_ref().map(Result::is_ok)
    }

    fn awaits_user(&self) -> bool {
        self.waiting.is_some()
    }

    fn has_changed_files(&self) -> bool {
        (self.turn.has_changed_files)()
    }

    fn progress(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let checks = self.results().iter().map(|it| it.0.as_str());
        (self.turn.facts.fingerprint(checks, &self.supervisor.steward.root), &self.supervisor.text)
            .hash(&mut hasher);
        self.results().iter().for_each(|(_, result)| result.standing.hash(&mut hasher));
        hasher.finish()
    }

    fn status(&self) -> Option<Status> {
        self.turn.review.status.filter(|&it| !self.has_moved || it == Status::Decide)
    }

    fn has_invalid_brief(&self) -> bool {
        !self.has_moved && self.turn.review.outcome.iter().flatten().any(Diagnostic::is_error)
    }

    fn has_moved(&self) -> bool {
        self.has_moved
    }

    fn has_regression(&self) -> bool {
        self.regression().is_some()
    }

    fn has_open_task(&self) -> bool {
        self.supervisor.plan.current().is_some()
    }

    fn has_fresh_pass(&self) -> Option<bool> {
        (!self.results().is_empty()).then(|| self.results().iter().all(|it| it.1.is_pass()))
    }

    fn has_unpermitted_release(&self) -> bool {
        self.supervisor.plan.unpermitted_release.is_some()
    }

    fn ruling(&self) -> Option<Ruling> {
        self.opinion.as_ref().map(|it| it.ruling)
    }
}
