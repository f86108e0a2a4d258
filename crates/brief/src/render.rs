//! Diagnostics for people and for programs.

mod excerpt;
pub(crate) mod json;
pub(crate) mod sarif;
pub(crate) mod terminal;

use std::borrow::Cow;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};

use brief_analysis::registry::files::CHECKER_FAILED;
use brief_analysis::{Diagnostic, Task, is_contract, tasks_of};
use brief_db::{ColumnUnit, Database, Db, File, lines_of};
use text_size::TextSize;

/// One file's diagnostics.
pub(crate) struct Findings<'a> {
    /// The path as the user would write it.
    pub(crate) name: String,
    pub(crate) file: File,
    pub(crate) diagnostics: Cow<'a, [Diagnostic]>,
}

impl Findings<'_> {
    /// Errors and warnings.
    pub(crate) fn count(all: &[Findings<'_>]) -> (usize, usize) {
        let diagnostics = || all.iter().flat_map(|findings| findings.diagnostics.iter());
        let errors = diagnostics().filter(|diagnostic| diagnostic.is_error()).count();
        (errors, diagnostics().count() - errors)
    }

    /// None of a file that the checker failed on, since asking would fail again.
    fn tasks<'db>(&self, db: &'db Database) -> impl Iterator<Item = &'db Task> + use<'db> {
        let has_tasks = is_contract(db, self.file)
            && self.diagnostics.first().is_none_or(|it| it.rule != &CHECKER_FAILED);
        has_tasks.then(|| tasks_of(db, self.file)).into_iter().flatten()
    }

    /// The line and the column, counted from one.
    fn locate(&self, db: &Database, offset: TextSize, unit: ColumnUnit) -> (u32, u32) {
        let position = lines_of(db, self.file).position(self.file.text(db), offset, unit);
        (position.line + 1, position.column + 1)
    }
}

/// Writes to standard output.
pub(crate) fn print(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>,
) -> io::Result<()> {
    write_to(io::stdout().lock(), write)
}

/// Writes a line of progress to standard error.
pub(crate) fn note(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A reader that has gone, as in `brief check | head`, is no error and leaves the exit status alone.
fn write_to<W: Write>(
    stream: W,
    write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub(crate) fn name_of(db: &Database, file: File) -> String {
    shorten(db, file.path(db)).display().to_string()
}

/// `path` from the working folder, unless the two have only the root in common.
pub(crate) fn shorten(db: &Database, path: &Path) -> PathBuf {
    let mut bases =
        db.working_folder().ancestors().filter(|base| base.parent().is_some()).enumerate();
    match bases.find_map(|(ups, base)| Some((ups, path.strip_prefix(base).ok()?))) {
        Some((0, rest)) if rest.as_os_str().is_empty() => ".".into(),
        Some((ups, rest)) => std::iter::repeat_n(std::path::Component::ParentDir, ups)
            .chain(rest.components())
            .collect(),
        None => path.to_owned(),
    }
}
