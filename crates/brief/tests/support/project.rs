//! A scratch project, and the `brief` binary run in it.

#![allow(dead_code, reason = "each user needs a part of it")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub(crate) const BRIEF: &str = env!("CARGO_BIN_EXE_brief");

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scratch folder, which is also the home folder of what runs in it.
pub(crate) struct Project {
    folder: tempfile::TempDir,
    /// The `brief` that runs in it.
    pub(crate) program: PathBuf,
    /// Set for what runs in it.
    pub(crate) variables: Vec<(&'static str, String)>,
}

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let folder = tempfile::tempdir().unwrap();
        let project = Project { folder, program: BRIEF.into(), variables: Vec::new() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Empty if there is no such file.
    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub(crate) fn command(&self, folder: &str, arguments: &[&str]) -> Command {
        self.command_of(&self.program, folder, arguments)
    }

    pub(crate) fn command_of(
        &self,
        program: impl AsRef<Path>,
        folder: &str,
        arguments: &[&str],
    ) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.path(folder)).env("HOME", self.path(""));
        for name in [
            "XDG_CONFIG_HOME",
            "XDG_STATE_HOME",
            "BRIEF_HOME",
            "BRIEF_LLM_API_KEY",
            "BRIEF_LLM_MODEL",
            "BRIEF_LLM_PROVIDER",
            "BRIEF_LLM_URL",
            "BRIEFSPEC_HOME",
            "CODEX_HOME",
            "CLAUDE_CONFIG_DIR",
            "COPILOT_HOME",
            "COPILOT_AGENT_PROMPT",
            "COPILOT_CLI",
            "CLAUDECODE",
            "CLAUDE_CODE_ENTRYPOINT",
            "GITHUB_TOKEN",
            "GITHUB_PERSONAL_ACCESS_TOKEN",
        ] {
            command.env_remove(name);
        }
        // A judge is looked for on `PATH`, and must never be the developer's own agent.
        let has_host = |folder: &PathBuf| {
            ["codex", "claude", "copilot"].iter().any(|it| folder.join(it).exists())
        };
        let path = std::env::var_os("PATH").unwrap_or_default();
        command.env(
            "PATH",
            std::env::join_paths(std::env::split_paths(&path).filter(|it| !has_host(it))).unwrap(),
        );
        command.envs(self.variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run_in(&self, folder: &str, arguments: &[&str], input: &str) -> Run {
        let mut child = self.command(folder, arguments).spawn().unwrap();
        // The command may end without reading it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Run::of(child)
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        self.run_in("", arguments, "")
    }
}

impl Run {
    pub(crate) fn of(child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// `file:line:column code` for each diagnostic of a report.
    pub(crate) fn places(&self) -> Vec<String> {
        let place = |it: &Value| {
            format!("{}:{}:{} {}", it["file"], it["line"], it["column"], it["code"])
                .replace("\\\\", "/")
                .replace('"', "")
        };
        self.json()["diagnostics"].as_array().unwrap().iter().map(place).collect()
    }
}
