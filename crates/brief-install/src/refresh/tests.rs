use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::*;
use crate::assets::assets;
use crate::{Target, install, uninstall};

const OLD: &str = "An old text.";
const CHANGED: &str = "outcome-brief/SKILL.md";
const NEW: &str = "supervised-work/SKILL.md";
/// A new file of an old skill.
const ADDED: &str = "session-checkpoint/references/examples.md";

struct Home {
    machine: Machine,
    target: Target,
    _folder: TempDir,
}

impl Home {
    fn empty() -> Home {
        let folder = tempfile::tempdir().unwrap();
        let machine = Machine::in_folder(folder.path());
        Home { target: machine.user(Host::Claude), machine, _folder: folder }
    }

    /// As a version left it that had another text in every file, and lacked `NEW` and `ADDED`.
    fn old() -> Home {
        let home = Home::empty();
        home.install(&home.target);
        fs::remove_dir_all(home.path("supervised-work")).unwrap();
        fs::remove_file(home.path(ADDED)).unwrap();
        home.edit_receipt(|receipt| {
            receipt.skills_digest = None;
            receipt.folders.retain(|folder| folder.exists());
            receipt.files.retain(|record| record.path.exists());
            for record in &mut receipt.files {
                fs::write(&record.path, OLD).unwrap();
                record.sha256 = Some(brief_db::digest(OLD));
            }
        });
        home
    }

    fn install(&self, target: &Target) {
        let plan = install(&self.machine, std::slice::from_ref(target), &InstallOptions::default());
        plan.unwrap().apply().unwrap();
    }

    fn edit_receipt(&self, edit: impl FnOnce(&mut Receipt)) {
        let path = receipt::path(&self.machine, &self.target);
        let mut receipt = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        edit(&mut receipt);
        fs::write(path, serde_json::to_vec(&receipt).unwrap()).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.target.skills().join(name)
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    fn refresh(&self) {
        refresh(&self.machine, Host::Claude).unwrap();
    }

    /// The files that do not hold the built-in text.
    fn stale(&self) -> Vec<PathBuf> {
        let is_stale = |it: &Asset| !fs::read(&it.path).is_ok_and(|bytes| it.matches(&bytes));
        assets(&self.target).into_iter().filter(is_stale).map(|it| it.path).collect()
    }
}

#[test]
fn many_at_once_leave_the_new_skills_and_a_receipt_that_removes_them() {
    let home = Home::old();
    let settings = fs::read_to_string(home.target.hook_file()).unwrap().replace(": 120", ": 10");
    fs::write(home.target.hook_file(), &settings).unwrap();
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| home.refresh()))));
    assert!(home.stale().is_empty());
    assert_eq!(fs::read_to_string(home.target.hook_file()).unwrap(), settings);
    uninstall(&home.machine, std::slice::from_ref(&home.target)).unwrap().apply().unwrap();
    assert!(!home.target.root.exists());
}

#[test]
fn what_the_user_edited_deleted_or_locked_stays_so() {
    let home = Home::old();
    let (deleted, locked) = ("outcome-brief/agents/openai.yaml", "session-checkpoint/SKILL.md");
    fs::write(home.path(CHANGED), "Mine.").unwrap();
    fs::remove_file(home.path(deleted)).unwrap();
    let mut permissions = home.path(locked).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(home.path(locked), permissions).unwrap();
    home.refresh();
    assert_eq!(home.stale(), [CHANGED, deleted, locked].map(|it| home.path(it)));
    assert_eq!((home.read(CHANGED), home.read(deleted)), (Some("Mine.".into()), None));

    // The version after this one remembers both deletions.
    fs::remove_dir_all(home.path("supervised-work")).unwrap();
    home.edit_receipt(|receipt| receipt.skills_digest = None);
    home.refresh();
    assert_eq!((home.read(NEW), home.read(deleted)), (None, None));
}

#[test]
fn no_file_is_added_to_a_deleted_skill_or_to_the_users_own() {
    let home = Home::old();
    fs::remove_dir_all(home.path("session-checkpoint")).unwrap();
    fs::create_dir(home.path("supervised-work")).unwrap();
    fs::write(home.path(NEW), "Mine.").unwrap();
    home.refresh();
    assert!(!home.stale().contains(&home.path(CHANGED)));
    assert!(!home.path("session-checkpoint").exists());
    assert!(!home.path("supervised-work/agents").exists());
    assert_eq!(home.read(NEW).unwrap(), "Mine.");
}

#[test]
fn nothing_appears_without_an_install_or_after_every_skill_was_deleted() {
    let home = Home::empty();
    home.refresh();
    assert!(!home.target.root.exists() && !home.machine.state.exists());

    let home = Home::old();
    fs::remove_dir_all(home.target.skills()).unwrap();
    home.refresh();
    assert!(!home.target.skills().exists());
}

#[test]
fn a_later_version_is_not_undone() {
    let home = Home::old();
    home.edit_receipt(|receipt| receipt.brief_version = "1000.0.0".into());
    home.refresh();
    assert_eq!((home.read(CHANGED), home.read(NEW)), (Some(OLD.into()), None));
}

#[test]
fn with_nothing_left_to_do_it_waits_for_no_installer() {
    let home = Home::old();
    fs::write(home.path(CHANGED), "Mine.").unwrap();
    home.refresh();
    let lock = home.machine.lock();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| sender.send(refresh(&home.machine, Host::Claude).is_ok()));
        let answer = receiver.recv_timeout(std::time::Duration::from_secs(10));
        drop(lock);
        assert_eq!(answer, Ok(true));
    });
}

#[cfg(unix)]
#[test]
fn skills_that_a_project_shares_are_left_alone() {
    let home = Home::old();
    let project = Target::project(Host::Codex, &home.machine.home.join("work"));
    home.install(&project);
    fs::remove_dir_all(project.skills()).unwrap();
    fs::rename(home.target.skills(), project.skills()).unwrap();
    std::os::unix::fs::symlink(project.skills(), home.target.skills()).unwrap();
    home.edit_receipt(|receipt| {
        receipt.files.iter_mut().for_each(|it| it.path = home.target.path(&it.path));
    });
    home.refresh();
    assert_eq!((home.read(CHANGED), home.read(NEW)), (Some(OLD.into()), None));
}
