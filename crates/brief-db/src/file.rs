//! A path and what is there, which may be nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Db, MANIFEST_NAME};

/// A path that some query asked about. It exists whether or not the file does, so that creating
/// the file wakes the queries that missed it.
#[salsa::input(debug)]
pub struct File {
    /// Absolute, with the folder's symbolic links resolved.
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(copy)]
    pub kind: Option<FileKind>,
    /// Kept apart from `content`, so that a search for a file does not rerun at each keystroke.
    #[returns(copy)]
    pub exists: bool,
    pub content: Content,
}

impl File {
    /// The file's text; empty when there is none to read.
    pub fn text(self, db: &dyn Db) -> &str {
        match self.content(db) {
            Content::Text(text) | Content::Garbled(text) => text,
            _ => "",
        }
    }

    pub fn folder(self, db: &dyn Db) -> &Path {
        let path = self.path(db);
        path.parent().unwrap_or(path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A byte-order mark is dropped when a file is read from disk.
    Text(Arc<String>),
    /// Bytes that are not text, each bad sequence replaced by U+FFFD.
    Garbled(Arc<String>),
    Missing,
    Folder,
    TooLarge,
    /// With the system's reason.
    Unreadable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Contract,
    Interface,
    Spec,
    /// May hold contract blocks.
    Markdown,
    Manifest,
}

impl FileKind {
    /// Letter case is ignored, as it is by the file systems that most people use.
    pub fn of(path: &Path) -> Option<FileKind> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        if name == MANIFEST_NAME {
            return Some(FileKind::Manifest);
        }
        match name.rsplit_once('.')? {
            (_, "brief") => Some(FileKind::Contract),
            (_, "briefskill") => Some(FileKind::Interface),
            (stem, "md") if stem.rsplit('.').next() == Some("project_spec") => Some(FileKind::Spec),
            (_, "md" | "markdown") => Some(FileKind::Markdown),
            _ => None,
        }
    }
}
