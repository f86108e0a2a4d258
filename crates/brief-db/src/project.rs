//! Which project a file belongs to.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::{Db, File, Manifest, parse_manifest};

pub const MANIFEST_NAME: &str = "brief.toml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// The manifest's folder; without one, the nearest folder with `.project_wiki` or `.git`.
    /// `None` for a lone file.
    pub root: Option<PathBuf>,
    /// The nearest `brief.toml` at or above the file.
    pub manifest_file: Option<File>,
}

impl Project {
    pub fn around<'db>(db: &'db dyn Db, folder: &Path) -> &'db Project {
        project_at(db, db.file(&folder.join(MANIFEST_NAME)))
    }

    /// Of the project around `folder`, or else `folder` itself.
    pub fn root_around<'a>(db: &'a dyn Db, folder: &'a Path) -> &'a Path {
        Project::around(db, folder).root.as_deref().unwrap_or(folder)
    }

    /// `None` when there is no manifest, or it is invalid.
    pub fn manifest<'db>(&self, db: &'db dyn Db) -> Option<&'db Manifest> {
        parse_manifest(db, self.manifest_file?).manifest.as_ref()
    }
}

/// Whether a real `folder` is the home folder, which may be a repository of dotfiles, or a temporary one, in
/// which sandboxes leave an empty `.git`.
pub fn is_shared_folder(folder: &Path) -> bool {
    static SHARED: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let folders = std::env::home_dir().into_iter().chain([std::env::temp_dir(), "/tmp".into()]);
        folders.map(|it| crate::disk::real_folder(&it)).collect()
    });
    SHARED.iter().any(|shared| shared == folder)
}

/// A real `folder`, and those above it that could be the root of an agent's work.
pub fn possible_roots(folder: &Path) -> impl Iterator<Item = &Path> {
    folder.ancestors().take_while(move |&it| it == folder || !is_shared_folder(it))
}

pub fn project_of(db: &dyn Db, file: File) -> &Project {
    Project::around(db, file.folder(db))
}

/// Keyed by the place where a folder's manifest would be, so its files share one search.
#[salsa::tracked]
fn project_at(db: &dyn Db, candidate: File) -> Project {
    let nearest = |names: &[&str]| {
        let folders = candidate.folder(db).ancestors();
        folders
            .flat_map(|folder| names.iter().map(move |name| db.file(&folder.join(name))))
            .find(|file| file.exists(db))
    };
    let manifest_file = nearest(&[MANIFEST_NAME]);
    let marker = manifest_file.or_else(|| nearest(&[".project_wiki", ".git"]));
    Project { root: marker.map(|file| file.folder(db).to_owned()), manifest_file }
}
