//! The faults that `doctor` finds.

use serde_json::json;

use crate::home::{Home, assert_same};
use crate::{CLAUDE, CODEX, COPILOT, SKILL};

#[test]
fn a_sound_install_passes_and_is_left_alone() {
    let home = Home::new(&[]);
    home.diagnoses("claude", "receipt", "FAIL", "brief install claude");
    home.brief("install all", 0);
    home.script("bin/claude", "echo > \"$HOME/started\"");
    let before = home.whole_tree();
    let report = home.brief("doctor --probe --json", 0).json();
    let summary = report.as_array().unwrap().iter().map(|it| json!([it["runtime"], it["status"]]));
    let expected = json!([["codex", "WARN"], ["claude", "PASS"], ["copilot", "WARN"]]);
    assert_eq!(summary.collect::<serde_json::Value>(), expected, "{report:#}");
    home.diagnoses("claude --probe", "synthetic hook", "PASS", "PreCompact, Stop");
    assert_same(&home.whole_tree(), &before);
}

const HOOK: &str = "bin/brief-hook";
const OFF: &str = r#"{"disableAllHooks": true}"#;

type Damage = fn(&Home);

/// The damage to a user's install, a host, and then its check, status and words.
#[rustfmt::skip]
const FAULTS: &[(Damage, &str, &str, &str, &str)] = &[
    (|it| it.remove(HOOK), "claude", "runtime bundle", "FAIL", "does not run"),
    (|it| it.script(HOOK, "echo brief-hook 0.0.1"), "claude", "runtime bundle", "WARN", "is 0.0.1"),
    (|it| it.script(HOOK, "echo hello"), "claude", "runtime bundle", "FAIL", "some other program"),
    (|it| it.script(HOOK, "exit 1"), "codex", "synthetic hook", "FAIL", "did not answer"),
    (|it| it.script(HOOK, "echo {}"), "copilot", "synthetic hook", "FAIL", "stored no session"),
    (|it| it.script(HOOK, "echo oops >&2"), "claude", "synthetic hook", "FAIL", "oops"),
    (|it| it.remove(SKILL), "claude", "skills", "FAIL", "is missing"),
    (|it| it.write(CLAUDE, "not json brief-hook"), "claude", "hook configuration", "FAIL", "settings.json:1:1"),
    (|it| it.write(CLAUDE, "{}"), "claude", "hook configuration", "FAIL", "no hooks of ours"),
    (|it| it.edit(CODEX, "\"Stop\"", "\"stop\""), "codex", "hook configuration", "FAIL", "no hook of ours for Stop"),
    (|it| it.edit(COPILOT, ": 10", ": 1"), "copilot", "hook configuration", "FAIL", "`timeoutSec` of SessionStart"),
    (|it| it.edit(CLAUDE, "\"hooks\": [", "\"matcher\": \"resume\", \"hooks\": ["), "claude", "hook configuration", "FAIL", "hides some of SessionStart"),
    (|it| it.edit(CLAUDE, "{", "{\"disableAllHooks\": true,"), "claude", "hooks enabled", "FAIL", "disableAllHooks"),
    (|it| it.write("work/.claude/settings.local.json", OFF), "claude", "hooks enabled", "FAIL", "settings.local.json"),
    (|it| it.write("work/.claude/settings.json", OFF), "copilot", "hooks enabled", "FAIL", ".claude/settings.json"),
    (|it| it.write("work/.github/copilot/settings.json", OFF), "copilot", "hooks enabled", "FAIL", "copilot/settings.json"),
    (|it| it.write("work/.github/copilot/settings.json", OFF), "claude", "hooks enabled", "PASS", ""),
    (|it| it.write(".codex/config.toml", "features.hooks = false"), "codex", "hooks enabled", "FAIL", "config.toml"),
    (|it| it.write(".codex/config.toml", "features.hooks = true"), "codex", "hooks enabled", "PASS", ""),
    (|it| it.write("work/.briefspec.toml", "[outcome]\npolicy = 'enforced'"), "codex", "settings", "WARN", ".briefspec.toml:2:10"),
    (|it| it.write("work/brief.toml", "[outcome"), "codex", "settings", "FAIL", "brief.toml:1:"),
    (|it| it.write(".local/state/brief/config.toml", "[outcom]"), "codex", "settings", "WARN", "config.toml:1:2"),
    (|it| it.write(".claude/briefspec/briefspec.pyz", ""), "claude", "older tools", "WARN", "briefspec uninstall claude --scope user"),
    (|it| it.write("work/.github/hooks/briefspec.json", "python3 briefspec.pyz"), "copilot", "older tools", "WARN", "--scope project"),
    (|it| it.write("work/.codex/hooks.json", "Codex-SpecPilot/hooks/a.py"), "codex", "older tools", "WARN", "SpecPilot"),
    (|it| it.write(".codex/hooks.json.specpilot-backup-1", ""), "codex", "older tools", "WARN", "SpecPilot"),
    (|it| it.write("work/.project_wiki/specpilot_manifest.json", ""), "codex", "older tools", "WARN", "SpecPilot"),
];

