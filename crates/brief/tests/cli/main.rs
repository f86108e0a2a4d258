//! The `brief` binary, run as a user runs it.

mod check;
#[path = "../support/client.rs"]
mod client;
mod commands;
mod describe;
mod diff;
mod docs;
mod fmt;
mod lsp;
#[path = "../support/project.rs"]
mod project;
mod requests;
mod watch;

use project::{BRIEF, Project, repository};

const SKILL: &str = ".claude/skills/Mail/Mail.briefskill";
const MAIL: &str = "interface Mail {\n    fn send(to: String)\n}\n";
const TASK: &str = "import skill \"Mail\"\ntask A : TaskBrief uses [Mail] {\n    goal = \"x\"\n    step S { perform Mail.send(\"a\") }\n}\n";
const NO_GOAL: &str = "task A : TaskBrief {}\n";
