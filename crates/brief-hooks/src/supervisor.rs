//! Supervised work: the context before each prompt, the loop at each stop, and the Steward that keeps the spec.

mod context;
mod errands;
mod intent;
mod judge;
pub(crate) mod lease;
mod machine;
mod managed;
mod notices;
mod onboarding;
mod problems;
mod record;
mod report;
mod steward;
mod stop;
mod text;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use brief_analysis::markdown::Plan;
use brief_db::{Database, Db, Lines, Onboarding, OutcomePolicy, Settings, real_folder};
use brief_state::{FileTime, SessionFolder};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::intent::Intent;
use self::machine::{Machine, Soundness, Turn};
pub use self::onboarding::{Opened, open};
pub use self::record::{Grounds, Happening, Record, Request, Subject};
pub use self::steward::Steward;
pub(crate) use self::stop::{TurnEnd, Verdict};
use crate::event::{Decision, Event};
use crate::guard::{Watch, text_at};
use crate::messages;

const VERSION: u32 = 1;
const STATE: &str = "loop.json";

/// What one session keeps of its loop.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    spec: PathBuf,
    machine: Machine,
    /// The current task's number, and when it became that.
    current: Option<(u64, FileTime)>,
    /// The request that the latest stop showed, unless a prompt has come since.
    shown: Option<String>,
    /// The one that it made last, until it has been told the answer.
    awaited: Option<String>,
    last_failure: String,
    evaluation_began: FileTime,
    speaks_chinese: bool,
}

/// One event of a session in a supervised project.
pub(crate) struct Supervisor<'a> {
    db: &'a Database,
    event: &'a Event,
    settings: &'a Settings,
    session: &'a SessionFolder,
    now: Timestamp,
    steward: Steward,
    /// The spec in force, and what it says.
    text: Arc<String>,
    plan: Plan,
    is_tampered: bool,
    /// Whether the current task is not the one that this session last saw.
    is_task_new: bool,
    state: State,
}

/// At a session's start. `own` are the user's settings alone, since a cloned repository cannot opt itself in.
pub(crate) fn prepare(event: &Event, own: &Settings) -> io::Result<()> {
    let folder = real_folder(&event.folder);
    match Steward::around(&folder)? {
        Some(steward) => onboarding::refresh(&steward, false, false).map(drop),
        None if own.supervise.onboarding == Onboarding::Auto
            && onboarding::is_new_repository(&folder) =>
        {
            open(&folder, prefers_chinese()).map(drop)
        }
        None => Ok(()),
    }
}

/// By the locale.
pub fn prefers_chinese() -> bool {
    let mut locales =
        ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    locales.find(|it| !it.is_empty()).is_some_and(|it| it.starts_with("zh"))
}

