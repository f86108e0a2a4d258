//! Calls to shell scripts that stand in for the hosts.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;

const PATIENCE: Duration = Duration::from_secs(30);

/// A preamble and then an answer, as each host prints them.
fn events(host: Host) -> [&'static str; 2] {
    match host {
        Host::Claude => [
            r#"{"type":"assistant","message":{"content":[{"type":"text","text":"I will look."}]}}"#,
            r#"{"type":"result","is_error":false,"result":"Yes."}"#,
        ],
        Host::Codex => [
            r#"{"type":"item.completed","item":{"type":"agent_message","text":"I will look."}}"#,
            r#"{"type":"item.completed","item":{"type":"agent_message","text":"Yes."}}
               {"type":"turn.completed"}"#,
        ],
        Host::Copilot => [
            r#"{"type":"assistant.message","data":{"content":"I will look.","toolRequests":[{}]}}"#,
            r#"{"type":"assistant.message","data":{"content":"Yes.","toolRequests":[]}}"#,
        ],
    }
}

/// A folder with `bin` and `project`.
struct Machine(TempDir);

impl Machine {
    fn new() -> Machine {
        let machine = Machine(tempfile::tempdir().unwrap());
        for folder in ["bin", "project/bin"] {
            fs::create_dir_all(machine.path(folder)).unwrap();
        }
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A shell writes it: a file that this process had open could still be busy in another test's fork.
    fn program(&self, name: &str, text: &str) {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"printf %s "$1" > "$0" && chmod +x "$0""#]).arg(self.path(name));
        assert!(shell.arg(text).status().unwrap().success());
    }

    fn find(&self, host: Host, path: &str) -> Option<HostModel> {
        let path = path.replace('~', self.0.path().to_str().unwrap());
        let model = HostModel::find_on(path.as_ref(), host, &self.path("project"))?;
        Some(HostModel { host_home: Some(self.path("home")), ..model })
    }

    /// A host with one MCP server. In `body`, `$M` is this folder.
    fn host(&self, host: Host, body: &str) -> HostModel {
        let list = match host {
            Host::Codex => r#"[{"name":"a.b"}]"#,
            _ => r#"{"mcpServers":{"a.b":{}}}"#,
        };
        let start = format!("#!/bin/sh\nM='{}'; PATH=/usr/bin:/bin", self.0.path().display());
        let text = format!("{start}\n[ $1 = mcp ] && echo '[notice]\n{list}' && exit\n{body}\n");
        self.program(&format!("bin/{}", host.name()), &text);
        self.find(host, "~/bin").unwrap()
    }
}

#[test]
fn the_question_goes_on_the_input_and_the_last_message_comes_back() {
    let question = format!("--help {}", "é".repeat(100_000));
    for (host, switches) in [
        (Host::Claude, ["--safe-mode", "--tools=", "--no-session-persistence"]),
        (Host::Codex, ["--disable=hooks", r#"mcp_servers={"a.b"={enabled=false}}"#, "--ephemeral"]),
        (Host::Copilot, ["--trust-folder", "--available-tools=none", "--disable-mcp-server=a.b"]),
    ] {
        let machine = Machine::new();
        let record = r#"cat > $M/input; printf '%s\n' "$@" > $M/arguments; pwd > $M/folder
            echo $BRIEF_MODEL_CALL $(ls -ld . | cut -c1-10) $(cat .github/*/*) > $M/setting"#;
        let model = machine.host(host, &format!("{record}; echo '{}'", events(host).join("\n")));
        assert_eq!(model.ask(&question, PATIENCE).unwrap(), "Yes.");
        assert!(machine.read("input") == question);
        let arguments = machine.read("arguments");
        assert!(switches.iter().all(|it| arguments.lines().any(|line| line == *it)), "{arguments}");
        assert!(!arguments.contains('é'));
        assert_eq!(machine.read("setting"), "1 drwx------ {\"disableAllHooks\":true}\n");
        assert!(!Path::new(machine.read("folder").trim()).exists());

        model.ask("/clear", PATIENCE).unwrap();
        assert_eq!(machine.read("input"), "Question:\n/clear");
    }
}

#[test]
fn a_preamble_is_no_answer() {
    for host in Host::ALL {
        let machine = Machine::new();
        let error = machine.host(host, &format!("echo '{}'", events(host)[0])).ask("?", PATIENCE);
        assert_eq!(error.unwrap_err().to_string(), format!("`{}` gave no answer", host.name()));
    }
}

#[test]
fn a_failure_is_explained_without_the_hosts_words() {
    let failed = |cause| format!("failed (exit status: 1); {cause}");
    for (body, reason) in [
        ("echo 'key sk-123' >&2; exit 1", failed("run it yourself to see why")),
        (
            r#"echo '{"type":"result","is_error":true,"result":"Invalid API key sk-123"}'; exit 1"#,
            failed("it seems not to be logged in"),
        ),
        (r#"echo '{"type":"result","is_error":true,"result":"sk-123"}'"#, "gave no answer".into()),
        ("yes", "printed too much".into()),
    ] {
        let error = Machine::new().host(Host::Claude, body).ask("?", PATIENCE).unwrap_err();
        assert_eq!(error.to_string(), format!("`claude` {reason}"));
    }
}

#[test]
fn the_deadline_ends_all_that_was_started_and_leaves_no_session() {
    let machine = Machine::new();
    let body = r#"S=$M/home/session-state; mkdir -p $S/call $S/users
        echo "cwd: $(pwd)" > $S/call/workspace.yaml
        printf 'cwd: /work\nname: %s\n' "$(pwd)" > $S/users/workspace.yaml
        trap '' TERM; (while sleep 0.02; do echo >> $M/beats; done) & wait"#;
    let (model, start) = (machine.host(Host::Copilot, body), Instant::now());
    let error = model.ask("?", Duration::from_secs(2)).unwrap_err();
    assert!(start.elapsed() < Duration::from_secs(10));
    assert_eq!(error.to_string(), "`copilot` gave no answer within 2s");
    let [before, after] = [100, 300].map(|pause| {
        std::thread::sleep(Duration::from_millis(pause));
        machine.read("beats")
    });
    assert_eq!(before, after);
    let is_left = |name| machine.path("home/session-state").join(name).exists();
    assert_eq!(["call", "users"].map(is_left), [false, true]);
}

#[test]
fn a_process_that_keeps_the_output_open_does_not_hold_up_the_answer() {
    let machine = Machine::new();
    let linger = "(while [ -d $M ]; do sleep 0.1; done) &";
    let model = machine.host(Host::Claude, &format!("{linger} echo '{}'", events(Host::Claude)[1]));
    assert_eq!(model.ask("?", PATIENCE).unwrap(), "Yes.");
}

#[test]
fn no_program_of_the_project_is_started() {
    let machine = Machine::new();
    for folder in ["links", "node-links", "elsewhere"] {
        fs::create_dir(machine.path(folder)).unwrap();
    }
    for name in ["project/bin/claude", "project/bin/node", "elsewhere/claude"] {
        machine.program(name, "#!/bin/sh\nexit 1");
    }
    for (link, target) in [
        ("alias", "project"),
        ("project/out", "elsewhere"),
        ("links/claude", "project/bin/claude"),
        ("node-links/node", "project/bin/node"),
    ] {
        symlink(machine.path(target), machine.path(link)).unwrap();
    }
    let relative = format!("{}~/elsewhere", "../".repeat(32));
    let unsafe_path =
        format!(":.:{relative}:~/project/bin:~/alias/bin:~/alias/out:~/links:~/node-links");
    assert!(machine.find(Host::Claude, &unsafe_path).is_none());

    machine.program("bin/claude", "#!/usr/bin/env node\n");
    machine.program("bin/node", &format!("#!/bin/sh\necho '{}'", events(Host::Claude)[1]));
    let model = machine.find(Host::Claude, &format!("{unsafe_path}:~/bin")).unwrap();
    assert_eq!(model.ask("?", PATIENCE).unwrap(), "Yes.");
}
