//! What each host is told on its command line, and how its events are read.

use brief_state::Host;
use serde_json::Value;

const CLAUDE: &str = "--print --safe-mode --tools= --strict-mcp-config --no-session-persistence \
    --output-format=stream-json --verbose";

/// `apply_patch` cannot be switched off, but the sandbox refuses it.
const CODEX: &str = "exec --json --ephemeral --skip-git-repo-check --sandbox=read-only \
    --disable=hooks --disable=plugins --disable=apps --disable=shell_tool --disable=shell_snapshot \
    --disable=view_image --disable=image_generation --disable=goals --disable=memories \
    --disable=sleep_tool -c approval_policy=never -c web_search=disabled -c notify=[] \
    -c agents.enabled=false -c project_doc_max_bytes=0 -c skills.include_instructions=false \
    -c tools.experimental_request_user_input.enabled=false";

/// Only the settings of a trusted folder can switch its hooks off.
const COPILOT: &str = "--trust-folder --available-tools=none --disable-builtin-mcps \
    --no-custom-instructions --no-remote-export --output-format=json";

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

/// The arguments that list the MCP servers, for a host that can switch them off only by name.
pub(crate) fn list_servers(host: Host) -> Option<Vec<String>> {
    match host {
        Host::Claude => None,
        // Codex refuses the name of a server whose plugin is off.
        Host::Codex => Some(words("mcp list --json --disable=plugins --disable=apps")),
        Host::Copilot => Some(words("mcp list --json")),
    }
}

/// The names in such a list.
pub(crate) fn servers(printed: &str) -> Vec<String> {
    // A version manager's launcher may print a line of its own first.
    let mut starts = printed.match_indices(['[', '{']).map(|(at, _)| &printed[at..]);
    match starts.find_map(|it| serde_json::from_str(it).ok()).unwrap_or_default() {
        Value::Array(all) => {
            all.iter().filter_map(|it| Some(it["name"].as_str()?.into())).collect()
        }
        list => list["mcpServers"].as_object().iter().flat_map(|it| it.keys()).cloned().collect(),
    }
}

/// The arguments that put the standard input to the model.
pub(crate) fn ask(host: Host, servers: &[String], options: &[String]) -> Vec<String> {
    match host {
        Host::Claude => words(CLAUDE),
        Host::Codex => {
            let off = |name: &String| format!("{}={{enabled=false}}", Value::from(name.as_str()));
            let servers = servers.iter().map(off).collect::<Vec<_>>().join(",");
            [
                words(CODEX),
                options.into(),
                vec!["-c".into(), format!("mcp_servers={{{servers}}}"), "-".into()],
            ]
            .concat()
        }
        Host::Copilot => {
            let off = servers.iter().map(|name| format!("--disable-mcp-server={name}"));
            words(COPILOT).into_iter().chain(off).collect()
        }
    }
}

fn events(printed: &str) -> impl DoubleEndedIterator<Item = Value> {
    printed.lines().filter_map(|line| serde_json::from_str(line).ok())
}

pub(crate) fn final_message(host: Host, printed: &str) -> Option<String> {
    let last = |is_wanted: fn(&Value) -> bool| events(printed).rfind(is_wanted);
    let text = match host {
        Host::Claude => {
            last(|it| it["type"] == "result").filter(|it| it["is_error"] != true)?["result"].take()
        }
        Host::Codex => {
            last(|it| it["type"] == "turn.completed")?;
            last(|it| it["item"]["type"] == "agent_message")?["item"]["text"].take()
        }
        Host::Copilot => last(|it| it["type"] == "assistant.message")
            .filter(|it| it["data"]["toolRequests"][0].is_null())?["data"]["content"]
            .take(),
    };
    Some(text.as_str()?.trim()).filter(|it| !it.is_empty()).map(String::from)
}

/// What the events say went wrong. Others repeat the question, which must not be taken for that.
pub(crate) fn complaints(printed: &str) -> String {
    let complaint = |event: Value| {
        let text = match event["type"].as_str()? {
            "result" if event["is_error"] == true => &event["result"],
            "turn.failed" => &event["error"]["message"],
            "session.error" => &event["data"]["message"],
            _ => return None,
        };
        Some(format!("{}\n", text.as_str()?))
    };
    events(printed).filter_map(complaint).collect()
}
