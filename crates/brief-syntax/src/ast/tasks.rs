use super::{Expr, ParamList, View, one_of, views};
use crate::{Element, Kind, Node, Token};

views! {
    Task, Uses, Goal, Effects, Extras, Provides,
    /// `extras = ["name": "value"]`
    TextExtras,
    Needs, Forbids,
    /// One line of `needs`, `forbids` or the text form of `extras`.
    Entry,
    Allow, Deny, Pattern, PatternArg, Parallel, Fallback, Retry, Step, Pre, Post,
    /// A condition that is not an expression.
    Prose,
    Test, Mock, MockFunction, Run, Assert, AssertPerformed, AssertResult, Let, ExprStatement,
}

one_of! {
    Member: Uses | Goal | Effects | Extras | Provides | TextExtras | Needs | Forbids | Allow | Deny
        | Parallel | Fallback | Retry | Step | Test
}

one_of! {
    /// What stands in a step or a test.
    Statement: Let | ExprStatement | Pre | Post | Mock | Run | Assert | AssertPerformed | AssertResult
}

impl Entry<'_> {
    pub fn keyword(self) -> Option<Kind> {
        self.children().next().map(Element::kind)
    }
}

impl<'a> Pattern<'a> {
    pub fn skill(self) -> Option<Token<'a>> {
        self.name()
    }

    /// `None` for `*`.
    pub fn function(self) -> Option<Token<'a>> {
        self.names().nth(1)
    }
}

impl<'a> PatternArg<'a> {
    /// A literal or `*`.
    pub fn value(self) -> Option<Token<'a>> {
        self.all::<Token<'a>>()
            .find(|token| token.kind().is_literal() || token.kind() == Kind::Star)
    }
}

impl Retry<'_> {
    /// How many more times a failed step is tried.
    pub fn count(self) -> Option<u64> {
        self.token(Kind::Int)?.text().parse().ok()
    }
}

impl<'a> MockFunction<'a> {
    pub fn params(self) -> impl Iterator<Item = Token<'a>> {
        self.first::<ParamList<'a>>().into_iter().flat_map(|list| list.names())
    }
}

impl<'a> Node<'a> {
    /// The one expression of a statement, or the first operand of an expression.
    #[inline]
    pub fn expr(self) -> Option<Expr<'a>> {
        self.first()
    }
}
