//! The entry that makes a host start `brief serve`.

use std::collections::BTreeSet;

use brief_analysis::runtime::{Gate, names};
use brief_db::Server;
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::environment::{call_seconds, start_seconds};
use crate::{Servers, needed_variables};

#[derive(Clone, Copy)]
pub enum Host {
    Claude,
    Codex,
    Copilot,
    VsCode,
}

impl Host {
    /// Its name, and the file that takes the entry.
    pub fn place(self) -> (&'static str, &'static str) {
        match self {
            Host::Claude => ("Claude Code", ".mcp.json"),
            Host::Codex => ("Codex", "~/.codex/config.toml"),
            Host::Copilot => ("Copilot CLI", "~/.copilot/mcp-config.json"),
            Host::VsCode => ("VS Code", ".vscode/mcp.json"),
        }
    }
}

/// `words` are the program and its arguments. Variables are named, and their values never written.
pub fn configuration(host: Host, gate: &Gate, servers: &Servers, words: &[String]) -> String {
    let name = &gate.task[..gate.task.len().min(names::MAX_SERVER)];
    let skills = gate.policy.skills.iter().filter_map(|skill| servers.manifest.skill(skill));
    let verifiers =
        servers.manifest.verified_annotations().filter_map(|name| servers.manifest.verifier(name));
    let named = skills.clone().chain(verifiers).flat_map(Server::variables);
    let variables: BTreeSet<&str> = named.chain(needed_variables(gate)).collect();
    // The gateway must find the same state as the person who reads its log or resets its run.
    let home = brief_state::chosen_home().map(|home| ("BRIEF_HOME", home.display().to_string()));
    let references = |prefix: Option<&str>| -> Value {
        let named =
            variables.iter().filter_map(|name| Some((*name, format!("${{{}{name}}}", prefix?))));
        named.chain(home.clone()).collect()
    };
    let mut entry = json!({ "type": "stdio", "command": words[0], "args": words[1..] });
    let (list, env) = match host {
        // It passes on its whole environment.
        Host::Claude => ("mcpServers", references(None)),
        Host::Copilot => {
            entry["tools"] = json!(["*"]);
            ("mcpServers", references(Some("")))
        }
        Host::VsCode => ("servers", references(Some("env:"))),
        Host::Codex => {
            // Its own limits must not strike before the gateway's, which say what went wrong.
            let longest = |seconds: fn(&Server) -> u32| {
                value(skills.clone().map(seconds).max().map_or(0, i64::from) + 5)
            };
            let mut table = Table::new();
            table["command"] = value(&words[0]);
            table["args"] = value(words[1..].iter().collect::<Array>());
            if !variables.is_empty() {
                table["env_vars"] = value(variables.iter().copied().collect::<Array>());
            }
            if let Some((name, home)) = &home {
                table["env"][name] = value(home);
            }
            table["startup_timeout_sec"] = longest(start_seconds);
            table["tool_timeout_sec"] = longest(call_seconds);
            let mut all = Table::from_iter([(name, Item::Table(table))]);
            all.set_implicit(true);
            return DocumentMut::from(Table::from_iter([("mcp_servers", Item::Table(all))]))
                .to_string();
        }
    };
    if env != json!({}) {
        entry["env"] = env;
    }
    format!("{:#}\n", json!({ list: { name: entry } }))
}
