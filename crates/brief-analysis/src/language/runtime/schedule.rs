//! The order of a task's steps, as `retry`, `fallback` and `parallel` arrange them.

use brief_syntax::{Element, Kind, Node, Token, ast};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// A step, and those that may stand in for it.
#[derive(Default)]
pub struct Turn<'a> {
    /// Each with how many more times it is tried.
    pub alternatives: Vec<(ast::Step<'a>, u64)>,
    /// The `parallel` blocks that list it.
    groups: Vec<usize>,
}

/// The stages of a task, in order. The turns of a stage run together: they are
/// neighbours in one `parallel`, and none needs a name from another.
pub fn stages<'a>(task: ast::Task<'a>) -> Vec<Vec<Turn<'a>>> {
    let mut stages: Vec<Vec<Turn<'a>>> = Vec::new();
    let mut bound = FxHashSet::default();
    // How many turns of the last stage each group lists.
    let mut members = FxHashMap::<usize, usize>::default();
    for turn in turns(task) {
        let shares_group =
            |other: &Turn<'_>| other.groups.iter().any(|it| turn.groups.contains(it));
        let is_independent = || {
            let mut reads = FxHashSet::default();
            turn.alternatives.iter().for_each(|(step, _)| add_reads(**step, &mut reads));
            reads.is_disjoint(&bound)
        };
        let joins = stages.last().is_some_and(|stage| {
            let lists_all = |group: &usize| members.get(group) == Some(&stage.len());
            (turn.groups.iter().any(lists_all) || stage.iter().all(shares_group))
                && is_independent()
        });
        if !joins {
            stages.push(Vec::new());
            (bound, members) = Default::default();
        }
        turn.groups.iter().for_each(|&group| *members.entry(group).or_default() += 1);
        let bindings = turn.alternatives.iter().flat_map(|(step, _)| step.all::<ast::Let<'a>>());
        if !turn.groups.is_empty() {
            bound.extend(bindings.map(|it| it.name_text()).filter(|name| *name != "_"));
        }
        if let Some(stage) = stages.last_mut() {
            stage.push(turn);
        }
    }
    stages
}

/// Each step by its name, with how many more times it is tried.
pub fn attempts(task: ast::Task<'_>) -> FxHashMap<&str, (ast::Step<'_>, u64)> {
    let retries: FxHashMap<&str, u64> =
        task.all::<ast::Retry<'_>>().map(|it| (it.name_text(), it.count().unwrap_or(0))).collect();
    let steps = task.all::<ast::Step<'_>>().map(|step| (step.name_text(), step));
    steps.map(|(name, step)| (name, (step, retries.get(name).copied().unwrap_or(0)))).collect()
}

fn turns<'a>(task: ast::Task<'a>) -> Vec<Turn<'a>> {
    let attempts = attempts(task);
    let mut reserves = FxHashMap::<&str, Vec<&str>>::default();
    for block in task.all::<ast::Fallback<'a>>() {
        reserves
            .entry(block.name_text())
            .or_default()
            .extend(block.names().skip(1).map(Token::text));
    }
    let mut groups = FxHashMap::<&str, Vec<usize>>::default();
    for (group, block) in task.all::<ast::Parallel<'a>>().enumerate() {
        block.names().for_each(|name| groups.entry(name.text()).or_default().push(group));
    }
    let in_reserve: FxHashSet<&str> = reserves.values().flatten().copied().collect();
    let order = || task.all::<ast::Step<'a>>().map(|step| step.name_text());
    let (mut turns, mut taken) = (Vec::new(), FxHashSet::default());
    // Steps that are only each other's fallbacks would otherwise never run.
    for first in order().filter(|name| !in_reserve.contains(name)).chain(order()) {
        if taken.contains(first) {
            continue;
        }
        let mut names = IndexSet::from([first]);
        let mut next = 0;
        while let Some(&name) = names.get_index(next) {
            names.extend(reserves.get(name).into_iter().flatten());
            next += 1;
        }
        taken.extend(names.iter().copied());
        let tried = |name| attempts.get(name).copied();
        let mut groups = groups.remove(first).unwrap_or_default();
        groups.dedup();
        turns.push(Turn { alternatives: names.into_iter().filter_map(tried).collect(), groups });
    }
    turns
}

/// Adds the names that the expressions in `node` read.
pub fn add_reads<'a>(node: Node<'a>, reads: &mut FxHashSet<&'a str>) {
    for child in node.children() {
        match child {
            Element::Node(inner) => add_reads(inner, reads),
            Element::Token(token) => {
                reads.extend((token.kind() == Kind::NameExpr).then(|| token.text()))
            }
        }
    }
}
