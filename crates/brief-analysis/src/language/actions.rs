//! The English verbs that goals and descriptions are read for.
//!
//! Only actions that need a tool are here. An agent can summarise, review or decide by itself.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

pub(super) struct Action {
    /// What a goal may call it. The first is its name.
    verbs: &'static str,
    /// Other words by which a function may offer it.
    hints: &'static str,
    /// Whether it surely needs a tool. "Create a summary" does not; "create an issue" does, so the
    /// others count only when their object is something that the skills speak of.
    pub(super) needs_tool: bool,
}

const fn action(verbs: &'static str, hints: &'static str, needs_tool: bool) -> Action {
    Action { verbs, hints, needs_tool }
}

pub(super) const ACTIONS: [Action; 16] = [
    action(
        "send email notify post publish reply tweet",
        "sent deliver message mail alert announce comment respond share submit write create dispatch forward push broadcast",
        true,
    ),
    action(
        "delete remove erase purge destroy wipe",
        "drop clear discard trash rm del unlink prune clean revoke forget expire invalidate",
        true,
    ),
    action("merge", "combine join squash rebase integrate accept land", true),
    action(
        "close",
        "resolve finish complete update edit modify set change transition archive end",
        true,
    ),
    action(
        "charge pay bill",
        "paid payment debit capture authorize checkout invoice purchase buy transfer collect",
        true,
    ),
    action("refund reimburse", "repay reverse credit void", true),
    action("deploy", "release ship publish rollout promote upload push install apply", true),
    action("launch execute", "run start invoke trigger spawn fire call begin open", true),
    action("upload", "put push write store save attach send create transfer copy", true),
    action("download", "get fetch read retrieve pull load export copy", true),
    action("cancel", "abort stop void revoke terminate delete update close", true),
    action("restart reboot", "start reset reload stop", true),
    action(
        "create add insert",
        "new make open write put post store save register submit append upsert set generate file send update attach place book issue build",
        false,
    ),
    action(
        "update edit modify rename",
        "change set patch write put upsert replace save move apply store add",
        false,
    ),
    action(
        "save store",
        "write put create persist set insert upload add record cache update append",
        false,
    ),
    action(
        "read fetch list search find get retrieve",
        "query load look lookup show view download return describe check scan browse open inspect count",
        false,
    ),
];

/// A function that runs commands or makes raw requests can do anything.
const ANYTHING: &str = "exec execute eval shell bash command script sql request http graphql mutation invoke run click";

/// A set of `ACTIONS`, one bit each.
pub(super) type Actions = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    /// The actions that it names.
    pub(super) names: Actions,
    /// The actions that a function with this word may offer.
    pub(super) offers: Actions,
}

static WORDS: LazyLock<FxHashMap<String, Word>> = LazyLock::new(|| {
    let mut words: FxHashMap<String, Word> = FxHashMap::default();
    for (index, action) in ACTIONS.iter().enumerate() {
        for verb in action.verbs.split(' ') {
            words.entry(stem(verb)).or_default().names |= 1 << index;
        }
        for word in action.verbs.split(' ').chain(action.hints.split(' ')) {
            words.entry(stem(word)).or_default().offers |= 1 << index;
        }
    }
    for word in ANYTHING.split(' ') {
        words.entry(stem(word)).or_default().offers = Actions::MAX;
    }
    words
});

pub(super) fn look_up(stem: &str) -> Word {
    WORDS.get(stem).copied().unwrap_or_default()
}

pub(super) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into_owned()
}

/// The stems of the words in a description, or in a name such as `createPullRequest`.
pub(super) fn stems(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len() + 4);
    let mut previous = ' ';
    for char in text.chars() {
        if char.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(char);
        previous = char;
    }
    let words: Vec<&str> =
        spaced.split(|char: char| !char.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    // A pull request is no raw request.
    let is_noun = |index: usize| {
        words[index].to_lowercase().starts_with("request")
            && index > 0
            && matches!(words[index - 1].to_lowercase().as_str(), "pull" | "merge")
    };
    (0..words.len()).filter(|&index| !is_noun(index)).map(|index| stem(words[index])).collect()
}
