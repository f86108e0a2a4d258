//! A written type to a `Type`.

use std::borrow::Cow;

use brief_db::File;
use brief_policy::{Constraint, Value};
use brief_syntax::{Token, ast};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use text_size::TextRange;

use super::NameMap;
use super::annotations::{self, Meaning, ON_TYPES};
use super::types::{Body, Definition, Named, Type};
use crate::Diagnostic;
use crate::registry::types::{MISPLACED_ANNOTATION, SHADOWED_TYPE, UNKNOWN_TYPE};
use crate::wording::count;

pub const BUILTIN_TYPES: [&str; 11] =
    ["String", "Int", "Float", "Bool", "Unit", "List", "Array", "Map", "Result", "Option", "Any"];

/// Names that need no declaration, and stand for values of unknown shape.
pub(super) const PREDECLARED_TYPES: [&str; 17] = [
    "Component",
    "Theme",
    "Color",
    "Schema",
    "Operation",
    "Mutation",
    "Handle",
    "IOError",
    "AsyncError",
    "QueryError",
    "MutationError",
    "DesignError",
    "TokenError",
    "FetchError",
    "ButtonStyle",
    "User",
    "UserProfile",
];

pub(super) struct Lowering<'a> {
    home: File,
    pub(super) types: Cow<'a, NameMap<Definition>>,
    /// Aliases are resolved when first met, so they may be declared in any order. `None` marks one
    /// that is being resolved.
    pub(super) pending_aliases: FxHashMap<&'a str, Option<ast::Alias<'a>>>,
    pub(super) generics: Vec<&'a str>,
    depth: u32,
    /// Every name that is not built in. Whether it may be undefined depends on the imports.
    pub(super) mentions: Vec<Mention>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mention {
    pub(super) name: SmolStr,
    pub(super) range: TextRange,
}

