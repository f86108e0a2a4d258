//! The tree laid out in lines, which is how labels and tasks are written.
//!
//! The tree says what is code, a heading, a comment or a link. Bullets nest by their indentation
//! alone, since CommonMark folds a line into the paragraph above wherever a writer leaves out a
//! blank line or indents by a space too many.

use rowan::{GreenNodeData, Language, NodeOrToken};
use text_size::{TextRange, TextSize};

use crate::tree::is_verbatim_html;
use crate::{Document, Markdown, Slice, SyntaxKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Also a rule, and the underline of a heading.
    Blank,
    Text,
    Heading(u8),
    Code,
    Quote,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'t> {
    /// Without the line end.
    pub(crate) whole: Slice<'t>,
    /// Without padding, bullet, number or heading marks.
    pub(crate) content: Slice<'t>,
    pub(crate) indent: u32,
    pub(crate) is_bullet: bool,
    pub(crate) role: Role,
}

impl Line<'_> {
    /// Whether the line speaks for itself, and does not show or quote something.
    pub(crate) fn is_prose(&self) -> bool {
        matches!(self.role, Role::Text | Role::Heading(_))
    }

    pub(crate) fn is_fence(&self) -> bool {
        let starts_with = |fence| self.content.text.starts_with(fence);
        self.role == Role::Code && (starts_with("```") || starts_with("~~~"))
    }

    /// Whether it is the `|-|-|` under a table's first row.
    pub(crate) fn is_table_rule(&self) -> bool {
        let text = self.content.text;
        text.chars().all(|char| "|-: \t".contains(char)) && text.contains('|') && text.contains('-')
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpanKind {
    Code,
    CodeBlock,
    Link,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Span<'t> {
    pub(crate) kind: SpanKind,
    pub(crate) whole: Slice<'t>,
    /// The code, the link's target or the comment's text.
    pub(crate) inner: Slice<'t>,
}

pub struct Outline<'t> {
    pub(crate) source: Slice<'t>,
    pub(crate) lines: Vec<Line<'t>>,
    /// In the order of their starts.
    pub(crate) spans: Vec<Span<'t>>,
}

impl<'t> Outline<'t> {
    /// `text` is the one that `document` was parsed from.
    pub fn new(document: &Document, text: &'t str) -> Outline<'t> {
        let source = Slice::whole(text);
        let mut walk = Walk { source, regions: Vec::new(), spans: Vec::new() };
        walk.node(document.green(), 0.into());
        let lines = text.lines().flat_map(|line| line.split('\r'));
        let lines = lines.map(|line| walk.line(source.part(line))).collect();
        Outline { source, lines, spans: walk.spans }
    }

    /// The comments that may open or close a block. One in a quote is only a mention.
    pub(crate) fn markers(&self) -> impl Iterator<Item = &Span<'t>> {
        self.spans.iter().filter(|span| {
            span.kind == SpanKind::Comment
                && self.lines[self.line_at(span.whole.range().start())].role != Role::Quote
        })
    }

    /// The spans that start in `range`.
    pub(crate) fn spans_in(&self, range: TextRange) -> &[Span<'t>] {
        let index = |at| self.spans.partition_point(|span| span.whole.range().start() < at);
        &self.spans[index(range.start())..index(range.end())]
    }

    /// The span that `text` starts with.
    pub(crate) fn leading_span(&self, text: Slice<'t>) -> Option<Span<'t>> {
        let span = self.spans_in(text.range()).first()?;
        let range = span.whole.range();
        (range.start() == text.range().start() && text.range().contains_range(range))
            .then_some(*span)
    }

    /// The parts of `text` that lie between its spans.
    pub(crate) fn prose_in(&self, mut text: Slice<'t>) -> Vec<Slice<'t>> {
        let mut parts = Vec::new();
        for span in self.spans_in(text.range()) {
            if text.range().contains_range(span.whole.range()) {
                parts.push(text.before(span.whole));
                text = text.after(span.whole);
            }
        }
        parts.push(text);
        parts
    }

    /// The lines of `body`, cut where they share a line with a marker.
    pub(crate) fn lines_in(&self, body: TextRange) -> Vec<Line<'t>> {
        let lines = self.lines[self.line_at(body.start())..=self.line_at(body.end())].iter();
        lines
            .filter_map(|&line| {
                if body.contains_range(line.whole.range()) {
                    return Some(line);
                }
                let content = self.source.at(line.content.range().intersect(body)?).trim();
                let whole = self.source.at(line.whole.range().intersect(body)?);
                let is_bullet = line.is_bullet && body.contains(line.whole.range().start());
                (!content.is_empty()).then_some(Line { whole, content, is_bullet, ..line })
            })
            .collect()
    }

    pub(crate) fn line_at(&self, offset: TextSize) -> usize {
        self.lines.partition_point(|line| line.whole.range().start() <= offset).saturating_sub(1)
    }

    pub(crate) fn cover(&self, first: Slice<'t>, last: Slice<'t>) -> Slice<'t> {
        self.source.at(first.range().cover(last.range()))
    }
}

struct Walk<'t> {
    source: Slice<'t>,
    /// Where lines are not plain text. In order, and apart.
    regions: Vec<(TextRange, Role)>,
    spans: Vec<Span<'t>>,
}

impl<'t> Walk<'t> {
    fn node(&mut self, node: &GreenNodeData, mut start: TextSize) {
        for child in node.children() {
            let whole = self.source.at(TextRange::at(start, child.text_len()));
            self.element(Markdown::kind_from_raw(child.kind()), whole);
            if let NodeOrToken::Node(child) = child {
                self.node(child, start);
            }
            start = whole.range().end();
        }
    }

