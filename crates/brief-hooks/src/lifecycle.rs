//! What each event does to its session.

mod before_tool;
mod checkpoint;
mod deliveries;
mod stop;

use std::io;
use std::mem::ManuallyDrop;
use std::path::Path;

use brief_analysis::markdown::may_hold_block;
use brief_db::{CheckpointPolicy, Configuration, Database, OutcomePolicy, Settings};
use brief_shell::Script;
use brief_state::{Host, LockedSession, SessionFolder, SessionState};
use jiff::Timestamp;

use crate::event::{Action, Call, Decision, Event, Kind, Report, Start};
use crate::guard::{self, Watch, breach};
use crate::journal::{self, Entry};
use crate::supervisor::{self, Supervisor, lease};
use crate::tree::{Ignores, Tree, root_around};
use crate::{complain, messages, programs};

/// One event, with its session held.
struct Step<'a> {
    event: &'a Event,
    settings: &'a Settings,
    session: &'a SessionFolder,
    state: SessionState,
    now: Timestamp,
}

pub(crate) fn handle(event: &Event) -> io::Result<Decision> {
    if matches!(event.kind, Kind::Other) || (event.is_from_subagent && !event.is_of_a_tool()) {
        return Ok(Decision::default());
    }
    if let Kind::BeforeTool(call) = &event.kind {
        return before_tool::handle(event, call);
    }
    // The process is about to end, and freeing each tree takes time.
    let db = &mut ManuallyDrop::new(Database::new(&event.folder));
    let user_file = brief_state::user_settings_file().ok();
    let configuration =
        Configuration::read(&**db, user_file.as_deref(), Some(&db.real_folder(&event.folder)));
    let outcome = session_of(event)
        .and_then(|session| in_session(db, event, &configuration.settings, &session));
    let Kind::Start(_) = event.kind else { return outcome.map(Option::unwrap_or_default) };
    // The guidance needs no state.
    let Some(decision) = outcome.unwrap_or_else(|error| {
        complain(&error);
        Some(Decision::default())
    }) else {
        return Ok(Decision::default());
    };
    let notice = messages::bad_settings(db, &configuration.files)
        .inspect(|it| complain(&it.trim_start_matches("brief: ")));
    Ok(decision.and(messages::guidance(&configuration.settings), notice))
}

fn session_of(event: &Event) -> io::Result<SessionFolder> {
    // Sessions without an id must not share one state.
    let id =
        event.session.as_deref().ok_or_else(|| io::Error::other("the event names no session"))?;
    Ok(SessionFolder::of(&brief_state::home()?, event.host, id))
}

/// Starts on the tree if the event is likely to need it.
pub(crate) fn look_ahead(event: &Event) {
    let is_supervised = || guard::Site::around(&event.folder).is_some();
    let is_likely = match &event.kind {
        Kind::Prompt(text) => !messages::is_repair(text) && is_supervised(),
        Kind::Stop(stop) => stop.reply.as_deref().is_some_and(may_hold_block) || is_supervised(),
        _ => false,
    };
    if is_likely && !event.is_from_subagent {
        Tree::look_ahead(event.folder.clone());
    }
}

/// `None` if another registration has delivered the event. The decision stands only once the state is saved,
/// since an agent that is sent back without a record of it could be sent back for ever.
fn in_session(
    db: &mut Database,
    event: &Event,
    settings: &Settings,
    session: &SessionFolder,
) -> io::Result<Option<Decision>> {
    let script = match &event.kind {
        Kind::AfterTool(call, report) => {
            let script = call.script(&event.folder);
            journal::note(session, &event.folder, call, &script, Some(report))?;
            script
        }
        _ => Script::default(),
    };
    if let Kind::Notification(report) | Kind::AfterTool(Call { action: Action::Poll, .. }, report) =
        &event.kind
    {
        journal::note_job(session, &event.folder, report)?;
    }
    let (Held { lock, state }, now) = (Held::take(event, session)?, event.now());
    let mut step = Step { event, settings, session, state, now };
    let is_first = deliveries::is_first(&mut step.state.recent_events, event);
    let decision = is_first.then(|| step.take(db, &script)).transpose()?;
    step.state.updated_at = now;
    lock.save(&step.state).map(|()| decision)
}

/// A session's state, while no other hook can change it.
struct Held<'a> {
    lock: LockedSession<'a>,
    state: SessionState,
}

impl<'a> Held<'a> {
    fn take(event: &Event, session: &'a SessionFolder) -> io::Result<Held<'a>> {
        let lock = session.lock()?;
        let stored = match session.state() {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                complain(&format_args!("{error}; the session's counters start again"));
                lock.set_aside().map(|()| None)
            }
            state => state,
        };
        let state = stored?.unwrap_or_else(|| {
            let (id, now) = (event.session.as_deref().unwrap_or_default(), event.now());
            SessionState::new(event.host, id, &root_around(&event.folder), now)
        });
        Ok(Held { lock, state })
    }
}

