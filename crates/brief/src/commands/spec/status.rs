//! `brief spec status`.

use std::io;

use brief_analysis::markdown::{Plan, PlannedTask, SectionName};
use brief_db::{Database, Db};
use brief_hooks::supervisor::{Grounds, Record, Steward, Subject};
use serde_json::json;

use super::{describe, print_errors, show, when};
use crate::render::json::print_json;

/// What a ticked task was ticked on.
fn evidence(record: &Record, task: &PlannedTask) -> Option<&'static str> {
    task.is_done.then(|| match record.tick_of(task).map(|tick| &tick.by) {
        Some(Grounds::Checks(_)) => "check",
        Some(Grounds::Judge(_)) => "judge",
        Some(Grounds::User) => "user",
        None => "hand",
    })
}

pub(super) fn status(db: &Database, steward: &Steward, as_json: bool) -> io::Result<bool> {
    let (file, record) = (db.file(&steward.spec), steward.record()?);
    let (plan, last) = (Plan::read(db, file), record.last_verdict.as_ref());
    let current = plan.current().map(|task| &task.id);
    if as_json {
        let tasks = plan.tasks.iter().map(|it| {
            json!({ "id": it.id, "title": it.title, "done": it.is_done, "checks": it.checks, "ticked_by": evidence(&record, it) })
        });
        let waiting = record.requests.iter().map(|it| {
            json!({ "id": it.id, "kind": if let Subject::Lease(_) = it.subject { "lease" } else { "change" }, "reasons": it.reasons })
        });
        return print_json(&json!({
            "ready": plan.errors.is_empty(),
            "errors": plan.errors.iter().map(|it| format!("{}: {}", it.rule.code, it.message)).collect::<Vec<_>>(),
            "tasks": tasks.collect::<Vec<_>>(),
            "current": current,
            "last_verdict": last.map(|it| &it.verdict),
            "last_reason": last.map(|it| &it.reason),
            "waiting": waiting.collect::<Vec<_>>(),
        }))
        .map(|()| true);
    }
    let mut parts = Vec::new();
    if plan.is_incomplete() && plan.tasks.is_empty() {
        parts.push("The spec is not complete. Tell your agent what you want, or fill it in; `brief check` says what it lacks.\n".into());
    } else {
        print_errors(db, steward, &plan)?;
        let goal = plan.section(SectionName::Goal).lines().next().unwrap_or_default();
        let done = plan.tasks.iter().filter(|it| it.is_done).count();
        let pause =
            if plan.errors.is_empty() { "" } else { "; no work goes on until the spec is mended" };
        parts.push(format!(
            "{goal}\n{done} of {} done{pause}\n",
            brief_analysis::count(plan.tasks.len(), "task")
        ));
        let lines = plan.tasks.iter().map(|task| {
            let (mark, remark) = match evidence(&record, task) {
                Some("check") => ("  [x]", "  (proved by its check)".into()),
                Some("hand") => ("  [x]", "  (no evidence on record)".into()),
                Some(by) => ("  [x]", format!("  (accepted by the {by})")),
                None if Some(&task.id) != current => ("  [ ]", String::new()),
                None if task.checks.is_empty() => {
                    ("> [ ]", "  (no check, so the judge decides)".into())
                }
                None => (
                    "> [ ]",
                    task.checks.iter().map(|it| format!("\n        check: {it}")).collect(),
                ),
            };
            format!("{mark} {}: {}{remark}\n", task.id, task.title)
        });
        parts.push(lines.collect());
    }
    parts.extend(last.map(|it| {
        format!(
            "Last verdict: {} ({})\n{}",
            it.verdict,
            when(it.at),
            it.reason.lines().map(|line| format!("  {line}\n")).collect::<String>()
        )
    }));
    parts.extend(record.requests.iter().map(|it| describe(it, file.text(db))));
    parts.extend(record.requests.first().map(|_| {
        "See `brief spec diff`, then `brief spec approve` or `brief spec reject`.\n".into()
    }));
    show(&parts.join("\n"))
}
