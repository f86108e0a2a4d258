//! `brief install` and `brief uninstall`.

use std::io::{self, Write};

use brief_db::{Database, Db};
use brief_install::{Action, InstallOptions, Machine, Plan, Report, Target};
use serde::Serialize;

use super::usage;
use crate::cli::{Change, Install, InstallScope};
use crate::render::json::print_json;
use crate::render::print;

pub(super) fn install(db: &Database, arguments: Install) -> io::Result<bool> {
    let Install { change, bridge_binary, force } = arguments;
    let machine = Machine::from_environment()?;
    let targets = targets(db, &machine, &change)?;
    if bridge_binary.is_some() && !targets.iter().any(Target::reaches_cloud) {
        return Err(usage("--bridge-binary is for `copilot` or `all`, with `--scope project`"));
    }
    let options = InstallOptions { bridge_binary, force };
    let plan = brief_install::install(&machine, &targets, &options)?;
    let host = if let [only] = &targets[..] { only.host.name() } else { "all" };
    let last_line =
        format!("Sessions that start from now on use it. `brief doctor {host}` checks it.");
    finish(plan, &change, Some(&last_line))
}

pub(super) fn uninstall(db: &Database, change: &Change) -> io::Result<bool> {
    let machine = Machine::from_environment()?;
    finish(brief_install::uninstall(&machine, &targets(db, &machine, change)?)?, change, None)
}

fn targets(db: &Database, machine: &Machine, change: &Change) -> io::Result<Vec<Target>> {
    let hosts = change.host.list().into_iter();
    match (change.scope, change.common.project.as_deref()) {
        (Some(InstallScope::User), _) | (None, None) => {
            Ok(hosts.map(|it| machine.user(it)).collect())
        }
        (_, named) => {
            let root = machine.project(named, db.working_folder())?;
            Ok(hosts.map(|host| Target::project(host, &root)).collect())
        }
    }
}

fn finish(plan: Plan<'_>, change: &Change, last_line: Option<&str>) -> io::Result<bool> {
    let reports = if change.dry_run { plan.preview() } else { plan.apply()? };
    if change.common.json {
        return print_by_host(&reports).map(|()| true);
    }
    let last_line =
        if change.dry_run { Some("A dry run: nothing was changed.") } else { last_line };
    print(|out| {
        reports.iter().try_for_each(|report| describe(out, report))?;
        last_line.map_or(Ok(()), |line| writeln!(out, "\n{line}"))
    })?;
    Ok(true)
}

fn describe(out: &mut impl Write, report: &Report) -> io::Result<()> {
    writeln!(out, "{} ({})", report.runtime.name(), report.scope.name())?;
    for operation in &report.operations {
        let verb = match operation.action {
            Action::Write => "write",
            Action::Unchanged => "keep",
            Action::Merge | Action::MergeRemove => "edit",
            Action::Remove => "remove",
        };
        write!(out, "  {verb:<7}{}", operation.path.display())?;
        match operation.detail {
            "" => writeln!(out)?,
            detail => writeln!(out, " ({detail})")?,
        }
        if let Some(backup) = &operation.backup {
            writeln!(out, "  backup {}", backup.display())?;
        }
    }
    report.warnings.iter().try_for_each(|warning| writeln!(out, "  warning: {warning}"))?;
    report.next_steps.iter().try_for_each(|step| writeln!(out, "  next: {step}"))
}

/// An object for one host, and a list for all.
pub(super) fn print_by_host(results: &[impl Serialize]) -> io::Result<()> {
    let value = match results {
        [one] => serde_json::to_value(one)?,
        all => serde_json::to_value(all)?,
    };
    print_json(&value)
}
