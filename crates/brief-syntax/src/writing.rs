//! Text from elsewhere, made fit to stand in an interface.

use crate::is_name;

/// One comment for each line of `text`. `marker` is `//` or `///`.
pub fn comment(marker: &str, text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.replace(|char: char| char.is_control() || char == '\u{feff}', " "));
    // That one comment would make the interface strict.
    lines
        .map(|line| format!("{marker} {}\n", line.trim().replace("abi_version:", "abi_version :")))
        .collect()
}

/// The ASCII words of `text`, joined. Where they make no name, `prefix` comes first.
pub fn pascal_case(text: &str, prefix: &str) -> String {
    let words =
        text.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if is_name(&name) { name } else { format!("{prefix}{name}") }
}
