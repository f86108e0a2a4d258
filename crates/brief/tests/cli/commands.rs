use serde_json::json;

use crate::{Project, repository};

fn reply(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/handoff").join(name)).unwrap()
}

#[test]
fn validate_reads_a_file_or_standard_input() {
    let project = Project::new(&[("reply.txt", &reply("done.md"))]);
    let verdict = |arguments: &[&str], input: &str| {
        let run = project.run_in("", &[&["validate"], arguments].concat(), input);
        (run.status, run.stdout)
    };
    let (valid, invalid) = ((0, "VALID\n".to_owned()), (1, "INVALID\n".to_owned()));
    assert_eq!(verdict(&["outcome", "reply.txt"], ""), valid);
    assert_eq!(verdict(&["checkpoint", "reply.txt"], ""), invalid);
    assert_eq!(verdict(&["auto", "absent.md"], ""), invalid);
    assert_eq!(verdict(&["auto"], &reply("orient.md")), valid);
    assert_eq!(verdict(&["auto", "-", "--mode", "teach"], &reply("orient.md")), invalid);
    assert_eq!(verdict(&["recap"], "").0, 2);
}

#[test]
fn validate_always_prints_its_json() {
    let validate =
        |input: &str| Project::new(&[]).run_in("", &["validate", "auto", "--json"], input);
    let data = json!({
        "Status": "DONE", "Outcome": "Invoice totals round to whole cents.", "Human action": "None",
        "Proof": ["[direct/pass] `cargo test -p ledger` → 41 passed"], "Gaps": ["None"], "Next": ["None"], "Open": ["None"],
    });
    let expected = json!({ "data": data, "diagnostics": [], "errors": [], "kind": "outcome-brief", "valid": true, "warnings": [] });
    assert_eq!(validate(&reply("done.md")).json(), expected);
    let run = validate("Done!");
    assert_eq!(
        (run.status, &run.json()["valid"], run.places()),
        (1, &json!(false), vec!["<stdin>:1:1 E701".to_owned()])
    );
    assert_eq!(run.json()["errors"][0], run.json()["diagnostics"][0]["message"]);
}

#[test]
fn init_makes_a_project_that_checks_and_overwrites_nothing() {
    let project = Project::new(&[("old/README.md", "Mine.")]);
    for folder in ["my agent's", "old"] {
        assert_eq!(project.run(&["init", folder]).status, 0);
        let run = project.run_in(folder, &["check", "task.brief"], "");
        assert_eq!((run.status, &*run.stderr), (0, ""));
    }
    project.write("old/task.brief", "Mine too.");
    assert_eq!(project.run_in("old", &["init"], "").status, 3);
    let read = |name| std::fs::read_to_string(project.path(name)).unwrap();
    assert_eq!([read("old/README.md"), read("old/task.brief")], ["Mine.", "Mine too."]);
}

#[test]
fn explain_takes_a_code_in_any_case() {
    let project = Project::new(&[]);
    assert!(
        project.run(&["explain", "e103"]).stdout.starts_with("E103: Skill not in `uses` (error)\n")
    );
    assert!(project.run(&["explain"]).stdout.contains("\n  W410  Unused result\n"));
    assert_eq!(project.run(&["explain", "E999"]).status, 1);
}

#[test]
fn the_page_of_diagnostics_is_current() {
    let page = std::fs::read_to_string(repository().join("docs/diagnostics.md")).unwrap();
    let printed = Project::new(&[]).run(&["explain", "--all"]).stdout;
    assert!(page == printed, "run `cargo run -- explain --all > docs/diagnostics.md`");
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Project::new(&[]).run(&["completions", shell]).stdout;
        assert!(script.contains("validate") && script.contains("allow-missing-skills"), "{shell}");
    }
}
