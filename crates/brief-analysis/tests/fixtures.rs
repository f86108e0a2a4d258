//! Runs the suites in `tests/check/`, whose README describes their format.

#[path = "../../../tests/support/suite.rs"]
mod suite;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use brief_analysis::{Diagnostic, Edit, check_file, registry};
use brief_db::{Database, Db, File};
use suite::Case;

fn listed_codes(case: &Case) -> Vec<&str> {
    let listed = case.title().rsplit_once(" => ").map_or("ok", |(_, codes)| codes);
    listed.split_whitespace().filter(|&code| code != "ok").collect()
}

fn annotate(text: &str, diagnostics: &[Diagnostic], out: &mut String) {
    let mut start = 0;
    let lines: Vec<&str> =
        if text.is_empty() { vec![""] } else { text.split_inclusive('\n').collect() };
    for line in lines {
        let end = start + line.len();
        out.push_str(line);
        for diagnostic in diagnostics {
            let from = usize::from(diagnostic.range.start());
            if (start..end).contains(&from) || (from == end && end == text.len()) {
                let to = usize::from(diagnostic.range.end()).min(end);
                let indent = " ".repeat(text[start..from].chars().count());
                let carets = "^".repeat(text[from..to].trim_end().chars().count().max(1));
                let Diagnostic { rule, message, fix, .. } = diagnostic;
                write!(out, "{indent}{carets} {} {message}", rule.code).unwrap();
                if fix != rule.fix {
                    write!(out, " [{fix}]").unwrap();
                }
                out.push('\n');
            }
        }
        start = end;
    }
}

fn codes_of(diagnostics: &[Diagnostic]) -> Vec<&'static str> {
    diagnostics.iter().map(|diagnostic| diagnostic.rule.code).collect()
}

/// Each offered edit must remove its diagnostic and leave the file parsing. Other line ends change
/// nothing.
fn check_laws(db: &mut Database, file: File, diagnostics: &[Diagnostic]) -> Result<(), String> {
    let (path, text) = (file.path(db).to_owned(), file.text(db).to_owned());
    let mut codes_with = |text: String| {
        db.set_buffer(&path, text);
        codes_of(check_file(db, file))
    };
    let before = codes_of(diagnostics);
    let count = |codes: &[&str], code: &str| codes.iter().filter(|&&other| other == code).count();
    for diagnostic in diagnostics.iter().filter(|diagnostic| !diagnostic.edits.is_empty()) {
        let fixed = Edit::apply(&diagnostic.edits, &text);
        let after = codes_with(fixed.clone());
        let code = diagnostic.rule.code;
        if count(&after, code) >= count(&before, code)
            || count(&after, "E001") > count(&before, "E001")
        {
            return Err(format!("the fix for {code} leaves {after:?} in:\n{fixed}"));
        }
    }
    // TOML has no lone CR.
    for line_end in
        ["\r\n", "\r"].into_iter().take(if path.ends_with("brief.toml") { 1 } else { 2 })
    {
        let codes = codes_with(text.replace('\n', line_end));
        if codes != before {
            return Err(format!("with {line_end:?} it gives {codes:?}"));
        }
    }
    codes_with(text);
    Ok(())
}

/// Returns the case as it should be written.
fn run(shared: &Case, case: &Case, failures: &mut Vec<String>) -> String {
    let root = tempfile::tempdir().unwrap();
    let mut db = Database::new(root.path());
    for (name, text) in shared.files.iter().chain(&case.files) {
        db.set_buffer(Path::new(name), text.clone());
    }
    let title = case.title();
    let mut out = case.header.clone();
    let mut found = Vec::new();
    for (name, text) in &case.files {
        let file = db.file(Path::new(name));
        let diagnostics =
            if file.kind(&db).is_some() { check_file(&db, file).to_vec() } else { Vec::new() };
        writeln!(out, "--- {name}").unwrap();
        annotate(text, &diagnostics, &mut out);
        found.extend(codes_of(&diagnostics));
        if file.kind(&db).is_some()
            && let Err(problem) = check_laws(&mut db, file, &diagnostics)
        {
            failures.push(format!("{title}\n{problem}"));
        }
    }
    if found != listed_codes(case) {
        failures.push(format!("found {found:?} in\n{out}"));
    }
    out
}

#[test]
fn suites_give_the_diagnostics_they_show() {
    let mut failures = Vec::new();
    for suite in suite::all("tests/check") {
        let actual: Vec<String> =
            suite.cases.iter().map(|case| run(&suite.cases[0], case, &mut failures)).collect();
        failures.extend(suite.compare(&actual));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_rule_has_a_case() {
    let cases: Vec<Case> =
        suite::all("tests/check").into_iter().flat_map(|suite| suite.cases).collect();
    // These need a real disk or a real panic, and have tests of their own.
    let mut shown = BTreeSet::from(["E002", "E006", "W008", "E009"]);
    // These need live servers or a run. The gateway's tests make sure that they show each.
    shown.extend(
        registry::runtime::RULES.iter().chain(registry::proof::RULES).map(|rule| rule.code),
    );
    shown.extend(cases.iter().flat_map(listed_codes));
    let missing: Vec<&str> =
        registry::all().map(|rule| rule.code).filter(|code| !shown.contains(code)).collect();
    assert_eq!(missing, [""; 0]);
}
