//! What makes a change to the spec wait for the user: all that cannot be shown to ask as much of the agent as
//! before, and to permit no more.

use brief_markdown::spec::{ScopeEntry, SectionName, Spec, Statement, Task};
use rustc_hash::{FxHashMap, FxHashSet};

use super::charter::Charter;
use super::plan::commands;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Widening {
    /// Or the repair of one with errors.
    FirstSpec,
    /// What a section says of the goal, or of how it is judged.
    Rewrites(SectionName),
    RewritesOtherText,
    /// A pattern.
    Allows(String),
    Unprotects(String),
    DropsTask(String),
    /// Its title, its check or another of its lines.
    RewritesTask(String),
    /// Another task would become current, free of this one's contract.
    LiftsContract(String),
    WeakensValidation,
    GrantsRemoteRight,
}

fn keeps<'t>(mut old: impl Iterator<Item = &'t str>, new: impl Iterator<Item = &'t str>) -> bool {
    let new: FxHashSet<&str> = new.collect();
    old.all(|it| new.contains(it))
}

fn texts<'t>(lines: impl Iterator<Item = Statement<'t>>) -> impl Iterator<Item = &'t str> {
    lines.map(Statement::text)
}

pub(super) fn between<'t>(
    (old, old_text): (&Spec<'t>, &str),
    (new, new_text): (&Spec<'t>, &str),
) -> Vec<Widening> {
    use SectionName::*;
    let (before, after) = (Charter::of(old, old_text), Charter::of(new, new_text));
    let is_same = |name| texts(old.statements(name)).eq(texts(new.statements(name)));
    let only_grows = |name| keeps(texts(old.statements(name)), texts(new.statements(name)));
    let lasting =
        |spec: &Spec<'t>| spec.snapshot.lasting.iter().map(|it| it.text).collect::<Vec<_>>();
    // A condition is not enforced, but the agent reads it.
    let conditions = old.allowed.iter().filter(|it| it.condition.is_some() || it.paths.is_empty());
    let paths: FxHashSet<&str> =
        new.allowed.iter().flat_map(|it| &it.paths).map(|it| it.text).collect();
    let conditions = conditions.filter(|entry| {
        entry.paths.is_empty() || entry.paths.iter().any(|it| paths.contains(it.text))
    });
    let keeps_conditions =
        keeps(conditions.map(|it| it.source.text), new.allowed.iter().map(|it| it.source.text));
    let (allowed, unprotected) = before.scopes.widened_by(&after.scopes);

    // Prose that is added can undo what stands above it, so only paths and stop conditions may be.
    let rewritten = [Mode, Goal, Requirements, NonGoals, Acceptance, Submission]
        .into_iter()
        .filter(|&name| !is_same(name));
    let mut all: Vec<Widening> = rewritten.map(Widening::Rewrites).collect();
    let adds_only_paths = |name, entries: &[ScopeEntry<'t>]| {
        let paths = entries
            .iter()
            .filter(|it| !it.paths.is_empty() && it.condition.is_none())
            .map(|it| it.source.text);
        keeps(texts(new.statements(name)), texts(old.statements(name)).chain(paths))
    };
    let says_none = |name| old.section(name).is_some_and(|it| it.says_none);
    let tests = [
        (lasting(old) != lasting(new), Widening::Rewrites(Snapshot)),
        (
            new.snapshot.release.is_some() && old.snapshot.release.is_none(),
            Widening::GrantsRemoteRight,
        ),
        (
            !keeps_conditions || !adds_only_paths(AllowedScope, &new.allowed),
            Widening::Rewrites(AllowedScope),
        ),
        (!adds_only_paths(ProtectedScope, &new.protected), Widening::Rewrites(ProtectedScope)),
        (!only_grows(StopConditions), Widening::Rewrites(StopConditions)),
        (
            !keeps(texts(old.remarks_of_plan()), texts(new.remarks_of_plan())),
            Widening::Rewrites(Plan),
        ),
        (
            unprotected.is_empty() && !only_grows(ProtectedScope) && !says_none(ProtectedScope),
            Widening::Rewrites(ProtectedScope),
        ),
        (
            !keeps(texts(old.other_statements()), texts(new.other_statements())),
            Widening::RewritesOtherText,
        ),
        (!keeps_validation(old, new), Widening::WeakensValidation),
        (!before.sync.holds(&after.sync), Widening::GrantsRemoteRight),
    ];
    for (holds, widening) in tests {
        if holds && !all.contains(&widening) {
            all.push(widening);
        }
    }
    all.extend(allowed.into_iter().map(|it| Widening::Allows(it.into())));
    all.extend(unprotected.into_iter().map(|it| Widening::Unprotects(it.into())));
    all.extend(of_tasks(old, new));
    all
}

/// Without a Validation, every task's check stands for it.
fn keeps_validation<'t>(old: &Spec<'t>, new: &Spec<'t>) -> bool {
    match (commands(&old.validation).next(), commands(&new.validation).next()) {
        (None, Some(_)) => {
            keeps(old.tasks.iter().flat_map(|it| commands(&it.checks)), commands(&new.validation))
        }
        _ => keeps(commands(&old.validation), commands(&new.validation)),
    }
}

fn contracts<'t>(task: &Task<'t>) -> impl Iterator<Item = &'t str> {
    task.contracts.iter().map(|link| link.source.text)
}

fn of_tasks<'t>(old: &Spec<'t>, new: &Spec<'t>) -> Vec<Widening> {
    let by_number: FxHashMap<u64, &Task<'t>> =
        new.tasks.iter().map(|it| (it.id.number, it)).collect();
    let changed = old.tasks.iter().filter_map(|before| {
        let id = before.id.source.text.into();
        let Some(after) = by_number.get(&before.id.number) else {
            return Some(Widening::DropsTask(id));
        };
        // A first check takes the judge's place.
        let has_check = |task: &Task<'t>| commands(&task.checks).next().is_some();
        // The judge reads all that stands below a task with no check.
        let adds_no_words = || {
            let words = texts(new.details(after)).filter(|it| !it.contains(".brief"));
            keeps(words, texts(old.details(before)))
        };
        let is_kept = before.title.text == after.title.text
            && has_check(before) == has_check(after)
            && keeps(commands(&before.checks), commands(&after.checks))
            && keeps(contracts(before), contracts(after))
            && keeps(texts(old.details(before)), texts(new.details(after)))
            && (has_check(after) || adds_no_words());
        (!is_kept).then_some(Widening::RewritesTask(id))
    });
    let mut all: Vec<Widening> = changed.collect();
    if let Some((before, after)) = old.current_task().zip(new.current_task())
        && before.id.number != after.id.number
        && !keeps(contracts(before), contracts(after))
    {
        all.push(Widening::LiftsContract(before.id.source.text.into()));
    }
    all
}
