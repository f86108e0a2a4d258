//! Cursors over a green tree: a reference and an offset.
//!
//! Unlike rowan's red nodes they allocate nothing and can cross threads. They have no parent
//! pointer, so walks go from the top.

use std::borrow::Cow;
use std::fmt;

use rowan::{GreenNodeData, GreenTokenData, NodeOrToken, TextRange, TextSize};

use crate::ast::View;
use crate::{Kind, strings};

#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    green: &'a GreenNodeData,
    start: TextSize,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    green: &'a GreenTokenData,
    start: TextSize,
}

#[derive(Clone, Copy, Debug)]
pub enum Element<'a> {
    Node(Node<'a>),
    Token(Token<'a>),
}

impl<'a> Node<'a> {
    pub(crate) fn root(green: &'a GreenNodeData, start: TextSize) -> Node<'a> {
        Node { green, start }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.green.kind().into()
    }

    #[inline]
    pub fn range(self) -> TextRange {
        TextRange::at(self.start, self.green.text_len())
    }

    #[inline]
    pub fn children(self) -> impl Iterator<Item = Element<'a>> + Clone + use<'a> {
        let mut next = self.start;
        self.green.children().map(move |child| {
            let start = next;
            match child {
                NodeOrToken::Node(green) => {
                    next += green.text_len();
                    Element::Node(Node { green, start })
                }
                NodeOrToken::Token(green) => {
                    next += green.text_len();
                    Element::Token(Token { green, start })
                }
            }
        })
    }

    /// The children that can be viewed as a `T`.
    #[inline]
    pub fn all<T: View<'a>>(self) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        self.children().filter_map(T::cast)
    }

    #[inline]
    pub fn first<T: View<'a>>(self) -> Option<T> {
        self.all().next()
    }

    #[inline]
    pub fn tokens(self, kind: Kind) -> impl Iterator<Item = Token<'a>> + Clone + use<'a> {
        self.all::<Token<'a>>().filter(move |token| token.kind() == kind)
    }

    #[inline]
    pub fn token(self, kind: Kind) -> Option<Token<'a>> {
        self.tokens(kind).next()
    }

    /// The first token that is a direct child; for most nodes, their keyword.
    pub fn keyword_range(self) -> TextRange {
        self.first::<Token<'a>>().map_or(self.range(), Token::range)
    }
}

/// Prints the node's text.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.green.children().try_for_each(|child| match child {
            NodeOrToken::Node(green) => Node { green, ..*self }.fmt(f),
            NodeOrToken::Token(green) => f.write_str(green.text()),
        })
    }
}

impl<'a> Token<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        self.green.kind().into()
    }

    #[inline]
    pub fn range(self) -> TextRange {
        TextRange::at(self.start, self.green.text_len())
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.green.text()
    }

    /// What a string means; any other token's text.
    pub fn value(self) -> Cow<'a, str> {
        if self.kind() == Kind::String { strings::unquote(self.text()) } else { self.text().into() }
    }
}

impl Element<'_> {
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Element::Node(node) => node.kind(),
            Element::Token(token) => token.kind(),
        }
    }

    #[inline]
    pub fn range(self) -> TextRange {
        match self {
            Element::Node(node) => node.range(),
            Element::Token(token) => token.range(),
        }
    }
}
