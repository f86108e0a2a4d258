//! What a refusal quotes and points at. All the gates of a contract share it.

use std::path::Path;

use brief_db::{Db, File, Lines, Project, lines_of};
use brief_syntax::Token;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::language::index::{declared_functions, skill_home};
use crate::language::scope::Scope;

pub(super) struct Sources {
    /// From the project's root.
    pub(super) file_name: String,
    pub(super) text: String,
    pub(super) lines: Lines,
    /// The file and line of each function's signature, by skill.
    pub(super) signatures: FxHashMap<SmolStr, FxHashMap<SmolStr, String>>,
}

impl Sources {
    pub(super) fn new(db: &dyn Db, scope: &Scope) -> Sources {
        let (file, text) = (scope.file, scope.file.text(db).to_owned());
        let root = Project::root_around(db, file.folder(db));
        let signatures =
            scope.skills.keys().map(|name| (name.clone(), signature_places(db, scope, name, root)));
        Sources {
            file_name: name_of(db, file, root),
            lines: Lines::new(&text),
            text,
            signatures: signatures.collect(),
        }
    }
}

fn name_of(db: &dyn Db, file: File, root: &Path) -> String {
    let path = file.path(db);
    path.strip_prefix(root)
        .unwrap_or(Path::new(path.file_name().unwrap_or_default()))
        .display()
        .to_string()
}

fn signature_places(
    db: &dyn Db,
    scope: &Scope,
    skill: &str,
    root: &Path,
) -> FxHashMap<SmolStr, String> {
    let Some(home) = skill_home(db, scope, skill) else { return FxHashMap::default() };
    let (path, lines) = (name_of(db, home, root), lines_of(db, home));
    let place = |name: Token<'_>| {
        (name.text().into(), format!("{path}:{}", lines.line_of(name.range().start()) + 1))
    };
    declared_functions(db, scope, home, skill).filter_map(|(it, _)| it.name()).map(place).collect()
}
