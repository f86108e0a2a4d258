//! The guard's verdicts on the labelled commands in `tests/guard/`, and `guard explain`.

use serde_json::{Value, json};

use crate::agent::{Agent, HOSTS};
use crate::project::repository;

const SYNC: &str = "- Mode: github-sync\n- GitHub account: octo\n- Auth method: gh\n- Credentials: available\n\
    - Repository: octo/ledger\n- Repository creation policy: existing\n- Visibility: private\n- Marker nodes: each phase\n\
    - Allowed automatic operations: commit, push, pull request";
pub(crate) const SPEC: &str = "p/.project_wiki/PROJECT_SPEC.md";

/// Makes the agent's repository the one that `tests/guard/README.md` describes.
pub(crate) fn supervise(agent: &Agent, syncs: bool) {
    let spec = std::fs::read_to_string(repository().join("tests/guard/PROJECT_SPEC.md")).unwrap();
    agent.home.write(SPEC, if syncs { spec.replace("- Mode: local-only.", SYNC) } else { spec });
    agent.git("rm -qr old.rs src/b.rs app");
    agent.home.write("p/.gitignore", "target/\n.env\n");
    for name in [
        ".env",
        "brief.toml",
        "src/generated/api.rs",
        "deploy/prod.yml",
        ".claude/settings.json",
        ".codex/hooks.json",
    ] {
        agent.home.write(&format!("p/{name}"), "\n");
    }
    ["docs", "tests", "target"]
        .iter()
        .for_each(|name| std::fs::create_dir(agent.home.path("p").join(name)).unwrap());
    #[cfg(unix)]
    std::os::unix::fs::symlink("../deploy", agent.home.path("p/src/to-deploy")).unwrap();
    for words in ["add .", "commit -qm spec", "branch -M main"] {
        agent.git(words);
    }
    for words in [
        "remote add origin git@github.com:octo/ledger.git",
        "remote add upstream https://github.com/other/ledger.git",
        "tag v1.0.0",
    ] {
        syncs.then(|| agent.git(words));
    }
}