impl<'a> Supervisor<'a> {
    /// `None` outside a supervised project.
    pub(crate) fn of(
        db: &'a Database,
        event: &'a Event,
        settings: &'a Settings,
        session: &'a SessionFolder,
        now: Timestamp,
    ) -> io::Result<Option<Supervisor<'a>>> {
        let Some((site, in_force)) = Watch::spec_of(session, &event.folder) else {
            return Ok(None);
        };
        let (file, is_tampered) = (db.file(&site.spec), in_force != site.spec);
        let text = if is_tampered { text_at(&in_force) } else { Arc::new(file.text(db).into()) };
        let plan = if is_tampered { Plan::of(db, file, &text) } else { Plan::read(db, file) };
        let stored: State = session.files().read(STATE, VERSION)?;
        // A loop does not follow its session into another project.
        let state = if stored.spec == site.spec {
            stored
        } else {
            State { spec: site.spec.clone(), ..State::default() }
        };
        let steward = Steward::of(&site)?;
        let earlier = state.current;
        let mut supervisor = Supervisor {
            db,
            event,
            settings,
            session,
            now,
            steward,
            text,
            plan,
            is_tampered,
            is_task_new: false,
            state,
        };
        supervisor.note_current();
        supervisor.is_task_new = earlier.is_some() && supervisor.state.current != earlier;
        Ok(Some(supervisor))
    }

    fn save(&self) -> io::Result<()> {
        self.session.files().write(STATE, VERSION, &self.state)
    }

    fn soundness(&self) -> Soundness {
        match () {
            () if self.is_tampered => Soundness::Tampered,
            () if self.plan.errors.is_empty() => Soundness::Ready,
            () if self.plan.is_incomplete() => Soundness::Incomplete,
            () => Soundness::Broken,
        }
    }

    fn is_chinese(&self) -> bool {
        self.plan.is_chinese || self.state.speaks_chinese
    }

    fn spec_changed_at(&self) -> FileTime {
        self.steward.spec.metadata().map_or(FileTime::NEVER, |it| FileTime::of_change(&it))
    }

    /// Whoever made a task the current one did so by writing the spec.
    fn note_current(&mut self) {
        let number = self.plan.current().map(|task| task.number);
        if self.soundness() == Soundness::Ready && number != self.state.current.map(|it| it.0) {
            self.state.current = number.map(|it| (it, self.spec_changed_at()));
            self.state.last_failure.clear();
        }
    }

    /// After the spec has been written. With `has_new_rules`, it may forbid other files than it did.
    fn reload(&mut self, has_new_rules: bool) -> io::Result<()> {
        self.text = text_at(&self.steward.spec);
        self.plan = Plan::of(self.db, self.db.file(&self.steward.spec), &self.text);
        self.note_current();
        Watch::accept(self.session, std::slice::from_ref(&self.steward.spec), has_new_rules)
    }

    fn problems(&self) -> String {
        problems::describe(&self.text, &self.plan.errors)
    }

    /// Takes a prompt that the user wrote.
    pub(crate) fn hear(mut self, prompt: &str) -> io::Result<Decision> {
        let answer = intent::answer(prompt);
        let intent = intent::intent(prompt);
        if answer.is_none() {
            self.state.speaks_chinese =
                brief_analysis::markdown::is_chinese(&text::shortened(prompt, 2_000));
        }
        let (shown, record) = (self.state.shown.take(), self.steward.record()?);
        let outcome = match (record.request_of(self.session.name()), answer) {
            (Some(request), Some(is_yes)) if shown.as_ref() == Some(&request.id) => {
                Some(self.settle(request, is_yes)?)
            }
            // The user would rather have the work go on than accept it.
            (
                Some(request @ Request { subject: Subject::Change { accepts: Some(_), .. }, .. }),
                _,
            ) if intent != Intent::Talk => {
                self.steward
                    .at_desk(self.now, |desk| desk.close(request, record::Kind::Dropped))?;
                None
            }
            _ => None,
        };
        // "Yes, go on" to a request is not yet an order to work through the plan.
        let intent =
            if outcome.is_some() && intent == Intent::Start && !intent::names_the_work(prompt) {
                Intent::Other
            } else {
                intent
            };
        let is_answered = outcome.is_some() || record.request_of(self.session.name()).is_none();
        let elsewhere = self.state.awaited.take_if(|_| is_answered).filter(|_| outcome.is_none());
        let elsewhere = elsewhere.map(|id| self.fate_of(&id)).transpose()?.flatten();
        let was_working = self.state.machine.is_working;
        self.state.machine.hear(intent, self.soundness());

        let news = outcome.or(elsewhere).map(|it| format!("{}\n", errands::news(it)));
        let context = self.context(&news.unwrap_or_default(), intent == Intent::Pause)?;
        let notice = outcome
            .map(|it| notices::answered(it, self.state.machine.is_working, self.is_chinese()));
        let has_started = self.state.machine.is_working && !was_working;
        let gap = self.plan.unenforced.first().filter(|_| has_started);
        let gap = gap.map(|it| Lines::new(&self.text).line_of(it.range.start()) + 1);
        let gap = gap.map(|line| notices::unenforced(line, self.is_chinese()));
        let notice = messages::joined([notice, gap], "\n");

        self.save().map(|()| Decision { context: Some(context), notice, ..Decision::default() })
    }

    /// What became of a request that was answered in a terminal.
    fn fate_of(&self, id: &str) -> io::Result<Option<Answered>> {
        let last = self.steward.history()?.into_iter().rfind(|it| it.request == id);
        Ok(last.and_then(|it| match it.kind {
            record::Kind::Approved if it.diff.is_empty() => Some(Answered::Leased),
            record::Kind::Approved => Some(Answered::Applied),
            record::Kind::Rejected => Some(Answered::Rejected),
            _ => None,
        }))
    }

    fn settle(&mut self, request: &Request, is_yes: bool) -> io::Result<Answered> {
        let outcome = match (is_yes, &request.subject) {
            (false, _) => {
                return self.steward.reject(&request.id, self.now).map(|()| Answered::Rejected);
            }
            _ if !self.steward.approve(&request.id, self.now)? => Answered::Lapsed,
            (_, Subject::Lease(_)) => Answered::Leased,
            (_, Subject::Change { .. }) => Answered::Applied,
        };
        self.reload(true).map(|()| outcome)
    }

    /// `news` tells what has just become of a request.
    pub(crate) fn context(&self, news: &str, is_pausing: bool) -> io::Result<String> {
        let (machine, record) = (&self.state.machine, self.steward.record()?);
        let is_waiting = record
            .request_of(self.session.name())
            .is_some_and(|it| !it.has_lapsed(&self.text, self.now));
        let news = format!("{news}{}", if is_waiting { errands::WAITING } else { "" });
        let orders = match (self.soundness(), machine.turn) {
            (Soundness::Incomplete, _) if !machine.is_working => {
                return Ok(context::onboarding(&self.plan, &self.problems(), &news));
            }
            _ if !self.plan.errors.is_empty() => {
                errands::mend_spec(&text::shortened(&self.problems(), 1_200))
            }
            _ if is_waiting => String::new(),
            _ if is_pausing => errands::PAUSE.into(),
            (_, Turn::Change | Turn::Hold) => errands::PROPOSE.into(),
            (_, Turn::Talk) => errands::ANSWER.into(),
            _ if !machine.is_working => errands::NOT_STARTED.into(),
            _ => errands::go_on(
                &self.plan,
                machine.is_evaluating,
                self.settings.outcome.policy == OutcomePolicy::Off,
            ),
        };
        let lease =
            record.leases.iter().find(|it| it.session == self.session.name() && it.ends > self.now);
        let lease = lease.map(|it| errands::leased(&self.names_of(&it.files))).unwrap_or_default();
        Ok(context::mission(
            &self.plan,
            &self.state.last_failure,
            &format!("{news}{lease}{orders}"),
        ))
    }

    fn names_of(&self, files: &[PathBuf]) -> String {
        let names: Vec<_> = files
            .iter()
            .map(|it| it.strip_prefix(&self.steward.root).unwrap_or(it).to_string_lossy())
            .collect();
        text::code_list(&names)
    }
}

/// What came of the user's answer to a request.
#[derive(Clone, Copy)]
enum Answered {
    Applied,
    Leased,
    Rejected,
    Lapsed,
}
