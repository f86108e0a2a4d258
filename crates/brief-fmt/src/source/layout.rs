//! Walks a tree into a document. Every token goes through in order, whatever its node, so none can
//! be forgotten.

use brief_syntax::{Element, Kind, Node, ast};

use super::style::{self, ListStyle};
use super::writer::{Gap, Writer};
use super::{code, is_code, prose};
use crate::document::{Part, Wrap};

/// A wider pattern does not push the other arms' arrows out.
const MAX_ALIGNED_PATTERN: u32 = 40;

/// The items that `keeps` picks are copied as they are.
pub(super) fn file<'a>(
    root: Node<'a>,
    text: &'a str,
    keeps: &dyn Fn(Node<'_>) -> bool,
) -> Vec<Part<'a>> {
    let mut layout = Layout::new(text);
    for child in root.children() {
        let Element::Node(item) = child else {
            layout.writer.skip(child);
            continue;
        };
        let is_first = layout.writer.document.is_empty();
        layout.writer.gap(if is_first { Gap::Line } else { Gap::BlankLine });
        if keeps(item) { layout.copy(item) } else { layout.node(item) }
    }
    layout.writer.finish()
}

pub(super) fn item<'a>(item: Node<'a>, text: &'a str) -> Vec<Part<'a>> {
    let mut layout = Layout::new(text);
    layout.node(item);
    layout.writer.finish()
}

struct Layout<'a> {
    text: &'a str,
    writer: Writer<'a>,
}

impl<'a> Layout<'a> {
    fn new(text: &'a str) -> Layout<'a> {
        Layout { text, writer: Writer::default() }
    }

    fn copy(&mut self, node: Node<'a>) {
        self.writer.verbatim(&self.text[node.range()]);
    }

    fn element(&mut self, element: Element<'a>) {
        match element {
            Element::Node(node) => self.node(node),
            Element::Token(token) => self.writer.token(token),
        }
    }

    fn node(&mut self, node: Node<'a>) {
        match node.kind() {
            Kind::Prose => self.copy(node),
            Kind::SealedType => self.sealed_type(node),
            Kind::Binary if is_logical(operator(node)) => {
                self.writer.flush();
                self.writer.document.begin(Wrap::Readily);
                self.sequence(node, 0);
                self.writer.document.end();
            }
            Kind::Let | Kind::ExprStatement => {
                self.sequence(node, 0);
                self.writer.document.word(";");
            }
            _ => self.sequence(node, 0),
        }
    }

    /// The next child that is code. What lies before it goes to the writer.
    fn next(&mut self, children: &mut impl Iterator<Item = Element<'a>>) -> Option<Element<'a>> {
        children.find(|&child| {
            is_code(child.kind()) || {
                self.writer.skip(child);
                false
            }
        })
    }

    /// The children of `node`, with `padding` before the arrow if it is an arm.
    fn sequence(&mut self, node: Node<'a>, padding: u32) {
        let mut children = node.children();
        let mut previous = None;
        while let Some(child) = self.next(&mut children) {
            match previous.replace(child) {
                Some(_) if child.kind() == Kind::FatArrow => {
                    self.writer.gap(Gap::Spaces(1 + padding))
                }
                Some(previous) => self.writer.gap(style::between(node.kind(), previous, child)),
                None => {}
            }
            match child {
                // A chain of one operator is one group.
                Element::Node(operand)
                    if (node.kind(), operand.kind()) == (Kind::Binary, Kind::Binary)
                        && operator(node) == operator(operand) =>
                {
                    self.sequence(operand, 0)
                }
                _ => self.element(child),
            }
            if let Some(closer) = style::closer(node.kind(), child.kind()) {
                previous = self.list(node, closer, &mut children);
            }
        }
    }

    /// From after the opening bracket to the closing one, which it returns.
    fn list(
        &mut self,
        node: Node<'a>,
        closer: Kind,
        children: &mut (impl Iterator<Item = Element<'a>> + Clone),
    ) -> Option<Element<'a>> {
        let kinds = children.clone().map(Element::kind).take_while(|&kind| kind != closer);
        let mut remaining = kinds.filter(|&kind| is_code(kind)).count();
        let style = ListStyle::of(node, closer, remaining);
        let arrow_column = self.arrow_column(node);
        let mut sentences = prose::sentences(node, self.text).into_iter().peekable();
        self.writer.open(style.wrap);
        let mut previous = None;
        while remaining > 0 {
            let mut member = self.next(children)?;
            remaining -= 1;
            self.writer.gap(match previous.replace(member.kind()) {
                None => style.edge,
                // A combinator may write `step` before a name.
                Some(Kind::StepKw) => Gap::Spaces(1),
                Some(previous) => style.between(previous, member.kind()),
            });
            let sentence =
                sentences.next_if(|it| it.range.contains(&member.range().start().into()));
            match (member, sentence) {
                (_, Some(sentence)) => {
                    self.writer.verbatim(&self.text[sentence.range]);
                    for _ in 1..sentence.conditions {
                        member = children.find(|child| is_code(child.kind()))?;
                        remaining -= 1;
                    }
                }
                (Element::Node(arm), _) if arm.kind() == Kind::Arm => {
                    self.sequence(arm, self.pattern_width(arm).map_or(0, |it| arrow_column - it))
                }
                _ => self.element(member),
            }
            let needs_line_end = member.kind() == Kind::Prose && style::ends_line(children.clone());
            if remaining > 0 && style.has_commas && !needs_line_end {
                self.writer.document.word(",");
            }
        }
        let closer = self.next(children)?;
        self.writer.close(style.edge);
        self.element(closer);
        Some(closer)
    }

    fn arrow_column(&self, list: Node<'a>) -> u32 {
        let arms = (list.kind() == Kind::Match).then(|| list.all::<ast::Arm<'a>>());
        arms.into_iter().flatten().filter_map(|arm| self.pattern_width(*arm)).max().unwrap_or(0)
    }

    /// `None` for a pattern that is not aligned.
    fn pattern_width(&self, arm: Node<'a>) -> Option<u32> {
        let mut alone = Layout::new(self.text);
        alone.node(arm.first()?);
        Some(alone.writer.document.width()).filter(|&width| width <= MAX_ALIGNED_PATTERN)
    }

    /// The variants share a line or take one each. A leading `|` asks for a line each.
    fn sealed_type(&mut self, node: Node<'a>) {
        let mut children = node.children();
        let mut previous: Option<Element<'a>> = None;
        while let Some(child) = self.next(&mut children) {
            match (previous.map(Element::kind), child.kind()) {
                (Some(Kind::Equals), first) => {
                    self.writer.open(Wrap::Readily);
                    if first == Kind::Pipe {
                        self.writer.gap(Gap::Line);
                    } else {
                        self.writer.gap(Gap::Soft(1));
                        self.writer.flush();
                        self.writer.document.spaces_if_broken("| ".len() as u32);
                    }
                }
                (_, Kind::Pipe) => self.writer.gap(Gap::Soft(1)),
                _ => previous.into_iter().for_each(|previous| {
                    self.writer.gap(style::between(node.kind(), previous, child))
                }),
            }
            self.element(child);
            previous = Some(child);
        }
        self.writer.document.end();
    }
}

fn operator(binary: Node<'_>) -> Option<Kind> {
    code(binary).nth(1).map(Element::kind)
}

fn is_logical(operator: Option<Kind>) -> bool {
    matches!(operator, Some(Kind::AndAnd | Kind::PipePipe))
}
