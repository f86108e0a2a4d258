//! The `brief` binary, run as a user runs it.

mod check;
#[path = "../support/client.rs"]
mod client;
mod commands;
mod fmt;
mod lsp;
mod requests;
mod watch;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

const BRIEF: &str = env!("CARGO_BIN_EXE_brief");
const SKILL: &str = ".claude/skills/Mail/Mail.briefskill";
const MAIL: &str = "interface Mail {\n    fn send(to: String)\n}\n";
const TASK: &str = "import skill \"Mail\"\ntask A : TaskBrief uses [Mail] {\n    goal = \"x\"\n    step S { perform Mail.send(\"a\") }\n}\n";
const NO_GOAL: &str = "task A : TaskBrief {}\n";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scratch folder, which is also the home folder of what runs in it.
struct Project(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn command(&self, folder: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(BRIEF);
        command
            .args(arguments)
            .current_dir(self.path(folder))
            .env("HOME", self.path(""))
            .env_remove("XDG_CONFIG_HOME");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run_in(&self, folder: &str, arguments: &[&str], input: &str) -> Run {
        let mut child = self.command(folder, arguments).spawn().unwrap();
        // The command may end without reading it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.run_in("", arguments, "")
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// `file:line:column code` for each diagnostic of a report.
    fn places(&self) -> Vec<String> {
        let place = |it: &Value| {
            format!("{}:{}:{} {}", it["file"], it["line"], it["column"], it["code"])
                .replace("\\\\", "/")
                .replace('"', "")
        };
        self.json()["diagnostics"].as_array().unwrap().iter().map(place).collect()
    }
}
