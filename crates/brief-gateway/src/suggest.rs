//! An `allow` block for a task that has none. It never permits more than the task does now.

use std::fmt::Write;
use std::rc::Rc;

use brief_analysis::Edit;
use brief_analysis::runtime::{Gate, task_named};
use brief_db::{Db, File};
use brief_mcp::field;
use brief_syntax::{TextRange, TextSize, ast};
use serde_json::Value as Json;

use crate::Servers;
use crate::catalog::finder;

/// Lists what the steps call; without steps, only what its server marks as read-only. Returns the
/// block, and the edit that adds it.
pub async fn allow_block(
    db: &dyn Db,
    file: File,
    gate: &Gate,
    servers: &Rc<Servers>,
) -> Result<(String, Edit), String> {
    if gate.policy.allow.is_some() {
        return Err(format!("`{}` has an `allow` block already", gate.task));
    }
    let (mut allowed, mut others) = (String::new(), String::new());
    for (skill, name, _) in gate.exposed() {
        let is_wanted = gate.policy.performed.is_some() || {
            let live = servers.ready(skill).await?;
            let hints = finder(&live.tools)(name)
                .and_then(|tool| field::<Json>(&tool.definition, "annotations"));
            hints.is_some_and(|hints| hints["readOnlyHint"] == true)
        };
        let _ = if is_wanted {
            writeln!(allowed, "    {skill}.{name}")
        } else {
            writeln!(others, "    // {skill}.{name}")
        };
    }
    if allowed.is_empty() {
        return Err("no step makes a call, and no server marks a tool as read-only, so there is nothing to suggest".into());
    }
    if !others.is_empty() {
        allowed += "\n    // Left out, as their servers do not call them read-only:\n";
    }
    let block = format!("allow {{\n{allowed}{others}}}\n");
    let edit = add_block(db, file, &gate.task, &block).ok_or("the task has no goal")?;
    Ok((block, edit))
}

/// Puts `block` after the goal of a task, if it has one.
pub fn add_block(db: &dyn Db, file: File, task: &str, block: &str) -> Option<Edit> {
    let goal = task_named(db, file, task)?.first::<ast::Goal<'_>>()?;
    // After a comment on the goal's own line, unless the task goes on there.
    let (text, end) = (file.text(db), goal.range().end());
    let rest = text[usize::from(end)..].split(['\r', '\n']).next().unwrap_or_default();
    let is_remark =
        rest.trim_start_matches([' ', '\t', ',']).starts_with("//") || rest.trim() == ",";
    let end = if is_remark { end + TextSize::of(rest) } else { end };
    let line_end = brief_db::line_end(text).unwrap_or("\n");
    let lines = block.lines().map(|line| format!("{line_end}{}", format!("    {line}").trim_end()));
    Some(Edit {
        range: TextRange::empty(end),
        text: std::iter::once(line_end.into()).chain(lines).collect(),
    })
}
