//! All that a task can see outside itself, without offsets.

use std::sync::Arc;

use brief_db::{Db, File};
use smol_str::SmolStr;

use super::NameMap;
use super::declarations::{declarations_of, module_of};
use super::imports::find_interface;
use super::lowering::{BUILTIN_TYPES, Mention, PREDECLARED_TYPES, builtin_spelt_otherwise};
use super::modules::Modules;
use super::types::{Body, Function, Module, Named, Type};
use crate::wording::{MAX_CANDIDATES, closest};
use crate::{Diagnostic, Rule};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    pub file: File,
    pub module: Arc<Module>,
    /// The imported ones.
    pub skills: NameMap<Skill>,
    modules: Modules,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skill {
    /// From an inline `effect`, or else from the interface. `None` with neither, or
    /// with an empty interface.
    pub functions: Option<Arc<NameMap<Function>>>,
    pub(super) interface: Option<(File, Arc<Module>)>,
    /// Whether a function that is not listed surely does not exist.
    pub(super) is_complete: bool,
}

#[salsa::tracked]
pub fn scope_of(db: &dyn Db, file: File) -> Scope {
    let declarations = declarations_of(db, file);
    let module = declarations.module.clone();
    let imports = declarations.imports.iter();
    let skills: NameMap<Skill> = imports
        .map(|import| (import.name.clone(), Skill::find(db, file, &module, &import.name)))
        .collect();
    let interfaces = skills.values().filter_map(|skill| skill.interface.clone());
    let modules = Modules::new([(file, module.clone())].into_iter().chain(interfaces));
    Scope { file, module, skills, modules }
}

impl Skill {
    pub fn find(db: &dyn Db, contract: File, module: &Module, name: &str) -> Skill {
        let interface =
            find_interface(db, contract, name).map(|file| (file, module_of(db, file).clone()));
        let (functions, is_complete) = match (module.inline_skills.get(name), &interface) {
            (Some(functions), _) => (Some(functions.clone()), true),
            (None, Some((_, module))) if module.is_broken || !module.functions.is_empty() => {
                (Some(module.functions.clone()), !module.is_broken)
            }
            _ => (None, false),
        };
        Skill { functions, interface, is_complete }
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.as_ref()?.get(name)
    }

    pub(super) fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().flat_map(|functions| functions.keys().map(SmolStr::as_str))
    }

    pub fn effects(&self) -> &[SmolStr] {
        self.interface.as_ref().map_or(&[], |(_, module)| &module.effects)
    }
}

/// A type with its annotations dropped and its name looked up.
pub enum Shape<'a> {
    Unknown,
    Defined(&'a Named, &'a Body),
    Builtin(&'a Type),
}

impl Scope {
    pub(super) fn skill_names(&self) -> impl Iterator<Item = &str> {
        self.skills.keys().map(SmolStr::as_str)
    }

    /// The skill or group that an unknown `name` most likely misspells. An import that found no
    /// interface is more likely the slip itself.
    pub(super) fn skill_meant(&self, name: &str) -> Option<&str> {
        if self.skills.contains_key(name) || self.module.groups.contains_key(name) {
            return None;
        }
        let found = (self.skills.iter().take(MAX_CANDIDATES))
            .filter(|(_, skill)| skill.functions.is_some())
            .map(|(name, _)| name);
        closest(name, found.chain(self.module.groups.keys()).map(SmolStr::as_str))
    }

    /// The contract's own module, then those of its interfaces.
    pub fn modules(&self) -> impl Iterator<Item = (File, &Module)> {
        self.modules.iter()
    }

    /// A contract sees the types of all its interfaces. An interface sees its own and the
    /// contract's, but not another interface's, which may use the same name for something else.
    pub(super) fn definition(&self, named: &Named) -> Option<(File, &Body)> {
        let home =
            if named.home == self.file { self.home_of_type(&named.name)? } else { named.home };
        let mut modules = [home, self.file].into_iter().filter_map(|file| self.modules.of(file));
        modules.find_map(|(file, module)| Some((file, &module.types.get(&named.name)?.body)))
    }

