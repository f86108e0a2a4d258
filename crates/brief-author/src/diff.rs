//! What an edit to a contract, or to its interfaces, newly permits and newly forbids.
//!
//! A call that is given as an example has been put to both gates. That there is none is proved from the rules.

mod examples;
mod search;
mod servers;

use std::collections::BTreeMap;
use std::fmt;

use brief_analysis::runtime::{Gate, NeedKind};
use brief_db::{Db, File, project_of};
use brief_policy::{Condition, Pattern};
use rustc_hash::FxHashSet;

use self::servers::Setup;

/// What the tasks of one contract may do. It outlives the database.
#[derive(Default)]
pub struct Rights {
    gates: Vec<Gate>,
    setup: Setup,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub task: String,
    /// `Skill.function`, a skill, or a need.
    pub subject: String,
    pub kind: Kind,
    /// The arguments of a call that shows it, as JSON.
    pub example: Option<String>,
    /// With an example, why the side that refuses it does so.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Permits,
    MayPermit,
    Forbids,
    MayForbid,
}

impl Change {
    /// Also where that cannot be decided.
    pub fn widens(&self) -> bool {
        matches!(self.kind, Kind::Permits | Kind::MayPermit)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Change { subject, reason, .. } = self;
        match (self.kind, &self.example) {
            (Kind::Permits, Some(call)) => {
                write!(f, "newly permits {subject} {call}\nIt was refused: {reason}")
            }
            (Kind::Forbids, Some(call)) => {
                write!(f, "newly forbids {subject} {call}\nIt is refused: {reason}")
            }
            (Kind::Permits, None) => write!(f, "widens {subject}: {reason}"),
            (Kind::Forbids, None) => write!(f, "narrows {subject}: {reason}"),
            (Kind::MayPermit, _) => {
                write!(f, "may widen {subject}, which cannot be decided: {reason}")
            }
            (Kind::MayForbid, _) => {
                write!(f, "may narrow {subject}, which cannot be decided: {reason}")
            }
        }
    }
}

impl Rights {
    pub fn of(db: &dyn Db, file: File) -> Rights {
        let setup = project_of(db, file).manifest(db).map(Setup::of).unwrap_or_default();
        Rights { gates: Gate::of_tasks(db, file), setup }
    }

    /// Those of a task that could make every call of the contract's imports.
    pub fn of_imports(db: &dyn Db, file: File) -> Rights {
        Rights { gates: vec![Gate::of_imports(db, file)], setup: Setup::default() }
    }
}

/// In the order of the new tasks; then those that are gone.
pub fn compare(old: &Rights, new: &Rights) -> Vec<Change> {
    let mut unmatched: BTreeMap<&str, &Gate> =
        old.gates.iter().rev().map(|it| (it.task.as_str(), it)).collect();
    let mut pairs: Vec<_> =
        new.gates.iter().map(|gate| (unmatched.remove(gate.task.as_str()), Some(gate))).collect();
    let mut added = pairs.iter_mut().filter(|it| it.0.is_none());
    // One task gone and one new is a change of name.
    if let (Some(pair), None, 1) = (added.next(), added.next(), unmatched.len()) {
        pair.0 = unmatched.pop_first().map(|it| it.1);
    }
    pairs.extend(unmatched.into_values().map(|gate| (Some(gate), None)));
    let mut changes = Vec::new();
    for (before, after) in pairs {
        let task = after.or(before).map_or("", |it| &it.task);
        let mut add = |[sure, unsure]: [Kind; 2], found: Vec<Excess>| {
            changes.extend(found.into_iter().map(
                |Excess { subject, example, reason, is_sure }| Change {
                    task: task.into(),
                    subject,
                    kind: if is_sure { sure } else { unsure },
                    example,
                    reason,
                },
            ));
        };
        if let Some(after) = after {
            let mut gained = excess(after, before, ["before", "now"]);
            if let Some(before) = before {
                gained.extend(servers::changed((before, &old.setup), (after, &new.setup)));
            }
            add([Kind::Permits, Kind::MayPermit], gained);
        }
        if let Some(before) = before {
            add([Kind::Forbids, Kind::MayForbid], excess(before, after, ["now", "before"]));
        }
    }
    changes
}

/// Something that one gate permits and another does not, or may not.
struct Excess {
    subject: String,
    example: Option<String>,
    reason: String,
    is_sure: bool,
}

impl Excess {
    fn stated(subject: String, reason: String, is_sure: bool) -> Excess {
        Excess { subject, example: None, reason, is_sure }
    }
}

