//! Rules for `.brief` and `.briefskill` files.

use brief_db::{Db, File};
use smol_str::SmolStr;

/// The names of a contract's tasks; `None` while a syntax error may hide one.
pub(crate) fn task_names(db: &dyn Db, file: File) -> Option<Vec<SmolStr>> {
    let lines = file.text(db).lines();
    Some(
        lines
            .filter_map(|line| Some(line.strip_prefix("task ")?.split(' ').next()?.into()))
            .collect(),
    )
}
