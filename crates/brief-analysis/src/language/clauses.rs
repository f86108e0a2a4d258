//! Reads a goal for the clauses that ask for an action.

use super::actions::{Actions, look_up, stem};

const JOINS: &[&str] = &["and", "or", "then", "but"];

/// What follows one of these is denied, or described, but not asked for.
const SUSPENDS: &[&str] = &[
    "not", "never", "without", "don't", "don’t", "no", "avoid", "cannot", "nor", "instead",
    "rather", "if", "when", "unless", "whether", "how", "who", "which", "that", "by",
];

/// A clause with one of these states something: "merge conflicts should be reported".
const STATES: &[&str] = &["is", "are", "was", "will", "would", "should", "must", "can", "may"];

const ADVERBS: &[&str] =
    &["please", "also", "first", "finally", "just", "only", "always", "automatically"];
const DETERMINERS: &[&str] = &[
    "the", "a", "an", "it", "them", "all", "each", "every", "any", "its", "their", "this", "these",
    "those", "old", "stale",
];
const PREPOSITIONS: &[&str] =
    &["of", "for", "from", "to", "in", "on", "with", "about", "into", "at", "as"];

/// A clause that starts with a verb.
pub(super) struct Request<'a> {
    pub(super) verb: &'a str,
    pub(super) action: Actions,
    /// The words after the verb.
    pub(super) object: Vec<&'a str>,
    /// After "and" or a comma, the word may be a noun: "send the invoice and refund policy".
    may_be_noun: bool,
}

impl Request<'_> {
    /// The stem of what is acted on. In "create a summary of the issues", that is "summary".
    pub(super) fn target(&self) -> Option<String> {
        let head = self.object.iter().take_while(|word| !is_one_of(word, PREPOSITIONS)).last()?;
        (!is_one_of(head, DETERMINERS)).then(|| stem(head))
    }

    /// `is_known` tells the stems that the task's skills speak of.
    pub(super) fn starts_with_verb(&self, is_known: impl Fn(&str) -> bool) -> bool {
        let starts_object = |word: &&str| {
            is_one_of(word, DETERMINERS) || (word.ends_with('s') && is_known(&stem(word)))
        };
        !self.may_be_noun || self.object.first().is_some_and(starts_object)
    }
}

pub(super) fn requests(goal: &str) -> Vec<Request<'_>> {
    clauses(goal, |action| action != 0)
}

pub(super) fn sentences(goal: &str) -> impl Iterator<Item = &str> {
    // A colon within a word is a URL's or a drive's.
    let parts = goal.split([';', '!', '?', '\n', '—']).flat_map(|part| part.split(": "));
    parts.flat_map(|part| part.split(". "))
}

/// `is_wanted` is asked about each clause's action, which is none for an unknown verb.
pub(super) fn clauses(goal: &str, is_wanted: impl Fn(Actions) -> bool) -> Vec<Request<'_>> {
    let mut requests = Vec::new();
    for sentence in sentences(goal) {
        // A suspension reaches to the end of its sentence, or to "but" or "then".
        let (mut suspended, mut may_be_noun, mut at_start) = (false, false, true);
        let mut open: Option<Request<'_>> = None;
        for raw in sentence.split_whitespace() {
            let word = raw.trim_end_matches([',', '.']);
            let joins = is_one_of(word, JOINS);
            if joins {
                let is_fresh = is_one_of(word, &["then", "but"]);
                (suspended, may_be_noun) = (suspended && !is_fresh, !is_fresh);
            } else if is_one_of(word, SUSPENDS) {
                (suspended, at_start) = (true, false);
            } else if suspended {
                at_start = false;
            } else if is_one_of(word, STATES) {
                (open, suspended) = (None, true);
            } else if at_start && !is_one_of(word, ADVERBS) {
                at_start = false;
                let action = if word.ends_with("ed") { 0 } else { look_up(&stem(word)).names };
                open = is_wanted(action).then(|| Request {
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
        request.object.first().is_some_and(|word| !is_one_of(word, &["nothing", "none", "of"]))
    });
    requests
}

/// Whether the word names no thing and no action.
pub(super) fn is_filler(word: &str) -> bool {
    [JOINS, ADVERBS, DETERMINERS, PREPOSITIONS].iter().any(|words| is_one_of(word, words))
}

pub(super) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}
