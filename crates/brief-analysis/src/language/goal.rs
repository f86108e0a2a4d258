//! Whether a task can do what its goal asks. Precision comes first: in doubt, these rules are silent.

use brief_db::{Db, File};
use brief_policy::Refusal;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::actions::{ACTIONS, Actions, look_up, stem, stems};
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
    /// The stems of all words in its names and descriptions.
    stems: FxHashSet<String>,
}

#[derive(Debug, PartialEq, Eq)]
struct Offer {
    function: SmolStr,
    /// By its name, or the first word of its description.
    surely: Actions,
    /// By any word that may be its verb.
    perhaps: Actions,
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
    let mut vocabulary = Vocabulary { functions: Vec::new(), stems: FxHashSet::default() };
    for (function, lines) in described() {
        let name = function.name()?.text();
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
        vocabulary.functions.push(Offer { function: name.into(), surely, perhaps });
        vocabulary.stems.extend(
            in_name
                .into_iter()
                .chain(in_description)
                .filter(|stem| stem.len() > 2 && !is_filler(stem)),
        );
    }
    Some(vocabulary)
}

fn vocabulary<'db>(db: &'db dyn Db, scope: &Scope, skill: &str) -> Option<&'db Vocabulary> {
    let (interface, _) = scope.skills.get(skill)?.interface.as_ref()?;
    vocabulary_of(db, *interface).filter(|_| !scope.module.inline_skills.contains_key(skill))
}

pub(super) fn has_descriptions(db: &dyn Db, scope: &Scope) -> bool {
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
            if judged & request.action == 0 && request.is_for_a_tool(&skills) {
                judged |= request.action;
                diagnostics.extend(judge(task, &skills, &request));
            }
        }
    }
    diagnostics
}

fn judge(task: &Task, skills: &[(&str, &Vocabulary)], request: &Request<'_>) -> Option<Diagnostic> {
    let offers = skills.iter().flat_map(|&(skill, vocabulary)| {
        vocabulary.functions.iter().map(move |offer| (skill, offer))
    });
    let (mut is_offered, mut shut_out, mut unperformed) = (false, None, None);
    for (skill, offer) in offers.filter(|(_, offer)| offer.perhaps & request.action != 0) {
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
        Diagnostic::new(rule, task.goal_range, format!("the goal asks to {verb}, but {problem}"))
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

/// A clause that starts with a known verb.
struct Request<'a> {
    verb: &'a str,
    action: Actions,
    /// The words after the verb.
    object: Vec<&'a str>,
    /// After "and" or a comma, the word may be a noun: "send the invoice and refund policy".
    may_be_noun: bool,
}

impl Request<'_> {
    fn is_for_a_tool(&self, skills: &[(&str, &Vocabulary)]) -> bool {
        let is_known = |word: &&str| {
            skills.iter().any(|(_, vocabulary)| vocabulary.stems.contains(&stem(word)))
        };
        let starts_object = self
            .object
            .first()
            .is_some_and(|word| is_determiner(word) || word.ends_with('s') && is_known(word));
        // In "create a summary of the issues", the object ends before "of".
        let head = || self.object.iter().take_while(|word| !is_preposition(word)).last();
        (!self.may_be_noun || starts_object)
            && (ACTIONS[self.action.trailing_zeros() as usize].needs_tool
                || head().is_some_and(is_known))
    }
}

fn requests(goal: &str) -> Vec<Request<'_>> {
    let mut requests = Vec::new();
    for sentence in goal.split([';', ':', '!', '?', '\n', '—']).flat_map(|part| part.split(". "))
    {
        // A negation reaches to the end of its sentence, or to "but" or "then".
        let (mut negated, mut may_be_noun, mut at_start) = (false, false, true);
        let mut open: Option<Request<'_>> = None;
        for raw in sentence.split_whitespace() {
            let word = raw.trim_end_matches([',', '.']);
            let joins = is_one_of(word, &["and", "or", "then", "but"]);
            if joins {
                let is_fresh = is_one_of(word, &["then", "but"]);
                (negated, may_be_noun, at_start) = (negated && !is_fresh, !is_fresh, true);
            } else if is_one_of(
                word,
                &[
                    "not", "never", "without", "don't", "don’t", "no", "avoid", "cannot", "nor",
                    "instead", "rather", "if", "when", "unless", "whether", "how", "who", "which",
                    "that",
                ],
            ) {
                // What follows is denied, or described, but not asked for.
                (negated, at_start) = (true, false);
            } else if at_start
                && !is_one_of(
                    word,
                    &[
                        "please",
                        "also",
                        "first",
                        "finally",
                        "just",
                        "only",
                        "always",
                        "automatically",
                    ],
                )
            {
                at_start = false;
                let action =
                    if word.ends_with("ed") || negated { 0 } else { look_up(&stem(word)).names };
                open = (action != 0).then(|| Request {
                    verb: word,
                    action,
                    object: Vec::new(),
                    may_be_noun,
                });
            } else if let Some(request) = &mut open {
                request.object.push(word);
            }
            if joins || raw.ends_with(',') {
                requests.extend(open.take());
                (may_be_noun, at_start) = (may_be_noun || !joins, true);
            }
        }
        requests.extend(open);
    }
    // "Delete nothing", "send no mail".
    requests.retain(|request| {
        request
            .object
            .first()
            .is_some_and(|word| !is_one_of(word, &["nothing", "none", "of", "is", "are"]))
    });
    requests
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_determiner(word: &str) -> bool {
    is_one_of(
        word,
        &[
            "the", "a", "an", "it", "them", "all", "each", "every", "any", "its", "their", "this",
            "these", "those", "old", "stale",
        ],
    )
}

fn is_preposition(word: &str) -> bool {
    is_one_of(
        word,
        &["of", "for", "from", "to", "in", "on", "with", "about", "into", "by", "at", "as"],
    )
}

fn is_filler(stem: &str) -> bool {
    is_determiner(stem) || is_preposition(stem) || stem == "and"
}
