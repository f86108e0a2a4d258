//! Skills, folders and receipts.

use std::process::Command;

use serde_json::{Value, json};

use crate::home::{Home, STATE, assert_same};
use crate::project::{BRIEF, repository};
use crate::{BELL, CLAUDE, CODEX, COPILOT, SKILL};

#[test]
fn every_file_of_every_skill_is_installed() {
    let home = Home::new(&[]);
    home.brief("install claude", 0);
    let mut diff = Command::new("diff");
    diff.arg("-r").arg(repository().join("skills")).arg(home.path(".claude/skills"));
    assert!(diff.status().unwrap().success());
}

#[test]
fn uninstall_removes_the_folders_that_install_made_and_no_others() {
    for scope in ["user", "project"] {
        let home = Home::new(&[]);
        for folder in [
            ".codex/skills/outcome-brief/agents",
            ".codex/skills/outcome-brief/references",
            ".codex/skills/session-checkpoint/agents",
            ".codex/skills/session-checkpoint/references",
            "work/.github/hooks",
        ] {
            std::fs::create_dir_all(home.path(folder)).unwrap();
        }
        let before = home.tree();
        for command in ["install", "install", "uninstall"] {
            for host in ["codex", "claude", "copilot"] {
                home.brief(&format!("{command} {host} --scope {scope}"), 0);
            }
        }
        assert_same(&home.tree(), &before);
        assert_eq!(home.path(STATE).join("installs").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_dry_run_reports_what_a_real_one_does_and_writes_nothing() {
    let home = Home::new(&[]);
    let actions = |report: &Value| -> Vec<Value> {
        let operations = report["operations"].as_array().unwrap().iter();
        operations.map(|it| json!([it["action"], it["path"]])).collect()
    };
    for (command, action) in
        [("install", "merge"), ("install", "unchanged"), ("uninstall", "remove")]
    {
        let before = home.whole_tree();
        let planned = home.brief(&format!("{command} all --json --dry-run"), 0).json();
        assert_same(&home.whole_tree(), &before);
        let done = home.brief(&format!("{command} all --json"), 0).json();
        for (index, (host, file)) in
            [("codex", CODEX), ("claude", CLAUDE), ("copilot", COPILOT)].into_iter().enumerate()
        {
            let (planned, done) = (&planned[index], &done[index]);
            let summary =
                json!([done["runtime"], done["scope"], planned["dry_run"], done["dry_run"]]);
            assert_eq!(summary, json!([host, "user", true, false]));
            assert_eq!(actions(planned), actions(done));
            assert!(actions(done).contains(&json!([action, home.real(file)])), "{done:#}");
        }
    }
}

#[test]
fn variables_move_the_hosts_homes() {
    let mut home = Home::new(&[]);
    for name in ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "COPILOT_HOME"] {
        home.0.variables.push((name, format!("../{name}")));
    }
    home.brief("install all", 0);
    for file in [
        "CODEX_HOME/hooks.json",
        "CLAUDE_CONFIG_DIR/settings.json",
        "COPILOT_HOME/hooks/brief.json",
    ] {
        assert!(home.read(file).contains("brief-hook"), "{file}");
    }
    home.brief("doctor", 0);
}

#[test]
fn whatever_is_in_the_way_is_found_before_any_write() {
    type Obstacle = fn(&Home);
    let cases: [(Obstacle, &str); 8] = [
        (|it| it.write(SKILL, "Mine."), "SKILL.md` exists, and differs from ours"),
        (|it| it.write(".copilot/hooks", ""), "hooks` is a file, where a folder is needed"),
        (|it| it.write(".local/state/brief/installs", ""), "installs` is a file"),
        (|it| it.write(".claude/settings.json/a", ""), "settings.json` is not a regular file"),
        (|it| it.link(CLAUDE, "/dev/null"), "settings.json` is not a regular file"),
        (|it| it.link(CLAUDE, "gone"), "settings.json` is a link to nothing"),
        (|it| it.link(".claude/skills", "gone"), "skills` is a link to nothing"),
        (
            |it| {
                it.write(CLAUDE, BELL);
                it.chmod(CLAUDE, 0o444);
            },
            "settings.json` is read-only",
        ),
    ];
    for (obstruct, words) in cases {
        let home = Home::new(&[]);
        obstruct(&home);
        home.refuses("install all", 3, words);
    }
}

#[test]
fn a_write_that_fails_halfway_undoes_the_hosts_before_it() {
    let large = json!({ "description": "x".repeat(1 << 20) }).to_string();
    let home = Home::new(&[(CODEX, "{}"), (COPILOT, &large)]);
    let before = home.whole_tree();
    let command = format!("trap '' XFSZ; ulimit -f 200; exec '{BRIEF}' install all");
    let run = home.shell("work", &json!(command), "");
    assert!(run.status == 1 && run.stderr.contains("nothing was changed"), "{}", run.stderr);
    assert_same(&home.whole_tree(), &before);
}

#[test]
fn installers_that_run_at_once_take_turns() {
    let home = Home::new(&[(CLAUDE, BELL)]);
    let before = home.tree();
    std::thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| home.brief("install all", 0))))
    });
    home.brief("uninstall all", 0);
    assert_same(&home.tree(), &before);
}

