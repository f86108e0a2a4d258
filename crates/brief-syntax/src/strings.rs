//! String literals: where one ends, what it means, and how to write one.

use std::borrow::Cow;

/// The length of a string from just after its opening quote, and whether it is closed.
///
/// A string may span lines, so an unclosed one would run on to the quote that opens the next, and
/// turn the rest of the file inside out. Where that quote plainly opens a string, this one ends
/// with its line.
#[inline]
pub(crate) fn scan(rest: &[u8]) -> (usize, bool) {
    let mut first_line_end = None;
    let mut at = 0;
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'"' => {
                return match first_line_end {
                    Some(end) if opens_string(&rest[at + 1..]) => (end, false),
                    _ => (at + 1, true),
                };
            }
            b'\\' if matches!(rest.get(at + 1), Some(b'"' | b'\\')) => at += 1,
            b'\n' | b'\r' => first_line_end = first_line_end.or(Some(at)),
            _ => {}
        }
        at += 1;
    }
    (first_line_end.unwrap_or(rest.len()), false)
}

/// Whether a quote that `rest` follows starts some text that is closed on the same line.
fn opens_string(rest: &[u8]) -> bool {
    let line = &rest[..line_length(rest)];
    let follows_string = line.first().is_none_or(|byte| b" \t,;:)]}".contains(byte));
    let is_quote = |&at: &usize| at == 0 || line[at - 1] != b'\\';
    !follows_string
        && !line.starts_with(b"//")
        && memchr::memchr_iter(b'"', line).filter(is_quote).count() % 2 == 1
}

pub(crate) fn line_length(rest: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
}

/// An unknown escape keeps its backslash, so that a regular expression can be written as it is.
pub(crate) fn unquote(literal: &str) -> Cow<'_, str> {
    let inside = literal.strip_prefix('"').unwrap_or(literal);
    let inside = inside.strip_suffix('"').unwrap_or(inside);
    if !inside.bytes().any(|byte| byte == b'\\' || byte == b'\r') {
        return inside.into();
    }
    let mut value = String::with_capacity(inside.len());
    let mut chars = inside.chars().peekable();
    while let Some(char) = chars.next() {
        let meaning = match (char, chars.peek()) {
            ('\\', Some('n')) | ('\r', Some('\n')) => '\n',
            ('\\', Some('t')) => '\t',
            ('\\', Some(&escaped @ ('\\' | '"'))) => escaped,
            _ => {
                value.push(char);
                continue;
            }
        };
        value.push(meaning);
        chars.next();
    }
    value.into()
}

/// The literal that means `value`.
pub fn quote(value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\t', "\\t"))
}
