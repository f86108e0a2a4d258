//! Fits a task's `allow` to the calls that an audit log shows were permitted.

use std::io;

use brief_analysis::runtime::{Gate, arguments_of, names};
use brief_analysis::{Edit, clip, count, list};
use brief_gateway::recorded_arguments;
use brief_policy::{Argument, Call, Fields, Pattern, Policy, Refusal, Test, Value};
use brief_state::Attempt;
use indexmap::{IndexMap, IndexSet};

use super::patterns::{source, tightest, whole};
use super::rules;
use crate::repair::{Bench, sift};

/// A skill and one of its functions.
type Name<'a> = (&'a str, &'a str);
/// The distinct calls of each function.
pub(super) type Calls<'a> = IndexMap<Name<'a>, Vec<Fields<'a>>>;

fn gate_of(bench: &Bench<'_>, task: &str) -> io::Result<Gate> {
    let gate = Gate::of_tasks(bench.db, bench.file).into_iter().find(|gate| gate.task == task);
    gate.ok_or_else(|| io::Error::other(format!("there is no task `{}`", clip(task))))
}

fn call<'a>((skill, function): Name<'a>, arguments: &'a [Argument<'a>]) -> Call<'a> {
    Call { skill, function, arguments, disk: None }
}

fn listed<'a>(names: impl IntoIterator<Item = Name<'a>>) -> String {
    list(names.into_iter().map(|(skill, function)| format!("{skill}.{function}")), "and")
}

/// Those that were permitted, and that an `allow` could still permit, with the interface's names.
pub(super) fn permitted<'a>(
    bench: &Bench<'_>,
    task: &str,
    attempts: &'a [Attempt],
    tell: &dyn Fn(&str),
) -> io::Result<Calls<'a>> {
    let gate = gate_of(bench, task)?;
    let open = Policy { allow: None, performed: None, ..gate.policy.clone() };
    let (mut calls, mut seen, mut barred) = (Calls::new(), IndexSet::new(), IndexSet::new());
    for attempt in attempts.iter().filter(|attempt| attempt.allowed) {
        let name = (attempt.skill.as_str(), attempt.function.as_str());
        if !seen.insert((name, attempt.args.as_ref().map(|it| it.get()))) {
            continue;
        }
        let declared = gate.scope.skills.get(name.0).and_then(|skill| skill.function(name.1));
        let fields = declared.map(|declared| {
            let known = |key: &str| {
                let mut spellings = [key.to_owned()].into_iter().chain(names::guesses(key));
                spellings.find(|it| declared.parameters.contains_key(it.as_str()))
            };
            let all_unknown = || {
                declared
                    .parameters
                    .keys()
                    .map(|it| (it.to_string().into(), Value::Unknown))
                    .collect()
            };
            let given = recorded_arguments(attempt).unwrap_or_else(all_unknown).into_iter();
            given.filter_map(|(key, it)| Some((known(&key)?.into(), it))).collect::<Fields<'a>>()
        });
        match fields.filter(|it| open.decide(&call(name, &arguments_of(it))).is_ok()) {
            Some(fields) => calls.entry(name).or_default().push(fields),
            None => drop(barred.insert(name)),
        }
    }
    let refused = attempts.iter().filter(|attempt| !attempt.allowed).count();
    if refused > 0 {
        tell(&format!("Leaving out {}.", count(refused, "refused call")));
    }
    if !barred.is_empty() {
        let names = listed(barred);
        tell(&format!(
            "Leaving out the calls of {names} that `uses`, `forbids`, `deny` or the interface rules out."
        ));
    }
    if calls.is_empty() {
        return Err(io::Error::other(format!("the log has no permitted call for `{task}`")));
    }
    if calls.values().flatten().flatten().any(|(_, value)| !value.is_known()) {
        tell(
            "Arguments whose values the log lacks are not narrowed. `--record-args full` keeps all but secrets and long text.",
        );
    }
    Ok(calls)
}

