//! Every name in a file, with what it refers to.
//!
//! Bindings, fields and variants depend on types, so the checker notes those. The rest follow from
//! the tree and the scope.

use brief_db::{Db, File, FileKind};
use brief_syntax::ast::{self, Item};
use brief_syntax::{Kind, Node, Token};
use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use super::body::Checker;
use super::imports::find_interface;
use super::interface::{levels, parse_interface};
use super::patterns::element_type;
use super::report::Report;
use super::scope::{Scope, scope_of};
use super::semantic::trees_of;
use super::symbols::{Notes, Occurrence, Symbol, SymbolKind, name_range};
use super::task::check_task;
use super::types::Type;

#[derive(Debug, Default)]
pub struct Index {
    /// In the order of the text. In `Skill.*(name = …)`, one name may refer to several symbols.
    pub occurrences: Vec<Occurrence>,
    /// Words in text that did not parse, which may refer to anything.
    pub unread_names: Vec<(TextRange, SmolStr)>,
    /// By the range of the name, in order.
    pub binding_types: Vec<(TextRange, Type)>,
}

impl Index {
    /// A cursor just after a name is still on it.
    pub fn at(&self, offset: TextSize) -> Option<&Occurrence> {
        let first = self.occurrences.partition_point(|it| it.range.end() < offset);
        self.occurrences.get(first).filter(|it| it.range.start() <= offset)
    }

    pub fn of<'a>(&'a self, symbol: &Symbol) -> impl Iterator<Item = &'a Occurrence> {
        self.occurrences.iter().filter(move |it| it.symbol == *symbol)
    }

    pub fn type_of_binding(&self, name: TextRange) -> Option<&Type> {
        let found =
            self.binding_types.binary_search_by_key(&name.start(), |(range, _)| range.start());
        found.ok().map(|index| &self.binding_types[index].1)
    }
}

#[salsa::tracked(no_eq)]
pub fn index_of(db: &dyn Db, file: File) -> Index {
    match file.kind(db) {
        Some(FileKind::Spec) => {
            return Index {
                occurrences: crate::markdown::task_occurrences(db, file),
                ..Index::default()
            };
        }
        Some(FileKind::Markdown | FileKind::Manifest) => return Index::default(),
        _ => {}
    }
    let items = trees_of(db, file).flat_map(Node::all::<Item<'_>>);
    let Notes { occurrences, mut binding_types, .. } =
        take_notes(db, file, items, Notes::default());
    let mut walker =
        Walker { db, scope: scope_of(db, file), occurrences, unread_names: Vec::new() };
    // An interface's skill is named by its file.
    let skill = file.path(db).file_stem().unwrap_or_default().to_string_lossy();
    trees_of(db, file).for_each(|root| walker.children(root, &skill));
    let mut occurrences = walker.occurrences;
    occurrences.sort_by_key(|it| it.range.start());
    occurrences.dedup();
    occurrences.shrink_to_fit();
    binding_types.sort_by_key(|(range, _)| range.start());
    Index { occurrences, unread_names: walker.unread_names, binding_types }
}

/// Runs the checker over tasks and tests, broken or not, for its notes alone.
pub(super) fn take_notes<'a>(
    db: &'a dyn Db,
    file: File,
    items: impl IntoIterator<Item = Item<'a>>,
    mut notes: Notes,
) -> Notes {
    let scope = scope_of(db, file);
    for item in items {
        notes.container = item.name().or(item.string()).map_or("", Token::text).into();
        let mut report = Report { notes: Some(notes.into()), ..Report::default() };
        match item {
            Item::Task(task) => check_task(db, scope, task, false, &mut report),
            Item::Test(test) => Checker::new(scope, None, &mut report).test(test),
            _ => {}
        }
        notes = *report.notes.unwrap_or_default();
    }
    notes
}

/// The file that declares a skill's functions: the contract itself for an inline effect.
pub fn skill_home(db: &dyn Db, scope: &Scope, name: &str) -> Option<File> {
    match scope.skills.get(name) {
        _ if scope.module.inline_skills.contains_key(name) => Some(scope.file),
        Some(skill) => skill.interface.as_ref().map(|&(file, _)| file),
        None => find_interface(db, scope.file, name),
    }
}

