//! What `echo`, `printf` and `$'…'` make of their text.

use crate::Word;
use crate::word::{UNTOLD, told_line};

const MAX_BYTES: usize = 1 << 20;

pub(crate) fn echo(words: &[Word]) -> Option<String> {
    let is_option = |word: &&Word| {
        word.text
            .strip_prefix('-')
            .is_some_and(|it| !it.is_empty() && it.chars().all(|it| "neE".contains(it)))
    };
    let (options, words) = words.split_at(words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|word| word.text.contains(letter));
    let text = told_line(words);
    Some(if has('e') { unescape(&text) } else { text } + if has('n') { "" } else { "\n" })
}

/// Only for a format of `%s` and `%%`.
pub(crate) fn printf(words: &[Word]) -> Option<String> {
    let (format, mut words) = words.split_first().filter(|it| !it.0.text.starts_with('-'))?;
    let (format, mut text) = (unescape(&format.told()), String::new());
    while text.len() < MAX_BYTES {
        let (before, mut chars) = (words.len(), format.chars());
        while let Some(char) = chars.next() {
            match (char, (char == '%').then(|| chars.next()).flatten()) {
                ('%', Some('s')) => text.extend(words.split_off_first().map(Word::told)),
                ('%', Some('%')) | (_, None) => text.push(char),
                _ => return None,
            }
        }
        if words.is_empty() || words.len() == before {
            return Some(text);
        }
    }
    None
}

pub(crate) fn unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        let number = |skipped: usize, most: usize, radix: u32, limit: u32| {
            let length =
                after[skipped..].chars().take(most).take_while(|it| it.is_digit(radix)).count();
            let code = u32::from_str_radix(&after[skipped..skipped + length], radix).ok();
            (
                code.filter(|it| *it < limit).and_then(char::from_u32).unwrap_or(UNTOLD),
                skipped + length,
            )
        };
        let (char, length) = match after.chars().next() {
            Some('n') => ('\n', 1),
            Some('t') => ('\t', 1),
            Some('r') => ('\r', 1),
            Some(char @ ('\\' | '\'' | '"')) => (char, 1),
            Some('a' | 'b' | 'c' | 'e' | 'E' | 'f' | 'v') => (UNTOLD, 1),
            Some('0'..='7') => number(0, 3, 8, 128),
            Some('x') => number(1, 2, 16, 128),
            Some('u') => number(1, 4, 16, u32::MAX),
            Some('U') => number(1, 8, 16, u32::MAX),
            _ => ('\\', 0),
        };
        plain += before;
        plain.push(char);
        text = &after[length..];
    }
    plain + text
}
