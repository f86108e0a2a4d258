//! Prose among conditions. The parser ends a condition at each comma, but its author may not have.

use std::ops::Range;

use brief_syntax::{Element, Kind, Node};

/// Prose and the words beside it on its line, kept as written with all that is between them.
pub(super) struct Sentence {
    pub(super) range: Range<usize>,
    pub(super) conditions: usize,
}

pub(super) fn sentences(list: Node<'_>, text: &str) -> Vec<Sentence> {
    if !matches!(list.kind(), Kind::Pre | Kind::Post) {
        return Vec::new();
    }
    let inside = super::code(list).skip_while(|it| it.kind() != Kind::LeftBrace).skip(1);
    let conditions: Vec<_> = inside.take_while(|it| it.kind() != Kind::RightBrace).collect();
    let between = |left: &Element<'_>, right: &Element<'_>| {
        &text[usize::from(left.range().end())..right.range().start().into()]
    };
    // Both halves of `total < 1,000` are expressions.
    let splits_number = |left: &Element<'_>, right: &Element<'_>| {
        let is_digit = |char: char| char.is_ascii_digit();
        between(left, right) == ","
            && text[left.range()].ends_with(is_digit)
            && text[right.range()].starts_with(is_digit)
    };
    let run_together = |left: &Element<'_>, right: &Element<'_>| {
        let are_words = !is_formula(*left, text) && !is_formula(*right, text);
        splits_number(left, right) || (are_words && crate::line_end(between(left, right)).is_none())
    };
    conditions
        .chunk_by(run_together)
        .filter(|run| {
            run.iter().any(|it| it.kind() == Kind::Prose)
                || run.windows(2).any(|pair| splits_number(&pair[0], &pair[1]))
        })
        .map(|run| Sentence {
            range: run[0].range().cover(run[run.len() - 1].range()).into(),
            conditions: run.len(),
        })
        .collect()
}

/// Whether it compares or joins values. `done` and `read-only` are expressions only by accident.
fn is_formula(condition: Element<'_>, text: &str) -> bool {
    let Element::Node(node) = condition else { return false };
    let operator = super::code(node).nth(1).filter(|_| node.kind() == Kind::Binary);
    operator.is_some_and(|operator| text[operator.range()].contains(['=', '<', '>', '&', '|']))
}
