//! What a file declares: types, functions, groups and imports. One pass serves both kinds of file.

use std::borrow::Cow;
use std::sync::Arc;

use brief_db::{Content, Db, File};
use brief_syntax::ast::{self, Item};
use brief_syntax::{Kind, Node, Token};
use smol_str::SmolStr;
use text_size::TextSize;

use super::annotations::{ON_TYPES, plugin_name};
use super::lowering::{Lowering, Mention, builtin_spelt_otherwise, slip_for_builtin};
use super::pieces::{Placed, parse_piece, pieces_of};
use super::types::{Body, Definition, Function, Module, Type};
use super::{NameMap, Seen, interface};
use crate::Diagnostic;
use crate::registry::files::SYNTAX;
use crate::registry::names::LIKELY_MISSPELT;
use crate::registry::types::{MISPLACED_ANNOTATION, UNKNOWN_TYPE};
use crate::wording::closest;

/// The module, and the positions that it leaves out.
#[derive(Default)]
pub(super) struct Declarations {
    pub(super) module: Arc<Module>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// Each skill's name, at its string.
    pub(super) imports: Vec<Mention>,
    /// Where the last import ends.
    pub(super) imports_end: Option<TextSize>,
    pub(super) group_members: Vec<Mention>,
    pub(super) opaque_types: Vec<Mention>,
    /// Names of types that must be defined, here or by an import.
    pub(super) type_mentions: Vec<Mention>,
    pub(super) has_items: bool,
}

/// Changes only with the meaning of the file, so that a comment or a blank line wakes no one.
#[salsa::tracked]
pub(super) fn module_of(db: &dyn Db, file: File) -> Arc<Module> {
    declarations_of(db, file).module.clone()
}

#[salsa::tracked(no_eq)]
pub(super) fn declarations_of(db: &dyn Db, file: File) -> Declarations {
    let mut collector = Collector {
        lowering: Lowering::new(file, Cow::Owned(NameMap::default())),
        module: Module {
            is_broken: !matches!(file.content(db), Content::Text(_)),
            ..Module::default()
        },
        found: Declarations::default(),
    };
    let mut items = Vec::new();
    for &Placed { offset, piece } in pieces_of(db, file) {
        let parse = parse_piece(db, piece);
        let root = parse.root_at(offset);
        let mut add = |item: Item<'_>| {
            let is_broken = parse.is_broken(*item, offset);
            collector.module.is_broken |= is_broken;
            !is_broken
        };
        for item in root.all::<Item<'_>>() {
            collector.found.has_items = true;
            match item {
                Item::Task(_) | Item::Test(_) => {}
                // One broken function leaves the others of an interface usable.
                Item::Interface(interface) => {
                    add(item);
                    items.extend(interface.all().filter(|&item| add(item)));
                }
                _ if add(item) => items.push(item),
                _ => {}
            }
        }
        if file.kind(db) == Some(brief_db::FileKind::Interface) {
            collector.module.is_strict = interface::is_strict(root, &items);
        }
    }
    collector.collect(&items);
    collector.finish()
}

struct Collector<'a> {
    lowering: Lowering<'a>,
    module: Module,
    found: Declarations,
}

impl<'a> Collector<'a> {
    fn collect(&mut self, items: &[Item<'a>]) {
        let (mut types, mut skills) = (Seen::default(), Seen::default());
        let mut is_first = |item: &&Item<'a>| match (item, item.name()) {
            (Item::Function(_) | Item::Effects(_) | Item::Import(_), _) | (_, None) => true,
            (Item::Effect(_), Some(name)) => {
                skills.insert(name, "an effect", &mut self.lowering.diagnostics)
            }
            (_, Some(name)) => types.insert(name, "a type", &mut self.lowering.diagnostics),
        };
        let items: Vec<Item<'a>> = items.iter().filter(|item| is_first(item)).copied().collect();
        // Every name is known before any type is read, so declarations may come in any order.
        items.iter().for_each(|&item| self.announce(item));
        items.iter().for_each(|&item| self.define(item));
        let functions = items.iter().filter(|item| item.kind() == Kind::Function);
        self.module.functions =
            self.functions(functions.map(|item| ast::Function(**item)), Owner::Interface);
    }

