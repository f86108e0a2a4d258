//! The things that have names, and the places where they are named.

use brief_db::File;
use brief_policy::Policy;
use brief_syntax::{Kind, Token};
use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use super::scope::{Scope, Shape};
use super::types::{Body, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Skill,
    Group,
    Function,
    Parameter,
    Type,
    Variant,
    Field,
    Task,
    Step,
    Binding,
}

impl SymbolKind {
    /// What a node of this kind gives a name to.
    pub fn defined_by(node: Kind) -> Option<SymbolKind> {
        Some(match node {
            Kind::Task => SymbolKind::Task,
            Kind::Effect | Kind::Interface => SymbolKind::Skill,
            Kind::Group => SymbolKind::Group,
            Kind::OpaqueType | Kind::SealedType | Kind::Alias | Kind::Struct | Kind::Protocol => {
                SymbolKind::Type
            }
            Kind::Function => SymbolKind::Function,
            Kind::Param => SymbolKind::Parameter,
            Kind::Variant => SymbolKind::Variant,
            Kind::Field => SymbolKind::Field,
            Kind::Step => SymbolKind::Step,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub kind: SymbolKind,
    /// Where it is defined.
    pub file: File,
    pub name: SmolStr,
    /// The skill of a function, the `Skill.function` of a parameter, the type of a variant or a
    /// field, and the task or test of a step or a binding.
    pub container: SmolStr,
    /// Where a binding is made, since a later one may take its name.
    pub(super) origin: TextSize,
}

impl Symbol {
    pub fn new(kind: SymbolKind, file: File, container: &str, name: &str) -> Symbol {
        Symbol {
            kind,
            file,
            name: name.into(),
            container: container.into(),
            origin: TextSize::new(0),
        }
    }

    /// A field or a variant of a declared type, whether or not the type has it.
    pub(super) fn member(scope: &Scope, ty: &Type, name: &str) -> Option<Symbol> {
        let (named, kind) = match scope.shape(ty) {
            Shape::Builtin(Type::Optional(inner))
                if !inner.is_optional() && matches!(scope.shape(inner), Shape::Defined(..)) =>
            {
                return Symbol::member(scope, inner, name)
                    .filter(|_| !matches!(name, "Some" | "None"));
            }
            Shape::Defined(named, Body::Struct(_)) => (named, SymbolKind::Field),
            Shape::Defined(named, Body::Sealed(_)) => (named, SymbolKind::Variant),
            _ => return None,
        };
        Some(Symbol::new(kind, scope.definition(named)?.0, &named.name, name))
    }

    pub(super) fn of_type(scope: &Scope, name: &str) -> Option<Symbol> {
        Some(Symbol::new(SymbolKind::Type, scope.home_of_type(name)?, "", name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// The name alone, even where it is a part of a string.
    pub range: TextRange,
    pub symbol: Symbol,
    /// The whole definition, if this is it.
    pub extent: Option<TextRange>,
}

/// A token's range, without the quotes of a string.
pub(super) fn name_range(token: Token<'_>) -> TextRange {
    let quote = TextSize::of('"');
    match token.text().strip_prefix('"').filter(|_| token.kind() == Kind::String) {
        Some(rest) => TextRange::at(
            token.range().start() + quote,
            TextSize::of(rest.strip_suffix('"').unwrap_or(rest)),
        ),
        None => token.range(),
    }
}

/// What may stand at the cursor, as far as it depends on types.
#[derive(Debug)]
pub enum Context {
    Value {
        expected: Type,
        bindings: Vec<(SmolStr, Type)>,
    },
    /// After a value of this type and a dot.
    Field(Type),
    /// A name in a record that is to have this type.
    Key(Type),
    /// After the name of this type.
    Variant(Type),
    /// The pattern of an arm that matches this type.
    Arm(Type),
}

/// What the checker learns on its way that only an editor needs.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// The task or test that is being checked.
    pub(super) container: SmolStr,
    pub(super) occurrences: Vec<Occurrence>,
    pub(super) binding_types: Vec<(TextRange, Type)>,
    pub(super) cursor: Option<TextSize>,
    pub(super) context: Option<Context>,
    /// Of the task that holds the cursor.
    pub(super) policy: Option<Policy>,
}
