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
use brief_syntax::{Node, ast};

pub use self::basis::{Basis, Refused};
pub use self::claims::{Claim, claims_of};
pub use self::gate::{Gate, Permit, ServerSchema, arguments_of};
pub use self::needs::{Need, NeedKind};
pub use self::once::{Budget, is_once};
pub use self::schedule::{Turn, add_reads, attempts, stages};
pub(super) use self::seal::check_lock;
pub use self::seal::{hashes_of, valid_lock};
use super::annotations::{Meaning, meaning};
use super::lowering::Lowering;

use super::scope::Scope;
use super::semantic::trees_of;
use super::types::Type;
use crate::registry::types::UNKNOWN_FUNCTION;

/// The tasks of a contract as they are written, with ranges in the whole text.
pub fn task_nodes(db: &dyn Db, file: File) -> impl Iterator<Item = ast::Task<'_>> {
    trees_of(db, file).flat_map(|root| root.all())
}

pub fn task_named<'db>(db: &'db dyn Db, file: File, name: &str) -> Option<ast::Task<'db>> {
    task_nodes(db, file).find(|task| task.name_text() == name)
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
