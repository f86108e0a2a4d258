//! Whether the user has told Codex to trust the hooks. This is only ever read.

use std::path::Path;

use brief_state::Host;
use serde_json::{Value, json};

use super::{Finding, Patient, warn};
use crate::hook_file::{Entry, HookFile};
use crate::json::value_of;
use crate::transaction::read_file;
use crate::{Machine, Scope, Target};

pub(super) fn check(patient: &Patient<'_>, file: &HookFile<'_>) -> Finding {
    match steps(patient.machine, patient.target, file) {
        steps if steps.is_empty() => Ok("Codex trusts every hook".into()),
        steps => warn("Codex skips hooks until you have trusted them", steps.join("; ")),
    }
}

/// What the user has yet to do in Codex.
pub(crate) fn steps(machine: &Machine, target: &Target, file: &HookFile<'_>) -> Vec<String> {
    let config = read_config(&machine.user(Host::Codex).root);
    let mut steps = Vec::new();
    if target.scope == Scope::Project && !trusts_project(&config, &target.root) {
        steps.push("start `codex` in this project, and trust the folder when it asks".into());
    }
    let untrusted = file.entries().into_iter().filter(|it| !trusts_hook(&config, target, it));
    let events: Vec<String> = untrusted.map(|entry| entry.event).collect();
    if !events.is_empty() {
        steps.push(format!("run `/hooks` in Codex, and trust brief's for {}", events.join(", ")));
    }
    steps
}

/// The `config.toml` in `folder`, or null.
pub(super) fn read_config(folder: &Path) -> Value {
    let bytes = read_file(&folder.join("config.toml")).ok().flatten().unwrap_or_default();
    toml::from_slice(&bytes).unwrap_or_default()
}

/// The folder's own entry decides, or else its repository's.
fn trusts_project(config: &Value, root: &Path) -> bool {
    let level = |folder: &Path| {
        let mut projects = config["projects"].as_object()?.iter();
        let (_, project) = projects.find(|(path, _)| is_same(Path::new(path), folder))?;
        project["trust_level"].as_str()
    };
    let repository = root.ancestors().find(|folder| folder.join(".git").exists());
    level(root).or_else(|| level(repository?)) == Some("trusted")
}

fn trusts_hook(config: &Value, target: &Target, entry: &Entry) -> bool {
    let Some((group, index)) = entry.place() else { return false };
    let event = snake_case(&entry.event);
    let (place, hash) = (format!(":{event}:{group}:{index}"), hash(&event, entry));
    config["hooks"]["state"].as_object().into_iter().flatten().any(|(key, state)| {
        key.strip_suffix(&place).is_some_and(|it| is_same(Path::new(it), &target.hook_file()))
            && state["trusted_hash"] == hash
            && state["enabled"] != false
    })
}

/// Codex hashes the hook as it would run it here, as compact JSON with sorted keys.
fn hash(event: &str, entry: &Entry) -> String {
    let written = value_of(&entry.handler);
    let mut handler = json!({
        "async": written["async"] == true,
        "command": written[if brief_platform::IS_WINDOWS { "commandWindows" } else { "command" }],
        "timeout": written["timeout"],
        "type": "command",
    });
    if let Some(message) = written.get("statusMessage") {
        handler["statusMessage"] = message.clone();
    }
    let mut identity = json!({ "event_name": event, "hooks": [handler] });
    let matcher = entry.group.as_ref().and_then(|group| value_of(group).get("matcher").cloned());
    if let Some(matcher) = matcher.filter(|_| !["user_prompt_submit", "stop"].contains(&event)) {
        identity["matcher"] = matcher;
    }
    identity.sort_all_objects();
    brief_db::digest(identity.to_string())
}

fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(index, letter)| {
        let gap = (index > 0 && letter.is_uppercase()).then_some('_');
        gap.into_iter().chain(letter.to_lowercase())
    });
    letters.collect()
}

fn is_same(path: &Path, other: &Path) -> bool {
    brief_db::real_folder(path) == brief_db::real_folder(other)
}
