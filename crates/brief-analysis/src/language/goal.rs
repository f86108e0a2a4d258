//! Whether a task can do what its goal asks. Precision comes first: in doubt, these rules are silent.

use brief_db::{Db, File};
use brief_policy::Refusal;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::actions::{ACTIONS, Actions, Need, look_up, stems};
use super::clauses::{Request, is_one_of, requests};
use super::interface::{levels, parse_interface};
use super::pieces::Piece;
use super::report::{Task, check_piece};
use super::scope::{Scope, scope_of};
use crate::Diagnostic;
use crate::registry::policy::{CONTRADICTED_GOAL, UNCOVERED_GOAL, UNPERFORMED_GOAL};

/// What an interface says of itself. It is kept apart from the signatures, so that rewording a
/// description rechecks goals and nothing else.
#[derive(Debug, PartialEq, Eq)]
struct Vocabulary {
    functions: Vec<Offer>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Offer {
    function: SmolStr,
    /// By its name, or the first word of its description.
    pub(super) surely: Actions,
    /// By any word that may be its verb.
    pub(super) perhaps: Actions,
    /// Whether it can change what something holds.
    edits: bool,
    /// Of the words in its name and description.
    pub(super) stems: FxHashSet<String>,
}

/// `None` for an interface without descriptions in English.
#[salsa::tracked(returns(as_ref))]
fn vocabulary_of(db: &dyn Db, interface: File) -> Option<Vocabulary> {
    let parse = parse_interface(db, interface);
    let described = || levels(parse.root()).flat_map(|level| level.documented_functions());
    let is_english = |lines: &[&str]| {
        lines.iter().any(|line| line.starts_with(|char: char| char.is_ascii_alphabetic()))
    };
    if !parse.errors.is_empty() || !described().any(|(_, lines)| is_english(&lines)) {
        return None;
    }
    let offers =
        described().map(|(function, lines)| Some(Offer::new(function.name()?.text(), &lines)));
    Some(Vocabulary { functions: offers.collect::<Option<_>>()? })
}

impl Offer {
    /// `lines` are those of its description.
    pub(super) fn new(name: &str, lines: &[&str]) -> Offer {
        let (in_name, in_description) = (stems(name), stems(&lines.join(" ")));
        // "List the messages" speaks of messages, but sends none: where a function leads with a
        // known verb, only its verbs count.
        let leads = || in_name.iter().take(1).chain(in_description.first());
        let joined = in_description
            .windows(2)
            .filter(|pair| is_one_of(&pair[0], &["and", "or", "then", "to", "can"]))
            .map(|pair| &pair[1]);
        let named = in_name.iter().filter(|stem| look_up(stem).names != 0);
        let offered = |stems: &mut dyn Iterator<Item = &String>| {
            stems.fold(0, |all, stem| all | look_up(stem).offers)
        };
        let surely = leads().fold(0, |all, stem| all | look_up(stem).names);
        let perhaps = match offered(&mut leads()) {
            0 => offered(&mut in_name.iter().chain(&in_description)),
            by_lead => by_lead | offered(&mut joined.chain(named)),
        };
        let edits = leads().any(|stem| look_up(stem).edits);
        let stems = in_name.into_iter().chain(in_description).collect();
        Offer { function: name.into(), surely, perhaps, edits, stems }
    }
}

fn vocabulary<'db>(db: &'db dyn Db, scope: &Scope, skill: &str) -> Option<&'db Vocabulary> {
    let (interface, _) = scope.skills.get(skill)?.interface.as_ref()?;
    vocabulary_of(db, *interface).filter(|_| !scope.module.inline_skills.contains_key(skill))
}

#[salsa::tracked(returns(copy))]
pub(super) fn has_descriptions(db: &dyn Db, contract: File) -> bool {
    let scope = scope_of(db, contract);
    scope.skill_names().any(|skill| vocabulary(db, scope, skill).is_some())
}

