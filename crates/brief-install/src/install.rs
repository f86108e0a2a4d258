//! Plans an install.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use brief_db::{Access, digest};
use brief_state::Host;

use crate::assets::{Asset, assets, own_folders, skills_digest};
use crate::command::{Commands, HOOK_PROGRAM};
use crate::doctor::{leftovers, trust};
use crate::hook_file::HookFile;
use crate::receipt::{Receipt, Record, SCHEMA_VERSION};
use crate::{Action, Machine, Plan, Report, Scope, Target, VERSION, bridge, conflict};

#[derive(Default)]
pub struct InstallOptions {
    pub bridge_binary: Option<PathBuf>,
    /// Replace files that are not ours, after a backup.
    pub force: bool,
}

pub fn install<'a>(
    machine: &'a Machine,
    targets: &[Target],
    options: &InstallOptions,
) -> io::Result<Plan<'a>> {
    let mut plan = Plan::new(machine)?;
    for target in targets {
        Installation::new(&mut plan, target, options).plan()?;
    }
    Ok(plan)
}

pub(crate) struct Installation<'a, 'machine> {
    plan: &'a mut Plan<'machine>,
    target: &'a Target,
    options: &'a InstallOptions,
    earlier: Option<Receipt>,
    report: Report,
}

impl<'a, 'machine> Installation<'a, 'machine> {
    pub(crate) fn new(
        plan: &'a mut Plan<'machine>,
        target: &'a Target,
        options: &'a InstallOptions,
    ) -> Self {
        let report = Report::new(plan.machine, target);
        let earlier = plan.receipts.of(target).cloned();
        Installation { plan, target, options, earlier, report }
    }

    fn plan(mut self) -> io::Result<()> {
        let (machine, target) = (self.plan.machine, self.target);
        let mut files =
            assets(target).iter().map(|it| self.asset(it)).collect::<io::Result<Vec<_>>>()?;
        if target.reaches_cloud() {
            files.extend(self.bridge()?);
        }
        let program = (target.scope == Scope::User).then(|| machine.hook_program()).transpose()?;
        let hook_file = self.hooks(&Commands::new(target, program.as_deref())?)?;
        self.write_receipt(files, program, hook_file)?;
        self.advise();
        self.plan.reports.push(self.report);
        Ok(())
    }

    pub(crate) fn write_receipt(
        &mut self,
        mut files: Vec<Record>,
        program: Option<PathBuf>,
        hook_file: Record,
    ) -> io::Result<()> {
        // A file that was not written this time stays listed, for `uninstall`.
        for record in self.earlier.iter().flat_map(|receipt| &receipt.files) {
            if !files.iter().any(|it| it.path == record.path) {
                files.push(record.clone());
            }
        }
        let receipt = Receipt {
            schema_version: SCHEMA_VERSION,
            brief_version: VERSION.into(),
            target: self.target.clone(),
            folders: self.folders(&files, &hook_file),
            program,
            hook_file,
            files,
            skills_digest: Some(skills_digest()),
        };
        let text = serde_json::to_string_pretty(&receipt)? + "\n";
        self.plan.transaction.write(&self.report.receipt, text.into(), Access::Private)?;
        self.plan.receipts.forget(self.target);
        self.plan.receipts.0.push(receipt);
        Ok(())
    }

    pub(crate) fn asset(&mut self, asset: &Asset) -> io::Result<Record> {
        let found = self.plan.transaction.read(&asset.path)?.filter(|it| asset.matches(it));
        self.own(&asset.path, found.unwrap_or_else(|| asset.text.into()), Access::Usual)
    }

    /// Puts `new` in a file that is wholly ours.
    fn own(&mut self, path: &Path, new: Vec<u8>, access: Access) -> io::Result<Record> {
        let earlier = self.plan.receipts.records(path).next().cloned();
        let mut record = Record {
            path: path.into(),
            sha256: Some(digest(&new)),
            original: earlier.as_ref().and_then(|it| it.original.clone()),
        };
        let mut backup = None;
        match self.plan.transaction.read(path)? {
            Some(old) if old == new => {
                self.report.note(Action::Unchanged, path, "up to date", None);
                return Ok(record);
            }
            Some(old) if self.plan.receipts.vouch_for(path, &old) => {}
            // A teammate's install checked it in.
            Some(old) if access == Access::Program && bridge::defect(&old).is_none() => {}
            Some(_) if self.options.force => {
                backup = self.plan.back_up(self.target, path)?;
                if earlier.is_none() {
                    record.original.clone_from(&backup);
                }
            }
            Some(_) => return self.keep(path, earlier),
            None => {}
        }
        self.plan.transaction.write(path, new, access)?;
        self.report.note(Action::Write, path, "", backup);
        Ok(record)
    }

