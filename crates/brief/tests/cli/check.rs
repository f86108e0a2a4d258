use serde_json::json;

use crate::{MAIL, NO_GOAL, Project, SKILL, TASK, repository};

#[test]
fn the_example_project_has_no_problems() {
    let example = repository().join("examples/triage");
    for command in ["check", "ci"] {
        let run = Project::new(&[]).run_in(example.to_str().unwrap(), &[command], "");
        assert_eq!(
            (run.status, &*run.stdout, &*run.stderr),
            (0, "Checked 6 files with 1 task: no problems.\n", "")
        );
    }
}

#[test]
fn an_error_shows_its_place_its_cause_and_a_fix() {
    let task = TASK.replace("    step", "    forbids { func \"Mail.send\" }\n\n    step");
    let run = Project::new(&[(SKILL, MAIL), ("task.brief", &task)]).run(&["check", "task.brief"]);
    let expected = r#"error[E421]: `Mail.send` is forbidden in this task
  ┌─ task.brief:6:22
  │
4 │     forbids { func "Mail.send" }
  │               ---------------- forbidden here
5 │ 
6 │     step S { perform Mail.send("a") }
  │                      ^^^^^^^^^
  │
  = fix: remove the call, or the entry in `forbids`

"#;
    assert_eq!(
        (run.status, &*run.stderr, &*run.stdout),
        (1, expected, "Checked 2 files with 1 task: 1 error.\n")
    );
}

#[test]
fn the_report_has_its_pinned_shape() {
    let project =
        Project::new(&[("t.brief", "task A : TaskBrief {\n    goal = \"送信😀\" step S { x }\n}")]);
    let run = project.run(&["check", "./t.brief", "--report"]);
    let diagnostic = json!({
        "code": "W107", "column": 27, "file": "./t.brief", "hint": "declare it in `extras`, or bind it with `let`",
        "is_error": false, "line": 2, "message": "`x` is not defined", "span": { "end": 55, "start": 54 },
    });
    let expected = json!({
        "diagnostics": [diagnostic], "file": "./t.brief", "files": ["./t.brief"],
        "summary": { "errors": 0, "passed": true, "warnings": 1 },
        "tasks": [{ "file": "./t.brief", "goal": "送信😀", "name": "A", "steps": 1, "uses": [] }],
    });
    assert_eq!((run.status, run.json(), &*run.stderr), (0, expected, ""));
}

#[test]
fn sarif_has_rules_regions_and_fixes() {
    let run = Project::new(&[("a b.brief", "task A : TaskBrief { gaol = \"😀\" }")])
        .run(&["check", "--sarif"]);
    let log = run.json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        (run.status, &log["version"], &result["ruleId"], &result["level"]),
        (1, &json!("2.1.0"), &json!("E001"), &json!("error"))
    );
    let region = json!({ "startLine": 1, "startColumn": 22, "endLine": 1, "endColumn": 26 });
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "a%20b.brief" }, "region": region })
    );
    assert_eq!(
        result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"],
        "goal"
    );
    assert!(
        log["runs"][0]["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|rule| rule["id"] == "E001")
    );
}

#[test]
fn folders_are_searched_but_not_what_git_ignores() {
    let project = Project::new(&[
        ("brief.toml", ""),
        (".gitignore", "out/\n"),
        ("out/skipped.brief", NO_GOAL),
        (".hidden/a.brief", NO_GOAL),
        ("sub/deep/B.BRIEF", NO_GOAL),
        ("README.md", "Status: no contract here\n"),
    ]);
    project.write("latin-1.md", b"caf\xe9");
    let found = [".hidden/a.brief:1:6 E101", "sub/deep/B.BRIEF:1:6 E101"];
    assert_eq!(project.run(&["check", "--report"]).places(), found);
    assert_eq!(project.run(&["check", "--report", ".", "sub", "sub/deep/B.BRIEF"]).places(), found);
    assert_eq!(
        project.run_in("sub", &["check", "--report"], "").places(),
        ["../.hidden/a.brief:1:6 E101", "deep/B.BRIEF:1:6 E101"]
    );
    assert_eq!(
        project.run(&["check", "--report", "out/skipped.brief"]).places(),
        ["out/skipped.brief:1:6 E101"]
    );
}

#[test]
fn a_contract_fails_with_its_interface_or_manifest() {
    let project = Project::new(&[
        ("brief.toml", "[skills]\nMail = \"api\"\n"),
        ("api/Mail.briefskill", MAIL),
        ("sub/t.brief", TASK),
    ]);
    let check = || project.run_in("sub", &["check", "t.brief", "--report"], "");
    assert_eq!(check().status, 0);
    project.write("api/Mail.briefskill", "hello");
    assert_eq!(
        (check().status, check().places()),
        (1, vec!["../api/Mail.briefskill:1:1 E001".to_owned()])
    );
    project.write("brief.toml", "[skills]\nMail = 3\n");
    assert_eq!(check().places(), ["../brief.toml:2:8 E003"]);
}

