//! A contract's own words, made safe for a paragraph or a table's cell.

use std::borrow::Cow;

use brief_markdown::writing::{code_span, prose};
use brief_syntax::{Node, on_one_line};

pub(super) fn words(text: &str) -> String {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| prose(&visible(line))).collect::<Vec<_>>().join("<br>")
}

pub(super) fn code(text: &str) -> String {
    let text = visible(text);
    // Renderers disagree on a `|` between backticks in a table, above all after a backslash.
    if text.contains('|') || text.trim().is_empty() {
        format!("<code>{}</code>", prose(&text))
    } else {
        code_span(&text)
    }
}

pub(super) fn one_line(node: Node<'_>) -> String {
    let mut line = on_one_line(&node.to_string());
    line.truncate(line.trim_end_matches([';', ' ']).len());
    line
}

/// A reviewer must see what a terminal would obey, and what would hide or reorder the text.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden = |char: char| {
        char.is_control()
            || matches!(char, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    if !text.contains(is_hidden) {
        return text.into();
    }
    let spell =
        |char: char| if is_hidden(char) { char.escape_default().to_string() } else { char.into() };
    text.chars().map(spell).collect::<String>().into()
}
