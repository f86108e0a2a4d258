//! Plays a host: sends the hook what that host would, and reads the reply as that host would.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command};

use serde_json::{Value, json};

use crate::project::{Project, Run};

pub(crate) const HOSTS: [&str; 3] = ["codex", "claude", "copilot"];

pub(crate) struct Agent {
    /// The home folder. The repository is its `p`.
    pub(crate) home: Project,
    pub(crate) host: &'static str,
    pub(crate) folder: String,
    pub(crate) session: String,
    /// How many Claude Code reports at a stop.
    pub(crate) background_tasks: usize,
    /// What Copilot's transcript says of each model call.
    pub(crate) is_byok: Option<bool>,
    pub(crate) now: jiff::Timestamp,
    /// Each event goes to each of these.
    pub(crate) registrations: Vec<&'static str>,
    turns: usize,
    calls: usize,
    call: Value,
    job: Value,
}

pub(crate) fn outcome(status: &str, proof: &str) -> String {
    let (action, rest) = match status {
        "DONE" => ("None", "Gaps: None\nNext: None\nOpen: None"),
        "REVIEW" => ("Look.", "Gaps: None\nNext: None\nOpen: None"),
        _ => ("Look.", "Gaps: The rest.\nNext: Go on.\nOpen: Which one? I would take the first."),
    };
    format!(
        "Words.\n\n<!-- briefspec:outcome:v1 -->\nStatus: {status}\nOutcome: It works.\nHuman action: {action}\n\
         Proof:\n- {proof}\n{rest}\n<!-- /briefspec -->\n"
    )
}

impl Agent {
    pub(crate) fn new(host: &'static str) -> Agent {
        let home = Project::new(&[
            ("p/.gitignore", "build/\n"),
            ("p/README.md", "# P\n"),
            ("p/old.rs", ""),
            ("p/src/a.rs", "one\ntwo\nthree\n"),
            ("p/src/b.rs", ""),
            ("p/app/lib/main.py", ""),
        ]);
        let (folder, now, registrations) = ("p".into(), jiff::Timestamp::now(), vec!["user"]);
        let agent = Agent {
            home,
            host,
            folder,
            session: "s".into(),
            background_tasks: 0,
            is_byok: Some(false),
            now,
            registrations,
            turns: 0,
            calls: 0,
            call: json!({}),
            job: json!({}),
        };
        for words in ["init -q", "add .", "commit -qm first"] {
            agent.git(words);
        }
        agent
    }

