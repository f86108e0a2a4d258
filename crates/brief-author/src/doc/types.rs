//! A contract's own types, and those of its interfaces that a permitted call takes.

use std::fmt::Write;

use brief_analysis::semantic::{scope_of, trees_of};
use brief_db::{Db, File};
use brief_syntax::ast::{self, Item};
use brief_syntax::{Kind, Node, Token};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rights::Signatures;
use super::text::{code, one_line};

pub(super) fn write(out: &mut String, db: &dyn Db, contract: File, signatures: &Signatures<'_>) {
    let mut rows = String::new();
    let mut parameters = FxHashMap::<File, Vec<Node<'_>>>::default();
    for (home, function) in signatures.shown() {
        parameters.entry(home).or_default().extend(function.params().map(|it| *it));
    }
    for (file, _) in scope_of(db, contract).modules() {
        let mut declared = declarations(db, file);
        if file != contract {
            let mut pending = parameters.remove(&file).unwrap_or_default();
            let mut reached = FxHashSet::default();
            while let Some(node) = pending.pop() {
                pending.extend(node.all::<Node<'_>>());
                let name = node.name().filter(|_| node.kind() == Kind::Type).map(Token::text);
                pending.extend(
                    name.filter(|name| reached.insert(*name)).and_then(|name| declared.get(name)),
                );
            }
            declared.retain(|name, _| reached.contains(name));
        }
        let home = code(&file.path(db).file_name().unwrap_or_default().to_string_lossy());
        for declaration in declared.values() {
            let _ = writeln!(rows, "| {} | {home} |", code(&summary(*declaration)));
        }
    }
    if !rows.is_empty() {
        let _ = write!(out, "\n## Types\n\n| Type | From |\n|-|-|\n{rows}");
    }
}

fn declarations(db: &dyn Db, file: File) -> IndexMap<&str, Node<'_>> {
    let levels = trees_of(db, file)
        .flat_map(|root| root.all::<ast::Interface<'_>>().map(|it| *it).chain([root]));
    let types = levels.flat_map(Node::all::<Item<'_>>).filter(|item| {
        matches!(
            item,
            Item::Struct(_)
                | Item::SealedType(_)
                | Item::OpaqueType(_)
                | Item::Alias(_)
                | Item::Group(_)
                | Item::Protocol(_)
        )
    });
    types.filter_map(|item| Some((item.name()?.text(), *item))).collect()
}

/// Members that stood on lines of their own need commas on one.
fn summary(declaration: Node<'_>) -> String {
    let line = one_line(declaration);
    let members = declaration
        .all::<Node<'_>>()
        .filter(|it| matches!(it.kind(), Kind::Field | Kind::Function));
    let members: Vec<String> = members.map(one_line).collect();
    match line.split_once('{').filter(|_| !members.is_empty()) {
        Some((head, _)) => format!("{head}{{ {} }}", members.join(", ")),
        None => line,
    }
}
