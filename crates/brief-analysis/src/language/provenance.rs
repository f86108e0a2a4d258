//! The line by which an interface names the README that it was written from.

use std::borrow::Cow;

use brief_db::{Content, Db, File, FileKind, digest};
use brief_syntax::{Kind, Token};
use text_size::TextRange;

use super::interface::parse_interface;
use crate::Diagnostic;
use crate::registry::names::STALE_INTERFACE;
use crate::wording::clip;

const LABEL: &str = "// Source: ";
const HASH_LABEL: &str = " (sha256: ";

pub struct Provenance<'db> {
    /// Beside the interface. It may not exist.
    pub source: File,
    hash: Option<&'db str>,
    range: TextRange,
}

/// `name` is that of the file that holds `text`.
pub fn source_line(name: &str, text: &str) -> String {
    format!("{LABEL}{name}{HASH_LABEL}{})\n", hash(&with_line_feeds(text)))
}

fn hash(text: &str) -> String {
    digest(text).replace("sha256:", "")
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

impl<'db> Provenance<'db> {
    pub fn of(db: &'db dyn Db, interface: File) -> Option<Provenance<'db>> {
        let read = |comment: Token<'db>| {
            let rest = comment.text().strip_prefix(LABEL)?.trim_end();
            let hashed = rest.strip_suffix(')').and_then(|it| it.rsplit_once(HASH_LABEL));
            let (path, hash) = hashed.map_or((rest, None), |(path, hash)| (path, Some(hash)));
            // Older headers spell the path from wherever their writer happened to be run.
            let path = interface.folder(db).join(path.rsplit(['/', '\\']).next()?);
            let is_markdown = FileKind::of(&path) == Some(FileKind::Markdown);
            is_markdown.then(|| Provenance { source: db.file(&path), hash, range: comment.range() })
        };
        parse_interface(db, interface).root().tokens(Kind::Comment).find_map(read)
    }

    /// Whether the source is as it was. `None` without a hash, or without a source to read.
    pub fn is_current(&self, db: &dyn Db) -> Option<bool> {
        let recorded = self.hash?;
        let (Content::Text(text) | Content::Garbled(text)) = self.source.content(db) else {
            return None;
        };
        let is_recorded = |text: &str| hash(text).eq_ignore_ascii_case(recorded);
        let plain = with_line_feeds(text);
        // Older headers hash the very bytes, as they were on their writer's machine.
        let was_saved_as =
            |text: &str| is_recorded(text) || is_recorded(&format!("\u{feff}{text}"));
        Some(
            was_saved_as(&plain)
                || was_saved_as(&plain.replace('\n', "\r\n"))
                || was_saved_as(text),
        )
    }
}

pub(super) fn check_provenance(db: &dyn Db, interface: File) -> Option<Diagnostic> {
    let provenance = Provenance::of(db, interface).filter(|it| it.is_current(db) == Some(false))?;
    let name = provenance.source.path(db).file_name()?.to_string_lossy();
    let message = format!("`{}` has changed since this interface was written from it", clip(&name));
    Some(Diagnostic::new(&STALE_INTERFACE, provenance.range, message))
}
