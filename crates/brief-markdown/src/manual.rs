//! A README or a `SKILL.md`, as a run of passages. Comments are no part of it.

use text_size::{TextRange, TextSize};

use crate::outline::{Line, Role, Span, SpanKind};
use crate::{Document, Outline, Slice};

pub struct Manual<'t> {
    /// Empty if there is none.
    front_matter: &'t str,
    pub passages: Vec<Passage<'t>>,
    /// Where nesting passed the limit. What follows is not read as it was meant.
    pub too_deep: Option<TextRange>,
}

pub enum Passage<'t> {
    Heading(u8, Prose<'t>),
    Paragraph(Prose<'t>),
    /// The first paragraph of a bullet.
    Item(Prose<'t>),
    /// The cells of a table's first row.
    Header(Vec<Prose<'t>>),
    Row(Vec<Prose<'t>>),
    Code {
        language: &'t str,
        body: &'t str,
    },
}

pub struct Prose<'t> {
    /// As it is written, marks and line ends included.
    pub text: &'t str,
    pub spans: Vec<CodeSpan<'t>>,
}

pub struct CodeSpan<'t> {
    /// In the text of its prose, with the backticks.
    pub range: std::ops::Range<usize>,
    pub code: &'t str,
}

impl<'t> Manual<'t> {
    /// All that it holds is borrowed from `text`.
    pub fn read(text: &'t str) -> Manual<'t> {
        let (front_matter, body) = text.split_at(front_matter_length(text));
        let document = Document::parse(body);
        Manual {
            front_matter,
            passages: passages(&Outline::new(&document, body)),
            too_deep: document.too_deep().map(|range| range + TextSize::of(front_matter)),
        }
    }

    /// The `name` in its front matter.
    pub fn name(&self) -> Option<&'t str> {
        let name = self.front_matter.split(['\n', '\r']).find_map(|it| it.strip_prefix("name:"))?;
        Some(name.split(" #").next()?.trim().trim_matches(['"', '\'']))
    }
}

fn front_matter_length(text: &str) -> usize {
    let mut lines = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
    // Without a key below it, the first line is only a rule.
    let is_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    let is_open = lines.next().is_some_and(|line| line.trim_start_matches('\u{feff}') == "---")
        && lines.clone().find(|line| !line.starts_with('#')).is_some_and(is_key);
    let end = is_open.then(|| lines.find(|line| ["---", "..."].contains(line))).flatten();
    end.map_or(0, |line| Slice::whole(text).part(line).range().end().into())
}

fn passages<'t>(outline: &Outline<'t>) -> Vec<Passage<'t>> {
    let mut passages = Vec::new();
    // The paragraph so far, and whether a bullet starts it.
    let mut open: Option<(Slice<'t>, bool)> = None;
    let (mut read_up_to, mut is_in_table) = (TextSize::new(0), false);
    for (index, line) in outline.lines.iter().enumerate() {
        if line.whole.range().start() < read_up_to {
            continue;
        }
        let is_apart =
            |span: &&Span<'_>| matches!(span.kind, SpanKind::CodeBlock | SpanKind::Comment);
        let apart = outline.spans_in(line.whole.range()).iter().find(is_apart);
        let mut text = line.content;
        if let Some(span) = apart {
            read_up_to = span.whole.range().end();
            let is_beside =
                span.kind == SpanKind::Comment && text.range().contains(span.whole.range().start());
            text =
                if is_beside { text.before(span.whole).trim() } else { text.part(&text.text[..0]) };
        }
        let (text, is_bullet) = unquoted(line, text);
        let is_header = outline.lines.get(index + 1).is_some_and(Line::is_table_rule);
        is_in_table =
            text.text.contains('|') && (is_in_table || is_header || text.text.starts_with('|'));
        let whole = match line.role {
            _ if text.is_empty() || line.is_table_rule() => None,
            Role::Blank => None,
            Role::Heading(level) => Some(Passage::Heading(level, prose(outline, text))),
            _ if is_in_table && is_header => Some(Passage::Header(cells(outline, text))),
            _ if is_in_table => Some(Passage::Row(cells(outline, text))),
            _ => {
                match &mut open {
                    Some((so_far, _)) if !is_bullet => *so_far = outline.cover(*so_far, text),
                    _ => passages
                        .extend(open.replace((text, is_bullet)).map(|it| close(outline, it))),
                }
                if apart.is_none() {
                    continue;
                }
                None
            }
        };
        passages.extend(open.take().map(|it| close(outline, it)));
        passages.extend(whole);
        passages.extend(
            apart.filter(|it| it.kind == SpanKind::CodeBlock).map(|it| code(it.whole.text)),
        );
    }
    passages.extend(open.map(|it| close(outline, it)));
    passages
}

/// With whether the line is a bullet.
fn unquoted<'t>(line: &Line<'t>, text: Slice<'t>) -> (Slice<'t>, bool) {
    if line.role != Role::Quote {
        return (text, line.is_bullet);
    }
    let text = text.skip_while(|char| char == '>' || char.is_whitespace());
    crate::outline::after_bullet(text).map_or((text, false), |rest| (rest, true))
}

fn close<'t>(outline: &Outline<'t>, (text, is_bullet): (Slice<'t>, bool)) -> Passage<'t> {
    let prose = prose(outline, text);
    if is_bullet { Passage::Item(prose) } else { Passage::Paragraph(prose) }
}

fn prose<'t>(outline: &Outline<'t>, text: Slice<'t>) -> Prose<'t> {
    let range = text.range();
    let spans = (outline.spans_in(range).iter())
        .filter(|span| span.kind == SpanKind::Code && range.contains_range(span.whole.range()))
        .map(|span| CodeSpan {
            range: (span.whole.range() - range.start()).into(),
            code: span.inner.text,
        });
    Prose { text: text.text, spans: spans.collect() }
}

fn code(block: &str) -> Passage<'_> {
    let marks = ['`', '~'];
    if !block.starts_with("```") && !block.starts_with("~~~") {
        return Passage::Code { language: "", body: block };
    }
    let (fence, body) = block.split_at(block.find(['\n', '\r']).unwrap_or(block.len()));
    let language = fence.trim_start_matches(marks).split_whitespace().next().unwrap_or_default();
    Passage::Code { language, body: body.trim_end_matches(marks) }
}

/// A `|` in a code span is meant as code, whether or not it was escaped.
fn cells<'t>(outline: &Outline<'t>, row: Slice<'t>) -> Vec<Prose<'t>> {
    let mut spans = prose(outline, row).spans.into_iter().peekable();
    let (mut cells, mut start) = (Vec::new(), 0);
    for at in row.text.match_indices('|').map(|(at, _)| at).chain([row.text.len()]) {
        while spans.next_if(|span| span.range.end <= at).is_some() {}
        let is_code = spans.peek().is_some_and(|span| span.range.contains(&at));
        if at == row.text.len() || !(is_code || row.text[..at].ends_with('\\')) {
            cells.push(prose(outline, row.part(&row.text[start..at]).trim()));
            start = at + 1;
        }
    }
    // The bars at the edges of a row are optional.
    cells.drain(..usize::from(row.text.starts_with('|')));
    cells
}
