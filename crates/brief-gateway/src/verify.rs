//! Holds a contract against the world, and makes its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use brief_analysis::registry::runtime::{
    DRIFTED_TOOL, MISSING_TOOL, TOOL_MISMATCH, UNREACHABLE_SERVER, UNVERIFIED_VALUE,
};
use brief_analysis::runtime::{Claim, Gate, Need, claims_of, hashes_of, task_nodes};
use brief_analysis::semantic::trees_of;
use brief_analysis::{Diagnostic, clip, closest, count};
use brief_db::{Db, File, Lock, LockEntry, lock_of};
use brief_syntax::{TextRange, ast};
use futures_util::future::LocalBoxFuture;
use futures_util::{FutureExt, StreamExt, stream};

use crate::Servers;
use crate::binding::{Binding, diff, seal};
use crate::catalog::{finder, tool_names};
use crate::needs::{self, Scrutiny};
use crate::verifiers::{Depth, confirm};

const MAX_CONCURRENT_CHECKS: usize = 32;

/// One thing that was looked at.
#[derive(Default)]
pub struct Check {
    pub subject: String,
    pub problems: Vec<Diagnostic>,
    verified: Option<String>,
    /// By `Skill.function`.
    definitions: BTreeMap<String, String>,
}

pub struct Verdict {
    pub problems: Vec<Diagnostic>,
    /// What to write, if there is no problem.
    pub lock: Lock,
    /// Each tool that the present lock defines otherwise, with a diff.
    pub drifts: Vec<(Diagnostic, String)>,
    /// Each task, and the functions that it exposes with the names that a host will see.
    pub exposed: Vec<(String, Vec<(String, String)>)>,
}

