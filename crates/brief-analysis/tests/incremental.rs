//! What an edit makes the database do again, read from salsa's event log.

use std::path::Path;
use std::sync::{Arc, Mutex};

use brief_analysis::check_file;
use brief_db::{Database, Db};

const MAIL: &str =
    "interface Mail {\n    // Old.\n    /// Send a message\n    fn send(to: String)\n}\n";

fn contract() -> String {
    let task = |name| {
        format!(
            "task {name} : TaskBrief uses [Mail] {{\n    goal = \"Send it\"\n    step S {{ perform Mail.send(\"{name}\") }}\n}}\n"
        )
    };
    format!("import skill \"Mail\"\n\n{}", ["A", "B", "C", "D"].map(task).join("\n"))
}

struct Project {
    db: Database,
    executed: Arc<Mutex<Vec<String>>>,
    root: tempfile::TempDir,
}

/// The codes that the contract then has, and how many pieces were parsed, checked, and checked
/// against their goals.
type Outcome = (Vec<&'static str>, [usize; 3]);

impl Project {
    fn new() -> Project {
        let (root, executed) = (tempfile::tempdir().unwrap(), Arc::new(Mutex::new(Vec::new())));
        let log = executed.clone();
        let db = Database::with_event_log(root.path(), move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(format!("{database_key:?}"));
            }
        });
        let mut project = Project { db, executed, root };
        project.db.set_buffer(Path::new("Mail.briefskill"), MAIL.to_owned());
        assert_eq!(project.edit("task.brief", contract()), (vec![], [5, 4, 4]));
        project
    }

    fn edit(&mut self, name: &str, text: String) -> Outcome {
        self.db.set_buffer(Path::new(name), text);
        self.check()
    }

    fn check(&mut self) -> Outcome {
        let diagnostics = check_file(&self.db, self.db.file(Path::new("task.brief")));
        let executed = std::mem::take(&mut *self.executed.lock().unwrap());
        let runs = |query: &str| executed.iter().filter(|key| key.starts_with(query)).count();
        (
            diagnostics.iter().map(|it| it.rule.code).collect(),
            ["parse_piece", "check_piece", "check_goals"].map(runs),
        )
    }
}

#[test]
fn editing_one_task_rechecks_that_task() {
    let mut project = Project::new();
    assert_eq!(
        project.edit("task.brief", contract().replace("send(\"B\")", "send(\n2)")),
        (vec!["E215"], [1, 1, 1])
    );
}

/// The cut after the task moves, so its neighbour is a new piece too.
#[test]
fn an_open_brace_reaches_no_further_than_the_next_task() {
    let mut project = Project::new();
    assert_eq!(
        project.edit("task.brief", contract().replace("send(\"B\") }", "send(\"B\")")),
        (vec!["E001"], [2, 2, 2])
    );
}

#[test]
fn a_comment_in_an_interface_rechecks_no_task() {
    let mut project = Project::new();
    assert_eq!(
        project.edit("Mail.briefskill", MAIL.replace("// Old.", "// New,\n// and longer.")),
        (vec![], [1, 0, 0])
    );
}

#[test]
fn a_description_rechecks_goals_alone() {
    let mut project = Project::new();
    assert_eq!(
        project.edit("Mail.briefskill", MAIL.replace("a message", "a letter")),
        (vec![], [1, 0, 4])
    );
}

#[test]
fn a_signature_rechecks_every_task_without_parsing_it() {
    let mut project = Project::new();
    assert_eq!(
        project.edit("Mail.briefskill", MAIL.replace("String", "Int")),
        (vec!["E215"; 4], [1, 4, 4])
    );
}

#[test]
fn a_manifest_that_changes_nothing_rechecks_no_task() {
    let mut project = Project::new();
    assert_eq!(project.edit("brief.toml", "[project]\nname = \"x\"\n".into()), (vec![], [0, 0, 0]));
}

#[test]
fn a_missing_file_is_an_input() {
    let mut project = Project::new();
    project.db.close_buffer(project.db.file(Path::new("Mail.briefskill")));
    assert_eq!(project.check().0, ["E107"]);
    std::fs::write(project.root.path().join("Mail.briefskill"), MAIL).unwrap();
    assert!(project.db.reload(|_| true));
    assert_eq!(project.check().0, [""; 0]);
}

#[test]
fn the_order_of_parameters_is_part_of_a_signature() {
    let mut project = Project::new();
    let mut codes =
        |parameters| project.edit("Mail.briefskill", MAIL.replace("to: String", parameters)).0;
    assert_eq!(codes("to: String?, copies: Int?"), [""; 0]);
    assert_eq!(codes("copies: Int?, to: String?"), ["E215"; 4]);
}
