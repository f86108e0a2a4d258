//! How much a field may hold, and what a script may not.

use brief_markdown::Keyword;
use brief_markdown::block::limits::{
    MAX_HEADLINE, MAX_ITEMS, MAX_OUTCOME, MAX_PROOFS, MAX_PROSE, MAX_SCRIPT,
};
use brief_markdown::block::{Block, Field, FieldName};

use crate::registry::block::{
    LONG_OUTCOME, SHORT_SCRIPT, TOO_LONG, TOO_MANY_ITEMS, UNSPEAKABLE_SCRIPT,
};
use crate::wording::count;
use crate::{Diagnostic, Rule};

const MIN_SCRIPT_WORDS: usize = 80;
const MAX_SCRIPT_WORDS: usize = 240;

fn max_items(name: FieldName) -> Option<usize> {
    match name {
        FieldName::Proof | FieldName::ScreenOnlyProof => Some(MAX_PROOFS),
        FieldName::Next | FieldName::Open => Some(MAX_ITEMS),
        _ => None,
    }
}

fn max_characters(name: FieldName) -> Option<(usize, &'static Rule)> {
    use FieldName::*;
    match name {
        Outcome => Some((MAX_OUTCOME, &LONG_OUTCOME)),
        Headline => Some((MAX_HEADLINE, &TOO_LONG)),
        CurrentState | MentalModel | WhyItMatters | Example => Some((MAX_PROSE, &TOO_LONG)),
        Script => Some((MAX_SCRIPT, &TOO_LONG)),
        _ => None,
    }
}

pub(super) fn check(block: &Block<'_>, out: &mut Vec<Diagnostic>) {
    for field in block.fields.iter().filter(|field| !field.is_empty()) {
        if let Some(limit) = max_items(field.name)
            && let Some(extra) = field.items.get(limit)
        {
            let message = excess(field, field.items.len(), "item", limit);
            out.push(Diagnostic::new(&TOO_MANY_ITEMS, extra.source.range(), message));
        }
        let is_script = field.name == FieldName::Script;
        out.extend(too_many_characters(field).or_else(|| is_script.then(|| script_length(field))?));
        if is_script {
            out.extend(unspeakable(field));
        }
    }
}

fn excess(field: &Field<'_>, number: usize, noun: &str, limit: usize) -> String {
    format!("`{}` has {}, and the limit is {limit}", field.name.name(), count(number, noun))
}

fn too_many_characters(field: &Field<'_>) -> Option<Diagnostic> {
    let (limit, rule) = max_characters(field.name)?;
    let length = field.text().chars().count();
    let message = || excess(field, length, "character", limit);
    (length > limit).then(|| Diagnostic::new(rule, field.label.range(), message()))
}

fn script_length(script: &Field<'_>) -> Option<Diagnostic> {
    let (range, words) = (script.label.range(), spoken_words(&script.text()));
    if words > MAX_SCRIPT_WORDS {
        return Some(Diagnostic::new(
            &TOO_LONG,
            range,
            excess(script, words, "word", MAX_SCRIPT_WORDS),
        ));
    }
    let message =
        format!("`Script` has {}, and should have {MIN_SCRIPT_WORDS}", count(words, "word"));
    (words < MIN_SCRIPT_WORDS).then(|| Diagnostic::new(&SHORT_SCRIPT, range, message))
}

fn unspeakable(script: &Field<'_>) -> Option<Diagnostic> {
    let marks = [("```", "a code fence"), ("~~~", "a code fence"), ("|", "a table or a `|`")];
    script.items.iter().find_map(|item| {
        marks.iter().find_map(|(mark, name)| {
            let found = item.source.part(item.source.text.matches(mark).next()?);
            let message = format!("{name} cannot be read aloud");
            Some(Diagnostic::new(&UNSPEAKABLE_SCRIPT, found.range(), message))
        })
    })
}

/// Chinese and Japanese have no spaces, and about two characters to the word.
fn spoken_words(text: &str) -> usize {
    let is_unspaced = |char| matches!(char, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}');
    let is_wide_punctuation =
        |char| matches!(char, '\u{3000}'..='\u{303f}' | '\u{ff00}'..='\u{ff20}');
    let words = text
        .split(|char: char| char.is_whitespace() || is_unspaced(char) || is_wide_punctuation(char));
    words.filter(|word| !word.is_empty()).count() + text.matches(is_unspaced).count().div_ceil(2)
}
