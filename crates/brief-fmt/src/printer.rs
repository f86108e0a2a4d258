//! Prints a document in one pass.

use crate::document::{Indent, Part};

/// In display columns.
const WIDTH: u32 = 100;
const INDENT: u32 = 4;

#[derive(Clone, Copy)]
struct Group {
    /// The column at which its members start.
    inner: u32,
    is_broken: bool,
}

/// Where a comment after code was printed.
struct Remark {
    offset: usize,
    line: usize,
    indent: u32,
    column: u32,
}

pub(crate) fn print(parts: &[Part<'_>], line_end: &str) -> String {
    let mut out = String::with_capacity(parts.len() * 4);
    let (mut line, mut indent, mut column) = (0, 0, 0);
    let mut group = Group { inner: 0, is_broken: true };
    let (mut outer_groups, mut remarks) = (Vec::new(), Vec::new());
    for &part in parts {
        match part {
            Part::Text(text, width) => {
                out.push_str(text);
                column += width;
            }
            Part::Lines(text, width) => {
                out.push_str(text);
                (line, column) = (line + 1, width);
            }
            Part::Remark(comment) => {
                remarks.push(Remark { offset: out.len(), line, indent, column });
                out.push(' ');
                out.push_str(comment);
            }
            Part::Break(level, _) if group.is_broken => {
                indent = match level {
                    Indent::Outer => group.inner.saturating_sub(INDENT),
                    Indent::Inner => group.inner,
                    Indent::Hanging => group.inner + INDENT,
                };
                (line, column) = (line + 1, indent);
                out.push_str(line_end);
                pad(&mut out, indent);
            }
            Part::SpacesIfBroken(_) if !group.is_broken => {}
            Part::Spaces(count) | Part::SpacesIfBroken(count) | Part::Break(_, count) => {
                pad(&mut out, count);
                column += count;
            }
            Part::BlankLine => {
                out.push_str(line_end);
                line += 1;
            }
            Part::Begin(width) => {
                outer_groups.push(group);
                let is_broken = group.is_broken && column.saturating_add(width) > WIDTH;
                group = Group { inner: indent + INDENT, is_broken };
            }
            Part::End => group = outer_groups.pop().unwrap_or(group),
        }
    }
    if !out.is_empty() {
        out.push_str(line_end);
    }
    if remarks.is_empty() { out } else { align(&out, &remarks) }
}

/// Lines up the comments that end neighbouring lines of one depth.
fn align(text: &str, remarks: &[Remark]) -> String {
    let are_neighbours = |above: &Remark, below: &Remark| {
        above.line + 1 == below.line
            && above.indent == below.indent
            && above.column.max(below.column) < WIDTH
    };
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for run in remarks.chunk_by(are_neighbours) {
        let column = run.iter().map(|remark| remark.column).max().unwrap_or_default();
        for remark in run {
            out.push_str(&text[done..remark.offset]);
            pad(&mut out, column - remark.column);
            done = remark.offset;
        }
    }
    out + &text[done..]
}

fn pad(out: &mut String, count: u32) {
    out.extend(std::iter::repeat_n(' ', count as usize));
}