#[salsa::tracked(returns(deref))]
pub(super) fn check_goals<'db>(db: &'db dyn Db, piece: Piece<'db>) -> Vec<Diagnostic> {
    let scope = scope_of(db, piece.file(db));
    let mut diagnostics = Vec::new();
    for task in check_piece(db, piece).tasks.iter().filter(|task| !task.policy.skills.is_empty()) {
        // An undescribed skill might do anything.
        let skills = task
            .policy
            .skills
            .iter()
            .map(|skill| Some((skill.as_str(), vocabulary(db, scope, skill)?)));
        let (Some(skills), Some(goal)) = (skills.collect::<Option<Vec<_>>>(), &task.goal) else {
            continue;
        };
        let mut judged: Actions = 0;
        for request in requests(goal) {
            if judged & request.action == 0 && needs_function(task, &skills, &request) {
                judged |= request.action;
                diagnostics.extend(judge(task, &skills, &request));
            }
        }
    }
    diagnostics
}

fn judge(task: &Task, skills: &[(&str, &Vocabulary)], request: &Request<'_>) -> Option<Diagnostic> {
    let (mut is_offered, mut shut_out, mut unperformed) = (false, None, None);
    for (skill, offer) in offers(skills).filter(|(_, offer)| offer.perhaps & request.action != 0) {
        is_offered = true;
        let sure = Some((skill, &offer.function)).filter(|_| offer.surely & request.action != 0);
        match task.policy.exposes(skill, &offer.function) {
            Ok(()) => return None,
            Err(Refusal::NotPerformed) => unperformed = unperformed.or(sure),
            Err(refusal) => shut_out = shut_out.or(sure.map(|sure| (sure, refusal))),
        }
    }
    let verb = request.verb.to_lowercase();
    let diagnostic = |rule, problem: String| {
        Diagnostic::new(rule, task.goal_range, format!("the goal says `{verb}`, but {problem}"))
    };
    match (unperformed, shut_out) {
        (Some((skill, function)), _) => {
            Some(diagnostic(&UNPERFORMED_GOAL, format!("no step calls `{skill}.{function}`")))
        }
        (_, Some(((skill, function), refusal))) => {
            let diagnostic = diagnostic(
                &CONTRADICTED_GOAL,
                format!("the task may not call `{skill}.{function}`"),
            );
            Some(match refusal {
                Refusal::Forbidden(rule) | Refusal::Denied(rule) => {
                    diagnostic.label(rule.range, "ruled out here")
                }
                _ => diagnostic
                    .fix(format!("add `{skill}.{function}` to `allow`, or reword the goal")),
            })
        }
        _ if is_offered => None,
        _ => Some(diagnostic(&UNCOVERED_GOAL, "no function of the task's skills does that".into())),
    }
}

/// Whether the clause surely needs a function that offers its action.
fn needs_function(task: &Task, skills: &[(&str, &Vocabulary)], request: &Request<'_>) -> bool {
    let is_known = |stem: &str| offers(skills).any(|(_, offer)| offer.stems.contains(stem));
    let is_meant = |stem: &str| {
        offers(skills).any(|(_, it)| it.surely & request.action != 0 && it.stems.contains(stem))
    };
    let has_function = || offers(skills).any(|(_, offer)| offer.surely & request.action != 0);
    let may_edit = || {
        offers(skills).any(|(skill, offer)| {
            offer.edits && task.policy.exposes(skill, &offer.function).is_ok()
        })
    };
    request.starts_with_verb(is_known)
        && match (ACTIONS[request.action.trailing_zeros() as usize].need, request.target()) {
            (Need::Always, _) | (Need::UnlessEditing, None) => true,
            (Need::ForKnownThings, target) => target.is_some_and(|target| is_known(&target)),
            // "Merge the issues" is not about the function that merges pull requests.
            (Need::UnlessEditing, Some(target)) if is_known(&target) => {
                is_meant(&target) || !has_function()
            }
            (Need::UnlessEditing, Some(_)) => !may_edit(),
        }
}

fn offers<'a>(
    skills: &'a [(&'a str, &'a Vocabulary)],
) -> impl Iterator<Item = (&'a str, &'a Offer)> {
    skills.iter().flat_map(|&(skill, vocabulary)| {
        vocabulary.functions.iter().map(move |offer| (skill, offer))
    })
}
