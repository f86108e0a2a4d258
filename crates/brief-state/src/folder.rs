//! Where state is kept.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Files, SharedRun};

/// Each variable that can move the state folder, the strongest first, and the folder inside it.
const HOME_VARIABLES: [(&str, &str); 3] =
    [("BRIEF_HOME", ""), ("BRIEFSPEC_HOME", ""), ("XDG_STATE_HOME", "brief")];

/// The state folder, if the environment moves it.
pub fn chosen_home() -> Option<PathBuf> {
    HOME_VARIABLES.iter().find_map(|(name, inside)| {
        Some(std::path::absolute(std::env::var_os(name)?).ok()?.join(inside))
    })
}

/// The state folder, which need not exist yet.
pub fn home() -> io::Result<PathBuf> {
    let home = chosen_home().or_else(|| Some(std::env::home_dir()?.join(".local/state/brief")));
    home.ok_or_else(|| io::Error::other("there is no home folder; set BRIEF_HOME"))
}

/// The user's `config.toml`. While there is none, BriefSpec's stands in for it.
pub fn user_settings_file() -> io::Result<PathBuf> {
    let home = home()?;
    let (own, older) = (home.join("config.toml"), home.with_file_name("briefspec/config.toml"));
    Ok(if home.ends_with("brief") && !own.exists() && older.exists() { older } else { own })
}

/// One project's part of the state folder.
#[derive(Clone)]
pub struct ProjectState {
    root: PathBuf,
    folder: PathBuf,
}

impl ProjectState {
    /// `root` is a real path.
    pub fn of(root: &Path) -> io::Result<ProjectState> {
        let folder = home()?.join("projects").join(key(root.as_os_str().as_encoded_bytes()));
        Ok(ProjectState { root: root.into(), folder })
    }

    /// The run that all `serve` processes of this task share.
    pub fn run_of(&self, contract: &Path, task: &str) -> SharedRun {
        let contract = contract.strip_prefix(&self.root).unwrap_or(contract);
        let name = key([contract.as_os_str().as_encoded_bytes(), task.as_bytes()].join(&0));
        SharedRun::at(self.folder.join("runs").join(name).with_extension("json"))
    }

    pub fn files(&self) -> Files {
        Files(self.folder.clone())
    }

    pub fn log_of(&self, run: &str) -> PathBuf {
        self.folder.join("audit").join(format!("{run}.jsonl"))
    }

    /// The log that was written to last.
    pub fn latest_log(&self) -> Option<PathBuf> {
        let logs = fs::read_dir(self.folder.join("audit")).ok()?.flatten();
        let dated =
            logs.filter_map(|log| Some((log.metadata().ok()?.modified().ok()?, log.path())));
        dated.max().map(|(_, path)| path)
    }
}

/// A name for a file or folder that stands for `bytes`.
pub fn key(bytes: impl AsRef<[u8]>) -> String {
    hex_digest(bytes)[..24].into()
}

pub(crate) fn hex_digest(bytes: impl AsRef<[u8]>) -> String {
    brief_db::digest(bytes).split_off("sha256:".len())
}
