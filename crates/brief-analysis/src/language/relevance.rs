//! Which functions a description asks for, by the reading that judges goals.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::actions::{ACTIONS, Actions, Need, look_up, stem, stems};
use super::clauses::{Request, clauses, is_filler, is_one_of, sentences};
use super::goal::Offer;

/// What follows one of these is not to be touched.
const EXCEPTS: &[&str] = &[
    "except",
    "excepting",
    "excluding",
    "exclude",
    "outside",
    "besides",
    "than",
    "apart",
    "aside",
    "minus",
    "but",
    "no",
    "ignoring",
    "ignore",
    "skipping",
    "skip",
    "instead",
    "unless",
];
/// The same, but a verb may come next.
const FORBIDS: &[&str] =
    &["not", "never", "nor", "neither", "without", "avoid", "avoiding", "don't", "don’t", "cannot"];
const CHANGES: &[&str] =
    &["write", "edit", "change", "modify", "overwrite", "delete", "remove", "move"];
const READS: &[&str] = &["read", "list", "search"];

/// What a function's skill, name and description say of it.
pub struct Profile {
    skill: String,
    offer: Offer,
    in_skill: Vec<String>,
    in_name: Vec<String>,
    /// The first word of its description.
    lead: Option<String>,
}

/// How surely a function does what a verb says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    Hint,
    Synonym,
    Same,
}

/// The function that a clause asks for.
pub struct Pick<'a> {
    /// Its place among the profiles.
    pub function: usize,
    /// The clause's words after its verb.
    pub words: Vec<&'a str>,
    /// The words that the description excepts from it.
    pub excepted: Vec<&'a str>,
    verb: &'a str,
}

impl Profile {
    /// `lines` are those of its description.
    pub fn new(skill: &str, name: &str, lines: &[&str]) -> Profile {
        Profile {
            skill: skill.into(),
            offer: Offer::new(name, lines),
            in_skill: stems(skill),
            in_name: stems(name),
            lead: lines.first().and_then(|line| stems(line).into_iter().next()),
        }
    }

    /// How much it speaks of `topics`. Its name says more than its description.
    pub fn overlap(&self, topics: &Topics) -> usize {
        let own = self.in_name.iter().chain(&self.offer.stems).chain(&self.in_skill);
        own.filter(|stem| topics.0.contains(*stem)).count()
    }

    fn kinship(&self, verb: &str, action: Actions) -> Option<Kinship> {
        let Offer { surely, perhaps, .. } = self.offer;
        let leads = self.in_name.iter().take(1).chain(&self.lead).any(|lead| lead == verb);
        // "Label the issue" is done by `add_label`, and not by `list_labels`.
        let is_named = action == 0
            && self.in_name.iter().any(|word| word == verb)
            && surely & !look_up(&stem("write")).offers == 0;
        if leads {
            Some(Kinship::Same)
        } else if surely & action != 0 || is_named {
            Some(Kinship::Synonym)
        } else {
            // A shell can do anything, which is no reason to grant it.
            (perhaps & action != 0 && perhaps != Actions::MAX).then_some(Kinship::Hint)
        }
    }
}

/// The stems of the words that carry a text's meaning.
#[derive(Default)]
pub struct Topics(FxHashSet<String>);

impl Topics {
    pub fn of(text: &str) -> Topics {
        Topics::of_words(text.split_whitespace())
    }

    fn of_words<'a>(words: impl Iterator<Item = &'a str>) -> Topics {
        let meant = |word: &'a str| match word {
            _ if word.contains("://") => "url web page",
            _ if word.contains('@') => "mail email",
            _ if word.ends_with('/') => "file folder directory",
            _ if word.contains('/') || word.trim_matches('.').contains('.') => "file",
            _ => word,
        };
        Topics(words.filter(|word| !is_filler(word)).map(meant).flat_map(stems).collect())
    }
}

