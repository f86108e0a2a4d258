//! Rules for the project spec and for contract blocks.

use brief_db::{Db, File};

use crate::Diagnostic;

pub(crate) fn check(_db: &dyn Db, _file: File) -> Vec<Diagnostic> {
    Vec::new()
}

/// Whether a Markdown file is any of this tool's business.
pub(crate) fn may_hold_block(text: &str) -> bool {
    text.contains("briefspec")
}
