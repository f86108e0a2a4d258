//! The text around the cursor as it would be with something typed there.
//!
//! Half-typed text seldom parses as what it is going to be. With a stand-in name at the cursor it
//! mostly does, and the ordinary parser and checker can then say what belongs there.

use brief_db::{Db, File};
use brief_policy::Policy;
use brief_syntax::ast::Item;
use brief_syntax::{Node, Parse};
use text_size::TextSize;

use super::index::take_notes;
use super::pieces::pieces_of;
use super::symbols::{Context, Notes};

pub struct Draft {
    file: File,
    parse: Parse,
    start: TextSize,
    cursor: TextSize,
}

impl Draft {
    pub fn new(db: &dyn Db, file: File, cursor: TextSize, typed: &str) -> Draft {
        let pieces = pieces_of(db, file);
        let placed = pieces[pieces.partition_point(|placed| placed.offset <= cursor) - 1];
        let (before, after) = placed.piece.text(db).split_at((cursor - placed.offset).into());
        let parse = brief_syntax::parse(&[before, typed, after].concat(), placed.piece.dialect(db));
        Draft { file, parse, start: placed.offset, cursor }
    }

    /// Ranges after the cursor are too late by the length of what was typed.
    pub fn root(&self) -> Node<'_> {
        self.parse.root_at(self.start)
    }

    pub fn context(&self, db: &dyn Db) -> Option<Context> {
        self.notes(db)?.context
    }

    /// The rules of the task around the cursor, whatever its steps perform.
    pub fn policy(&self, db: &dyn Db) -> Option<Policy> {
        self.notes(db)?.policy
    }

    fn notes(&self, db: &dyn Db) -> Option<Notes> {
        let item = self.root().all::<Item<'_>>().find(|item| item.range().contains(self.cursor))?;
        Some(take_notes(
            db,
            self.file,
            [item],
            Notes { cursor: Some(self.cursor), ..Notes::default() },
        ))
    }
}
