//! Text to tokens. Bad text becomes the token that its writer most likely meant, with a flaw.

use logos::{Lexer, Logos};

use crate::Kind;
use crate::strings::line_length;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub(crate) kind: Kind,
    pub(crate) flaw: Option<Flaw>,
    /// Whether only trivia stands before it on its line.
    pub(crate) starts_line: bool,
    pub(crate) start: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    UnclosedString,
    WrongQuotes,
    WrongComment,
    NotAscii,
    Overflow,
    Stray,
}

/// Appends the tokens of `text`, and then `Kind::End`.
pub(crate) fn lex(text: &str, lexemes: &mut Vec<Lexeme>) {
    let mut lexer = Kind::lexer(text);
    let mut starts_line = true;
    while let Some(token) = lexer.next() {
        let start = lexer.span().start as u32;
        let (kind, flaw) = match token {
            Ok(Kind::Whitespace) => {
                starts_line |= lexer.slice() != " "
                    && lexer.slice().bytes().any(|byte| matches!(byte, b'\n' | b'\r'));
                (Kind::Whitespace, None)
            }
            Ok(kind @ (Kind::Int | Kind::Float)) => (kind, overflow(kind, lexer.slice())),
            Ok(kind) => (kind, None),
            Err(()) => {
                let (kind, flaw) = guess(&mut lexer);
                if kind == Kind::Name
                    && let Some(stem) = lexemes.last_mut().filter(|last| last.kind.is_word())
                {
                    (stem.kind, stem.flaw) = (kind, Some(flaw));
                    continue;
                }
                (kind, Some(flaw))
            }
        };
        lexemes.push(Lexeme { kind, flaw, starts_line, start });
        starts_line &= kind.is_trivia();
    }
    lexemes.push(Lexeme {
        kind: Kind::End,
        flaw: None,
        starts_line: true,
        start: text.len() as u32,
    });
}

fn overflow(kind: Kind, number: &str) -> Option<Flaw> {
    let fits = match kind {
        Kind::Int => number.len() < 19 || number.parse::<i64>().is_ok(),
        _ => number.parse::<f64>().is_ok_and(f64::is_finite),
    };
    (!fits).then_some(Flaw::Overflow)
}

/// Widens a bad token to the whole of the mistake.
#[cold]
fn guess(lexer: &mut Lexer<'_, Kind>) -> (Kind, Flaw) {
    let rest = lexer.remainder();
    let first = lexer.slice().chars().next().unwrap_or_default();
    let (length, kind, flaw) = match first {
        '"' => (0, Kind::String, Flaw::UnclosedString),
        '/' if lexer.slice().starts_with("/*") => (0, Kind::Junk, Flaw::WrongComment),
        '#' => (line_length(rest.as_bytes()), Kind::Junk, Flaw::WrongComment),
        '\\' => (usize::from(rest.starts_with(['"', '\\'])), Kind::Junk, Flaw::Stray),
        _ if is_quote(first) => {
            match rest.char_indices().find(|&(_, c)| is_quote(c) || c == '\n' || c == '\r') {
                Some((at, last)) if is_quote(last) => {
                    (at + last.len_utf8(), Kind::String, Flaw::WrongQuotes)
                }
                _ => (0, Kind::Junk, Flaw::Stray),
            }
        }
        _ if first.is_alphabetic() => {
            let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
            (end.unwrap_or(rest.len()), Kind::Name, Flaw::NotAscii)
        }
        _ => (0, Kind::Junk, Flaw::Stray),
    };
    lexer.bump(length);
    (kind, flaw)
}

fn is_quote(char: char) -> bool {
    matches!(char, '\'' | '`' | '‘' | '’' | '“' | '”')
}

/// From just after the `/*`.
pub(crate) fn block_comment_length(rest: &[u8]) -> usize {
    memchr::memmem::find(rest, b"*/").map_or(rest.len(), |at| at + 2)
}

impl Flaw {
    /// What is wrong with `text`, and what to do.
    pub(crate) fn describe(self, text: &str) -> (String, Option<&'static str>) {
        let (message, fix) = match self {
            Flaw::UnclosedString => ("this string is never closed", "end it with `\"`"),
            Flaw::WrongQuotes => ("a string needs straight double quotes", "write it as `\"…\"`"),
            Flaw::WrongComment => ("comments start with `//`", "start each line of it with `//`"),
            Flaw::NotAscii => ("a name must be ASCII", "use letters, digits, `_` and `-`"),
            Flaw::Overflow => ("this number does not fit in 64 bits", "write it as a string"),
            Flaw::Stray => {
                let char = text.chars().next().unwrap_or_default();
                let code = u32::from(char);
                let message = match char {
                    '\u{a0}' => "unexpected no-break space (U+00A0)".into(),
                    _ if char.is_ascii_graphic() => format!("unexpected character `{char}`"),
                    _ if char.escape_debug().len() > 1 => {
                        format!("unexpected invisible character U+{code:04X}")
                    }
                    _ => format!("unexpected character `{char}` (U+{code:04X})"),
                };
                return (message, char.is_whitespace().then_some("use an ordinary space"));
            }
        };
        (message.into(), Some(fix))
    }
}
