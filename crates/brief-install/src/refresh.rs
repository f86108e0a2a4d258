//! Brings the skills of a user's install up to this version, without being asked.

use std::io;

use brief_db::real_folder;
use brief_state::Host;

use crate::assets::{Asset, skills, skills_digest};
use crate::install::Installation;
use crate::receipt::{self, Receipt, Receipts};
use crate::transaction::read_file;
use crate::{Conflict, InstallOptions, Machine, Plan, Scope, VERSION};

/// Rewrites the skill files that are as an older install left them, and adds those that are new.
/// With nothing to do, it reads one file and takes no lock.
pub fn refresh_skills(host: Host) -> io::Result<()> {
    refresh(&Machine::from_environment()?, host)
}

fn refresh(machine: &Machine, host: Host) -> io::Result<()> {
    let target = machine.user(host);
    let bytes = read_file(&receipt::path(machine, &target))?.unwrap_or_default();
    if !serde_json::from_slice(&bytes).is_ok_and(|receipt| is_behind(&receipt)) {
        return Ok(());
    }
    let mut plan = Plan::new(machine)?;
    // Another process may have done it while this one waited for the lock.
    let Some(earlier) = plan.receipts.of(&target).filter(|it| is_behind(it)).cloned() else {
        return Ok(());
    };
    // Whoever deleted every skill wants no new one.
    let is_wanted = earlier.files.iter().any(|record| record.path.exists());
    let offered = skills(&target).filter(|files| is_wanted && is_kept(&plan.receipts, &files[0]));
    let due: Vec<Asset> = offered.flatten().filter(|it| may_write(&plan.receipts, it)).collect();

    let options = InstallOptions::default();
    let mut installation = Installation::new(&mut plan, &target, &options);
    let mut files = Vec::new();
    for asset in &due {
        match installation.asset(asset) {
            // What is in the way is the user's, and must not hold up the rest.
            Err(error) if error.get_ref().is_some_and(|it| it.is::<Conflict>()) => {}
            record => files.push(record?),
        }
    }
    installation.write_receipt(files, earlier.program, earlier.hook_file)?;
    plan.apply().map(drop)
}

/// An older hook that is still on `PATH` must not undo a later install.
fn is_behind(receipt: &Receipt) -> bool {
    let numbers = |version: &str| -> Vec<u64> {
        version.split(['.', '-', '+']).take(3).map_while(|it| it.parse().ok()).collect()
    };
    receipt.skills_digest != Some(skills_digest())
        && numbers(&receipt.brief_version) <= numbers(VERSION)
}

/// By its `SKILL.md`: a skill that was deleted, or the user's own of that name, gets no files.
fn is_kept(receipts: &Receipts, head: &Asset) -> bool {
    let is_listed = receipts.records(&head.path).next().is_some();
    match read_file(&head.path) {
        Ok(Some(bytes)) => is_listed || head.matches(&bytes),
        Ok(None) => !is_listed,
        Err(_) => false,
    }
}

/// Links can make one file both the user's and a project's.
fn may_write(receipts: &Receipts, Asset { path, .. }: &Asset) -> bool {
    let was_deleted = !path.exists() && receipts.records(path).next().is_some();
    let mut projects = receipts.0.iter().filter(|it| it.target.scope == Scope::Project);
    !was_deleted
        && !path.is_symlink()
        && !projects.any(|it| path.starts_with(real_folder(&it.target.skills())))
}

#[cfg(test)]
mod tests;