impl Step<'_> {
    fn take(&mut self, db: &mut Database, script: &Script) -> io::Result<Decision> {
        let mut decision = Decision::default();
        match &self.event.kind {
            Kind::Start(start) => return self.start(db, *start),
            Kind::Stop(stop) => return self.stop(stop, db),
            Kind::Compaction => {
                // The others send a start event afterwards.
                self.state.needs_guidance = self.event.host == Host::Copilot;
                checkpoint::note_compaction(&mut self.state, &self.settings.checkpoint);
                return Ok(Decision::default());
            }
            // Copilot hands a request for a repair to the model as a prompt.
            Kind::Prompt(text) if messages::is_repair(text) => {}
            Kind::Prompt(text) => {
                // A turn that was interrupted had no stop.
                lease::settle(self.session, None)?;
                let breaches = breach::find(self.session)?;
                self.begin_turn(text)?;

                decision = self
                    .supervise(db, |it| it.hear(text))
                    .and(messages::ask_to_restore(&breaches), messages::tell_of(&breaches));
            }
            Kind::AfterTool(call, report) => {
                self.state.totals.tool_count += 1;
                lease::settle(self.session, Some(call))?;
                self.state.outcome_expected =
                    self.state.outcome_expected || self.has_acted(db, call, report, script);
            }
            Kind::Notification(_) => self.state.asked_at = self.event.time,
            Kind::BeforeTool(_) | Kind::Other => {}
        }
        let settings = &self.settings.checkpoint;
        checkpoint::note_thresholds(&mut self.state, settings, self.now);
        if self.event.is_from_subagent {
            return Ok(Decision::default());
        }

        if std::mem::take(&mut self.state.needs_guidance) {
            // A prompt has brought the mission already.
            let mission = if decision.context.is_none() { self.mission(db) } else { decision };
            decision = mission.and(messages::guidance(self.settings), None);
        }
        let is_due = matches!(self.event.kind, Kind::AfterTool(..))
            && settings.policy == CheckpointPolicy::Suggest
            && checkpoint::take_suggestion(&mut self.state, settings, self.now);
        Ok(decision.and(
            is_due.then(|| {
                messages::suggest_checkpoint(settings.default_mode, &self.state.pending_reasons)
            }),
            None,
        ))
    }

    /// If that fails, the person is told, and the rest of the event goes on.
    fn supervise(
        &self,
        db: &Database,
        work: impl FnOnce(Supervisor<'_>) -> io::Result<Decision>,
    ) -> Decision {
        let decision = Supervisor::of(db, self.event, self.settings, self.session, self.now)
            .and_then(|it| it.map(work).transpose());
        decision.map_or_else(
            |error| Decision::default().and(None, Some(messages::not_supervised(&error))),
            Option::unwrap_or_default,
        )
    }

    fn mission(&self, db: &Database) -> Decision {
        self.supervise(db, |it| Ok(Decision::default().and(Some(it.context("", false)?), None)))
    }

    fn start(&mut self, db: &Database, start: Start) -> io::Result<Decision> {
        self.state.needs_guidance = false;
        match start {
            Start::New => journal::open(self.session)?.append(&Entry::Start)?,
            Start::Resumed => {}
            Start::AfterCompaction => return Ok(self.mission(db)),
        }
        // One project's settings must not decide how long another's sessions are kept.
        let own = Configuration::read(db, Some(&brief_state::user_settings_file()?), None).settings;
        let chores = [
            brief_state::prune_daily(&brief_state::home()?, own.state.retention_days, self.session),
            brief_install::refresh_skills(self.event.host),
            supervisor::prepare(self.event, &own),
        ];
        chores.iter().filter_map(|it| it.as_ref().err()).for_each(|error| complain(error));
        Ok(Decision::default())
    }

    fn begin_turn(&mut self, prompt: &str) -> io::Result<()> {
        let (state, journal) = (&mut self.state, journal::open(self.session)?);
        state.totals.turn_count += 1;
        state.totals.prompt_chars += prompt.chars().count() as u64;
        (state.outcome_expected, state.repair_attempted) = (false, false);
        (state.asked_at, state.turn_offset) = (self.event.time, journal.end()?);
        Watch::begin(&self.event.folder, self.session)?;
        journal.append(&Entry::Turn(journal.now()?.0))
    }

    /// What a shell command wrote is found at the stop, from the tree.
    fn has_acted(&self, db: &Database, call: &Call, report: &Report, script: &Script) -> bool {
        let is_in_project = |path: &Path| {
            let path = db.real_path(path);
            let root = root_around(path.parent().unwrap_or(&path));
            // Reading the patterns takes time, and the answer matters under one policy alone.
            let may_be_ignored = self.settings.outcome.policy == OutcomePolicy::Enforce;
            match root.join(".git").exists() {
                true => !(may_be_ignored && Ignores::default().has(&root, &path, false)),
                false => path.starts_with(&self.state.project),
            }
        };
        match &call.action {
            _ if report.has_failed => false,
            Action::Edit(paths) => paths.is_empty() || paths.iter().any(|path| is_in_project(path)),
            _ => {
                report.exit.is_none_or(|exit| exit == 0)
                    && (script.commands.iter().any(programs::publishes)
                        || !guard::operations(&call.action, script).is_empty())
            }
        }
    }
}
