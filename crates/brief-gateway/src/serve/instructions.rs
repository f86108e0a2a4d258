//! The task, as the model reads it. Comments are left out, since no lock covers them.

use std::fmt::Write;

use brief_analysis::count;
use brief_analysis::runtime::{Gate, task_named};
use brief_db::{Db, File};
use brief_syntax::ast::{self, Member};
use brief_syntax::{Node, on_one_line};

use crate::catalog::ToolNames;

pub(super) fn write(db: &dyn Db, file: File, gate: &Gate, tools: &ToolNames) -> String {
    let task = task_named(db, file, &gate.task);
    let line = |node: Node<'_>| on_one_line(&node.to_string()).trim_end_matches(';').to_owned();
    let [mut goal, mut data, mut allowed, mut denied, mut once, mut steps, mut order]: [String; 7] =
        Default::default();
    for member in task.iter().flat_map(|task| task.all::<Member<'_>>()) {
        match member {
            Member::Goal(node) => goal.extend(node.string().map(|text| text.value())),
            Member::Extras(_) | Member::TextExtras(_) | Member::Provides(_) => {
                push(&mut data, "- ", &line(*member))
            }
            Member::Allow(block) => {
                block.all().for_each(|it: ast::Pattern<'_>| push(&mut allowed, "- ", &line(*it)))
            }
            Member::Deny(block) => {
                block.all().for_each(|it: ast::Pattern<'_>| push(&mut denied, "- ", &line(*it)))
            }
            Member::Parallel(_) | Member::Fallback(_) | Member::Retry(_) => {
                push(&mut order, "- ", &line(*member))
            }
            Member::Step(step) => {
                push(&mut steps, "- ", step.name().map_or("", |name| name.text()));
                step.all().for_each(|it: ast::Statement<'_>| push(&mut steps, "    ", &line(*it)));
            }
            _ => {}
        }
    }
    let mut renamed = String::new();
    for (name, (skill, function)) in tools {
        if let Some(budget) = gate.budget(skill, function) {
            push(&mut once, "- ", &format!("{name}: {}", count(budget.calls, "call")));
        }
        if name != function.as_str() {
            push(&mut renamed, "- ", &format!("{skill}.{function} is the tool {name}"));
        }
    }
    // Hosts cut long instructions short, so the most needed comes first.
    let mut text = format!(
        "Task {}: {goal}\n\nThese tools are held to a contract, and a call outside it is refused. \
         `Skill.function` below is the tool `function`.\n",
        gate.task
    );
    for (heading, lines) in [
        ("Except that", renamed),
        (
            "Only these calls are allowed (`*` stops at `/`, `**` crosses it; write paths as they are written here)",
            allowed,
        ),
        ("These calls are denied", denied),
        ("These are limited, and a call that fails still counts", once),
        ("Steps", steps),
        ("How steps combine", order),
        ("Inputs and outputs", data),
    ] {
        if !lines.is_empty() {
            let _ = write!(text, "\n{heading}:\n{lines}");
        }
    }
    text
}

fn push(lines: &mut String, prefix: &str, line: &str) {
    let _ = writeln!(lines, "{prefix}{line}");
}
