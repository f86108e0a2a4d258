//! What a contract holds, so that no repair passes by deleting what is wrong.

use brief_analysis::clip;
use brief_syntax::{Dialect, Element, Kind, Node, TextRange, Token, parse};
use indexmap::IndexMap;

/// How many there are of each thing, by the words that name it in a message.
#[derive(Default)]
pub(super) struct Inventory(IndexMap<String, usize>);

impl Inventory {
    /// What holds one of the `faults` may be reworded, but not removed.
    pub(super) fn of(text: &str, faults: &[TextRange]) -> Inventory {
        let mut inventory = Inventory::default();
        inventory.add(parse(text, Dialect::Contract).root(), Kind::Source, "", faults);
        inventory
    }

    /// What `text` has less of.
    pub(super) fn losses(&self, text: &str) -> Vec<String> {
        let new = Inventory::of(text, &[]).0;
        let lost =
            self.0.iter().filter(|&(thing, count)| new.get(thing).is_none_or(|it| it < count));
        lost.map(|(thing, _)| format!("it drops or changes {thing}")).collect()
    }

    fn add(&mut self, node: Node<'_>, parent: Kind, place: &str, faults: &[TextRange]) {
        let is_sound = |range: TextRange| faults.iter().all(|it| it.intersect(range).is_none());
        let name = node.name().filter(|name| is_sound(name.range())).map(Token::text);
        let words = || is_sound(node.range()).then(|| words_of(node));
        let (what, detail) = match (node.kind(), parent) {
            (Kind::Task, _) => ("a task", name.map(String::from)),
            (Kind::Step, _) => ("a step", name.map(String::from)),
            (Kind::Goal, _) => ("the goal", words()),
            (Kind::Pattern, Kind::Deny) => ("a `deny`", words()),
            (Kind::Entry, Kind::Forbids) => ("a `forbids`", words()),
            (Kind::Entry, Kind::Needs) => ("a `needs`", words()),
            (Kind::Pre | Kind::Post, _) => ("a condition", words()),
            (Kind::Annotation, _) => ("an annotation", words()),
            (Kind::Allow, _) => ("an `allow` block", None),
            (Kind::Perform, _) => ("a call", None),
            (Kind::Test, _) => ("a test", None),
            (Kind::Assert | Kind::AssertPerformed | Kind::AssertResult, _) => {
                ("an assertion", None)
            }
            (Kind::Parallel | Kind::Fallback | Kind::Retry, _) => ("a combinator", None),
            (Kind::Struct | Kind::SealedType | Kind::OpaqueType | Kind::Alias, _) => {
                ("a type", None)
            }
            _ => ("", None),
        };
        let things = detail.map(|detail| format!("{what}, `{detail}`{place}")).into_iter();
        self.count(things.chain((!what.is_empty()).then(|| what.into())));
        let inner = name.filter(|_| node.kind() == Kind::Task).map(|it| format!(", in `{it}`"));
        for child in node.children() {
            match child {
                Element::Node(child) => {
                    self.add(child, node.kind(), inner.as_deref().unwrap_or(place), faults);
                }
                Element::Token(token) if token.kind() == Kind::Comment => {
                    self.count([format!("the comment `{}`", clip(token.text().trim_end()))]);
                }
                Element::Token(_) => {}
            }
        }
    }

    fn count(&mut self, things: impl IntoIterator<Item = String>) {
        things.into_iter().for_each(|thing| *self.0.entry(thing).or_default() += 1);
    }
}

/// Its text, whatever its layout and its optional marks.
fn words_of(node: Node<'_>) -> String {
    let word = |child: Element<'_>| match (child, child.kind()) {
        (Element::Node(node), _) => words_of(node),
        (_, kind) if kind.is_trivia() => String::new(),
        (_, Kind::Comma | Kind::Semicolon) => String::new(),
        (_, Kind::Colon) => "=".into(),
        (Element::Token(token), Kind::String) => brief_syntax::quote(&token.value()),
        (Element::Token(token), _) => token.text().into(),
    };
    node.children().map(word).collect()
}
