//! Types and signatures. They hold no offsets, so they compare equal across edits to layout.

use std::fmt;
use std::sync::Arc;

use brief_db::File;
use brief_policy::Constraint;
use smol_str::SmolStr;

use super::NameMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Fits anywhere.
    Unknown,
    String,
    Int,
    Float,
    Bool,
    Unit,
    List(Arc<Type>),
    Optional(Arc<Type>),
    /// Key and value.
    Map(Arc<[Type; 2]>),
    /// Success and failure.
    Result(Arc<[Type; 2]>),
    /// Of a record literal that nothing gave another type.
    Record(Arc<[(SmolStr, Type)]>),
    /// The type parameter at this place in its declaration.
    Parameter(u32, Arc<str>),
    Named(Arc<Named>),
    /// Never directly inside another.
    Refined(Arc<Refined>),
}

/// A struct, a sealed or an opaque type; or, if nothing defines it, a value of unknown shape.
#[derive(Debug, PartialEq, Eq)]
pub struct Named {
    pub name: SmolStr,
    pub arguments: Vec<Type>,
    /// The file that wrote the name, where the search for its definition starts.
    pub(super) home: File,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Refined {
    pub ty: Type,
    pub constraints: Vec<Constraint>,
    pub linearity: Option<Linearity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linearity {
    /// Passed at most once, and must be used.
    Once,
    /// Passed at most once.
    Affine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub(super) parameter_count: usize,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Opaque,
    Struct(NameMap<Type>),
    Sealed(NameMap<Vec<Type>>),
    Alias(Type),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub generics: Vec<SmolStr>,
    pub parameters: NameMap<Type>,
    pub result: Type,
    /// The annotations of its parameters that need a verifier from the manifest.
    pub(super) plugin_annotations: Vec<SmolStr>,
}

/// What one file declares.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub types: NameMap<Definition>,
    /// The types that it may and does name without defining them, each with a function that does.
    /// That name is empty where there is nothing more to report.
    pub undefined_types: NameMap<SmolStr>,
    /// The variants of its sealed types, each with the types that have it.
    pub variants: NameMap<Vec<SmolStr>>,
    /// An interface's own.
    pub(super) functions: Arc<NameMap<Function>>,
    pub(super) effects: Vec<SmolStr>,
    pub inline_skills: NameMap<Arc<NameMap<Function>>>,
    pub groups: NameMap<Vec<SmolStr>>,
    pub(super) is_strict: bool,
    /// A syntax error may hide some declaration.
    pub(super) is_broken: bool,
}

impl Type {
    /// Without its annotations.
    pub fn plain(&self) -> &Type {
        match self {
            Type::Refined(refined) => &refined.ty,
            other => other,
        }
    }

    pub fn constraints(&self) -> &[Constraint] {
        match self {
            Type::Refined(refined) => &refined.constraints,
            Type::Optional(inner) => inner.constraints(),
            _ => &[],
        }
    }

    /// As it would be written, with its constraints.
    pub fn annotated(&self) -> String {
        let marker = match self {
            Type::Refined(refined) => {
                refined.linearity.map(|it| if it == Linearity::Once { "@once" } else { "@affine" })
            }
            _ => None,
        };
        let annotations = marker
            .map(String::from)
            .into_iter()
            .chain(self.constraints().iter().map(Constraint::to_string));
        annotations.chain([self.to_string()]).collect::<Vec<_>>().join(" ")
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.plain(), Type::Optional(_))
    }

    /// A result is as linear as its success.
    pub fn linearity(&self) -> Option<Linearity> {
        match self {
            Type::Refined(refined) => refined.linearity.or_else(|| refined.ty.linearity()),
            Type::Result(parts) => parts[0].linearity(),
            Type::Optional(inner) => inner.linearity(),
            _ => None,
        }
    }

    /// Stops, with `false`, as soon as `visit` returns that.
    pub(super) fn walk(&self, visit: &mut impl FnMut(&Type) -> bool) -> bool {
        visit(self)
            && match self {
                Type::List(inner) | Type::Optional(inner) => inner.walk(visit),
                Type::Map(parts) | Type::Result(parts) => parts.iter().all(|part| part.walk(visit)),
                Type::Record(fields) => fields.iter().all(|(_, field)| field.walk(visit)),
                Type::Named(named) => named.arguments.iter().all(|argument| argument.walk(visit)),
                Type::Refined(refined) => refined.ty.walk(visit),
                _ => true,
            }
    }