/// What `gate` permits beyond `base`, which may be no task at all. `times` say when `base` holds, and when `gate` does.
fn excess(gate: &Gate, base: Option<&Gate>, times: [&str; 2]) -> Vec<Excess> {
    let ([then, now], mut all) = (times, Vec::new());
    for (skill, name, _) in gate.exposed() {
        let subject = || format!("{skill}.{name}");
        if let Some(doubt) = doubt(gate, base, skill, name) {
            let found = search::calls(gate, base, skill, name);
            all.extend(found.is_empty().then(|| Excess::stated(subject(), doubt.into(), false)));
            all.extend(found.into_iter().map(|(call, reason)| Excess {
                subject: subject(),
                example: Some(call),
                reason,
                is_sure: true,
            }));
        }
        let limit =
            base.filter(|it| it.exposes(skill, name).is_ok()).and_then(|it| it.budget(skill, name));
        let own = gate.budget(skill, name).map(|it| it.calls);
        if let Some(limit) =
            limit.map(|it| it.calls).filter(|&limit| own.is_none_or(|own| own > limit))
        {
            let own = own.map_or("any number".into(), |it| it.to_string());
            all.push(Excess::stated(
                subject(),
                format!("the calls in a run are {limit} {then}, and {own} {now}"),
                true,
            ));
        }
    }
    let Some(base) = base else { return all };
    for (holder, other, is_env, time) in [(gate, base, true, now), (base, gate, false, then)] {
        let is_own = |need: &&brief_analysis::runtime::Need| {
            !other.needs.iter().any(|it| (it.kind, &it.key) == (need.kind, &need.key))
        };
        // A variable is handed to the servers. Any other need only holds the task back.
        for need in
            holder.needs.iter().filter(|it| (it.kind == NeedKind::Env) == is_env).filter(is_own)
        {
            let effect = if is_env {
                "its servers get the variable"
            } else {
                "it is a condition for the task"
            };
            all.push(Excess::stated(
                format!("`{} {:?}`", need.kind.keyword(), need.key),
                format!("{effect} only {time}"),
                true,
            ));
        }
    }
    all
}

fn naming<'a>(
    patterns: &'a [Pattern],
    skill: &'a str,
    name: &'a str,
) -> impl Iterator<Item = &'a Pattern> + Clone {
    patterns.iter().filter(move |it| it.names(skill, name))
}

/// Whether one of `patterns` covers another. Most are the same on both sides, and are found without a search.
fn covering<'a>(
    patterns: impl Iterator<Item = &'a Pattern>,
    is_within: fn(&Pattern, &Pattern) -> bool,
) -> impl Fn(&Pattern) -> bool {
    let patterns: Vec<&Pattern> = patterns.collect();
    let same: FxHashSet<&[Condition]> = patterns.iter().map(|it| &it.conditions[..]).collect();
    move |narrow| {
        same.contains(&narrow.conditions[..]) || patterns.iter().any(|it| is_within(narrow, it))
    }
}

/// Whether a pattern, or with `None` the lack of an `allow`, lets through only what `base` allows.
fn allowed_by<'a>(
    base: &'a Gate,
    skill: &'a str,
    name: &'a str,
) -> impl Fn(Option<&Pattern>) -> bool {
    let ways = ways(base, skill, name);
    let is_open = ways.iter().any(|it| it.is_none_or(Pattern::is_unconditional));
    let is_covered = covering(ways.into_iter().flatten(), Pattern::allows_no_more_than);
    move |pattern| is_open || pattern.is_some_and(&is_covered)
}

/// The `allow` patterns for a function; without such a block, one `None`.
fn ways<'a>(gate: &'a Gate, skill: &'a str, name: &'a str) -> Vec<Option<&'a Pattern>> {
    gate.policy
        .allow
        .as_ref()
        .map_or(vec![None], |all| naming(all, skill, name).map(Some).collect())
}

/// `None` if every call of the function that `gate` permits is proved to be one that `base` does.
fn doubt(gate: &Gate, base: Option<&Gate>, skill: &str, name: &str) -> Option<&'static str> {
    let Some((base, wide)) = base.and_then(|it| Some((it, it.exposes(skill, name).ok()?))) else {
        return Some("only one side exposes it, though no call was found that fits");
    };
    let is_kept = covering(naming(&gate.policy.deny, skill, name), Pattern::denies_no_more_than);
    if !gate.scope.admits_no_more(gate.exposes(skill, name).ok()?, &base.scope, wide) {
        Some("its parameters, their constraints or their verifiers differ")
    } else if !naming(&base.policy.deny, skill, name).all(is_kept) {
        Some("a `deny` of one side is not known to be covered by the other's")
    } else if !ways(gate, skill, name).into_iter().all(allowed_by(base, skill, name)) {
        Some("an `allow` of one side is not known to be covered by the other's")
    } else {
        None
    }
}
