//! From pulldown-cmark's events to a rowan tree that holds every byte.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag};
use rowan::{GreenNode, GreenNodeBuilder};
use text_size::{TextRange, TextSize};

use crate::{Slice, block};

/// How deep quotes, list items, emphasis and links may nest. Rowan drops a tree by recursion.
pub const MAX_NESTING: usize = 256;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum SyntaxKind { $($(#[$doc])* $kind,)* }
        const KINDS: &[SyntaxKind] = &[$(SyntaxKind::$kind),*];
    };
}

kinds! {
    Document,
    Paragraph,
    Heading,
    Quote,
    CodeBlock,
    HtmlBlock,
    List,
    Item,
    Emphasis,
    Link,
    Text,
    CodeSpan,
    InlineHtml,
    Rule,
    /// What lies between events: delimiters, bullets, white space, link targets and definitions.
    Markup,
}

impl SyntaxKind {
    fn of(tag: &Tag<'_>) -> SyntaxKind {
        match tag {
            Tag::Heading { .. } => SyntaxKind::Heading,
            Tag::BlockQuote(_) => SyntaxKind::Quote,
            Tag::CodeBlock(_) => SyntaxKind::CodeBlock,
            Tag::HtmlBlock => SyntaxKind::HtmlBlock,
            Tag::List(_) => SyntaxKind::List,
            Tag::Item => SyntaxKind::Item,
            Tag::Emphasis | Tag::Strong => SyntaxKind::Emphasis,
            Tag::Link { .. } | Tag::Image { .. } => SyntaxKind::Link,
            // The other tags belong to extensions, which are off.
            _ => SyntaxKind::Paragraph,
        }
    }

    fn nests(self) -> bool {
        matches!(self, Self::Quote | Self::Item | Self::Emphasis | Self::Link)
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> rowan::SyntaxKind {
        rowan::SyntaxKind(kind as u16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Markdown {}

impl rowan::Language for Markdown {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        KINDS[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}

pub type SyntaxNode = rowan::SyntaxNode<Markdown>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    green: GreenNode,
    too_deep: Option<TextRange>,
}

impl Document {
    pub fn parse(text: &str) -> Document {
        let mut builder = Builder { green: GreenNodeBuilder::new(), text, done: 0 };
        builder.green.start_node(SyntaxKind::Document.into());
        let (mut open, mut depth, mut too_deep) = (Vec::new(), 0, None);
        for (event, range) in Parser::new(&masked(text)).into_offset_iter() {
            let token = match event {
                Event::Start(tag) => {
                    let kind = SyntaxKind::of(&tag);
                    depth += usize::from(kind.nests());
                    builder.token(SyntaxKind::Markup, range.start);
                    if depth > MAX_NESTING {
                        let width = text[builder.done..].chars().next().map(TextSize::of);
                        let start = TextSize::new(builder.done as u32);
                        too_deep = Some(TextRange::at(start, width.unwrap_or_default()));
                        break;
                    }
                    builder.green.start_node(kind.into());
                    open.push(kind);
                    continue;
                }
                Event::End(_) => {
                    builder.token(SyntaxKind::Markup, range.end);
                    builder.green.finish_node();
                    depth -= usize::from(open.pop().is_some_and(SyntaxKind::nests));
                    continue;
                }
                Event::SoftBreak | Event::HardBreak => continue,
                Event::Code(_) => SyntaxKind::CodeSpan,
                Event::InlineHtml(_) => SyntaxKind::InlineHtml,
                Event::Rule => SyntaxKind::Rule,
                _ => SyntaxKind::Text,
            };
            builder.token(SyntaxKind::Markup, range.start);
            builder.token(token, range.end);
        }
        builder.token(SyntaxKind::Markup, text.len());
        (0..=open.len()).for_each(|_| builder.green.finish_node());
        Document { green: builder.green.finish(), too_deep }
    }

    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// Where nesting passed the limit. The text from there on is one token.
    pub fn too_deep(&self) -> Option<TextRange> {
        self.too_deep
    }

    pub(crate) fn green(&self) -> &GreenNode {
        &self.green
    }
}

struct Builder<'t> {
    green: GreenNodeBuilder<'static>,
    text: &'t str,
    done: usize,
}

impl Builder<'_> {
    /// Tokens are cut from the source in order, so events that overlap can lose or repeat nothing.
    fn token(&mut self, kind: SyntaxKind, end: usize) {
        if let Some(text) = self.text.get(self.done..end).filter(|text| !text.is_empty()) {
            self.green.token(kind.into(), text);
            self.done = end;
        }
    }
}

/// Whether `tag`, the text after a `<`, names an element whose content is no Markdown.
pub(crate) fn is_verbatim_html(tag: &str) -> bool {
    let name = tag.split(|char: char| !char.is_ascii_alphabetic()).next().unwrap_or_default();
    ["pre", "script", "style", "textarea"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// `text` with a `%` over each mark that the parser must not act on, so with the same offsets.
fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if let Some(at) =
            html_tag(line).or_else(|| excess_container(line)).or_else(|| tag_colon(line))
        {
            masked.to_mut().replace_range(start + at..=start + at, "%");
        }
        start += line.len();
        // The parser ends an HTML block only at a line feed.
        if line.ends_with('\r') && !text[start..].starts_with('\n') {
            masked.to_mut().replace_range(start - 1..start, "\n");
        }
    }
    masked
}

/// CommonMark reads no Markdown from a line such as `<details>` to the next blank one, but those
/// who wrap a reply in a tag mean it to be read.
fn html_tag(line: &str) -> Option<usize> {
    let tag = line.trim_start_matches([' ', '\t']).strip_prefix('<')?;
    let name = tag.strip_prefix('/').unwrap_or(tag);
    let is_tag = name.starts_with(|char: char| char.is_ascii_alphabetic());
    (is_tag && !is_verbatim_html(name)).then(|| line.len() - tag.len() - 1)
}

/// CommonMark takes ``[direct/pass]: `make` `` for the definition of a link, and reads no code in it.
fn tag_colon(line: &str) -> Option<usize> {
    let text = Slice::whole(line).skip_while(|char| " \t>-+*.)0123456789".contains(char));
    let end = block::Tag::read(text)?.source.range().end().into();
    line[end..].starts_with(':').then_some(end)
}

/// The parser reads the whole text before its first event, at a cost of the nesting for each line.
/// Stopping it just past the limit keeps a refusal quick.
fn excess_container(line: &str) -> Option<usize> {
    let mut depth = 0;
    let bytes = line.as_bytes();
    for (at, byte) in bytes.iter().enumerate() {
        let is_bullet = || bytes.get(at + 1).is_some_and(u8::is_ascii_whitespace);
        match byte {
            b' ' | b'\t' | b'0'..=b'9' => continue,
            b'>' => {}
            b'-' | b'+' | b'*' | b'.' | b')' if is_bullet() => {}
            _ => break,
        }
        // Indentation continues containers too, and none is wider than 16 columns.
        if depth > MAX_NESTING || at > 16 * MAX_NESTING {
            return Some(at);
        }
        depth += 1;
    }
    None
}