/// What one function's calls make of each pattern of the task, by the pattern's place.
struct Narrowing<'a> {
    name: Name<'a>,
    now: Vec<(usize, Pattern)>,
    tight: Vec<(usize, Pattern)>,
}

impl<'a> Narrowing<'a> {
    fn new(gate: &Gate, name: Name<'a>, calls: &[Fields<'_>]) -> Narrowing<'a> {
        let declared = gate.exposes(name.0, name.1).ok();
        let has =
            |parameter: &str| declared.is_some_and(|it| it.parameters.contains_key(parameter));
        // `Skill.*(path = …)` is about the functions that have a `path`.
        let own = |(index, pattern): (usize, &Pattern)| {
            let mut conditions = pattern.conditions.clone();
            conditions.retain(|it| has(&it.parameter) || it.test != Test::Any);
            (pattern.names(name.0, name.1) && conditions.iter().all(|it| has(&it.parameter)))
                .then(|| (index, Pattern { conditions, ..whole(name.0, name.1) }))
        };
        let now: Vec<(usize, Pattern)> = match &gate.policy.allow {
            Some(allow) => allow.iter().enumerate().filter_map(own).collect(),
            None => vec![(0, whole(name.0, name.1))],
        };
        let calls: Vec<Vec<Argument<'_>>> = calls.iter().map(arguments_of).collect();
        let mut shares: Vec<Vec<&[Argument<'_>]>> = vec![Vec::new(); now.len()];
        for arguments in &calls {
            // A call with an unknown value may have passed by any pattern that tests it.
            let is_known = |parameter: &str| {
                arguments.iter().any(|it| it.name == parameter && it.value.is_known())
            };
            let is_sure = |&at: &usize| {
                now[at]
                    .1
                    .conditions
                    .iter()
                    .all(|it| it.test == Test::Any || is_known(&it.parameter))
            };
            let possible = (0..now.len()).filter(|&at| now[at].1.describes(&call(name, arguments)));
            let sure = possible.clone().find(is_sure);
            possible
                .filter(|&at| sure.is_none_or(|sure| sure == at))
                .for_each(|at| shares[at].push(arguments));
        }
        let tighten = |((index, bound), share): (&(usize, Pattern), &Vec<_>)| {
            let index = *index;
            tightest(bound, share).into_iter().map(move |pattern| (index, pattern))
        };
        let tight = now.iter().zip(&shares).flat_map(tighten).collect();
        Narrowing { name, now, tight }
    }
}

/// Narrows each function to its calls, unless a step or the goal needs more. Returns the reasons.
pub(super) fn tighten(
    bench: &mut Bench<'_>,
    task: &str,
    calls: &Calls<'_>,
    tell: &dyn Fn(&str),
) -> io::Result<Vec<String>> {
    let (gate, base) = (gate_of(bench, task)?, bench.text().to_owned());
    let narrowing = |name| Narrowing::new(&gate, name, calls.get(&name).map_or(&[], Vec::as_slice));
    let all: Vec<Narrowing<'_>> =
        gate.exposed().map(|(skill, name, _)| narrowing((skill.as_str(), name.as_str()))).collect();
    let lay_out = |bench: &mut Bench<'_>, chosen: &[usize]| {
        let patterns = all.iter().enumerate().flat_map(|(at, it)| {
            if chosen.binary_search(&at).is_ok() { &it.tight } else { &it.now }
        });
        bench.set(&base);
        let edits = edits(bench, &gate, patterns);
        bench.set(&Edit::apply(&edits, &base));
    };
    let places: Vec<usize> = (0..all.len()).filter(|&at| all[at].tight != all[at].now).collect();
    let chosen = sift(&places, &base, |chosen| {
        lay_out(bench, chosen);
        bench.errors().next().is_none()
    });
    lay_out(bench, &chosen);
    let kept: Vec<Name<'_>> = places
        .iter()
        .filter(|at| chosen.binary_search(at).is_err())
        .map(|&at| all[at].name)
        .collect();
    if !kept.is_empty() {
        tell(&format!(
            "Not narrowing {}: the task would no longer check, as its steps or its goal need more.",
            listed(kept)
        ));
    }
    let covered = verify(bench, task, calls, |call| gate.policy.decide(call).is_ok());
    let covered = covered.inspect_err(|_| bench.set(&base))?;
    let dropped: Vec<Name<'_>> = chosen
        .iter()
        .map(|&at| &all[at])
        .filter(|it| it.tight.is_empty())
        .map(|it| it.name)
        .collect();
    let dropped = (!dropped.is_empty()).then(|| format!("drops {}, never called", listed(dropped)));
    Ok([covered].into_iter().chain(dropped).collect())
}

