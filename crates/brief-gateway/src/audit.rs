//! Puts each attempt at a call on record.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::PathBuf;
use std::time::Instant;

use brief_analysis::clip;
use brief_analysis::runtime::Basis;
use brief_analysis::secrets::is_label;
use brief_mcp::{Raw, raw};
use brief_policy::{Fields, Value};
use brief_state::{Attempt, Log, ProjectState, Session, new_id};
use serde_json::Value as Json;

use crate::secrets::{MASK, Secrets, map_text};
use crate::servers::warn;

const MAX_TEXT_BYTES: usize = 512;

/// What to record beyond the default.
#[derive(Clone, Default)]
pub struct Recording {
    /// A second log.
    pub path: Option<PathBuf>,
    /// Whether arguments are kept, and not only their types.
    pub has_values: bool,
}

pub(crate) struct Audit {
    state: ProjectState,
    /// The run's own log, with the header that names the run.
    own: RefCell<(Session, io::Result<Log>)>,
    copy: Option<Log>,
    has_values: bool,
    /// Tells this process's calls from those of others in the same log.
    prefix: String,
    count: Cell<u64>,
}

impl Audit {
    pub(crate) fn open(
        state: ProjectState,
        session: Session,
        recording: &Recording,
    ) -> io::Result<Audit> {
        let own = Log::open(&state.log_of(&session.run), &session)?;
        let copy = recording.path.as_ref().map(|path| Log::open(path, &session)).transpose()?;
        let prefix = new_id().rsplit('-').next().unwrap_or_default().into();
        let own = RefCell::new((session, Ok(own)));
        Ok(Audit {
            state,
            own,
            copy,
            has_values: recording.has_values,
            prefix,
            count: Cell::new(0),
        })
    }

    /// Moves on to the log of `run`, if a person has started a new one meanwhile.
    pub(crate) fn follow(&self, run: &str) {
        let (session, log) = &mut *self.own.borrow_mut();
        if session.run != run || log.is_err() {
            (session.ts, session.run) = (jiff::Timestamp::now(), run.into());
            *log = Log::open(&self.state.log_of(run), session);
        }
    }

    fn write(&self, write: impl Fn(&Log) -> io::Result<()>) -> io::Result<()> {
        let own = match &self.own.borrow().1 {
            Ok(log) => write(log),
            Err(error) => Err(io::Error::other(error.to_string())),
        };
        own.and(self.copy.as_ref().map_or(Ok(()), &write))
    }

    fn arguments(&self, given: &Value<'_>, secrets: &Secrets) -> Raw {
        match given {
            _ if self.has_values => {
                let mut value = serde_json::json!(given);
                secrets.mask_value(&mut value);
                raw(&map_text(value, &|text| match text.len() {
                    0..=MAX_TEXT_BYTES => text.into(),
                    length => format!("[{length} bytes]"),
                }))
            }
            Value::Record(fields) => {
                let shapes = fields
                    .iter()
                    .take(256)
                    .map(|(name, it)| (clip(&secrets.mask(name)).into_owned(), it.kind()));
                raw(&shapes.collect::<Json>())
            }
            other => raw(other.kind()),
        }
    }
}

/// The arguments of a logged call. What the log masked, or kept only the type of, is unknown.
pub fn recorded_arguments(attempt: &Attempt) -> Option<Fields<'_>> {
    let mut arguments = serde_json::from_str(attempt.args.as_ref()?.get()).ok()?;
    forget_stand_ins(&mut arguments);
    if let Value::Record(fields) = arguments { Some(fields) } else { None }
}

fn forget_stand_ins(value: &mut Value<'_>) {
    const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
    let is_stand_in = |text: &str| {
        let is_length = text.starts_with('[') && text.ends_with(" bytes]");
        TYPES.contains(&text) || text.contains(MASK) || text.contains("${") || is_length
    };
    match value {
        Value::Text(text) if is_stand_in(text) => *value = Value::Unknown,
        Value::List(items) => items.iter_mut().for_each(forget_stand_ins),
        Value::Record(fields) => {
            for (name, field) in fields {
                if is_label(name) { *field = Value::Unknown } else { forget_stand_ins(field) }
            }
        }
        _ => {}
    }
}

/// One attempt. If it is dropped before it has ended, it is recorded as cancelled.
pub(crate) struct Entry<'a> {
    /// `None` once it has been written, or where nothing is recorded.
    audit: Option<&'a Audit>,
    attempt: Attempt,
    started: Instant,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(
        audit: Option<&'a Audit>,
        secrets: &Secrets,
        skill: &str,
        function: &str,
        given: &Value<'_>,
    ) -> Entry<'a> {
        let attempt = audit.map(|audit| Attempt {
            ts: jiff::Timestamp::now(),
            id: format!("{}-{}", audit.prefix, audit.count.replace(audit.count.get() + 1)),
            skill: skill.into(),
            // Without a skill, the name is whatever the agent sent.
            function: if skill.is_empty() {
                clip(&secrets.mask(function)).into()
            } else {
                function.into()
            },
            args: Some(audit.arguments(given, secrets)),
            allowed: true,
            ..Attempt::default()
        });
        Entry { audit, attempt: attempt.unwrap_or_default(), started: Instant::now() }
    }

    /// A call that cannot be recorded must not be made.
    pub(crate) fn forwarding(&self) -> io::Result<()> {
        self.audit.map_or(Ok(()), |audit| audit.write(|log| log.start(&self.attempt)))
    }

    pub(crate) fn refused(mut self, basis: &Basis, secrets: &Secrets) {
        self.attempt.allowed = false;
        self.attempt.rule = Some(basis.rule.into());
        self.attempt.blocked_reason = Some(secrets.mask(&basis.reason));
        self.finish();
    }

    pub(crate) fn answered(mut self, size: usize, is_error: bool) {
        (self.attempt.result_size, self.attempt.result_error) = (Some(size), Some(is_error));
        self.finish();
    }

    pub(crate) fn unanswered(mut self, why: &str) {
        (self.attempt.unanswered, self.attempt.result_error) = (Some(why.into()), Some(true));
        self.finish();
    }

    fn finish(&mut self) {
        self.attempt.ms = Some(self.started.elapsed().as_micros() as f64 / 1000.0);
        if let Some(Err(error)) =
            self.audit.take().map(|it| it.write(|log| log.finish(&self.attempt)))
        {
            warn(&error.to_string());
        }
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        if self.audit.is_some() {
            self.attempt.unanswered = Some("cancelled".into());
            self.finish();
        }
    }
}
