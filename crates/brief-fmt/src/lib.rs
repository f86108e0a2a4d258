//! The formatter: text in, text out. Nothing here runs a query or touches a file.

mod diff;
mod document;
mod markdown;
mod printer;
mod source;

use brief_db::{FileKind, line_end};
use brief_syntax::{Dialect, Parse};
pub use diff::{changes, diff};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Contract,
    Interface,
    /// Only its contract blocks are formatted.
    Markdown,
}

impl Language {
    /// A file of no known kind is a contract, as it is to the checker.
    pub fn of(kind: Option<FileKind>) -> Option<Language> {
        match kind {
            Some(FileKind::Contract) | None => Some(Language::Contract),
            Some(FileKind::Interface) => Some(Language::Interface),
            Some(FileKind::Spec | FileKind::Markdown) => Some(Language::Markdown),
            Some(FileKind::Manifest) => None,
        }
    }
}

/// `None` when the text has syntax errors, and so must be left alone.
pub fn format(text: &str, language: Language) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut formatted = match language {
        Language::Contract => source::format(body, Dialect::Contract),
        Language::Interface => source::format(body, Dialect::Interface),
        Language::Markdown => markdown::format(body),
    }?;
    formatted.insert_str(0, &text[..text.len() - body.len()]);
    Some(formatted)
}

/// Like `format`, for an interface that has been parsed already. Its lines end with line feeds.
pub fn format_interface(text: &str, parsed: &Parse) -> Option<String> {
    source::format_tree(parsed, text, Dialect::Interface, "\n")
}