    pub(crate) fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
            .args(words.split(' '));
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.home.path(""));
        let output = git.current_dir(self.home.path("p")).output().unwrap();
        assert!(output.status.success(), "git {words}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Waits until the clock that stamps files has moved on, so that what follows is later than what came before.
    pub(crate) fn tick(&self) {
        let stamp = || {
            self.home.write("tick", "x");
            self.home.path("tick").metadata().unwrap().modified().unwrap()
        };
        let first = stamp();
        while stamp() == first {}
    }

    /// Puts a script on `PATH` in the host's place. It keeps each question in `questions`, and gives `answer`.
    #[cfg(unix)]
    pub(crate) fn hire_judge(&mut self, answer: &str) {
        let events = [
            json!({ "type": "item.completed", "item": { "type": "agent_message", "text": answer } }),
            json!({ "type": "turn.completed" }),
            json!({ "type": "assistant.message", "data": { "content": answer } }),
            json!({ "type": "result", "result": answer }),
        ];
        if self.host == "codex" {
            self.transcribe(
                json!({ "type": "session_meta", "payload": { "model_provider": "local" } }),
            );
        }
        self.home.write("answer", events.map(|it| format!("{it}\n")).concat());
        let ending = match answer {
            "fails" => "exit 1",
            "hangs" => "exec sleep 30",
            _ => "cat ~/answer",
        };
        self.home.write(
            "bin/script",
            format!("#!/bin/sh\n[ $1 = mcp ] && exit\necho $* > ~/arguments\ncat >> ~/questions\n{ending}\n"),
        );
        // A file that this process has had open could still be busy in another test's fork.
        let copy = Command::new("install")
            .arg("script")
            .arg(self.host)
            .current_dir(self.home.path("bin"))
            .status();
        assert!(copy.unwrap().success());
        self.home.variables = vec![(
            "PATH",
            format!("{}:{}", self.home.path("bin").display(), std::env::var("PATH").unwrap()),
        )];
    }

    pub(crate) fn state_home(&self) -> PathBuf {
        self.home.path(".local/state/brief")
    }

    pub(crate) fn session_file(&self, name: &str) -> PathBuf {
        let mut sessions = self.state_home().join("sessions").read_dir().unwrap();
        sessions
            .find_map(|it| Some(it.unwrap().path()).filter(|it| it.is_dir()))
            .unwrap()
            .join(name)
    }

    pub(crate) fn state(&self) -> Value {
        self.home.run(&["state", "list", "--json"]).json()[0].clone()
    }

    pub(crate) fn spawn(&self, arguments: &[&str], input: &[u8]) -> Child {
        let mut child =
            self.home.command_of(env!("CARGO_BIN_EXE_brief-hook"), "", arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child
    }

    /// A hook always succeeds, and prints one object.
    pub(crate) fn raw(&self, arguments: &[&str], input: &[u8]) -> Run {
        let run = Run::of(self.spawn(arguments, input));
        assert!(run.status == 0 && run.json().is_object(), "{}", run.stderr);
        run
    }

    pub(crate) fn payload(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({
            "session_id": self.session, "hook_event_name": event, "cwd": self.home.path(&self.folder),
            "transcript_path": self.home.path("transcript.jsonl"),
        });
        match self.host {
            "copilot" => payload["timestamp"] = json!(self.now),
            host => {
                payload[if host == "codex" { "turn_id" } else { "prompt_id" }] =
                    json!(self.turns.to_string());
                payload["occurred_at"] = json!(self.now.as_second());
            }
        }
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    /// What the host would do, as `context: …`, `denied: …`, `sent back: …` or `told: …`.
    pub(crate) fn send(&mut self, event: &str, fields: Value) -> Vec<String> {
        self.now += jiff::SignedDuration::from_millis(1);
        let (payload, mut effects) = (self.payload(event, fields).to_string(), Vec::new());
        for via in &self.registrations {
            let run = self.raw(
                &["--provider", self.host, "--event", event, "--via", via],
                payload.as_bytes(),
            );
            let mut reply = run.json();
            let mut take = |key| reply.as_object_mut().unwrap().remove(key);
            let (mut nested, is_copilot) = (take("hookSpecificOutput"), self.host == "copilot");
            let mut inner = |key| nested.as_mut()?.as_object_mut()?.remove(key);
            let context =
                if is_copilot { take("additionalContext") } else { inner("additionalContext") };
            let denial = inner("permissionDecision")
                .map(|it| (assert_eq!(it, "deny"), inner("permissionDecisionReason").unwrap()).1);
            assert!(nested.is_none_or(|it| it == json!({ "hookEventName": event })));
            if is_copilot {
                take("permissionDecision");
                assert_eq!(take("permissionDecisionReason"), denial);
            }
            let reason =
                take("decision").map(|it| (assert_eq!(it, "block"), take("reason").unwrap()).1);
            let all = [
                ("context", context),
                ("denied", denial),
                ("sent back", reason),
                ("told", take("systemMessage")),
            ];
            effects.extend(
                all.into_iter()
                    .filter_map(|(name, text)| Some(format!("{name}: {}", text?.as_str()?))),
            );
            assert_eq!(reply, json!({}), "a key that this host does not read");
        }
        effects
    }

    pub(crate) fn transcribe(&self, record: Value) {
        self.home
            .write("transcript.jsonl", format!("{}{record}\n", self.home.read("transcript.jsonl")));
    }

    pub(crate) fn start(&mut self, source: &str) -> Vec<String> {
        self.send("SessionStart", json!({ "source": source }))
    }

    pub(crate) fn prompt(&mut self, text: &str) -> Vec<String> {
        self.turns += 1;
        self.send("UserPromptSubmit", json!({ "prompt": text }))
    }

    pub(crate) fn begin(&mut self, tool: &str, input: Value) -> Vec<String> {
        self.calls += 1;
        self.call = json!({ "tool_name": tool, "tool_input": input });
        if self.host != "copilot" {
            self.call["tool_use_id"] = json!(format!("call_{}", self.calls));
        }
        self.send("PreToolUse", self.call.clone())
    }

    pub(crate) fn end(&mut self, status: i32, output: &str) -> Vec<String> {
        let (mut fields, mut event) = (self.call.clone(), "PostToolUse");
        match (self.host, status) {
            ("codex", _) => {
                let item = json!({ "type": "CommandExecution", "id": fields["tool_use_id"], "exit_code": status });
                self.transcribe(json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } }));
                fields["tool_response"] = json!(output);
            }
            ("claude", 0) => {
                fields["tool_response"] =
                    json!({ "stdout": output, "stderr": "", "interrupted": false })
            }
            ("claude", _) => {
                (event, fields["error"]) =
                    ("PostToolUseFailure", json!(format!("Exit code {status}\n{output}")))
            }
            _ => {
                let text = format!("{output}\n<shellId: 1 completed with exit code {status}>");
                fields["tool_result"] =
                    json!({ "result_type": "success", "text_result_for_llm": text });
            }
        }
        self.send(event, fields)
    }

    /// The call returns while its command goes on. Codex says nothing of that.
    pub(crate) fn detach(&mut self) -> Vec<String> {
        self.job = self.call.clone();
        let mut fields = self.call.clone();
        match self.host {
            "codex" => return Vec::new(),
            "claude" => {
                fields["tool_response"] =
                    json!({ "stdout": "", "interrupted": false, "backgroundTaskId": "b7" })
            }
            _ => {
                fields["tool_result"] = json!({ "text_result_for_llm": "<command started in background with shellId: 7>" })
            }
        }
        self.send("PostToolUse", fields)
    }

    pub(crate) fn end_job(&mut self, status: i32) -> Vec<String> {
        self.call = self.job.clone();
        let prompt = match self.host {
            "codex" => return self.end(status, ""),
            "claude" => format!(
                "<task-notification>\n<task-id>b7</task-id>\n<summary>It ended (exit code {status})</summary>"
            ),
            _ if status == 0 => "<system_notification>\nShell command \"x\" (shellId: 7) has completed successfully.".into(),
 _ => format!("<system_notification>\nShell command \"x\" (shellId: 7) has exited with exit code {status}."
            ),
        };
        self.send("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    pub(crate) fn edit(&mut self, name: &str) -> Vec<String> {
        let path = self.home.path("p").join(name);
        let effects = match self.host { "codex" => self.begin("apply_patch", json!({ "command": format!("*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch") })),
            "claude" => self.begin("Write", json!({ "file_path": path, "content": "x" })),
            _ => self.begin("Write", json!({ "path": path, "file_text": "x" })),
        };
        if !effects.is_empty() {
            return effects;
        }
        self.home.write(&format!("p/{name}"), "x");
        self.end(0, "")
    }

    pub(crate) fn stop(&mut self, reply: &str) -> Vec<String> {
        // The flag is always false, as a host once had it, so only the hook's own count can end a loop.
        let mut fields = json!({ "stop_hook_active": false, "background_tasks": vec![0; self.background_tasks] });
        if self.host == "copilot" {
            self.transcribe(json!({ "type": "session.usage_record", "data": { "usage": { "isByok": self.is_byok } } }));
            self.transcribe(json!({ "type": "assistant.message", "timestamp": self.now, "data": { "content": reply } }));
        } else {
            fields["last_assistant_message"] = json!(reply);
        }
        let effects = self.send("Stop", fields);
        if let ("copilot", Some(reason)) =
            (self.host, effects.iter().find_map(|it| it.strip_prefix("sent back: ")))
        {
            assert!(self.send("UserPromptSubmit", json!({ "prompt": reason })).is_empty());
        }
        effects
    }
}
