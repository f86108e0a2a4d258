//! Names, types, links between files, and the rules for every kind of file.
//!
//! Speaks in byte ranges. Nothing here reads the disk or knows an LSP type.

mod batch;
mod check;
mod diagnostic;
mod language;
pub mod markdown;

pub mod registry;
pub mod secrets;
mod wording;

pub use batch::{Checked, check_files, is_contract, load_in_parallel};
pub use brief_db::STACK_BYTES;
pub use check::{check_file, check_settings, is_plain_markdown, unreadable};
pub use diagnostic::{Diagnostic, Edit, Label};
pub use language::{Task, provenance, relevance, runtime, semantic, tasks_of};
pub use registry::{Rule, Severity};
pub use wording::{clip, closest, count, list};
