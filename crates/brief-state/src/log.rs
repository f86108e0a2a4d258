//! The audit log: JSON, one event a line, which several processes may append to.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use brief_db::map_in_parallel;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::disk::{append_line, failed_to, open_lines};

const VERSION: u32 = 1;
const LINES_FOR_A_THREAD: usize = 512;

/// What a process says of itself when it starts to write.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub ts: Timestamp,
    pub run: String,
    /// `serve`, `run` or `test`.
    pub command: String,
    pub contract: String,
    pub task: String,
    pub sealed: bool,
    pub brief_version: String,
    pub policy_hash: String,
}

/// One call, whether or not it was made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attempt {
    #[serde(default)]
    pub ts: Timestamp,
    /// Ties the end of a call to its start.
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub skill: String,
    #[serde(rename = "fn")]
    pub function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Box<RawValue>>,
    pub allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_size: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_error: Option<bool>,
    /// Why no result came: `cancelled`, `no answer` or `not sent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered: Option<String>,
}

#[derive(Serialize)]
struct Line<'a, T> {
    event: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    #[serde(flatten)]
    body: &'a T,
}

pub struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    pub fn open(path: &Path, session: &Session) -> io::Result<Log> {
        let file = open_lines(path).map_err(failed_to("write", path))?;
        let log = Log { path: path.into(), file };
        log.append(&Line { event: "session_start", version: Some(VERSION), body: session })?;
        Ok(log)
    }

    /// Comes before a call is forwarded, so that one which never ends is on record too.
    pub fn start(&self, attempt: &Attempt) -> io::Result<()> {
        self.append(&Line { event: "call_start", version: None, body: attempt })
    }

    pub fn finish(&self, attempt: &Attempt) -> io::Result<()> {
        self.append(&Line { event: "call", version: None, body: attempt })
    }

    fn append(&self, line: &impl Serialize) -> io::Result<()> {
        append_line(&self.file, line).map_err(failed_to("write", &self.path))
    }
}

/// A log, read back.
#[derive(Default)]
pub struct Trace {
    pub sessions: Vec<Session>,
    /// In the order in which they began.
    pub calls: Vec<Attempt>,
    /// The numbers of the lines that could not be read.
    pub damaged_lines: Vec<usize>,
}

enum Event {
    Session(Session),
    CallStart(Attempt),
    Call(Attempt),
    /// Such as one of a later version.
    Other,
}

impl Event {
    fn read(line: &[u8]) -> serde_json::Result<Event> {
        #[derive(Deserialize)]
        struct Kind<'a> {
            event: &'a str,
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(Event::Other);
        }
        Ok(match serde_json::from_slice::<Kind<'_>>(line)?.event {
            "session_start" => Event::Session(serde_json::from_slice(line)?),
            "call_start" => Event::CallStart(serde_json::from_slice(line)?),
            "call" => Event::Call(serde_json::from_slice(line)?),
            _ => Event::Other,
        })
    }
}

impl Trace {
    pub fn read(path: &Path) -> io::Result<Trace> {
        let bytes = std::fs::read(path).map_err(failed_to("read", path))?;
        let lines: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').collect();
        let events = map_in_parallel(&lines, LINES_FOR_A_THREAD, |line| Event::read(line));
        // The place of each call that has started and not ended.
        let (mut trace, mut open) = (Trace::default(), HashMap::new());
        for (index, event) in events.enumerate() {
            match event {
                Ok(Event::Session(session)) => trace.sessions.push(session),
                Ok(Event::CallStart(call)) => {
                    open.insert(call.id.clone(), trace.calls.len());
                    trace.calls.push(Attempt { unanswered: Some("no answer".into()), ..call });
                }
                Ok(Event::Call(call)) => match open.remove(&call.id) {
                    Some(index) => trace.calls[index] = call,
                    None => trace.calls.push(call),
                },
                Ok(Event::Other) => {}
                Err(_) => trace.damaged_lines.push(index + 1),
            }
        }
        Ok(trace)
    }
}
