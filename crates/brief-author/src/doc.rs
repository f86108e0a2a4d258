//! A contract as Markdown that a reviewer can approve from.

mod diagram;
mod mermaid;
mod rights;
mod text;
mod types;

use std::fmt::Write;

use brief_analysis::runtime::{Gate, NeedKind, task_nodes};
use brief_analysis::semantic::trees_of;
use brief_db::{Db, File, map_in_parallel};
use brief_syntax::{Node, Token, ast};

use self::rights::Signatures;
use self::text::{code, one_line, words};

const PREFACE: &str = "An agent is held to what its task may call, and every other call is refused. \
    Steps are the agent's instructions, and are drawn as `brief run` takes them: one that fails ends the task.";

const TASKS_FOR_A_THREAD: usize = 24;

/// Of all tasks, or `only` one. The contract must check.
pub fn document(db: &dyn Db, file: File, only: Option<&str>) -> String {
    let gates = Gate::of_tasks(db, file);
    let mut tasks: Vec<(&Gate, ast::Task<'_>)> = gates.iter().zip(task_nodes(db, file)).collect();
    tasks.retain(|(gate, _)| only.is_none_or(|only| gate.task == only));
    let name = file.path(db).file_name().unwrap_or_default().to_string_lossy();
    let mut out = format!("# {}\n\n", words(&name));
    out += if tasks.is_empty() { "This contract has no task." } else { PREFACE };
    out.push('\n');
    if tasks.len() > 1 {
        out += "\n| Task | Goal |\n|-|-|\n";
        for (gate, task) in &tasks {
            let anchor = gate.task.to_lowercase();
            let _ = writeln!(out, "| [{}](#task-{anchor}) | {} |", words(&gate.task), goal(*task));
        }
    }
    let signatures = Signatures::new(db, file);
    out.extend(map_in_parallel(&tasks, TASKS_FOR_A_THREAD, |&(gate, task)| {
        let mut out = format!("\n## Task {}\n\n**Goal:** {}\n\n", words(&gate.task), goal(task));
        write_facts(&mut out, gate, task);
        rights::write(&mut out, gate, &signatures);
        diagram::write(&mut out, gate, task);
        out
    }));
    types::write(&mut out, db, file, &signatures);
    let outer =
        trees_of(db, file).flat_map(|root| root.all::<ast::Test<'_>>()).map(|it| (it, None));
    let inner =
        tasks.iter().flat_map(|(gate, task)| task.all().map(|it| (it, Some(gate.task.as_str()))));
    write_tests(&mut out, inner.chain(outer));
    out
}

fn goal(task: ast::Task<'_>) -> String {
    let goal = task.first::<ast::Goal<'_>>().and_then(|it| it.string());
    words(&goal.map(Token::value).unwrap_or_default())
}

fn write_facts(out: &mut String, gate: &Gate, task: ast::Task<'_>) {
    let members =
        |block: Node<'_>| block.all::<Node<'_>>().map(|it| code(&one_line(it))).collect::<Vec<_>>();
    let inputs = task
        .first::<ast::Extras<'_>>()
        .map(|it| *it)
        .or(task.first::<ast::TextExtras<'_>>().map(|it| *it));
    let effects = task.all::<ast::Effects<'_>>().flat_map(|it| it.names());
    let needs = gate.needs.iter().map(|need| {
        let kind = match need.kind {
            NeedKind::Env => "the environment variable",
            NeedKind::Feature => "the feature",
            NeedKind::Config => "the setting",
        };
        format!("{kind} {}", code(&need.key))
    });
    let facts: [(&str, Vec<String>); 5] = [
        ("Uses", gate.policy.skills.iter().map(|it| code(it)).collect()),
        ("Needs", needs.collect()),
        ("Effects", effects.map(|it| code(it.text())).collect()),
        ("Takes", inputs.map(members).unwrap_or_default()),
        ("Provides", task.first::<ast::Provides<'_>>().map(|it| members(*it)).unwrap_or_default()),
    ];
    for (label, items) in facts {
        let _ = match (label, items.is_empty()) {
            (_, false) => writeln!(out, "- **{label}:** {}", items.join(", ")),
            ("Uses" | "Needs", true) => writeln!(out, "- **{label}:** nothing"),
            _ => Ok(()),
        };
    }
}

/// Each test with the task that it stands in.
fn write_tests<'a>(
    out: &mut String,
    tests: impl Iterator<Item = (ast::Test<'a>, Option<&'a str>)>,
) {
    let mut tests = tests.peekable();
    if tests.peek().is_some() {
        *out += "\n## Tests\n\n| Test | Runs and asserts |\n|-|-|\n";
    }
    for (test, task) in tests {
        let title = words(&test.string().map(Token::value).unwrap_or_default());
        let place = task.map(|task| format!(" (in {})", words(task))).unwrap_or_default();
        let shown = test.all().filter(|it| !matches!(it, ast::Statement::Mock(_)));
        let statements: Vec<String> = shown.map(|it| code(&one_line(*it))).collect();
        let _ = writeln!(out, "| {title}{place} | {} |", statements.join("<br>"));
    }
}
