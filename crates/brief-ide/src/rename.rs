//! Renaming, which is refused wherever it would change what a contract means.

use brief_analysis::semantic::{BUILTIN_TYPES, Occurrence, Symbol, SymbolKind, index_of};
use brief_db::{Db, File, lines_of};
use text_size::{TextRange, TextSize};

use crate::declaration;
use crate::navigation::{Place, files_to_search};

/// As a value, each of these would be read as the start of something else.
const RESERVED: [&str; 11] = [
    "_",
    "let",
    "perform",
    "match",
    "await",
    "true",
    "false",
    "pre",
    "post",
    "assert",
    "assert_eq",
];

/// The name at `offset` if there is one, or why it cannot be renamed.
pub fn prepare_rename(
    db: &dyn Db,
    file: File,
    offset: TextSize,
) -> Result<Option<TextRange>, String> {
    let occurrence = index_of(db, file).at(offset);
    occurrence.map(|it| ensure_renamable(db, &it.symbol).map(|()| it.range)).transpose()
}

fn ensure_renamable(db: &dyn Db, symbol: &Symbol) -> Result<(), String> {
    let Symbol { kind, name, .. } = symbol;
    if *kind == SymbolKind::Skill {
        return Err(format!(
            "`{name}` is named by its interface's file. Rename that file, and then its imports."
        ));
    }
    declaration::find(db, symbol)
        .map(drop)
        .ok_or_else(|| format!("`{name}` is not defined anywhere."))
}

/// The places where `new_name` is to stand, those of one file together.
pub fn rename(
    db: &dyn Db,
    file: File,
    offset: TextSize,
    new_name: &str,
    project: &[File],
) -> Result<Vec<Place>, String> {
    let symbol = &index_of(db, file).at(offset).ok_or("There is no name here to rename.")?.symbol;
    ensure_renamable(db, symbol)?;
    let is_reserved = match symbol.kind {
        SymbolKind::Binding | SymbolKind::Variant => RESERVED.contains(&new_name),
        SymbolKind::Type => BUILTIN_TYPES.contains(&new_name),
        _ => false,
    };
    if !brief_syntax::is_name(new_name) || is_reserved {
        return Err(format!(
            "`{new_name}` cannot be the name. Use letters, digits, `_` and `-`, and no keyword or built-in type."
        ));
    }
    let mut places = Vec::new();
    for file in files_to_search(file, symbol, project) {
        let index = index_of(db, file);
        if let Some((range, _)) = index.unread_names.iter().find(|(_, name)| *name == symbol.name) {
            let line = lines_of(db, file).line_of(range.start()) + 1;
            return Err(format!(
                "A syntax error hides a `{}` in line {line} of {}. Mend that first.",
                symbol.name,
                file_name(db, file)
            ));
        }
        let before = places.len();
        places.extend(index.of(symbol).map(|it| Place { file, range: it.range }));
        if places.len() == before {
            continue;
        }
        if new_name != symbol.name
            && index
                .occurrences
                .iter()
                .any(|other| other.symbol.name == new_name && clashes(symbol, other))
        {
            return Err(format!("`{new_name}` is already taken, in {}.", file_name(db, file)));
        }
        let is_shared = |pair: &[Occurrence]| {
            pair[0].range == pair[1].range && pair.iter().any(|it| it.symbol == *symbol)
        };
        if index.occurrences.windows(2).any(is_shared) {
            return Err(format!(
                "A `*` pattern in {} tests `{}` for other functions too. Give each its own pattern first.",
                file_name(db, file),
                symbol.name
            ));
        }
    }
    Ok(places)
}

/// Whether `other` would be confused with `symbol` if they had one name.
fn clashes(symbol: &Symbol, other: &Occurrence) -> bool {
    use SymbolKind::{Binding, Group, Skill, Type, Variant};
    let is_sibling = (other.symbol.kind, other.symbol.file, &other.symbol.container)
        == (symbol.kind, symbol.file, &symbol.container);
    match (symbol.kind, other.symbol.kind) {
        (Type | Group, Type | Group) | (Group, Skill) | (Binding, Variant) | (Variant, Binding) => {
            true
        }
        // An unbound name is an input, which the binding would capture.
        (Binding, Binding) => is_sibling,
        _ => is_sibling && other.extent.is_some(),
    }
}

fn file_name(db: &dyn Db, file: File) -> String {
    format!("`{}`", file.path(db).file_name().unwrap_or_default().display())
}
