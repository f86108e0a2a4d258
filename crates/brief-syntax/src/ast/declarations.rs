use super::{ArgList, Effects, Expr, Task, Test, View, one_of, views};
use crate::{Element, Kind, Node, Token};

views! {
    Import, OpaqueType, SealedType, Variant, Alias, Group, Struct, Field, Effect, Protocol,
    Interface, Function, ParamList, Param, GenericParams, TypeArgs, Type, Annotation,
    /// Text that the parser could make nothing of.
    Error,
}

one_of! {
    /// What stands at the top of a file, or in an interface.
    Item: Import | OpaqueType | SealedType | Alias | Group | Struct | Effect | Protocol | Interface
        | Function | Effects | Task | Test | Error
}

impl<'a> Node<'a> {
    /// The type parameters of a declaration.
    pub fn generics(self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        self.first::<GenericParams<'a>>().into_iter().flat_map(|list| list.names())
    }

    /// The arguments of a type or a call, or the payload of a variant.
    pub fn type_args(self) -> impl Iterator<Item = Type<'a>> + use<'a> {
        self.first::<TypeArgs<'a>>().into_iter().flat_map(|list| list.all())
    }

    /// The type of a field, a parameter, an alias, a binding or a function's result.
    pub fn ty(self) -> Option<Type<'a>> {
        self.first()
    }

    /// Each function that is a child, with the lines of the `///` comment above it.
    pub fn documented_functions(
        self,
    ) -> impl Iterator<Item = (Function<'a>, Vec<&'a str>)> + use<'a> {
        let mut lines = Vec::new();
        self.children().filter_map(move |child| match child {
            Element::Token(token) => {
                lines.extend(token.text().strip_prefix("///").map(str::trim));
                None
            }
            Element::Node(_) => {
                let lines = std::mem::take(&mut lines);
                Some((Function::cast(child)?, lines))
            }
        })
    }
}

impl<'a> Group<'a> {
    pub fn members(self) -> impl Iterator<Item = Token<'a>> {
        let inside = self.children().skip_while(|child| child.kind() != Kind::LeftBracket);
        inside.filter_map(Token::cast).filter(|token| token.kind() == Kind::Name)
    }
}

impl<'a> Function<'a> {
    pub fn params(self) -> impl Iterator<Item = Param<'a>> {
        self.first::<ParamList<'a>>().into_iter().flat_map(|list| list.all())
    }
}

impl Type<'_> {
    pub fn is_optional(self) -> bool {
        self.token(Kind::Question).is_some()
    }
}

impl<'a> Annotation<'a> {
    /// The name without its `@`.
    pub fn label(self) -> &'a str {
        self.name_text()
    }

    pub fn arguments(self) -> impl Iterator<Item = Expr<'a>> {
        self.first::<ArgList<'a>>().into_iter().flat_map(|list| list.all())
    }
}
