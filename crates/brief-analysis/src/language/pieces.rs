//! The pieces of a file, and their syntax trees.

use brief_db::{Db, File, FileKind};
use brief_syntax::{Dialect, Parse, SyntaxError};
use text_size::{TextRange, TextSize};

use crate::Diagnostic;
use crate::registry::files::{BAD_TEXT, SYNTAX};

/// Known by its text, so it stays the same piece wherever an edit moves it.
#[salsa::tracked]
pub(super) struct Piece<'db> {
    #[returns(copy)]
    pub(super) file: File,
    #[returns(copy)]
    pub(super) dialect: Dialect,
    #[returns(deref)]
    pub(super) text: Box<str>,
}

#[derive(Clone, Copy, PartialEq, Eq, salsa::SalsaValue)]
pub(super) struct Placed<'db> {
    pub(super) offset: TextSize,
    pub(super) piece: Piece<'db>,
}

#[salsa::tracked(returns(deref))]
pub(super) fn pieces_of(db: &dyn Db, file: File) -> Vec<Placed<'_>> {
    let text = file.text(db);
    let (dialect, ranges) = match file.kind(db) {
        Some(FileKind::Interface) => {
            (Dialect::Interface, vec![TextRange::up_to(TextSize::of(text))])
        }
        _ => (Dialect::Contract, brief_syntax::split(text)),
    };
    let place = |range: TextRange| Placed {
        offset: range.start(),
        piece: Piece::new(db, file, dialect, text[range].into()),
    };
    ranges.into_iter().map(place).collect()
}

#[salsa::tracked(no_eq)]
pub(super) fn parse_piece<'db>(db: &'db dyn Db, piece: Piece<'db>) -> Parse {
    brief_syntax::parse(piece.text(db), piece.dialect(db))
}

pub(super) fn syntax_diagnostic(error: &SyntaxError) -> Diagnostic {
    let rule = if error.lexical { &BAD_TEXT } else { &SYNTAX };
    let mut diagnostic = Diagnostic::new(rule, error.range, error.message.clone());
    if let Some(fix) = &error.fix {
        diagnostic = diagnostic.fix(fix.clone());
    }
    if let Some(text) = error.replacement {
        diagnostic = diagnostic.replace(error.range, text);
    }
    if let Some(opener) = error.opener {
        diagnostic = diagnostic.label(opener, "opened here");
    }
    diagnostic
}
