//! A task's `Contract:` must name a task in a `.brief` file.

use std::path::Path;

use brief_db::{Content, Db, File, FileKind};
use brief_markdown::spec::{ContractLink, Spec};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::Diagnostic;
use crate::language::task_names;
use crate::markdown::root::{normalize, root_of};
use crate::registry::spec::BROKEN_CONTRACT;
use crate::wording::{clip, closest, count, list};

pub(super) fn check(db: &dyn Db, file: File, spec: &Spec<'_>, out: &mut Vec<Diagnostic>) {
    let mut names = FxHashMap::<File, Option<IndexSet<SmolStr>>>::default();
    for link in spec.tasks.iter().flat_map(|task| &task.contracts) {
        match contract_of(db, file, link) {
            Ok(contract) => {
                let read = || task_names(db, contract).map(IndexSet::from_iter);
                let names = names.entry(contract).or_insert_with(read).as_ref();
                out.extend(names.and_then(|names| unknown_task(link, names)));
            }
            Err(message) => {
                let place = if link.path.text.is_empty() { link.source } else { link.path };
                out.push(Diagnostic::new(&BROKEN_CONTRACT, place.range(), message));
            }
        }
    }
}

pub(crate) fn contract_of(
    db: &dyn Db,
    spec: File,
    link: &ContractLink<'_>,
) -> Result<File, String> {
    let root = root_of(db, spec).unwrap_or(spec.folder(db));
    let (written, shown) = (link.path.text, clip(link.path.text));
    if written.is_empty() {
        return Err("this names no contract file".into());
    }
    if FileKind::of(Path::new(written)) != Some(FileKind::Contract) {
        return Err(format!("`{shown}` is not a `.brief` file"));
    }
    let path = normalize(&written.replace('\\', "/")).filter(|_| !Path::new(written).has_root());
    let path =
        path.ok_or_else(|| format!("`{shown}` does not lead down from the project's root"))?;
    let contract = db.file(&root.join(path));
    match contract.content(db) {
        Content::Text(_) => Ok(contract),
        Content::Missing => Err(format!("the project has no `{shown}`")),
        _ => Err(format!("`{shown}` cannot be read as a contract")),
    }
}

fn unknown_task(link: &ContractLink<'_>, names: &IndexSet<SmolStr>) -> Option<Diagnostic> {
    let path = clip(link.path.text);
    let (problem, meant) = match link.task.filter(|name| !name.text.is_empty()) {
        Some(name) if names.contains(name.text) => return None,
        None if names.len() == 1 => return None,
        Some(name) => {
            let message = format!("`{path}` has no task `{}`", clip(name.text));
            let meant = closest(name.text, names.iter().map(SmolStr::as_str));
            (Diagnostic::new(&BROKEN_CONTRACT, name.range(), message), meant)
        }
        None => {
            let message =
                format!("`{path}` has {}, and this names none", count(names.len(), "task"));
            (Diagnostic::new(&BROKEN_CONTRACT, link.source.range(), message), None)
        }
    };
    Some(match names.is_empty() {
        true => problem.fix("add the task to the contract"),
        false => problem.fix(format!("name {} after the `#`", list(names, "or"))).respell(meant),
    })
}
