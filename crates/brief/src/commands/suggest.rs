//! `brief suggest`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use brief_analysis::registry::types::STALE_LOCK;
use brief_analysis::{count, is_contract, list};
use brief_author::model::Model;
use brief_author::suggest::{Suggester, Suggestion};
use brief_db::{Database, Db, File, FileKind, Project, project_of};
use brief_state::Trace;

use super::audit::{read_log, warn_of_damage};
use super::contract::Contract;
use super::fmt::print_diff;
use super::usage;
use crate::cli::Suggest;
use crate::render::{Findings, note, print, shorten, terminal};

const MAX_LINES: usize = 20;

pub(super) fn suggest(db: &mut Database, arguments: &Suggest) -> io::Result<bool> {
    let input = arguments.input.as_deref();
    let log = input.filter(|path| is_log(db, path));
    let contract = match (input.filter(|_| log.is_none()), arguments.file.as_deref()) {
        (Some(_), Some(_)) => return Err(usage("with `--file`, FILE must be an audit log")),
        (input, file) => input.or(file),
    };
    match (log, arguments.last_run) {
        (Some(_), true) => Err(usage("give a log or `--last-run`, and not both")),
        (None, false) if arguments.task.is_some() => Err(usage("`--task` goes with an audit log")),
        (None, false) => fix(db, contract, arguments),
        _ => fit(db, log, contract, arguments),
    }
}

fn is_log(db: &Database, path: &Path) -> bool {
    let is_named_so =
        path.extension().is_some_and(|it| ["jsonl", "json", "log"].iter().any(|log| it == *log));
    is_named_so
        || FileKind::of(path).is_none() && db.file(path).text(db).trim_start().starts_with('{')
}

fn fix(db: &mut Database, contract: Option<&Path>, arguments: &Suggest) -> io::Result<bool> {
    let contract = Contract::one(db, contract, None)?;
    if !is_contract(db, contract.file) {
        return contract.require_sound(&[]).map(|()| false);
    }
    let Contract { path, file, .. } = contract;
    let root = project_of(db, file).root.as_deref().unwrap_or(db.working_folder()).to_owned();
    let old = file.text(db).to_owned();
    let mut suggester = Suggester::new(db, file, &note);
    suggester.add_compilers_fixes();
    let mut asked = Ok(());
    if suggester.has_work_for_a_model() {
        asked = Model::choose(arguments.model.into(), &root).and_then(|model| match model {
            Some(model) => suggester.add_models_fixes(&model),
            None => {
                note("With no model, only the compiler's own fixes are suggested.");
                Ok(())
            }
        });
    }
    let suggestions = suggester.finish();
    let is_sound = present(db, path, file, &old, &suggestions, arguments)?;
    asked.map(|()| is_sound)
}

fn fit(
    db: &mut Database,
    log: Option<&Path>,
    contract: Option<&Path>,
    arguments: &Suggest,
) -> io::Result<bool> {
    let (log, trace) = read_log(db, log)?;
    warn_of_damage(&log, &trace);
    let tasks: BTreeSet<&str> =
        trace.sessions.iter().map(|it| it.task.as_str()).filter(|it| !it.is_empty()).collect();
    let task = match arguments.task.as_deref() {
        None if tasks.len() > 1 => {
            return Err(usage(format!(
                "the log is of several tasks; give `--task` with {}",
                list(tasks, "or")
            )));
        }
        task => task.or(tasks.first().copied()),
    };
    if trace.calls.iter().all(|call| !call.allowed) {
        return Err(io::Error::other(format!("`{}` holds no permitted call", log.display())));
    }
    let logged = logged_contract(db, &trace, task);
    let contract = Contract::one(db, contract.or(logged.as_deref()), task)?;
    contract.require_sound(&[])?;
    let task = contract.task(task)?.to_owned();
    let Contract { path, file, .. } = contract;
    if tasks.len() > 1 {
        note(&format!("The log is of several tasks. Each call counts that `{task}` may make."));
    }
    let old = file.text(db).to_owned();
    let mut suggester = Suggester::new(db, file, &note);
    let fitted = suggester.add_allow_block(&task, &trace.calls, tasks.len() <= 1);
    let suggestions = suggester.finish();
    if fitted.is_ok() || !suggestions.is_empty() {
        present(db, path, file, &old, &suggestions, arguments)?;
    }
    fitted.map(|()| true)
}

/// A log may come from anywhere, so it can name only a contract of this project.
fn logged_contract(db: &Database, trace: &Trace, task: Option<&str>) -> Option<PathBuf> {
    let session = trace.sessions.iter().rfind(|session| Some(&*session.task) == task)?;
    let root = Project::root_around(db, db.working_folder());
    let file = db.file(&root.join(&session.contract));
    let is_ours = file.kind(db) == Some(FileKind::Contract) && file.path(db).starts_with(root);
    (is_ours && file.exists(db)).then(|| shorten(db, file.path(db)))
}

/// Prints the suggestions, writes those that are asked for, and shows what then remains. Returns
/// whether that is free of errors.
fn present(
    db: &mut Database,
    path: PathBuf,
    file: File,
    old: &str,
    suggestions: &[Suggestion],
    arguments: &Suggest,
) -> io::Result<bool> {
    let (name, mut before) = (path.display().to_string(), old);
    for suggestion in suggestions {
        print_heading(suggestion)?;
        print_diff(&name, before, &suggestion.text)?;
        before = &suggestion.text;
    }
    let safe = suggestions.iter().take_while(|it| it.widenings.is_empty()).count();
    let taken =
        if arguments.apply && !arguments.widen { &suggestions[..safe] } else { suggestions };
    let text = taken.last().map_or(old, |suggestion| &suggestion.text);
    if arguments.apply && text != old {
        super::output::write_over(db, file, &old.to_owned().into(), text)?;
    }
    db.set_buffer(&path, text.to_owned());
    let remaining = Contract { db, path, file }.findings(&[&STALE_LOCK]);
    terminal::print_diagnostics(db, &remaining)?;
    let errors = Findings::count(&remaining).0;
    let state =
        if errors == 0 { "checks".into() } else { format!("has {}", count(errors, "error")) };
    let (all, widening) = (count(suggestions.len(), "suggestion"), suggestions.len() - safe);
    note(&match (arguments.apply, taken.len()) {
        _ if suggestions.is_empty() => format!("Nothing to suggest; {name} {state}."),
        (false, _) => format!("With {all}, {name} {state}. Nothing was written."),
        (true, taken) => format!("Applied {taken} of {all}; {name} {state}."),
    });
    match (safe, widening) {
        (1.., 0) if !arguments.apply => note("`--apply` writes the changes."),
        (1.., 1..) if !arguments.apply => {
            note("`--apply` stops before the first that widens; `--apply --widen` writes all.")
        }
        (_, 1..) if !arguments.widen => {
            note("What widens a task's rights is written only by `--apply --widen`.")
        }
        _ => {}
    }
    Ok(errors == 0)
}

/// As comments, which `patch` passes over.
fn print_heading(Suggestion { title, reasons, widenings, .. }: &Suggestion) -> io::Result<()> {
    print(|out| {
        writeln!(out, "# {title}{}", if widenings.is_empty() { "" } else { " (WIDENS)" })?;
        for (mark, lines) in [("", reasons), ("! ", widenings)] {
            for line in lines.iter().take(MAX_LINES) {
                writeln!(out, "#   {mark}{}", line.replace('\n', "\n#     "))?;
            }
            if lines.len() > MAX_LINES {
                writeln!(out, "#   {mark}and {} more", lines.len() - MAX_LINES)?;
            }
        }
        Ok(())
    })
}
