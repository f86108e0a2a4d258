//! What a refusal quotes and points at. All the gates of a contract share it.

use std::path::Path;

use brief_db::{Db, File, Lines, Project, lines_of};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::language::index::{Declared, declared_functions};

/// The file and line of each function's signature, by skill.
type Places = FxHashMap<SmolStr, FxHashMap<SmolStr, String>>;

pub(super) struct Sources {
    /// From the project's root.
    pub(super) file_name: String,
    pub(super) text: String,
    pub(super) lines: Lines,
    pub(super) signatures: Places,
}

impl Sources {
    pub(super) fn new(db: &dyn Db, file: File) -> Sources {
        let text = file.text(db).to_owned();
        let root = Project::root_around(db, file.folder(db));

        Sources {
            file_name: name_of(db, file, root),
            lines: Lines::new(&text),
            text,
            signatures: signature_places(db, file, root),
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

fn signature_places(db: &dyn Db, contract: File, root: &Path) -> Places {
    let mut places = Places::default();
    for Declared { skill, home, node, .. } in declared_functions(db, contract) {
        let Some(name) = node.name() else { continue };
        let line = lines_of(db, home).line_of(name.range().start()) + 1;
        let place = format!("{}:{line}", name_of(db, home, root));
        places.entry(skill.into()).or_default().insert(name.text().into(), place);
    }
    places
}
