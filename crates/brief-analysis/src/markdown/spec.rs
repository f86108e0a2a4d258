//! Rules for `PROJECT_SPEC.md`.

pub(super) mod charter;
pub(super) mod contracts;
pub(super) mod edits;
mod github;
mod mode;
pub(super) mod patch;
pub(super) mod plan;
mod scope;
mod sections;
mod snapshot;
mod spelling;
mod tasks;
pub(super) mod widening;

use brief_db::{Db, File};
use brief_markdown::spec::Spec;
use text_size::TextRange;

use crate::Diagnostic;
use crate::registry::spec::{OPEN_PLACEHOLDER, SECRET};

/// `spec` was read from `text`, which is that of `file` or would take its place.
pub(super) fn problems(db: &dyn Db, file: File, spec: &Spec<'_>, text: &str) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let out = &mut problems;
    sections::check(spec, text, out);
    spelling::check(spec, out);
    mode::check(spec, out);
    tasks::check(spec, out);
    contracts::check(db, file, spec, out);
    out.extend(snapshot::contradiction(spec));
    scope::check(spec, out);
    github::check(spec, out);

    // An open question explains whatever else is wrong with its line, or lacking in its section.
    let lines: Vec<TextRange> = spec.placeholders.iter().map(|&(_, line)| line).collect();
    let undecided = spec.sections.iter().filter(|section| touches(&lines, section.range));
    let titles: Vec<TextRange> = undecided.map(|section| section.title.range()).collect();
    out.retain(|it| {
        !touches(&lines, TextRange::empty(it.range.start())) && !touches(&titles, it.range)
    });
    for (placeholder, _) in &spec.placeholders {
        let message = "this still waits for the user's answer";
        out.push(Diagnostic::new(&OPEN_PLACEHOLDER, placeholder.range(), message));
    }

    // Another message about the same text could quote the secret.
    let secrets = crate::secrets::find(text);
    let ranges: Vec<TextRange> = secrets.iter().map(|&(range, _)| range).collect();
    out.retain(|it| !touches(&ranges, it.range));
    for (range, name) in secrets {
        out.push(Diagnostic::new(&SECRET, range, format!("this looks like {name}")));
    }
    problems
}

/// `sorted` holds ranges that do not overlap.
fn touches(sorted: &[TextRange], range: TextRange) -> bool {
    let next = sorted.partition_point(|other| other.end() <= range.start());
    sorted
        .get(next)
        .is_some_and(|other| other.start() < range.end() || other.contains(range.start()))
}