#[test]
fn an_edited_skill_is_kept_until_forced() {
    let home = Home::new(&[]);
    home.brief("install claude", 0);
    home.write(SKILL, "Mine.");
    assert!(home.brief("install claude", 0).stdout.contains("warning: kept your edits"));
    home.diagnoses("claude", "skills", "WARN", "was edited");
    assert!(home.brief("uninstall claude", 0).stdout.contains("warning: kept"));
    assert_eq!(home.read(SKILL), "Mine.");

    let before = home.tree();
    home.brief("install claude --force", 0);
    home.diagnoses("claude", "skills", "PASS", "");
    home.brief("uninstall claude", 0);
    assert_same(&home.tree(), &before);
}

#[test]
fn skills_stay_while_another_host_uses_them() {
    let shared = "work/.agents/skills/outcome-brief/SKILL.md";
    let home = Home::new(&[(shared, "Mine.")]);
    home.link("work/.claude/skills", "../.agents/skills");
    let before = home.tree();
    home.brief("install all --scope project --force", 0);
    let installed = home.tree();
    home.brief("uninstall all --scope project", 0);
    assert_same(&home.tree(), &before);

    home.brief("install all --scope project --force", 0);
    assert_same(&home.tree(), &installed);
    for host in ["codex", "copilot", "claude"] {
        assert!(home.read(shared).contains("Outcome Brief"));
        home.brief(&format!("uninstall {host} --scope project"), 0);
    }
    assert_same(&home.tree(), &before);
}

#[test]
fn uninstalling_nothing_warns_and_changes_nothing() {
    let home = Home::new(&[(CLAUDE, BELL), (SKILL, "Mine.")]);
    let before = home.whole_tree();
    let report = home.brief("uninstall claude --json", 0).json();
    assert_eq!(report["warnings"], json!(["brief is not installed there"]));
    assert_same(&home.whole_tree(), &before);
}

/// An install of the first release, whose skill has changed since.
fn first_release(home: &Home) {
    let stored = |name| {
        let text = std::fs::read_to_string(repository().join("tests/stored/1").join(name));
        text.unwrap().replace("/home/user/", &home.real(""))
    };
    let path = home.brief("install claude --json", 0).json()["receipt"].take();
    let path = path.as_str().unwrap();
    home.write(path, stored("receipt.json"));
    home.write(CLAUDE, stored("settings.json"));
    home.write(SKILL, "An old skill.\n");
    home.remove(".claude/skills/supervised-work");
    home.write(home.json(path)["hook_file"]["original"].as_str().unwrap(), "{ }");
}

#[test]
fn a_receipt_of_the_first_format_still_opens() {
    for upgrades in [false, true] {
        let home = Home::new(&[(CLAUDE, "{ }")]);
        let before = home.tree();
        first_release(&home);
        if upgrades {
            home.diagnoses("claude", "skills", "FAIL", "supervised-work/SKILL.md` is missing");
            home.brief("install claude", 0);
            home.diagnoses("claude", "skills", "PASS", "");
        }
        home.brief("uninstall claude", 0);
        assert_same(&home.tree(), &before);
    }
}

#[test]
fn a_skill_of_another_version_is_not_taken_for_an_edit() {
    let home = Home::new(&[]);
    let report = home.brief("install claude --json", 0).json();
    home.write(SKILL, "An old skill.");
    home.edit_json(report["receipt"].as_str().unwrap(), |it| {
        it["files"][0]["sha256"] = json!(brief_db::digest("An old skill."));
    });
    home.diagnoses("claude", "skills", "WARN", "SKILL.md` is from another version");
}

#[test]
fn a_later_receipt_is_refused_and_a_damaged_one_replaced() {
    let home = Home::new(&[]);
    let report = home.brief("install claude --json", 0).json();
    let receipt = report["receipt"].as_str().unwrap();
    home.edit_json(receipt, |it| it["schema_version"] = json!(2));
    home.refuses("uninstall claude", 3, "was written by a later brief");
    home.write(receipt, "{");
    home.diagnoses("claude", "receipt", "WARN", "damaged");
    home.brief("install claude", 0);
    home.diagnoses("claude", "receipt", "PASS", "");
}
