//! One item of proof: `[basis/result]`, then words with something to look at.

use super::{Item, Locator, locator};
use crate::keyword::{has_cue, keywords};
use crate::{Outline, Slice, Written};

keywords! {
    /// How the writer knows.
    pub enum Basis {
        Direct = "direct",
        Derived = "derived",
        Reported = "reported",
    }
}

keywords! {
    /// What the evidence showed.
    pub enum Finding {
        Pass = "pass",
        Fail = "fail",
        Info = "info",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tag<'t> {
    /// With its brackets, attributes and emphasis.
    pub source: Slice<'t>,
    pub basis: Written<'t, Basis>,
    pub finding: Written<'t, Finding>,
}

impl<'t> Tag<'t> {
    /// The tag that `text` starts with, even a misspelt one.
    pub(crate) fn read(text: Slice<'t>) -> Option<Tag<'t>> {
        let is_markup = |char| matches!(char, '*' | '_' | '`' | '\\');
        let word = |text: Slice<'t>| {
            text.skip_while(|char| char == ' ').take_while(|char| char.is_ascii_alphabetic())
        };
        let opener = text.take_while(is_markup);
        let basis = word(text.after(opener).strip_prefix("[")?);
        let finding = word(text.after(basis).skip_while(|char| char == ' ').strip_prefix("/")?);
        let attributes = text.after(finding).take_while(|char| !matches!(char, '[' | ']' | '\n'));
        let rest = text.after(attributes).strip_prefix("]")?;
        let (basis, finding) = (Written::read(basis), Written::read(finding));
        let is_known = basis.known.is_some() || finding.known.is_some();
        let is_apart = attributes.is_empty() || attributes.text.starts_with([' ', '\\', ',']);
        let closer = rest.take_while(|char| opener.text.contains(char));
        let length = text.text.len() - rest.after(closer).text.len();
        (is_known && is_apart).then(|| Tag {
            source: text.part(&text.text[..length]),
            basis,
            finding,
        })
    }
}

#[derive(Debug)]
pub struct Evidence<'t> {
    pub source: Slice<'t>,
    pub tag: Option<Tag<'t>>,
    pub locators: Vec<Locator<'t>>,
}

impl<'t> Evidence<'t> {
    pub(super) fn read(outline: &Outline<'t>, item: &Item<'t>) -> Evidence<'t> {
        let mut locators = locator::find(outline, item.source);
        // A tag in backticks is nothing to look at.
        if let Some(tag) = item.tag {
            locators.retain(|it| !tag.source.range().contains_range(it.source.range()));
        }
        Evidence { source: item.source, tag: item.tag, locators }
    }

    /// Untagged evidence is hearsay.
    pub fn basis(&self) -> Basis {
        self.tag.and_then(|tag| tag.basis.known).unwrap_or(Basis::Reported)
    }

    pub fn finding(&self) -> Finding {
        self.tag.and_then(|tag| tag.finding.known).unwrap_or(Finding::Info)
    }

    /// In characters, without the tag and the locators.
    pub fn description_length(&self) -> usize {
        let others = self.locators.iter().map(|it| it.source).chain(self.tag.map(|it| it.source));
        let others: usize = others.map(|slice| slice.text.chars().count()).sum();
        let words = self.source.text.split_whitespace();
        let length: usize = words.map(|word| word.chars().count() + 1).sum();
        length.saturating_sub(others + 1 + usize::from(self.tag.is_some()))
    }

    /// Whether it says that a file is gone, or never was.
    pub fn speaks_of_absence(&self) -> bool {
        const CUES: &[&str] =
            &["deleted", "removed", "renamed", "moved", "gone", "absent", "删除", "移除", "不存在"];
        let text = self.source.text;
        let mut prose = text.split_whitespace().filter(|word| !word.contains(['/', '`']));
        prose.any(|word| has_cue(word, CUES) || word == "missing")
            || ["not exist", "no longer", "not found"].iter().any(|cue| text.contains(cue))
    }
}
