//! `brief audit`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use brief_analysis::{count, list};
use brief_db::{Database, Db, Project, map_in_parallel};
use brief_state::{Attempt, ProjectState, Session, Trace};
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::Value;

use crate::cli::Audit;
use crate::render::json::print_json;
use crate::render::{note, print};

const MAX_COLUMN: usize = 48;
const ROWS_FOR_A_THREAD: usize = 512;

#[derive(Serialize)]
struct Report<'a> {
    calls: &'a [Attempt],
    damaged_lines: &'a [usize],
    file: String,
    sessions: &'a [Session],
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    calls: usize,
    failed: usize,
    ok: usize,
    refused: usize,
}

fn has_failed(call: &Attempt) -> bool {
    call.allowed && (call.result_error == Some(true) || call.unanswered.is_some())
}

/// The log at `path`, or else that of the project's latest run.
pub(super) fn read_log(db: &Database, path: Option<&Path>) -> io::Result<(PathBuf, Trace)> {
    let path = match path {
        Some(path) => path.to_owned(),
        None => {
            let latest =
                ProjectState::of(Project::root_around(db, db.working_folder()))?.latest_log();
            latest.ok_or_else(|| {
                io::Error::other(
                    "this project has had no run; `brief serve` and `brief run` record theirs",
                )
            })?
        }
    };
    let trace = Trace::read(&path)?;
    if trace.sessions.is_empty() && trace.calls.is_empty() {
        return Err(io::Error::other(format!("`{}` is not an audit log", path.display())));
    }
    Ok((path, trace))
}

pub(super) fn warn_of_damage(path: &Path, Trace { damaged_lines, .. }: &Trace) {
    if !damaged_lines.is_empty() {
        let numbers = list(damaged_lines.iter().map(usize::to_string), "and").replace('`', "");
        let lines = count(damaged_lines.len(), "line");
        note(&format!("warning: {lines} of `{}` cannot be read: {numbers}", path.display()));
    }
}

pub(super) fn audit(db: &Database, arguments: &Audit) -> io::Result<bool> {
    let (path, trace) = read_log(db, arguments.trace.as_deref())?;
    let Trace { sessions, calls, damaged_lines } = &trace;
    let refused = calls.iter().filter(|call| !call.allowed).count();
    let failed = calls.iter().filter(|call| has_failed(call)).count();
    let summary =
        Summary { calls: calls.len(), failed, ok: calls.len() - failed - refused, refused };
    let report =
        Report { calls, damaged_lines, file: path.display().to_string(), sessions, summary };
    if arguments.json { print_json(&report) } else { print(|out| write_table(out, &report)) }?;
    warn_of_damage(&path, &trace);
    // A line that cannot be read may be a refusal.
    Ok(!arguments.fail_on_deny || (refused == 0 && damaged_lines.is_empty()))
}

/// The log holds an agent's text, which must not steer the terminal.
fn printable(text: String) -> String {
    if text.contains(char::is_control) { text.replace(char::is_control, " ") } else { text }
}

/// Names and what the log holds of their values.
fn arguments(call: &Attempt) -> String {
    let fields = call.args.as_ref().and_then(|args| serde_json::from_str(args.get()).ok());
    let Some(Value::Object(fields)) = fields else { return "…".into() };
    let shown = |(name, value): (String, Value)| match value {
        Value::String(text) => name + ": " + &text,
        other => format!("{name}: {other}"),
    };
    fields.into_iter().map(shown).collect::<Vec<_>>().join(", ")
}

fn row(call: &Attempt, zone: &TimeZone) -> [String; 5] {
    let dot = if call.skill.is_empty() { "" } else { "." };
    let target = [&call.skill, dot, &call.function, "(", &arguments(call), ")"].concat();
    let (verdict, detail) = match (call.allowed, &call.unanswered) {
        (false, _) => ("REFUSED", call.blocked_reason.clone().unwrap_or_default()),
        (true, Some(why)) => ("failed", why.clone()),
        (true, None) => {
            let size = call.result_size.map(|size| count(size, "byte")).unwrap_or_default();
            (if has_failed(call) { "failed" } else { "ok" }, size)
        }
    };
    let time = zone.to_datetime(call.ts).strftime("%m-%d %H:%M:%S").to_string();
    let took = call.ms.filter(|_| call.allowed).map(|ms| format!("{ms:.1}")).unwrap_or_default();
    [time, verdict.into(), took, printable(target), printable(detail)]
}

fn write_table(out: &mut impl Write, report: &Report<'_>) -> io::Result<()> {
    let mut headings: Vec<String> = Vec::new();
    for Session { task, contract, command, run, sealed, .. } in report.sessions {
        let seal = if *sealed { "sealed" } else { "not sealed" };
        let heading = if run.is_empty() {
            task.clone()
        } else if command == "guard" {
            format!("The guard of {contract}, in {task}")
        } else {
            format!("{task} in {contract}: `brief {command}`, {seal}, run {run}")
        };
        if !headings.contains(&heading) {
            writeln!(out, "{}", printable(heading.clone()))?;
            headings.push(heading);
        }
    }
    let zone = TimeZone::system();
    let titles = ["TIME", "RESULT", "MS", "CALL", "DETAIL"].map(String::from);
    let rows = map_in_parallel(report.calls, ROWS_FOR_A_THREAD, |call| row(call, &zone));
    let rows: Vec<[String; 5]> = [titles].into_iter().chain(rows).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN)
    };
    let (ms, call) = (width(2), width(3));
    writeln!(out)?;
    for [time, verdict, took, target, detail] in rows.iter().filter(|_| !report.calls.is_empty()) {
        match detail.trim_end() {
            "" => writeln!(out, "{time:14}  {verdict:7}  {took:>ms$}  {target}")?,
            detail => {
                writeln!(out, "{time:14}  {verdict:7}  {took:>ms$}  {target:call$}  {detail}")?
            }
        }
    }
    let Summary { calls, ok, failed, refused } = report.summary;
    match calls {
        0 => writeln!(out, "No calls."),
        _ => writeln!(
            out,
            "\n{}: {ok} ok, {failed} failed, {refused} refused.",
            count(calls, "call")
        ),
    }
}
