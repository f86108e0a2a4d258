//! Claude Code. A command that fails has an event of its own.

use serde_json::Value;

use super::TRANSCRIPT;
use crate::event::Report;
use crate::payload::{Payload, text_of};

pub(super) fn is_sender(payload: &Payload) -> bool {
    let transcript = payload.text(TRANSCRIPT).unwrap_or_default();
    payload.has("prompt_id") || transcript.split(['/', '\\']).rev().nth(2) == Some("projects")
}

pub(super) fn report(payload: &Payload, has_failed: bool) -> Report {
    if has_failed {
        let error = payload.text(&["error"]).unwrap_or_default();
        let code = error.lines().next().and_then(|line| line.strip_prefix("Exit code "));
        let exit = code.and_then(|it| it.trim().parse().ok());
        return Report { exit, output: error.into(), ..Report::default() };
    }
    let Some(response) = payload.get(&["tool_response"]) else { return Report::default() };
    let input = payload.get(&["tool_input"]).unwrap_or(&Value::Null);
    let is_unfinished = input["run_in_background"] == true
        || response["interrupted"] == true
        || !response["backgroundTaskId"].is_null();
    // It takes the status 1 of `grep` or `diff` for an answer, and says so.
    let is_answer =
        !response["exitMeaning"].is_null() || !response["returnCodeInterpretation"].is_null();
    let mut output: Vec<String> = [response, &response["stdout"], &response["stderr"]]
        .into_iter()
        .filter_map(text_of)
        .collect();
    if !response["persistedOutputPath"].is_null() {
        output.push("Output too large".into());
    }
    Report {
        exit: (!is_unfinished).then_some(i32::from(is_answer)),
        job: response["backgroundTaskId"].as_str().map(String::from),
        output: output.join("\n"),
        ..Report::default()
    }
}

/// What Claude Code itself sends as a prompt, as when a command ends in the background.
pub(super) fn notification(prompt: &str) -> Option<Report> {
    let text = prompt.trim_start().strip_prefix("<task-notification>")?;
    let last = text.rsplit_once("<task-id>").and_then(|it| it.1.split_once('<'));
    let exit = last.and_then(|(_, rest)| super::exit_code_in(rest.split_once("</summary>")?.0));
    Some(Report { exit, job: last.map(|it| it.0.into()), ..Report::default() })
}