impl Mention {
    pub(super) fn of(token: Token<'_>) -> Mention {
        Mention { name: token.value().into(), range: token.range() }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn new(home: File, types: Cow<'a, NameMap<Definition>>) -> Lowering<'a> {
        Lowering {
            home,
            types,
            pending_aliases: FxHashMap::default(),
            generics: Vec::new(),
            depth: 0,
            mentions: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// Brings a declaration's type parameters into scope, after those that are there.
    pub(super) fn declare_generics(&mut self, names: impl Iterator<Item = Token<'a>>) {
        let mut seen = super::Seen::default();
        for name in names {
            let text = name.text();
            seen.insert(name, "a type parameter", &mut self.diagnostics);
            if self.types.contains_key(text)
                || BUILTIN_TYPES.contains(&text)
                || PREDECLARED_TYPES.contains(&text)
            {
                let message = format!("the type parameter `{text}` hides the type of that name");
                self.diagnostics.push(Diagnostic::new(&SHADOWED_TYPE, name.range(), message));
            }
            self.generics.push(text);
        }
    }

    /// The type of a field, a parameter or a binding, with the annotations before its name.
    pub(super) fn type_of(&mut self, owner: brief_syntax::Node<'a>) -> Type {
        let ty = owner.ty().map_or(Type::Unknown, |ty| self.lower(ty));
        self.annotate(ty, owner.annotations())
    }

    pub(super) fn lower(&mut self, node: ast::Type<'a>) -> Type {
        let Some(name) = node.name() else { return Type::Unknown };
        if node.annotations().any(|annotation| annotation.label() == "mcp") {
            return Type::Unknown;
        }
        self.depth += 1;
        let arguments = node.type_args().map(|argument| self.lower(argument)).collect();
        let mut ty = self.apply(name, arguments);
        self.depth -= 1;
        if node.is_optional() && !ty.is_optional() {
            ty = Type::Optional(ty.into());
        }
        self.annotate(ty, node.annotations())
    }

    fn apply(&mut self, name: Token<'a>, arguments: Vec<Type>) -> Type {
        let text = name.text();
        let argument = |index: usize| arguments.get(index).cloned().unwrap_or(Type::Unknown);
        let named = || {
            Type::Named(
                Named { name: text.into(), arguments: arguments.clone(), home: self.home }.into(),
            )
        };
        let (ty, most) =
            if let Some(index) = self.generics.iter().rposition(|&generic| generic == text) {
                (Type::Parameter(index as u32, text.into()), 0)
            } else if let Some(definition) = self.types.get(text) {
                self.mentions.push(Mention::of(name));
                match definition.body {
                    Body::Alias(_) => (self.resolve_alias(name), 0),
                    _ => (named(), definition.parameter_count),
                }
            } else {
                match text {
                    "String" => (Type::String, 0),
                    "Int" => (Type::Int, 0),
                    "Float" => (Type::Float, 0),
                    "Bool" => (Type::Bool, 0),
                    "Unit" => (Type::Unit, 0),
                    "Any" => (Type::Unknown, 0),
                    "List" | "Array" => (Type::List(argument(0).into()), 1),
                    "Option" => (Type::Optional(argument(0).into()), 1),
                    "Map" => (Type::Map([argument(0), argument(1)].into()), 2),
                    "Result" => (Type::Result([argument(0), argument(1)].into()), 2),
                    _ => {
                        let ty = named();
                        self.mentions.push(Mention::of(name));
                        return ty;
                    }
                }
            };
        if arguments.len() > most || (text == "Map" && most == 2 && arguments.len() == 1) {
            let message =
                format!("`{text}` takes {}, not {}", count(most, "type argument"), arguments.len());
            self.diagnostics.push(
                Diagnostic::new(&UNKNOWN_TYPE, name.range(), message).fix("correct the arguments"),
            );
        }
        ty
    }

    pub(super) fn resolve_alias(&mut self, name: Token<'a>) -> Type {
        let text = name.text();
        match self.pending_aliases.get_mut(text).map(Option::take) {
            None => {}
            Some(Some(alias)) if self.depth < brief_syntax::MAX_DEPTH => {
                let generics = std::mem::take(&mut self.generics);
                let ty = self.type_of(*alias).bounded();
                self.generics = generics;
                self.types.to_mut()[text].body = Body::Alias(ty);
                self.pending_aliases.remove(text);
            }
            Some(_) => {
                self.pending_aliases.remove(text);
                let message =
                    format!("the alias `{text}` leads back to itself, or through too many others");
                self.diagnostics.push(
                    Diagnostic::new(&UNKNOWN_TYPE, name.range(), message)
                        .fix("make it an alias for a real type"),
                );
            }
        }
        match &self.types[text].body {
            Body::Alias(ty) => ty.clone(),
            _ => Type::Unknown,
        }
    }

    fn annotate(
        &mut self,
        ty: Type,
        annotations: impl Iterator<Item = ast::Annotation<'a>>,
    ) -> Type {
        let (mut constraints, mut linearity) = (Vec::new(), None);
        for annotation in annotations {
            match annotations::meaning(annotation, &mut self.diagnostics) {
                Meaning::Constraint(constraint) if !self.suits(&constraint, &ty) => {
                    let message = format!("`@{}` cannot apply to `{ty}`", annotation.label());
                    self.diagnostics.push(Diagnostic::new(
                        &MISPLACED_ANNOTATION,
                        annotation.range(),
                        message,
                    ));
                }
                Meaning::Constraint(constraint) => {
                    if annotations::plugin_name(&constraint).is_some() {
                        self.diagnostics
                            .extend(annotations::likely_misspelling(annotation, &ON_TYPES));
                    }
                    constraints.push(constraint);
                }
                Meaning::Linear(kind) => linearity = Some(kind),
                Meaning::Nothing => {}
            }
        }
        ty.refine(constraints, linearity)
    }

    fn suits(&self, constraint: &Constraint, ty: &Type) -> bool {
        match (constraint, ty.plain()) {
            _ if annotations::plugin_name(constraint).is_some() => true,
            (_, Type::Unknown | Type::Parameter(..)) => true,
            (_, Type::Named(named)) => !self.types.contains_key(&named.name),
            (Constraint::NonEmpty, Type::List(_) | Type::Map(_)) => true,
            (_, Type::Optional(inner) | Type::List(inner)) => self.suits(constraint, inner),
            (Constraint::Range(..), ty) => matches!(ty, Type::Int | Type::Float),
            (Constraint::OneOf(values), ty) => values.iter().all(|value| {
                let actual = type_of_value(value);
                actual == *ty || (actual == Type::Int && *ty == Type::Float)
            }),
            (_, ty) => *ty == Type::String,
        }
    }
}

pub(super) fn type_of_value(value: &Value<'_>) -> Type {
    match value {
        Value::Text(_) => Type::String,
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::Float,
        Value::Bool(_) => Type::Bool,
        _ => Type::Unknown,
    }
}

/// The built-in type that `name` is surely a slip for. `Tool` is one letter from `Bool`, so a short
/// name only counts with two letters swapped.
pub(super) fn slip_for_builtin(name: &str) -> Option<&'static str> {
    BUILTIN_TYPES.into_iter().find(|builtin| {
        let is_swap = || strsim::levenshtein(name, builtin) == 2;
        let is_dropped_or_doubled = || {
            builtin.len() > 5
                && name.len() != builtin.len()
                && name.get(..1) == builtin.get(..1)
                && !name.ends_with('s')
        };
        name.len().abs_diff(builtin.len()) <= 1
            && strsim::osa_distance(name, builtin) == 1
            && (is_swap() || is_dropped_or_doubled())
    })
}

/// The built-in type that another language spells `name`.
pub(super) fn builtin_spelt_otherwise(name: &str) -> Option<&'static str> {
    match name {
        "str" | "Str" => Some("String"),
        "Integer" | "integer" => Some("Int"),
        "Boolean" | "boolean" => Some("Bool"),
        "Number" | "number" | "Double" => Some("Float"),
        "Void" | "void" => Some("Unit"),
        _ => BUILTIN_TYPES.into_iter().find(|builtin| builtin.eq_ignore_ascii_case(name)),
    }
}
