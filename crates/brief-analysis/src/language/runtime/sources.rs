//! What a refusal quotes and points at. All the gates of a contract share it.

use std::path::Path;

use brief_db::{Db, File, Lines, Project, lines_of};
use brief_syntax::{Kind, Node, Token, ast};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::language::scope::{Scope, Skill};
use crate::language::semantic::trees_of;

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
        let signatures = (scope.skills.iter())
            .map(|(name, skill)| (name.clone(), signature_places(db, scope, name, skill, root)));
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
    name: &str,
    skill: &Skill,
    root: &Path,
) -> FxHashMap<SmolStr, String> {
    let is_inline = scope.module.inline_skills.contains_key(name);
    let file = skill.interface.as_ref().filter(|_| !is_inline).map_or(scope.file, |it| it.0);
    let is_it = |node: &Node<'_>| {
        !is_inline || (node.kind() == Kind::Effect && node.name().map(Token::text) == Some(name))
    };
    let holders = trees_of(db, file).flat_map(|root| root.all().chain([root])).filter(is_it);
    let (path, lines) = (name_of(db, file, root), lines_of(db, file));
    let place = |name: Token<'_>| {
        (name.text().into(), format!("{path}:{}", lines.line_of(name.range().start()) + 1))
    };
    holders
        .flat_map(|holder| holder.all::<ast::Function<'_>>())
        .filter_map(|it| it.name())
        .map(place)
        .collect()
}
