//! Whether the skills and the cloud bridge are there, and are this version's.

use super::{Finding, Patient, fail, probe, warn};
use crate::assets::assets;
use crate::bridge;
use crate::command::Commands;
use crate::transaction::read_file;

pub(super) fn skills(patient: &Patient<'_>) -> Finding {
    let mut finding = Ok(patient.target.skills().display().to_string());
    for asset in assets(patient.target) {
        let path = asset.path.display();
        let Ok(Some(bytes)) = read_file(&asset.path) else {
            return fail(format!("`{path}` is missing"), patient.reinstall());
        };
        if finding.is_err() || asset.matches(&bytes) {
            continue;
        }
        finding = if patient.receipts.vouch_for(&asset.path, &bytes) {
            warn(format!("`{path}` is from another version"), patient.reinstall())
        } else {
            let remedy = format!("`{} --force` replaces it", patient.target.install_command());
            warn(format!("`{path}` was edited, or is from another version"), remedy)
        };
    }
    finding
}

/// The file came with the repository, so it is run only if it is known to be the user's own.
pub(super) fn bridge(patient: &Patient<'_>, commands: &Commands<'_>, probes: bool) -> Finding {
    let (path, remedy) = (bridge::path(patient.target), bridge::remedy(patient.target));
    let shown = path.display();
    let Ok(Some(bytes)) = read_file(&path) else {
        return fail(format!("`{shown}` is missing, so the cloud agent runs no hooks"), remedy);
    };
    if let Some(defect) = bridge::defect(&bytes) {
        return fail(format!("`{shown}` {defect}"), remedy);
    }
    if !brief_platform::IS_WINDOWS && which::which(&path).is_err() {
        return fail(
            format!("`{shown}` is not executable"),
            "run `chmod +x` on it, and commit that",
        );
    }
    let is_released = bridge::load(patient.machine, None).ok().flatten().map(|it| it == bytes);
    if is_released == Some(false) {
        return warn(format!("`{shown}` is not this release's"), patient.reinstall());
    }
    let is_known = is_released.is_some() || patient.receipts.vouch_for(&path, &bytes);
    if probes && is_known && brief_platform::IS_LINUX_X86_64 {
        probe::version(patient, Some(&path))?;
        return probe::bridge(patient, commands);
    }
    Ok(format!("{shown} is a static Linux program; it was not run"))
}
