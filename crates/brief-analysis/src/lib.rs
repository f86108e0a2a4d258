//! Names, types, links between files, and the rules for every kind of file.
//!
//! Speaks in byte ranges. Nothing here reads the disk or knows an LSP type.

mod check;
mod diagnostic;
mod language;
pub mod markdown;
pub mod registry;
mod wording;

pub use check::check_file;
pub use diagnostic::{Diagnostic, Edit, Label};
pub use registry::{Rule, Severity};
