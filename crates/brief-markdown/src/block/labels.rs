//! Which lines of a block are labels.

use text_size::TextRange;

use super::{Block, Evidence, Field, FieldName, items};
use crate::keyword::{has_cue, is_one_of};
use crate::outline::{Line, Role};
use crate::slice::EMPHASIS;
use crate::{Keyword, Outline, Slice};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Style {
    Heading,
    Plain,
    Bullet,
}

struct Label<'t> {
    line: usize,
    name: FieldName,
    key: Slice<'t>,
    value: Slice<'t>,
    /// Set less prominently than the label above, as in `- Next: …` under `Gaps:`, or with a dash.
    is_doubtful: bool,
}

pub(super) fn read_fields<'t>(outline: &Outline<'t>, lines: &[Line<'t>], block: &mut Block<'t>) {
    let lines = without_title(lines, block.kind.fields());
    let labels = find_labels(lines, block);
    let before = &lines[..labels.first().map_or(lines.len(), |label| label.line)];
    let before = before.iter().filter(|line| line.role != Role::Blank);
    block.preamble = before.map(|line| line.content).reduce(|all, line| outline.cover(all, line));
    for (index, label) in labels.iter().enumerate() {
        let line = lines[label.line];
        let end = labels.get(index + 1).map_or(lines.len(), |next| next.line);
        let below = &lines[label.line + 1..end];
        let items = items::read(outline, label.value, below, label.name.is_proof());
        let proofs = items.iter().filter(|item| label.name.is_proof() && !item.is_empty());
        let evidence = proofs.map(|item| Evidence::read(outline, item)).collect();
        let lead = TextRange::new(line.whole.range().start(), label.key.range().start());
        let lead = outline.source.at(lead);
        block.fields.push(Field {
            name: label.name,
            label: label.key,
            lead,
            line: line.content,
            inline: label.value,
            items,
            evidence,
        });
    }
}

fn without_title<'l, 't>(lines: &'l [Line<'t>], names: &[FieldName]) -> &'l [Line<'t>] {
    let mut written = lines.iter().enumerate().filter(|(_, line)| line.role != Role::Blank);
    let Some((index, first)) = written.next() else { return lines };
    let label_of = |line: &Line<'t>| {
        let (key, value) = label_shape(line)?;
        FieldName::parse(key.text).filter(|name| names.contains(name)).map(|name| (name, value))
    };
    let is_title = match label_of(first) {
        // A bare `## Outcome` right above the first field is a title too.
        Some((name, value)) => {
            let next = written.next().and_then(|(_, line)| label_of(line));
            name == FieldName::Outcome
                && value.is_empty()
                && next.is_some_and(|(name, _)| name == FieldName::Status)
        }
        None => {
            let text = first.content.text;
            stands_out(first)
                || is_one_of(text, &["Outcome Brief"])
                || text.starts_with("Session Checkpoint")
        }
    };
    if is_title { &lines[index + 1..] } else { lines }
}

fn find_labels<'t>(lines: &[Line<'t>], block: &mut Block<'t>) -> Vec<Label<'t>> {
    let names = block.kind.fields();
    let mut labels = Vec::new();
    let mut above = (Style::Bullet, u32::MAX);
    for (index, line) in lines.iter().enumerate() {
        let dashed = dashed_label(line);
        let Some((key, value)) = dashed.or_else(|| label_shape(line)) else { continue };
        let style = match line.role {
            Role::Heading(_) => Style::Heading,
            _ if line.is_bullet => Style::Bullet,
            _ => Style::Plain,
        };
        let is_doubtful = style > above.0 || line.indent > above.1;
        let is_in_proof = labels.last().is_some_and(|label: &Label<'_>| label.name.is_proof());
        match FieldName::parse(key.text).filter(|name| names.contains(name)) {
            // As in `- Open - now works`, in a list under `Outcome:`.
            _ if is_doubtful && dashed.is_some() && !speaks_of_gaps(key) => {}
            Some(name) => {
                let is_doubtful = is_doubtful || dashed.is_some();
                labels.push(Label { line: index, name, key, value, is_doubtful });
                if !is_doubtful {
                    above = (style, line.indent);
                }
            }
            // A gap that is listed among the proofs would pass for one.
            None if !is_doubtful || (is_in_proof && speaks_of_gaps(key)) => {
                block.unknown_labels.push(key)
            }
            None => {}
        }
    }
    // A doubtful label counts only for a field that has no better one.
    let bit = |label: &Label<'_>| 1_u32 << label.name as u32;
    let sure = labels.iter().filter(|label| !label.is_doubtful);
    let mut taken = sure.fold(0, |taken, label| taken | bit(label));
    labels.retain(|label| {
        let counts = !label.is_doubtful || taken & bit(label) == 0;
        taken |= bit(label);
        counts
    });
    labels
}

/// The name and the rest of a line that is set like a label. A heading or a bold line needs no colon.
fn label_shape<'t>(line: &Line<'t>) -> Option<(Slice<'t>, Slice<'t>)> {
    let content = line.content;
    let bare = || (content.trim_also(&EMPHASIS), content.after(content));
    let (key, value) = content.key_value().or_else(|| stands_out(line).then(bare))?;
    (line.is_prose() && is_words(key)).then_some((key, value))
}

/// Any sentence may have a dash, so one makes a label only after a field's name or a word of gaps.
fn dashed_label<'t>(line: &Line<'t>) -> Option<(Slice<'t>, Slice<'t>)> {
    line.content.key_dash_value().filter(|&(key, _)| {
        let is_name = FieldName::parse(key.text).is_some() || speaks_of_gaps(key);
        line.is_prose() && is_words(key) && is_name && !key.text.starts_with(char::is_lowercase)
    })
}

fn speaks_of_gaps(key: Slice<'_>) -> bool {
    has_cue(key.text, &["gap", "gaps"])
}

fn is_words(key: Slice<'_>) -> bool {
    // `Gaps / risks` joins two names, and `src/next` is a path.
    let may_join = !key.text.starts_with(char::is_lowercase) || key.text.contains(" / ");
    let marks = if may_join { "-_*()/&+" } else { "-_*()" };
    let is_foreign = |char: char| char.is_ascii_punctuation() && !marks.contains(char);
    !key.text.contains(is_foreign) && !key.text.starts_with('(')
}

fn stands_out(line: &Line<'_>) -> bool {
    let text = line.content.text;
    matches!(line.role, Role::Heading(_))
        || (text.starts_with(EMPHASIS) && text.ends_with(EMPHASIS))
}
