//! How a definition is shown: as its author wrote it, with the comment above it.

use brief_analysis::semantic::{
    Function, Occurrence, Scope, Symbol, SymbolKind, index_of, skill_home,
};
use brief_db::{Db, File};
use rustc_hash::FxHashMap;
use text_size::TextRange;

/// A long declaration is cut, since a popup cannot hold it anyway.
const MAX_LINES: usize = 30;

pub(crate) fn find<'db>(db: &'db dyn Db, symbol: &Symbol) -> Option<&'db Occurrence> {
    index_of(db, symbol.file).of(symbol).find(|occurrence| occurrence.extent.is_some())
}

/// The text at `extent`, without the indentation of its first line.
pub(crate) fn source(text: &str, extent: TextRange) -> String {
    let before = text[..extent.start().into()].rsplit(['\n', '\r']).next().unwrap_or_default();
    let indent = &before[..before.len() - before.trim_start().len()];
    let lines = text[extent].lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
    let mut lines: Vec<&str> = lines.take(MAX_LINES + 1).collect();
    if let Some(extra) = lines.get_mut(MAX_LINES) {
        *extra = "    …";
    }
    lines.join("\n")
}

/// The `///` lines just above `extent`.
pub(crate) fn documentation(text: &str, extent: TextRange) -> String {
    let mut above = text[..extent.start().into()].rsplit('\n');
    if !above.next().unwrap_or_default().trim().is_empty() {
        return String::new();
    }
    let mut lines: Vec<&str> =
        above.map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
    lines.reverse();
    lines.join("\n")
}

/// The name and the extent of each function that `home` declares for `skill`.
pub(crate) fn functions<'db>(
    db: &'db dyn Db,
    home: File,
    skill: &str,
) -> impl Iterator<Item = (&'db str, TextRange)> {
    index_of(db, home)
        .occurrences
        .iter()
        .filter(move |it| it.symbol.kind == SymbolKind::Function && it.symbol.container == skill)
        .filter_map(|it| Some((it.symbol.name.as_str(), it.extent?)))
}

/// The description of each of a skill's functions.
pub(crate) fn descriptions<'db>(
    db: &'db dyn Db,
    scope: &Scope,
    skill: &str,
) -> FxHashMap<&'db str, String> {
    let describe = |home: File| {
        functions(db, home, skill)
            .map(|(name, extent)| (name, documentation(home.text(db), extent)))
            .collect()
    };
    skill_home(db, scope, skill).map(describe).unwrap_or_default()
}

/// `name(a: A) -> R`, and where each parameter is in it.
pub(crate) fn signature(name: &str, function: &Function) -> (String, Vec<std::ops::Range<usize>>) {
    let (mut text, mut ranges) = (format!("{name}("), Vec::new());
    for (name, ty) in &function.parameters {
        text.push_str(if ranges.is_empty() { "" } else { ", " });
        let start = text.len();
        text.push_str(&format!("{name}: {}", ty.annotated()));
        ranges.push(start..text.len());
    }
    (format!("{text}) -> {}", function.result.annotated()), ranges)
}
