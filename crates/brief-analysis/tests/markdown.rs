//! What suites cannot show of the Markdown rules: any text, and changes in other files.

use std::path::Path;

use brief_analysis::{Edit, check_file};
use brief_db::Database;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const SPEC: &str = ".project_wiki/PROJECT_SPEC.md";

const SUITES: &[&str] = &[
    include_str!("../../../tests/check/block_fields.txt"),
    include_str!("../../../tests/check/block_proof.txt"),
    include_str!("../../../tests/check/block_reading.txt"),
    include_str!("../../../tests/check/spec_plan.txt"),
    include_str!("../../../tests/check/spec_policy.txt"),
    include_str!("../../../tests/check/spec_sections.txt"),
];

/// A case of the suites, with some of its characters replaced.
fn damaged_case() -> impl Strategy<Value = String> {
    let cases: Vec<&str> = SUITES.iter().flat_map(|suite| suite.split("\n=== ")).collect();
    let pieces =
        ["", "\n", "\r", "`", "**", "：", "é", "- ", "\n\t", "[", "<!--", "-->", "\n---\n"];
    let changes = prop::collection::vec((any::<Index>(), select(pieces.to_vec())), 0..24);
    (select(cases), changes).prop_map(|(case, changes)| {
        let lines = case.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('^'));
        let mut chars: Vec<String> = lines.flat_map(str::chars).map(String::from).collect();
        for (index, piece) in changes {
            *index.get_mut(&mut chars) = piece.into();
        }
        chars.concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn diagnostics_are_located_one_liners_whose_edits_apply(text in damaged_case()) {
        let root = tempfile::tempdir().unwrap();
        let mut db = Database::new(root.path());
        let file = db.set_buffer(Path::new(SPEC), text.clone());
        for diagnostic in check_file(&db, file) {
            prop_assert!(text.get(std::ops::Range::<usize>::from(diagnostic.range)).is_some());
            prop_assert!(!diagnostic.message.contains(['\n', '\r']));
            prop_assert_eq!(diagnostic.edits.is_empty(), Edit::apply(&diagnostic.edits, &text) == text);
        }
    }
}

#[test]
fn a_contract_link_follows_the_contract() {
    let root = tempfile::tempdir().unwrap();
    let mut db = Database::new(root.path());
    let plan = "- [ ] TASK-001: Tidy\n  - Contract: `a.brief#Tidy`\n";
    let spec = db.set_buffer(Path::new(SPEC), plan.to_owned());
    let is_broken = |db: &Database| check_file(db, spec).iter().any(|it| it.rule.code == "E614");
    assert!(is_broken(&db));
    for (name, expected) in [("Tidy", false), ("Renamed", true)] {
        db.set_buffer(
            Path::new("a.brief"),
            format!("task {name} : TaskBrief {{ goal = \"x\" }}\n"),
        );
        assert_eq!(is_broken(&db), expected);
    }
}

#[test]
fn outside_a_project_only_a_path_into_a_real_folder_dangles() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("data")).unwrap();
    let mut db = Database::new(root.path());
    let reply = "<!-- briefspec:outcome:v1 -->\nStatus: DONE\nOutcome: Saved.\n\
        Proof: [direct/pass] `src/main.rs` wrote `data/rows.bin`\n<!-- /briefspec -->\n";
    let file = db.set_buffer(Path::new("reply.md"), reply.to_owned());
    let flagged: Vec<&str> = check_file(&db, file).iter().map(|it| &reply[it.range]).collect();
    assert_eq!(flagged, ["data/rows.bin"]);
}
