//! Finds what would keep a host from running the hooks. Most such faults are silent in the host.

mod files;
pub(crate) mod leftovers;
mod probe;
mod registration;
mod switches;
pub(crate) mod trust;

use std::io;
use std::path::{Path, PathBuf};

use brief_analysis::check_settings;
use brief_db::{ColumnUnit, Configuration, Database, Db, lines_of};
use brief_state::Host;
use serde::Serialize;

use crate::command::{Commands, HOOK_PROGRAM};
use crate::hook_file::HookFile;
use crate::receipt::{self, Receipts};
use crate::{Machine, Scope, Target, VERSION};

#[derive(Serialize)]
pub struct Diagnosis {
    pub runtime: Host,
    pub scope: Scope,
    /// The worst of its checks'.
    pub status: Status,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Pass,
    Warn,
    Fail,
}

/// What a check saw when all is well, or else its problem.
type Finding = Result<String, Problem>;

struct Problem {
    status: Status,
    detail: String,
    remedy: String,
}

fn warn<T>(detail: impl Into<String>, remedy: impl Into<String>) -> Result<T, Problem> {
    Err(Problem { status: Status::Warn, detail: detail.into(), remedy: remedy.into() })
}

fn fail<T>(detail: impl Into<String>, remedy: impl Into<String>) -> Result<T, Problem> {
    Err(Problem { status: Status::Fail, detail: detail.into(), remedy: remedy.into() })
}

/// The install under examination.
struct Patient<'a> {
    machine: &'a Machine,
    target: &'a Target,
    /// Its settings bear on a user's hooks too.
    project: &'a Path,
    receipts: Receipts,
}

/// With no `scope`, the project's install is examined if there is one. The first event's command is
/// always run, and with `probes_all` every event's.
pub fn diagnose(
    db: &Database,
    machine: &Machine,
    (host, scope): (Host, Option<Scope>),
    project: &Path,
    probes_all: bool,
) -> io::Result<Diagnosis> {
    let (receipts, local) = (Receipts::read(machine)?, Target::project(host, project));
    let target = match scope {
        Some(Scope::Project) => local,
        None if receipts.of(&local).is_some() || local.is_registered() => local,
        _ => machine.user(host),
    };
    let patient = Patient { machine, target: &target, project, receipts };
    let mut findings = vec![("core", Ok(format!("brief {VERSION}")))];
    findings.extend(patient.examine(probes_all)?);
    // A package of the project may have settings of its own.
    let folder = Some(db.working_folder()).filter(|it| it.starts_with(project)).unwrap_or(project);
    if let Some(advice) = target.where_to_start().filter(|_| folder != project) {
        findings.push(("working folder", warn("a session started here gets no hooks", advice)));
    }
    findings.extend([
        ("settings", settings(db, folder)),
        ("older tools", patient.older_tools()),
        ("host executable", patient.host_executable()),
    ]);
    let checks: Vec<Check> = findings.into_iter().map(Check::from).collect();
    let status = checks.iter().map(|check| check.status).max().unwrap_or(Status::Pass);
    Ok(Diagnosis { runtime: host, scope: target.scope, status, checks })
}

impl Patient<'_> {
    fn examine(&self, probes_all: bool) -> io::Result<Vec<(&'static str, Finding)>> {
        let target = self.target;
        let program = self.program();
        let named = program.as_deref().filter(|_| target.scope == Scope::User);
        let commands = Commands::new(target, named)?;
        let file = HookFile::read(target);
        if self.receipts.of(target).is_none()
            && file.as_ref().is_ok_and(|it| it.entries().is_empty())
        {
            return Ok(vec![("receipt", self.receipt())]);
        }
        let (registration, runtime) =
            (registration::check(self, &file, &commands), probe::version(self, program.as_deref()));
        // Only then is the registered command ours, byte for byte.
        let can_run = registration.is_ok() && program.as_deref().is_some_and(Path::is_file);
        let mut findings = vec![
            ("receipt", self.receipt()),
            ("skills", files::skills(self)),
            ("runtime bundle", runtime),
            ("hook configuration", registration),
            ("hooks enabled", switches::check(self)),
        ];
        if can_run {
            findings.push(("synthetic hook", probe::hooks(self, &commands, probes_all)));
        }
        if let Ok(file) = file
            && target.host == Host::Codex
            && !file.entries().is_empty()
        {
            findings.push(("hook trust", trust::check(self, &file)));
        }
        if target.reaches_cloud() {
            findings.push(("cloud bridge", files::bridge(self, &commands, probes_all)));
        }
        Ok(findings)
    }

    /// What the hooks should start. It is never taken from a host's file.
    fn program(&self) -> Option<PathBuf> {
        let recorded = || self.receipts.of(self.target)?.program.clone();
        match self.target.scope {
            Scope::User => recorded().or_else(|| self.machine.hook_program().ok()),
            Scope::Project => self.machine.find_program(HOOK_PROGRAM),
        }
    }

    fn reinstall(&self) -> String {
        format!("run `{}`", self.target.install_command())
    }

    fn receipt(&self) -> Finding {
        match (self.receipts.of(self.target), self.target.is_registered(), self.target.scope) {
            (Some(_), ..) => Ok(receipt::path(self.machine, self.target).display().to_string()),
            (None, true, Scope::Project) => Ok("none, and a checked-in install needs none".into()),
            (None, true, Scope::User) => warn("it is missing or damaged", self.reinstall()),
            (None, false, _) => fail("brief is not installed", self.reinstall()),
        }
    }

    fn older_tools(&self) -> Finding {
        match leftovers::find(self.machine, self.target.host, Some(self.project)) {
            found if found.is_empty() => Ok("nothing of BriefSpec or SpecPilot".into()),
            found => warn(
                found.join("; "),
                "remove those tools' hook entries, or the agent is told things twice",
            ),
        }
    }

    /// It is looked for, and never started.
    fn host_executable(&self) -> Finding {
        let name = self.target.host.name();
        match self.machine.find_program(name) {
            Some(path) => Ok(path.display().to_string()),
            None => warn(
                format!("`{name}` is not on PATH"),
                "install it, unless an editor or an app runs it",
            ),
        }
    }
}

fn settings(db: &Database, folder: &Path) -> Finding {
    let user_file = brief_state::user_settings_file().ok();
    let files = Configuration::read(db, user_file.as_deref(), Some(folder)).files;
    let (mut problems, mut has_error) = (Vec::new(), false);
    for &file in &files {
        for diagnostic in check_settings(db, file) {
            let start = diagnostic.range.start();
            let at = lines_of(db, file).position(file.text(db), start, ColumnUnit::Character);
            let (path, line, column) = (file.path(db).display(), at.line + 1, at.column + 1);
            problems.push(format!("{path}:{line}:{column}: {}", diagnostic.message));
            has_error |= diagnostic.is_error();
        }
    }
    let remedy = "correct it; until then that setting is ignored";
    let paths: Vec<_> = files.iter().map(|file| file.path(db).display().to_string()).collect();
    match problems.join("; ") {
        detail if has_error => fail(detail, remedy),
        detail if !detail.is_empty() => warn(detail, remedy),
        _ if paths.is_empty() => Ok("the defaults".into()),
        _ => Ok(paths.join(", ")),
    }
}

impl From<(&'static str, Finding)> for Check {
    fn from((name, finding): (&'static str, Finding)) -> Check {
        match finding {
            Ok(detail) => Check { name, status: Status::Pass, detail, remediation: None },
            Err(Problem { status, detail, remedy }) => {
                Check { name, status, detail, remediation: Some(remedy) }
            }
        }
    }
}
