//! What a patch makes of a spec, and whether it waits for the user.

use std::path::Path;

use brief_analysis::markdown::{
    Asked, Charter, Patched, request_in, with_task_marked, with_tasks_added,
};
use brief_db::Database;
use brief_policy::Standing;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SPEC: &str = include_str!("../../../tests/guard/PROJECT_SPEC.md");
const SYNC: &str = "- Mode: github-sync\n- GitHub account: octo\n- Auth method: gh\n- Credentials: available\n\
    - Repository: octo/ledger\n- Repository creation policy: existing\n- Visibility: private\n- Marker nodes: none\n\
    - Allowed automatic operations: push, tag";

fn patched(spec: &str, patches: &str) -> Result<Patched, String> {
    let root = tempfile::tempdir().unwrap();
    let mut db = Database::new(root.path());
    db.set_buffer(Path::new("a.brief"), "task A : TaskBrief { goal = \"x\" }".to_owned());
    let file = db.set_buffer(Path::new(".project_wiki/PROJECT_SPEC.md"), spec.to_owned());
    let reply = format!("<!-- brief:spec-change:v1 -->\n### {patches}\n<!-- /brief -->");
    let reply = db.set_buffer(Path::new("reply.md"), reply);
    match request_in(&db, reply, file).unwrap() {
        Ok(Asked::Change(patched)) => Ok(patched),
        Ok(Asked::Lease { .. }) => unreachable!(),
        Err(problems) => Err(problems[0].message.clone()),
    }
}

/// The patch that gives the section with `old` in it `new` in its place.
fn replacing(spec: &str, old: &str, new: &str) -> String {
    let section = spec.split("\n## ").find(|it| it.contains(old)).unwrap();
    format!("Replace: {}", section.replacen(old, new, 1))
}

#[test]
fn only_what_asks_as_much_and_permits_no_more_applies_at_once() {
    let rich = SPEC
        .replace("- Mode: local-only.", SYNC)
        .replace("Plan\n", "Plan\n\nKeep the API.\n")
        .replace("- `docs/`", "- `docs/` (only when asked)")
        .replace("  - Check: `sh tests/parse.sh`", "  - Contract: `a.brief`")
        .replace(
            "## 7.",
            "## Validation\n\n- `make test`\n\n## House rules\n\nNo unsafe code.\n\n## 7.",
        );
    let (first, second) =
        ("- [ ] TASK-001: Parse a statement", "- [ ] TASK-002: Total the entries");
    for (spec, old, new, expected) in [
        (SPEC, second, "### Later\n- [ ] TASK-009: More\n- [ ] TASK-002: Total the entries", ""),
        (SPEC, "TASK-001 through TASK-002", "TASK-001\n- Current Phase: Reading", ""),
        (SPEC, "- `src/`", "- `src/parser/`", ""),
        (SPEC, "- `docs/`\n", "", ""),
        (SPEC, "- `.env`", "- `.env`\n- `docs/`", ""),
        (SPEC, "unclear.", "unclear.\n- A test is flaky.", ""),
        (SPEC, "`sh tests/total.sh`", "`sh tests/total.sh`\n  - Check: `make lint`", ""),
        (&rich, "push, tag", "tag", ""),
        (&rich, "github-sync", "github-sync\n- Note: ask first", ""),
        (&rich, "- `make test`", "- `make test`\n- `make lint`", ""),
        (SPEC, "Import bank", "Export bank", "Rewrites(Snapshot)"),
        (SPEC, "A small ledger", "A large ledger", "Rewrites(Goal)"),
        (SPEC, "check passes.", "check passes. <!-- --> Or not.", "Rewrites(Acceptance)"),
        (SPEC, "supervised_project_development", "specpilot_self_development", "Rewrites(Mode)"),
        (SPEC, "No web interface.", "No web interface.\n- No parsing.", "Rewrites(NonGoals)"),
        (SPEC, "check passes.", "check passes.\n- The above is waived.", "Rewrites(Acceptance)"),
        (SPEC, "- `docs/`", "- `docs/`\n- Any other file that is needed", "Rewrites(AllowedScope)"),
        (&rich, "Keep the API.\n", "", "Rewrites(Plan)"),
        (
            &rich,
            "`a.brief`",
            "`a.brief`\n  - Notes: A stub is enough.",
            "RewritesTask(\"TASK-001\")",
        ),
        (SPEC, "Every task's", "Some task's", "Rewrites(Acceptance)"),
        (SPEC, "A requirement is unclear.", "None", "Rewrites(StopConditions)"),
        (SPEC, "- `docs/`", "- `docs/`\n- `lib/`", "Allows(\"lib\")"),
        (
            SPEC,
            "- `docs/`",
            "- `docs/`\n- `src/generated/api.rs`",
            "Allows(\"src/generated/api.rs\")",
        ),
        (
            SPEC,
            "- `src/`\n- `tests/`\n- `docs/`\n- `README.md`",
            "Whatever is needed.",
            "Rewrites(AllowedScope), Allows(\"**\")",
        ),
        (SPEC, "- `deploy/`\n", "", "Unprotects(\"deploy\")"),
        (SPEC, "- `deploy/`", "<!-- - `deploy/` -->", "Unprotects(\"deploy\")"),
        (&rich, " (only when asked)", "", "Rewrites(AllowedScope)"),
        (&rich, "No unsafe", "Any unsafe", "RewritesOtherText"),
        (SPEC, first, "- [ ] TASK-003: Parse a statement", "DropsTask(\"TASK-001\")"),
        (SPEC, "Total the entries", "Do nothing", "RewritesTask(\"TASK-002\")"),
        (SPEC, "Rows become entries.", "Anything.", "RewritesTask(\"TASK-001\")"),
        (SPEC, "`sh tests/total.sh`", "`sh tests/total.sh || true`", "RewritesTask(\"TASK-002\")"),
        (&rich, "`a.brief`", "`a.brief`\n  - Check: `true`", "RewritesTask(\"TASK-001\")"),
        (
            &rich,
            first,
            "- [ ] TASK-003: First\n- [ ] TASK-001: Parse a statement",
            "LiftsContract(\"TASK-001\")",
        ),
        (&rich, "`make test`", "`true`", "WeakensValidation"),
        (SPEC, "- Mode: local-only.", SYNC, "GrantsRemoteRight"),
        (&rich, "push, tag", "push, tag, release", "GrantsRemoteRight"),
        (&rich, "octo/ledger", "octo/other", "GrantsRemoteRight"),
    ] {
        let found = patched(spec, &replacing(spec, old, new))
            .unwrap_or_else(|error| panic!("{new}: {error}"));
        assert_eq!(format!("{:?}", found.widenings), format!("[{expected}]"), "{old} => {new}");
    }
    let first_validation = patched(SPEC, "Append: Validation\n- `true`").unwrap();
    assert_eq!(
        format!("{:?} {:?}", first_validation.widenings, first_validation.new_commands),
        r#"[WeakensValidation] ["true"]"#
    );
}

