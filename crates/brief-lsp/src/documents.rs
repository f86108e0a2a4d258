//! The text that the editor holds.

use std::path::{Path, PathBuf};

use brief_db::{ColumnUnit, File, FileKind, Lines};
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use crate::convert;

pub(crate) struct Document {
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) file: File,
    /// The database has a copy, except of text that is too large to check.
    pub(crate) text: String,
}

impl Document {
    pub(crate) fn apply(&mut self, change: TextDocumentContentChangeEvent, unit: ColumnUnit) {
        let Some(range) = change.range else { return self.text = change.text };
        let range = convert::Source { text: &self.text, lines: &Lines::new(&self.text), unit }
            .text_range(range);
        self.text.replace_range(std::ops::Range::<usize>::from(range), &change.text);
    }
}

/// Where the database keeps a document; `None` if it is none of ours. A file's name decides its
/// kind, so one that is unsaved or oddly named gets a name that fits its language.
pub(crate) fn path_for(item: &TextDocumentItem, root: &Path) -> Option<PathBuf> {
    let on_disk = convert::path_of(&item.uri);
    if on_disk.as_deref().and_then(FileKind::of).is_some() {
        return on_disk;
    }
    let extension = match item.language_id.as_str() {
        "markdown" => "md",
        language @ ("brief" | "briefskill") => language,
        _ => return None,
    };
    let unsaved =
        || root.join(item.uri.as_str().replace(|char: char| !char.is_alphanumeric(), "_"));
    Some(on_disk.unwrap_or_else(unsaved).with_added_extension(extension))
}
