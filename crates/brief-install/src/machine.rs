//! All that is taken from the environment.

use std::env;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use brief_db::real_folder;
use brief_state::Host;

use crate::command::HOOK_PROGRAM;
use crate::{Scope, Target, failed_to};

/// Every path is real, but for those of `search_path`.
pub struct Machine {
    pub(crate) home: PathBuf,
    pub(crate) state: PathBuf,
    /// A host that is not here has its usual one.
    host_homes: Vec<(Host, PathBuf)>,
    /// Where `brief` is, and with it the rest of its release.
    pub(crate) release: PathBuf,
    search_path: Vec<PathBuf>,
}

impl Machine {
    pub fn from_environment() -> io::Result<Machine> {
        let real = |path| Some(real_folder(&std::path::absolute::<PathBuf>(path).ok()?));
        let search_path = env::var_os("PATH").unwrap_or_default();
        Ok(Machine {
            home: env::home_dir()
                .and_then(real)
                .ok_or_else(|| io::Error::other("there is no home folder; set HOME"))?,
            state: real_folder(&brief_state::home()?),
            host_homes: Host::ALL
                .into_iter()
                .filter_map(|host| Some((host, real(host.home()?)?)))
                .collect(),
            release: dunce::canonicalize(env::current_exe()?)?.with_file_name(""),
            // A relative entry would find whatever a cloned repository holds.
            search_path: env::split_paths(&search_path).filter(|it| it.is_absolute()).collect(),
        })
    }

    pub fn user(&self, host: Host) -> Target {
        let moved = self.host_homes.iter().find(|(owner, _)| *owner == host);
        let root = match moved {
            Some((_, home)) => home.clone(),
            None => real_folder(&self.home.join(format!(".{}", host.name()))),
        };
        Target { host, scope: Scope::User, root }
    }

    /// `named`, or else the nearest folder that has the hooks or is a repository, or else `folder`.
    pub fn project(&self, named: Option<&Path>, folder: &Path) -> io::Result<PathBuf> {
        if let Some(named) = named {
            named.read_dir().map_err(|error| failed_to("open the project", named, &error))?;
            return dunce::canonicalize(named);
        }
        let is_root = |folder: &&Path| {
            folder.join(".git").exists()
                || Host::ALL.iter().any(|&host| Target::project(host, folder).is_registered())
        };
        // The hooks in the home folder are the user's own.
        let mut folders = brief_db::possible_roots(folder).filter(|it| *it != self.home);
        Ok(folders.find(is_root).unwrap_or(folder).into())
    }

    pub(crate) fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, env::join_paths(&self.search_path).ok(), &self.home).ok()
    }

    /// The `brief-hook` of this release. A link to it on `PATH` is preferred, since a package
    /// manager keeps the link across upgrades and not the folder.
    pub(crate) fn hook_program(&self) -> io::Result<PathBuf> {
        let beside = self.release.join(format!("{HOOK_PROGRAM}{}", env::consts::EXE_SUFFIX));
        let real =
            dunce::canonicalize(&beside).map_err(|error| failed_to("find", &beside, &error))?;
        let is_same = |link: &PathBuf| dunce::canonicalize(link).is_ok_and(|it| it == real);
        Ok(self.find_program(HOOK_PROGRAM).filter(is_same).unwrap_or(beside))
    }

    /// Makes two installers take turns. The lock is on the home folder, so that it leaves no file.
    /// Where a folder cannot be locked, each write still refuses a file that changed meanwhile.
    pub(crate) fn lock(&self) -> Option<File> {
        File::open(&self.home).ok().filter(|folder| folder.lock().is_ok())
    }
}

#[cfg(test)]
impl Machine {
    /// One whose home, state and release are all in `folder`.
    pub(crate) fn in_folder(folder: &Path) -> Machine {
        let home = real_folder(folder);
        File::create(home.join(format!("{HOOK_PROGRAM}{}", env::consts::EXE_SUFFIX))).unwrap();
        Machine {
            state: home.join("state"),
            release: home.clone(),
            home,
            host_homes: Vec::new(),
            search_path: Vec::new(),
        }
    }
}
