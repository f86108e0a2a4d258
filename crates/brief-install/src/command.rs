//! The command that a host runs for each event.
//!
//! It exits with 0 whatever becomes of the program: Copilot denies a tool call on any other
//! status, and every host takes 2 for a block.

use std::io;
use std::path::Path;

use brief_state::Host;
use serde_json::{Value, json};

use crate::{Scope, Target, bridge};

pub(crate) const HOOK_PROGRAM: &str = "brief-hook";
/// A little more than the hook gives itself.
pub(crate) const TIMEOUT_SECONDS: u64 = 10;
/// A stop may wait 90 seconds for the judge.
const STOP_TIMEOUT_SECONDS: u64 = 120;

pub(crate) fn events(host: Host) -> impl Iterator<Item = &'static str> {
    let all = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PreCompact",
        "Stop",
    ];
    all.into_iter().filter(move |&event| (host, event) != (Host::Codex, "PostToolUseFailure"))
}

/// The handlers of one target.
pub(crate) struct Commands<'a> {
    target: &'a Target,
    /// A project has none, and looks on `PATH`.
    program: Option<&'a str>,
}

impl<'a> Commands<'a> {
    pub(crate) fn new(target: &'a Target, program: Option<&'a Path>) -> io::Result<Commands<'a>> {
        let as_text = |path: &'a Path| {
            path.to_str().ok_or_else(|| {
                io::Error::other(format!(
                    "`{}` is not Unicode, so JSON cannot name it",
                    path.display()
                ))
            })
        };
        Ok(Commands { target, program: program.map(as_text).transpose()? })
    }

    /// Its keys and values, in the order that they are written.
    pub(crate) fn handler(&self, event: &str) -> Vec<(&'static str, Value)> {
        let (posix, powershell) = (json!(self.posix(event)), json!(self.powershell(event)));
        let mut handler = vec![("type", json!("command"))];
        handler.extend(match (self.target.host, self.target.scope) {
            (Host::Codex, _) => vec![("command", posix), ("commandWindows", powershell)],
            (Host::Claude, Scope::User) if brief_platform::IS_WINDOWS => {
                vec![("command", powershell), ("shell", json!("powershell"))]
            }
            (Host::Claude, Scope::User) => vec![("command", posix)],
            // Copilot reads this file too, and on Windows would give `command` to PowerShell.
            (Host::Claude, Scope::Project) => vec![("command", posix), ("powershell", powershell)],
            (Host::Copilot, _) => vec![("bash", posix), ("powershell", powershell)],
        });
        if self.target.reaches_cloud() {
            handler.push(("cwd", json!(".")));
        }
        let timeout = if self.target.host == Host::Copilot { "timeoutSec" } else { "timeout" };
        let seconds = if event == "Stop" { STOP_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
        handler.push((timeout, json!(seconds)));
        handler
    }

    pub(crate) fn posix(&self, event: &str) -> String {
        let if_found = |program| format!("command -v {program} >/dev/null && {program}");
        let start = match self.program {
            Some(path) => quote_for_posix(path),
            None if self.target.reaches_cloud() => format!(
                "hook=${{{}:+{}}}{HOOK_PROGRAM}; {}",
                bridge::CLOUD_MARKER,
                bridge::FOLDER,
                if_found("$hook")
            ),
            None => if_found(HOOK_PROGRAM),
        };
        // A host reports a hook that leaves its input unread as failed.
        format!("{start} {} || cat >/dev/null; exit 0", self.arguments(event))
    }

    pub(crate) fn powershell(&self, event: &str) -> String {
        let program = self.program.map_or(HOOK_PROGRAM.into(), quote_for_powershell);
        format!("try {{ & {program} {} }} catch {{}}; exit 0", self.arguments(event))
    }

    fn arguments(&self, event: &str) -> String {
        let Target { host, scope, .. } = self.target;
        // VS Code reads Copilot's files, in both scopes.
        let profile = if *host == Host::Copilot { " --output-profile vscode" } else { "" };
        format!("--provider {} --event {event} --via {}{profile}", host.name(), scope.name())
    }
}

/// Whether some version of `install` wrote it. A hook that the user wrote has no `--via`.
pub(crate) fn is_ours(target: &Target, handler: &Value) -> bool {
    let provider = format!(" --provider {} ", target.host.name());
    let via = format!(" --via {}", target.scope.name());
    let mut commands = ["command", "bash"].into_iter().filter_map(|key| handler[key].as_str());
    commands.any(|it| [HOOK_PROGRAM, &provider, &via].iter().all(|part| it.contains(part)))
}

/// Codex may use fish, which reads a backslash even between single quotes.
fn quote_for_posix(text: &str) -> String {
    let escape = |it| if matches!(it, '\'' | '\\') { format!("'\\{it}'") } else { it.into() };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

/// PowerShell takes curly quotes for straight ones.
fn quote_for_powershell(text: &str) -> String {
    let escape = |it| std::iter::repeat_n(it, if matches!(it, '\'' | '‘'..='‛') { 2 } else { 1 });
    format!("'{}'", text.chars().flat_map(escape).collect::<String>())
}
