//! What a stop leads to. This decides from facts alone, and reads and writes nothing.

use brief_db::SuperviseSettings;
use brief_markdown::block::Status;
use serde::{Deserialize, Serialize};

use super::intent::Intent;

/// How often the agent tries the product as its user would.
pub(super) const MAX_ROUNDS: u32 = 3;

/// What is so at a stop. Each is asked for only when it matters, since some cost a look at the whole tree.
pub(super) trait Situation {
    fn has_background_work(&self) -> bool;
    fn has_breach(&self) -> bool;
    fn spec(&self) -> Soundness;
    /// Whether the reply's request, if it has one that is not yet handed in, is sound.
    fn request(&self) -> Option<bool>;
    fn awaits_user(&self) -> bool;
    fn has_changed_files(&self) -> bool;
    /// It stays the same as long as the tree, the plan and the checks' results do.
    fn progress(&self) -> u64;
    /// Of the reply's Outcome Brief, if that is about the current task.
    fn status(&self) -> Option<Status>;
    fn has_invalid_brief(&self) -> bool;
    /// Whether the plan has moved on at this stop, so that the reply is about something earlier.
    fn has_moved(&self) -> bool;
    /// Whether the check of a ticked task fails as things stand.
    fn has_regression(&self) -> bool;
    fn has_open_task(&self) -> bool;
    /// Of the current task's checks or, with all ticked, the final ones. `None` if there are none.
    fn has_fresh_pass(&self) -> Option<bool>;
    fn has_unpermitted_release(&self) -> bool;
    /// `None` until the judge has been asked.
    fn ruling(&self) -> Option<Ruling>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Soundness {
    Ready,
    Incomplete,
    Broken,
    /// The agent has changed it around the Steward.
    Tampered,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ruling {
    Pass,
    Fail,
    NoJudge,
    NoAnswer,
}

/// After any but `End`, the situation is judged again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Move {
    HandIn,
    Reopen,
    Tick,
    AskJudge,
    AddFindings,
    End(End),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    Pass,
    AwaitBackground,
    AwaitUser,
    Onboard,
    SendBack(Errand),
    Halt(Cause),
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Errand {
    Restore,
    MendRequest,
    ProposeChange,
    ReconcileRelease,
    Recover,
    TakeTask,
    RunChecks,
    Report,
    Revise,
    Evaluate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    Stalled,
    Exhausted,
    BrokenSpec,
    TamperedSpec,
    Decision,
    Blocked,
    NoJudge,
    NoAnswer,
    OutOfRounds,
}

impl End {
    pub(super) fn verdict(self) -> &'static str {
        use Errand::{MendRequest, ProposeChange, ReconcileRelease, Restore, Revise};
        match self {
            End::Pass | End::AwaitBackground => "pass",
            End::Onboard => "onboarding_required",
            End::AwaitUser | End::SendBack(MendRequest | ProposeChange | ReconcileRelease) => {
                "spec_update_required"
            }
            End::SendBack(Restore | Revise) => "revise",
            End::SendBack(_) => "continue",
            End::Halt(_) => "human_review",
            End::Finish => "done",
        }
    }
}

/// What the latest prompt asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Turn {
    #[default]
    Work,
    Talk,
    /// A change to the spec, which has yet to be proposed.
    Change,
    /// The same, once the agent has been reminded or has asked about it.
    Hold,
}

/// One session's loop.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Machine {
    pub(super) is_working: bool,
    pub(super) turn: Turn,
    /// Since the user spoke.
    pub(super) continuations: u32,
    idle: u32,
    /// At the last continuation.
    progress: Option<u64>,
    has_pushed_past_blocker: bool,
    has_raised_release: bool,
    pub(super) is_evaluating: bool,
    pub(super) rounds: u32,
}

impl Machine {
    pub(super) fn hear(&mut self, intent: Intent, spec: Soundness) {
        (self.continuations, self.idle, self.progress, self.has_pushed_past_blocker) =
            (0, 0, None, false);
        self.is_working = match intent {
            Intent::Start => self.is_working || spec != Soundness::Incomplete,
            Intent::Pause => false,
            _ => self.is_working,
        };
        // Questions and answers about a change leave the work paused.
        let is_held = self.is_working && matches!(self.turn, Turn::Change | Turn::Hold);
        self.turn = match intent {
            Intent::Talk | Intent::Other if is_held => Turn::Hold,
            Intent::Talk => Turn::Talk,
            Intent::Change => Turn::Change,
            Intent::Start | Intent::Pause | Intent::Other => Turn::Work,
        };
    }

    pub(super) fn next(&mut self, now: &impl Situation, limits: &SuperviseSettings) -> Move {
        match self.choose(now) {
            Move::End(End::SendBack(errand)) => {
                Move::End(self.spend(now, limits).map_or(End::SendBack(errand), End::Halt))
            }
            Move::End(End::Finish) => {
                *self = Machine::default();
                Move::End(End::Finish)
            }
            other => other,
        }
    }

