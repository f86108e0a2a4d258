//! `brief fmt`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use brief_analysis::registry::files::{BAD_TEXT, SYNTAX, UNREADABLE_FILE};
use brief_analysis::{check_file, count, is_plain_markdown};
use brief_db::{Content, Database, Db, Encoding, File, rewrite};
use brief_fmt::Language;

use super::check::discover;
use crate::cli::Fmt;
use crate::render::{Findings, print, terminal};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Action {
    Print,
    Write,
    Check,
}

/// Counts of files.
#[derive(Default)]
struct Tally {
    changed: usize,
    unchanged: usize,
    failed: usize,
}

pub(super) fn fmt(db: &mut Database, arguments: &Fmt) -> io::Result<bool> {
    let jobs = jobs(db, arguments);
    let mut tally = Tally::default();
    let mut seen = HashSet::new();
    for (path, action) in &jobs {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { &arguments.stdin_name } else { path };
        if !seen.insert((db.real_path(name), *action)) {
            continue;
        }
        let (file, encoding) = load(db, name, is_stdin, *action)?;
        if *action != Action::Print && (language(db, file).is_none() || is_plain_markdown(db, file))
        {
            continue;
        }
        let name = name.strip_prefix(".").unwrap_or(name).display().to_string();
        let Some(new) = formatted(db, file) else {
            report_refusal(db, name, file)?;
            tally.failed += 1;
            continue;
        };
        let old = file.text(db);
        match action {
            Action::Print => print(|out| out.write_all(&encoding.encode(&new)))?,
            _ if new == old => tally.unchanged += 1,
            Action::Check => {
                print_diff(&name, old, &new)?;
                tally.changed += 1;
            }
            Action::Write => match rewrite(file.path(db), old, &new) {
                Ok(()) => tally.changed += 1,
                Err(error) => {
                    complain(&name, &format!("this file was not rewritten: {error}"));
                    tally.failed += 1;
                }
            },
        }
    }
    // A summary would become part of the printed text.
    if jobs.iter().all(|(_, action)| *action != Action::Print) {
        print_summary(&tally, arguments.check)?;
    }
    Ok(tally.failed == 0 && !(arguments.check && tally.changed > 0))
}

fn jobs(db: &Database, arguments: &Fmt) -> Vec<(PathBuf, Action)> {
    let in_place = if arguments.check { Action::Check } else { Action::Write };
    let found = |paths| discover(db, paths).files.into_iter().map(|path| (path, in_place));
    let paths = &arguments.paths.paths;
    if paths.is_empty() {
        return found(&[]).collect();
    }
    let mut jobs = Vec::new();
    for path in paths {
        let is_stdin = path == Path::new("-");
        if !is_stdin && path.is_dir() {
            jobs.extend(found(std::slice::from_ref(path)));
        } else if arguments.check || (arguments.write && !is_stdin) {
            jobs.push((path.clone(), in_place));
        } else {
            jobs.push((path.clone(), Action::Print));
        }
    }
    jobs
}

/// What is printed is read here and not by the database, which forgets encodings and opens no pipe.
fn load(
    db: &mut Database,
    name: &Path,
    is_stdin: bool,
    action: Action,
) -> io::Result<(File, Encoding)> {
    let (content, encoding) = if is_stdin {
        Encoding::read(io::stdin())?
    } else if let Some(Ok(stream)) = (action == Action::Print).then(|| std::fs::File::open(name)) {
        Encoding::read(stream)?
    } else {
        return Ok((db.file(name), Encoding::default()));
    };
    Ok((db.set_buffer(name, content), encoding))
}

fn language(db: &Database, file: File) -> Option<Language> {
    Language::of(file.kind(db))
}

fn formatted(db: &Database, file: File) -> Option<String> {
    let Content::Text(text) = file.content(db) else { return None };
    match language(db, file) {
        Some(language) => brief_fmt::format(text, language),
        None => Some(text.to_string()),
    }
}

/// Shows why a file cannot be formatted, and none of its other problems.
fn report_refusal(db: &Database, name: String, file: File) -> io::Result<()> {
    let mut diagnostics = check_file(db, file).to_vec();
    if language(db, file) != Some(Language::Markdown) {
        diagnostics.retain(|it| [&BAD_TEXT, &SYNTAX, &UNREADABLE_FILE].contains(&it.rule));
    }
    if diagnostics.is_empty() {
        complain(&name, "this file cannot be read as text");
    }
    terminal::print_diagnostics(db, &[Findings { name, file, diagnostics: diagnostics.into() }])
}

fn complain(name: &str, message: &str) {
    let _ = writeln!(io::stderr(), "error: {name}: {message}");
}

pub(super) fn print_diff(name: &str, old: &str, new: &str) -> io::Result<()> {
    print(|out| write!(out, "--- {name}\n+++ {name}\n{}", brief_fmt::diff(old, new)))
}

fn print_summary(tally: &Tally, is_check: bool) -> io::Result<()> {
    let changed = if is_check { "to format" } else { "formatted" };
    let counts = [
        (tally.changed, changed),
        (tally.unchanged, "already formatted"),
        (tally.failed, "left alone because of errors"),
    ];
    let counts = counts.iter().filter(|(files, _)| *files > 0);
    let phrases: Vec<String> =
        counts.map(|&(files, what)| format!("{} {what}", count(files, "file"))).collect();
    print(|out| match phrases[..] {
        [] => writeln!(out, "Found nothing to format."),
        _ => writeln!(out, "{}.", phrases.join(", ")),
    })
}
