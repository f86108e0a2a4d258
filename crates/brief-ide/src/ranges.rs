//! What can be folded, and how a selection grows.

use brief_db::{Db, File, lines_of};
use brief_syntax::{Element, Kind};
use text_size::{TextRange, TextSize};

use crate::outline::Entry;
use crate::syntax::{Path, walk, word_at};
use crate::{Language, language, markdown};

/// Lines, counted from zero. The first stays visible, and the last is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Region(u32, u32),
    Comment(u32, u32),
    Imports(u32, u32),
}

pub fn folds(db: &dyn Db, file: File) -> Vec<Fold> {
    let (text, lines) = (file.text(db), lines_of(db, file));
    let mut folds = Vec::new();
    match language(db, file) {
        Language::Toml => {}
        Language::Markdown => flatten(markdown::outline(db, file), &mut |entry| {
            let end = entry.extent.start() + TextSize::of(text[entry.extent].trim_end());
            folds.push(Fold::Region(lines.line_of(entry.extent.start()), lines.line_of(end)));
        }),
        Language::Brief => folds = source_folds(db, file),
    }
    let span = |&(Fold::Region(first, last)
                | Fold::Comment(first, last)
                | Fold::Imports(first, last)): &Fold| (first, last);
    folds.retain(|fold| span(fold).0 < span(fold).1);
    folds.sort_by_key(span);
    folds
}

fn source_folds(db: &dyn Db, file: File) -> Vec<Fold> {
    let (text, lines) = (file.text(db), lines_of(db, file));
    let (mut folds, mut openers) = (Vec::new(), Vec::new());
    let (mut comments, mut imports) = (Vec::new(), Vec::new());
    walk(db, file, TextRange::up_to(TextSize::of(text)), |parent, element| {
        let line = || lines.line_of(element.range().start());
        match (element, element.kind()) {
            (_, Kind::Import) => imports.push(line()),
            (_, Kind::Comment)
                if text[lines.range(text, line())].trim_start().starts_with("//") =>
            {
                comments.push(line())
            }
            (Element::Token(_), Kind::LeftBrace | Kind::LeftBracket | Kind::LeftParen) => {
                openers.push((parent.range(), line()))
            }
            // The closing bracket stays visible.
            (Element::Token(_), Kind::RightBrace | Kind::RightBracket | Kind::RightParen) => {
                while openers.pop_if(|(node, _)| !node.contains_range(parent.range())).is_some() {}
                let opener = openers.pop_if(|(node, _)| *node == parent.range());
                folds
                    .extend(opener.map(|(_, first)| Fold::Region(first, line().saturating_sub(1))));
            }
            _ => {}
        }
    });
    let comments = comments.chunk_by(|a, b| a + 1 == *b);
    folds.extend(comments.map(|run| Fold::Comment(run[0], run[run.len() - 1])));
    let imports = imports.chunk_by(|a, b| a + 2 >= *b);
    folds.extend(imports.map(|run| Fold::Imports(run[0], run[run.len() - 1])));
    folds
}

fn flatten(entries: Vec<Entry>, visit: &mut impl FnMut(&Entry)) {
    for entry in entries {
        visit(&entry);
        flatten(entry.children, visit);
    }
}

/// Each holds the one before it.
pub fn selection_ranges(db: &dyn Db, file: File, offset: TextSize) -> Vec<TextRange> {
    let text = file.text(db);
    let word = word_at(text, offset);
    let mut ranges = vec![word, TextRange::up_to(TextSize::of(text))];
    match language(db, file) {
        Language::Toml => {}
        Language::Markdown => {
            flatten(markdown::outline(db, file), &mut |entry| ranges.push(entry.extent))
        }
        Language::Brief => {
            // The first node is a piece of the file, which means nothing to a reader.
            let path = Path::in_file(db, file, word.start());
            ranges.extend(
                path.iter().flat_map(|path| path.nodes[1..].iter().map(|node| node.range())),
            );
            ranges.extend(
                path.map(|path| path.token)
                    .filter(|token| token.kind() != Kind::Whitespace)
                    .map(|token| token.range()),
            );
        }
    }
    ranges.retain(|range| range.contains_inclusive(offset));
    ranges.sort_by_key(|range| range.len());
    ranges.dedup_by(|outer, inner| outer == inner || !outer.contains_range(*inner));
    ranges
}
