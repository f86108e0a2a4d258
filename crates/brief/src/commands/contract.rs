//! Finds and checks the contract and the task that a run-time command is about.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brief_analysis::registry::types::STALE_LOCK;
use brief_analysis::runtime::{Gate, task_nodes, valid_lock};
use brief_analysis::{Diagnostic, Rule, clip, list, tasks_of};
use brief_db::{Database, Db, Discovery, File, FileKind, Lock, Project};
use brief_gateway::{Enforcer, Run, Scrutiny, Servers, unmet_needs};
use brief_state::{ProjectState, SharedRun};

use super::check::{discover, find};
use super::usage;
use crate::cli::CheckOptions;
use crate::render::{Findings, terminal};

pub(super) struct Contract<'db> {
    pub(super) db: &'db Database,
    /// As the user would write it.
    pub(super) path: PathBuf,
    pub(super) file: File,
}

/// What to make of a contract's lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sealing {
    Required,
    /// If there is one, it must hold.
    Heeded,
    /// It is used if it holds.
    Optional,
    Ignored,
}

impl<'db> Contract<'db> {
    /// Those that are named, those in the folders that are named, or else the project's.
    pub(super) fn all(db: &'db Database, paths: &[PathBuf]) -> io::Result<Vec<Contract<'db>>> {
        let (mut contracts, mut seen) = (Vec::new(), HashSet::new());
        let named: HashSet<&PathBuf> = paths.iter().collect();
        for path in discover(db, paths).files {
            let is_named = named.contains(&path);
            match FileKind::of(&path) {
                Some(FileKind::Contract) => {}
                None if is_named => {}
                _ if is_named => {
                    return Err(usage(format!("`{}` is not a contract", path.display())));
                }
                _ => continue,
            }
            let (file, path) = (db.file(&path), path.strip_prefix(".").unwrap_or(&path).to_owned());
            if seen.insert(file) {
                contracts.push(Contract { db, path, file });
            }
        }
        if contracts.is_empty() {
            return Err(io::Error::other("there is no `.brief` file here"));
        }
        Ok(contracts)
    }

    pub(super) fn one(
        db: &'db Database,
        path: Option<&Path>,
        task: Option<&str>,
    ) -> io::Result<Contract<'db>> {
        if let Some(name) = path.filter(|path| !path.exists() && path.extension().is_none()) {
            let name = name.display();
            return Err(usage(format!(
                "there is no file `{name}`; a task is chosen with `--task {name}`"
            )));
        }
        let mut contracts = Contract::all(db, path.map(Path::to_owned).as_slice())?;
        if let Some(task) = task.filter(|_| contracts.len() > 1) {
            contracts.retain(|contract| tasks_of(db, contract.file).any(|it| it.name == task));
        }
        if contracts.len() > 1 {
            let names = contracts.iter().map(|contract| contract.path.display().to_string());
            return Err(usage(format!("name the contract: {}", list(names, "or"))));
        }
        contracts.pop().ok_or_else(|| {
            usage(format!("no contract has a task `{}`", clip(task.unwrap_or_default())))
        })
    }

