//! Contracts and interfaces.

mod layout;
mod prose;
mod style;
mod writer;

use brief_syntax::{Dialect, Element, Kind, Node, parse};

use crate::line_end;
use crate::printer::print;

pub(crate) fn format(text: &str, dialect: Dialect) -> Option<String> {
    let parsed = parse(text, dialect);
    if !parsed.errors.is_empty() {
        return None;
    }
    let root = parsed.root();
    let line_end = first_line_end(root).unwrap_or("\n");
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
    Some(attempt(&|_| false).or_else(|| attempt(&is_fragile)).unwrap_or_else(|| text.into()))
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
