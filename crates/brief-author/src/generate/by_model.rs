//! A model's draft, held to the compiler and to least privilege.

use std::io;

use brief_analysis::registry::names::{NOT_IMPORTED, UNBOUND_NAME};
use brief_analysis::registry::policy::UNHANDLED_RESULT;
use brief_analysis::registry::types::UNDECLARED_EFFECT;
use brief_analysis::runtime::task_nodes;
use brief_analysis::semantic::scope_of;
use brief_analysis::{Edit, Rule, tasks_of};
use brief_syntax::{Kind, ast, quote};

use super::task_name;
use crate::catalog::Catalog;
use crate::model::Model;
use crate::repair::dialogue::{Dialogue, ROUNDS, bullets, fence};
use crate::repair::{Bench, fixes};

/// Their fixes involve no guess, so they are not worth a round.
const FORMALITIES: [&Rule; 3] = [&NOT_IMPORTED, &UNDECLARED_EFFECT, &UNHANDLED_RESULT];

pub(super) fn draft(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    description: &str,
    model: &Model,
    tell: &dyn Fn(&str),
) -> io::Result<()> {
    let request = format!(
        "Write a contract with one task, named `{}`, whose goal is this description:\n\n{}\n\
         Grant the least that it needs: an `allow` block that names each function, with its \
         arguments as narrow as the description permits.\n",
        task_name(description),
        fence("text", description)
    );
    let dialogue = Dialogue { model, catalog, subject: description, request, tell };
    let problems = dialogue.hold(bench, |bench, answer| {
        bench.set(answer);
        set_goal(bench, description);
        fixes::apply(bench, |rule| FORMALITIES.contains(&rule), |_| true);
        problems(bench)
    })?;
    if problems.is_empty() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "{ROUNDS} answers gave no contract that checks, so nothing was written. In the last:\n{}\
         Reword the description, or pass `--model none` for a draft to start from.",
        bullets(&problems)
    )))
}

/// The goal is the user's own text, so a model cannot reword it to get past the checker.
fn set_goal(bench: &mut Bench<'_>, description: &str) {
    let edit = task_nodes(bench.db, bench.file).next().and_then(|task| {
        match task.first::<ast::Goal<'_>>() {
            Some(goal) => Some(Edit { range: goal.string()?.range(), text: quote(description) }),
            None => Some(Edit {
                range: task.token(Kind::LeftBrace)?.range(),
                text: format!("{{\ngoal = {}\n", quote(description)),
            }),
        }
    });
    let text = Edit::apply(edit.as_slice(), bench.text());
    bench.set(&text);
}

fn problems(bench: &Bench<'_>) -> Vec<String> {
    // An unbound name only warns, but in a new contract it is made up.
    let faults = bench.diagnostics().filter(|it| it.is_error() || it.rule == &UNBOUND_NAME);
    let mut problems: Vec<String> = faults.map(|it| bench.describe(it)).collect();
    let tasks: Vec<_> = tasks_of(bench.db, bench.file).collect();
    if tasks.len() != 1 {
        problems.push("the contract must have exactly one task".into());
    }
    for policy in tasks.iter().filter(|task| task.is_checked).map(|task| &task.policy) {
        match &policy.allow {
            Some(allow) if allow.iter().any(|pattern| pattern.function.is_none()) => {
                problems.push("`allow` must name each function, and not `Skill.*`".into());
            }
            None if !policy.skills.is_empty() => {
                problems.push("the task needs an `allow` block".into());
            }
            _ => {}
        }
    }
    if !scope_of(bench.db, bench.file).module.inline_skills.is_empty() {
        problems.push("an `effect` makes functions up; use those of the interfaces".into());
    }
    problems
}
