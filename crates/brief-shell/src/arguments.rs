//! A program's options and operands, read as `getopt_long` reads them.

use crate::Word;

#[derive(Debug, Default)]
pub struct Arguments {
    /// Each with its dashes, and its value if it has one.
    pub options: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands stand before `--`, if that is there.
    pub before_separator: Option<usize>,
}

/// How a program departs from `getopt_long`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Style {
    /// Its options end at its first operand.
    pub(crate) is_leading: bool,
    /// `-out` is one option, and not three.
    pub(crate) is_unbundled: bool,
}

impl Arguments {
    /// `valued` names the options that take a value, with spaces between them. One that is written
    /// `-i?` takes a value only from the rest of its own word.
    pub fn read(words: &[Word], valued: &str) -> Arguments {
        Arguments::read_as(words, valued, Style::default())
    }

    /// For a program whose options end at its first operand, as those before a subcommand do.
    pub(crate) fn read_leading(words: &[Word], valued: &str) -> Arguments {
        Arguments::read_as(words, valued, Style { is_leading: true, ..Style::default() })
    }

    pub(crate) fn read_as(words: &[Word], valued: &str, style: Style) -> Arguments {
        let (mut read, mut words) = (Arguments::default(), words.iter());
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                read.before_separator = Some(read.operands.len());
                break;
            } else if !text.starts_with('-') || text == "-" {
                read.operands.push(word.clone());
                if style.is_leading {
                    break;
                }
            } else if text.starts_with("--") || style.is_unbundled {
                let (name, value) = match text.split_once('=') {
                    Some((name, _)) => (name, Some(word.slice(name.len() + 1..))),
                    None => (text, is_in(valued, text).then(|| words.next().cloned()).flatten()),
                };
                read.options.push((name.into(), value));
            } else {
                for (at, letter) in text.char_indices().skip(1) {
                    let (name, end) = (format!("-{letter}"), at + letter.len_utf8());
                    let needs_value = is_in(valued, &name);
                    if end < text.len() && (needs_value || is_in(valued, &format!("{name}?"))) {
                        read.options.push((name, Some(word.slice(end..))));
                        break;
                    }
                    read.options.push((name, needs_value.then(|| words.next().cloned()).flatten()));
                }
            }
        }
        read.operands.extend(words.cloned());
        read
    }

    /// Whether any of `names`, with spaces between them, is given.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_in(names, name))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl DoubleEndedIterator<Item = &'a Word> {
        let named = self.options.iter().filter(move |(name, _)| is_in(names, name));
        named.filter_map(|(_, value)| value.as_ref())
    }

    /// The last that is given, which is the one that counts.
    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Word> {
        self.values(names).next_back()
    }

    pub fn operand_texts(&self) -> Vec<&str> {
        self.operands.iter().map(|word| word.text.as_str()).collect()
    }
}

/// `list` is words with spaces between them.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}
