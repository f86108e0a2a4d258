//! `brief gen`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use brief_analysis::check_file;
use brief_analysis::registry::types::STALE_LOCK;
use brief_author::generate::{self, MAX_DESCRIPTION_BYTES, task_name};
use brief_author::model::Model;
use brief_db::{Content, Database, Db, FileKind, project_of};
use brief_install::Conflict;

use super::contract::Contract;
use super::output::save;
use super::usage;
use crate::cli::Gen;
use crate::render::{note, print};

pub(super) fn generate(db: &mut Database, arguments: &Gen) -> io::Result<bool> {
    let description = arguments.description.trim();
    if description.is_empty() || description.len() > MAX_DESCRIPTION_BYTES {
        let limit = MAX_DESCRIPTION_BYTES >> 10;
        return Err(usage(format!("describe the task in words, {limit} KiB of them at most")));
    }
    let is_printed = arguments.output.as_deref() == Some(Path::new("-"));
    let path = arguments.output.clone().filter(|_| !is_printed);
    let path = path.unwrap_or_else(|| PathBuf::from(task_name(description) + ".brief"));
    let (file, name) = (db.file(&path), path.display().to_string());
    let old = file.content(db).clone();
    if !is_printed {
        check_target(&path, &old, arguments.force)?;
    }
    let root = project_of(db, file).root.as_deref().unwrap_or(db.working_folder());
    let model = Model::choose(arguments.model.into(), root)?;
    let text = generate::generate(db, file, description, model.as_ref(), &note)?;
    let warnings = check_file(db, file).iter().filter(|it| it.rule != &STALE_LOCK);
    Contract { db, path: path.clone(), file }.report(warnings.cloned().collect())?;
    if is_printed {
        return print(|out| out.write_all(text.as_bytes())).map(|()| true);
    }
    // Back to what the disk held, so that an edit made while the model worked is not overwritten.
    db.set_buffer(&path, old);
    let what = format!("it checks. Read it, then run `brief verify {name}`");
    save(db, file, &text, &what, arguments.force).map(|()| true)
}

/// Before a model is asked, so that no answer is wasted.
fn check_target(path: &Path, old: &Content, may_overwrite: bool) -> io::Result<()> {
    let name = path.display();
    let conflict = |problem: &str| Err(io::Error::other(Conflict(format!("`{name}` {problem}"))));
    match old {
        _ if FileKind::of(path).is_some_and(|kind| kind != FileKind::Contract) => {
            Err(usage(format!("`{name}` is no name for a contract; end it with `.brief`")))
        }
        Content::Missing => Ok(()),
        Content::Folder => conflict("is a folder; give `-o` the name of a file"),
        _ if !may_overwrite => {
            conflict("already exists; pass `--force` to overwrite it, or `-o` another name")
        }
        Content::Text(_) | Content::Garbled(_) => Ok(()),
        Content::TooLarge | Content::Unreadable(_) => {
            conflict("cannot be read, so it is not overwritten")
        }
    }
}