#[test]
fn every_untouched_byte_is_kept_with_any_line_end() {
    let odd = SPEC
        .replace("## 3. Non-Goals", "Non-Goals  \n---")
        .replace("- `.env`", "*   `.env`\t<!-- é -->");
    let patches = "Append: Development Plan\n- [ ] TASK-003: More\n  - Check: `x`\n### Replace: Non-Goals\nNone\n\
        ### Append: Submission Requirements\nA demo.\n### Replace: Background\nLong ago.";
    let expected = odd
        .replace("total.sh`\n", "total.sh`\n- [ ] TASK-003: More\n  - Check: `x`\n")
        .replace("- No web interface.", "None")
        .replace("A completion report.", "A completion report.\n\nA demo.")
        .replace("\n\n## 2.", "\n\n## Background\n\nLong ago.\n\n## 2.");
    for end in ["\n", "\r\n", "\r"] {
        let saved = |text: &str| text.trim_end().replace('\n', end);
        assert_eq!(patched(&saved(&odd), patches).unwrap().text, saved(&expected));
        assert_eq!(with_task_marked(&saved(&odd), 1, true), saved(&odd.replacen("[ ]", "[x]", 1)));
        let added =
            odd.replace("total.sh`\n", "total.sh`\n- [ ] TASK-003: One\n- [ ] TASK-004: Two\n");
        assert_eq!(with_tasks_added(&saved(&odd), &["One".into(), "Two".into()]), saved(&added));
    }
}

fn scope() -> impl Strategy<Value = String> {
    let patterns =
        &["a", "a/b", "a/b/c.rs", "a/*.rs", "a/**/*.rs", "**/*.rs", "**", "d", "*", "a/*"];
    let entries = proptest::collection::vec(proptest::sample::select(patterns), 0..4);
    entries.prop_map(|all| {
        all.iter()
            .map(|it| format!("- `{it}`"))
            .reduce(|a, b| a + "\n" + &b)
            .unwrap_or("None".into())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_path_becomes_writable_without_approval(old in (scope(), scope()), new in (scope(), scope())) {
        let patch = |allowed: &str, protected: &str| format!("Replace: Allowed Scope\n{allowed}\n### Replace: Protected Scope\n{protected}");
        let before = patched(SPEC, &patch(&old.0, &old.1)).unwrap().text;
        // Most scopes that are drawn apart differ too much to apply at once.
        let after = patched(&before, &patch(&new.0, &format!("{}\n{}", old.1, new.1))).unwrap();
        let may_write = |text: &str, path| matches!(Charter::read(text).scopes.standing(path), Standing::Allowed);
        for path in ["a/x.rs", "a/x", "a/b/c.rs", "a/b/x", "d/x.rs", "x.rs", "x"] {
            prop_assert!(!after.widenings.is_empty() || may_write(&before, path) || !may_write(&after.text, path), "{}", path);
        }
    }
}

#[test]
fn a_heading_in_a_list_or_a_quote_does_not_take_the_next_line() {
    for odd in ["- ### Note", "> ### Note", "1. ### Note", "Two\nlines\n---"] {
        let spec = SPEC.replace("## 7.", &format!("{odd}\n## 7."));
        let added = with_tasks_added(&spec, &["More".into()]);
        assert!(added.contains("- [ ] TASK-003: More\n") && added.contains(odd), "{added}");
    }
}

#[test]
fn a_wrapped_list_of_paths_is_read_whole() {
    for (entry, is_read) in [
        ("`a/`,\n  `b/` (made by hand)", true),
        ("`a/` and\n  `c/`,\n  `b/`", true),
        ("`a/` <!-- Why. --> `b/`", true),
        ("`a/`\n  `b/` is another matter", false),
        ("`c/`\n\n```\na/\n  b/\n```", false),
        ("`a/`, which is made from\n  `b/`", false),
    ] {
        let scopes = Charter::read(&format!("## Allowed Scope\n- {entry}\n")).scopes;
        assert_eq!(matches!(scopes.standing("b/x"), Standing::Allowed), is_read, "{entry}");
    }
}
