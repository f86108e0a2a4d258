//! Whole hook processes, as Claude Code starts them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{alternate, installed, show};

const TEST: &str = "cd src && cargo test --workspace 2>&1";

/// A repository, and a session in it for each program.
pub(crate) struct Scene {
    home: tempfile::TempDir,
    /// Each with its first words.
    programs: Vec<(PathBuf, &'static [&'static str])>,
    sent: usize,
}

impl Scene {
    pub(crate) fn new(files: usize, peer: Option<&Path>) -> Scene {
        let ours = (installed(env!("CARGO_BIN_EXE_brief-hook").as_ref()), &[][..]);
        let programs =
            [ours].into_iter().chain(peer.map(|it| (it.into(), &["hook"][..]))).collect();
        let mut scene = Scene { home: tempfile::tempdir().unwrap(), programs, sent: 0 };
        for index in 0..files {
            let folder = scene.root().join(format!("src/m{}/p{}", index / 1000, index / 25));
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(format!("f{index}.rs")), format!("// {index}\n")).unwrap();
        }
        std::fs::write(scene.root().join(".briefspec.toml"), "[outcome]\npolicy = \"enforce\"\n")
            .unwrap();
        // Git reads again each file that is as new as its index.
        std::thread::sleep(Duration::from_millis(1100));
        for words in [
            "init -q",
            "add .",
            "-c gc.auto=0 -c user.name=b -c user.email=b@example.invalid commit -qm first",
            "status",
        ] {
            scene.git(words);
        }
        for program in 0..scene.programs.len() {
            scene.send(program, "SessionStart", &json!({ "source": "startup" }));
        }
        scene
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.home.path().join("p")
    }

    pub(crate) fn time(&self, command: &mut Command, input: &str) -> (Duration, String) {
        command.current_dir(self.root()).env_clear().env("HOME", self.home.path());
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let started = Instant::now();
        let mut child = command.spawn().unwrap();
        // `true` ends without reading it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{command:?}");
        (started.elapsed(), String::from_utf8(output.stdout).unwrap())
    }

    pub(crate) fn git(&self, words: &str) -> Duration {
        self.time(Command::new("git").args(words.split(' ')), "").0
    }

    /// Each event is a new one, or it might be dropped as a repeat.
    pub(crate) fn payload(&mut self, event: &str, fields: &Value) -> String {
        self.sent += 1;
        let mut payload = fields.clone();
        let common = json!({ "session_id": "s", "cwd": self.root(), "hook_event_name": event, "prompt_id": self.sent.to_string() });
        payload.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        if payload["tool_name"].is_string() {
            payload["tool_use_id"] = json!(self.sent.to_string());
        }
        payload.to_string()
    }

    pub(crate) fn send(
        &mut self,
        program: usize,
        event: &str,
        fields: &Value,
    ) -> (Duration, String) {
        let payload = self.payload(event, fields);
        let (path, words) = &self.programs[program];
        self.time(
            Command::new(path).args(*words).args(["--provider", "claude", "--event", event]),
            &payload,
        )
    }

    fn row(&mut self, name: &str, event: &str, fields: &Value) {
        print(name, &alternate(self.programs.len(), |program| self.send(program, event, fields).0));
    }

    fn race_git(&mut self, name: &str) {
        self.send(0, "PostToolUse", &shell(1));
        let medians = alternate(2, |index| match index {
            0 => {
                let (time, reply) = self.send(0, "Stop", &stop(true));
                assert_eq!(reply, "{}\n", "the proof must be confirmed");
                time
            }
            _ => self.git("status --porcelain"),
        });
        print(name, &medians);
    }
}

pub(crate) fn print(name: &str, medians: &[Duration]) {
    let ratio = medians
        .get(1)
        .map(|other| format!("{} | {:.1}×", show(other), other.div_duration_f64(medians[0])));
    println!("| {name} | {} | {} |", show(&medians[0]), ratio.unwrap_or(" | ".into()));
}

fn shell(lines: usize) -> Value {
    let stdout = "test parser::reads_a_header ... ok\n".repeat(lines)
        + "test result: ok. 41 passed; 0 failed\n";
    json!({ "tool_name": "Bash", "tool_input": { "command": TEST }, "tool_response": { "stdout": stdout, "interrupted": false } })
}

fn stop(has_brief: bool) -> Value {
    let brief = "<!-- briefspec:outcome:v1 -->\nStatus: DONE\nOutcome: It works.\nHuman action: None\nProof:\n\
        - [direct/pass] `cargo test --workspace` → 41 passed\n- [direct/info] `src/m0/p0/f1.rs:1`\n\
        Gaps: None\nNext: None\nOpen: None\n<!-- /briefspec -->\n";
    let words = "The reader now takes a byte-order mark, and says where a bad row is. ".repeat(30);
    json!({ "stop_hook_active": false, "last_assistant_message": format!("{words}\n\n{}", if has_brief { brief } else { "" }) })
}

/// `peer` is given `hook --provider claude --event NAME`.
pub(crate) fn run(peer: Option<&Path>) {
    println!("\n| Event | brief-hook | Peer | Ratio |\n|-|-:|-:|-:|");
    let mut scene = Scene::new(100, peer);
    let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": "src/m0/p0/f1.rs" }, "tool_response": {} });
    scene.row("start", "SessionStart", &json!({ "source": "resume" }));
    scene.row("prompt", "UserPromptSubmit", &json!({ "prompt": "What does the reader do?" }));
    scene.row("stop, after an answer", "Stop", &stop(false));
    scene.row(
        "before a command",
        "PreToolUse",
        &json!({ "tool_name": "Bash", "tool_input": { "command": TEST } }),
    );
    scene.row("after an edit", "PostToolUse", &edit);
    scene.row("after a command", "PostToolUse", &shell(41));
    scene.row("after a command with 30 kB of output", "PostToolUse", &shell(850));
    scene.row("stop, with proof to check", "Stop", &stop(true));
    scene.row("compaction", "PreCompact", &json!({ "trigger": "auto" }));

    let mut large = Scene::new(50_000, None);
    println!(
        "\n| In a repository of 50,000 files | brief-hook | `git status` | Ratio |\n|-|-:|-:|-:|"
    );
    large.race_git("stop, with proof to check");
    for _ in 0..5_000 {
        large.send(0, "PostToolUse", &shell(1));
    }
    large.race_git("the same, after 5,000 commands");
    large.row("after one more command", "PostToolUse", &shell(41));
}
