//! The style: what stands between two neighbours, and how each kind of list is set.

use brief_syntax::{Element, Kind, Node};

use super::code;
use super::writer::Gap;
use crate::document::Wrap;

/// Between two children of `parent` that are not members of a list.
pub(super) fn between(parent: Kind, before: Element<'_>, after: Element<'_>) -> Gap {
    use Kind::*;
    match (parent, before.kind(), after.kind()) {
        (Task, Annotation, _) => Gap::Line,
        // On the annotation's line, a parenthesis would hold its arguments.
        (_, Annotation, _) if !has_arguments(before) && starts_with_parenthesis(after) => Gap::Line,
        (Task, _, Colon) => Gap::Spaces(1),
        // This lines the `=` up with that of `extras`.
        (Goal, _, Equals) => Gap::Spaces(3),
        (Binary, _, AndAnd | PipePipe) => Gap::Soft(1),
        (_, _, LeftBrace) => Gap::BeforeBlock,
        (_, At | Dot | ColonColon | Bang, _)
        | (_, _, Dot | ColonColon | Question | Colon | LeftParen)
        | (_, _, ArgList | ParamList | TypeArgs | GenericParams) => Gap::None,
        _ => Gap::Spaces(1),
    }
}

fn has_arguments(annotation: Element<'_>) -> bool {
    matches!(annotation, Element::Node(node) if code(node).any(|it| it.kind() == Kind::ArgList))
}

fn starts_with_parenthesis(element: Element<'_>) -> bool {
    match element {
        Element::Node(node) => node.children().next().is_some_and(starts_with_parenthesis),
        Element::Token(token) => token.kind() == Kind::LeftParen,
    }
}

/// The bracket that ends the list, if `token` starts one.
pub(super) fn closer(parent: Kind, token: Kind) -> Option<Kind> {
    match token {
        Kind::LeftBrace => Some(Kind::RightBrace),
        Kind::LeftBracket => Some(Kind::RightBracket),
        Kind::LeftParen => Some(Kind::RightParen),
        Kind::Less if parent != Kind::Binary => Some(Kind::Greater),
        _ => None,
    }
}

pub(super) struct ListStyle {
    /// Just inside each bracket.
    pub(super) edge: Gap,
    pub(super) has_commas: bool,
    pub(super) wrap: Wrap,
}

impl ListStyle {
    pub(super) fn of(list: Node<'_>, closer: Kind, members: usize) -> ListStyle {
        use Kind::*;
        let fitting = Gap::Soft(u32::from(closer == RightBrace));
        let inline_if_single = if members > 1 { Gap::Line } else { fitting };
        let (edge, has_commas) = match list.kind() {
            Retry if closer == RightParen => (fitting, false),
            Task | Step | Test | Mock | Match | Struct | Effect | Protocol | Interface
            | Parallel | Fallback | Retry => (Gap::Line, false),
            Needs | Forbids | Allow | Deny => (inline_if_single, false),
            Extras | Provides | TextExtras => (inline_if_single, true),
            Pre | Post if has_prose_at_line_end(list) => (Gap::Line, true),
            ArgList if members == 1 && shares_brackets(list) => (Gap::None, true),
            _ => (fitting, true),
        };
        let wrap = if closer == Greater { Wrap::Reluctantly } else { Wrap::Readily };
        ListStyle { edge: if members == 0 { Gap::None } else { edge }, has_commas, wrap }
    }

    pub(super) fn between(&self, before: Kind, after: Kind) -> Gap {
        use Kind::*;
        let stands_apart = |kind| matches!(kind, Step | Test | Parallel | Fallback | Retry);
        let is_condition = |kind| matches!(kind, Pre | Post);
        if stands_apart(before)
            || stands_apart(after)
            || (is_condition(before) && !is_condition(after))
        {
            Gap::BlankLine
        } else if self.edge == Gap::Line {
            Gap::Line
        } else {
            Gap::Soft(1)
        }
    }
}

/// As in `f({ … })`, where only the inner brackets take lines.
fn shares_brackets(arguments: Node<'_>) -> bool {
    arguments.token(Kind::Comment).is_none()
        && code(arguments).any(|it| matches!(it.kind(), Kind::Record | Kind::List | Kind::Match))
}

fn has_prose_at_line_end(conditions: Node<'_>) -> bool {
    let mut rest = conditions.children();
    while rest.any(|child| child.kind() == Kind::Prose) {
        if ends_line(rest.clone()) {
            return true;
        }
    }
    false
}

/// Whether the line ends before `rest` has a token. Prose that ends so must go on ending so, since
/// a comma or a brace after it might be read as more prose.
pub(super) fn ends_line<'a>(rest: impl Iterator<Item = Element<'a>>) -> bool {
    rest.take_while(|child| child.kind().is_trivia()).any(
        |child| matches!(child, Element::Token(token) if crate::line_end(token.text()).is_some()),
    )
}
