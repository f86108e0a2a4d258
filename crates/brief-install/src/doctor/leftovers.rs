//! Installs of BriefSpec and SpecPilot, whose hooks would run beside ours.

use std::path::{Path, PathBuf};

use brief_state::Host;

use crate::transaction::read_file;
use crate::{Machine, Target};

/// BriefSpec was renamed.
const BRIEFSPEC_NAMES: [&str; 2] = ["briefspec", "brief-spec"];

/// A sentence for each tool found, in either scope.
pub(crate) fn find(machine: &Machine, host: Host, project: Option<&Path>) -> Vec<String> {
    let targets = [Some(machine.user(host)), project.map(|root| Target::project(host, root))];
    let mut found = Vec::new();
    for target in targets.iter().flatten() {
        if let Some(path) = briefspec(target) {
            let (path, host, scope) = (path.display(), host.name(), target.scope.name());
            found.push(format!(
                "BriefSpec is still in `{path}` (`briefspec uninstall {host} --scope {scope}` removes it)"
            ));
        }
        if let Some(path) = specpilot(target) {
            found.push(format!(
                "SpecPilot left `{}` (its hooks overwrite a project's `.codex/hooks.json`)",
                path.display()
            ));
        }
    }
    // The project may be the home folder.
    found.dedup();
    found
}

fn briefspec(target: &Target) -> Option<PathBuf> {
    BRIEFSPEC_NAMES.into_iter().find_map(|name| {
        let runtime = format!("{name}.pyz");
        let hook_files = [target.hook_file(), target.base().join(format!("hooks/{name}.json"))];
        let registration = hook_files.into_iter().find(|path| mentions(path, &runtime));
        registration.or(Some(target.base().join(name).join(runtime)).filter(|it| it.exists()))
    })
}

/// Its commands may name any folder, so what it writes beside them counts too.
fn specpilot(target: &Target) -> Option<PathBuf> {
    if target.host != Host::Codex {
        return None;
    }
    let registration = Some(target.hook_file()).filter(|path| mentions(path, "specpilot"));
    let manifest = target.root.join(".project_wiki/specpilot_manifest.json");
    let backup = || {
        let mut entries = target.base().read_dir().ok()?.flatten();
        let prefix = "hooks.json.specpilot-backup-";
        entries.find(|it| it.file_name().to_string_lossy().starts_with(prefix)).map(|it| it.path())
    };
    registration.or(manifest.exists().then_some(manifest)).or_else(backup)
}

fn mentions(path: &Path, word: &str) -> bool {
    let bytes = read_file(path).ok().flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).to_lowercase().contains(word)
}
