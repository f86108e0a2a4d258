//! `validate`, on the replies in `tests/handoff/` and on what it hands back.

use std::path::Path;

use brief_analysis::markdown::{FieldValue, Mode, Validation, Wanted, validate};
use brief_db::{Database, Db};

fn database() -> Database {
    Database::new(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/handoff"))
}

fn validate_file(name: &str, wanted: Wanted) -> Validation {
    let db = database();
    validate(&db, db.file(Path::new(name)), wanted)
}

fn codes(validation: &Validation) -> Vec<&'static str> {
    validation.diagnostics.iter().map(|diagnostic| diagnostic.rule.code).collect()
}

fn text(value: &str) -> FieldValue {
    FieldValue::Text(value.into())
}

#[test]
fn every_reply_gets_its_verdict() {
    let rows: Vec<&str> = include_str!("../../../tests/handoff/expected.tsv").lines().collect();
    assert!(rows.len() > 50);
    for row in &rows[1..] {
        let columns: Vec<&str> = row.split('\t').collect();
        let validation = validate_file(columns[0], Wanted::Auto(None));
        let is_valid = !validation.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
        assert!(!codes(&validation).contains(&"E002"), "{row}");
        assert_eq!(is_valid, columns[1] == "valid", "{row}: {:#?}", validation.diagnostics);
    }
}

#[test]
fn only_what_deserves_a_warning_gets_one() {
    assert_eq!(codes(&validate_file("warnings-only.md", Wanted::Auto(None))), ["W722", "W731"]);
    assert_eq!(codes(&validate_file("spoken-79-words.md", Wanted::Auto(None))), ["W724"]);
    for name in ["spoken-cjk.md", "later-typed-wrapper-kind-tag.md", "review-at-limits.md"] {
        assert_eq!(validate_file(name, Wanted::Auto(None)).diagnostics, [], "{name}");
    }
}

#[test]
fn the_wanted_kind_and_mode_must_be_there() {
    let teach = Wanted::Checkpoint(Some(Mode::Teach));
    assert_eq!(codes(&validate_file("orient.md", teach)), ["E702"]);
    assert_eq!(codes(&validate_file("orient.md", Wanted::Outcome)), ["E701"]);
    assert_eq!(codes(&validate_file("absent.md", Wanted::Auto(None))), ["E002"]);
    assert_eq!(validate_file("no-marker.md", Wanted::Auto(None)).kind, None);
    let lesson = validate_file("teach.md", teach);
    assert_eq!((lesson.kind, codes(&lesson)), (Some("session-checkpoint"), vec![]));
    assert_eq!(lesson.data.last(), Some(&("Mode", text("teach"))));
}

#[test]
fn data_is_that_of_the_last_block() {
    let block = |body| format!("<!-- briefspec:outcome:v1 -->\n{body}\n<!-- /briefspec -->\n");
    let last = "**Status:** done\nOutcome: One\nand two.\nProof:\n1. [direct/pass] ran\n   `make`";
    let mut db = database();
    let file = db.set_buffer(Path::new("reply.txt"), block("Status: FAILED") + &block(last));
    let none = || FieldValue::List(Vec::new());
    assert_eq!(
        validate(&db, file, Wanted::Auto(None)).data,
        [
            ("Status", text("DONE")),
            ("Outcome", text("One\nand two.")),
            ("Human action", text("")),
            ("Proof", FieldValue::List(vec!["[direct/pass] ran `make`".into()])),
            ("Gaps", none()),
            ("Next", none()),
            ("Open", none()),
            ("Form", text("compact")),
        ]
    );
}
