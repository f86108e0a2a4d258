//! `brief spec check`: the one place where brief itself runs a spec's commands.

use std::io;
use std::process::{Command, Stdio};

use brief_analysis::count;
use brief_analysis::markdown::{Plan, PlannedTask};
use brief_db::{Database, Db};
use brief_hooks::supervisor::Steward;

use super::{print_errors, show};
use crate::commands::{output, usage};

pub(super) fn check(
    db: &Database,
    steward: &Steward,
    ids: &[String],
    only_done: bool,
    is_confirmed: bool,
) -> io::Result<bool> {
    let plan = Plan::read(db, db.file(&steward.spec));
    if !plan.errors.is_empty() {
        return print_errors(db, steward, &plan).map(|()| false);
    }
    let is_named = |task: &PlannedTask, id: &String| {
        id.to_uppercase().trim_start_matches("TASK-").parse() == Ok(task.number)
    };
    if let Some(id) = ids.iter().find(|id| !plan.tasks.iter().any(|task| is_named(task, id))) {
        return Err(usage(format!("the plan has no `{id}`")));
    }
    let tasks = plan.tasks.iter().filter(|task| {
        (task.is_done || !only_done) && (ids.is_empty() || ids.iter().any(|id| is_named(task, id)))
    });
    let of_tasks =
        tasks.flat_map(|task| task.checks.iter().map(|it| (task.id.as_str(), it.as_str())));
    let is_whole = ids.is_empty() && !(only_done && plan.current().is_some());
    let validation =
        plan.validation.iter().filter(|_| is_whole).map(|it| ("Validation", it.as_str()));
    let mut checks: Vec<(String, &str)> = Vec::new();
    for (owner, command) in of_tasks.chain(validation) {
        match checks.iter_mut().find(|it| it.1 == command) {
            Some((owners, _)) => *owners = format!("{owners}, {owner}"),
            None => checks.push((owner.into(), command)),
        }
    }
    if checks.is_empty() {
        // With `--done` that is how every project starts.
        return if only_done {
            show("No ticked task has a check.\n")
        } else {
            Err(io::Error::other("there is no check to run; give a task a `Check:`"))
        };
    }
    confirm(steward, checks.iter().map(|it| it.1), is_confirmed)?;
    let (mut summary, mut failures) = (String::new(), 0);
    for (owners, command) in &checks {
        show(&format!("$ {command}\n"))?;
        let status = run(command, steward)?;
        failures += usize::from(!status.success());
        summary += &if status.success() {
            format!("passed  {owners}: {command}\n")
        } else {
            format!("FAILED  {owners}: {command} ({status})\n")
        };
    }
    show(&format!("\n{summary}{}, {failures} failed\n", count(checks.len(), "check")))
        .map(|_| failures == 0)
}

/// In bash where there is one, as the hosts run it.
fn run(command: &str, steward: &Steward) -> io::Result<std::process::ExitStatus> {
    let start = |shell| {
        Command::new(shell)
            .args(["-c", command])
            .current_dir(&steward.root)
            .stdin(Stdio::null())
            .status()
    };
    start("bash").or_else(|_| start("sh")).map_err(|error| {
        io::Error::other(format!("neither `bash` nor `sh` can be started: {error}"))
    })
}

/// This runs outside the agent's sandbox, so the user sees first what an agent added on its own.
fn confirm<'a>(
    steward: &Steward,
    commands: impl Iterator<Item = &'a str>,
    is_confirmed: bool,
) -> io::Result<()> {
    let unconfirmed = steward.record()?.unconfirmed_commands;
    let new: Vec<&str> = commands.filter(|it| unconfirmed.contains(*it)).collect();
    if new.is_empty() {
        return Ok(());
    }
    if !is_confirmed {
        show(&format!(
            "An agent added these commands:\n{}",
            new.iter().map(|it| format!("  {it}\n")).collect::<String>()
        ))?;
        match output::ask("Run them?")? {
            None => return Err(io::Error::other("nothing was run; read them, then pass `--yes`")),
            Some(false) => return Err(io::Error::other("nothing was run")),
            Some(true) => {}
        }
    }
    steward.confirm(&new)
}
