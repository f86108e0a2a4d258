//! The end of a host's transcript, for what its payloads leave out.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;

use crate::payload::{text_of, time_of};

/// Copilot often writes the last message only after it has sent the stop event.
const MAX_LAG: Duration = Duration::from_secs(2);

pub(crate) struct Tail {
    bytes: Vec<u8>,
    is_whole: bool,
}

impl Tail {
    pub(crate) const SHORT: u64 = 16 << 10;
    pub(crate) const LIMIT: u64 = 256 << 10;

    pub(crate) fn read(path: &Path, length: u64) -> io::Result<Tail> {
        Tail::read_at(path, |size| size.saturating_sub(length), length)
    }

    /// `start` is given the file's size.
    pub(crate) fn read_at(
        path: &Path,
        start: impl Fn(u64) -> u64,
        length: u64,
    ) -> io::Result<Tail> {
        let metadata = fs::symlink_metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is a link, or not a file"));
        }
        let (mut file, start) = (File::open(path)?, start(metadata.len()));
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes)?;
        Ok(Tail { bytes, is_whole: start == 0 })
    }

    /// The records whose line holds `text`, the last first. A torn line is passed over.
    pub(crate) fn records_with<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Value> + 'a {
        let lines = self.bytes.rsplit(|&byte| byte == b'\n');
        let lines = lines.filter(|line| memchr::memmem::find(line, text.as_bytes()).is_some());
        lines.filter_map(|line| serde_json::from_slice(line).ok())
    }
}

/// The message that ends this turn; empty if there is none. One from before `asked_at` ended another.
pub(crate) fn last_reply(path: &Path, asked_at: Option<Timestamp>) -> io::Result<String> {
    let started = Instant::now();
    loop {
        let is_late = started.elapsed() > MAX_LAG;
        let tail = match Tail::read(path, Tail::LIMIT) {
            // In a short first turn, Copilot has not yet made the file.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !is_late => {
                Tail { bytes: Vec::new(), is_whole: true }
            }
            tail => tail?,
        };
        let last = tail
            .records_with("")
            .find_map(|record| Some((speech_of(&record)?, time_of(&record["timestamp"]))));
        match last {
            Some((Speech::Reply(text), time)) if time.is_none() || time >= asked_at => {
                return Ok(text);
            }
            Some(_) if is_late => return Ok(String::new()),
            None if is_late || !tail.is_whole => {
                return Err(io::Error::other("its last 256 KiB hold no message that can be read"));
            }
            _ => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

enum Speech {
    Reply(String),
    /// A prompt, a tool call or its result: the reply is yet to come.
    Unfinished,
}

fn speech_of(record: &Value) -> Option<Speech> {
    let is_subagent = record["isSidechain"] == true
        || !record["agentId"].is_null()
        || !record["data"]["parentToolCallId"].is_null();
    let body = ["payload", "data", "message"]
        .iter()
        .find_map(|key| record.get(key).filter(|it| it.is_object()));
    let body = body.unwrap_or(record);
    let kinds = [&record["role"], &body["role"], &record["type"], &body["type"]];
    let calls_tool = body["toolRequests"].get(0).is_some()
        || body["content"]
            .as_array()
            .is_some_and(|parts| parts.iter().any(|it| it["type"] == "tool_use"));
    kinds.into_iter().filter_map(Value::as_str).filter(|_| !is_subagent).find_map(|kind| match kind
    {
        "assistant" | "assistant.message" | "assistant_message" if calls_tool => {
            Some(Speech::Unfinished)
        }
        "assistant" | "assistant.message" | "assistant_message" => {
            text_of(&body["content"]).map(Speech::Reply)
        }
        "user"
        | "user.message"
        | "tool.execution_start"
        | "tool.execution_complete"
        | "function_call"
        | "function_call_output"
        | "custom_tool_call"
        | "custom_tool_call_output" => Some(Speech::Unfinished),
        _ => None,
    })
}
