//! Globs over text. Matching takes time proportional to the glob times the text, whatever an
//! agent sends.

use std::fmt;
use std::ops::RangeInclusive;

/// `*` and `?` stop at `/`, `**` crosses it, and `[a-z]` and `[!a]` are classes. A glob matches
/// the whole text, with letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Char(char),
    AnyChar,
    Class {
        negated: bool,
        ranges: Box<[RangeInclusive<char>]>,
    },
    Star,
    /// `**`
    Anything,
    /// Stands before the `**` and `/` of `**/`, which may match nothing at all.
    SkipFolders,
}

/// Whether `*`, `?` and classes may match a `/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slashes {
    Stop,
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobError {
    PartialDoubleStar,
    UnclosedClass,
    BackwardRange,
}

impl fmt::Display for GlobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            GlobError::PartialDoubleStar => "`**` must be a whole path segment",
            GlobError::UnclosedClass => "a `[` has no matching `]`",
            GlobError::BackwardRange => "a range in `[…]` runs backwards",
        })
    }
}

impl Glob {
    pub fn has_wildcards(text: &str) -> bool {
        text.contains(['*', '?', '['])
    }

    pub fn new(text: &str) -> Result<Glob, GlobError> {
        let mut parts = Vec::with_capacity(text.len());
        let mut chars = text.chars();
        while let Some(char) = chars.next() {
            match char {
                '?' => parts.push(Part::AnyChar),
                '[' => parts.push(class(&mut chars)?),
                '*' if chars.as_str().starts_with('*') => {
                    chars.next();
                    let starts_segment = matches!(parts.last(), None | Some(Part::Char('/')));
                    match chars.clone().next() {
                        Some('/') if starts_segment => parts.push(Part::SkipFolders),
                        None if starts_segment => {}
                        _ => return Err(GlobError::PartialDoubleStar),
                    }
                    parts.push(Part::Anything);
                }
                '*' => parts.push(Part::Star),
                char => parts.push(Part::Char(char)),
            }
        }
        Ok(Glob { parts })
    }

    pub fn matches(&self, text: &str, slashes: Slashes) -> bool {
        // Most globs are one star between two literals, which needs no search.
        let (mut parts, mut rest) = (&self.parts[..], text.chars());
        while let [Part::Char(char), later @ ..] = parts {
            if rest.next() != Some(*char) {
                return false;
            }
            parts = later;
        }
        // The `/` of a `**/` need not be there.
        let is_literal = |at: &usize| {
            matches!(parts[*at], Part::Char(_)) && (*at < 2 || parts[at - 2] != Part::SkipFolders)
        };
        let (mut middle, mut length) = (rest.clone(), parts.len());
        for at in (0..parts.len()).rev().take_while(is_literal) {
            if middle.next_back().map(Part::Char).as_ref() != Some(&parts[at]) {
                return false;
            }
            length = at;
        }
        match parts[..length] {
            [Part::Star] => return slashes == Slashes::Cross || !middle.as_str().contains('/'),
            [Part::Anything] => return true,
            _ => {}
        }
        self.accepts(self.parts.len() - parts.len(), rest.map(Part::Char), slashes)
    }

    /// Whether the glob ends in `/**`, and `folder` is one whose contents it matches.
    pub(crate) fn matches_all_under(&self, folder: &str) -> bool {
        self.is_open_ended() && self.matches(&format!("{folder}/"), Slashes::Cross)
    }

    pub(crate) fn is_open_ended(&self) -> bool {
        self.parts.last() == Some(&Part::Anything)
    }

    /// A text that the glob `source` is likely to match, with `filler` for each star.
    pub fn example(source: &str, filler: &str) -> String {
        let parts = Glob::new(source).map(|it| it.parts).unwrap_or_default();
        let pieces = parts.iter().map(|part| match part {
            Part::Char(char) => char.to_string(),
            Part::Star | Part::Anything => filler.into(),
            Part::SkipFolders => String::new(),
            Part::Class { negated: false, ranges } => {
                ranges.iter().take(1).map(|it| *it.start()).collect()
            }
            _ => "xy1_"
                .chars()
                .filter(|&it| part.takes(&Part::Char(it), Slashes::Stop))
                .take(1)
                .collect(),
        });
        pieces.collect()
    }

    /// Whether this glob matches all that `other` does. A `false` may only mean that it could not
    /// be shown.
    pub fn covers(&self, other: &Glob, slashes: Slashes) -> bool {
        // A `**/` is one symbol: it may match nothing, so its `/` is not certain to be there.
        let mut parts = other.parts.iter();
        let symbols = std::iter::from_fn(|| {
            let part = parts.next()?;
            if *part == Part::SkipFolders {
                parts.nth(1);
            }
            Some(part.clone())
        });
        self.accepts(0, symbols, slashes)
    }

    /// Follows every way through the glob at once. A state is the number of parts matched so far.
    fn accepts(&self, start: usize, symbols: impl Iterator<Item = Part>, slashes: Slashes) -> bool {
        let (mut live, mut next) = (Vec::new(), Vec::new());
        self.reach(&mut live, start);
        for symbol in symbols {
            for at in live.drain(..) {
                if let Some(part) = self.parts.get(at).filter(|part| part.takes(&symbol, slashes)) {
                    let repeats = matches!(part, Part::Star | Part::Anything | Part::SkipFolders);
                    self.reach(&mut next, at + usize::from(!repeats));
                }
            }
            if next.is_empty() {
                return false;
            }
            std::mem::swap(&mut live, &mut next);
        }
        live.last() == Some(&self.parts.len())
    }

    /// Adds `at` to the sorted `states`, and the states that follow from it with no input.
    fn reach(&self, states: &mut Vec<usize>, mut at: usize) {
        while let Err(index) = states.binary_search(&at) {
            states.insert(index, at);
            at += match self.parts.get(at) {
                Some(Part::SkipFolders) => {
                    self.reach(states, at + 1);
                    3
                }
                Some(Part::Star | Part::Anything) => 1,
                _ => return,
            };
        }
    }
}

impl Part {
    /// Whether this part matches whatever `symbol` stands for.
    fn takes(&self, symbol: &Part, slashes: Slashes) -> bool {
        let crosses = matches!(symbol, Part::Char('/') | Part::Anything | Part::SkipFolders);
        match (self, symbol) {
            (Part::Anything, _) => true,
            (Part::SkipFolders | Part::Char(_), _) => self == symbol,
            _ if crosses && slashes == Slashes::Stop => false,
            (Part::Star, _) => true,
            (Part::AnyChar, Part::Char(_) | Part::AnyChar | Part::Class { .. }) => true,
            (Part::Class { negated, ranges }, Part::Char(char)) => {
                ranges.iter().any(|range| range.contains(char)) != *negated
            }
            _ => self == symbol,
        }
    }
}

/// Reads up to the closing `]`, which is an ordinary character when it comes first.
fn class(chars: &mut std::str::Chars<'_>) -> Result<Part, GlobError> {
    let negated = chars.as_str().starts_with('!');
    if negated {
        chars.next();
    }
    let mut ranges = Vec::new();
    loop {
        let start = chars.next().ok_or(GlobError::UnclosedClass)?;
        if start == ']' && !ranges.is_empty() {
            return Ok(Part::Class { negated, ranges: ranges.into() });
        }
        let mut ahead = chars.clone();
        let end = match (ahead.next(), ahead.next()) {
            (Some('-'), Some(end)) if end != ']' => {
                *chars = ahead;
                end
            }
            _ => start,
        };
        if end < start {
            return Err(GlobError::BackwardRange);
        }
        ranges.push(start..=end);
    }
}