#[test]
fn a_missing_interface_fails_unless_that_is_allowed() {
    let project = Project::new(&[("examples/t.brief", TASK)]);
    assert_eq!(project.run(&["check", "examples/t.brief"]).status, 1);
    assert_eq!(project.run(&["check", "examples/t.brief", "--allow-missing-skills"]).status, 0);
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let text = "// é\ntask A : TaskBrief {}\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new(&[]);
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16,
    ] {
        project.write("t.brief", bytes);
        assert_eq!(project.run(&["check", "--report"]).places(), ["t.brief:2:6 E101"]);
    }
}

#[test]
fn a_file_without_usable_text_gets_one_located_message() {
    let project = Project::new(&[]);
    for name in ["t.brief", "T.briefskill", "PROJECT_SPEC.md"] {
        let check = |expected: &str| {
            assert_eq!(
                project.run(&["check", name, "--report"]).places(),
                [format!("{name}:{expected}")]
            );
            assert!(project.run(&["check", name]).stderr.contains(name));
        };
        check("1:1 E002");
        project.write(name, b"a\nb\xff\xfe\x00\x1b[2J");
        check("2:2 E000");
        std::fs::File::create(project.path(name)).unwrap().set_len(33 << 20).unwrap();
        check("1:1 E002");
        project.write(name, "");
        check(if name.ends_with(".md") { "1:1 E601" } else { "1:1 W005" });
    }
}

#[test]
fn an_excerpt_shows_no_secret_no_control_character_and_no_whole_long_line() {
    let spec =
        std::fs::read_to_string(repository().join("examples/triage/.project_wiki/PROJECT_SPEC.md"))
            .unwrap();
    let long = format!(
        "task A : TaskBrief {{ goal = \"{}\u{1b}[2J\" step S {{ x }} }}",
        "长".repeat(5000)
    );
    let project = Project::new(&[
        ("PROJECT_SPEC.md", &format!("{spec}\n- Password: Tr0ub4dor&3\n")),
        ("t.brief", &long),
    ]);
    let run = project.run(&["check"]);
    assert!(run.stderr.contains("E650") && run.stderr.contains("t.brief:1:5045"), "{}", run.stderr);
    assert!(
        !run.stderr.contains("Tr0ub4dor")
            && !run.stderr.contains('\u{1b}')
            && run.stderr.len() < 3000
    );
}

#[test]
fn a_large_contract_and_many_files_give_the_same_order_as_small_ones() {
    let project = Project::new(&[]);
    project.write(
        "large.brief",
        (0..3000).map(|n| format!("task A{n} : TaskBrief {{}}\n")).collect::<String>(),
    );
    (10..40).for_each(|n| project.write(&format!("small{n}.brief"), NO_GOAL));
    let expected = (1..=3000)
        .map(|n| format!("large.brief:{n}:6 E101"))
        .chain((10..40).map(|n| format!("small{n}.brief:1:6 E101")));
    assert_eq!(project.run(&["check", "--report"]).places(), expected.collect::<Vec<_>>());
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let project = Project::new(&[("t.brief", &NO_GOAL.repeat(2000))]);
    let mut child = project.command("", &["check", "--report"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn ci_checks_its_entries_and_fails_on_one_that_matches_nothing() {
    let project = Project::new(&[
        ("a/b/one.brief", NO_GOAL),
        ("a/two.brief", NO_GOAL),
        ("other.brief", NO_GOAL),
    ]);
    let ci = |entries: &str| {
        project.write("brief.toml", format!("[ci]\nexamples = [{entries}]\n"));
        project.run(&["ci", "--report"])
    };
    assert_eq!(ci("\"a/*.brief\"").places(), ["a/two.brief:1:6 E101"]);
    assert_eq!(ci("\"a/**/*.brief\"").places(), ["a/b/one.brief:1:6 E101", "a/two.brief:1:6 E101"]);
    assert_eq!(
        ci("\"a/b\", \"other.brief\"").places(),
        ["a/b/one.brief:1:6 E101", "other.brief:1:6 E101"]
    );
    let run = ci("\"nope/*.brief\"");
    assert_eq!((run.status, run.places()), (1, vec!["brief.toml:2:13 E006".to_owned()]));
    assert_eq!(ci("").places().len(), 3);
    assert_eq!(Project::new(&[("brief.toml", "")]).run(&["ci"]).status, 1);
}
