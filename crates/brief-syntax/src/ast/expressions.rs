use rowan::TextRange;

use super::{ParamList, View, views};
use crate::{Element, Kind, Node, Token};

views! {
    Perform, Await, Try, Match, Arm, ArmPattern, Call, FieldAccess, Annotated, List, Record, Paren,
    Not, Binary, ArgList,
    /// `name: value`, in a call or a record.
    NamedArg,
}

macro_rules! expr {
    ($($variant:ident)|*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Expr<'a> {
            Name(Token<'a>),
            Literal(Token<'a>),
            $($variant($variant<'a>),)*
        }

        impl<'a> View<'a> for Expr<'a> {
            #[inline]
            fn cast(element: Element<'a>) -> Option<Self> {
                match (element, element.kind()) {
                    (Element::Token(token), Kind::NameExpr) => Some(Expr::Name(token)),
                    (Element::Token(token), kind) => kind.is_literal().then_some(Expr::Literal(token)),
                    $((Element::Node(node), Kind::$variant) => Some(Expr::$variant($variant(node))),)*
                    _ => None,
                }
            }
        }

        impl Expr<'_> {
            #[inline]
            pub fn range(self) -> TextRange {
                match self {
                    Expr::Name(token) | Expr::Literal(token) => token.range(),
                    $(Expr::$variant(view) => view.range(),)*
                }
            }
        }
    };
}

expr!(
    Perform
        | Await
        | Try
        | Match
        | Call
        | FieldAccess
        | Annotated
        | List
        | Record
        | Paren
        | Not
        | Binary
);

/// An argument of a call, or a field of a record.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    /// A name, or in a record perhaps a string.
    pub name: Option<Token<'a>>,
    pub value: Expr<'a>,
}

impl<'a> View<'a> for Argument<'a> {
    #[inline]
    fn cast(element: Element<'a>) -> Option<Self> {
        match NamedArg::cast(element) {
            Some(named) => {
                let value = named.children().skip(1).find_map(Expr::cast)?;
                Some(Argument { name: named.first(), value })
            }
            None => Some(Argument { name: None, value: Expr::cast(element)? }),
        }
    }
}

impl<'a> Perform<'a> {
    /// The skill, the function and the arguments.
    #[inline]
    pub fn parts(self) -> Option<(Token<'a>, Token<'a>, ArgList<'a>)> {
        let mut children = self.children();
        let mut name =
            || children.find_map(|child| Token::cast(child).filter(|it| it.kind() == Kind::Name));
        Some((name()?, name()?, children.find_map(ArgList::cast)?))
    }
}

impl<'a> ArmPattern<'a> {
    pub fn literal(self) -> Option<Token<'a>> {
        self.first::<Token<'a>>().filter(|token| token.kind().is_literal())
    }

    /// The variant, or `_`.
    pub fn variant(self) -> Option<Token<'a>> {
        self.names().last()
    }

    /// The `Type` of `Type::Variant`.
    pub fn qualifier(self) -> Option<Token<'a>> {
        self.names().nth(1).and(self.name())
    }

    pub fn bindings(self) -> Option<ParamList<'a>> {
        self.first()
    }
}

impl<'a> Binary<'a> {
    pub fn operator(self) -> Option<Token<'a>> {
        self.children().skip(1).filter_map(Token::cast).find(|token| !token.kind().is_trivia())
    }
}
