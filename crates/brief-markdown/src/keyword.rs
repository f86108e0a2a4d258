//! Closed sets of words, matched as a reader would: blind to case, spacing and punctuation.

use crate::Slice;

pub trait Keyword: Copy + 'static {
    const ALL: &'static [Self];

    /// The canonical spelling, then its aliases.
    fn spellings(self) -> &'static [&'static str];

    fn name(self) -> &'static str {
        self.spellings()[0]
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|keyword| keyword.name())
    }

    fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|keyword| is_one_of(text, keyword.spellings()))
    }
}

macro_rules! keywords {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident {
        $($variant:ident = $($spelling:literal)|+,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name { $($variant,)* }

        impl $crate::Keyword for $name {
            const ALL: &'static [$name] = &[$($name::$variant),*];

            fn spellings(self) -> &'static [&'static str] {
                match self { $($name::$variant => &[$($spelling),+],)* }
            }
        }
    };
}
pub(crate) use keywords;

/// The text that stands where a keyword belongs, and the keyword if it is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written<'t, K> {
    pub source: Slice<'t>,
    pub known: Option<K>,
}

impl<'t, K: Keyword> Written<'t, K> {
    pub(crate) fn read(source: Slice<'t>) -> Written<'t, K> {
        Written { source, known: K::parse(source.text) }
    }
}

pub(crate) fn is_one_of(text: &str, spellings: &[&str]) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|char| char.is_alphanumeric()).map(|char| char.to_ascii_lowercase())
    }
    let first = letters(text).next();
    spellings.iter().any(|word| letters(word).next() == first && letters(word).eq(letters(text)))
}

/// Whether `text` is blank, a dash, or a way to say "none".
pub fn means_nothing(text: &str) -> bool {
    text.chars().all(|char| char.is_whitespace() || "-–—*_.。".contains(char))
        || is_one_of(text, &["none", "n/a", "not applicable", "无", "暂无", "没有", "不适用"])
}

/// Whether `text` has one of `cues`: an English one as a whole word, any other anywhere.
pub(crate) fn has_cue(text: &str, cues: &[&str]) -> bool {
    let mut words = text.split(|char: char| !char.is_ascii_alphanumeric());
    words.any(|word| cues.iter().any(|cue| cue.eq_ignore_ascii_case(word)))
        || cues.iter().any(|cue| !cue.is_ascii() && text.contains(cue))
}
