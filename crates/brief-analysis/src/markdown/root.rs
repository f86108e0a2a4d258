//! Where the paths in a Markdown file start.

use std::path::Path;

use brief_db::{Db, File, project_of};

pub const SPEC_PATH: &str = ".project_wiki/PROJECT_SPEC.md";

/// The folder that holds the file's `.project_wiki`, else the project's root.
pub fn root_of(db: &dyn Db, file: File) -> Option<&Path> {
    let wiki = file.folder(db).ancestors().find(|folder| folder.ends_with(".project_wiki"));
    wiki.and_then(Path::parent).or_else(|| project_of(db, file).root.as_deref())
}

/// `path` without `.`, `..` and repeated slashes; `None` when it climbs above its start.
pub(super) fn normalize(path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
