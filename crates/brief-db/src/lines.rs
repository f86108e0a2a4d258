//! Byte offsets to lines and columns, and back.

use text_size::{TextRange, TextSize};

use crate::{Db, File};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Utf8,
    Utf16,
    Character,
}

impl ColumnUnit {
    /// How many units the character that starts with `byte` takes; none for a later byte.
    fn width(self, byte: u8) -> u32 {
        match (self, byte) {
            (ColumnUnit::Utf8, _) => 1,
            (_, 0x80..=0xbf) => 0,
            (ColumnUnit::Utf16, 0xf0..) => 2,
            _ => 1,
        }
    }

    fn count(self, bytes: &[u8]) -> u32 {
        bytes.iter().map(|&byte| self.width(byte)).sum()
    }
}

/// Both count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// An index of one text. A line ends with LF, CRLF or a lone CR, as in editors.
#[derive(Debug, PartialEq, Eq)]
pub struct Lines {
    starts: Vec<u32>,
    /// UTF-16 units and characters before each block, so that a column on a very long line costs
    /// no more than on a short one. Empty for ASCII.
    blocks: Vec<[u32; 2]>,
}

const BLOCK: usize = 256;

/// The first line end in `text`.
pub fn line_end(text: &str) -> Option<&'static str> {
    let rest = &text[text.find(['\n', '\r'])?..];
    ["\r\n", "\n", "\r"].into_iter().find(|end| rest.starts_with(end))
}

#[salsa::tracked]
pub fn lines_of(db: &dyn Db, file: File) -> Lines {
    Lines::new(file.text(db))
}

impl Lines {
    pub fn new(text: &str) -> Lines {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect();
        let mut blocks = Vec::new();
        if !text.is_ascii() {
            let mut before = [0, 0];
            blocks.push(before);
            for block in bytes.chunks_exact(BLOCK) {
                before[0] += ColumnUnit::Utf16.count(block);
                before[1] += ColumnUnit::Character.count(block);
                blocks.push(before);
            }
        }
        Lines { starts, blocks }
    }

    /// A final line break starts one more, empty, line.
    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn line_of(&self, offset: TextSize) -> u32 {
        self.starts.partition_point(|&start| start <= offset.into()) as u32 - 1
    }

    /// The line without its line break. Past the last line, the end of the text.
    pub fn range(&self, text: &str, line: u32) -> TextRange {
        let start_of = |line: usize| self.starts.get(line).map_or(text.len(), |&at| at as usize);
        let start = start_of(line as usize);
        let content = text[start..start_of(line as usize + 1)].trim_end_matches(['\n', '\r']);
        TextRange::at(TextSize::new(start as u32), TextSize::of(content))
    }

    pub fn position(&self, text: &str, offset: TextSize, unit: ColumnUnit) -> Position {
        let line = self.line_of(offset);
        let units_before = |offset: usize| {
            if unit == ColumnUnit::Utf8 || self.blocks.is_empty() {
                return offset as u32;
            }
            let block = offset / BLOCK;
            self.blocks[block][usize::from(unit == ColumnUnit::Character)]
                + unit.count(&text.as_bytes()[block * BLOCK..offset])
        };
        let column =
            units_before(offset.into()) - units_before(self.starts[line as usize] as usize);
        Position { line, column }
    }

    /// A column past the end of its line means that end; one inside a character, its start.
    pub fn offset(&self, text: &str, position: Position, unit: ColumnUnit) -> TextSize {
        let line = self.range(text, position.line);
        let mut units = 0;
        let inside = text[line].bytes().position(|byte| {
            units += unit.width(byte);
            units > position.column
        });
        inside.map_or(line.end(), |at| {
            line.start() + TextSize::new(text[line].floor_char_boundary(at) as u32)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_the_unit_asked_for() {
        let text = format!("{}\n\"🦀é\" bad", "送".repeat(300));
        let lines = Lines::new(&text);
        let bad = TextSize::new(text.find("bad").unwrap() as u32);
        for (unit, column) in
            [(ColumnUnit::Utf16, 6), (ColumnUnit::Utf8, 9), (ColumnUnit::Character, 5)]
        {
            let position = Position { line: 1, column };
            assert_eq!(lines.position(&text, bad, unit), position);
            assert_eq!(lines.offset(&text, position, unit), bad);
        }
    }

    #[test]
    fn a_position_out_of_range_is_clamped() {
        let text = "ab\r\n🦀\rcd";
        let lines = Lines::new(text);
        let offset = |line, column| {
            u32::from(lines.offset(text, Position { line, column }, ColumnUnit::Utf16))
        };
        assert_eq!([offset(0, 99), offset(1, 1), offset(2, 1), offset(9, 0)], [2, 4, 10, 11]);
    }
}