    /// A file of ours that the user edited stays, and one that never was ours is a conflict.
    fn keep(&mut self, path: &Path, earlier: Option<Record>) -> io::Result<Record> {
        let remedy = "`--force` replaces it, after a backup";
        let record = earlier
            .ok_or_else(|| conflict(path, &format!("exists, and differs from ours; {remedy}")))?;
        self.report.note(Action::Unchanged, path, "edited by you", None);
        self.report.warnings.push(format!("kept your edits to `{}`; {remedy}", path.display()));
        Ok(record)
    }

    fn bridge(&mut self) -> io::Result<Option<Record>> {
        let path = bridge::path(self.target);
        if let Some(bytes) = bridge::load(self.plan.machine, self.options.bridge_binary.as_deref())?
        {
            return self.own(&path, bytes, Access::Program).map(Some);
        }
        if self.plan.transaction.read(&path)?.is_some_and(|it| bridge::defect(&it).is_none()) {
            self.report.note(Action::Unchanged, &path, "there is no other to replace it", None);
        } else {
            self.report.warnings.push(format!(
                "the cloud agent will run no hooks, for want of a static Linux `{HOOK_PROGRAM}`; {}",
                bridge::remedy(self.target)
            ));
        }
        Ok(None)
    }

    fn hooks(&mut self, commands: &Commands<'_>) -> io::Result<Record> {
        let (target, path) = (self.target, self.target.hook_file());
        let old = self.plan.transaction.read(&path)?;
        let file = HookFile::parse(target, old.as_deref().unwrap_or_default())?;
        let was_registered = !file.entries().is_empty();
        file.register(commands);
        let new = file.bytes();
        self.report.warnings.extend(file.objection());
        if target.host == Host::Codex {
            self.report.next_steps.extend(trust::steps(self.plan.machine, target, &file));
        }

        let mut record = Record { path: path.clone(), sha256: Some(digest(&new)), original: None };
        if old.as_ref() == Some(&new) {
            self.report.note(Action::Unchanged, &path, "up to date", None);
        } else {
            record.original = self.plan.back_up(target, &path)?;
            self.plan.transaction.write(&path, new, Access::Usual)?;
            self.report.note(Action::Merge, &path, "hooks registered", record.original.clone());
        }
        if was_registered {
            let earlier = self.earlier.as_ref().map(|receipt| &receipt.hook_file);
            record.original = earlier.and_then(|it| it.original.clone());
            // To put the original back would now lose the user's later changes.
            if !earlier.zip(old).is_some_and(|(record, old)| record.describes(&old)) {
                record.sha256 = None;
            }
        }
        Ok(record)
    }

    /// Those of other installs too, so that whichever is removed last takes what they share.
    fn folders(&self, files: &[Record], hook_file: &Record) -> BTreeSet<PathBuf> {
        let is_teammates = self.earlier.is_none() && self.target.is_registered();
        let mut folders = if is_teammates { own_folders(self.target) } else { BTreeSet::new() };
        let listed = self.plan.receipts.0.iter().flat_map(|receipt| &receipt.folders);
        let holds_ours = |folder: &&PathBuf| {
            files.iter().chain([hook_file]).any(|it| it.path.starts_with(folder))
        };
        folders.extend(listed.chain(self.plan.transaction.folders()).filter(holds_ours).cloned());
        folders
    }

    fn advise(&mut self) {
        let (machine, target) = (self.plan.machine, self.target);
        self.report.warnings.extend(leftovers::find(
            machine,
            target.host,
            self.report.project.as_deref(),
        ));
        if target.scope == Scope::Project && machine.find_program(HOOK_PROGRAM).is_none() {
            self.report.next_steps.push(format!(
                "put `{}` on PATH: without `{HOOK_PROGRAM}` there, a project's hooks do nothing",
                machine.release.display()
            ));
        }
        self.report.next_steps.extend(target.where_to_start());
        if target.reaches_cloud() {
            self.report.next_steps.extend([
                "trust this folder when Copilot asks; `copilot -p` needs `--trust-folder`".into(),
                "commit `.github` and `.agents` to the default branch, for the cloud agent".into(),
            ]);
        }
    }
}
