//! The text files that an install owns whole.

use std::collections::BTreeSet;
use std::path::PathBuf;

use brief_db::real_folder;

use crate::{Target, bridge};

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../skills/", $path)))),*]
    };
}

const SKILL_FILES: &[(&str, &str)] = embed![
    "outcome-brief/SKILL.md",
    "outcome-brief/agents/openai.yaml",
    "outcome-brief/references/examples.md",
    "session-checkpoint/SKILL.md",
    "session-checkpoint/agents/openai.yaml",
    "session-checkpoint/references/examples.md",
    "supervised-work/SKILL.md",
    "supervised-work/agents/openai.yaml",
    "supervised-work/references/examples.md",
];

/// Copilot reads these even where it runs no hook.
const INSTRUCTIONS: (&str, &str) =
    (".github/instructions/brief.instructions.md", include_str!("instructions.md"));

pub(crate) struct Asset {
    pub(crate) path: PathBuf,
    pub(crate) text: &'static str,
}

impl Asset {
    /// Git may have checked it out with other line ends.
    pub(crate) fn matches(&self, bytes: &[u8]) -> bool {
        str::from_utf8(bytes).is_ok_and(|text| text.lines().eq(self.text.lines()))
    }
}

pub(crate) fn assets(target: &Target) -> Vec<Asset> {
    let skills = SKILL_FILES.iter().map(|&(path, text)| (target.skills().join(path), text));
    let instructions = target.reaches_cloud().then(|| (INSTRUCTIONS.0.into(), INSTRUCTIONS.1));
    skills.chain(instructions).map(|(path, text)| Asset { path: target.path(path), text }).collect()
}

/// Those that have our names, which some install made even if its receipt is on another machine.
pub(crate) fn own_folders(target: &Target) -> BTreeSet<PathBuf> {
    let skills = real_folder(&target.skills());
    let folders = SKILL_FILES.iter().filter_map(|(path, _)| path.rsplit_once('/'));
    let bridge = target.reaches_cloud().then(|| target.path(bridge::FOLDER));
    folders.map(|(folder, _)| skills.join(folder)).chain(bridge).collect()
}
