//! The compiler's own fixes, applied until no more can be.

use std::collections::BTreeMap;

use brief_analysis::registry::names::MISSING_GOAL;
use brief_analysis::registry::policy::UNCONSTRAINED_ARGUMENT;
use brief_analysis::registry::types::INCOMPLETE_MATCH;
use brief_analysis::{Diagnostic, Edit, Rule};

use super::{Bench, is_syntax_error, sift};

/// One fix often uncovers the next.
const MAX_PASSES: usize = 32;

/// Their fixes leave a blank for a person to fill, and would only hide the diagnostic.
const PLACEHOLDERS: [&Rule; 3] = [&MISSING_GOAL, &UNCONSTRAINED_ARGUMENT, &INCOMPLETE_MATCH];

/// Applies the fixes of the `is_wanted` rules that cure their diagnostic, break nothing, and give
/// a contract that `is_acceptable`. Returns the diagnostics that were fixed.
pub(crate) fn apply(
    bench: &mut Bench<'_>,
    is_wanted: impl Fn(&Rule) -> bool,
    is_acceptable: impl Fn(&Bench<'_>) -> bool,
) -> Vec<Diagnostic> {
    let mut fixed = Vec::new();
    for _ in 0..MAX_PASSES {
        let fixable = bench.diagnostics().filter(|it| !it.edits.is_empty());
        let rules: BTreeMap<_, _> = fixable.map(|it| (it.rule.code, it.rule)).collect();
        let before = fixed.len();
        for rule in rules.into_values().filter(|it| is_wanted(it) && !PLACEHOLDERS.contains(it)) {
            fixed.extend(apply_rule(bench, rule, &is_acceptable));
        }
        if fixed.len() == before {
            break;
        }
    }
    fixed
}

fn apply_rule(
    bench: &mut Bench<'_>,
    rule: &'static Rule,
    is_acceptable: impl Fn(&Bench<'_>) -> bool,
) -> Vec<Diagnostic> {
    let all: Vec<Diagnostic> = bench.diagnostics().filter(|it| it.rule == rule).cloned().collect();
    let base = bench.text().to_owned();
    let edited = |chosen: &[&Diagnostic]| {
        let edits: Vec<Edit> = chosen.iter().flat_map(|it| &it.edits).cloned().collect();
        Edit::apply(&edits, &base)
    };
    // An error may hide others, so its fix is held only to the syntax.
    let is_fixing_errors = all.iter().any(Diagnostic::is_error);
    let is_damage = |it: &&Diagnostic| !is_fixing_errors || is_syntax_error(it);
    let damage = |bench: &Bench<'_>| bench.errors().filter(is_damage).count();
    let old_damage = damage(bench);
    let chosen = sift(&apart(&all), &base, |chosen| {
        bench.set(&edited(chosen));
        let left = bench.diagnostics().filter(|it| it.rule == rule).count();
        left + chosen.len() <= all.len() && damage(bench) <= old_damage && is_acceptable(bench)
    });
    bench.set(&edited(&chosen));
    chosen.into_iter().cloned().collect()
}

/// Those whose edits touch no earlier one's. Two may ask for the same import.
fn apart(all: &[Diagnostic]) -> Vec<&Diagnostic> {
    let mut taken = BTreeMap::new();
    let mut is_apart = |diagnostic: &&Diagnostic| {
        let ranges = || diagnostic.edits.iter().map(|edit| (edit.range.start(), edit.range.end()));
        let is_free = ranges().all(|(start, end)| {
            taken.range(..=end).next_back().is_none_or(|(_, &taken_end)| taken_end < start)
        });
        taken.extend(ranges().filter(|_| is_free));
        is_free
    };
    all.iter().filter(|it| !it.edits.is_empty() && is_apart(it)).collect()
}
