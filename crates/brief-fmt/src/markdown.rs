//! Contract blocks in Markdown. Their text is respelt in place and never laid out anew.

mod reading;
mod spelling;

use brief_markdown::block::{Block, Blocks};
use brief_markdown::{Document, Outline};

use reading::read_the_same;
use spelling::{Edit, Reach};

pub(crate) fn format(text: &str) -> Option<String> {
    if !text.contains("briefspec") {
        return Some(text.into());
    }
    let document = Document::parse(text);
    if document.too_deep().is_some() {
        return None;
    }
    let outline = Outline::new(&document, text);
    let blocks = Blocks::read(&outline).blocks;
    // Markup decides which lines are labels and what nests, so each result is read back, and a
    // block that reads differently is tried again with less.
    let mut reaches = vec![Reach::Labels; blocks.len()];
    loop {
        let edits = blocks.iter().zip(&reaches);
        let formatted =
            apply(text, edits.flat_map(|(it, &reach)| spelling::edits(text, it, reach)));
        if formatted == text || !retreat(&blocks, &formatted, &mut reaches) {
            return Some(formatted);
        }
    }
}

/// Lowers the reach of each block that `formatted` has changed, and tells whether there was one.
fn retreat(blocks: &[Block<'_>], formatted: &str, reaches: &mut [Reach]) -> bool {
    let outline = Outline::new(&Document::parse(formatted), formatted);
    let again = Blocks::read(&outline).blocks;
    let has_changed = |&index: &usize| {
        again.len() != blocks.len() || !read_the_same(&blocks[index], &again[index])
    };
    let mut changed: Vec<usize> = (0..blocks.len()).filter(has_changed).collect();
    // An untouched block can only have been changed by another, and there is no telling which.
    if changed.iter().any(|&index| reaches[index] == Reach::Nothing) {
        changed = (0..blocks.len()).collect();
    }
    changed.iter().for_each(|&index| reaches[index] = reaches[index].less());
    !changed.is_empty()
}

fn apply(text: &str, edits: impl Iterator<Item = Edit>) -> String {
    let mut edits: Vec<Edit> = edits.collect();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for (range, replacement) in edits {
        // Of two edits that overlap, the first holds.
        if let Some(kept) = text.get(done..range.start) {
            out.extend([kept, &replacement]);
            done = range.end;
        }
    }
    out + &text[done..]
}