/// Each case goes to the hook as one of the hosts in turn.
fn check(name: &str, syncs: bool) {
    let mut agents = HOSTS.map(Agent::new);
    agents.iter().for_each(|agent| supervise(agent, syncs));
    let text = std::fs::read_to_string(repository().join("tests/guard").join(name)).unwrap();
    let wrong = text.lines().enumerate().filter_map(|(index, line)| {
        let (case, agent): (Value, _) =
            (serde_json::from_str(line).unwrap(), &mut agents[index % HOSTS.len()]);
        agent.folder = format!("p/{}", case["cwd"].as_str().unwrap());
        let effects = agent.begin("Bash", json!({ "command": case["command"] }));
        let is_right = effects.is_empty() == (case["expect"] == "allow");
        // A case that is listed as missed must still be, so that the published rates stay true.
        (is_right == (case["missed"] == true)).then(|| format!("{line}\n  {effects:?}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(text.lines().count() > 50 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[cfg_attr(not(unix), ignore = "the cases need Unix paths and links")]
fn labelled_commands() {
    check("commands.jsonl", false);
    check("local.jsonl", false);
    check("sync.jsonl", true);
}

#[test]
fn explain_shows_the_reading_and_the_verdict() {
    let agent = Agent::new("claude");
    let explain = |more: &[&str]| {
        agent.home.run_in(
            "p/src",
            &[&["guard", "explain", "cd .. && echo 'a b' > deploy/x; git push"], more].concat(),
            "",
        )
    };
    assert!(explain(&[]).status == 0 && explain(&[]).stdout.contains("ALLOWED, since there is no"));
    supervise(&agent, true);
    let shown = "runs    cd ..\nruns    echo \"a b\"\nruns    git push\nwrites  ../deploy/x\nremote  push in octo/ledger\n\
        DENIED  [protected-scope] `deploy/x` is in the Protected Scope, under `deploy` (.project_wiki/PROJECT_SPEC.md:33). \
        You may read it. If the task needs it changed, stop and ask the user.\n";
    assert_eq!((explain(&[]).status, &*explain(&[]).stdout), (1, shown));
    let report = explain(&["--json"]).json();
    assert_eq!(
        json!([report["verdict"], report["rule"], report["line"]]),
        json!(["deny", "protected-scope", 33])
    );
}

#[test]
fn a_denial_is_in_the_audit_once_and_without_the_command() {
    let mut agent = Agent::new("claude");
    supervise(&agent, false);
    agent.registrations.push("project");
    assert_eq!(agent.begin("Bash", json!({ "command": "echo zebra > .env" })).len(), 2);
    let run = agent.home.run_in("p/src", &["audit", "--json", "--fail-on-deny"], "");
    assert_eq!(
        json!([run.status, run.json()["summary"]["refused"], run.json()["calls"][0]["rule"]]),
        json!([1, 1, "protected-scope"])
    );
    let table = agent.home.run_in("p", &["audit"], "").stdout;
    assert!(
        table.contains("REFUSED")
            && table.contains("`.env` is in the Protected Scope")
            && !run.stdout.contains("zebra"),
        "{table}"
    );
}

#[test]
fn a_denial_needs_no_state_and_an_oversized_call_is_denied() {
    let mut agent = Agent::new("codex");
    let big = json!({ "command": format!("echo {}", "x".repeat(2 << 20)) });
    let payload = format!(
        r#"{{"cwd":{},"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{big}}}"#,
        json!(agent.home.path("p"))
    );
    assert_eq!(agent.raw(&[], payload.as_bytes()).stdout, "{}\n");
    supervise(&agent, false);
    agent.home.write(".local", "a file, so that there can be no state folder");
    assert!(agent.raw(&[], payload.as_bytes()).stdout.contains("[too-large]"));
    assert!(agent.edit("deploy/x")[0].starts_with("denied"));
}

#[test]
fn a_call_that_json_allows_and_the_hook_cannot_hold_is_denied() {
    let agent = Agent::new("claude");
    supervise(&agent, false);
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    for (value, rule) in [
        (nested(120), "[protected-scope]"),
        (nested(128), "[too-large]"),
        (nested(100_000), "[too-large]"),
        ("1e999".into(), "[too-large]"),
    ] {
        let payload = format!(
            r#"{{"cwd":{},"tool_name":"Write","tool_input":{{"file_path":"deploy/x","more":{value}}}}}"#,
            json!(agent.home.path("p"))
        );
        let run = agent.raw(&["--provider", "claude", "--event", "PreToolUse"], payload.as_bytes());
        assert!(run.stdout.contains(rule), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn another_windows_edit_is_no_breach() {
    let mut agent = Agent::new("claude");
    supervise(&agent, false);
    agent.prompt("Go.");
    let other = |agent: &Agent, event| {
        let fields = json!({ "session_id": "other", "tool_name": "Bash", "tool_input": { "command": "./gen" }, "tool_use_id": "1" });
        agent.raw(&[], agent.payload(event, fields).to_string().as_bytes());
        agent.tick();
    };
    agent.begin("Bash", json!({ "command": "cargo test" }));
    agent.tick();
    other(&agent, "PreToolUse");
    agent.home.write("p/deploy/prod.yml", "theirs");
    other(&agent, "PostToolUse");
    agent.home.write("p/.env", "mine");
    agent.end(0, "");
    let effects = agent.stop("Done.");
    assert!(effects[0].contains(".env changed") && !effects[0].contains("prod.yml"), "{effects:?}");
}

#[cfg(unix)]
#[test]
fn a_turn_stored_in_this_format_goes_on() {
    let mut agent = Agent::new("claude");
    supervise(&agent, false);
    agent.prompt("Go.");
    for name in ["watch.json", "baseline.json"] {
        let text = std::fs::read_to_string(repository().join("tests/stored/1").join(name)).unwrap();
        let root = agent.home.path("p").canonicalize().unwrap();
        std::fs::write(agent.session_file(name), text.replace("ROOT", root.to_str().unwrap()))
            .unwrap();
    }
    assert!(agent.begin("Bash", json!({ "command": "./gen.sh > .env" })).is_empty());
    agent.home.write("p/deploy/gone.yml", "");
    agent.end(0, "");
    assert!(agent.stop("Done.")[0].contains("deploy/gone.yml changed"));
}