    /// Every continuation is counted here, whatever it is for.
    fn spend(&mut self, now: &impl Situation, limits: &SuperviseSettings) -> Option<Cause> {
        let progress = now.progress();
        let has_progressed = self
            .progress
            .replace(progress)
            .map_or_else(|| now.has_moved() || now.has_changed_files(), |last| last != progress);
        self.idle = if has_progressed { 0 } else { self.idle.saturating_add(1) };
        self.continuations = self.continuations.saturating_add(1);
        let stalled = (self.idle > limits.max_idle).then_some(Cause::Stalled);
        stalled.or((self.continuations > limits.max_continuations).then_some(Cause::Exhausted))
    }

    fn choose(&mut self, now: &impl Situation) -> Move {
        let (spec, request) = (now.spec(), now.request());
        let is_talk = || !self.is_working || (self.turn == Turn::Talk && !now.has_changed_files());
        Move::End(match (spec, request) {
            _ if now.has_breach() => End::SendBack(Errand::Restore),
            (Soundness::Tampered, _) if request.is_some() || self.is_working => {
                End::Halt(Cause::TamperedSpec)
            }
            (_, Some(false)) => End::SendBack(Errand::MendRequest),
            (_, Some(true)) => {
                self.turn = if self.turn == Turn::Talk { Turn::Talk } else { Turn::Work };
                return Move::HandIn;
            }
            _ if now.awaits_user() => End::AwaitUser,
            (Soundness::Incomplete, _) if !self.is_working => End::Onboard,
            _ if self.is_working && now.has_background_work() => End::AwaitBackground,
            (Soundness::Ready, _) if self.turn == Turn::Change => {
                self.turn = Turn::Hold;
                if now.status() == Some(Status::Decide) {
                    End::Pass
                } else {
                    End::SendBack(Errand::ProposeChange)
                }
            }
            _ if is_talk() || (self.turn == Turn::Hold && !now.has_changed_files()) => End::Pass,
            (Soundness::Ready, _) => return self.work(now),
            _ => End::Halt(Cause::BrokenSpec),
        })
    }

    fn work(&mut self, now: &impl Situation) -> Move {
        self.turn = Turn::Work;
        Move::End(match now.status() {
            Some(Status::Decide) => End::Halt(Cause::Decision),
            Some(Status::Blocked | Status::Failed) if self.has_pushed_past_blocker => {
                End::Halt(Cause::Blocked)
            }
            Some(Status::Blocked | Status::Failed) => {
                self.has_pushed_past_blocker = true;
                End::SendBack(Errand::Recover)
            }
            _ if now.has_regression() => return Move::Reopen,
            _ if now.has_open_task() => return self.on_task(now),
            _ => return self.after_tasks(now),
        })
    }

    fn on_task(&mut self, now: &impl Situation) -> Move {
        self.is_evaluating = false;
        let back = |errand| Move::End(End::SendBack(errand));
        let step = match (now.has_fresh_pass(), now.ruling()) {
            _ if now.has_moved() => back(Errand::TakeTask),
            (Some(false), _) => back(Errand::RunChecks),
            _ if now.has_invalid_brief() => back(Errand::Report),
            (Some(true), _) if now.status().is_none() => back(Errand::Report),
            (Some(true), _) | (None, Some(Ruling::Pass)) => Move::Tick,
            (None, None) => Move::AskJudge,
            (None, Some(Ruling::Fail)) => back(Errand::Revise),
            (None, Some(Ruling::NoJudge)) => Move::End(End::Halt(Cause::NoJudge)),
            (None, Some(Ruling::NoAnswer)) => Move::End(End::Halt(Cause::NoAnswer)),
        };
        self.has_pushed_past_blocker &= step != Move::Tick;
        step
    }

    fn after_tasks(&mut self, now: &impl Situation) -> Move {
        Move::End(match now.ruling() {
            _ if now.has_fresh_pass() == Some(false) => End::SendBack(Errand::RunChecks),
            _ if now.has_unpermitted_release() && !self.has_raised_release => {
                self.has_raised_release = true;
                End::SendBack(Errand::ReconcileRelease)
            }
            _ if !self.is_evaluating && self.rounds < MAX_ROUNDS => {
                (self.is_evaluating, self.rounds) = (true, self.rounds + 1);
                End::SendBack(Errand::Evaluate)
            }
            _ if now.status().is_none() || now.has_invalid_brief() => End::SendBack(Errand::Report),
            None => return Move::AskJudge,
            Some(Ruling::Fail) if self.is_evaluating => return Move::AddFindings,
            Some(Ruling::Fail) => End::Halt(Cause::OutOfRounds),
            Some(Ruling::NoAnswer) => End::Halt(Cause::NoAnswer),
            Some(Ruling::Pass | Ruling::NoJudge) => End::Finish,
        })
    }
}
