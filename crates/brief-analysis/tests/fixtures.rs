//! Runs the suites in `tests/check/`, whose README describes their format.

#![allow(clippy::disallowed_methods, reason = "the harness reads its suites from disk")]

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use brief_analysis::{Diagnostic, Edit, check_file, registry};
use brief_db::{Database, Db, File};

struct Case {
    header: String,
    /// Name and text, without the marker lines.
    files: Vec<(String, String)>,
}

impl Case {
    fn codes(&self) -> Vec<&str> {
        let title = self.header.lines().next().unwrap_or_default();
        let listed = title.rsplit_once(" => ").map_or("ok", |(_, codes)| codes);
        listed.split_whitespace().filter(|&code| code != "ok").collect()
    }
}

fn suites() -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/check");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The first case holds the files that all the others share.
fn parse(suite: &str) -> Vec<Case> {
    let mut cases = vec![Case { header: String::new(), files: Vec::new() }];
    for line in suite.split_inclusive('\n') {
        let case = cases.last_mut().unwrap();
        if line.starts_with("=== ") {
            cases.push(Case { header: line.to_owned(), files: Vec::new() });
        } else if let Some(name) = line.strip_prefix("--- ") {
            case.files.push((name.trim().to_owned(), String::new()));
        } else if !line.trim_start_matches(' ').starts_with('^') {
            match case.files.last_mut() {
                Some((_, text)) => text.push_str(line),
                None => case.header.push_str(line),
            }
        }
    }
    cases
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
    let title = case.header.lines().next().unwrap_or("shared files");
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
    if found != case.codes() {
        failures.push(format!("found {found:?} in\n{out}"));
    }
    out
}

#[test]
fn suites_give_the_diagnostics_they_show() {
    let mut failures = Vec::new();
    for (path, suite) in suites() {
        let cases = parse(&suite);
        let actual: Vec<String> =
            cases.iter().map(|case| run(&cases[0], case, &mut failures)).collect();
        if actual.concat() == suite {
            continue;
        }
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, actual.concat()).unwrap();
        } else {
            let changed: String = actual
                .into_iter()
                .filter(|case| !suite.contains(&format!("{case}=== ")) && !suite.ends_with(case))
                .collect();
            failures
                .push(format!("{} should read (BLESS=1 writes it):\n{changed}", path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_rule_has_a_case() {
    let cases: Vec<Case> = suites().iter().flat_map(|(_, suite)| parse(suite)).collect();
    // These need a real disk or a real panic, and have tests of their own.
    let mut shown = BTreeSet::from(["E002", "E006", "E009"]);
    shown.extend(cases.iter().flat_map(Case::codes));
    let missing: Vec<&str> =
        registry::all().map(|rule| rule.code).filter(|code| !shown.contains(code)).collect();
    assert_eq!(missing, [""; 0]);
}
