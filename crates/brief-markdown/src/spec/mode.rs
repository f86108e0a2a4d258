//! The mode that the spec selects, as against those that it only lists.

use crate::keyword::{is_one_of, keywords};
use crate::outline::Line;
use crate::{Slice, Written};

keywords! {
    pub enum ProjectMode {
        Supervised = "supervised_project_development",
        SelfDevelopment = "specpilot_self_development" | "wikiguard_self_development",
    }
}

const KEYS: &[&str] =
    &["Mode", "Current mode", "Project mode", "Current project mode", "当前项目模式", "项目模式"];

pub(super) fn read<'t>(lines: &[Line<'t>]) -> Vec<Written<'t, ProjectMode>> {
    let prose = || lines.iter().filter(|line| line.is_prose()).map(|line| line.content);
    let mut places: Vec<Slice<'t>> = prose().filter_map(selection).collect();
    if places.is_empty() {
        places = prose().collect();
    }
    if places.is_empty() {
        places = lines.iter().filter(|line| !line.is_fence()).map(|line| line.content).collect();
    }
    let is_separator = |char: char| !char.is_ascii_alphanumeric() && !matches!(char, '_' | '-');
    let words = || places.iter().flat_map(|place| place.split(is_separator)).map(Written::read);
    let mut modes: Vec<_> = words().filter(|word| word.known.is_some()).collect();
    modes.dedup_by_key(|mode| mode.known);
    if modes.is_empty() {
        let whole = || places.first().map(|place| Written::read(place.trim_also(&['`', '*', '.'])));
        modes.extend(words().find(|word| word.source.text.contains('_')).or_else(whole));
    }
    modes
}

/// The value of `Mode: …`, or a ticked item.
fn selection(line: Slice<'_>) -> Option<Slice<'_>> {
    let keyed =
        line.key_value().filter(|(key, value)| is_one_of(key.text, KEYS) && !value.is_empty());
    keyed.map(|(_, value)| value).or_else(|| line.strip_prefix("[x]").or(line.strip_prefix("[X]")))
}
