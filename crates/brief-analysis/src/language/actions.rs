//! The English verbs that goals and descriptions are read for.
//!
//! Only actions that need a tool are here. An agent can summarise, review or decide by itself.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(super) struct Action {
    /// What a goal may call it. The first is its name.
    verbs: &'static str,
    /// Other words by which a function may offer it.
    hints: &'static str,
    pub(super) need: Need,
}

/// When an action needs a function of its own.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Always,
    /// "Remove dead code" is done by editing a file.
    UnlessEditing,
    /// "Create an issue" does, if the skills speak of issues. "Create a summary" does not.
    ForKnownThings,
}

const fn action(verbs: &'static str, hints: &'static str, need: Need) -> Action {
    Action { verbs, hints, need }
}

pub(super) const ACTIONS: [Action; 16] = [
    action(
        "send email notify post publish reply tweet",
        "sent deliver message mail alert announce comment respond share submit write create dispatch forward push broadcast",
        Need::Always,
    ),
    action(
        "delete remove erase purge destroy wipe",
        "drop clear discard trash rm del unlink prune clean revoke forget expire invalidate",
        Need::UnlessEditing,
    ),
    action("merge", "combine join squash rebase integrate accept land", Need::UnlessEditing),
    action(
        "close",
        "resolve finish complete update edit modify set change transition archive end",
        Need::UnlessEditing,
    ),
    action(
        "charge pay bill",
        "paid payment debit capture authorize checkout invoice purchase buy transfer collect",
        Need::Always,
    ),
    action("refund reimburse", "repay reverse credit void", Need::Always),
    action(
        "deploy",
        "release ship publish rollout promote upload push install apply",
        Need::Always,
    ),
    action("launch execute", "run start invoke trigger spawn fire call begin open", Need::Always),
    action("upload", "put push write store save attach send create transfer copy", Need::Always),
    action("download", "get fetch read retrieve pull load export copy", Need::Always),
    action("cancel", "abort stop void revoke terminate delete update close", Need::Always),
    action("restart reboot", "start reset reload stop", Need::Always),
    action(
        "create add insert",
        "new make open write put post store save register submit append upsert set generate file send update attach place book issue build",
        Need::ForKnownThings,
    ),
    action(
        "update edit modify rename",
        "change set patch write put upsert replace save move apply store add",
        Need::ForKnownThings,
    ),
    action(
        "save store",
        "write put create persist set insert upload add record cache update append",
        Need::ForKnownThings,
    ),
    action(
        "read fetch list search find get retrieve",
        "query load look lookup show view download return describe check scan browse open inspect count",
        Need::ForKnownThings,
    ),
];

/// A function that runs commands or makes raw requests can do anything.
const ANYTHING: &str = "exec execute eval shell bash command script sql request http graphql mutation invoke run click";

const EDITS: &str = "write edit update modify patch replace";

/// A set of `ACTIONS`, one bit each.
pub(super) type Actions = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    /// The actions that it names.
    pub(super) names: Actions,
    /// The actions that a function with this word may offer.
    pub(super) offers: Actions,
    pub(super) edits: bool,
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
    for word in EDITS.split(' ') {
        words.entry(stem(word)).or_default().edits = true;
    }
    words
});

pub(super) fn look_up(stem: &str) -> Word {
    WORDS.get(stem).copied().unwrap_or_default()
}

/// One spelling for a word's inflections. A full stemmer also joins derived words, such as
/// "executive" and "execute", which costs precision.
pub(super) fn stem(word: &str) -> String {
    let mut stem = word.to_lowercase();
    let endings = [("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")];
    if let Some((ending, base)) = endings
        .into_iter()
        .find(|(ending, _)| stem.ends_with(ending) && stem.len() > ending.len() + 2)
    {
        stem.replace_range(stem.len() - ending.len().., base);
    }
    // "Delet(e)" and "delet(ing)"; "set" and "sett(ing)".
    if stem.ends_with('e') {
        stem.pop();
    }
    if matches!(stem.as_bytes(), [.., before, last] if before == last && last.is_ascii()) {
        stem.pop();
    }
    stem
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
