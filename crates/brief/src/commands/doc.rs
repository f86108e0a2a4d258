//! `brief doc`.

use std::io::{self, Write};
use std::path::Path;

use brief_analysis::count;
use brief_db::{Database, Db, FileKind};

use super::contract::Contract;
use super::output;
use super::usage;
use crate::cli::Doc;
use crate::render::print;

pub(super) fn doc(db: &Database, arguments: &Doc) -> io::Result<bool> {
    let contract = Contract::one(db, arguments.file.as_deref(), arguments.task.as_deref())?;
    contract.require_sound(&[])?;
    let only = arguments.task.as_deref().map(|task| contract.task(Some(task))).transpose()?;
    let text = brief_author::document(db, contract.file, only);
    let Some(path) = arguments.output.as_deref().filter(|path| *path != Path::new("-")) else {
        return print(|out| out.write_all(text.as_bytes())).map(|()| true);
    };
    let file = db.file(path);
    if file == contract.file || !matches!(file.kind(db), None | Some(FileKind::Markdown)) {
        return Err(usage(format!(
            "`{}` is a name that brief reads; give one such as `contract.md`",
            path.display()
        )));
    }
    let tasks = count(if only.is_some() { 1 } else { contract.task_names().len() }, "task");
    output::save(db, file, &text, &tasks, arguments.force).map(|()| true)
}