    pub fn shape<'a>(&'a self, mut ty: &'a Type) -> Shape<'a> {
        // A file's own aliases are already resolved; only those across files are left.
        for _ in 0..4 {
            return match ty.plain() {
                Type::Unknown | Type::Parameter(..) => Shape::Unknown,
                Type::Named(named) => match self.definition(named).map(|(_, body)| body) {
                    None => Shape::Unknown,
                    Some(Body::Alias(target)) => {
                        ty = target;
                        continue;
                    }
                    Some(body) => Shape::Defined(named, body),
                },
                builtin => Shape::Builtin(builtin),
            };
        }
        Shape::Unknown
    }

    /// The shape of a value that is there: `T` for a `T?`.
    pub fn present_shape<'a>(&'a self, ty: &'a Type) -> Shape<'a> {
        match self.shape(ty) {
            Shape::Builtin(Type::Optional(inner)) => self.shape(inner),
            shape => shape,
        }
    }

    pub fn is_result(&self, ty: &Type) -> bool {
        match self.shape(ty) {
            Shape::Builtin(ty) => matches!(ty, Type::Result(_)),
            Shape::Defined(named, _) => named.name == "Result",
            Shape::Unknown => false,
        }
    }

    /// What `?` takes out of a value of this type.
    pub fn opened(&self, ty: &Type) -> Option<Type> {
        match self.shape(ty) {
            Shape::Builtin(Type::Result(parts)) => Some(parts[0].clone()),
            Shape::Builtin(Type::Optional(inner)) => Some(Type::clone(inner)),
            Shape::Defined(named, _) if matches!(named.name.as_str(), "Result" | "Option") => {
                Some(named.arguments.first().cloned().unwrap_or(Type::Unknown))
            }
            _ => None,
        }
    }

    /// `None` if values of this type surely have no such field.
    pub fn field_type(&self, ty: &Type, name: &str) -> Option<Type> {
        match self.shape(ty) {
            Shape::Unknown => Some(Type::Unknown),
            Shape::Builtin(Type::Map(parts)) => Some(parts[1].clone()),
            Shape::Builtin(Type::Record(fields)) => {
                fields.iter().find(|(key, _)| key == name).map(|(_, ty)| ty.clone())
            }
            Shape::Defined(named, Body::Struct(fields)) => {
                Some(fields.get(name)?.substitute(&named.arguments))
            }
            _ => None,
        }
    }

