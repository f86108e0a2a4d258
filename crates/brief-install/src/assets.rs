//! The text files that an install owns whole.

use std::collections::BTreeSet;
use std::path::PathBuf;

use brief_db::{digest, real_folder};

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
    let (path, text) = INSTRUCTIONS;
    let instructions = target.reaches_cloud().then(|| Asset { path: target.path(path), text });
    skills(target).flatten().chain(instructions).collect()
}

/// The files of each skill, `SKILL.md` first.
pub(crate) fn skills(target: &Target) -> impl Iterator<Item = Vec<Asset>> {
    let asset = |&(path, text): &(&str, &'static str)| Asset {
        path: target.path(target.skills().join(path)),
        text,
    };
    let skills = SKILL_FILES.chunk_by(|_, (next, _)| !next.ends_with("/SKILL.md"));
    skills.map(move |files| files.iter().map(asset).collect())
}

/// Stands for the names and texts of all the skills' files.
pub(crate) fn skills_digest() -> String {
    digest(SKILL_FILES.iter().flat_map(|&(path, text)| [path, text]).collect::<String>())
}

/// Those that have our names, which some install made even if its receipt is on another machine.
pub(crate) fn own_folders(target: &Target) -> BTreeSet<PathBuf> {
    let skills = real_folder(&target.skills());
    let folders = SKILL_FILES.iter().filter_map(|(path, _)| path.rsplit_once('/'));
    let bridge = target.reaches_cloud().then(|| target.path(bridge::FOLDER));
    folders.map(|(folder, _)| skills.join(folder)).chain(bridge).collect()
}
