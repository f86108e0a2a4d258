//! What every host's payload becomes, and what its reply is made from.

use std::path::{Path, PathBuf};

use brief_shell::Script;
use brief_state::Host;
use jiff::Timestamp;

use crate::messages::joined;
use crate::programs::read_script;

pub(crate) struct Event {
    pub(crate) host: Host,
    pub(crate) kind: Kind,
    /// For a subagent, its parent's.
    pub(crate) session: Option<String>,
    pub(crate) is_from_subagent: bool,
    pub(crate) folder: PathBuf,
    /// As the host tells it.
    pub(crate) time: Option<Timestamp>,
    pub(crate) transcript: Option<PathBuf>,
    pub(crate) model: Option<String>,
    /// A bit for the registration that delivered it.
    pub(crate) registration: u16,
    /// A hash of the payload, if it holds an id or a time that no other event shares.
    pub(crate) identity: Option<u64>,
    /// Whether the payload passed the limit.
    pub(crate) is_cut: bool,
}

impl Event {
    pub(crate) fn now(&self) -> Timestamp {
        self.time.unwrap_or_else(Timestamp::now)
    }

    pub(crate) fn is_of_a_tool(&self) -> bool {
        matches!(self.kind, Kind::BeforeTool(_) | Kind::AfterTool(..))
    }
}

pub(crate) enum Kind {
    Start(Start),
    Prompt(String),
    /// A prompt that the host made. It goes on with the turn, and may tell how a job ended.
    Notification(Report),
    BeforeTool(Call),
    AfterTool(Call, Report),
    Compaction,
    Stop(Stop),
    Other,
}

#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// It has no past that the journal missed.
    New,
    Resumed,
    AfterCompaction,
}

pub(crate) struct Call {
    /// The same before and after. Where the host has no ids, equal calls share it.
    pub(crate) id: u64,
    /// The call that this one is part of, as a patch is of the shell command that holds it.
    pub(crate) parent: Option<u64>,
    pub(crate) name: String,
    pub(crate) action: Action,
}

impl Call {
    /// Empty unless it runs a shell.
    pub(crate) fn script(&self, folder: &Path) -> Script {
        let text = match &self.action {
            Action::Shell(text) => Some(text.as_str()),
            // Claude Code's tool for a command that it follows in the background.
            Action::Other(tool) if self.name == "Monitor" => tool.input["command"].as_str(),
            _ => None,
        };
        text.map(|text| read_script(text, folder)).unwrap_or_default()
    }

    /// Whether it is the call with this id, or a part of that.
    pub(crate) fn belongs_to(&self, id: u64) -> bool {
        self.id == id || self.parent == Some(id)
    }
}

pub(crate) enum Action {
    Shell(String),
    Edit(Vec<PathBuf>),
    Read,
    /// A look at a job.
    Poll,
    /// It may run commands that no hook hears of.
    Unseen,
    Other(Tool),
}

impl Action {
    pub(crate) fn tool(&self) -> Option<&Tool> {
        if let Action::Other(tool) = self { Some(tool) } else { None }
    }
}

/// One that is not known, such as an MCP server's.
pub(crate) struct Tool {
    /// For an MCP tool, the server's name and the function's, and what the host joins them with.
    pub(crate) qualified: Option<(String, &'static str)>,
    pub(crate) input: serde_json::Value,
}

impl Tool {
    /// Of an MCP tool. A guess where the joint is also part of a name.
    pub(crate) fn function(&self) -> Option<&str> {
        let (name, joint) = self.qualified.as_ref()?;
        Some(if *joint == "-" { name.rsplit_once(joint) } else { name.split_once(joint) }?.1)
    }

    /// All that follows `github` in its name. Hosts put that word in many places, and cut names short.
    pub(crate) fn github_function(&self) -> Option<&str> {
        let (name, _) = self.qualified.as_ref()?;
        name.get(name.to_ascii_lowercase().find("github")? + "github".len()..)
    }

    /// Plans, subagents and remote services write no file themselves, and the user works on while they wait.
    pub(crate) fn may_write(&self) -> bool {
        let is_reading = |name: &str| {
            ["fetch", "find", "get", "list", "query", "read", "search"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        self.github_function().is_none() && self.function().is_some_and(|name| !is_reading(name))
    }

    /// The function, if it is one of this server's. Hosts put `_` for what a name cannot have.
    pub(crate) fn function_on(&self, server: &str) -> Option<&str> {
        let ((name, joint), plain) = (self.qualified.as_ref()?, |it: &str| {
            it.replace(|it: char| !it.is_alphanumeric(), "_").to_lowercase()
        });
        name.split_at_checked(server.len())
            .filter(|it| plain(it.0) == plain(server))?
            .1
            .strip_prefix(joint)
    }
}

/// How a tool call ended.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) has_failed: bool,
    /// Of a shell command that has ended, if the host tells it.
    pub(crate) exit: Option<i32>,
    /// The host's name for a command that outlasts its call.
    pub(crate) job: Option<String>,
    pub(crate) output: String,
}

pub(crate) struct Stop {
    /// `None` where only the transcript has it.
    pub(crate) reply: Option<String>,
    /// Whether a hook has already sent the agent back.
    pub(crate) is_reentry: bool,
    pub(crate) background_tasks: usize,
}

/// The default changes nothing. None permits anything, so the host's own prompts stay in force.
#[derive(Default)]
pub(crate) struct Decision {
    /// For the model.
    pub(crate) context: Option<String>,
    /// Sends a stopping agent back, with this reason.
    pub(crate) repair: Option<String>,
    /// Refuses a tool call, with this reason.
    pub(crate) denial: Option<String>,
    /// For the person.
    pub(crate) notice: Option<String>,
}

impl Decision {
    /// With more for the model and for the person.
    pub(crate) fn and(self, context: Option<String>, notice: Option<String>) -> Decision {
        Decision {
            context: joined([self.context, context], "\n\n"),
            notice: joined([self.notice, notice], "\n"),
            ..self
        }
    }
}
