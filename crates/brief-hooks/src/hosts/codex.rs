//! Codex. It sends the same event whether a command passed or failed; only its transcript has the status.

use std::path::Path;

use serde_json::Value;

use super::{CALL_ID, TRANSCRIPT};
use crate::event::Report;
use crate::payload::{Payload, text_of};
use crate::transcript::Tail;

pub(super) fn is_sender(payload: &Payload) -> bool {
    let name = payload.text(TRANSCRIPT).and_then(|path| path.rsplit(['/', '\\']).next());
    payload.has("turn_id") || name.is_some_and(|name| name.starts_with("rollout-"))
}

pub(super) fn report(payload: &Payload) -> Report {
    let record = record_of(payload).unwrap_or_default();
    // Of a command that was polled, the payload has only the last part of the output.
    let output =
        text_of(&record["aggregated_output"]).or_else(|| text_of(payload.get(&["tool_response"])?));
    let exit = record["exit_code"].as_i64().and_then(|code| code.try_into().ok());
    Report { exit, output: output.unwrap_or_default(), ..Report::default() }
}

fn record_of(payload: &Payload) -> Option<Value> {
    let (id, path) = (payload.text(CALL_ID)?, Path::new(payload.text(TRANSCRIPT)?));
    let is_call = |item: &Value| {
        item["type"] == "CommandExecution" && item["id"] == id && item["exit_code"].is_i64()
    };
    // It is nearly always the last, and short.
    [Tail::SHORT, Tail::LIMIT].into_iter().find_map(|bytes| {
        let tail = Tail::read(path, bytes).ok()?;
        tail.records_with(id)
            .filter_map(|mut record| Some(record.pointer_mut("/payload/item")?.take()))
            .find(is_call)
    })
}

/// The one that the session was started with, which an option may have chosen.
pub(crate) fn provider(transcript: &Path) -> Option<String> {
    let head = Tail::read_at(transcript, |_| 0, Tail::LIMIT).ok()?;
    let first = head.records_with("session_meta").find(|it| it["type"] == "session_meta")?;
    first["payload"]["model_provider"].as_str().map(String::from)
}

/// Codex puts a stop's reason in XML, so the model reads a block's markers with their brackets escaped.
pub(super) fn before_escaping(reason: &str) -> String {
    let hint =
        "\nThe two markers are HTML comments. Write their angle brackets as such, not as entities.";
    format!("{reason}{}", if reason.contains("<!--") { hint } else { "" })
}
