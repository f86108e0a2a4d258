//! The variants of a type, and expressions that make one.

use brief_policy::Value;
use brief_syntax::Token;
use brief_syntax::ast::{self, Argument, Expr};
use smol_str::SmolStr;

use super::{Checker, Known};
use crate::Diagnostic;
use crate::language::scope::{Scope, Shape};
use crate::language::symbols::Context;
use crate::language::types::{Body, Named, Type};
use crate::registry::types::UNKNOWN_VARIANT;
use crate::wording::{closest, count, list};

/// The variants of a sealed type, a `Result` or an optional type.
pub enum Variants<'t> {
    Sealed(&'t Named, &'t crate::language::NameMap<Vec<Type>>),
    Result(&'t [Type; 2]),
    Optional(&'t Type),
}

impl<'t> Variants<'t> {
    pub fn of(scope: &'t Scope, ty: &'t Type) -> Option<Variants<'t>> {
        match scope.shape(ty) {
            Shape::Defined(named, Body::Sealed(variants)) => {
                Some(Variants::Sealed(named, variants))
            }
            Shape::Builtin(Type::Result(parts)) => Some(Variants::Result(parts)),
            Shape::Builtin(Type::Optional(inner)) => Some(Variants::Optional(inner)),
            _ => None,
        }
    }

    pub fn names(&self) -> Box<dyn Iterator<Item = &'t str> + 't> {
        match *self {
            Variants::Sealed(_, variants) => Box::new(variants.keys().map(SmolStr::as_str)),
            Variants::Result(_) => Box::new(["Ok", "Err"].into_iter()),
            Variants::Optional(_) => Box::new(["Some", "None"].into_iter()),
        }
    }

    pub fn payload(&self, variant: &str) -> Option<Vec<Type>> {
        match (self, variant) {
            (Variants::Sealed(named, variants), _) => Some(
                variants.get(variant)?.iter().map(|ty| ty.substitute(&named.arguments)).collect(),
            ),
            (Variants::Result([ty, _]), "Ok") | (Variants::Result([_, ty]), "Err") => {
                Some(vec![ty.clone()])
            }
            (Variants::Optional(ty), "Some") => Some(vec![Type::clone(ty)]),
            (Variants::Optional(_), "None") => Some(Vec::new()),
            _ => None,
        }
    }

    pub(super) fn unknown(&self, ty: &Type, variant: Token<'_>) -> Diagnostic {
        let message = format!("`{ty}` has no variant `{}`", variant.text());
        Diagnostic::new(&UNKNOWN_VARIANT, variant.range(), message)
            .fix(format!("use {}", list(self.names(), "or")))
            .respell(closest(variant.text(), self.names()))
    }
}

pub(super) fn wrong_payload(variant: Token<'_>, declared: usize, given: usize) -> Diagnostic {
    let message = format!("`{}` holds {}, not {given}", variant.text(), count(declared, "value"));
    Diagnostic::new(&UNKNOWN_VARIANT, variant.range(), message)
        .fix("give as many as the variant holds")
}

impl<'a> Checker<'a, '_> {
    /// `Type.Variant` or `Type::Variant`, if `access` is one.
    pub(super) fn qualified_variant(
        &mut self,
        access: ast::FieldAccess<'a>,
        arguments: Option<ast::ArgList<'a>>,
        expected: &Type,
    ) -> Option<Known<'a>> {
        let Expr::Name(base) = access.expr()? else { return None };
        if self.bindings.contains(base.text()) {
            return None;
        }
        let ty = self
            .scope
            .named_type(base.text())
            .filter(|ty| Variants::of(self.scope, ty).is_some())?;
        self.note_type_name(base);
        self.variant(Some(ty), access.name()?, arguments, expected)
    }

    /// `None` if `name` is no variant at all.
    pub(super) fn variant(
        &mut self,
        qualifier: Option<Type>,
        name: Token<'a>,
        arguments: Option<ast::ArgList<'a>>,
        expected: &Type,
    ) -> Option<Known<'a>> {
        let (scope, text) = (self.scope, name.text());
        let has_it = |ty: &&Type| {
            Variants::of(scope, ty).is_some_and(|variants| variants.payload(text).is_some())
        };
        let inside_optional = match scope.shape(expected) {
            Shape::Builtin(Type::Optional(inner)) => &**inner,
            _ => expected,
        };
        let mut owners = scope.types_with_variant(text);
        let ty = match (
            qualifier,
            [inside_optional, expected].into_iter().find(has_it),
            owners.next(),
            text,
        ) {
            (Some(ty), ..) => ty,
            (_, Some(expected), ..) => expected.plain().clone(),
            (_, _, Some(owner), _) if owners.all(|other| other == owner) => {
                scope.named_type(owner)?
            }
            (_, _, Some(_), _) => Type::Unknown,
            (.., "Ok" | "Err") => Type::Result([Type::Unknown, Type::Unknown].into()),
            (.., "Some" | "None") => Type::Optional(Type::Unknown.into()),
            (.., "Unit") => return Some(Known::of(Type::Unit)),
            // Where a sealed type is wanted, a near miss is a slip rather than an input.
            _ => Variants::of(scope, inside_optional)
                .and_then(|it| closest(text, it.names()))
                .map(|_| inside_optional.clone())?,
        };
        self.note_member(&ty, name, Context::Variant);
        let variants = Variants::of(scope, &ty);
        let payload = variants.as_ref().and_then(|variants| variants.payload(text));
        let given = || arguments.into_iter().flat_map(|list| list.all::<Argument<'a>>());
        match (&variants, &payload) {
            (Some(variants), None) => self.push(variants.unknown(&ty, name)),
            (_, Some(payload))
                if payload.len() != given().count() && self.place == super::Place::Code =>
            {
                self.push(wrong_payload(name, payload.len(), given().count()));
            }
            _ => {}
        }
        let mut wanted = payload.iter().flatten();
        let values: Vec<Known<'a>> = given()
            .map(|it| self.pass(it.value, wanted.next().unwrap_or(&Type::Unknown)))
            .collect();
        let first = || values.first().map_or(Type::Unknown, |known| known.ty.clone());
        let ty = match (&variants, text) {
            (Some(Variants::Result(parts)), "Ok") => {
                Type::Result([first(), parts[1].clone()].into())
            }
            (Some(Variants::Optional(_)), "Some") => Type::Optional(first().into()),
            _ => ty.clone(),
        };
        Some(self.wrap(
            ty,
            Value::Unknown,
            values.iter().any(|known| known.slot.is_some()),
            name.range(),
        ))
    }
}
