//! Servers and verifiers that the manifest sets up otherwise. What they then permit cannot be known.

use std::collections::{BTreeMap, BTreeSet};

use brief_analysis::runtime::Gate;
use brief_analysis::semantic::{Body, Shape, Type};
use brief_db::{Manifest, Server};
use brief_policy::Constraint;
use rustc_hash::FxHashSet;

use super::Excess;

/// Of each table, what decides which program is called, and how.
#[derive(Default)]
pub(super) struct Setup {
    skills: BTreeMap<String, Server>,
    /// By annotation, without the `@`.
    verifiers: BTreeMap<String, Server>,
}

impl Setup {
    pub(super) fn of(manifest: &Manifest) -> Setup {
        let entry = |name: &str, table: Option<&Server>| {
            let table = table?.clone();
            let server =
                Server { path: None, timeout_seconds: None, start_timeout_seconds: None, ..table };
            Some((name.to_owned(), server))
        };
        let (skills, verifiers) = (manifest.skill_names(), manifest.verified_annotations());
        Setup {
            skills: skills.filter_map(|it| entry(it, manifest.skill(it))).collect(),
            verifiers: verifiers.filter_map(|it| entry(it, manifest.verifier(it))).collect(),
        }
    }
}

/// Those that the task has on both sides.
pub(super) fn changed(
    (before, old): (&Gate, &Setup),
    (after, new): (&Gate, &Setup),
) -> Vec<Excess> {
    let mut all = Vec::new();
    for skill in after.policy.skills.iter().filter(|it| before.policy.skills.contains(*it)) {
        let server = new.skills.get(skill.as_str());
        if server.is_some() && server != old.skills.get(skill.as_str()) {
            let reason = "brief.toml starts or reaches its server in another way";
            all.push(Excess::stated(skill.to_string(), reason.into(), false));
        }
    }
    if old.verifiers == new.verifiers {
        return all;
    }
    // A built-in verifier needs no table, so to add or to drop one is a change too.
    for &name in verifiers_of(after).intersection(&verifiers_of(before)) {
        if old.verifiers.get(name) != new.verifiers.get(name) {
            let reason = "brief.toml sets up its verifier in another way";
            all.push(Excess::stated(format!("`@{name}`"), reason.into(), false));
        }
    }
    all
}

/// The annotations whose verifiers may judge some part of a call.
fn verifiers_of(gate: &Gate) -> BTreeSet<&str> {
    let mut pending: Vec<&Type> = gate.exposed().flat_map(|it| it.2.parameters.values()).collect();
    let (mut names, mut seen) = (BTreeSet::new(), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        // A struct may hold itself.
        if !seen.insert(std::ptr::from_ref(ty)) {
            continue;
        }
        for constraint in gate.scope.constraints_of(ty) {
            if let Constraint::Verified(name) = constraint {
                names.insert(name.as_str());
            }
        }
        match gate.scope.shape(ty) {
            Shape::Builtin(Type::List(inner) | Type::Optional(inner)) => pending.push(inner),
            Shape::Builtin(Type::Map(parts)) => pending.extend(parts.iter()),
            Shape::Defined(named, Body::Struct(fields)) => {
                pending.extend(fields.values().chain(&named.arguments))
            }
            _ => {}
        }
    }
    names
}
