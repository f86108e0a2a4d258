//! Definitions and references.

use brief_analysis::markdown::links_of;
use brief_analysis::semantic::{Symbol, SymbolKind, index_of};
use brief_db::{Db, File, lines_of};
use text_size::{TextRange, TextSize};

use crate::{Language, declaration, language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: File,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub place: Place,
    pub is_definition: bool,
}

pub fn definition(db: &dyn Db, file: File, offset: TextSize) -> Option<Place> {
    if let Some(occurrence) = index_of(db, file).at(offset) {
        let symbol = &occurrence.symbol;
        // An interface need not have a block with its name.
        let is_whole_file = symbol.kind == SymbolKind::Skill && symbol.file != file;
        let range = declaration::find(db, symbol)
            .map(|it| it.range)
            .or(is_whole_file.then(TextRange::default));
        return Some(Place { file: symbol.file, range: range? });
    }
    let Language::Markdown = language(db, file) else { return None };
    let link = links_of(db, file).into_iter().find(|link| link.range.contains_inclusive(offset))?;
    let line = u32::try_from(link.line.unwrap_or(1).saturating_sub(1)).unwrap_or(u32::MAX);
    let start = lines_of(db, link.target).range(link.target.text(db), line).start();
    Some(Place { file: link.target, range: TextRange::empty(start) })
}

/// Of the name at `offset`, in its own file, the file that defines it, and `project`.
pub fn references(db: &dyn Db, file: File, offset: TextSize, project: &[File]) -> Vec<Reference> {
    let Some(occurrence) = index_of(db, file).at(offset) else { return Vec::new() };
    let files = files_to_search(file, &occurrence.symbol, project);
    files.flat_map(|file| of_symbol(db, file, &occurrence.symbol)).collect()
}

/// Of the name at `offset`, in its own file.
pub fn references_in(db: &dyn Db, file: File, offset: TextSize) -> Vec<Reference> {
    index_of(db, file)
        .at(offset)
        .map(|it| of_symbol(db, file, &it.symbol).collect())
        .unwrap_or_default()
}

pub(crate) fn files_to_search<'a>(
    origin: File,
    symbol: &Symbol,
    project: &'a [File],
) -> impl Iterator<Item = File> + use<'a> {
    let home = symbol.file;
    let is_local =
        matches!(symbol.kind, SymbolKind::Binding | SymbolKind::Step | SymbolKind::Group);
    let others = if is_local { &[] } else { project }.iter().copied();
    let others = others.filter(move |&file| file != origin && file != home);
    std::iter::once(home).chain((origin != home).then_some(origin)).chain(others)
}

fn of_symbol<'a>(
    db: &'a dyn Db,
    file: File,
    symbol: &'a Symbol,
) -> impl Iterator<Item = Reference> {
    index_of(db, file).of(symbol).map(move |it| Reference {
        place: Place { file, range: it.range },
        is_definition: it.extent.is_some(),
    })
}