    fn element(&mut self, kind: SyntaxKind, whole: Slice<'t>) {
        let mut span = |kind, inner| self.spans.push(Span { kind, whole: whole.trim(), inner });
        let is_verbatim =
            || whole.text.trim_start().strip_prefix('<').is_some_and(is_verbatim_html);
        match kind {
            SyntaxKind::CodeSpan => span(SpanKind::Code, code_of(whole)),
            SyntaxKind::Link => span(SpanKind::Link, target_of(whole)),
            SyntaxKind::CodeBlock => {
                span(SpanKind::CodeBlock, whole.trim_also(&['`', '~']));
                self.regions.push((whole.range(), Role::Code));
            }
            SyntaxKind::HtmlBlock if is_verbatim() => {
                self.regions.push((whole.range(), Role::Code))
            }
            SyntaxKind::HtmlBlock | SyntaxKind::InlineHtml => self.comments(whole),
            SyntaxKind::Rule => self.regions.push((whole.range(), Role::Blank)),
            SyntaxKind::Heading => self.heading(whole.trim()),
            _ => {}
        }
    }

    fn comments(&mut self, mut html: Slice<'t>) {
        while let Some(at) = html.text.find("<!--") {
            let rest = html.skip(at);
            let (inner, length) = match rest.text[4..].find("-->") {
                Some(end) => (&rest.text[4..4 + end], end + 7),
                // Ending it with its line keeps a half-typed marker from hiding the whole file.
                None => rest.text[4..]
                    .lines()
                    .next()
                    .map_or((&rest.text[4..], 4), |line| (line, line.len() + 4)),
            };
            let (whole, inner) = (rest.part(&rest.text[..length]), rest.part(inner).trim());
            self.spans.push(Span { kind: SpanKind::Comment, whole, inner });
            if !whole.text.ends_with("-->") {
                break;
            }
            html = rest.after(whole);
        }
    }

    fn heading(&mut self, heading: Slice<'t>) {
        let Some((title, underline)) = heading.text.rsplit_once(['\n', '\r']) else {
            let level = heading.take_while(|char| char == '#').text.len();
            return self.regions.push((heading.range(), Role::Heading(level as u8)));
        };
        // Several lines, or a lone `-` under one, are prose that runs into a rule or a bullet.
        if !title.contains('\n') && underline.trim().len() > 1 {
            let level = if underline.ends_with('=') { 1 } else { 2 };
            self.regions.push((heading.part(title).range(), Role::Heading(level)));
        }
        self.regions.push((heading.part(underline).range(), Role::Blank));
    }

    fn role_at(&self, text: Slice<'t>) -> Option<Role> {
        let offset = text.range().start();
        let next = self.regions.partition_point(|(range, _)| range.end() <= offset);
        self.regions.get(next).filter(|(range, _)| range.contains(offset)).map(|&(_, role)| role)
    }

    fn line(&self, whole: Slice<'t>) -> Line<'t> {
        let padding = whole.take_while(char::is_whitespace).text.chars();
        let indent = padding.fold(0, |at, char| if char == '\t' { at / 4 * 4 + 4 } else { at + 1 });
        let mut content = whole.trim();
        let mut is_bullet = false;
        while self.role_at(content).is_none()
            && let Some(rest) = after_bullet(content)
        {
            (content, is_bullet) = (rest, true);
        }
        let marks = content.take_while(|char| char == '#').text.len();
        let role = match self.role_at(content) {
            Some(role) => role,
            // Keyboards give these two for a space after `#`, and CommonMark takes neither.
            None if (1..=6).contains(&marks)
                && content.text[marks..].starts_with(['\u{a0}', '\u{3000}']) =>
            {
                Role::Heading(marks as u8)
            }
            None if content.is_empty() && !is_bullet => Role::Blank,
            None if content.text.starts_with('>') => Role::Quote,
            None => Role::Text,
        };
        match role {
            Role::Heading(_) => {
                content = content.trim_also(&['#']);
                content = after_bullet(content).unwrap_or(content);
            }
            Role::Text => content = without_hard_break(content),
            _ => {}
        }
        Line { whole, content, indent, is_bullet, role }
    }
}

pub(crate) fn after_bullet(text: Slice<'_>) -> Option<Slice<'_>> {
    let digits = text.take_while(|char| char.is_ascii_digit()).text.len();
    let mark = text.text[digits..].chars().next()?;
    let rest = text.skip(digits + mark.len_utf8());
    let is_apart = rest.text.chars().next().is_none_or(char::is_whitespace);
    let is_bullet = match (digits, mark) {
        (0, '-' | '*' | '+') | (1..=9, '.' | ')') => is_apart,
        (0, '•') | (1..=9, '、') => true,
        _ => false,
    };
    is_bullet.then(|| rest.skip_while(char::is_whitespace))
}

fn without_hard_break(text: Slice<'_>) -> Slice<'_> {
    let mut breaks = ["\\", "<br>", "<br/>", "<br />"].iter();
    breaks.find_map(|end| text.text.strip_suffix(end)).map_or(text, |rest| text.part(rest).trim())
}

fn code_of(span: Slice<'_>) -> Slice<'_> {
    let ticks = span.take_while(|char| char == '`').text.len();
    span.text.get(ticks..span.text.len() - ticks).map_or(span, |code| span.part(code).trim())
}

/// A link by reference stands for its own target.
fn target_of(link: Slice<'_>) -> Slice<'_> {
    let Some((_, target)) = link.text.strip_suffix(')').and_then(|it| it.rsplit_once("](")) else {
        return link.trim_also(&['<', '>']);
    };
    let target = link.part(target).trim();
    match target.strip_prefix("<") {
        Some(rest) => rest.take_while(|char| char != '>'),
        None => target.take_while(|char| !char.is_whitespace()),
    }
}
