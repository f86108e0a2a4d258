//! Symbols, folds and selections.

use brief_analysis::semantic;
use brief_db::File;
use brief_ide::{Entry, EntryKind, Fold};
use tower_lsp_server::ls_types::*;

use crate::convert::Source;
use crate::session::Session;

pub(crate) fn document_symbols(
    session: &mut Session,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let file = session.file(&params.text_document.uri)?;
    let mut entries = brief_ide::outline(&session.db, file);
    if session.abilities.nested_symbols {
        return Some(DocumentSymbolResponse::Nested(nested(session.source(file), entries)));
    }
    entries.iter_mut().for_each(|entry| entry.detail.clear());
    let mut symbols = Vec::new();
    flatten(session, file, entries, &mut symbols);
    Some(DocumentSymbolResponse::Flat(symbols))
}

pub(crate) fn workspace_symbols(
    session: &mut Session,
    params: WorkspaceSymbolParams,
) -> Option<WorkspaceSymbolResponse> {
    let project = session.project_files(None);
    let mut symbols = Vec::new();
    for (file, entry) in brief_ide::search_symbols(&session.db, &project, &params.query) {
        flatten(session, file, vec![entry], &mut symbols);
    }
    Some(WorkspaceSymbolResponse::Flat(symbols))
}

#[expect(deprecated, reason = "the field must be given a value")]
fn nested(source: Source<'_>, entries: Vec<Entry>) -> Vec<DocumentSymbol> {
    let symbol = |entry: Entry| DocumentSymbol {
        name: entry.name,
        detail: Some(entry.detail).filter(|detail| !detail.is_empty()),
        kind: kind(entry.kind),
        range: source.range(entry.extent),
        selection_range: source.range(entry.name_range),
        children: Some(nested(source, entry.children)),
        tags: None,
        deprecated: None,
    };
    entries.into_iter().map(symbol).collect()
}

/// An entry's detail is taken for the name of what contains it.
#[expect(deprecated, reason = "the field must be given a value")]
fn flatten(
    session: &Session,
    file: File,
    entries: Vec<Entry>,
    symbols: &mut Vec<SymbolInformation>,
) {
    let Some(uri) = session.uri(file) else { return };
    for mut entry in entries {
        entry.children.iter_mut().for_each(|child| child.detail.clone_from(&entry.name));
        symbols.push(SymbolInformation {
            name: entry.name,
            kind: kind(entry.kind),
            location: Location::new(uri.clone(), session.source(file).range(entry.extent)),
            container_name: Some(entry.detail).filter(|detail| !detail.is_empty()),
            tags: None,
            deprecated: None,
        });
        if !entry.children.is_empty() {
            flatten(session, file, entry.children, symbols);
        }
    }
}

fn kind(kind: EntryKind) -> SymbolKind {
    use semantic::SymbolKind as Ours;
    match kind {
        EntryKind::Test => SymbolKind::EVENT,
        EntryKind::Section => SymbolKind::NAMESPACE,
        EntryKind::Symbol(Ours::Skill) => SymbolKind::INTERFACE,
        EntryKind::Symbol(Ours::Group) => SymbolKind::MODULE,
        EntryKind::Symbol(Ours::Function) => SymbolKind::FUNCTION,
        EntryKind::Symbol(Ours::Type) => SymbolKind::STRUCT,
        EntryKind::Symbol(Ours::Variant) => SymbolKind::ENUM_MEMBER,
        EntryKind::Symbol(Ours::Field) => SymbolKind::FIELD,
        EntryKind::Symbol(Ours::Task) => SymbolKind::CLASS,
        EntryKind::Symbol(Ours::Step) => SymbolKind::METHOD,
        EntryKind::Symbol(Ours::Parameter | Ours::Binding) => SymbolKind::VARIABLE,
    }
}

pub(crate) fn folds(
    session: &mut Session,
    params: FoldingRangeParams,
) -> Option<Vec<FoldingRange>> {
    let folds = brief_ide::folds(&session.db, session.file(&params.text_document.uri)?)
        .into_iter()
        .map(|fold| {
            let (start_line, end_line, kind) = match fold {
                Fold::Region(first, last) => (first, last, None),
                Fold::Comment(first, last) => (first, last, Some(FoldingRangeKind::Comment)),
                Fold::Imports(first, last) => (first, last, Some(FoldingRangeKind::Imports)),
            };
            FoldingRange { start_line, end_line, kind, ..FoldingRange::default() }
        });
    Some(folds.collect())
}

pub(crate) fn selection_ranges(
    session: &mut Session,
    params: SelectionRangeParams,
) -> Option<Vec<SelectionRange>> {
    let file = session.file(&params.text_document.uri)?;
    let source = session.source(file);
    let chain = |position| {
        let ranges =
            brief_ide::selection_ranges(&session.db, file, source.offset(position)).into_iter();
        ranges.rfold(None, |parent: Option<SelectionRange>, range| {
            Some(SelectionRange { range: source.range(range), parent: parent.map(Box::new) })
        })
    };
    params.positions.into_iter().map(chain).collect()
}
