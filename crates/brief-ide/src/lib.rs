//! Editor features, one a module.
//!
//! Speaks in byte ranges. Nothing here may import an LSP type.

mod completion;
mod declaration;
mod highlighting;
mod hover;
mod inlay_hints;
mod keywords;
mod markdown;
mod navigation;
mod outline;
mod ranges;
mod rename;
mod signature_help;
mod syntax;

pub use completion::{Completion, CompletionKind, Completions, complete};
pub use highlighting::{Highlight, HighlightKind, highlight};
pub use hover::{Hover, hover};
pub use inlay_hints::{InlayHint, InlayKind, inlay_hints};
pub use navigation::{Place, Reference, definition, references, references_in};
pub use outline::{Entry, EntryKind, outline, search_symbols};
pub use ranges::{Fold, folds, selection_ranges};
pub use rename::{prepare_rename, rename};
pub use signature_help::{SignatureHelp, signature_help};

use brief_db::{Db, File, FileKind};

enum Language {
    Brief,
    Markdown,
    /// The manifest, which editors complete from its schema.
    Toml,
}

fn language(db: &dyn Db, file: File) -> Language {
    match file.kind(db) {
        Some(FileKind::Spec | FileKind::Markdown) => Language::Markdown,
        Some(FileKind::Manifest) => Language::Toml,
        _ => Language::Brief,
    }
}
