//! One word of a command, without its quotes.

use std::ops::{Bound, RangeBounds};
use std::path::{Component, Path, PathBuf};

/// Stands for what cannot be told in plain text, such as the script that is handed to another shell.
pub(crate) const UNTOLD: char = char::REPLACEMENT_CHARACTER;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Unknown variables and substitutions stand as they were written.
    pub text: String,
    /// Whether the program gets just this text, globs and braces apart.
    pub is_literal: bool,
    /// Where the characters are that mean more than themselves, in order. Most words have none.
    marks: Vec<(usize, Quoting)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    Quoted,
    /// Its globs and braces are expanded.
    Bare,
    /// The value of an unquoted variable: its globs are expanded, and its braces are not.
    Substituted,
    /// It stands for text that cannot be told.
    Unknown,
}

impl Word {
    pub fn literal(text: &str) -> Word {
        let mut word = Word { text: String::new(), is_literal: true, marks: Vec::new() };
        word.push(text, Quoting::Quoted);
        word
    }

    pub(crate) fn unknown(source: &str) -> Word {
        let mut word = Word::literal("");
        word.push(source, Quoting::Unknown);
        word
    }

    pub(crate) fn base_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// As the name of a program. Under WSL, `git.exe` is as good as `git`.
    pub(crate) fn as_program(&self) -> &str {
        self.base_name().trim_end_matches(".exe")
    }

    pub(crate) fn push(&mut self, text: &str, quoting: Quoting) {
        for (at, char) in text.char_indices() {
            let quoting = match (char, quoting) {
                (UNTOLD, _) | (_, Quoting::Unknown) => Quoting::Unknown,
                ('*' | '?' | '[', Quoting::Bare | Quoting::Substituted)
                | ('{' | ',' | '}', Quoting::Bare) => quoting,
                _ => continue,
            };
            self.marks.push((self.text.len() + at, quoting));
            self.is_literal &= quoting != Quoting::Unknown;
        }
        self.text += text;
    }

    pub(crate) fn append(&mut self, other: &Word) {
        self.marks.extend(other.marks.iter().map(|&(at, quoting)| (self.text.len() + at, quoting)));
        self.is_literal &= other.is_literal;
        self.text += &other.text;
    }

    pub(crate) fn slice(&self, range: impl RangeBounds<usize>) -> Word {
        let range = (range.start_bound().cloned(), range.end_bound().cloned());
        let start = if let Bound::Included(start) = range.0 { start } else { 0 };
        let inside = self.marks.iter().filter(|(at, _)| range.contains(at));
        let marks: Vec<_> = inside.map(|&(at, quoting)| (at - start, quoting)).collect();
        let is_literal = marks.iter().all(|it| it.1 != Quoting::Unknown);
        Word { text: self.text[range].into(), is_literal, marks }
    }

    /// With `value` in the place of each `placeholder`.
    pub(crate) fn replace(&self, placeholder: &str, value: &Word) -> Word {
        let (mut word, mut start) = (Word::literal(""), 0);
        for (at, _) in self.text.match_indices(placeholder) {
            word.append(&self.slice(start..at));
            word.append(value);
            start = at + placeholder.len();
        }
        word.append(&self.slice(start..));
        word
    }

    /// The path `name` under this folder, even if `name` is absolute.
    pub(crate) fn join(&self, name: &Word) -> Word {
        let mut path = self.clone();
        path.push("/", Quoting::Quoted);
        path.append(name);
        path
    }

    /// The name and the value of `NAME=value`.
    pub(crate) fn as_assignment(&self) -> Option<(&str, Word)> {
        let (name, _) = self.text.split_once('=')?;
        Some((name, self.slice(name.len() + 1..).quoted()))
    }

    pub(crate) fn without_globs(mut self) -> Word {
        self.marks.retain(|&(at, quoting)| {
            quoting == Quoting::Unknown || !self.text[at..].starts_with(['*', '?', '['])
        });
        self
    }

    /// With nothing left to expand.
    pub(crate) fn quoted(mut self) -> Word {
        self.marks.retain(|it| it.1 == Quoting::Unknown);
        self
    }

    /// Where the unquoted ones among `chars` are.
    pub(crate) fn unquoted(&self, chars: &'static str) -> impl Iterator<Item = (usize, char)> {
        let known = self.marks.iter().filter(|it| it.1 != Quoting::Unknown);
        let found = known.map(|&(at, _)| (at, char::from(self.text.as_bytes()[at])));
        found.filter(|(_, char)| chars.contains(*char))
    }

    /// With all from the first unquoted one of `chars` on unknown.
    pub(crate) fn unknown_from_unquoted(&self, chars: &'static str) -> Word {
        let first = self.unquoted(chars).next().map_or(self.text.len(), |it| it.0);
        let mut word = self.slice(..first);
        word.push(&self.text[first..], Quoting::Unknown);
        word
    }

    /// The text before the first part that cannot be told.
    pub(crate) fn known_start(&self) -> &str {
        let unknown = self.marks.iter().find(|it| it.1 == Quoting::Unknown);
        &self.text[..unknown.map_or(self.text.len(), |it| it.0)]
    }

    /// With one `UNTOLD` for each part that cannot be told.
    pub(crate) fn told(&self) -> String {
        let mut unknown = self.marks.iter().filter(|it| it.1 == Quoting::Unknown).peekable();
        let mut text = String::new();
        for (at, char) in self.text.char_indices() {
            match unknown.next_if(|it| it.0 == at) {
                None => text.push(char),
                Some(_) if text.ends_with(UNTOLD) => {}
                Some(_) => text.push(UNTOLD),
            }
        }
        text
    }

    /// The last name of the path, which a `/` may follow.
    pub(crate) fn file_name(&self) -> Word {
        let path = self.text.trim_end_matches('/');
        self.slice(path.rfind('/').map_or(0, |at| at + 1)..path.len())
    }

    /// The path that it names from `folder`, which an absolute one does not need.
    pub(crate) fn path_from(&self, folder: Option<&Path>) -> Option<PathBuf> {
        let path = Some(Path::new(&self.text)).filter(|_| self.is_literal)?;
        if path.has_root() { Some(path.into()) } else { Some(folder?.join(path)) }
    }

    /// The folder that it leads to. `..` is resolved as `cd` does it, by the text alone.
    pub(crate) fn enter(&self, folder: Option<&Path>) -> Option<PathBuf> {
        let path = self.path_from(folder).filter(|_| self.unquoted("*?[{").next().is_none())?;
        let mut folder = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => _ = folder.pop(),
                other => folder.push(other),
            }
        }
        Some(folder)
    }
}

/// The words as one text for another program to read.
pub(crate) fn told_line(words: &[Word]) -> String {
    words.iter().map(Word::told).collect::<Vec<_>>().join(" ")
}
