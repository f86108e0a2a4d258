//! The lines that one diagnostic shows, made safe to print.
//!
//! Long lines are cut to the part that matters, so output grows with the number of diagnostics and
//! not with their product with a line's length. Secrets and control characters are masked.

use std::ops::Range;

use brief_analysis::Diagnostic;
use brief_db::{ColumnUnit, Lines};
use codespan_reporting::files::{Error, Files};
use text_size::TextRange;

const MAX_BYTES_BEFORE: usize = 100;
const MAX_BYTES_AFTER: usize = 160;

pub(super) struct Source<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    pub(super) lines: &'a Lines,
    /// In order.
    pub(super) secrets: Vec<TextRange>,
}

pub(super) struct Excerpt<'a> {
    source: &'a Source<'a>,
    text: String,
    lines: Vec<Line>,
    column: usize,
}

struct Line {
    index: usize,
    /// The part of the source that is shown, and where that starts in the excerpt.
    window: Range<usize>,
    shown_at: usize,
    /// The whole line in the excerpt.
    range: Range<usize>,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(source: &'a Source<'a>, diagnostic: &Diagnostic) -> Excerpt<'a> {
        let start = diagnostic.range.start();
        let column =
            source.lines.position(source.text, start, ColumnUnit::Character).column as usize + 1;
        let mut excerpt = Excerpt { source, text: String::new(), lines: Vec::new(), column };
        let offsets =
            std::iter::once(start).chain(diagnostic.labels.iter().map(|label| label.range.start()));
        let mut wanted: Vec<(u32, usize)> =
            offsets.map(|offset| (source.lines.line_of(offset), offset.into())).collect();
        wanted.sort_by_key(|&(line, _)| line);
        wanted.dedup_by_key(|&mut (line, _)| line);
        for (line, focus) in wanted {
            // A gap of one line is shown rather than marked.
            if excerpt.lines.last().is_some_and(|last| last.index + 2 == line as usize) {
                excerpt.add_line(line - 1, 0);
            }
            excerpt.add_line(line, focus);
        }
        excerpt
    }

    fn add_line(&mut self, index: u32, focus: usize) {
        let Source { text, lines, secrets, .. } = self.source;
        let whole = Range::<usize>::from(lines.range(text, index));
        let focus = focus.clamp(whole.start, whole.end);
        let from =
            text.floor_char_boundary(focus.saturating_sub(MAX_BYTES_BEFORE)).max(whole.start);
        let to = text.floor_char_boundary(focus + MAX_BYTES_AFTER).min(whole.end);
        let start = self.text.len();
        self.text.push_str(if from > whole.start { "…" } else { "" });
        let shown_at = self.text.len();
        let mut secrets = secrets
            [secrets.partition_point(|secret| usize::from(secret.end()) <= from)..]
            .iter()
            .peekable();
        for (at, char) in text[from..to].char_indices() {
            while secrets.next_if(|secret| usize::from(secret.end()) <= from + at).is_some() {}
            let is_secret =
                secrets.peek().is_some_and(|secret| usize::from(secret.start()) <= from + at);
            if is_secret || (char.is_control() && char != '\t') {
                // As many bytes as it replaces, so that offsets hold.
                self.text.extend(std::iter::repeat_n(
                    if is_secret { '*' } else { '?' },
                    char.len_utf8(),
                ));
            } else {
                self.text.push(char);
            }
        }
        self.text.push_str(if to < whole.end { "…\n" } else { "\n" });
        self.lines.push(Line {
            index: index as usize,
            window: from..to,
            shown_at,
            range: start..self.text.len(),
        });
    }

    /// Where the first line of `range` is in the excerpt, unless it was cut away.
    pub(super) fn locate(&self, range: TextRange) -> Option<Range<usize>> {
        let index = self.source.lines.line_of(range.start()) as usize;
        let line = self.lines.iter().find(|line| line.index == index)?;
        let start = usize::from(range.start());
        let shift = |offset: usize| offset.min(line.window.end) - line.window.start + line.shown_at;
        (line.window.start..=line.window.end + 1)
            .contains(&start)
            .then(|| shift(start)..shift(range.end().into()))
    }
}

impl<'a> Files<'a> for Excerpt<'_> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.source.name)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), offset: usize) -> Result<usize, Error> {
        self.lines
            .iter()
            .rfind(|line| line.range.start <= offset)
            .map(|line| line.index)
            .ok_or(Error::FileMissing)
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, Error> {
        self.lines
            .iter()
            .find(|line| line.index == index)
            .map(|line| line.range.clone())
            .ok_or(Error::FileMissing)
    }

    /// Only the diagnostic's own position is ever printed.
    fn column_number(&'a self, (): (), _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.column)
    }
}
