//! The private folder that a host is started in, and the removal of what the call leaves.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use brief_state::Host;
use tempfile::TempDir;

use crate::{HostModel, is_outside};

pub(crate) struct Scratch<'a> {
    model: &'a HostModel,
    folder: TempDir,
}

impl<'a> Scratch<'a> {
    pub(crate) fn new(model: &'a HostModel) -> io::Result<Scratch<'a>> {
        let parents = [Some(env::temp_dir()), brief_state::home().ok()].into_iter().flatten();
        let mut parents = parents.filter(|it| is_outside(it, &model.project));
        let folder = parents.find_map(|parent| make_in(&parent).ok()).ok_or_else(|| {
            io::Error::other("no scratch folder can be made outside the project; set TMPDIR")
        })?;
        Ok(Scratch { model, folder })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Known by their working folder, since a call that was cut short prints no session's id.
    fn copilot_sessions(&self) -> Option<impl Iterator<Item = PathBuf>> {
        let name = self.path().file_name()?.to_str()?;
        let is_here = move |line: &str| {
            line.starts_with("cwd: ") && line.trim_end_matches(['"', '\'']).ends_with(name)
        };
        let sessions = self.model.host_home.as_ref()?.join("session-state").read_dir().ok()?;
        Some(sessions.flatten().map(|it| it.path()).filter(move |session| {
            fs::read_to_string(session.join("workspace.yaml"))
                .is_ok_and(|it| it.lines().any(is_here))
        }))
    }
}

impl Drop for Scratch<'_> {
    /// Copilot saves every session, and `--continue` would take this one for the user's last.
    fn drop(&mut self) {
        if self.model.host == Host::Copilot {
            for session in self.copilot_sessions().into_iter().flatten() {
                let _ = fs::remove_dir_all(session);
            }
        }
    }
}

fn make_in(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = brief_platform::private_folder_permissions() {
        builder.permissions(permissions);
    }
    let folder = builder.prefix("brief-model-").rand_bytes(16).tempdir_in(parent)?;
    let path = |name| folder.path().join(name);
    // It is a repository, so that no host looks above it for settings.
    for name in [".git/objects", ".git/refs", ".github/copilot"] {
        fs::create_dir_all(path(name))?;
    }
    fs::write(path(".git/HEAD"), "ref: refs/heads/main\n")?;
    fs::write(path(".github/copilot/settings.json"), r#"{"disableAllHooks":true}"#)?;
    Ok(folder)
}
