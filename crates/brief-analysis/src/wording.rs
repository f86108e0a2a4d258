//! Small helpers for the text of messages.

use std::borrow::Cow;

/// Looking further would make a file full of mistakes take quadratic time.
pub(crate) const MAX_CANDIDATES: usize = 200;

/// The candidate that `name` most likely misspells.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (name.len() / 3).min(3);
    if name.len() > 64 {
        return None;
    }
    let lower_case = name.to_lowercase();
    candidates
        .into_iter()
        .take(MAX_CANDIDATES)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= limit && *candidate != name)
        .map(|candidate| (strsim::osa_distance(&lower_case, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// "`a`, `b` and `c`", cut short when there are many.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, last_word: &str) -> String {
    const SHOWN: usize = 8;
    let mut items: Vec<String> = items
        .into_iter()
        .take(SHOWN + 1)
        .map(|item| format!("`{}`", clip(item.as_ref())))
        .collect();
    if let Some(extra) = items.get_mut(SHOWN) {
        *extra = "more".into();
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {last_word} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "1 step", "2 steps".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A user's text, made fit for a one-line message.
pub fn clip(text: &str) -> Cow<'_, str> {
    let mut chars = text.char_indices().enumerate();
    match chars.find(|(index, (_, char))| *index == 60 || char.is_control()) {
        Some((_, (end, _))) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