    /// What `brief check` finds, less the `waived` rules.
    pub(super) fn findings(&self, waived: &[&Rule]) -> Vec<Findings<'db>> {
        let mut discovery = Discovery::default();
        discovery.add(&self.path);
        let mut all =
            find(self.db, std::slice::from_ref(&self.path), &discovery, &CheckOptions::default());
        all.iter_mut()
            .for_each(|it| it.diagnostics.to_mut().retain(|it| !waived.contains(&it.rule)));
        all
    }

    /// Prints the errors, if there are any. The lock is a matter for `lock`.
    pub(super) fn require_sound(&self, waived: &[&Rule]) -> io::Result<()> {
        let mut all = self.findings(&[waived, &[&STALE_LOCK]].concat());
        all.iter_mut().for_each(|it| it.diagnostics.to_mut().retain(Diagnostic::is_error));
        terminal::print_diagnostics(self.db, &all)?;
        if Findings::count(&all).0 == 0 { Ok(()) } else { Err(self.error("does not check")) }
    }

    fn error(&self, problem: &str) -> io::Error {
        io::Error::other(format!("`{}` {problem}", self.path.display()))
    }

    pub(super) fn report(&self, diagnostics: Vec<Diagnostic>) -> io::Result<()> {
        let name = self.path.display().to_string();
        terminal::print_diagnostics(
            self.db,
            &[Findings { name, file: self.file, diagnostics: diagnostics.into() }],
        )
    }

    pub(super) fn task_names(&self) -> Vec<&'db str> {
        tasks_of(self.db, self.file).map(|task| task.name.as_str()).collect()
    }

    /// One for each task.
    pub(super) fn gates(&self) -> Vec<Gate> {
        Gate::of_tasks(self.db, self.file)
    }

    pub(super) fn task(&self, wanted: Option<&str>) -> io::Result<&'db str> {
        let (names, path) = (self.task_names(), self.path.display());
        match (wanted, &names[..]) {
            (_, []) => Err(self.error("has no task")),
            (None, [only]) => Ok(only),
            (None, _) => Err(usage(format!(
                "`{path}` has several tasks; give `--task` with {}",
                list(names, "or")
            ))),
            (Some(wanted), _) => {
                (names.iter().copied().find(|name| *name == wanted)).ok_or_else(|| {
                    usage(format!(
                        "`{path}` has no task `{}`, only {}",
                        clip(wanted),
                        list(&names, "and")
                    ))
                })
            }
        }
    }

    /// The gate of a task of a contract that checks, and its servers.
    pub(super) fn gate(&self, task: Option<&str>) -> io::Result<(Gate, Rc<Servers>)> {
        self.require_sound(&[])?;
        let (task, mut gates) = (self.task(task)?, self.gates());
        let servers =
            Servers::new(self.db, self.file.folder(self.db), &gates, |it| it.task == task);
        gates.retain(|gate| gate.task == task);
        Ok((gates.remove(0), servers))
    }

    pub(super) fn lock(&self, sealing: Sealing) -> io::Result<Option<&'db Lock>> {
        let manifest = brief_db::project_of(self.db, self.file).manifest(self.db);
        let is_required = sealing == Sealing::Required
            || manifest.and_then(|it| it.verify.require_lock) == Some(true);
        let problem = match (sealing, valid_lock(self.db, self.file)) {
            (Sealing::Ignored, _) => return Ok(None),
            (_, Some(Ok(lock))) => return Ok(Some(lock)),
            (Sealing::Optional, _) => return Ok(None),
            (_, Some(Err(problem))) => problem,
            (_, None) if is_required => "the contract has no lock".into(),
            (_, None) => return Ok(None),
        };
        let fix = format!(
            "run `brief verify {}`, or pass `--draft` to do without a lock",
            self.path.display()
        );
        self.report(vec![self.about_lock(problem).fix(fix)])?;
        Err(self.error("is not sealed"))
    }

    pub(super) fn about_lock(&self, message: String) -> Diagnostic {
        let name = task_nodes(self.db, self.file).next().and_then(|task| task.name());
        Diagnostic::new(&STALE_LOCK, name.map(|name| name.range()).unwrap_or_default(), message)
    }

    pub(super) fn shared_run(&self, task: &str) -> io::Result<SharedRun> {
        let root = Project::root_around(self.db, self.file.folder(self.db));
        // A link to the contract must not be a way to a second run.
        let real = self.db.real_folder(self.file.path(self.db));
        Ok(ProjectState::of(root)?.run_of(&real, task))
    }

    /// One that shares the task's run with every `serve`.
    pub(super) fn sharing_enforcer(
        &self,
        task: Option<&str>,
        sealing: Sealing,
    ) -> io::Result<Enforcer> {
        let (gate, servers) = self.gate(task)?;
        let run = Run::Shared(self.shared_run(&gate.task)?);
        Ok(Enforcer::new(gate, servers, self.lock(sealing)?, run))
    }

    pub(super) async fn require_needs(
        &self,
        enforcer: &Enforcer,
        scrutiny: Scrutiny,
    ) -> io::Result<()> {
        let unmet = unmet_needs(&enforcer.servers, &enforcer.gate.needs, scrutiny).await;
        if unmet.is_empty() {
            return Ok(());
        }
        self.report(unmet)?;
        Err(self.error("lacks something that it needs"))
    }
}
