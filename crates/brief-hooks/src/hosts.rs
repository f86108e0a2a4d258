//! From a host's payload to an event, and from a decision to its reply. What the hosts share is here.

mod claude;
pub(crate) mod codex;
pub(crate) mod copilot;
mod tools;

use std::io;
use std::path::PathBuf;

use brief_state::Host;
use serde_json::json;

use crate::event::{Action, Decision, Event, Kind, Report, Start, Stop};
use crate::options::Options;
use crate::payload::{Payload, text_of, time_of};

const CALL_ID: &[&str] = &["tool_use_id", "toolUseId", "toolCallId"];
const TRANSCRIPT: &[&str] = &["transcript_path", "transcriptPath"];

pub(crate) fn event(options: &Options, payload: &Payload) -> io::Result<Event> {
    let host = host_of(options, payload);
    let name = options.event.as_deref().or(payload.text(&[
        "hook_event_name",
        "hookEventName",
        "eventName",
        "event",
        "type",
    ]));
    let name = name.unwrap_or_default().replace(['-', '_', ' '], "").to_ascii_lowercase();
    let folder = match payload.text(&["cwd"]) {
        Some(folder) => std::path::absolute(folder)?,
        None => std::env::current_dir()?,
    };
    let kind = match name.as_str() {
        "sessionstart" => Kind::Start(match payload.text(&["source"]) {
            None | Some("startup" | "new" | "clear") => Start::New,
            Some("compact") => Start::AfterCompaction,
            Some(_) => Start::Resumed,
        }),
        "userpromptsubmit" | "userpromptsubmitted" | "userprompt" => {
            let text = payload.get(&["prompt"]).and_then(text_of).unwrap_or_default();
            let notification = claude::notification(&text).or_else(|| copilot::notification(&text));
            notification.map_or(Kind::Prompt(text), Kind::Notification)
        }
        "pretooluse" => Kind::BeforeTool(tools::call(host, payload)),
        "posttooluse" | "posttoolusefailure" => {
            let (call, has_failed) = (tools::call(host, payload), name.ends_with("failure"));
            let report = match (&call.action, host) {
                (Action::Shell(_), Host::Codex) => codex::report(payload),
                (Action::Shell(_), Host::Claude) => claude::report(payload, has_failed),
                (Action::Shell(_), Host::Copilot) => copilot::report(payload, false),
                (Action::Poll, _) => copilot::report(payload, true),
                _ => Report::default(),
            };
            Kind::AfterTool(call, Report { has_failed, ..report })
        }
        "precompact" => Kind::Compaction,
        "stop" | "agentstop" => Kind::Stop(stop(payload)),
        _ => Kind::Other,
    };
    let time = payload.get(&["timestamp", "occurred_at"]).and_then(time_of);
    let is_unique = match kind {
        Kind::Prompt(_) => time.is_some() || payload.get(&["turn_id", "prompt_id"]).is_some(),
        Kind::AfterTool(..) => time.is_some() || payload.get(CALL_ID).is_some(),
        _ => false,
    };
    // Only Copilot gives a subagent a session of its own.
    let parent =
        payload.text(&["parent_agent_id", "parentAgentId"]).filter(|_| host == Host::Copilot);
    let own = payload.text(&["session_id", "sessionId", "conversation_id", "conversationId"]);
    Ok(Event {
        host,
        kind,
        session: parent.or(own).or(payload.text(TRANSCRIPT)).map(String::from),
        is_from_subagent: payload.get(&["agent_id", "agentId"]).is_some(),
        folder,
        time,
        transcript: payload.text(TRANSCRIPT).map(PathBuf::from),
        model: payload.text(&["model"]).map(String::from),
        registration: options.registration(),
        identity: is_unique.then(|| payload.hash()),
        is_cut: payload.is_cut,
    })
}

fn stop(payload: &Payload) -> Stop {
    const REPLY: &[&str] = &["last_assistant_message", "response", "assistant_text"];
    let is_silent = REPLY.iter().any(|key| payload.has(key)) && payload.get(TRANSCRIPT).is_none();
    Stop {
        reply: payload.get(REPLY).and_then(text_of).or(is_silent.then(String::new)),
        is_reentry: payload
            .get(&["stop_hook_active", "stopHookActive"])
            .is_some_and(|it| it == true)
            || std::env::var_os("BRIEFSPEC_STOP_HOOK_ACTIVE").is_some_and(|it| it == "1"),
        background_tasks: payload
            .get(&["background_tasks"])
            .and_then(|it| it.as_array())
            .map_or(0, Vec::len),
    }
}

/// The payload speaks before the environment, which a host also hands down to another that it starts.
fn host_of(options: &Options, payload: &Payload) -> Host {
    let is_set = |name| std::env::var_os(name).is_some();
    match options.provider {
        // Copilot also runs the hooks in Claude Code's project files.
        Some(Host::Claude) if copilot::is_sender(payload) && is_set("COPILOT_CLI") => Host::Copilot,
        Some(host) => host,
        None => payload.text(&["runtime", "provider"]).and_then(Host::named).unwrap_or_else(|| {
            if codex::is_sender(payload) {
                Host::Codex
            } else if copilot::is_sender(payload) {
                Host::Copilot
            } else if claude::is_sender(payload)
                || is_set("CLAUDECODE")
                || is_set("CLAUDE_CODE_ENTRYPOINT")
            {
                Host::Claude
            } else if is_set("COPILOT_CLI") {
                Host::Copilot
            } else {
                Host::Codex
            }
        }),
    }
}

/// Codex drops a reply with one key too many, so each host gets its own form and no other.
pub(crate) fn reply(options: &Options, event: &Event, decision: &Decision) -> String {
    let name = match &event.kind {
        Kind::Start(_) => "SessionStart",
        Kind::Prompt(_) | Kind::Notification(_) => "UserPromptSubmit",
        Kind::AfterTool(_, report) if report.has_failed => "PostToolUseFailure",
        Kind::AfterTool(..) => "PostToolUse",
        _ => "Stop",
    };
    let mut reply = json!({});
    let is_copilot = event.host == Host::Copilot;
    let is_vscode = is_copilot && options.is_vscode;
    if let Some(context) = &decision.context {
        if is_copilot {
            reply["additionalContext"] = json!(context);
        }
        if is_vscode || !is_copilot {
            reply["hookSpecificOutput"] =
                json!({ "hookEventName": name, "additionalContext": context });
        }
    }
    if let Some(reason) = &decision.repair {
        let reason =
            if event.host == Host::Codex { codex::before_escaping(reason) } else { reason.clone() };
        reply = json!({ "decision": "block", "reason": reason });
        if is_vscode {
            reply["hookSpecificOutput"] =
                json!({ "hookEventName": name, "decision": "block", "reason": reason });
        }
    }
    if let Some(reason) = &decision.denial {
        reply = json!({ "permissionDecision": "deny", "permissionDecisionReason": reason });
        let mut nested = reply.clone();
        nested["hookEventName"] = json!("PreToolUse");
        reply = if is_copilot { reply } else { json!({}) };
        reply["hookSpecificOutput"] = nested;
    }
    let Some(notice) = &decision.notice else { return reply.to_string() };
    reply["systemMessage"] = json!(notice);
    format!("{}{reply}", copilot::progress_line(notice).filter(|_| is_copilot).unwrap_or_default())
}

/// The last in a host's own words.
fn exit_code_in(text: &str) -> Option<i32> {
    let (_, rest) = text.rsplit_once("exit code ")?;
    rest.split(|char: char| !char.is_ascii_digit() && char != '-').next()?.parse().ok()
}
