//! Whether two spellings of a block say the same.

use brief_markdown::block::{Block, Evidence, Field, FieldName, Item};

use super::spelling;

pub(super) fn read_the_same<'t>(old: &Block<'t>, new: &Block<'t>) -> bool {
    let status = |block: &Block<'t>| block.status().and_then(|status| status.known);
    let frame = |block: &Block<'t>| {
        let strays: Vec<&str> = block.unknown_labels.iter().map(|label| label.text).collect();
        let preamble = block.preamble.map(|preamble| preamble.text);
        (block.kind.fields(), block.closer.is_some(), status(block), preamble, strays)
    };
    let respelt_status = status(old).and(old.field(FieldName::Status)).map(|field| field.label);
    let same_field = |before: &Field<'t>, after: &Field<'t>| {
        let is_respelt = respelt_status == Some(before.label);
        before.name == after.name
            && pairwise(&before.items, &after.items, |old, new| {
                old.is_bullet == new.is_bullet && (is_respelt || text_of(old) == text_of(new))
            })
            && pairwise(&before.evidence, &after.evidence, same_evidence)
    };
    frame(old) == frame(new) && pairwise(&old.fields, &new.fields, same_field)
}

/// With its tag in the canonical spelling.
fn text_of(item: &Item<'_>) -> String {
    match item.tag.and_then(|tag| Some((tag.source.text, spelling::tag(tag)?))) {
        Some((written, canonical)) => item.text.replacen(written, &canonical, 1),
        None => item.text.clone(),
    }
}

fn same_evidence(old: &Evidence<'_>, new: &Evidence<'_>) -> bool {
    (old.basis(), old.finding()) == (new.basis(), new.finding())
        && pairwise(&old.locators, &new.locators, |old, new| old.source.text == new.source.text)
}

fn pairwise<T>(old: &[T], new: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same(old, new))
}
