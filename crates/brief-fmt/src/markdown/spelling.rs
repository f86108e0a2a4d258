//! The canonical spelling of each part of a block.

use std::ops::Range;

use brief_markdown::block::{Block, CLOSER, Field, FieldName, Item, Kind, OUTCOME_MARKER, Tag};
use brief_markdown::{Keyword, Slice};

pub(super) type Edit = (Range<usize>, String);

const EMPHASIS: [char; 2] = ['*', '_'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// How much of a block is respelt. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(super) enum Reach {
    Nothing,
    Markers,
    /// The status and the evidence tags.
    Words,
    Bullets,
    Labels,
}

impl Reach {
    pub(super) fn less(self) -> Reach {
        match self {
            Reach::Labels => Reach::Bullets,
            Reach::Bullets => Reach::Words,
            Reach::Words => Reach::Markers,
            Reach::Markers | Reach::Nothing => Reach::Nothing,
        }
    }
}

/// None for a block that is unclosed or of an unknown kind.
pub(super) fn edits(text: &str, block: &Block<'_>, reach: Reach) -> Vec<Edit> {
    let (Some(opener), Some(closer), true) =
        (opener(block.kind), block.closer, reach >= Reach::Markers)
    else {
        return Vec::new();
    };
    let mut edits = vec![(range(block.opener), opener), (range(closer), CLOSER.into())];
    if reach >= Reach::Words {
        edits.extend(status(block));
        let tags = block.evidence().filter_map(|evidence| evidence.tag);
        edits.extend(tags.filter_map(|it| Some((range(it.source), tag(it)?))));
    }
    if reach >= Reach::Bullets {
        block.fields.iter().for_each(|field| bullets(text, field, &mut edits));
    }
    if reach >= Reach::Labels {
        edits.extend(block.fields.iter().filter_map(|field| label(text, field)).flatten());
        let neighbours = block.fields.windows(2);
        edits.extend(neighbours.filter_map(|pair| end_of_list(text, &pair[0], &pair[1])));
    }
    edits
}

fn range(slice: Slice<'_>) -> Range<usize> {
    slice.range().into()
}

fn opener(kind: Kind<'_>) -> Option<String> {
    let name = match kind {
        Kind::Outcome => OUTCOME_MARKER.into(),
        Kind::Checkpoint(mode) => mode.known?.marker(),
        Kind::Unknown(_) => return None,
    };
    Some(format!("<!-- {name} -->"))
}

/// A status with more than emphasis round it, such as an emoji, is its writer's own.
fn status(block: &Block<'_>) -> Option<Edit> {
    let (written, field) = (block.status()?, block.field(FieldName::Status)?);
    let name = written.known?.name();
    let is_plain = written.source.text.eq_ignore_ascii_case(name);
    is_plain.then(|| (range(field.items[0].source), name.into()))
}

/// `None` for a misspelt tag.
pub(super) fn tag(tag: Tag<'_>) -> Option<String> {
    let (basis, finding) = (tag.basis.known?.name(), tag.finding.known?.name());
    let (opener, _) = tag.source.text.split_once('[')?;
    let after_finding = range(tag.finding.source).end - range(tag.source).start;
    let (attributes, closer) = tag.source.text[after_finding..].split_once(']')?;
    let (opener, attributes) =
        (opener.trim_end_matches('\\'), attributes.trim_end_matches([' ', '\\']));
    let bare = format!("[{basis}/{finding}{attributes}]");
    // Emphasis that goes on past the tag belongs to the sentence.
    Some(if opener.len() == closer.len() { bare } else { format!("{opener}{bare}{closer}") })
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// `Name: `, in place of all that stands round the value on the label's line.
fn label(text: &str, field: &Field<'_>) -> Option<[Edit; 2]> {
    let (lead, name, line) = (range(field.lead), range(field.label), range(field.line));
    let value = if field.inline.text.is_empty() { line.end..line.end } else { range(field.inline) };
    let opened = field.lead.text.len() - field.lead.text.trim_end_matches(EMPHASIS).len();
    let after = [&text[name.end..value.start], &text[value.end..line.end]];
    let closed: usize = after.iter().map(|marks| marks.matches(EMPHASIS).count()).sum();
    // A number, an emoji, a dash or emphasis that reaches into the value would be lost.
    let is_plain = opened == closed
        && !after[0].contains(['-', '–', '—'])
        && !field.lead.text.contains(|char: char| char.is_ascii_digit())
        && field.label.text.chars().all(|char| char.is_ascii_alphabetic() || " -_".contains(char));
    let start = lead.start + indentation(field.lead.text).len();
    let space = if value.is_empty() { "" } else { " " };
    let label = format!("{}:{space}", field.name.name());
    is_plain.then(|| [(start..value.start, label), (value.end..line.end, String::new())])
}

/// A blank line under a list, without which Markdown shows the next label in the last bullet.
fn end_of_list(text: &str, above: &Field<'_>, below: &Field<'_>) -> Option<Edit> {
    let last = above.items.last().filter(|item| item.is_bullet)?;
    let start = range(below.lead).start;
    let gap = text[range(last.source).end..start].trim_start_matches([' ', '\t']);
    (crate::line_end(gap) == Some(gap)).then(|| (start..start, gap.into()))
}

/// `- ` under the label, for each outermost bullet. Numbers stay, since the text may cite them.
fn bullets(text: &str, field: &Field<'_>, edits: &mut Vec<Edit>) {
    let indent = indentation(field.lead.text);
    let mut searched = range(field.line).end;
    for item in &field.items {
        let source = range(item.source);
        let above = text.get(searched..source.start).unwrap_or_default();
        searched = source.end;
        let Some((_, lead)) = above.rsplit_once(LINE_ENDS) else { continue };
        if item.is_bullet && matches!(lead.trim(), "-" | "*" | "+" | "•") {
            edits.push((source.start - lead.len()..source.start, format!("{indent}- ")));
            outdent(item, lead.chars().count().saturating_sub(indent.len() + "- ".len()), edits);
        }
    }
}

/// Moves the other lines of an item left with its first, if all of them have the room.
fn outdent(item: &Item<'_>, columns: usize, edits: &mut Vec<Edit>) {
    let lines = item.source.text.split(LINE_ENDS).skip(1).filter(|line| !line.trim().is_empty());
    let has_room = |line: &str| line.bytes().take_while(|&byte| byte == b' ').count() >= columns;
    if lines.clone().all(has_room) {
        edits.extend(lines.map(|line| (range(item.source.part(&line[..columns])), String::new())));
    }
}
