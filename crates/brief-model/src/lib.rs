//! One call to a host's own default model, with hooks, tools, MCP servers and the project's
//! instructions off. The host's command line makes it, so the user's login and provider hold.

mod dialect;
mod failure;
mod process;
mod scratch;
#[cfg(all(test, unix))]
mod tests;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, io};

use brief_db::real_folder;
use brief_state::Host;

use crate::scratch::Scratch;

/// Set for the host that is started. brief's hooks answer `{}` when they see it.
pub const CHILD_VARIABLE: &str = "BRIEF_MODEL_CALL";

/// They would tie the call to the session or the project that it is made from.
const CALLERS_VARIABLES: [&str; 10] = [
    "CLAUDECODE",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
    "COPILOT_CLI",
    "COPILOT_PROJECT_DIR",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "PWD",
];

pub struct HostModel {
    host: Host,
    host_home: Option<PathBuf>,
    program: PathBuf,
    /// `PATH`, without what the project could put there.
    search_path: OsString,
    project: PathBuf,
    /// Those that choose the provider.
    options: Vec<String>,
}

impl HostModel {
    /// None if the host's CLI is not installed.
    pub fn find(host: Host, project: &Path) -> Option<HostModel> {
        HostModel::find_on(&env::var_os("PATH")?, host, project)
    }

    fn find_on(path: &OsStr, host: Host, project: &Path) -> Option<HostModel> {
        let project = real_folder(&std::path::absolute(project).ok()?);
        // An npm launcher looks for `node` on the same path.
        let folders = env::split_paths(path).filter(|folder| {
            [host.name(), "node"].iter().all(|name| is_outside(&folder.join(name), &project))
        });
        let search_path = env::join_paths(folders).ok().filter(|it| !it.is_empty())?;
        let program = which::which_in_global(host.name(), Some(&search_path)).ok()?.next()?;
        Some(HostModel {
            host,
            host_home: host.home(),
            program,
            search_path,
            project,
            options: Vec::new(),
        })
    }

    /// For Codex, in place of the provider and the model that its settings name.
    #[must_use]
    pub fn at_provider(mut self, provider: &str, model: Option<&str>) -> HostModel {
        let settings = [("model_provider", Some(provider)), ("model", model)].into_iter();
        let settings = settings.filter_map(|(key, value)| {
            Some(format!("--config={key}={}", serde_json::Value::from(value?)))
        });
        self.options = settings.collect();
        self
    }

    /// The model's final message. An error is one line for a person, and quotes nothing that the
    /// host printed.
    pub fn ask(&self, question: &str, deadline: Duration) -> io::Result<String> {
        let end = Instant::now().checked_add(deadline);
        let scratch = Scratch::new(self)?;
        let run = |arguments: &[String], input: &str| {
            let output = process::run(self.command(&scratch).args(arguments), input, end);
            failure::check(self.host, output, deadline)
        };
        let servers = match dialect::list_servers(self.host) {
            Some(arguments) => dialect::servers(&run(&arguments, "")?),
            None => Vec::new(),
        };
        // Claude Code takes a leading `/` for one of its commands, even on its standard input.
        let lead = if question.trim_start().starts_with(['/', '!']) { "Question:\n" } else { "" };
        let printed =
            run(&dialect::ask(self.host, &servers, &self.options), &format!("{lead}{question}"))?;
        dialect::final_message(self.host, &printed)
            .ok_or_else(|| io::Error::other(format!("`{}` gave no answer", self.host.name())))
    }

    fn command(&self, scratch: &Scratch<'_>) -> Command {
        let mut command = Command::new(&self.program);
        for name in CALLERS_VARIABLES {
            command.env_remove(name);
        }
        command.current_dir(scratch.path()).env("PATH", &self.search_path).env(CHILD_VARIABLE, "1");
        // Or else Claude Code sends along any file that the question names after an `@`.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        command
    }
}

/// Each folder on the way counts, since a link in the project can lead anywhere.
fn is_outside(path: &Path, project: &Path) -> bool {
    path.is_absolute() && !path.ancestors().any(|it| real_folder(it).starts_with(project))
}
