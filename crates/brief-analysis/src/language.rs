//! Rules for `.brief` and `.briefskill` files.
//!
//! A contract is cut into pieces, about one a task. Declarations and imports are gathered into a
//! `Scope` that holds no offsets, and each piece is checked against that. An edit therefore
//! rechecks its own piece, and the others only if the scope's meaning changed.

mod actions;
mod annotations;
mod body;
mod clauses;
mod contract;
mod coverage;
mod declarations;
mod draft;
mod goal;
mod imports;
mod index;
mod interface;
mod lowering;
mod modules;
mod patterns;
mod pieces;
pub mod provenance;
pub mod relevance;
mod report;
pub mod runtime;
mod scope;
pub mod semantic;
mod symbols;
mod task;
mod types;

pub use contract::tasks_of;
pub(crate) use contract::{check_contract, prepare_in_parallel, task_names};
pub(crate) use imports::interface_files;
pub(crate) use interface::check_interface;
pub use report::Task;

use brief_syntax::Token;
use ordermap::OrderMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;
use text_size::TextRange;

use crate::Diagnostic;
use crate::registry::names::DUPLICATE;

/// The order of declaration is part of its value, since arguments are given by place.
type NameMap<T> = OrderMap<SmolStr, T, FxBuildHasher>;

/// Reports the names in one list that were there before.
#[derive(Default)]
struct Seen<'a>(FxHashMap<&'a str, TextRange>);

impl<'a> Seen<'a> {
    /// Returns whether the name is new.
    fn insert(&mut self, name: Token<'a>, what: &str, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let first = *self.0.entry(name.text()).or_insert(name.range());
        if first != name.range() {
            diagnostics.push(duplicate(what, name.text(), name.range(), first));
        }
        first == name.range()
    }
}

fn duplicate(what: &str, name: &str, range: TextRange, first: TextRange) -> Diagnostic {
    Diagnostic::new(&DUPLICATE, range, format!("there is already {what} `{name}`"))
        .label(first, "the first is here")
}