    /// A chain of aliases or bindings can double a type at each link. Past a size that no one
    /// writes, it is treated as unknown, which keeps every walk over a type short.
    pub(super) fn bounded(self) -> Type {
        let mut parts = 0;
        let is_small = self.walk(&mut |_| {
            parts += 1;
            parts <= 256
        });
        if is_small { self } else { Type::Unknown }
    }

    /// Puts `arguments` in place of type parameters. A missing one is unknown.
    pub fn substitute(&self, arguments: &[Type]) -> Type {
        if self.walk(&mut |part| !matches!(part, Type::Parameter(..))) {
            return self.clone();
        }
        let each = |ty: &Type| ty.substitute(arguments);
        let substituted = match self {
            Type::Parameter(index, _) => {
                arguments.get(*index as usize).cloned().unwrap_or(Type::Unknown)
            }
            Type::List(inner) => Type::List(each(inner).into()),
            Type::Optional(inner) => Type::Optional(each(inner).into()),
            Type::Map(parts) => Type::Map(parts.each_ref().map(each).into()),
            Type::Result(parts) => Type::Result(parts.each_ref().map(each).into()),
            Type::Named(named) => {
                let arguments = named.arguments.iter().map(each).collect();
                Type::Named(Named { name: named.name.clone(), arguments, home: named.home }.into())
            }
            Type::Refined(refined) => {
                each(&refined.ty).refine(refined.constraints.clone(), refined.linearity)
            }
            other => other.clone(),
        };
        substituted.bounded()
    }

    /// Fills the unknown `arguments` from a value of type `actual` that is given for this type.
    pub(super) fn infer(&self, actual: &Type, arguments: &mut [Type]) {
        match (self.plain(), actual.plain()) {
            (Type::Parameter(index, _), actual) => {
                if let Some(slot @ Type::Unknown) = arguments.get_mut(*index as usize) {
                    *slot = actual.clone();
                }
            }
            (Type::List(inner), Type::List(actual))
            | (Type::Optional(inner), Type::Optional(actual)) => {
                inner.infer(actual, arguments);
            }
            (Type::Optional(inner), actual) => inner.infer(actual, arguments),
            (Type::Map(parts), Type::Map(actual)) | (Type::Result(parts), Type::Result(actual)) => {
                parts
                    .iter()
                    .zip(actual.iter())
                    .for_each(|(part, actual)| part.infer(actual, arguments));
            }
            (Type::Named(named), Type::Named(actual)) if named.name == actual.name => {
                let pairs = named.arguments.iter().zip(&actual.arguments);
                pairs.for_each(|(part, actual)| part.infer(actual, arguments));
            }
            _ => {}
        }
    }

    pub(super) fn refine(
        self,
        mut constraints: Vec<Constraint>,
        mut linearity: Option<Linearity>,
    ) -> Type {
        if constraints.is_empty() && linearity.is_none() {
            return self;
        }
        let inherited = self.constraints().iter().filter(|it| !constraints.contains(it));
        let inherited: Vec<Constraint> = inherited.cloned().collect();
        constraints.extend(inherited);
        linearity = linearity.or(self.linearity());
        Type::Refined(Refined { ty: self.plain().clone(), constraints, linearity }.into())
    }
}

/// Without annotations.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, arguments): (&str, &[Type]) = match self {
            Type::Unknown => ("Any", &[]),
            Type::String => ("String", &[]),
            Type::Int => ("Int", &[]),
            Type::Float => ("Float", &[]),
            Type::Bool => ("Bool", &[]),
            Type::Unit => ("Unit", &[]),
            Type::List(inner) => ("List", std::slice::from_ref(inner)),
            Type::Map(parts) => ("Map", &parts[..]),
            Type::Result(parts) => {
                ("Result", &parts[..if parts[1] == Type::Unknown { 1 } else { 2 }])
            }
            Type::Parameter(_, name) => (name, &[]),
            Type::Named(named) => (&named.name, &named.arguments),
            Type::Optional(inner) => return inner.fmt(f).and_then(|()| f.write_str("?")),
            Type::Record(fields) => {
                let fields: Vec<String> =
                    fields.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
                return write!(f, "{{ {} }}", fields.join(", "));
            }
            Type::Refined(refined) => return refined.ty.fmt(f),
        };
        f.write_str(name)?;
        for (index, argument) in arguments.iter().enumerate() {
            f.write_str(if index == 0 { "<" } else { ", " })?;
            argument.fmt(f)?;
        }
        f.write_str(if arguments.is_empty() { "" } else { ">" })
    }
}

impl Function {
    /// `name(a: A, b: B?)`
    pub(super) fn signature(&self, name: &str) -> String {
        let parameters: Vec<String> =
            self.parameters.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        format!("{name}({})", parameters.join(", "))
    }
}
