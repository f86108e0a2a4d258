//! Typed views of a tree. Broken text leaves holes, so every part is optional.

mod declarations;
mod expressions;
mod tasks;

pub use declarations::*;
pub use expressions::*;
pub use tasks::*;

use crate::{Element, Kind, Node, Token};

pub trait View<'a>: Copy {
    fn cast(element: Element<'a>) -> Option<Self>;
}

impl<'a> View<'a> for Token<'a> {
    #[inline]
    fn cast(element: Element<'a>) -> Option<Self> {
        match element {
            Element::Token(token) => Some(token),
            Element::Node(_) => None,
        }
    }
}

impl<'a> View<'a> for Node<'a> {
    #[inline]
    fn cast(element: Element<'a>) -> Option<Self> {
        match element {
            Element::Node(node) => Some(node),
            Element::Token(_) => None,
        }
    }
}

/// What most nodes have.
impl<'a> Node<'a> {
    #[inline]
    pub fn name(self) -> Option<Token<'a>> {
        self.token(Kind::Name)
    }

    /// Empty where the name is missing.
    pub fn name_text(self) -> &'a str {
        self.name().map_or("", Token::text)
    }

    pub fn names(self) -> impl Iterator<Item = Token<'a>> + Clone + use<'a> {
        self.tokens(Kind::Name)
    }

    pub fn string(self) -> Option<Token<'a>> {
        self.token(Kind::String)
    }

    /// They come first, so the search ends at the first thing that is none.
    #[inline]
    pub fn annotations(self) -> impl Iterator<Item = Annotation<'a>> + Clone + use<'a> {
        self.children().filter(|child| !child.kind().is_trivia()).map_while(Annotation::cast)
    }
}

/// Declares a view of each kind of node, which derefs to the node.
macro_rules! views {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<'a>(pub Node<'a>);

        impl<'a> View<'a> for $name<'a> {
            #[inline]
            fn cast(element: Element<'a>) -> Option<Self> {
                Node::cast(element).filter(|node| node.kind() == Kind::$name).map($name)
            }
        }

        impl<'a> std::ops::Deref for $name<'a> {
            type Target = Node<'a>;

            #[inline]
            fn deref(&self) -> &Node<'a> {
                &self.0
            }
        }
    )*};
}
use views;

/// Declares an enum of views, which derefs to the node.
macro_rules! one_of {
    ($(#[$doc:meta])* $name:ident: $($variant:ident)|*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name<'a> {
            $($variant($variant<'a>),)*
        }

        impl<'a> View<'a> for $name<'a> {
            #[inline]
            fn cast(element: Element<'a>) -> Option<Self> {
                let node = Node::cast(element)?;
                match node.kind() {
                    $(Kind::$variant => Some($name::$variant($variant(node))),)*
                    _ => None,
                }
            }
        }

        impl<'a> std::ops::Deref for $name<'a> {
            type Target = Node<'a>;

            #[inline]
            fn deref(&self) -> &Node<'a> {
                match self {
                    $($name::$variant(view) => view,)*
                }
            }
        }
    };
}
use one_of;
