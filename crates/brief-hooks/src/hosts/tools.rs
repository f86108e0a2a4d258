//! What each host's tools do.

use std::path::PathBuf;

use brief_shell::is_in;
use brief_state::Host;
use serde_json::Value;

use super::CALL_ID;
use crate::event::{Action, Call, Tool};
use crate::journal::hash;
use crate::payload::Payload;

const SHELLS: &str = "bash exec_command local_shell run_in_terminal shell shell_command";
const EDITORS: &str = "apply_patch create create_file edit edit_notebook_file insert_edit_into_file \
    multi_replace_string_in_file multiedit notebookedit replace_string_in_file str_replace_editor write";
const READERS: &str = "askuserquestion ask_user file_search glob grep grep_search list_dir ls read read_file \
    report_intent rg semantic_search skill todowrite toolsearch tool_search update_plan view view_image \
    web_fetch webfetch websearch web_search";
/// Their commands are not a POSIX shell's, or are not in the payload.
const UNSEEN: &str = "powershell run_task runtests write_bash";
const PATH_KEYS: [&str; 4] = ["file_path", "filePath", "notebook_path", "path"];

pub(super) fn call(host: Host, payload: &Payload) -> Call {
    let given = payload.text(&["tool_name", "toolName"]).unwrap_or_default();
    let name = given.to_ascii_lowercase();
    let input = payload.get(&["tool_input", "toolArgs"]).unwrap_or(&Value::Null);
    // Copilot may send the arguments as JSON in a string.
    let decoded = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let input = decoded.as_ref().unwrap_or(input);
    let command = input["command"].as_str().or(input["cmd"].as_str());
    // The events of a subagent's own subagent name a parent that is not this session.
    let is_nesting = host == Host::Copilot && payload.has("agent_id") && is_in("agent task", &name);
    let action = match command {
        Some(command) if is_in(SHELLS, &name) => Action::Shell(command.into()),
        Some("view") if is_in(EDITORS, &name) => Action::Read,
        _ if is_in(EDITORS, &name) => Action::Edit(edited_paths(input)),
        _ if is_in(READERS, &name) => Action::Read,
        _ if name == "read_bash" => Action::Poll,
        _ if is_in(SHELLS, &name)
            || is_in(UNSEEN, &name)
            || is_nesting
            || (payload.is_cut && input.is_null()) =>
        {
            Action::Unseen
        }
        _ => {
            // Codex and Claude Code, then VS Code, then Copilot CLI.
            let forms = [("mcp__", "__"), ("mcp_", "_"), ("", "-")];
            let qualified = forms
                .into_iter()
                .find_map(|(prefix, joint)| Some((given.strip_prefix(prefix)?.to_owned(), joint)));
            Action::Other(Tool { qualified, input: input.clone() })
        }
    };
    let in_turn = |id| hash([id, payload.text(&["turn_id", "prompt_id"]).unwrap_or_default()]);
    let id = match (payload.text(CALL_ID), &action) {
        (Some(id), _) => in_turn(id),
        (None, Action::Shell(command)) => hash([command]),
        (None, _) => hash([input.to_string()]),
    };
    Call {
        id,
        parent: payload.text(&["parent_tool_use_id"]).map(in_turn),
        name: given.into(),
        action,
    }
}

fn edited_paths(input: &Value) -> Vec<PathBuf> {
    let edits =
        std::iter::once(input).chain(input["replacements"].as_array().into_iter().flatten());
    let named = edits.flat_map(|edit| PATH_KEYS.map(|key| edit[key].as_str())).flatten();
    let patch = [input, &input["command"], &input["input"], &input["patch"]]
        .into_iter()
        .find_map(Value::as_str);
    named.map(PathBuf::from).chain(brief_shell::patched_paths(patch.unwrap_or_default())).collect()
}
