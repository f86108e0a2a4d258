//! Fills the gaps between tokens with what the style asks for and the comments that were there.
//!
//! A gap is written only when the next token arrives. So a separator goes before a comment that
//! ends its line, and a comment breaks only the groups that are round both of its neighbours.

use brief_syntax::{Element, Kind, Token};

use crate::document::{Document, Indent, Part, Wrap};
use crate::line_end;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Gap {
    #[default]
    None,
    Spaces(u32),
    /// One space, before a brace that is not indented if a comment sends it to the next line.
    BeforeBlock,
    /// A new line if the group is too wide, and otherwise that many spaces.
    Soft(u32),
    /// A new line, after a blank one if the source had any.
    Line,
    BlankLine,
}

struct Comment<'a> {
    text: &'a str,
    /// Line ends between it and what came before; two for any number of blank lines.
    line_ends: u8,
}

#[derive(Default)]
pub(super) struct Writer<'a> {
    pub(super) document: Document<'a>,
    gap: Gap,
    comments: Vec<Comment<'a>>,
    /// Since the last token or comment, counted as in a comment.
    line_ends: u8,
    /// No blank line follows an opening bracket.
    after_opener: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn gap(&mut self, gap: Gap) {
        self.gap = gap;
    }

    /// Takes note of white space or a comment, and drops a separator.
    pub(super) fn skip(&mut self, element: Element<'a>) {
        let Element::Token(token) = element else { return };
        let text = token.text();
        if token.kind() == Kind::Comment {
            let line_ends = std::mem::take(&mut self.line_ends);
            self.comments.push(Comment { text: text.trim_end_matches([' ', '\t']), line_ends });
        } else if let Some((_, rest)) = line_end(text).and_then(|end| text.split_once(end)) {
            self.line_ends = self.line_ends.max(1 + u8::from(line_end(rest).is_some()));
        }
    }

    pub(super) fn token(&mut self, token: Token<'a>) {
        if token.kind() == Kind::String {
            self.verbatim(token.text());
        } else {
            self.flush();
            self.document.word(token.text());
        }
    }

    pub(super) fn verbatim(&mut self, text: &'a str) {
        self.flush();
        self.document.text(text);
    }

    /// Starts a group after its opening bracket.
    pub(super) fn open(&mut self, wrap: Wrap) {
        self.document.begin(wrap);
        self.after_opener = true;
    }

    /// Ends a group before its closing bracket.
    pub(super) fn close(&mut self, gap: Gap) {
        self.gap = Gap::Line;
        match (self.write_comments(), gap) {
            (false, Gap::None) => {}
            (false, Gap::Soft(spaces)) => self.document.soft_break(Indent::Outer, spaces),
            _ => self.document.hard_break(Indent::Outer, false),
        }
        self.document.end();
        self.gap = Gap::None;
    }

    /// Writes the gap before the next token.
    pub(super) fn flush(&mut self) {
        let had_comments = self.write_comments();
        match self.gap {
            Gap::None if !had_comments => {}
            Gap::Spaces(count) if !had_comments => self.document.spaces(count),
            Gap::BeforeBlock if !had_comments => self.document.spaces(1),
            Gap::Soft(spaces) if !had_comments => self.document.soft_break(Indent::Inner, spaces),
            _ => self.new_line(self.line_ends),
        }
        (self.gap, self.line_ends, self.after_opener) = (Gap::None, 0, false);
    }

    pub(super) fn finish(mut self) -> Vec<Part<'a>> {
        self.gap = Gap::Line;
        self.write_comments();
        self.document.finish()
    }

    /// Returns whether there were any.
    fn write_comments(&mut self) -> bool {
        if self.comments.is_empty() {
            return false;
        }
        for Comment { text, line_ends } in std::mem::take(&mut self.comments) {
            if line_ends == 0 && !self.document.is_empty() {
                self.document.remark(text);
                continue;
            }
            self.new_line(line_ends);
            self.document.text(text);
            // The blank line goes above an item's comments, not between them and the item.
            if self.gap == Gap::BlankLine {
                self.gap = Gap::Line;
            }
        }
        true
    }

    fn new_line(&mut self, line_ends: u8) {
        let is_hanging = matches!(self.gap, Gap::None | Gap::Spaces(_));
        let wants_blank = self.gap == Gap::BlankLine || (line_ends > 1 && !is_hanging);
        if !self.document.is_empty() {
            let indent = if is_hanging { Indent::Hanging } else { Indent::Inner };
            self.document.hard_break(indent, wants_blank && !self.after_opener);
        }
        self.after_opener = false;
    }
}
