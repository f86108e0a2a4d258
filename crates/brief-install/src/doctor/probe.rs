//! Runs the hook as a host would, with a made-up session in a scratch folder.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Finding, Patient, Problem, fail, warn};
use crate::command::{Commands, HOOK_PROGRAM, TIMEOUT_SECONDS, events};
use crate::{Scope, VERSION, bridge};

pub(super) fn version(patient: &Patient<'_>, program: Option<&Path>) -> Finding {
    let remedy = match patient.target.scope {
        Scope::User => patient.reinstall(),
        Scope::Project => format!("use the `{HOOK_PROGRAM}` that came with this `brief`"),
    };
    let Some(program) = program else {
        let remedy = format!("put `{}` on PATH", patient.machine.release.display());
        return fail(format!("`{HOOK_PROGRAM}` is not found, so the hooks do nothing"), remedy);
    };
    let path = program.display();
    let output = Scratch::new()?.run(Command::new(program).arg("--version"), &Value::Null);
    let output =
        output.or_else(|error| fail(format!("`{path}` does not run: {error}"), &remedy))?;
    match output.trim().strip_prefix(HOOK_PROGRAM).map(str::trim) {
        Some(VERSION) => Ok(format!("{path} {VERSION}")),
        Some(other) => warn(format!("`{path}` is {other}, and this brief is {VERSION}"), remedy),
        None => fail(format!("`{path}` is some other program"), remedy),
    }
}

pub(super) fn hooks(patient: &Patient<'_>, commands: &Commands<'_>, all: bool) -> Finding {
    let events: Vec<_> =
        events(patient.target.host).take(if all { usize::MAX } else { 1 }).collect();
    let scratch = Scratch::new()?;
    for event in &events {
        scratch.deliver(patient, event, shell(commands, event).env_remove(bridge::CLOUD_MARKER))?;
    }
    Ok(format!("the registered command answered {}", events.join(", ")))
}

pub(super) fn bridge(patient: &Patient<'_>, commands: &Commands<'_>) -> Finding {
    let mut command = shell(commands, "SessionStart");
    command.env(bridge::CLOUD_MARKER, "probe").current_dir(&patient.target.root);
    Scratch::new()?.deliver(patient, "SessionStart", &mut command)?;
    Ok("it answered SessionStart, started as in the cloud".into())
}

fn shell(commands: &Commands<'_>, event: &str) -> Command {
    if brief_platform::IS_WINDOWS {
        let mut shell = Command::new("powershell");
        shell.args(["-NoProfile", "-Command", &commands.powershell(event)]);
        return shell;
    }
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &commands.posix(event)]);
    shell
}

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Result<Scratch, Problem> {
        tempfile::tempdir().map(Scratch).or_else(|error| {
            fail(format!("no scratch folder can be made: {error}"), "set TMPDIR to one")
        })
    }

    /// The command always exits with 0, so only an answer and a stored session show that it worked.
    fn deliver(
        &self,
        patient: &Patient<'_>,
        event: &str,
        command: &mut Command,
    ) -> Result<(), Problem> {
        let payload = json!({
            "hook_event_name": event,
            "session_id": "doctor",
            "cwd": self.0.path().to_string_lossy(),
            "source": "startup",
            "prompt": "Hello",
            "tool_name": "Read",
            "tool_input": {},
            "last_assistant_message": "Hello",
        });
        let answer = self.run(command, &payload);
        let mut sessions = self.0.path().join("state/sessions").read_dir().into_iter().flatten();
        let problem = match answer.map(|it| serde_json::from_str::<Value>(&it)) {
            Err(error) => error.to_string(),
            Ok(Ok(Value::Object(_))) if sessions.next().is_some() => return Ok(()),
            Ok(Ok(Value::Object(_))) => "it stored no session".into(),
            Ok(_) => "it did not answer with a JSON object".into(),
        };
        fail(format!("the command for {event} failed: {problem}"), patient.reinstall())
    }

    /// Returns the output. The streams are files, so that no full pipe can stall either side.
    fn run(&self, command: &mut Command, input: &Value) -> io::Result<String> {
        let [stdin, stdout, stderr] = ["in", "out", "err"].map(|name| self.0.path().join(name));
        fs::write(&stdin, input.to_string())?;
        if command.get_current_dir().is_none() {
            command.current_dir(self.0.path());
        }
        command.env("BRIEF_HOME", self.0.path().join("state")).stdin(File::open(stdin)?);
        let mut child =
            command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).spawn()?;
        let deadline = Instant::now() + Duration::from_secs(TIMEOUT_SECONDS);
        while child.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
        let Some(status) = child.try_wait()? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(io::Error::other(format!("it took more than {TIMEOUT_SECONDS} s")));
        };
        let text = |path| fs::read(path).map(|it| String::from_utf8_lossy(&it).into_owned());
        match text(stderr)?.lines().next() {
            Some(complaint) => Err(io::Error::other(complaint)),
            None if !status.success() => Err(io::Error::other(status.to_string())),
            None => text(stdout),
        }
    }
}
