//! Damaged and extreme input never crashes the checker, and edits never leave it stale.

use std::path::Path;

use brief_analysis::{STACK_BYTES, check_file};
use brief_db::{Database, Db};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILES: [(&str, &str); 6] = [
    ("brief.toml", include_str!("../../../examples/triage/brief.toml")),
    (
        "skills/Tracker.briefskill",
        include_str!("../../../examples/triage/skills/Tracker.briefskill"),
    ),
    ("contracts/triage.brief", include_str!("../../../examples/triage/contracts/triage.brief")),
    (
        ".project_wiki/PROJECT_SPEC.md",
        include_str!("../../../examples/triage/.project_wiki/PROJECT_SPEC.md"),
    ),
    ("handoffs/task-001.md", include_str!("../../../examples/triage/handoffs/task-001.md")),
    ("tour.brief", include_str!("../../../tests/syntax/tour.brief")),
];

fn load(root: &Path, texts: &[String]) -> Database {
    let mut db = Database::new(root);
    for ((name, _), text) in FILES.iter().zip(texts) {
        db.set_buffer(Path::new(name), text.clone());
    }
    db
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each edit puts a few words of a file in place of a few others.
    #[test]
    fn edits_give_what_a_fresh_check_gives(edits in prop::collection::vec((0..FILES.len(), any::<[u16; 2]>(), 0..3_usize, 0..3_usize), 1..10)) {
        let root = tempfile::tempdir().unwrap();
        let mut texts: Vec<String> = FILES.iter().map(|(_, text)| text.to_string()).collect();
        let mut db = load(root.path(), &texts);
        for (index, [at, from], removed, inserted) in edits {
            let mut words: Vec<&str> = texts[index].split_inclusive([' ', '\n', '(', '.']).collect();
            let (at, from) = (usize::from(at) % (words.len() - 3), usize::from(from) % (words.len() - 3));
            words.splice(at..at + removed, words[from..from + inserted].to_vec());
            texts[index] = words.concat();
            db.set_buffer(Path::new(FILES[index].0), texts[index].clone());
            let fresh = load(root.path(), &texts);
            for ((name, _), text) in FILES.iter().zip(&texts) {
                let diagnostics = check_file(&db, db.file(Path::new(name)));
                prop_assert_eq!(diagnostics, check_file(&fresh, fresh.file(Path::new(name))));
                for diagnostic in diagnostics {
                    let ranges = diagnostic.labels.iter().map(|it| it.range).chain(diagnostic.edits.iter().map(|it| it.range));
                    for range in ranges.chain([diagnostic.range]) {
                        prop_assert!(text.get(std::ops::Range::<usize>::from(range)).is_some(), "{:?}", diagnostic);
                    }
                }
            }
        }
    }
}

fn codes_of(text: String) -> Vec<&'static str> {
    let check = move || {
        let root = tempfile::tempdir().unwrap();
        let mut db = Database::new(root.path());
        let file = db.set_buffer(Path::new("task.brief"), text);
        let mut codes: Vec<&str> = check_file(&db, file).iter().map(|it| it.rule.code).collect();
        codes.dedup();
        codes
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap()
}

fn in_step(body: &str) -> String {
    format!("task A : TaskBrief {{ goal = \"x\" step S {{\n{body}\n}} }}")
}

#[test]
fn nesting_up_to_the_limit_is_checked() {
    for (open, close) in [("Some(", ")"), ("[", "]"), ("{ a: ", " }"), ("match 1 { _ => ", " }")] {
        assert_eq!(
            codes_of(in_step(&format!("{}nope{}", open.repeat(120), close.repeat(120)))),
            ["W107"],
            "{open}"
        );
    }
    assert_eq!(codes_of(in_step(&format!("{}nope{}", "[".repeat(254), "]".repeat(254)))), ["W107"]);
}

#[test]
fn types_that_double_at_each_link_stay_small() {
    let links = |link: fn(usize) -> String| (1..3000).map(link).collect::<String>();
    assert_eq!(
        codes_of(in_step(&format!(
            "let a0 = 1\n{}",
            links(|n| format!("let a{n} = {{ x: a{0}, y: a{0} }}\n", n - 1))
        ))),
        [""; 0]
    );
    assert_eq!(
        codes_of(format!(
            "type T0 = Int\n{}",
            links(|n| format!("type T{n} = Map<T{0}, T{0}>\n", n - 1))
        )),
        [""; 0]
    );
    assert_eq!(
        codes_of(format!("{}type T3000 = Int", links(|n| format!("type T{n} = T{}\n", n + 1)))),
        ["E201"]
    );
}

/// Past a few imports, names are looked up in an index.
#[test]
fn other_imports_do_not_change_what_a_name_means() {
    let shop = "// abi_version: \"1.0\"\nsealed type Size = Small | Large\nstruct Row { id: Int }\n\
        fn find(size: Size) -> Row\nfn put(id: String) -> Unit";
    let task = "task T : TaskBrief uses [Shop] { goal = \"x\" extras { a: Row, b: Rwo } step S {\n\
        let row = perform Shop.find(Large); perform Shop.put(row.id); perform Shop.put(a.name) } }";
    for others in [1, 40] {
        let root = tempfile::tempdir().unwrap();
        let mut db = Database::new(root.path());
        db.set_buffer(Path::new("Shop.briefskill"), shop.to_owned());
        let mut text = "import skill \"Shop\"\n".to_owned();
        for n in 0..others {
            let other = "struct Row { id: String, name: String }\nfn get() -> Row".to_owned();
            db.set_buffer(Path::new(&format!("Other{n}.briefskill")), other);
            text += &format!("import skill \"Other{n}\"\n");
        }
        text += task;
        let file = db.set_buffer(Path::new("task.brief"), text.clone());
        let flagged: Vec<&str> = check_file(&db, file).iter().map(|it| &text[it.range]).collect();
        assert_eq!(flagged, ["Rwo", "row.id", "name"]);
    }
}
