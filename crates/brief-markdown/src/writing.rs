//! Markdown in which a text stays text, whatever it holds.

/// Of text in the `.brief` language.
pub fn code_block(text: &str) -> String {
    fenced("brief", text)
}

pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

pub fn code_span(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    match "`".repeat(longest_backticks(&text) + 1) {
        fence if fence.len() == 1 => format!("`{text}`"),
        fence => format!("{fence} {text} {fence}"),
    }
}

fn longest_backticks(text: &str) -> usize {
    text.split(|char| char != '`').map(str::len).max().unwrap_or(0)
}

/// A description may come from a server, and must not bring links, images or formulas along.
pub fn prose(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in text.chars() {
        if "\\`*_[]<>#|~&$".contains(char) {
            escaped.push('\\');
        }
        escaped.push(char);
    }
    escaped
}