#[test]
fn each_fault_is_found() {
    for (damage, host, check, status, words) in FAULTS {
        let home = Home::new(&[]);
        home.brief(&format!("install {host}"), 0);
        damage(&home);
        home.diagnoses(host, check, status, words);
    }
}

#[test]
fn nothing_that_a_repository_holds_is_run() {
    let mut home = Home::new(&[]);
    home.brief("install claude --scope project", 0);
    home.edit("work/.claude/settings.json", "command -v", "echo > $HOME/ran; command -v");
    home.diagnoses("claude --probe", "hook configuration", "FAIL", "`command` of SessionStart");

    home.brief("install claude --scope project", 0);
    home.remove(HOOK);
    home.script("work/brief-hook", "echo > \"$HOME/ran\"");
    home.0.variables.push(("PATH", ".".into()));
    home.diagnoses("claude --probe", "runtime bundle", "FAIL", "is not found");
    assert!(!home.path("ran").exists());
}

/// As Codex 0.177.4 reported them for a project's hooks. If one changes, so has a command, and
/// every user must trust it again.
const CODEX_HASHES: [(&str, &str); 6] = [
    ("session_start", "49384325ea62ac85d2cd910123f2c686013c777f8447269e581d8710e5960f5c"),
    ("user_prompt_submit", "a3e4cf14d277c0339adf8b3af11a2a88678651bbf30e92ea9fee392007cf4f4e"),
    ("pre_tool_use", "26c783407414c00bd3601c7d32315dc50546b7aeb57a0326db75f24de560d8d7"),
    ("post_tool_use", "b387d4d0f312b22e1629f1e6369a5f4db798e5e9801e14a5bd7bc1e340a64d9e"),
    ("pre_compact", "6fa713c8cb0184f6f95a0ff932ca3c3f34654dc1a8b962cf0a959eb75ca781ec"),
    ("stop", "6797217d15c9894f4339d1e452f2aef6eb22746e6bae669992f23098e15dc150"),
];

#[test]
fn codex_must_trust_the_project_and_each_hook_where_it_stands() {
    let (home, config) = (Home::new(&[]), ".codex/config.toml");
    assert!(home.brief("install codex --scope project", 0).stdout.contains("next: run `/hooks`"));
    assert!(!home.path(config).exists());
    home.diagnoses("codex", "hook trust", "WARN", "trust the folder");

    let file = home.real("work/.codex/hooks.json");
    let hooks = CODEX_HASHES.map(|(event, hash)| {
        format!("[hooks.state.'{file}:{event}:0:0']\ntrusted_hash = 'sha256:{hash}'\n")
    });
    let trusted =
        format!("[projects.'{}']\ntrust_level = 'trusted'\n{}", home.real("work"), hooks.concat());
    for (old, new, status, words) in [
        ("", "", "PASS", ""),
        ("'trusted'", "'untrusted'", "WARN", "trust the folder"),
        (":stop:0:0", ":stop:1:0", "WARN", "for Stop"),
        (":stop:0:0']", ":stop:0:0']\nenabled = false", "WARN", "for Stop"),
        ("sha256:4", "sha256:5", "WARN", "for SessionStart\""),
    ] {
        home.write(config, trusted.replace(old, new));
        home.diagnoses("codex", "hook trust", status, words);
    }
}