/// At most one function for each clause that asks for something, and the verbs that need a tool and
/// got none. What is denied asks for nothing.
pub fn picks<'a>(description: &'a str, profiles: &[&Profile]) -> (Vec<Pick<'a>>, Vec<&'a str>) {
    let (mut picks, mut unmet) = (Vec::<Pick<'a>>::new(), Vec::new());
    let mut topics = Topics::default();
    for request in clauses(description, |_| true) {
        let own = Topics::of_words(request.object.iter().copied());
        // "Close them" is about what the clause before was.
        if !own.0.is_empty() {
            topics = own;
        }
        let is_at_hand = |skill: &str| picks.iter().any(|it| profiles[it.function].skill == skill);
        match best(&request, &topics, profiles, is_at_hand) {
            Some(function) => {
                let Request { verb, object: words, .. } = request;
                picks.push(Pick { function, words, excepted: Vec::new(), verb });
            }
            None => unmet.extend((request.action != 0).then_some(request.verb)),
        }
    }
    sentences(description).for_each(|sentence| note_exceptions(sentence, &mut picks));
    (picks, unmet)
}

/// An exception reaches to the next verb that asks for something, and binds the function before it. One that
/// starts its sentence or has a verb binds all, but "never write `a/`" leaves it to be read.
fn note_exceptions<'a>(sentence: &'a str, picks: &mut [Pick<'a>]) {
    let is_in = |word: &str, words| is_one_of(word.trim_start_matches('('), words);
    let (mut latest, mut is_excepted, mut verb) = (None, false, None);
    let mut words =
        sentence.split_whitespace().map(|it| it.trim_end_matches([',', '.'])).peekable();
    while let Some(word) = words.next() {
        if let Some(at) = picks.iter().position(|it| std::ptr::eq(it.verb, word)) {
            (latest, is_excepted) = (Some(at), false);
        } else if is_in(word, EXCEPTS) || is_in(word, FORBIDS) {
            let is_verb = |next: &&str| !is_filler(next) && next.chars().all(char::is_alphabetic);
            is_excepted = true;
            verb = words.peek().copied().filter(|next| is_in(word, FORBIDS) && is_verb(next));
        } else if is_excepted {
            for (at, pick) in picks.iter_mut().enumerate() {
                pick.words.retain(|it| !std::ptr::eq(*it, word));
                let is_bound = verb.map_or(latest.is_none_or(|it| it == at), |verb| {
                    !(is_in(verb, CHANGES) && is_in(pick.verb, READS))
                });
                pick.excepted.extend((is_bound && !pick.words.contains(&word)).then_some(word));
            }
        }
    }
}

fn best(
    request: &Request<'_>,
    topics: &Topics,
    profiles: &[&Profile],
    is_at_hand: impl Fn(&str) -> bool,
) -> Option<usize> {
    let verb = stem(request.verb);
    let need = ACTIONS.get(request.action.trailing_zeros() as usize).map(|action| action.need);
    let rank = |(index, profile): (usize, &&Profile)| {
        let (kinship, overlap) = (profile.kinship(&verb, request.action)?, profile.overlap(topics));
        // A verb alone is enough to read or to send, but not to delete.
        let needs_no_topic = match need {
            Some(Need::ForKnownThings) => true,
            Some(Need::Always) => kinship > Kinship::Hint,
            Some(Need::UnlessEditing) => false,
            None => kinship == Kinship::Same,
        };
        let weight = overlap + if kinship == Kinship::Same { 2 } else { 0 };
        let merit = (overlap > 0, kinship > Kinship::Hint, weight, is_at_hand(&profile.skill));
        (overlap > 0 || needs_no_topic).then_some((
            Reverse((merit, kinship)),
            profile.in_name.len(),
            index,
        ))
    };
    let mut ranked: Vec<_> = profiles.iter().enumerate().filter_map(rank).collect();
    ranked.sort_unstable();
    let &(merit @ Reverse(((has_topic, ..), _)), _, index) = ranked.first()?;
    (has_topic || ranked.get(1).is_none_or(|rival| rival.0 != merit)).then_some(index)
}
