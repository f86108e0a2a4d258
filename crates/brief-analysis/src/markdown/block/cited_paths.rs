//! Proofs that cite a file or a line which is not there.

use std::path::Path;

use brief_db::{Content, Db, File, lines_of};
use brief_markdown::block::{Blocks, CitedPath};
use brief_markdown::spec::Spec;

use crate::Diagnostic;
use crate::markdown::outline_of;
use crate::markdown::root::{SPEC_PATH, normalize, root_of};
use crate::registry::block::DANGLING_PROOF;
use crate::wording::{clip, count};

/// No file system takes a longer path, and each folder in one costs a look at the disk.
const MAX_PATH: usize = 1024;

pub(crate) fn check_cited_paths(
    db: &dyn Db,
    file: File,
    blocks: &Blocks<'_>,
    out: &mut Vec<Diagnostic>,
) {
    let closed = blocks.blocks.iter().filter(|block| block.closer.is_some());
    for evidence in closed.flat_map(|block| block.evidence()) {
        let mut may_be_gone = None;
        for locator in &evidence.locators {
            let Some(cited) = locator.path() else {
                continue;
            };
            let path = clip(cited.path.text);
            let message = match look_up(db, file, cited) {
                Found::File(target) => match missing_line(db, target, cited) {
                    Some(message) => message,
                    None => continue,
                },
                Found::Nothing
                    if !*may_be_gone.get_or_insert_with(|| evidence.speaks_of_absence()) =>
                {
                    format!("the project has no `{path}`")
                }
                _ => continue,
            };
            out.push(Diagnostic::new(&DANGLING_PROOF, locator.target.range(), message));
        }
    }
}

pub enum Found {
    File(File),
    Nothing,
    /// Outside the project, or perhaps no path at all.
    Unknown,
}

/// Looks from the project's root, and from the folder of `file`.
pub fn look_up(db: &dyn Db, file: File, cited: CitedPath<'_>) -> Found {
    if cited.path.text.len() > MAX_PATH {
        return Found::Unknown;
    }
    let known_root = root_of(db, file);
    let root = known_root.unwrap_or(file.folder(db));
    let inside = |start: &Path| {
        let path = start.join(cited.path.text);
        normalize(&path.strip_prefix(root).ok()?.to_string_lossy().replace('\\', "/"))
    };
    let paths = [inside(root), inside(file.folder(db))];
    let mut files = paths.iter().flatten().map(|path| db.file(&root.join(path)));
    if let Some(target) = files.find(|target| target.exists(db)) {
        return Found::File(target);
    }
    let Some(path) = paths.iter().flatten().next() else { return Found::Unknown };
    let is_sure = known_root.is_some() && cited.names_a_file();
    let is_dangling = match path.split_once('/') {
        Some((first, _)) => is_sure || *db.file(&root.join(first)).content(db) == Content::Folder,
        // A name alone may be short for a file in any folder.
        None => is_sure && cited.line.is_some(),
    };
    if is_dangling { Found::Nothing } else { Found::Unknown }
}

/// What is wrong with the cited line, if `file` has no such line.
pub fn missing_line(db: &dyn Db, file: File, cited: CitedPath<'_>) -> Option<String> {
    let (Content::Text(text), Some(line)) = (file.content(db), cited.line) else { return None };
    let ends_with_break = text.is_empty() || text.ends_with(['\n', '\r']);
    let lines = lines_of(db, file).count() as usize - usize::from(ends_with_break);
    let path = clip(cited.path.text);
    (line == 0 || line > lines as u64)
        .then(|| format!("`{path}` has {}, so it has no line {line}", count(lines, "line")))
}

/// Whether the project's spec has this task. `None` without a spec.
pub fn has_spec_task(db: &dyn Db, root: &Path, number: u64) -> Option<bool> {
    let spec = db.file(&root.join(SPEC_PATH));
    let outline = outline_of(db, spec).filter(|_| spec.exists(db))?;
    Some(Spec::read(&outline).tasks.iter().any(|task| task.id.number == number))
}
