//! The moves that the machine orders at a stop, before it decides how that ends.

use std::io;

use brief_analysis::markdown::{Patched, Plan, with_task_marked, with_tasks_added};
use brief_db::{Content, Db, digest};
use brief_markdown::block::Status;

use super::{Stop, Wish};
use crate::guard::text_at;
use crate::supervisor::context::heading_of;
use crate::supervisor::judge::Case;
use crate::supervisor::machine::Situation;
use crate::supervisor::record::{Grounds, Kind, MAX_FILES, Record, Request, Subject, Tick};
use crate::supervisor::steward::diff;
use crate::supervisor::text::plain;
use crate::supervisor::{Answered, Supervisor, errands, notices};

impl Stop<'_> {
    pub(super) fn drop_lapsed_request(&mut self) -> io::Result<()> {
        let Supervisor { steward, text, now, .. } = &self.supervisor;
        let Some(request) = self.waiting.take_if(|it| it.has_lapsed(text, *now)) else {
            return Ok(());
        };
        self.notices.push(notices::answered(Answered::Lapsed, true, self.supervisor.is_chinese()));
        self.news.push(errands::news(Answered::Lapsed).into());
        steward.at_desk(*now, |desk| desk.close(&request, Kind::Dropped))
    }

    /// Writes the spec, and returns the diff. If someone else has written it since it was read, theirs stands.
    fn write(
        &mut self,
        new: &str,
        kind: Kind,
        summary: &str,
        note: impl FnOnce(&mut Record),
    ) -> io::Result<Option<String>> {
        let Supervisor { steward, text, now, .. } = &self.supervisor;
        let diff = steward.at_desk(*now, |desk| {
            if text_at(&steward.spec) != *text {
                return Ok(None);
            }
            note(&mut desk.record);
            desk.write(&steward.spec, &Content::Text(text.clone()), new)?;
            let diff = diff(text, new);
            desk.log(kind, summary, &diff).map(|()| Some(diff))
        })?;
        let current = self.supervisor.state.current;
        self.supervisor.reload(kind == Kind::Applied || diff.is_none())?;
        self.has_moved |= kind != Kind::Applied || self.supervisor.state.current != current;
        (self.results, self.opinion) = Default::default();
        Ok(diff)
    }

    fn mark(
        &mut self,
        number: u64,
        is_done: bool,
        summary: &str,
        note: impl FnOnce(&mut Record),
    ) -> io::Result<bool> {
        let (old, mark) =
            (self.supervisor.text.clone(), |text: &str| with_task_marked(text, number, is_done));
        let new = mark(&old);
        let written = self.write(
            &new,
            if is_done { Kind::Ticked } else { Kind::Reopened },
            summary,
            |record| {
                record.carry_over(&old, &new, mark);
                note(record);
            },
        );
        written.map(|it| it.is_some())
    }

    pub(super) fn hand_in(&mut self) -> io::Result<()> {
        let zh = self.supervisor.is_chinese();
        // A new plan is the recovery from a blocker, and is itself no claim that a task is done.
        self.has_moved |= !matches!(self.status(), Some(Status::Done | Status::Review));
        match self.wish.take().and_then(Result::ok) {
            Some(Wish::Lease(files, reason)) => {
                let (names, reason) = (self.supervisor.names_of(&files), plain(&reason));
                self.propose(|zh| vec![notices::lease(&names, &reason, zh)], Subject::Lease(files))
            }
            Some(Wish::Change(Patched { text, widenings, new_commands }))
                if !widenings.is_empty() =>
            {
                let reasons = |zh| {
                    let commands = (!new_commands.is_empty())
                        .then(|| notices::new_commands(&new_commands, zh));
                    commands
                        .into_iter()
                        .chain(widenings.iter().map(|it| notices::widening(it, zh)))
                        .collect()
                };
                self.propose(reasons, self.change_to(text, None))
            }
            Some(Wish::Change(Patched { text, new_commands, .. }))
                if text != *self.supervisor.text =>
            {
                let is_evaluating = self.supervisor.state.machine.is_evaluating;
                let known = self.supervisor.plan.tasks.len();
                let diff = self.write(
                    &text,
                    Kind::Applied,
                    "a change that needs no approval",
                    |record| {
                        record.unconfirmed_commands.extend(new_commands);
                    },
                )?;
                self.news.push(
                    if diff.is_some() {
                        "Your change to the spec is in force."
                    } else {
                        errands::news(Answered::Lapsed)
                    }
                    .into(),
                );
                self.notices.extend(diff.map(|it| notices::applied(&it, zh)));
                let Supervisor { plan, steward, now, .. } = &self.supervisor;
                let mut found = plan.tasks.iter().skip(known).filter(|_| is_evaluating);
                let superseded = self.waiting.take();
                steward.at_desk(*now, |desk| {
                    superseded.map_or(Ok(()), |it| desk.close(&it, Kind::Dropped))?;
                    found.try_for_each(|task| desk.log(Kind::Findings, &plain(&task.title), ""))
                })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn change_to(&self, text: String, accepts: Option<(u64, Tick)>) -> Subject {
        let old = &self.supervisor.text;
        Subject::Change { base: digest(&**old), diff: diff(old, &text), text, accepts }
    }

    /// `reasons` gives them in English, or with `true` in Chinese.
    pub(super) fn propose(
        &mut self,
        reasons: impl Fn(bool) -> Vec<String>,
        subject: Subject,
    ) -> io::Result<()> {
        let Supervisor { db, plan, steward, session, now, .. } = &self.supervisor;
        let zh = self.supervisor.is_chinese();
        let is_spec_chinese = match &subject {
            Subject::Change { text, .. } => Plan::of(*db, db.file(&steward.spec), text).is_chinese,
            Subject::Lease(_) => plan.is_chinese,
        };
        let request = Request {
            id: brief_state::key(brief_state::new_id())[..6].into(),
            session: session.name().into(),
            at: *now,
            reasons: reasons(zh),
            translation: (is_spec_chinese != zh).then(|| reasons(is_spec_chinese).join("; ")),
            subject,
        };
        steward.at_desk(*now, |desk| desk.file(request.clone()))?;
        self.supervisor.state.awaited = Some(request.id.clone());
        (self.waiting, self.is_request_new) = (Some(request), true);
        Ok(())
    }

    /// Those that this session's own calls changed, from the project's root, the latest first.
    pub(super) fn changed_files(&self) -> Vec<String> {
        let files = self.turn.facts.own_changes(self.turn.facts.calls());
        let inside = files.filter_map(|it| {
            Some(
                it.strip_prefix(&self.supervisor.steward.root).ok()?.to_string_lossy().into_owned(),
            )
        });
        inside.take(MAX_FILES).collect()
    }

    pub(super) fn tick(&mut self) -> io::Result<()> {
        let Supervisor { plan, now, .. } = &self.supervisor;
        let Some(task) = plan.current() else { return Ok(()) };
        let by = self
            .opinion
            .as_ref()
            .map_or_else(|| self.passes(), |it| Grounds::Judge(it.reason.clone()));
        let (number, id, tick) = (
            task.number,
            task.id.clone(),
            Tick { title: task.title.clone(), at: *now, by: by.clone() },
        );
        let (zh, files) = (self.supervisor.is_chinese(), self.changed_files());
        let summary = format!("{}, {}", heading_of(task), notices::grounds(&by, plan.is_chinese));
        let written = self.mark(number, true, &summary, |record| {
            record.ticks.insert(number, tick);
            record.add_files(files);
        })?;
        if written {
            self.news.push(format!("{id} is ticked."));
            self.notices.push(notices::ticked(&id, &self.supervisor.plan, &by, zh));
        }
        Ok(())
    }

    pub(super) fn reopen(&mut self) -> io::Result<()> {
        let Some((at, reason)) = self.regression() else { return Ok(()) };
        let (number, id) =
            (self.supervisor.plan.tasks[at].number, self.supervisor.plan.tasks[at].id.clone());
        let summary = format!("{id}: {reason}");
        if self.mark(number, false, &summary, |record| drop(record.ticks.remove(&number)))? {
            self.news.push(format!("{id} was ticked, but {reason}, so it is open again."));
            self.notices.push(notices::reopened(&id, &reason, self.supervisor.is_chinese()));
            self.supervisor.state.last_failure = summary;
        }
        Ok(())
    }

    pub(super) fn ask_judge(&mut self) {
        let (Supervisor { db, plan, steward, event, settings, .. }, facts) =
            (&self.supervisor, self.turn.facts);
        let text = self.turn.reply.text(*db);
        let proofs = facts.check(self.turn.reply).judged.into_iter();
        let proofs = proofs.map(|(range, it)| {
            format!(
                "The proof \"{}\" is {}: {}.",
                plain(&text[range]),
                it.verdict.name(),
                it.reason
            )
        });
        let checks = self
            .results()
            .iter()
            .map(|(_, result)| format!("Since the last change, {}.", result.reason));
        let record = steward.record().unwrap_or_default();
        let ticks =
            plan.tasks.iter().filter(|it| it.is_done && plan.current().is_none()).map(|task| {
                let by = record
                    .tick_of(task)
                    .map_or("ticked by hand".into(), |tick| notices::grounds(&tick.by, false));
                format!("{} was {by}.", task.id)
            });
        let mut files = self.changed_files();
        files.extend(
            record.files.iter().filter(|it| !files.contains(it)).cloned().collect::<Vec<_>>(),
        );
        let case = Case {
            plan,
            root: &steward.root,
            files,
            facts: checks.chain(proofs).chain(ticks).collect(),
            reply: text,
        };
        self.opinion = Some(case.put_to(event, &settings.supervise));
    }

    pub(super) fn add_findings(&mut self) -> io::Result<()> {
        let findings = self.opinion.take().map(|it| it.findings).unwrap_or_default();
        let new = with_tasks_added(&self.supervisor.text, &findings);
        if let Some(diff) = self.write(&new, Kind::Findings, &findings.join(" "), |_| ())? {
            self.news.push("The judge found faults, which are now tasks.".into());
            self.notices.push(notices::findings(&diff, self.supervisor.is_chinese()));
        }
        Ok(())
    }
}