    /// The fields that values of this type are known to have.
    pub fn field_names<'a>(&'a self, ty: &'a Type) -> Vec<&'a str> {
        match self.shape(ty) {
            Shape::Builtin(Type::Record(fields)) => {
                fields.iter().map(|(name, _)| name.as_str()).collect()
            }
            Shape::Defined(_, Body::Struct(fields)) => fields.keys().map(SmolStr::as_str).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a value of type `actual` may stand where `expected` is needed.
    pub fn fits(&self, actual: &Type, expected: &Type) -> bool {
        // Structs and aliases across files can refer to themselves.
        self.fits_within(actual, expected, &mut 1024)
    }

    fn fits_within(&self, actual: &Type, expected: &Type, budget: &mut u32) -> bool {
        if actual.plain() == expected.plain() || *budget == 0 {
            return true;
        }
        *budget -= 1;
        let mut fits = |actual: &Type, expected: &Type| self.fits_within(actual, expected, budget);
        match (self.shape(actual), self.shape(expected)) {
            (Shape::Unknown, _) | (_, Shape::Unknown) => true,
            (Shape::Builtin(Type::List(actual)), Shape::Builtin(Type::List(expected)))
            | (Shape::Builtin(Type::Optional(actual)), Shape::Builtin(Type::Optional(expected))) => {
                fits(actual, expected)
            }
            (_, Shape::Builtin(Type::Optional(expected))) => fits(actual, expected),
            (Shape::Builtin(Type::Map(actual)), Shape::Builtin(Type::Map(expected)))
            | (Shape::Builtin(Type::Result(actual)), Shape::Builtin(Type::Result(expected))) => {
                fits(&actual[0], &expected[0]) && fits(&actual[1], &expected[1])
            }
            (Shape::Builtin(Type::Record(fields)), Shape::Builtin(Type::Map(parts))) => {
                fields.iter().all(|(_, field)| fits(field, &parts[1]))
            }
            (
                Shape::Builtin(Type::Record(fields)),
                Shape::Defined(named, Body::Struct(declared)),
            ) => {
                let is_given = |name: &SmolStr| fields.iter().any(|(given, _)| given == name);
                declared.iter().all(|(name, ty)| ty.is_optional() || is_given(name))
                    && fields.iter().all(|(name, field)| {
                        declared
                            .get(name)
                            .is_some_and(|ty| fits(field, &ty.substitute(&named.arguments)))
                    })
            }
            (Shape::Builtin(Type::Int), Shape::Builtin(Type::Float)) => true,
            (Shape::Builtin(actual), Shape::Builtin(expected)) => actual == expected,
            // Interfaces cannot import each other, so they share a type by giving it one name.
            (Shape::Defined(actual, _), Shape::Defined(expected, _)) => {
                actual.name == expected.name
                    && actual
                        .arguments
                        .iter()
                        .zip(&expected.arguments)
                        .all(|(actual, expected)| fits(actual, expected))
            }
            _ => false,
        }
    }

    pub(super) fn home_of_type(&self, name: &str) -> Option<File> {
        let mut modules = self.modules.that_may_have(name);
        modules.find(|(_, module)| module.types.contains_key(name)).map(|(file, _)| file)
    }

    /// The struct, sealed or opaque type that the contract knows by this name.
    pub fn named_type(&self, name: &str) -> Option<Type> {
        let home = self.home_of_type(name)?;
        Some(Type::Named(Named { name: name.into(), arguments: Vec::new(), home }.into()))
    }

    /// The names of the sealed types that have this variant.
    pub fn types_with_variant<'a>(&'a self, variant: &'a str) -> impl Iterator<Item = &'a SmolStr> {
        let modules = self.modules.that_may_have(variant);
        modules.filter_map(move |(_, module)| module.variants.get(variant)).flatten()
    }

    /// Reports a type that the contract names and nothing supplies.
    pub(super) fn check_mention(
        &self,
        mention: &Mention,
        rule: &'static Rule,
    ) -> Option<Diagnostic> {
        let name = mention.name.as_str();
        let supplies = |module: &Module| {
            module.types.contains_key(name) || module.undefined_types.contains_key(name)
        };
        if self.modules.is_any_broken
            || self.modules.that_may_have(name).any(|(_, module)| supplies(module))
            || PREDECLARED_TYPES.contains(&name)
        {
            return None;
        }
        let declared = self
            .modules()
            .flat_map(|(_, module)| module.types.keys().chain(module.undefined_types.keys()));
        let known = BUILTIN_TYPES.into_iter().chain(declared.map(SmolStr::as_str));
        let meant = builtin_spelt_otherwise(name).or_else(|| closest(name, known));
        Some(Diagnostic::new(rule, mention.range, format!("unknown type `{name}`")).respell(meant))
    }

    /// Adds the skills that a name in `uses` stands for.
    pub fn expand(&self, name: &str, skills: &mut impl Extend<SmolStr>) {
        let Some(members) = self.module.groups.get(name) else {
            return skills.extend([name.into()]);
        };
        let mut visited: indexmap::IndexSet<&str, rustc_hash::FxBuildHasher> =
            members.iter().map(SmolStr::as_str).collect();
        let mut next = 0;
        while let Some(&member) = visited.get_index(next) {
            match self.module.groups.get(member) {
                Some(members) if !self.skills.contains_key(member) => {
                    visited.extend(members.iter().map(SmolStr::as_str))
                }
                _ => skills.extend([member.into()]),
            }
            next += 1;
        }
    }
}
