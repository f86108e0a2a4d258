//! The audit log: JSON, one event a line, which several processes may append to.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::disk::{append_line, failed_to, open_lines};

const VERSION: u32 = 1;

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

impl Trace {
    pub fn read(path: &Path) -> io::Result<Trace> {
        let (mut trace, mut open) = (Trace::default(), HashMap::new());
        let lines = BufReader::new(File::open(path).map_err(failed_to("read", path))?).split(b'\n');
        for (index, line) in lines.enumerate() {
            let line = line.map_err(failed_to("read", path))?;
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !line.is_empty() && trace.add(line, &mut open).is_err() {
                trace.damaged_lines.push(index + 1);
            }
        }
        Ok(trace)
    }

    /// `open` holds the place of each call that has started and not ended.
    fn add(&mut self, line: &[u8], open: &mut HashMap<String, usize>) -> serde_json::Result<()> {
        #[derive(Deserialize)]
        struct Kind<'a> {
            event: &'a str,
        }
        match serde_json::from_slice::<Kind<'_>>(line)?.event {
            "session_start" => self.sessions.push(serde_json::from_slice(line)?),
            "call_start" => {
                let call: Attempt = serde_json::from_slice(line)?;
                open.insert(call.id.clone(), self.calls.len());
                self.calls.push(Attempt { unanswered: Some("no answer".into()), ..call });
            }
            "call" => {
                let call: Attempt = serde_json::from_slice(line)?;
                match open.remove(&call.id) {
                    Some(index) => self.calls[index] = call,
                    None => self.calls.push(call),
                }
            }
            _ => {}
        }
        Ok(())
    }
}
