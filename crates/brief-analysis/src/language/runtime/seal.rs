//! What a lock covers, and whether it still holds.

use std::collections::BTreeSet;
use std::fmt::Write;

use brief_db::{Db, File, Hashes, Lock, digest, lock_of, project_of};
use brief_syntax::{Element, Kind, Node, ast};
use jiff::{SignedDuration, Timestamp};

use super::task_nodes;
use crate::language::contract::tasks_of;
use crate::language::scope::scope_of;
use crate::language::semantic::trees_of;
use crate::registry::types::STALE_LOCK;
use crate::{Diagnostic, clip};

/// How far apart two machines' clocks may be.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(10);

/// A file without its comments, layout, separators and tests.
#[derive(PartialEq, Eq)]
struct Meaning {
    hash: String,
    /// The annotations and kinds of need that it names.
    verifiers: BTreeSet<String>,
}

#[salsa::tracked]
fn meaning_of(db: &dyn Db, file: File) -> Meaning {
    let (mut text, mut verifiers) = (String::new(), BTreeSet::new());
    trees_of(db, file).for_each(|root| write_meaning(root, &mut text, &mut verifiers));
    Meaning { hash: digest(text), verifiers }
}

fn write_meaning(node: Node<'_>, text: &mut String, verifiers: &mut BTreeSet<String>) {
    if node.kind() == Kind::Annotation {
        verifiers.insert(ast::Annotation(node).label().into());
    }
    for child in node.children() {
        match (child, child.kind()) {
            (_, Kind::Whitespace | Kind::Comment | Kind::Comma | Kind::Semicolon | Kind::Test) => {}
            (Element::Node(inner), _) => {
                text.push('(');
                write_meaning(inner, text, verifiers);
                text.push(')');
            }
            (Element::Token(token), kind) => {
                if matches!(kind, Kind::FeatureKw | Kind::ConfigKw) {
                    verifiers.insert(kind.text().into());
                }
                let (mark, value) = (if kind == Kind::String { '"' } else { ' ' }, token.value());
                let _ = write!(text, "{}{mark}{value}", value.len());
            }
        }
    }
}

pub fn hashes_of(db: &dyn Db, file: File) -> Hashes {
    let (own, scope) = (meaning_of(db, file), scope_of(db, file));
    let manifest = project_of(db, file).manifest(db);
    let mut hashes = Hashes { brief_hash: own.hash.clone(), ..Hashes::default() };
    let mut verifiers: BTreeSet<&String> = own.verifiers.iter().collect();
    for (name, skill) in &scope.skills {
        if let Some((interface, _)) = skill.interface {
            let meaning = meaning_of(db, interface);
            hashes.skill_hashes.insert(name.to_string(), meaning.hash.clone());
            verifiers.extend(&meaning.verifiers);
        }
        let server = manifest.and_then(|manifest| manifest.skill(name));
        hashes.server_hashes.extend(server.map(|server| (name.to_string(), server.digest())));
    }
    for name in verifiers {
        let server = manifest.and_then(|manifest| manifest.verifier(name));
        hashes.server_hashes.extend(server.map(|server| (format!("@{name}"), server.digest())));
    }
    hashes
}

/// `None` if the contract has no lock. The error says why its lock does not hold.
pub fn valid_lock(db: &dyn Db, file: File) -> Option<Result<&Lock, String>> {
    Some(match lock_of(db, file)? {
        Ok(lock) => flaw(db, file, lock).map_or(Ok(lock), Err),
        Err(problem) => Err(format!("the lock {problem}")),
    })
}

fn flaw(db: &dyn Db, file: File, lock: &Lock) -> Option<String> {
    let (now, sealed) = (hashes_of(db, file), &lock.hashes);
    let changed = |what: String| Some(format!("{what} has changed since the contract was sealed"));
    if now.brief_hash != sealed.brief_hash {
        return Some("the contract has changed since it was sealed".into());
    }
    if let Some(skill) = first_difference(&now.skill_hashes, &sealed.skill_hashes) {
        return changed(format!("the interface of `{}`", clip(skill)));
    }
    if let Some(server) = first_difference(&now.server_hashes, &sealed.server_hashes) {
        return changed(format!("the entry for `{}` in `brief.toml`", clip(server)));
    }
    if let Some((key, _)) = lock.verified.iter().chain(&lock.capabilities).find(|it| !it.1.is_ok())
    {
        return Some(format!("the lock records that `{}` failed", clip(key)));
    }
    let is_sealed =
        |key: &str| lock.capabilities.get(key).is_some_and(|it| it.definition.is_some());
    let skills = &scope_of(db, file).skills;
    for policy in tasks_of(db, file).map(|task| &task.policy) {
        for (skill, found) in policy.skills.iter().filter_map(|it| skills.get_key_value(it)) {
            let exposed = found.function_names().filter(|name| policy.exposes(skill, name).is_ok());
            if let Some(key) =
                exposed.map(|name| format!("{skill}.{name}")).find(|it| !is_sealed(it))
            {
                return Some(format!("the lock does not seal `{key}`"));
            }
        }
    }
    age_flaw(db, file, lock)
}

type Table = std::collections::BTreeMap<String, String>;

fn first_difference<'a>(left: &'a Table, right: &'a Table) -> Option<&'a String> {
    left.keys().chain(right.keys()).find(|&key| left.get(key) != right.get(key))
}

fn age_flaw(db: &dyn Db, file: File, lock: &Lock) -> Option<String> {
    let limit = project_of(db, file).manifest(db).and_then(|it| it.verify.max_lock_age_hours);
    let limit = limit.filter(|&hours| hours > 0);
    let Some(written) = &lock.verified_at else {
        return limit.map(|_| "the lock has no date, and `max_lock_age_hours` is set".into());
    };
    // The clock is no input, so whoever asks is asked again after every change.
    db.report_untracked_read();
    match written.parse().map(|sealed: Timestamp| Timestamp::now().duration_since(sealed)) {
        Err(_) => Some("the lock's date cannot be read".into()),
        Ok(age) if age < -CLOCK_SKEW => Some("the lock is dated in the future".into()),
        Ok(age) => limit
            .filter(|&hours| age.as_hours().unsigned_abs() >= hours)
            .map(|hours| format!("the lock is older than `max_lock_age_hours = {hours}`")),
    }
}

pub(in crate::language) fn check_lock(db: &dyn Db, file: File) -> Option<Diagnostic> {
    let is_required = || project_of(db, file).manifest(db)?.verify.require_lock;
    let message = match valid_lock(db, file) {
        Some(verdict) => verdict.err()?,
        None if is_required()? => "the contract has no lock, and `require_lock` is set".into(),
        None => return None,
    };
    Some(Diagnostic::new(&STALE_LOCK, task_nodes(db, file).next()?.name()?.range(), message))
}
