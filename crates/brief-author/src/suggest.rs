//! Changes to a contract, each one checked, and marked if it widens what a task may do.

mod by_model;
mod from_log;
mod inventory;
mod patterns;
mod rules;

use std::io;

use brief_analysis::{Diagnostic, check_files};
use brief_db::{Database, File};
use brief_state::Attempt;
use indexmap::IndexMap;

use crate::diff::{Rights, compare};
use crate::model::Model;
use crate::repair::{Bench, fixes};

/// It builds on the suggestion before it.
pub struct Suggestion {
    pub title: String,
    /// What it is for.
    pub reasons: Vec<String>,
    /// How it widens a task's rights, or may. Empty if it does not.
    pub widenings: Vec<String>,
    /// The whole contract, with it.
    pub text: String,
}

/// Leaves the text of its last suggestion in the database, and writes nothing.
pub struct Suggester<'a> {
    bench: Bench<'a>,
    tell: &'a dyn Fn(&str),
    /// The text after the last suggestion, and what that permits.
    settled: (String, Rights),
    keeps_format: bool,
    suggestions: Vec<Suggestion>,
}

impl<'a> Suggester<'a> {
    /// `tell` gets lines for the user.
    pub fn new(db: &'a mut Database, file: File, tell: &'a dyn Fn(&str)) -> Suggester<'a> {
        let settled = (file.text(db).to_owned(), Rights::of(db, file));
        let bench = Bench { db, file };
        let keeps_format = bench.is_formatted();
        Suggester { bench, tell, settled, keeps_format, suggestions: Vec::new() }
    }

    /// Those that widen nothing come first, so that they can be taken alone.
    pub fn add_compilers_fixes(&mut self) {
        let rights = &self.settled.1;
        let is_safe = |bench: &Bench<'_>| {
            !compare(rights, &Rights::of(bench.db, bench.file)).iter().any(|it| it.widens())
        };
        let fixed = fixes::apply(&mut self.bench, |_| true, is_safe);
        self.propose("The compiler's fixes".into(), summarise(&fixed));
        let fixed = fixes::apply(&mut self.bench, |_| true, |_| true);
        self.propose("The compiler's fixes".into(), summarise(&fixed));
    }

    /// Whether errors remain, and none is in an interface or the manifest, where it may be their cause.
    pub fn has_work_for_a_model(&self) -> bool {
        let is_sound =
            |it: &brief_analysis::Checked<'_>| !it.diagnostics.iter().any(Diagnostic::is_error);
        self.bench.errors().next().is_some()
            && check_files(self.bench.db, &[self.bench.file])[1..].iter().all(is_sound)
    }

    /// A failure loses none of the suggestions so far.
    pub fn add_models_fixes(&mut self, model: &Model) -> io::Result<()> {
        (self.tell)(&format!("Asking {model}."));
        let mut fixed = Vec::new();
        let outcome = by_model::repair(&mut self.bench, model, &mut fixed, self.tell);
        self.propose("The model's fixes".into(), summarise(&fixed));
        outcome
    }

    /// The tightest `allow` for the permitted ones of `calls`, in a contract that checks. Calls
    /// that the task now refuses are proposed apart, and only if they `are_own`.
    pub fn add_allow_block(
        &mut self,
        task: &str,
        calls: &[Attempt],
        are_own: bool,
    ) -> io::Result<()> {
        let calls = from_log::permitted(&self.bench, task, calls, self.tell)?;
        let reasons = from_log::tighten(&mut self.bench, task, &calls, self.tell)?;
        self.propose(format!("The tightest `allow` for `{task}`"), reasons);
        if are_own {
            let reasons = from_log::extend(&mut self.bench, task, &calls)?;
            self.propose(format!("Calls in the log that `{task}` now refuses"), reasons);
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<Suggestion> {
        self.suggestions
    }

    fn propose(&mut self, title: String, reasons: Vec<String>) {
        if self.keeps_format && self.bench.text() != self.settled.0 {
            self.bench.format();
        }
        if self.bench.text() == self.settled.0 {
            return;
        }
        let (text, rights) =
            (self.bench.text().to_owned(), Rights::of(self.bench.db, self.bench.file));
        let changes = compare(&self.settled.1, &rights);
        let widening = changes.iter().filter(|it| it.widens());
        let widenings = widening.map(|it| format!("`{}` {it}", it.task)).collect();
        self.suggestions.push(Suggestion { title, reasons, widenings, text: text.clone() });
        self.settled = (text, rights);
    }
}

fn summarise(fixed: &[Diagnostic]) -> Vec<String> {
    let mut times: IndexMap<String, usize> = IndexMap::new();
    for Diagnostic { rule, message, .. } in fixed {
        *times.entry(format!("{}: {message}", rule.code)).or_default() += 1;
    }
    let line = |(line, times)| if times == 1 { line } else { format!("{line} ({times} times)") };
    times.into_iter().map(line).collect()
}
