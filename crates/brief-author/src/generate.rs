//! A new contract from a description.

mod by_model;
mod by_names;

use std::io;

use brief_analysis::{Diagnostic, check_file, list};
use brief_db::{Database, File, project_of};

use crate::catalog::Catalog;
use crate::model::Model;
use crate::repair::Bench;

pub const MAX_DESCRIPTION_BYTES: usize = 8 << 10;

/// The first four words, capitalised and joined, in the letters that a name can have.
pub fn task_name(description: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars().filter(char::is_ascii_alphanumeric).take(24);
        let first = letters.next()?.to_ascii_uppercase();
        Some([first].into_iter().chain(letters).collect::<String>())
    };
    let name: String = description.split_whitespace().filter_map(capitalised).take(4).collect();
    if brief_syntax::is_name(&name) { name } else { format!("Task{name}") }
}

/// A formatted contract that checks, and whose goal is `description`. It is left in the database
/// as the text of `file`. `tell` gets lines for the user.
pub fn generate(
    db: &mut Database,
    file: File,
    description: &str,
    model: Option<&Model>,
    tell: &dyn Fn(&str),
) -> io::Result<String> {
    let manifest = project_of(db, file).manifest_file;
    if manifest.is_some_and(|it| check_file(db, it).iter().any(Diagnostic::is_error)) {
        return Err(io::Error::other("`brief.toml` is invalid; `brief check` shows where"));
    }
    let description = description.trim().replace("\r\n", "\n").replace('\r', "\n");
    let catalog = Catalog::around(db, file);
    if !catalog.broken.is_empty() {
        let names = list(&catalog.broken, "and");
        tell(&format!("warning: leaving out {names}; `brief check` shows the errors there"));
    }
    let mut bench = Bench { db, file };
    match model {
        _ if catalog.functions.is_empty() => {
            tell(
                "This project has no interfaces, so no model is asked and the draft has only its goal. `brief skillsync` writes them from a server.",
            );
            by_names::draft(&mut bench, &catalog, &description, &|_| {});
        }
        Some(model) => {
            tell(&format!("Asking {model}."));
            by_model::draft(&mut bench, &catalog, &description, model, tell)?;
        }
        None => {
            tell("Drafting with no model, from the names and descriptions in the interfaces.");
            by_names::draft(&mut bench, &catalog, &description, tell);
        }
    }
    bench.format();
    match bench.errors().next() {
        None => Ok(bench.text().into()),
        Some(error) => {
            Err(io::Error::other(format!("the draft does not check: {}", bench.describe(error))))
        }
    }
}
