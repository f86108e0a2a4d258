//! The commands that are registered.

use serde_json::{Value, json};

use crate::home::{Home, STATE, assert_same};
use crate::{CLAUDE, CODEX, COPILOT};

const PROJECT_FILES: [&str; 3] =
    ["work/.codex/hooks.json", "work/.claude/settings.json", "work/.github/hooks/brief.json"];

/// The POSIX command for `event` in each file.
fn commands(home: &Home, files: [&str; 3], event: &str) -> [Value; 3] {
    files.map(|file| {
        let first = home.json(file)["hooks"][event][0].take();
        first.get("bash").unwrap_or(&first["hooks"][0]["command"]).clone()
    })
}

#[test]
fn each_host_gets_its_own_shape() {
    let home = Home::new(&[]);
    home.brief("install all", 0);
    let program = home.real("bin/brief-hook");
    let arguments = |host| format!("'{program}' --provider {host} --event Stop --via user");
    let posix = |line| format!("{line} || cat >/dev/null; exit 0");
    let powershell = |line| format!("try {{ & {line} }} catch {{}}; exit 0");
    let (codex, claude) = (arguments("codex"), arguments("claude"));
    let copilot = arguments("copilot") + " --output-profile vscode";
    let expected = [
        json!([{ "hooks": [{
            "type": "command",
            "command": posix(&codex),
            "commandWindows": powershell(&codex),
            "timeout": 120,
        }] }]),
        json!([{ "hooks": [{ "type": "command", "command": posix(&claude), "timeout": 120 }] }]),
        json!([{
            "type": "command",
            "bash": posix(&copilot),
            "powershell": powershell(&copilot),
            "timeoutSec": 120,
        }]),
    ];
    let files = [CODEX, CLAUDE, COPILOT].map(|file| home.json(file));
    assert_eq!(files.each_ref().map(|it| &it["hooks"]["Stop"]), expected.each_ref());
    assert_eq!(files.each_ref().map(|it| it["hooks"].as_object().unwrap().len()), [6, 7, 7]);
    assert_eq!(files[2]["version"], 1);
}

#[test]
fn a_short_timeout_for_stops_is_found_and_mended() {
    for (host, file) in [("codex", CODEX), ("claude", CLAUDE), ("copilot", COPILOT)] {
        let home = Home::new(&[]);
        home.brief(&format!("install {host}"), 0);
        let current = home.read(file);
        assert_eq!(current.matches(": 120").count(), 1);
        home.edit(file, ": 120", ": 10");
        home.diagnoses(host, "hook configuration", "FAIL", "of Stop is 10, and should be 120");
        home.brief(&format!("install {host}"), 0);
        assert_eq!(home.read(file), current);
    }
}

#[test]
fn any_path_stays_text() {
    let folder = "Dev Tools/it's ‘é’ \"$HOME\" `a` \\ ;*";
    let home = Home::with_release(folder);
    home.brief("install all", 0);
    home.brief("doctor --probe", 0);
    let quoted =
        format!("& '{}/brief-hook' ", home.real("Dev Tools/it''s ‘‘é’’ \"$HOME\" `a` \\ ;*"));
    let powershell = &home.json(COPILOT)["hooks"]["Stop"][0]["powershell"];
    assert!(powershell.as_str().unwrap().contains(&quoted), "{powershell}");
}

#[test]
fn a_missing_or_broken_program_never_blocks_the_host() {
    let home = Home::new(&[]);
    home.brief("install all", 0);
    home.brief("install all --scope project", 0);
    for body in [Some("exit 2"), Some("kill -9 $$"), None] {
        match body {
            Some(body) => home.script("bin/brief-hook", body),
            None => home.remove("bin/brief-hook"),
        }
        for files in [[CODEX, CLAUDE, COPILOT], PROJECT_FILES] {
            for command in commands(&home, files, "PreToolUse") {
                // Were the input left unread, the writer would not get to its second command.
                let line = command.as_str().unwrap();
                let piped = format!("{{ cat /bin/sh /bin/sh && echo read >&2; }} | ({line})");
                let run = home.shell("work", &json!(piped), "");
                assert_eq!((run.status, &*run.stdout), (0, ""), "{command}");
                assert!(run.stderr.ends_with("read\n"), "{command}: {}", run.stderr);
                if body.is_none() && files == PROJECT_FILES {
                    assert_eq!(run.stderr, "read\n");
                }
            }
        }
    }
}

#[test]
fn a_projects_hooks_work_from_a_subfolder_outside_git() {
    let home = Home::new(&[("work/src/a/file", "")]);
    home.brief("install all --scope project", 0);
    let before = home.tree();
    for (index, command) in commands(&home, PROJECT_FILES, "SessionStart").iter().enumerate() {
        let cwd = home.real("work/src/a");
        let payload = json!({ "session_id": index.to_string(), "cwd": cwd, "source": "startup" });
        let answer = home.shell("work/src/a", command, &payload.to_string());
        assert!(answer.stdout.contains("additionalContext"), "{}{}", answer.stdout, answer.stderr);
    }
    assert!(home.path(STATE).join("sessions").exists());
    assert_same(&home.tree(), &before);
}

#[test]
fn a_release_without_its_hook_is_not_registered() {
    let home = Home::with_release("release");
    home.remove("release/brief-hook");
    let run = home.brief("install all", 1);
    assert!(run.stderr.contains("cannot find") && !home.path(".codex").exists(), "{}", run.stderr);
}