    fn announce(&mut self, item: Item<'a>) {
        let Some(name) = item.name() else { return };
        let body = match item {
            Item::OpaqueType(_) | Item::Struct(_) | Item::SealedType(_) => Body::Opaque,
            Item::Alias(alias) => {
                self.lowering.pending_aliases.insert(name.text(), Some(alias));
                Body::Alias(Type::Unknown)
            }
            // Anything may follow a protocol, so a value of one has no known shape.
            Item::Protocol(_) => {
                return drop(
                    self.module.undefined_types.insert(name.text().into(), SmolStr::default()),
                );
            }
            _ => return,
        };
        let definition = Definition { parameter_count: item.generics().count(), body };
        self.lowering.types.to_mut().insert(name.text().into(), definition);
    }

    fn define(&mut self, item: Item<'a>) {
        if let (Item::Import(_), Some(name)) = (item, item.string()) {
            self.found.imports.push(Mention::of(name));
            self.found.imports_end = Some(item.range().end());
        }
        let Some(name) = item.name() else { return };
        self.lowering.generics.clear();
        if item.kind() != Kind::Function {
            self.lowering.declare_generics(item.generics());
        }
        let body = match item {
            Item::Struct(_) => Some(Body::Struct(fields(
                &mut self.lowering,
                item.all::<ast::Field<'a>>().map(|it| *it),
                "a field",
            ))),
            Item::SealedType(_) => Some(Body::Sealed(self.variants(name, *item))),
            _ => None,
        };
        if let Some(body) = body {
            self.lowering.types.to_mut()[name.text()].body = body;
        }
        match item {
            Item::OpaqueType(_) => self.found.opaque_types.push(Mention::of(name)),
            Item::Alias(alias) => self.alias(name, alias),
            Item::Effects(_) => {
                self.module.effects.extend(item.names().map(|label| label.text().into()))
            }
            Item::Group(group) => {
                self.found.group_members.extend(group.members().map(Mention::of));
                self.module.groups.insert(
                    name.text().into(),
                    group.members().map(|it| it.text().into()).collect(),
                );
            }
            Item::Effect(_) => {
                let functions = self.functions(item.all(), Owner::Effect);
                self.module.inline_skills.insert(name.text().into(), functions);
            }
            Item::Protocol(_) => drop(self.functions(item.all(), Owner::Protocol)),
            _ => {}
        }
        self.lowering.generics.clear();
    }

    fn alias(&mut self, name: Token<'a>, alias: ast::Alias<'a>) {
        self.lowering.resolve_alias(name);
        for annotation in alias.ty().into_iter().flat_map(|ty| ty.annotations()) {
            let label = annotation.label();
            // A near miss has been reported as such.
            if label != "mcp" && !ON_TYPES.contains(&label) && closest(label, ON_TYPES).is_none() {
                let message = format!("an alias cannot carry `@{label}`");
                let fix = "write the annotation on each parameter instead";
                self.lowering.diagnostics.push(
                    Diagnostic::new(&MISPLACED_ANNOTATION, annotation.range(), message).fix(fix),
                );
            }
        }
    }

