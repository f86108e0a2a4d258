//! Lossless, error-recovering syntax trees for `.brief` and `.briefskill` files.
//!
//! Any text parses, and its tree prints back byte for byte. Knows nothing of salsa or of files.

pub mod ast;
mod builder;
mod grammar;
mod kind;
mod lexer;
mod parser;
mod split;
mod strings;
mod tree;
mod writing;

pub use kind::Kind;
pub use rowan::{TextRange, TextSize};
pub use split::split;
pub use strings::quote;
pub use tree::{Element, Node, Token};
pub use writing::{comment, pascal_case};

/// Deeper input is refused, so that nothing that walks a tree can overflow its stack.
pub const MAX_DEPTH: u32 = 256;

/// The two kinds of file share a grammar, but allow different items at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Contract,
    Interface,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parse {
    green: rowan::GreenNode,
    /// In the order of the text.
    pub errors: Vec<SyntaxError>,
    /// Where the parser stumbled, in order, whether or not it reported an error there.
    stumbles: Vec<TextSize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Whether the characters themselves are at fault, rather than their order.
    pub lexical: bool,
    pub range: TextRange,
    pub message: String,
    pub fix: Option<String>,
    /// Text to put in place of `range`, where that is sure to be the fix.
    pub replacement: Option<&'static str>,
    /// The bracket that was left open.
    pub opener: Option<TextRange>,
}

pub fn parse(text: &str, dialect: Dialect) -> Parse {
    parser::Parser::run(text, |parser| grammar::source(parser, dialect))
}

impl Parse {
    pub fn root(&self) -> Node<'_> {
        self.root_at(TextSize::new(0))
    }

    /// The tree of a piece that starts at `offset`, with ranges in the whole text.
    pub fn root_at(&self, offset: TextSize) -> Node<'_> {
        Node::root(&self.green, offset)
    }

    pub fn items(&self) -> impl Iterator<Item = ast::Item<'_>> {
        self.root().all()
    }

    /// Whether the node has a syntax error, and so may be missing any of its parts. `offset` is
    /// that of its root.
    pub fn is_broken(&self, node: Node<'_>, offset: TextSize) -> bool {
        let range = node.range() - offset;
        let first = self.stumbles.partition_point(|&at| at <= range.start());
        node.kind() == Kind::Error || self.stumbles.get(first).is_some_and(|&at| at <= range.end())
    }
}

/// Whether `text` can be written as a name.
pub fn is_name(text: &str) -> bool {
    let mut bytes = text.bytes();
    bytes.next().is_some_and(|first| first.is_ascii_alphabetic() || first == b'_')
        && bytes.all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

/// Source text without its comments, and with one space for each gap.
pub fn on_one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut has_gap = false;
    for (kind, span) in <Kind as logos::Logos>::lexer(text).spanned() {
        if kind.is_ok_and(Kind::is_trivia) {
            has_gap = !line.is_empty();
            continue;
        }
        line.extend(std::mem::take(&mut has_gap).then_some(' '));
        match &text[span] {
            token if token.as_bytes().contains(&b'\n') => {
                line += &token.replace("\r\n", "\n").replace('\n', "\\n")
            }
            token => line += token,
        }
    }
    line
}
