//! A piece of the source that knows where it is.

use text_size::{TextRange, TextSize};

pub(crate) const EMPHASIS: [char; 2] = ['*', '_'];
pub(crate) const COLONS: [char; 2] = [':', '：'];

/// A colon further into a line than this many characters is part of a sentence.
const MAX_KEY: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice<'t> {
    pub text: &'t str,
    start: TextSize,
}

impl<'t> Slice<'t> {
    pub fn whole(text: &'t str) -> Slice<'t> {
        Slice { text, start: 0.into() }
    }

    pub fn range(self) -> TextRange {
        TextRange::at(self.start, TextSize::of(self.text))
    }

    /// `part` must be borrowed from this slice's text.
    pub fn part(self, part: &'t str) -> Slice<'t> {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        debug_assert!(offset + part.len() <= self.text.len());
        Slice { text: part, start: self.start + TextSize::new(offset as u32) }
    }

    /// `range` is one of the source, and lies within this slice.
    pub(crate) fn at(self, range: TextRange) -> Slice<'t> {
        Slice { text: &self.text[range - self.start], start: range.start() }
    }

    /// What follows `part`, which lies within this slice.
    pub(crate) fn after(self, part: Slice<'_>) -> Slice<'t> {
        self.at(TextRange::new(part.range().end(), self.range().end()))
    }

    /// What precedes `part`, which starts within this slice.
    pub(crate) fn before(self, part: Slice<'_>) -> Slice<'t> {
        self.at(TextRange::new(self.start, part.start))
    }

    pub(crate) fn skip(self, bytes: usize) -> Slice<'t> {
        self.part(&self.text[bytes..])
    }

    pub(crate) fn take_while(self, keep: impl Fn(char) -> bool) -> Slice<'t> {
        self.part(&self.text[..self.text.find(|char| !keep(char)).unwrap_or(self.text.len())])
    }

    pub(crate) fn skip_while(self, skip: impl Fn(char) -> bool) -> Slice<'t> {
        self.part(self.text.trim_start_matches(skip))
    }

    pub(crate) fn strip_prefix(self, prefix: &str) -> Option<Slice<'t>> {
        self.text.strip_prefix(prefix).map(|rest| self.part(rest))
    }

    pub(crate) fn trim(self) -> Slice<'t> {
        self.trim_also(&['\u{feff}'])
    }

    pub(crate) fn trim_also(self, chars: &[char]) -> Slice<'t> {
        let is_padding = |char: char| char.is_whitespace() || chars.contains(&char);
        self.part(self.text.trim_end_matches(is_padding).trim_start_matches(is_padding))
    }

    /// The pieces between separators that are not empty.
    pub(crate) fn split(
        self,
        is_separator: impl Fn(char) -> bool,
    ) -> impl Iterator<Item = Slice<'t>> {
        self.text.split(is_separator).filter(|part| !part.is_empty()).map(move |it| self.part(it))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    /// Reads `Key: value`, with emphasis round the key, the key and its colon, or all of it.
    pub(crate) fn key_value(self) -> Option<(Slice<'t>, Slice<'t>)> {
        let mut chars = self.text.char_indices().take(MAX_KEY);
        let (at, colon) = chars.find(|(_, char)| COLONS.contains(char))?;
        self.split_key(at, colon)
    }

    /// Reads `Key - value` in the same way.
    pub(crate) fn key_dash_value(self) -> Option<(Slice<'t>, Slice<'t>)> {
        let chars = self.text.char_indices().take(MAX_KEY);
        let (at, dash) =
            chars.take_while(|(_, char)| !COLONS.contains(char)).find(|&(at, char)| {
                matches!(char, '–' | '—') || (char == '-' && self.text[..at].ends_with(' '))
            })?;
        self.split_key(at, dash)
    }

    fn split_key(self, at: usize, mark: char) -> Option<(Slice<'t>, Slice<'t>)> {
        let head = self.part(&self.text[..at]);
        let key = head.trim_also(&EMPHASIS);
        let mut value = self.skip(at + mark.len_utf8()).trim();
        let opener = head.take_while(|char| EMPHASIS.contains(&char)).text;
        if !opener.is_empty() && !head.text.trim_end().ends_with(EMPHASIS) {
            let text = value.text;
            let bare = text.strip_prefix(opener).or_else(|| text.strip_suffix(opener));
            value = value.part(bare.unwrap_or(text)).trim();
        }
        (!key.is_empty()).then_some((key, value))
    }
}
