//! Contracts and interfaces.

mod layout;
mod prose;
mod style;
mod writer;

use std::ops::Range;

use brief_db::in_parallel;
use brief_syntax::{Dialect, Element, Kind, Node, Parse, parse, split};

use crate::line_end;
use crate::printer::print;

/// Small enough for its trees to stay in a core's cache, and large enough to be worth a thread.
const SECTION_BYTES: usize = 16 << 10;

pub(crate) fn format(text: &str, dialect: Dialect) -> Option<String> {
    let sections = sections(text, dialect);
    let first = parse(&text[sections[0].clone()], dialect);
    let line_end =
        first_line_end(first.root()).or(line_end(&text[sections[0].end..])).unwrap_or("\n");
    let formatted = in_parallel(&(), sections.len(), |(), index| {
        let text = &text[sections[index].clone()];
        match index {
            0 => format_tree(&first, text, dialect, line_end),
            _ => format_tree(&parse(text, dialect), text, dialect, line_end),
        }
    });
    Some(formatted.into_iter().collect::<Option<Vec<_>>>()?.join(line_end))
}

/// Runs of whole items, which a blank line will part.
fn sections(text: &str, dialect: Dialect) -> Vec<Range<usize>> {
    let (mut sections, mut start) = (Vec::new(), 0);
    if dialect == Dialect::Contract && text.len() > 2 * SECTION_BYTES {
        for cut in split(text).iter().map(|piece| usize::from(piece.start())) {
            let ends_line = || text[..cut].ends_with('}') && text[cut..].starts_with(['\n', '\r']);
            if cut - start > SECTION_BYTES && ends_line() {
                sections.push(std::mem::replace(&mut start, cut)..cut);
            }
        }
    }
    sections.push(start..text.len());
    sections
}

pub(crate) fn format_tree(
    parsed: &Parse,
    text: &str,
    dialect: Dialect,
    line_end: &str,
) -> Option<String> {
    if !parsed.errors.is_empty() {
        return None;
    }
    let root = parsed.root();
    // Keywords are also names, and the parser tells them apart by line starts and commas. The rare
    // item that would read differently once laid out is kept as it was written.
    let is_fragile = |item: Node<'_>| {
        let again = parse(&print(&layout::item(item, text), line_end), dialect);
        !again.errors.is_empty() || !same(code(again.root()), [Element::Node(item)].into_iter())
    };
    let attempt = |keeps: &dyn Fn(Node<'_>) -> bool| {
        let formatted = print(&layout::file(root, text, keeps), line_end);
        let reads_the_same = formatted == text || {
            let again = parse(&formatted, dialect);
            again.errors.is_empty() && same(code(root), code(again.root()))
        };
        reads_the_same.then_some(formatted)
    };
    let as_written = || [text.trim_ascii(), line_end].concat();
    Some(attempt(&|_| false).or_else(|| attempt(&is_fragile)).unwrap_or_else(as_written))
}

/// Those in strings do not count.
fn first_line_end(node: Node<'_>) -> Option<&'static str> {
    node.children().find_map(|child| match child {
        Element::Node(node) => first_line_end(node),
        Element::Token(token) if token.kind() == Kind::Whitespace => line_end(token.text()),
        Element::Token(_) => None,
    })
}

/// Separators are optional, so the style alone decides where they stand.
fn is_code(kind: Kind) -> bool {
    !kind.is_trivia() && !matches!(kind, Kind::Comma | Kind::Semicolon)
}

fn code(node: Node<'_>) -> impl Iterator<Item = Element<'_>> {
    node.children().filter(|child| is_code(child.kind()))
}

fn same<'a, 'b>(
    mut before: impl Iterator<Item = Element<'a>>,
    mut after: impl Iterator<Item = Element<'b>>,
) -> bool {
    let all_match = before.all(|old| match (old, after.next()) {
        // In prose a comma is text.
        (Element::Node(old), Some(Element::Node(new))) if old.kind() == Kind::Prose => {
            new.kind() == Kind::Prose && old.to_string() == new.to_string()
        }
        (Element::Node(old), Some(Element::Node(new))) => {
            old.kind() == new.kind() && same(code(old), code(new))
        }
        (Element::Token(old), Some(Element::Token(new))) => {
            old.kind() == new.kind() && old.text() == new.text()
        }
        _ => false,
    });
    all_match && after.next().is_none()
}
