//! Diagnostics with excerpts on standard error, and a summary on standard output.

use std::io::{self, IsTerminal, Write};

use brief_analysis::registry::files::UNREADABLE_FILE;
use brief_analysis::registry::spec::SECRET;
use brief_analysis::{Diagnostic, count};
use brief_db::{Database, lines_of};
use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::Error;
use codespan_reporting::term::termcolor::{Ansi, NoColor, WriteColor};
use codespan_reporting::term::{Config, emit_to_write_style};

use super::excerpt::{Excerpt, Source};
use super::{Findings, print, write_to};

pub(crate) fn print_diagnostics(db: &Database, findings: &[Findings<'_>]) -> io::Result<()> {
    if findings.iter().all(|findings| findings.diagnostics.is_empty()) {
        return Ok(());
    }
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let in_colour = io::stderr().is_terminal()
        && !is_set("NO_COLOR")
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    write_to(io::stderr().lock(), |out| {
        if in_colour {
            write_all(db, findings, &mut Ansi::new(out))
        } else {
            write_all(db, findings, &mut NoColor::new(out))
        }
    })
}

fn write_all(db: &Database, all: &[Findings<'_>], out: &mut impl WriteColor) -> io::Result<()> {
    let config = Config::default();
    for Findings { name, file, diagnostics } in
        all.iter().filter(|findings| !findings.diagnostics.is_empty())
    {
        let secrets =
            diagnostics.iter().filter(|it| it.rule == &SECRET).map(|it| it.range).collect();
        let source = Source { name, text: file.text(db), lines: lines_of(db, *file), secrets };
        for diagnostic in diagnostics.iter() {
            let excerpt = Excerpt::new(&source, diagnostic);
            emit_to_write_style(out, &config, &excerpt, &convert(diagnostic, name, &excerpt))
                .map_err(|error| match error {
                    Error::Io(error) => error,
                    other => io::Error::other(other),
                })?;
        }
    }
    Ok(())
}

fn convert(diagnostic: &Diagnostic, name: &str, excerpt: &Excerpt<'_>) -> codespan::Diagnostic<()> {
    let severity =
        if diagnostic.is_error() { codespan::Severity::Error } else { codespan::Severity::Warning };
    let converted = codespan::Diagnostic::new(severity)
        .with_code(diagnostic.rule.code)
        .with_note(format!("fix: {}", diagnostic.fix));
    if diagnostic.rule == &UNREADABLE_FILE {
        return converted.with_message(format!("{name}: {}", diagnostic.message));
    }
    let primary = excerpt.locate(diagnostic.range).map(|range| codespan::Label::primary((), range));
    let others = diagnostic.labels.iter().filter_map(|label| {
        Some(
            codespan::Label::secondary((), excerpt.locate(label.range)?)
                .with_message(&label.message),
        )
    });
    converted.with_message(&diagnostic.message).with_labels_iter(primary.into_iter().chain(others))
}

pub(crate) fn print_summary(db: &Database, findings: &[Findings<'_>]) -> io::Result<()> {
    let problems = match Findings::count(findings) {
        (0, 0) => "no problems".into(),
        (0, warnings) => count(warnings, "warning"),
        (errors, 0) => count(errors, "error"),
        (errors, warnings) => {
            format!("{} and {}", count(errors, "error"), count(warnings, "warning"))
        }
    };
    let tasks: usize = findings.iter().map(|findings| findings.tasks(db).count()).sum();
    let tasks = if tasks == 0 { String::new() } else { format!(" with {}", count(tasks, "task")) };
    print(|out| match findings.len() {
        0 => writeln!(out, "Found nothing to check."),
        files => writeln!(out, "Checked {}{tasks}: {problems}.", count(files, "file")),
    })
}
