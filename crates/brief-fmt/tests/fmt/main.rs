//! The suites in `tests/fmt/`, and the laws that hold for every text.

mod laws;
mod properties;
#[path = "../../../../tests/support/suite.rs"]
mod suite;

use std::path::{Path, PathBuf};

use brief_db::{Discovery, FileKind};
use brief_fmt::{Language, format};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn language_of(path: &Path) -> Option<Language> {
    Language::of(FileKind::of(path))
}

/// The files under `folder` that have a language, with their text.
fn sources(folder: &Path) -> Vec<(PathBuf, Language, String)> {
    let mut discovery = Discovery::default();
    discovery.add(folder);
    let read = |path: PathBuf| {
        Some((path.clone(), language_of(&path)?, std::fs::read_to_string(path).unwrap()))
    };
    let sources: Vec<_> = discovery.files.into_iter().filter_map(read).collect();
    assert!(!sources.is_empty(), "there is nothing in {}", folder.display());
    sources
}

fn hold_to_the_laws(folder: &Path) {
    for (path, language, text) in sources(folder) {
        println!("{}", path.display());
        laws::hold_with_every_line_end(&text, language);
    }
}

#[test]
fn suites_give_the_expected_text() {
    let mut failures = Vec::new();
    for case in suite::all("tests/fmt").into_iter().flat_map(|suite| suite.cases) {
        for (index, (name, text)) in
            case.files.iter().enumerate().filter(|(_, it)| it.0.contains('.'))
        {
            let expected = match case.files.get(index + 1) {
                Some((next, formatted)) if next == "formatted" => Some(formatted),
                Some((next, _)) if next == "refused" => None,
                _ => Some(text),
            };
            let actual = format(text, language_of(name.as_ref()).unwrap());
            if actual.as_ref() != expected {
                failures.push(format!("{}\n{}", case.title(), actual.unwrap_or("refused".into())));
            }
        }
    }
    assert!(failures.is_empty(), "these came out otherwise:\n{}", failures.join("\n"));
}

#[test]
fn every_fixture_obeys_the_laws() {
    for folder in ["tests/syntax", "tests/handoff", "examples"] {
        hold_to_the_laws(&repository(folder));
    }
    for case in
        ["tests/fmt", "tests/check"].into_iter().flat_map(suite::all).flat_map(|suite| suite.cases)
    {
        for (name, text) in case.files.iter().filter(|(name, _)| name.contains('.')) {
            if let Some(language) = language_of(name.as_ref()) {
                println!("{}", case.title());
                laws::hold_with_every_line_end(text, language);
            }
        }
    }
}

#[test]
#[ignore = "tests/samples runs it on a folder from outside the repository"]
fn samples_obey_the_laws() {
    hold_to_the_laws(std::env::var_os("BRIEF_SAMPLES").expect("no BRIEF_SAMPLES").as_ref());
}

#[test]
fn the_examples_are_formatted() {
    for (path, language, text) in sources(&repository("examples")) {
        assert_eq!(format(&text, language), Some(text), "{}", path.display());
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("\u{feff}test \"a\r\nb\nc\rd\"{{{end}x// y{end}{end}{end}z}}");
        let expected =
            format!("\u{feff}test \"a\r\nb\nc\rd\" {{{end}    x; // y{end}{end}    z;{end}}}{end}");
        assert_eq!(format(&text, Language::Contract), Some(expected));
    }
    assert_eq!(format(" \n\n", Language::Contract).unwrap(), "");
}

#[test]
fn the_deepest_and_the_longest_files_are_formatted() {
    let deep = format!("test \"t\" {{ {}x{} }}", "f(a, ".repeat(120), ")".repeat(120));
    let nested = format!("test \"t\" {{ {}x{} }}", "[".repeat(254), "]".repeat(254));
    let long = format!("test \"t\" {{ f(\n{}) }}", "a // b\n".repeat(100_000));
    let blocks = "<!--briefspec:outcome:v1-->\nstatus: done\n<!--/briefspec-->\n".repeat(10_000);
    for text in [deep, nested, long] {
        assert_ne!(laws::hold(&text, Language::Contract).unwrap(), text);
    }
    let formatted = format(&blocks, Language::Markdown).unwrap();
    assert_eq!(formatted.matches("Status: DONE").count(), 10_000);
}

#[test]
fn a_large_contract_comes_out_as_its_items_do() {
    let items = [
        "task A:TaskBrief{goal=\"}\ntask x\"}",
        "// Above.\n@BriefBuilder\ntask B:TaskBrief{step S{x}} // Beside.",
        "struct R{a:Int};",
        "test \"t\"{a\nb}",
    ];
    let each = items.map(|item| format(item, Language::Contract).unwrap());
    let (text, expected) = (items.join("\n") + "\n", each.join("\n"));
    let (text, expected) = (text.repeat(900), [&*expected; 900].join("\n"));
    assert_eq!(format(&text, Language::Contract), Some(expected));
    laws::hold_with_every_line_end(&text, Language::Contract);
    assert_eq!(format(&(text + "task Z {{"), Language::Contract), None);
}
