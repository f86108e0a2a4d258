//! The Active Mission Snapshot.

use super::TaskId;
use crate::keyword::{has_cue, keywords};
use crate::outline::Line;
use crate::{Keyword, Slice};

keywords! {
    enum Key {
        Range = "Current TASK Range" | "Current task" | "当前任务范围" | "当前任务",
        Phase = "Current Phase" | "当前阶段",
        Focus = "Current phase goal" | "Current Acceptance Focus" | "Context Priority" | "当前阶段目标" | "当前验收重点",
        Release = "Current Release / GitHub Target" | "Current release target" | "当前发布目标",
    }
}

const REMOTE_CUES: &[&str] = &["push", "pushed", "publish", "published", "release", "推送", "发布"];
const DENIALS: &[&str] = &[
    "local", "locally", "never", "no", "none", "not", "t", "unless", "without", "本地", "不", "无",
    "未", "禁",
];

#[derive(Debug, Default)]
pub struct Snapshot<'t> {
    /// Its first and last task, which are the same when it names one.
    pub range: Option<(TaskId<'t>, TaskId<'t>)>,
    pub phase: Option<Slice<'t>>,
    /// The lines that do not simply follow the work from phase to phase.
    pub lasting: Vec<Slice<'t>>,
    /// A release that it, or else the Submission Requirements, means to be published.
    pub release: Option<Slice<'t>>,
}

pub(super) fn read<'t>(lines: &[Line<'t>], submission: &[Line<'t>]) -> Snapshot<'t> {
    let mut snapshot = Snapshot::default();
    for line in lines {
        let entry = line.content.key_value().filter(|_| line.is_prose());
        match entry.and_then(|(key, value)| Some((Key::parse(key.text)?, value))) {
            Some((Key::Range, value)) => {
                snapshot.range = snapshot.range.or_else(|| range_in(value))
            }
            Some((Key::Phase, value)) => snapshot.phase = Some(value),
            Some((Key::Focus, _)) => {}
            entry => {
                let is_target = |it: &Slice<'t>| {
                    (has_version(it.text) || has_cue(it.text, &["github"]))
                        && !has_cue(it.text, DENIALS)
                };
                snapshot.release = snapshot.release.or(entry.map(|it| it.1).filter(is_target));
                snapshot.lasting.push(line.content);
            }
        }
    }
    let asks_to_publish = |it: &Slice<'t>| {
        has_cue(it.text, &["github"]) && has_cue(it.text, REMOTE_CUES) && !has_cue(it.text, DENIALS)
    };
    snapshot.release = snapshot
        .release
        .or_else(|| submission.iter().map(|line| line.content).find(asks_to_publish));
    snapshot
}

fn range_in(value: Slice<'_>) -> Option<(TaskId<'_>, TaskId<'_>)> {
    let mut ids = TaskId::all_in(value);
    let first = ids.next()?;
    Some((first, ids.next().unwrap_or(first)))
}

fn has_version(text: &str) -> bool {
    text.as_bytes()
        .windows(3)
        .any(|it| it[0].is_ascii_digit() && it[1] == b'.' && it[2].is_ascii_digit())
}
