//! A model's repair of the errors that the compiler has no fix for.

use std::io;

use brief_analysis::semantic::trees_of;
use brief_analysis::{Diagnostic, Edit};
use brief_db::line_end;
use brief_syntax::{TextRange, TextSize};

use super::inventory::Inventory;
use crate::catalog::Catalog;
use crate::model::Model;
use crate::repair::dialogue::{Dialogue, MAX_CONTRACT_BYTES, bullets, fence};
use crate::repair::{Bench, is_syntax_error};

/// Of a large contract, so that one command makes a bounded number of requests.
const MAX_PARTS: usize = 5;

/// Adds the errors that it cures to `fixed`.
pub(super) fn repair(
    bench: &mut Bench<'_>,
    model: &Model,
    fixed: &mut Vec<Diagnostic>,
    tell: &dyn Fn(&str),
) -> io::Result<()> {
    let (catalog, parts) = (Catalog::around(bench.db, bench.file), parts(bench));
    if parts.is_empty() {
        tell("warning: the tasks with errors are too large to send to a model");
    }
    // From the end, so that a repair moves no other part.
    for &part in parts.iter().rev() {
        let base = bench.text().to_owned();
        let mut errors: Vec<Diagnostic> = errors_in(bench, part).cloned().collect();
        let request = request(bench, part, &errors);
        let mut trial = Trial::new(bench, part, &errors);
        let dialogue = Dialogue { model, catalog: &catalog, subject: &base[part], request, tell };
        let problems = dialogue.hold(bench, |bench, answer| trial.judge(bench, answer));
        bench.set(trial.best.as_ref().unwrap_or(&base));
        if trial.best.is_some() {
            // The errors before the part are as they were, and those in it come next.
            let later = bench.errors().filter(|it| it.range.start() >= part.start());
            for left in later.take(trial.fewest_errors) {
                if let Some(at) = errors.iter().position(|old| old.message == left.message) {
                    errors.remove(at);
                }
            }
            fixed.extend(errors);
        }
        let problems = problems?;
        if trial.best.is_none() {
            tell(&format!(
                "No answer could be used. In the last:\n{}",
                bullets(&problems).trim_end()
            ));
        }
    }
    Ok(())
}

fn errors_in<'a>(bench: &'a Bench<'_>, part: TextRange) -> impl Iterator<Item = &'a Diagnostic> {
    bench.errors().filter(move |error| part.contains_inclusive(error.range.start()))
}

/// The whole contract, or if it is large, the first tasks that have errors.
fn parts(bench: &Bench<'_>) -> Vec<TextRange> {
    let text = bench.text();
    if text.len() <= MAX_CONTRACT_BYTES {
        return vec![TextRange::up_to(TextSize::of(text))];
    }
    let pieces = trees_of(bench.db, bench.file).map(|root| root.range());
    let small = pieces.filter(|piece| text[*piece].len() <= MAX_CONTRACT_BYTES);
    let has_error = |piece: &TextRange| bench.errors().any(|it| piece.contains(it.range.start()));
    small.filter(has_error).take(MAX_PARTS).collect()
}

fn request(bench: &Bench<'_>, part: TextRange, errors: &[Diagnostic]) -> String {
    let is_whole = part.len() == TextSize::of(bench.text());
    let what = if is_whole { "this contract" } else { "this part of a larger contract" };
    let problems: Vec<String> = errors.iter().map(|error| bench.describe(error)).collect();
    format!(
        "Repair {what}, and give all of it back:\n\n{}\nThe compiler reports:\n{}\n\
         Change as little as you can, and permit no more than you must. Remove no task, step, call, \
         test, comment or rule, and keep each goal, `deny` and `forbids` as it is.\n",
        fence("brief", &bench.text()[part]),
        bullets(&problems)
    )
}

/// Tries answers in place of one part, and remembers the best.
struct Trial {
    base: String,
    part: TextRange,
    inventory: Inventory,
    /// In the rest of the contract.
    other_errors: usize,
    fewest_errors: usize,
    best: Option<String>,
}

impl Trial {
    fn new(bench: &Bench<'_>, part: TextRange, errors: &[Diagnostic]) -> Trial {
        let faults = errors.iter().map(|error| error.range - part.start());
        Trial {
            base: bench.text().into(),
            part,
            inventory: Inventory::of(&bench.text()[part], &faults.collect::<Vec<_>>()),
            other_errors: bench.errors().count() - errors.len(),
            fewest_errors: errors.len(),
            best: None,
        }
    }

    fn judge(&mut self, bench: &mut Bench<'_>, answer: &str) -> Vec<String> {
        let old = &self.base[self.part];
        let lead = &old[..old.len() - old.trim_start().len()];
        let body = answer.replace('\n', line_end(&self.base).unwrap_or("\n"));
        let text = [lead, &body, &old[old.trim_end().len()..]].concat();
        let part = TextRange::at(self.part.start(), TextSize::of(&text));
        bench.set(&Edit::apply(&[Edit { range: self.part, text }], &self.base));
        let errors: Vec<&Diagnostic> = errors_in(bench, part).collect();
        let mut problems: Vec<String> = errors.iter().map(|it| bench.describe(it)).collect();
        // Neither the errors nor the losses of such an answer can be counted.
        if errors.iter().any(|error| is_syntax_error(error)) {
            return problems;
        }
        problems.extend(self.inventory.losses(answer));
        if bench.errors().count() - errors.len() > self.other_errors {
            problems.push("it breaks another part of the contract".into());
        }
        if problems.len() == errors.len() && errors.len() < self.fewest_errors {
            (self.fewest_errors, self.best) = (errors.len(), Some(bench.text().into()));
        }
        problems
    }
}
