//! Other people's text, made fit for a message, a spec or a report.

use std::borrow::Cow;

use brief_analysis::secrets::redact;
use brief_markdown::spec::PLACEHOLDER;

/// The first of two texts for a reader of English, and the second for one of Chinese.
macro_rules! say {
    ($is_chinese:expr, $english:literal, $chinese:literal) => {
        if $is_chinese { format!($chinese) } else { format!($english) }
    };
}
pub(super) use say;

/// At most `bytes` long. The end of a text often matters most, so the middle goes.
pub(super) fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    const GAP: &str = "\n[…]\n";
    if text.len() <= bytes {
        return text.into();
    }
    let half = bytes.saturating_sub(GAP.len()) / 2;
    let (head, tail) = (
        &text[..text.floor_char_boundary(half)],
        &text[text.ceil_char_boundary(text.len() - half)..],
    );
    // Half a path would be read as a whole one.
    let head = head.rsplit_once('\n').filter(|it| it.0.len() > half / 2).map_or(head, |it| it.0);
    let tail = tail.split_once('\n').filter(|it| it.1.len() > half / 2).map_or(tail, |it| it.1);
    [head, GAP, tail].concat().into()
}

/// Shortens the longest texts until all fit in `bytes`.
pub(super) fn fitted<'t>(texts: &[&'t str], mut bytes: usize) -> Vec<Cow<'t, str>> {
    let mut order: Vec<usize> = (0..texts.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(texts[at].len()));
    let mut all: Vec<Cow<'t, str>> = texts.iter().map(|&it| it.into()).collect();
    for (others, &at) in order.iter().enumerate().rev() {
        all[at] = shortened(texts[at], bytes / (others + 1));
        bytes = bytes.saturating_sub(all[at].len());
    }
    all
}

/// One line with no secret, in which nothing is a comment, a marker or a control character.
pub(super) fn plain(text: &str) -> String {
    let text = redact(&shortened(text, 4_000));
    let text = shortened(&text, 600);
    let words: Vec<&str> = text
        .split(|it: char| it.is_whitespace() || it.is_control())
        .filter(|it| !it.is_empty())
        .collect();
    words.join(" ").replace("<!", "< !").replace(PLACEHOLDER, &PLACEHOLDER.to_lowercase())
}

/// A code span, whatever backticks the text holds.
pub(super) fn code(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let (ticks, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace(char::is_control, " "))
}

pub(super) fn code_list(texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|it| code(it.as_ref())).collect::<Vec<_>>().join(", ")
}
