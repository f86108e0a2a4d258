//! Finding one's way in a tree from an offset.

use brief_analysis::semantic::{Draft, Function, Scope, trees_of};
use brief_db::{Db, File};
use brief_syntax::{Element, Kind, Node, Token, ast};
use text_size::{TextRange, TextSize};

/// Stands in for what is about to be typed. It is too far from any keyword to be taken for a slip.
pub(crate) const STAND_IN: &str = "zzzzzzzzzzzzzz";

/// A token and the nodes around it, the innermost last.
pub(crate) struct Path<'a> {
    pub(crate) nodes: Vec<Node<'a>>,
    pub(crate) token: Token<'a>,
}

impl<'a> Path<'a> {
    /// To the token that holds the byte at `offset`.
    pub(crate) fn in_tree(root: Node<'a>, offset: TextSize) -> Option<Path<'a>> {
        let mut nodes = vec![root];
        loop {
            match nodes.last()?.children().find(|child| child.range().contains(offset))? {
                Element::Node(node) => nodes.push(node),
                Element::Token(token) => return Some(Path { nodes, token }),
            }
        }
    }

    pub(crate) fn in_file(db: &'a dyn Db, file: File, offset: TextSize) -> Option<Path<'a>> {
        Path::in_tree(trees_of(db, file).find(|root| root.range().contains(offset))?, offset)
    }

    pub(crate) fn parent(&self) -> Node<'a> {
        self.nodes[self.nodes.len() - 1]
    }

    /// The kind of the node `steps` above the parent.
    pub(crate) fn kind_above(&self, steps: usize) -> Option<Kind> {
        self.nodes.iter().rev().nth(steps).map(|node| node.kind())
    }

    pub(crate) fn nearest(&self, kind: Kind) -> Option<Node<'a>> {
        self.nodes.iter().rfind(|node| node.kind() == kind).copied()
    }

    /// What comes before the token in `node`, the nearest last, without trivia.
    pub(crate) fn before_in(&self, node: Node<'a>) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let start = self.token.range().start();
        node.children()
            .take_while(move |child| child.range().end() <= start)
            .filter(|child| !child.kind().is_trivia())
    }

    pub(crate) fn previous_kind(&self) -> Option<Kind> {
        self.before_in(self.parent()).last().map(Element::kind)
    }
}

/// The name that `offset` is in or next to, which may be empty.
pub(crate) fn word_at(text: &str, offset: TextSize) -> TextRange {
    let is_word = |char: char| char.is_ascii_alphanumeric() || matches!(char, '_' | '-');
    let (before, after) = text.split_at(offset.into());
    let length = |whole: &str, rest: &str| TextSize::of(whole) - TextSize::of(rest);
    TextRange::new(
        offset - length(before, before.trim_end_matches(is_word)),
        offset + length(after, after.trim_start_matches(is_word)),
    )
}

/// The tree as it would be if the word at `offset` went on, and where that word now ends.
pub(crate) fn draft_at(
    db: &dyn Db,
    file: File,
    offset: TextSize,
    suffix: &str,
) -> (Draft, TextSize) {
    let end = word_at(file.text(db), offset).end();
    (Draft::new(db, file, end, &format!("{STAND_IN}{suffix}")), end)
}

/// The function that a `perform` or a pattern names, with its skill's name and its own.
pub(crate) fn callee<'a>(
    scope: &'a Scope,
    call: Node<'a>,
) -> Option<(&'a str, &'a str, &'a Function)> {
    let mut names = call.names().map(Token::text);
    let (skill, name) = (names.next()?, names.next()?);
    Some((skill, name, scope.skills.get(skill)?.function(name)?))
}

/// The skills that a task uses, with groups expanded; outside a task, all that are imported.
pub(crate) fn usable_skills(scope: &Scope, task: Option<Node<'_>>) -> Vec<String> {
    let mut skills = Vec::new();
    for name in
        task.and_then(Node::first::<ast::Uses<'_>>).into_iter().flat_map(|uses| uses.names())
    {
        scope.expand(name.text(), &mut skills);
    }
    if skills.is_empty() {
        skills.extend(scope.skills.keys().cloned());
    }
    skills.iter().map(ToString::to_string).collect()
}

/// Calls `visit` on each element of `file` that touches `range`, with its parent, parents first.
pub(crate) fn walk<'a>(
    db: &'a dyn Db,
    file: File,
    range: TextRange,
    mut visit: impl FnMut(Node<'a>, Element<'a>),
) {
    for root in trees_of(db, file).filter(|root| root.range().intersect(range).is_some()) {
        walk_in(root, range, &mut visit);
    }
}

fn walk_in<'a>(node: Node<'a>, range: TextRange, visit: &mut impl FnMut(Node<'a>, Element<'a>)) {
    for child in node.children().filter(|child| child.range().intersect(range).is_some()) {
        visit(node, child);
        if let Element::Node(inner) = child {
            walk_in(inner, range, visit);
        }
    }
}
