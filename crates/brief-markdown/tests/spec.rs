//! What the view of a spec holds, where no diagnostic would show it.

use brief_markdown::spec::{Check, SectionName, Spec};
use brief_markdown::{Document, Outline};

fn read(text: &str) -> Spec<'_> {
    Spec::read(&Outline::new(&Document::parse(text), text))
}

fn commands<'t>(checks: &[Check<'t>]) -> Vec<&'t str> {
    checks.iter().map(|check| check.command.unwrap().text).collect()
}

#[test]
fn tasks_are_read_in_any_spelling() {
    let spec = read(
        "## Development Plan\n\
         - [x] TASK-001: Plain\n* [X] **TASK-002**：导出\n+ [ ] **TASK-003: Bold**\n\
         1. [ ] `TASK-004` - Keeps `code`\n2) [ ] **TASK-005:** Last <!-- note -->\n",
    );
    let tasks: Vec<_> =
        spec.tasks.iter().map(|it| (it.id.number, it.is_done, it.title.text)).collect();
    assert_eq!(
        tasks,
        [
            (1, true, "Plain"),
            (2, true, "导出"),
            (3, false, "Bold"),
            (4, false, "Keeps `code`"),
            (5, false, "Last")
        ]
    );
    assert_eq!(spec.current_task().unwrap().id.source.text, "TASK-003");
}

#[test]
fn a_check_belongs_to_the_nearest_task_around_it() {
    let spec = read(
        "1. [ ] TASK-001: Outer\n  - Check: `a` in `app`\n  - [ ] TASK-002: Inner\n      - Check:\n\
         \x20       - `b`\n        - `c`\n  - Check: `d`\n    - needs `HOME`\n## Validation\n```sh\n# all\ne\nf\n```\n",
    );
    assert_eq!(commands(&spec.tasks[0].checks), ["a", "d"]);
    assert_eq!(commands(&spec.tasks[1].checks), ["b", "c"]);
    assert_eq!(commands(&spec.validation), ["e", "f"]);
}

#[test]
fn a_section_runs_over_its_subheadings() {
    let text = "# Title\n## 7. Development Plan\n### Phase 2\ntext\n\n## Notes\nmore\n";
    let range = read(text).section(SectionName::Plan).unwrap().range;
    assert_eq!(&text[range], "## 7. Development Plan\n### Phase 2\ntext\n\n");
}

#[test]
fn scope_paths_are_read_without_their_markup() {
    let spec = read("## Allowed Scope\n- **/*.py\n- **docs/**\n- a/__init__.py, `b c`.\n- .env.\n");
    let paths: Vec<_> = spec.allowed.iter().flat_map(|it| &it.paths).map(|it| it.text).collect();
    assert_eq!(paths, ["**/*.py", "docs/", "a/__init__.py", "b c", ".env"]);
}

#[test]
fn scope_paths_are_read_after_descriptions_and_from_tables_and_code() {
    let spec = read(
        "## Protected Scope\n- `a/` (the interfaces), `b/` (reports)\n\n```\n# state\nc/ # logs\nd.txt\n```\n\n\
         | Path | Why |\n|:-|-|\n| `e/`, `f/` | Frozen |\n|g/|Old|\n",
    );
    let paths: Vec<_> = spec.protected.iter().flat_map(|it| &it.paths).map(|it| it.text).collect();
    assert_eq!(paths, ["a/", "b/", "c/", "d.txt", "e/", "f/", "g/"]);
    assert_eq!(spec.unread_paths, []);
}

#[test]
fn a_comment_does_not_hide_the_rest_of_its_line() {
    let spec = read(
        "## Project Goal <!-- a --> b\nSum <!-- a --> and <!-- b\nc --> never round. <!-- d -->\n\
         ## Allowed Scope\n| `src/` <!-- a --> | code <!-- b --> |\n\
         ## Protected Scope\n- `deploy/` <!-- live -->, `keys/`\n\
         ## Development Plan\n- [ ] TASK-001: Sum\n  - Check: <!-- quick --> `make`\n",
    );
    let goal: Vec<_> = spec.statements(SectionName::Goal).map(|it| it.text()).collect();
    assert_eq!(goal, ["Sum", "and", "never round."]);
    assert_eq!(spec.allowed.iter().map(|it| it.paths[0].text).collect::<Vec<_>>(), ["src/"]);
    assert_eq!(spec.unread_paths.iter().map(|it| it.text).collect::<Vec<_>>(), ["keys/"]);
    assert_eq!(commands(&spec.tasks[0].checks), ["make"]);
}
