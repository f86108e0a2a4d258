//! Writes that are all planned first, and then all made or all undone.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use brief_db::{Access, create_file, rewrite_bytes};

use crate::{conflict, failed_to};

#[derive(Default)]
pub(crate) struct Transaction {
    steps: Vec<(PathBuf, Step)>,
}

enum Step {
    MakeFolder(Access),
    Create(Vec<u8>, Access),
    Replace { old: Vec<u8>, new: Vec<u8> },
    Remove(Vec<u8>, Permissions),
}

/// None if nothing is there, and a conflict if it is no file.
pub(crate) fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    // Opening a pipe would block, so look before opening.
    let read = fs::metadata(path).and_then(|it| it.is_file().then(|| fs::read(path)).transpose());
    match read {
        Ok(None) => Err(conflict(path, "is not a regular file")),
        Ok(bytes) => Ok(bytes),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(failed_to("read", path, &error)),
    }
}

impl Transaction {
    /// What the file will hold after the steps so far.
    pub(crate) fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match self.steps.iter().rfind(|(planned, _)| planned == path) {
            Some((_, Step::Create(new, _) | Step::Replace { new, .. })) => Ok(Some(new.clone())),
            Some(_) => Ok(None),
            None => read_file(path),
        }
    }

    /// `access` is for a file or folder that is new; one that exists keeps its own.
    pub(crate) fn write(&mut self, path: &Path, new: Vec<u8>, access: Access) -> io::Result<()> {
        let step = match self.read(path)? {
            Some(old) if old == new => return Ok(()),
            Some(_) if fs::metadata(path).is_ok_and(|it| it.permissions().readonly()) => {
                return Err(conflict(path, "is read-only"));
            }
            Some(old) => Step::Replace { old, new },
            None => {
                self.make_room(path, access)?;
                Step::Create(new, access)
            }
        };
        self.steps.push((path.into(), step));
        Ok(())
    }

    fn make_room(&mut self, file: &Path, access: Access) -> io::Result<()> {
        let missing: Vec<&Path> = file.ancestors().take_while(|it| !it.is_dir()).collect();
        for path in missing.into_iter().rev() {
            if path.exists() && path != file {
                return Err(conflict(path, "is a file, where a folder is needed"));
            } else if path.is_symlink() {
                return Err(conflict(path, "is a link to nothing"));
            } else if path != file && !self.folders().any(|planned| planned == path) {
                self.steps.push((path.into(), Step::MakeFolder(access)));
            }
        }
        Ok(())
    }

    pub(crate) fn remove(&mut self, path: &Path) -> io::Result<()> {
        if let Some(old) = self.read(path)? {
            self.steps.push((path.into(), Step::Remove(old, fs::metadata(path)?.permissions())));
        }
        Ok(())
    }

    /// Those that it will make.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        let steps = self.steps.iter().filter(|(_, step)| matches!(step, Step::MakeFolder(_)));
        steps.map(|(path, _)| path)
    }

    pub(crate) fn commit(&self) -> io::Result<()> {
        for (done, (path, step)) in self.steps.iter().enumerate() {
            let Err(error) = step.apply(path) else { continue };
            let undone = self.steps[..done].iter().rev().map(|(path, step)| {
                step.undo(path).map_err(|error| failed_to("restore", path, &error).to_string())
            });
            let left: Vec<String> = undone.filter_map(Result::err).collect();
            let outcome =
                if left.is_empty() { "nothing was changed".into() } else { left.join("; ") };
            let verb = if matches!(step, Step::Remove(..)) { "remove" } else { "write" };
            return Err(io::Error::other(format!("{}; {outcome}", failed_to(verb, path, &error))));
        }
        Ok(())
    }
}

impl Step {
    fn apply(&self, path: &Path) -> io::Result<()> {
        match self {
            Step::MakeFolder(Access::Private) => brief_state::make_private_folder(path),
            Step::MakeFolder(_) => fs::create_dir(path),
            Step::Create(new, access) => create_file(path, new, *access),
            Step::Replace { old, new } => rewrite_bytes(path, old, new),
            Step::Remove(old, _) => brief_db::remove_file(path, old),
        }
    }

    fn undo(&self, path: &Path) -> io::Result<()> {
        match self {
            Step::MakeFolder(_) => fs::remove_dir(path),
            Step::Create(new, _) => brief_db::remove_file(path, new),
            Step::Replace { old, new } => rewrite_bytes(path, new, old),
            Step::Remove(old, permissions) => {
                create_file(path, old, Access::Private)?;
                fs::set_permissions(path, permissions.clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use brief_state::Host;

    use super::*;
    use crate::{InstallOptions, Machine, Plan, Target, install, uninstall};

    fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (Option<Vec<u8>>, Permissions)> {
        let mut all = BTreeMap::new();
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                all.extend(snapshot(&path));
            }
            let permissions = path.metadata().unwrap().permissions();
            all.insert(path.clone(), (fs::read(path).ok(), permissions));
        }
        all
    }

    /// Puts a write that must fail after each step in turn, and then lets the plan through.
    fn fail_at_every_step(mut plan: Plan<'_>, home: &Path) {
        let before = snapshot(home);
        let steps = plan.transaction.steps.len();
        assert!(steps > 40, "{steps}");
        for done in 0..=steps {
            let doomed = (home.join("absent/file"), Step::Create(Vec::new(), Access::Usual));
            plan.transaction.steps.insert(done, doomed);
            let error = plan.transaction.commit().unwrap_err().to_string();
            assert!(error.ends_with("nothing was changed"), "{error}");
            assert!(snapshot(home) == before, "after {done} steps");
            plan.transaction.steps.remove(done);
        }
        plan.apply().unwrap();
        assert!(snapshot(home) != before);
    }

    #[test]
    fn a_failure_at_any_write_leaves_everything_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let machine = Machine::in_folder(folder.path());
        let home = machine.home.clone();
        for name in [".claude/settings.json", ".codex/skills/outcome-brief/SKILL.md"] {
            fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
            create_file(&home.join(name), b"{ }", Access::Private).unwrap();
        }
        let both = |host| [machine.user(host), Target::project(host, &home.join("work"))];
        let targets = Host::ALL.map(both).concat();
        let options = InstallOptions { force: true, bridge_binary: None };
        fail_at_every_step(install(&machine, &targets, &options).unwrap(), &home);
        fail_at_every_step(uninstall(&machine, &targets).unwrap(), &home);
    }

    #[test]
    fn what_cannot_be_undone_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        // A private folder is made with those above it, which its step does not know of.
        let steps = vec![
            (path("a"), Step::MakeFolder(Access::Usual)),
            (path("a/b/c"), Step::MakeFolder(Access::Private)),
            (path("absent/file"), Step::Create(Vec::new(), Access::Usual)),
        ];
        let error = Transaction { steps }.commit().unwrap_err().to_string();
        assert!(error.contains(&format!("cannot restore `{}`", path("a").display())), "{error}");
    }
}