    fn variants(&mut self, type_name: Token<'a>, sealed: Node<'a>) -> NameMap<Vec<Type>> {
        let (mut variants, mut seen) = (NameMap::default(), Seen::default());
        for variant in sealed.all::<ast::Variant<'a>>() {
            let payload = variant.type_args().map(|ty| self.lowering.lower(ty)).collect();
            if let Some(name) = variant.name()
                && seen.insert(name, "a variant", &mut self.lowering.diagnostics)
            {
                variants.insert(name.text().into(), payload);
                self.module
                    .variants
                    .entry(name.text().into())
                    .or_default()
                    .push(type_name.text().into());
            }
        }
        variants
    }

    fn functions(
        &mut self,
        nodes: impl Iterator<Item = ast::Function<'a>>,
        owner: Owner,
    ) -> Arc<NameMap<Function>> {
        let (mut functions, mut seen) = (NameMap::default(), Seen::default());
        for node in nodes {
            let Some(name) = node.name() else { continue };
            let function = self.function(name, node, owner);
            if seen.insert(name, "a function", &mut self.lowering.diagnostics) {
                functions.insert(name.text().into(), function);
            } else if let Some(repeated) = self.lowering.diagnostics.last_mut() {
                repeated.rule = &SYNTAX;
            }
        }
        functions.into()
    }

    fn function(&mut self, name: Token<'a>, node: ast::Function<'a>, owner: Owner) -> Function {
        let outer_generics = self.lowering.generics.len();
        self.lowering.declare_generics(node.generics());
        let first_mention = self.lowering.mentions.len();
        let parameters = fields(&mut self.lowering, node.params().map(|it| *it), "a parameter");
        let first_in_result = self.lowering.mentions.len();
        let result = node.ty().map_or(Type::Unit, |ty| self.lowering.lower(ty));
        match owner {
            Owner::Interface => self.permit_undefined(first_mention, name),
            Owner::Effect => self.permit_undefined(first_in_result, name),
            Owner::Protocol => {}
        }
        let mut plugin_annotations = Vec::new();
        for ty in parameters.values() {
            ty.walk(&mut |part| {
                plugin_annotations
                    .extend(part.constraints().iter().filter_map(plugin_name).cloned());
                true
            });
        }
        let generics = self.lowering.generics.iter().map(|&name| name.into()).collect();
        self.lowering.generics.truncate(outer_generics);
        Function { generics, parameters, result, plugin_annotations }
    }

    /// Lets the mentions from `first` on stand for values of unknown shape, slips aside.
    fn permit_undefined(&mut self, first: usize, function: Token<'a>) {
        for Mention { name, range } in &self.lowering.mentions[first..] {
            if self.lowering.types.contains_key(name) {
                continue;
            }
            let mut function = function.text();
            if let Some(meant) = slip_for_builtin(name) {
                let message = format!("unknown type `{name}`");
                self.lowering
                    .diagnostics
                    .push(Diagnostic::new(&UNKNOWN_TYPE, *range, message).respell(Some(meant)));
                function = "";
            } else if let Some(meant) = builtin_spelt_otherwise(name) {
                let message = format!("`{name}` is not `{meant}`, so its values are not checked");
                self.lowering
                    .diagnostics
                    .push(Diagnostic::new(&LIKELY_MISSPELT, *range, message).respell(Some(meant)));
            }
            self.module.undefined_types.entry(name.clone()).or_insert(function.into());
        }
    }

    fn finish(mut self) -> Declarations {
        self.module.types = self.lowering.types.into_owned();
        Declarations {
            module: self.module.into(),
            diagnostics: self.lowering.diagnostics,
            type_mentions: self.lowering.mentions,
            ..self.found
        }
    }
}

#[derive(Clone, Copy)]
enum Owner {
    Interface,
    Effect,
    Protocol,
}

/// The fields of a struct, or the parameters of a function.
fn fields<'a>(
    lowering: &mut Lowering<'a>,
    nodes: impl Iterator<Item = Node<'a>>,
    what: &str,
) -> NameMap<Type> {
    let (mut fields, mut seen) = (NameMap::default(), Seen::default());
    for node in nodes {
        let ty = lowering.type_of(node);
        if let Some(name) = node.name()
            && seen.insert(name, what, &mut lowering.diagnostics)
        {
            fields.insert(name.text().into(), ty);
        }
    }
    fields
}
