//! Which fields a block has, and in what order.

use brief_markdown::Keyword;
use brief_markdown::block::{Block, Field, FieldName};
use text_size::TextSize;

use crate::Diagnostic;
use crate::markdown::list_names;
use crate::registry::block::{EMPTY_FIELD, MISPLACED_FIELD, MISSING_FIELD, TEXT_OUTSIDE_FIELDS};
use crate::wording::{clip, closest};

fn may_be_empty(name: FieldName, block: &Block<'_>) -> bool {
    use FieldName::*;
    match name {
        HumanAction | Gaps | Open | Completed | Decisions => true,
        Next => block.kind.fields().contains(&Status),
        _ => false,
    }
}

fn position(block: &Block<'_>, name: FieldName) -> Option<usize> {
    block.kind.fields().iter().position(|&other| other == name)
}

pub(super) fn check_order(block: &Block<'_>, out: &mut Vec<Diagnostic>) {
    let mut seen: Vec<&Field<'_>> = Vec::new();
    let mut is_in_order = true;
    for field in &block.fields {
        let name = field.name.name();
        let misplaced = |message| Diagnostic::new(&MISPLACED_FIELD, field.label.range(), message);
        if let Some(first) = seen.iter().find(|first| first.name == field.name) {
            let problem = misplaced(format!("`{name}` is given twice"));
            out.push(problem.label(first.label.range(), "first given here"));
            continue;
        }
        let later = seen.iter().find(|it| position(block, it.name) > position(block, field.name));
        // One field in the wrong place puts all that it jumped over out of order.
        if let Some(later) = later.filter(|_| is_in_order) {
            is_in_order = false;
            let problem = misplaced(format!("`{name}` must come before `{}`", later.name.name()));
            let fix = format!("use the order {}", list_names(block.kind.fields(), "and"));
            out.push(problem.label(later.label.range(), "this belongs later").fix(fix));
        }
        seen.push(field);
    }
}

/// Reports labels that were meant for an absent field, and tells whether there were any.
pub(super) fn check_spelling(block: &Block<'_>, out: &mut Vec<Diagnostic>) -> bool {
    let before = out.len();
    let absent = block.kind.fields().iter().filter(|&&name| block.field(name).is_none());
    let mut absent: Vec<&str> = absent.map(|name| name.name()).collect();
    for label in &block.unknown_labels {
        let parts = label.text.split(['/', '&', '+', '(']).flat_map(|part| part.split(" and "));
        let parts: Vec<Vec<&str>> = parts.map(|part| part.split_whitespace().collect()).collect();
        // As in "Next steps", "Known gaps", "Gaps / risks", and "Proof" for "Screen-only proof".
        let shares_word = |name: &&str| {
            let last = name.rsplit(' ').next().unwrap_or(name);
            // In a phrase such as "Open and close the file", the word names nothing.
            let is_name = label.text.contains('(') || parts.iter().all(|words| words.len() <= 2);
            let mut words = parts.iter().filter(|words| words.len() <= 2).flatten();
            is_name && words.any(|word| word.eq_ignore_ascii_case(last))
        };
        let names = || absent.iter().copied();
        let Some(name) = closest(label.text, names()).or_else(|| names().find(shares_word)) else {
            continue;
        };
        absent.retain(|&other| other != name);
        let message = format!("`{}` is no field, and `{name}` is missing", clip(label.text));
        out.push(Diagnostic::new(&MISSING_FIELD, label.range(), message).respell(Some(name)));
    }
    out.len() > before
}

pub(super) fn check_presence(block: &Block<'_>, text: &str, out: &mut Vec<Diagnostic>) {
    out.extend(missing(block, text));
    if let Some(preamble) = block.preamble.filter(|_| !block.fields.is_empty()) {
        let message = "this text belongs to no field";
        out.push(Diagnostic::new(&TEXT_OUTSIDE_FIELDS, preamble.range(), message));
    }
    for field in block.fields.iter().filter(|it| it.is_empty() && !may_be_empty(it.name, block)) {
        let message = format!("`{}` is empty", field.name.name());
        out.push(Diagnostic::new(&EMPTY_FIELD, field.label.range(), message));
    }
}

fn missing(block: &Block<'_>, text: &str) -> Option<Diagnostic> {
    // A misspelt status may have been meant as DONE.
    let is_unsure = block.status().is_some_and(|status| status.known.is_none());
    let is_excused = |name| block.may_omit(name) || (is_unsure && may_be_empty(name, block));
    let names = block.kind.fields().iter().copied();
    let names: Vec<_> = names.filter(|&it| block.field(it).is_none() && !is_excused(it)).collect();
    let closer = block.closer.filter(|_| !names.is_empty())?;
    let message = format!("this block has no {}", list_names(&names, "or"));
    let mut problem = Diagnostic::new(&MISSING_FIELD, block.opener.range(), message);
    // New labels are set as the first one is, apart from emphasis.
    let lead =
        block.fields.first().map_or("", |first| first.lead.text.trim_end_matches(['*', '_']));
    let successor = |&name: &FieldName| {
        let next = block.fields.iter().find(|it| position(block, it.name) > position(block, name));
        next.map_or(closer, |next| next.lead).range().start()
    };
    for run in names.chunk_by(|left, right| successor(left) == successor(right)) {
        let lines = run.iter().map(|&name| {
            let value = if may_be_empty(name, block) { " None" } else { "" };
            format!("{lead}{}:{value}\n", name.name())
        });
        let at = successor(&run[0]);
        let before = text[..at.into()].trim_end_matches([' ', '\t']);
        // The closer may be indented, or share its line.
        let start = if before.ends_with('\n') { "" } else { "\n" };
        problem =
            problem.insert(TextSize::of(before), start.to_owned() + &lines.collect::<String>());
    }
    Some(problem)
}
