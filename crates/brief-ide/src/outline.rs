//! The symbols of a file, and a search over a project's.

use brief_analysis::semantic::{SymbolKind, index_of, trees_of};
use brief_db::{Db, File, FileKind};
use brief_syntax::{Kind, Node, ast};
use text_size::TextRange;

use crate::{Language, language, markdown};

/// More than anyone scrolls through; a longer query narrows it.
const MAX_RESULTS: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// In a search, what contains it.
    pub detail: String,
    pub kind: EntryKind,
    pub extent: TextRange,
    pub name_range: TextRange,
    pub children: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Symbol(SymbolKind),
    Test,
    /// Of a spec, or a contract block.
    Section,
}

pub fn outline(db: &dyn Db, file: File) -> Vec<Entry> {
    match language(db, file) {
        Language::Brief => trees_of(db, file).flat_map(entries).collect(),
        Language::Markdown => markdown::outline(db, file),
        Language::Toml => Vec::new(),
    }
}

fn entries(node: Node<'_>) -> Vec<Entry> {
    node.all::<Node<'_>>().filter_map(entry).collect()
}

fn entry(node: Node<'_>) -> Option<Entry> {
    let (kind, name) = match SymbolKind::defined_by(node.kind()) {
        _ if node.kind() == Kind::Test => (EntryKind::Test, node.string()?),
        kind => (EntryKind::Symbol(kind?), node.name()?),
    };
    let detail = match node.first::<ast::Goal<'_>>() {
        Some(goal) => goal.string().map(|goal| goal.value().into()),
        None => node.ty().map(|ty| ty.to_string()),
    };
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    // Editors reject a symbol without a name.
    let text = Some(one_line(&name.value()))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "test".into());
    Some(Entry {
        name: text,
        detail: one_line(&detail.unwrap_or_default()),
        kind,
        extent: node.range(),
        name_range: name.range(),
        children: if matches!(node.kind(), Kind::Step | Kind::Test) {
            Vec::new()
        } else {
            entries(node)
        },
    })
}

/// The definitions whose names hold the letters of `query` in order, the closest first.
pub fn search_symbols(db: &dyn Db, project: &[File], query: &str) -> Vec<(File, Entry)> {
    let query = query.to_lowercase();
    // Lower is better.
    let rank = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        let is_prefix =
            name.get(..query.len()).is_some_and(|start| start.eq_ignore_ascii_case(&query));
        query
            .chars()
            .all(|wanted| letters.any(|letter| letter == wanted))
            .then_some((!is_prefix, name.len()))
    };
    let (mut symbols, mut found) = (Vec::new(), Vec::new());
    for &file in project {
        let defined = index_of(db, file).occurrences.iter().filter(|it| it.extent.is_some());
        let listed = defined
            .filter(|it| !matches!(it.symbol.kind, SymbolKind::Binding | SymbolKind::Parameter));
        symbols.extend(listed.filter_map(|it| Some((rank(&it.symbol.name)?, file, it))));
        if file.kind(db) == Some(FileKind::Spec) {
            let tasks =
                markdown::outline(db, file).into_iter().flat_map(|section| section.children);
            found.extend(tasks.filter_map(|task| Some((rank(&task.name)?, file, task))));
        }
    }
    symbols.sort_by_key(|&(rank, ..)| rank);
    found.extend(symbols.into_iter().take(MAX_RESULTS).map(|(rank, file, it)| {
        let (name, detail) = (it.symbol.name.to_string(), it.symbol.container.to_string());
        let (kind, extent) = (EntryKind::Symbol(it.symbol.kind), it.extent.unwrap_or(it.range));
        (
            rank,
            file,
            Entry { name, detail, kind, extent, name_range: it.range, children: Vec::new() },
        )
    }));
    found.sort_by_key(|&(rank, ..)| rank);
    found.into_iter().take(MAX_RESULTS).map(|(_, file, entry)| (file, entry)).collect()
}
