//! Runs the suites in `tests/run/`, whose README describes their format.

use std::fmt::Write;

use brief_analysis::registry::runtime::RULES;
use libtest_mimic::Trial;

use crate::suite::{self, Case, Suite};
use crate::{MANIFEST, Project, task, trial, with_mock};

pub(crate) fn trials() -> Vec<Trial> {
    let suites = suite::all("tests/run").into_iter();
    let trials = suites
        .map(|suite| trial(format!("{}::{}", module_path!(), suite.name()), move || check(&suite)));
    trials
        .chain([trial(format!("{}::every_rule_is_shown", module_path!()), every_rule_is_shown)])
        .collect()
}

fn check(suite: &Suite) {
    let mut failures = Vec::new();
    let actual: Vec<String> =
        suite.cases.iter().map(|case| run(&suite.cases[0], case, &mut failures)).collect();
    failures.extend(suite.compare(&actual));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// Returns the case as it should be written.
fn run(shared: &Case, case: &Case, failures: &mut Vec<String>) -> String {
    let project = Project::of(MANIFEST, "");
    let lay_out = |name: &str, text: &str| match name {
        "task" => project.write("t.brief", task(text.trim_end())),
        _ => project.write(name, with_mock(text)),
    };
    shared.files.iter().for_each(|(name, text)| lay_out(name, text));
    let (mut out, mut statuses) = (case.header.clone(), Vec::new());
    for (name, text) in &case.files {
        writeln!(out, "--- {name}").unwrap();
        if let Some(command) = name.strip_prefix("$ ") {
            statuses.push(transcribe(&project, command, &mut out).to_string());
        } else if let Some(written) = name.strip_prefix("> ") {
            out += &project.read(written).replace(&with_mock("MOCK"), "MOCK");
        } else {
            lay_out(name, text);
            out += text;
        }
    }
    if case.title().rsplit_once(" => ").map_or("", |(_, expected)| expected) != statuses.join(" ") {
        failures.push(format!("the exit statuses are {statuses:?} in\n{out}"));
    }
    out
}

fn transcribe(project: &Project, command: &str, out: &mut String) -> i32 {
    let mock = std::env::current_exe().unwrap();
    let words = command.split(' ').flat_map(|word| {
        if word == "MOCK" { vec![mock.to_str().unwrap(), "mock"] } else { vec![word] }
    });
    let before = project.calls();
    let run = project.run(&words.collect::<Vec<_>>());
    // `verify` shows its checks as they end, and an excerpt only repeats the case.
    let (mut checks, mut rest): (Vec<&str>, Vec<&str>) = run
        .stderr
        .lines()
        .partition(|line| line.starts_with("  ok  ") || line.starts_with("  FAIL"));
    checks.sort_unstable();
    rest.retain(|line| {
        !line.contains('│') && !line.starts_with("Verifying") && !["", "·"].contains(&line.trim())
    });
    for line in checks
        .into_iter()
        .chain(rest)
        .chain(run.stdout.lines().filter(|it| !it.starts_with("--- ")))
    {
        writeln!(out, "{}", line.replace(&with_mock("MOCK"), "MOCK").trim_end()).unwrap();
    }
    let mut calls = project.received("P", "tools/call");
    for call in calls.split_off(before) {
        writeln!(
            out,
            "[server] {} {}",
            call["params"]["name"].as_str().unwrap(),
            call["params"]["arguments"]
        )
        .unwrap();
    }
    run.status
}

fn every_rule_is_shown() {
    let cases = suite::all("tests/run").into_iter().flat_map(|suite| suite.cases);
    let shown: String = cases.flat_map(|case| case.files).map(|(_, text)| text).collect();
    let missing: Vec<&str> = RULES
        .iter()
        .map(|rule| rule.code)
        .filter(|code| !shown.contains(&format!("error[{code}]")))
        .collect();
    assert_eq!(missing, [""; 0]);
}
