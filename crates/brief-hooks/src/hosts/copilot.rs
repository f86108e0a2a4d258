//! GitHub Copilot, in both its dialects. It calls every command a success, and adds the status to the output.

use std::path::Path;

use crate::event::Report;
use crate::payload::{Payload, text_of};
use crate::transcript::Tail;

pub(super) fn is_sender(payload: &Payload) -> bool {
    payload.has("sessionId") || (payload.has("timestamp") && !payload.has("permission_mode"))
}

/// Of a command, or with `is_poll` of a later look at one that outlasted its call.
pub(super) fn report(payload: &Payload, is_poll: bool) -> Report {
    let result = payload.get(&["tool_result", "toolResult", "tool_response"]);
    let text =
        result.map(|it| it.get("text_result_for_llm").or(it.get("textResultForLlm")).unwrap_or(it));
    let output = text.and_then(text_of).unwrap_or_default();
    let mark = output
        .trim_end()
        .strip_suffix('>')
        .and_then(|it| it.rsplit_once('<'))
        .map_or("", |it| it.1);
    let exit = super::exit_code_in(mark);
    let job = job_in(mark).filter(|_| is_poll || (exit.is_none() && !mark.contains("detached")));
    Report { exit, job, output, ..Report::default() }
}

/// What Copilot itself sends as a prompt, as when a command ends in the background.
pub(super) fn notification(prompt: &str) -> Option<Report> {
    let text = prompt.trim_start().strip_prefix("<system_notification>")?;
    let exit =
        text.contains("has completed successfully").then_some(0).or(super::exit_code_in(text));
    Some(Report { exit, job: job_in(text), ..Report::default() })
}

fn job_in(text: &str) -> Option<String> {
    Some(text.rsplit_once("shellId: ")?.1.split([' ', ')']).next()?.into())
}

/// The CLI ignores `systemMessage`, but shows a line like this one, before the reply.
pub(super) fn progress_line(notice: &str) -> Option<String> {
    std::env::var_os("COPILOT_CLI")?;
    Some(format!("{}\n", serde_json::json!({ "type": "progress", "message": notice })))
}

/// Why a `copilot` that a hook starts might not reach the session's provider. Copilot hides the user's own
/// provider from hooks, and without it would send the question to GitHub.
pub(crate) fn doubt_of_provider(transcript: Option<&Path>) -> Option<&'static str> {
    if std::env::var_os("COPILOT_PROVIDER_BASE_URL").is_some_and(|it| !it.is_empty()) {
        return None;
    }
    let tail = transcript.and_then(|it| Tail::read(it, Tail::LIMIT).ok());
    let records = tail.iter().flat_map(|it| it.records_with("session.usage_record"));
    let is_byok = records
        .filter(|it| it["type"] == "session.usage_record")
        .filter_map(|it| it["data"]["usage"]["isByok"].as_bool());
    match is_byok.reduce(|any, it| any || it) {
        Some(false) => None,
        Some(true) => Some(
            "Copilot hides your own model provider from hooks, and brief sends your files to no other",
        ),
        None => Some("Copilot's transcript does not show which model provider you chose"),
    }
}