/// The contract must check. `show` is told of each check as it ends.
pub async fn verify(
    db: &dyn Db,
    file: File,
    is_verbose: bool,
    mut show: impl FnMut(&Check),
) -> Verdict {
    let gates = Gate::of_tasks(db, file);
    let servers = &Servers::new(db, file.folder(db), &gates, |_| true);
    servers.shows_logs.set(is_verbose);
    servers.claim_every_capability();
    let skills: BTreeSet<&str> =
        gates.iter().flat_map(|gate| &gate.policy.skills).map(|it| it.as_str()).collect();
    let needs: BTreeMap<_, &Need> =
        gates.iter().flat_map(|gate| &gate.needs).rev().map(|it| (need_key(it), it)).collect();
    let mut claims: Vec<Claim> = claims_of(db, file).collect();
    let mut seen = BTreeSet::new();
    claims.retain(|it| seen.insert((it.annotation.clone(), it.value.clone(), it.context.clone())));

    let mut checks: Vec<LocalBoxFuture<'_, Check>> = Vec::new();
    checks.extend(skills.iter().map(|skill| {
        check_skill(servers, &gates, skill, import_range(db, file, skill)).boxed_local()
    }));
    checks.extend(needs.values().map(|need| check_need(servers, need).boxed_local()));
    checks.extend(claims.iter().map(|claim| check_claim(servers, claim).boxed_local()));
    let mut checks = stream::iter(checks).buffer_unordered(MAX_CONCURRENT_CHECKS);

    let expires = servers.manifest.verify.max_lock_age_hours.is_some_and(|hours| hours > 0);
    let verified_at =
        expires.then(|| jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
    let mut lock = Lock { verified_at, hashes: hashes_of(db, file), ..Lock::default() };
    let mut problems = Vec::new();
    while let Some(check) = checks.next().await {
        show(&check);
        problems.extend(check.problems);
        lock.verified.extend(
            check.verified.map(|key| (servers.secrets.portable(&key), LockEntry::ok(None))),
        );
        lock.capabilities
            .extend(check.definitions.into_iter().map(|(key, it)| (key, LockEntry::ok(Some(it)))));
    }
    problems.sort_by_key(|problem| problem.range.start());
    Verdict {
        problems,
        drifts: drifts(db, file, &lock),
        lock,
        exposed: gates.iter().map(exposed).collect(),
    }
}

fn exposed(gate: &Gate) -> (String, Vec<(String, String)>) {
    let pair = |(tool, (skill, function))| (format!("{skill}.{function}"), tool);
    (gate.task.to_string(), tool_names(gate).into_iter().map(pair).collect())
}

fn import_range(db: &dyn Db, file: File, skill: &str) -> TextRange {
    let imports = trees_of(db, file).flat_map(|root| root.all::<ast::Import<'_>>());
    let import = imports.filter_map(|import| import.string()).find(|name| name.value() == skill);
    import.or_else(|| task_nodes(db, file).next()?.name()).map(|it| it.range()).unwrap_or_default()
}

async fn check_skill(
    servers: &Rc<Servers>,
    gates: &[Gate],
    skill: &str,
    range: TextRange,
) -> Check {
    let mut check = Check { subject: format!("skill {skill}"), ..Check::default() };
    let live = match servers.ready(skill).await {
        Ok(live) => live,
        Err(problem) => {
            return Check {
                problems: vec![Diagnostic::new(&UNREACHABLE_SERVER, range, problem)],
                ..check
            };
        }
    };
    check.subject += &format!(", whose server lists {}", count(live.tools.len(), "tool"));
    let find = finder(&live.tools);
    for (_, name, function) in gates[0].functions().filter(|(owner, ..)| *owner == skill) {
        let Some(tool) = find(name) else {
            let meant = closest(name, live.tools.iter().map(|tool| tool.name.as_str()));
            let hint =
                meant.map(|meant| format!(", though it has `{}`", clip(meant))).unwrap_or_default();
            let message = format!("the server of `{skill}` has no tool `{name}`{hint}");
            check.problems.push(Diagnostic::new(&MISSING_TOOL, range, message));
            continue;
        };
        if gates.iter().any(|gate| gate.exposes(skill, name).is_ok()) {
            if let Some(problem) =
                Binding::new(tool.clone(), function).mismatch(&gates[0].scope, function)
            {
                let message = format!("in `{skill}.{name}`, {}", servers.printable(&problem));
                check.problems.push(Diagnostic::new(&TOOL_MISMATCH, range, message));
            }
            check.definitions.insert(format!("{skill}.{name}"), seal(tool, &servers.secrets));
        }
    }
    check
}

fn need_key(need: &Need) -> String {
    format!("needs:{}:{}", need.kind.keyword(), need.key)
}

async fn check_need(servers: &Rc<Servers>, need: &Need) -> Check {
    Check {
        subject: format!("{} {}", need.kind.keyword(), clip(&need.key)),
        problems: needs::check(servers, need, Scrutiny::Full)
            .await
            .err()
            .into_iter()
            .map(|it| *it)
            .collect(),
        verified: Some(need_key(need)),
        ..Check::default()
    }
}

async fn check_claim(servers: &Rc<Servers>, claim: &Claim) -> Check {
    let (name, value) = (&claim.annotation, servers.secrets.mask(&claim.value));
    let problem = confirm(servers, claim, Depth::Full).await.err().map(|why| {
        Diagnostic::new(
            &UNVERIFIED_VALUE,
            claim.range,
            format!("`{}` does not pass `@{name}`: {why}", clip(&value)),
        )
    });
    Check {
        subject: format!("@{name} {}", clip(&value)),
        problems: problem.into_iter().collect(),
        verified: Some(format!("@{name}:{}", crate::secrets::hide_lookalikes(claim.value.clone()))),
        ..Check::default()
    }
}

fn drifts(db: &dyn Db, file: File, lock: &Lock) -> Vec<(Diagnostic, String)> {
    let Some(Ok(old)) = lock_of(db, file) else { return Vec::new() };
    let drift = |(key, entry): (&String, &LockEntry)| {
        let (old, new) =
            (old.capabilities.get(key)?.definition.as_ref()?, entry.definition.as_ref()?);
        let range = import_range(db, file, key.split('.').next()?);
        let message = format!("the server has changed the definition of `{key}`");
        (old != new).then(|| (Diagnostic::new(&DRIFTED_TOOL, range, message), diff(old, new)))
    };
    lock.capabilities.iter().filter_map(drift).collect()
}
