//! The document: text, the places where a line may end, and groups whose places break together.
//!
//! It is a flat list, and each group is measured as it is built, so the printer never looks ahead.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// With its width.
    Text(&'a str, u32),
    /// Text with line ends of its own, and the width of its last line.
    Lines(&'a str, u32),
    /// A comment after code. It never makes the code wrap.
    Remark(&'a str),
    Spaces(u32),
    SpacesIfBroken(u32),
    /// A new line if the group is broken, and otherwise that many spaces.
    Break(Indent, u32),
    BlankLine,
    /// Starts a group that needs so many columns to stay on its line, counting what follows it up
    /// to the next break.
    Begin(u32),
    End,
}

/// Where a new line starts, measured from the line on which its group began.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Indent {
    Outer,
    Inner,
    /// The rest of a member that a comment has cut in two.
    Hanging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wrap {
    Readily,
    /// Only if breaking what stands before it on the line is not enough.
    Reluctantly,
}

#[derive(Clone, Copy)]
struct Group {
    part: usize,
    start: u32,
    wrap: Wrap,
    must_break: bool,
}

#[derive(Default)]
pub(crate) struct Document<'a> {
    parts: Vec<Part<'a>>,
    /// Of all the parts, were they on one line.
    width: u32,
    open: Vec<Group>,
    /// Groups that have ended since the last break.
    unmeasured: Vec<Group>,
}

impl<'a> Document<'a> {
    pub(crate) fn width(&self) -> u32 {
        self.width
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Keywords, marks, names and numbers, which are all ASCII.
    pub(crate) fn word(&mut self, word: &'a str) {
        self.width += word.len() as u32;
        self.parts.push(Part::Text(word, word.len() as u32));
    }

    /// Any text, which is printed byte for byte.
    pub(crate) fn text(&mut self, text: &'a str) {
        let mut lines = text.split(['\n', '\r']).map(|line| line.width() as u32);
        let first = lines.next().unwrap_or_default();
        self.width += first;
        match lines.next_back() {
            None => self.parts.push(Part::Text(text, first)),
            Some(last) => {
                self.break_group();
                self.measure();
                self.parts.push(Part::Lines(text, last));
            }
        }
    }

    pub(crate) fn remark(&mut self, comment: &'a str) {
        self.parts.push(Part::Remark(comment));
    }

    pub(crate) fn spaces(&mut self, count: u32) {
        self.width += count;
        self.parts.push(Part::Spaces(count));
    }

    pub(crate) fn spaces_if_broken(&mut self, count: u32) {
        self.parts.push(Part::SpacesIfBroken(count));
    }

    pub(crate) fn soft_break(&mut self, indent: Indent, spaces: u32) {
        if self.open.last().is_none_or(|group| group.wrap == Wrap::Readily) {
            self.measure();
        }
        self.width += spaces;
        self.parts.push(Part::Break(indent, spaces));
    }

    pub(crate) fn hard_break(&mut self, indent: Indent, after_blank_line: bool) {
        self.break_group();
        self.measure();
        self.parts.extend(after_blank_line.then_some(Part::BlankLine));
        self.parts.push(Part::Break(indent, 0));
    }

    pub(crate) fn begin(&mut self, wrap: Wrap) {
        let (part, start) = (self.parts.len(), self.width);
        self.open.push(Group { part, start, wrap, must_break: false });
        self.parts.push(Part::Begin(u32::MAX));
    }

    pub(crate) fn end(&mut self) {
        match self.open.pop() {
            Some(group) if !group.must_break => self.unmeasured.push(group),
            _ => self.break_group(),
        }
        self.parts.push(Part::End);
    }

    pub(crate) fn finish(mut self) -> Vec<Part<'a>> {
        self.measure();
        self.parts
    }

    fn break_group(&mut self) {
        if let Some(group) = self.open.last_mut() {
            group.must_break = true;
        }
    }

    fn measure(&mut self) {
        for group in self.unmeasured.drain(..) {
            self.parts[group.part] = Part::Begin(self.width - group.start);
        }
    }
}
