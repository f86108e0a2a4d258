//! What an editor needs beyond diagnostics: trees, scopes, and what each name refers to. All of it
//! works on broken text, and comes from the same code that checks.

use brief_db::{Db, File};
use brief_syntax::Node;
use text_size::TextSize;

pub use super::annotations::{literal, source_of};
pub use super::body::Variants;
pub use super::draft::Draft;
pub use super::imports::{find_interface, import_edit, possible_skills};
pub use super::index::{Declared, Index, declared_functions, index_of, skill_home};
pub use super::interface::parse_interface;
pub use super::lowering::BUILTIN_TYPES;
pub use super::patterns::element_type;
use super::pieces::{parse_piece, pieces_of};
use super::report::{Task, check_piece};
pub use super::scope::{Scope, Shape, Skill, scope_of};
pub use super::symbols::{Context, Occurrence, Symbol, SymbolKind};
pub use super::types::{Body, Definition, Function, Linearity, Module, Named, Refined, Type};

/// The roots of a file's pieces, in order, with ranges in the whole text.
pub fn trees_of(db: &dyn Db, file: File) -> impl Iterator<Item = Node<'_>> {
    pieces_of(db, file)
        .iter()
        .map(move |placed| parse_piece(db, placed.piece).root_at(placed.offset))
}

/// With the offset from which the ranges in its policy count.
pub fn find_task<'db>(db: &'db dyn Db, file: File, name: &str) -> Option<(TextSize, &'db Task)> {
    pieces_of(db, file).iter().find_map(|placed| {
        Some((
            placed.offset,
            check_piece(db, placed.piece).tasks.iter().find(|task| task.name == name)?,
        ))
    })
}