pub struct Declared<'db> {
    pub skill: &'db str,
    pub home: File,
    pub node: ast::Function<'db>,
    /// The lines of its description.
    pub description: Vec<&'db str>,
}

/// Each function of a contract's skills, as it is written.
pub fn declared_functions(db: &dyn Db, contract: File) -> impl Iterator<Item = Declared<'_>> {
    let scope = scope_of(db, contract);
    let effects = trees_of(db, contract).flat_map(Node::all::<ast::Effect<'_>>);
    let inline = effects.map(move |effect| (effect.name_text(), contract, *effect));
    let imported = scope.skills.keys().flat_map(move |skill| {
        let home = skill_home(db, scope, skill).filter(|&home| home != contract);
        home.into_iter().flat_map(move |home| {
            levels(parse_interface(db, home).root()).map(move |it| (skill.as_str(), home, it))
        })
    });
    inline.chain(imported).flat_map(|(skill, home, holder)| {
        let functions = holder.documented_functions();
        functions.map(move |(node, description)| Declared { skill, home, node, description })
    })
}

struct Walker<'a> {
    db: &'a dyn Db,
    scope: &'a Scope,
    occurrences: Vec<Occurrence>,
    unread_names: Vec<(TextRange, SmolStr)>,
}

impl Walker<'_> {
    fn children(&mut self, node: Node<'_>, container: &str) {
        node.all::<Node<'_>>().for_each(|child| self.walk(child, container));
    }

    /// `container` names the nearest definition around the node.
    fn walk(&mut self, node: Node<'_>, container: &str) {
        self.references(node, container);
        let Some((kind, name)) = SymbolKind::defined_by(node.kind()).zip(node.name()) else {
            return match node.kind() {
                // Their fields are bindings, which the checker has noted.
                Kind::Extras | Kind::Provides => {
                    node.all::<Node<'_>>().for_each(|field| self.children(field, container))
                }
                _ => self.children(node, container),
            };
        };
        let text = if node.kind() == Kind::Interface { container } else { name.text() };
        let is_top_level = matches!(
            kind,
            SymbolKind::Task | SymbolKind::Skill | SymbolKind::Group | SymbolKind::Type
        );
        let symbol =
            Symbol::new(kind, self.scope.file, if is_top_level { "" } else { container }, text);
        self.occurrences.push(Occurrence {
            range: name.range(),
            symbol,
            extent: Some(node.range()),
        });
        match kind {
            SymbolKind::Function => self.children(node, &format!("{container}.{text}")),
            _ => self.children(node, text),
        }
    }

    fn references(&mut self, node: Node<'_>, container: &str) {
        let file = self.scope.file;
        match node.kind() {
            Kind::Import => node
                .string()
                .into_iter()
                .for_each(|name| self.skill(&name.value(), name_range(name))),
            Kind::Uses => node.names().for_each(|name| self.skill(name.text(), name.range())),
            Kind::Group => {
                ast::Group(node).members().for_each(|name| self.skill(name.text(), name.range()))
            }
            Kind::Type | Kind::Record => self.type_name(node.name()),
            Kind::ArmPattern => self.type_name(ast::ArmPattern(node).qualifier()),
            Kind::Parallel | Kind::Fallback | Kind::Retry => {
                node.names().for_each(|name| {
                    self.add(
                        name.range(),
                        Symbol::new(SymbolKind::Step, file, container, name.text()),
                    )
                });
            }
            Kind::Run => {
                let mut task = "";
                for (name, kind) in node.names().zip([SymbolKind::Task, SymbolKind::Step]) {
                    self.add(name.range(), Symbol::new(kind, file, task, name.text()));
                    task = name.text();
                }
            }
            Kind::Forbids => node
                .all::<ast::Entry<'_>>()
                .filter_map(|entry| entry.string())
                .for_each(|string| self.forbidden(string)),
            Kind::Error => {
                let words = node.all::<Token<'_>>().filter(|token| !token.kind().is_trivia());
                // The end of a string too, as in `"Skill.function"`.
                self.unread_names.extend(words.map(|it| {
                    (it.range(), it.value().rsplit('.').next().unwrap_or_default().into())
                }));
            }
            Kind::Perform | Kind::Pattern | Kind::Mock => self.call(node),
            _ => {}
        }
    }

    fn add(&mut self, range: TextRange, symbol: Symbol) {
        self.occurrences.push(Occurrence { range, symbol, extent: None });
    }

    fn type_name(&mut self, name: Option<Token<'_>>) {
        if let Some((name, symbol)) =
            name.and_then(|name| Some((name, Symbol::of_type(self.scope, name.text())?)))
        {
            self.add(name.range(), symbol);
        }
    }

    /// Or a group.
    fn skill(&mut self, name: &str, range: TextRange) {
        let symbol = match self.scope.module.groups.contains_key(name) {
            true => Symbol::new(SymbolKind::Group, self.scope.file, "", name),
            false => Symbol::new(
                SymbolKind::Skill,
                skill_home(self.db, self.scope, name).unwrap_or(self.scope.file),
                "",
                name,
            ),
        };
        self.add(range, symbol);
    }

    fn forbidden(&mut self, string: Token<'_>) {
        let (text, range) = (string.value(), name_range(string));
        // With an escape, the value's offsets are not the text's.
        if TextSize::of(&*text) != range.len() {
            return;
        }
        let (skill, function) = text.split_once('.').unwrap_or((&text, "*"));
        self.skill(skill, TextRange::at(range.start(), TextSize::of(skill)));
        if let Some(home) = skill_home(self.db, self.scope, skill).filter(|_| function != "*") {
            let range = TextRange::new(range.end() - TextSize::of(function), range.end());
            self.add(range, Symbol::new(SymbolKind::Function, home, skill, function));
        }
    }

    /// Whatever starts with a skill's name, and goes on to functions and their parameters.
    fn call(&mut self, node: Node<'_>) {
        let Some(skill) = node.name() else { return };
        self.skill(skill.text(), skill.range());
        let Some(home) = skill_home(self.db, self.scope, skill.text()) else { return };
        let function = node.names().nth(1);
        let mocked = node.all::<ast::MockFunction<'_>>().filter_map(|mocked| mocked.name());
        for name in function.into_iter().chain(mocked) {
            self.add(
                name.range(),
                Symbol::new(SymbolKind::Function, home, skill.text(), name.text()),
            );
        }
        let scope = self.scope;
        let Some(functions) =
            scope.skills.get(skill.text()).and_then(|skill| skill.functions.as_ref())
        else {
            return;
        };
        let named = node
            .first::<ast::ArgList<'_>>()
            .into_iter()
            .flat_map(|list| list.all::<ast::NamedArg<'_>>().map(|it| *it));
        for argument in named.chain(node.all::<ast::PatternArg<'_>>().map(|it| *it)) {
            let Some(name) = argument.name() else { continue };
            let candidates: Vec<_> = match function {
                Some(function) => functions.get_key_value(function.text()).into_iter().collect(),
                None => functions.iter().collect(),
            };
            for (function, ty) in candidates
                .into_iter()
                .filter_map(|(key, it)| Some((key, it.parameters.get(name.text())?)))
            {
                let container = format!("{}.{function}", skill.text());
                self.add(
                    name.range(),
                    Symbol::new(SymbolKind::Parameter, home, &container, name.text()),
                );
                self.fields(ty, argument.names().skip(1));
            }
        }
    }

    /// The way that a pattern takes into a parameter.
    fn fields<'t>(&mut self, ty: &Type, names: impl Iterator<Item = Token<'t>>) {
        let mut ty = ty.clone();
        for name in names {
            let holder = element_type(self.scope, &ty);
            let Some(field) = self.scope.field_type(holder, name.text()) else { return };
            if let Some(symbol) = Symbol::member(self.scope, holder, name.text()) {
                self.add(name.range(), symbol);
            }
            ty = field;
        }
    }
}
