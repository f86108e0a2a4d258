//! What enforcing a contract needs from the checker: a task's gate, and the state of its lock.

mod basis;
mod claims;
mod fit;
mod gate;
pub mod names;
mod needs;
mod once;
mod schedule;
mod seal;
mod sources;
mod subset;

use std::borrow::Cow;

use brief_db::{Db, File};
use brief_policy::{Constraint, Pattern};
use brief_syntax::{Node, Token, ast};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub use self::basis::{Basis, Refused};
pub use self::claims::{Claim, claims_of};
pub use self::gate::{Gate, Permit, ServerSchema, arguments_of};
pub use self::needs::{Need, NeedKind};
pub use self::once::{Budget, is_once};
pub use self::schedule::{Turn, add_reads, stages};
pub(super) use self::seal::check_lock;
pub use self::seal::{hashes_of, valid_lock};
use super::annotations::{Meaning, meaning};
use super::lowering::Lowering;
use super::pieces::{parse_piece, pieces_of};
use super::scope::Scope;
use super::semantic::trees_of;
use super::types::Type;
use crate::registry::types::UNKNOWN_FUNCTION;

/// The tasks of a contract as they are written, with ranges in the whole text.
pub fn task_nodes(db: &dyn Db, file: File) -> impl Iterator<Item = ast::Task<'_>> {
    trees_of(db, file).flat_map(|root| root.all())
}

pub fn task_named<'db>(db: &'db dyn Db, file: File, name: &str) -> Option<ast::Task<'db>> {
    let placed = pieces_of(db, file)[*pieces_by_task(db, file).get(name)?];
    let mut tasks = parse_piece(db, placed.piece).root_at(placed.offset).all::<ast::Task<'db>>();
    tasks.find(|task| task.name().map(Token::text) == Some(name))
}

/// Each test of a large contract looks a task up.
#[salsa::tracked]
fn pieces_by_task(db: &dyn Db, file: File) -> FxHashMap<SmolStr, usize> {
    let names = |(piece, root): (usize, Node<'_>)| {
        let names = root.all::<ast::Task<'_>>().filter_map(|task| task.name());
        names.map(|name| (name.text().into(), piece)).collect::<Vec<_>>()
    };
    trees_of(db, file).enumerate().flat_map(names).collect()
}

/// The type of a field of `extras`, or of a `let` that states one.
pub fn type_of(scope: &Scope, owner: Node<'_>) -> Type {
    Lowering::new(scope.file, Cow::Borrowed(&scope.module.types)).type_of(owner)
}

/// The pattern of an `assert performed`.
pub fn pattern_of(scope: &Scope, node: ast::Pattern<'_>) -> Pattern {
    super::patterns::compile_pattern(scope, node, &UNKNOWN_FUNCTION, &mut Vec::new())
}

pub fn constraint_of(annotation: ast::Annotation<'_>) -> Option<Constraint> {
    match meaning(annotation, &mut Vec::new()) {
        Meaning::Constraint(constraint) => Some(constraint),
        _ => None,
    }
}
