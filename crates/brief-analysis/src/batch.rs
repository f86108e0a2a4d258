//! Checks a set of files as the command line and the editor both do.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use brief_db::{Database, Db, File, FileKind, in_parallel, project_of};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use text_size::TextRange;

use crate::registry::files::CHECKER_FAILED;
use crate::{Diagnostic, check_file, language};

/// Below this, starting a thread costs more than it saves.
const LARGE_FILE_BYTES: usize = 48 << 10;

pub struct Checked<'db> {
    pub file: File,
    pub diagnostics: Cow<'db, [Diagnostic]>,
}

/// The diagnostics of `files`, and then of the interfaces and manifests that they rest on: a
/// contract is only as sound as those.
pub fn check_files<'db>(db: &'db Database, files: &[File]) -> Vec<Checked<'db>> {
    let mut all: IndexSet<File, FxBuildHasher> = files.iter().copied().collect();
    let mut checked = Vec::with_capacity(files.len());
    while let Some(&file) = all.get_index(checked.len()) {
        let outcome = contain_panic(|| (check_file(db, file), dependencies(db, file)));
        let diagnostics = outcome.map(|(diagnostics, dependencies)| {
            all.extend(dependencies);
            diagnostics.into()
        });
        checked.push(Checked {
            file,
            diagnostics: diagnostics.unwrap_or_else(|failure| vec![*failure].into()),
        });
    }
    checked
}

/// Loads and checks `paths` on all cores, so that `check_files` finds the answers ready. It pays
/// on a cold database; after an edit there is too little left to share.
pub fn load_in_parallel(db: &Database, paths: &[&std::path::Path]) -> Vec<File> {
    let is_large =
        |db: &Database, file: File| is_contract(db, file) && file.text(db).len() > LARGE_FILE_BYTES;
    // A failure is met again, and reported, by `check_files`.
    let load = |db: &Database, index: usize| {
        let file = db.file(paths[index]);
        if !is_large(db, file) {
            let _ = contain_panic(|| check_file(db, file).len());
        }
    };
    if paths.len() > 8 {
        in_parallel(db, paths.len(), load);
    }
    let files: Vec<File> = paths.iter().map(|path| db.file(path)).collect();
    for &file in files.iter().filter(|&&file| is_large(db, file)) {
        let _ = contain_panic(|| language::prepare_in_parallel(db, file));
    }
    files
}

pub fn is_contract(db: &Database, file: File) -> bool {
    matches!(file.kind(db), Some(FileKind::Contract) | None)
        && matches!(file.content(db), brief_db::Content::Text(_))
}

fn dependencies(db: &Database, file: File) -> Vec<File> {
    if !is_contract(db, file) {
        return Vec::new();
    }
    language::interface_files(db, file).chain(project_of(db, file).manifest_file).collect()
}

/// Turns a panic into a diagnostic. Salsa's cancellation goes on to whoever can retry.
fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, Box<Diagnostic>> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        if matches!(
            panic.downcast_ref(),
            Some(salsa::Cancelled::PendingWrite | salsa::Cancelled::Local)
        ) {
            resume_unwind(panic);
        }
        let reason = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        let message =
            format!("the checker failed on this file: {}", reason.unwrap_or("no reason was given"));
        Box::new(Diagnostic::new(&CHECKER_FAILED, TextRange::default(), message))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_a_cancellation_does_not() {
        let failure = contain_panic(|| panic!("out of {}", "cheese")).unwrap_err();
        assert_eq!((failure.rule.code, failure.is_error()), ("E009", true));
        assert!(failure.message.ends_with("out of cheese"));
        let cancel =
            || contain_panic(|| resume_unwind(Box::new(salsa::Cancelled::PendingWrite))).is_ok();
        assert!(salsa::Cancelled::catch(cancel).is_err());
    }
}