fn edits<'a>(
    bench: &Bench<'_>,
    gate: &Gate,
    patterns: impl Iterator<Item = &'a (usize, Pattern)>,
) -> Vec<Edit> {
    let Some(old) = &gate.policy.allow else {
        let sources: Vec<String> = patterns.map(|(_, pattern)| source(pattern)).collect();
        return rules::add(bench, &gate.task, &sources)
            .filter(|_| !sources.is_empty())
            .into_iter()
            .collect();
    };
    let mut new = vec![Vec::new(); old.len()];
    patterns.for_each(|(index, pattern)| new[*index].push(source(pattern)));
    let changed = |(old, new): (&Pattern, Vec<String>)| (new != [source(old)]).then_some(new);
    rules::replace(bench, &gate.task, &old.iter().zip(new).map(changed).collect::<Vec<_>>())
}

/// Adds a block for the calls that were permitted then, and are not now. Returns the reasons.
pub(super) fn extend(
    bench: &mut Bench<'_>,
    task: &str,
    calls: &Calls<'_>,
) -> io::Result<Vec<String>> {
    let (gate, base) = (gate_of(bench, task)?, bench.text().to_owned());
    let mut sources = Vec::new();
    for (&name, calls) in calls {
        let calls: Vec<Vec<Argument<'_>>> = calls.iter().map(arguments_of).collect();
        let is_refused = |it: &&[Argument<'_>]| {
            matches!(
                gate.policy.decide(&call(name, it)),
                Err(Refusal::NotListed | Refusal::NotPerformed | Refusal::NotAllowed(..))
            )
        };
        let refused: Vec<_> = calls.iter().map(Vec::as_slice).filter(is_refused).collect();
        sources.extend(tightest(&whole(name.0, name.1), &refused).iter().map(source));
    }
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    bench.set(&Edit::apply(rules::add(bench, task, &sources).as_slice(), &base));
    Ok(vec![verify(bench, task, calls, |_| true).inspect_err(|_| bench.set(&base))?])
}

/// Puts each call that `is_due` to the decision function, and says how many passed.
fn verify(
    bench: &Bench<'_>,
    task: &str,
    calls: &Calls<'_>,
    is_due: impl Fn(&Call<'_>) -> bool,
) -> io::Result<String> {
    let failure = |problem| io::Error::other(format!("no `allow` block fits the log: {problem}"));
    if let Some(error) = bench.errors().next() {
        return Err(failure(bench.describe(error)));
    }
    let (policy, mut passed) = (gate_of(bench, task)?.policy, 0);
    for (&name, fields) in calls.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, it)))
    {
        let arguments = arguments_of(fields);
        match (is_due(&call(name, &arguments)), policy.decide(&call(name, &arguments))) {
            (true, Ok(_)) => passed += 1,
            (true, Err(_)) => return Err(failure(format!("it would refuse {}", listed([name])))),
            (false, _) => {}
        }
    }
    Ok(format!("permits {} of the log", count(passed, "distinct call")))
}
