//! The `brief` binary, run as a user runs it.

mod check;
#[path = "../support/client.rs"]
mod client;
mod commands;
mod describe;
mod diff;
mod docs;
mod edits;
mod fmt;
mod lsp;
#[path = "../support/project.rs"]
mod project;
mod requests;
mod saved;
#[cfg(target_os = "linux")]
mod streams;
mod watch;

use project::{BRIEF, Project, repository};

const SKILL: &str = ".claude/skills/Mail/Mail.briefskill";
const MAIL: &str = "interface Mail {\n    fn send(to: String)\n}\n";
const TASK: &str = "import skill \"Mail\"\ntask A : TaskBrief uses [Mail] {\n    goal = \"x\"\n    step S { perform Mail.send(\"a\") }\n}\n";
const NO_GOAL: &str = "task A : TaskBrief {}\n";

/// The files of the example project.
const CONTRACT: &str = "contracts/triage.brief";
const INTERFACE: &str = "skills/Tracker.briefskill";
const MANIFEST: &str = "brief.toml";
const SPEC: &str = ".project_wiki/PROJECT_SPEC.md";
const HANDOFF: &str = "handoffs/task-001.md";
const EXAMPLE: [&str; 6] = [CONTRACT, INTERFACE, MANIFEST, SPEC, HANDOFF, "skills/Chat.briefskill"];

fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples/triage").join(name)).unwrap()
}
