//! Applies a program's row to its arguments.

use std::path::PathBuf;

use super::table::{Effect, Row, Rule, Selector};
use super::{Writer, patches, template};
use crate::arguments::{Style, is_in};
use crate::disk::Disk;
use crate::word::Quoting;
use crate::{Arguments, Command, Git, Input, Word, git, globs, launchers};

#[cfg(test)]
pub(super) const STYLES: &str = "leading unbundled dashless plus globs remote slash";

pub(super) struct Call<'a> {
    pub(super) row: Row,
    pub(super) arguments: Arguments,
    pub(super) folder: Option<PathBuf>,
    command: &'a Command,
}

impl<'a> Call<'a> {
    pub(super) fn of(command: &'a Command, disk: &Disk) -> Option<Call<'a>> {
        let launched = launchers::launched(&command.words).filter(|it| !launchers::is_followed(it));
        let (all, start) = (launched.as_ref().unwrap_or(&command.words), command.folder.as_deref());
        let (program, words) =
            all.split_first().filter(|(it, _)| !command.is_function && is_installed(it))?;
        let git = Git::read(all, start).filter(|git| !git.is_relocated);
        let (row, words, folder) = match &git {
            Some(git) => (Row::find("git", &git.subcommand)?.0, &git.words[..], git.folder.clone()),
            None if program.as_program() == "git" => return None,
            None => {
                let subcommand = words.first().map_or("", |word| &word.text);
                let (row, has_subcommand) = Row::find(program.as_program(), subcommand)?;
                (row, &words[usize::from(has_subcommand)..], command.folder.clone())
            }
        };
        let (style, valued) = (row.setting("style"), row.setting("valued"));
        let mut words = globs::expand(words, start, disk);
        if is_in(&style, "dashless") {
            words = with_dashes(words, &valued);
        }
        if is_in(&style, "plus") {
            words = words.into_iter().flat_map(plus_as_option).collect();
        }
        let style = Style {
            is_leading: is_in(&style, "leading"),
            is_unbundled: is_in(&style, "unbundled"),
        };
        let mut arguments = Arguments::read_as(&words, &valued, style);
        // BSD's `sed -i ''` has an empty word where GNU's has none.
        arguments.operands.retain(|word| !word.text.is_empty());
        let under = row.setting("under");
        let folder =
            arguments.values(&under).fold(folder, |folder, it| it.enter(folder.as_deref()));
        let call = Call { row, arguments, folder, command };
        (!call.arguments.has("--help --version") && !call.is_set("idle")).then_some(call)
    }

    pub(super) fn run(&self, writer: &mut Writer) {
        for rule in &self.row.rules {
            if !rule.clauses("if").all(|it| self.holds(it))
                || rule.clauses("unless").any(|it| self.holds(it))
            {
                continue;
            }
            let mut selected = self.select(rule.selector, &writer.disk);
            if rule.effect == Effect::Replace {
                // `gzip folder` makes no `folder.gz`.
                let path = |word: &Word| word.path_from(self.folder.as_deref());
                selected.retain(|word| !path(word).is_some_and(|it| writer.disk.is_folder(&it)));
            }
            let words: Vec<Word> =
                selected.into_iter().filter_map(|it| self.shape(it, rule)).collect();
            match rule.effect {
                Effect::Transfer(transfer) => writer.transfer(transfer, &words, self),
                Effect::ApplyDiff | Effect::ApplyPatch => self.patch(rule, &words, writer),
                effect => {
                    words.iter().for_each(|it| writer.affect(effect, it, self.folder.as_deref()))
                }
            }
        }
    }

    pub(super) fn is_set(&self, setting: &str) -> bool {
        self.holds(&self.row.setting(setting))
    }

    pub(super) fn has_style(&self, style: &str) -> bool {
        is_in(&self.row.setting("style"), style)
    }

    /// Whether any of the conditions, with spaces between them, does.
    fn holds(&self, conditions: &str) -> bool {
        let Arguments { operands, .. } = &self.arguments;
        conditions.split_ascii_whitespace().any(|condition| match condition.split_once('=') {
            Some(("first", text)) => operands.first().is_some_and(|it| it.text == text),
            Some(("input", start)) => matches!(&self.command.input, Some(Input::Text(input))
                if input.lines().any(|line| line.trim_start_matches(':') == start)),
            Some((option, text)) => self.arguments.values(option).any(|it| it.text == text),
            None if condition == "--" => self.arguments.before_separator.is_some(),
            None if condition == "first" => !operands.is_empty(),
            None if condition == "second" => operands.len() > 1,
            None => match condition.split_once('~') {
                Some((option, text)) => self.arguments.values(option).any(|it| {
                    it.text.split('|').any(|it| it.trim().trim_start_matches(':') == text)
                }),
                None => self.arguments.has(condition),
            },
        })
    }

    fn select(&self, selector: Selector, disk: &Disk) -> Vec<Word> {
        let operands = self.arguments.operands.iter();
        match selector {
            Selector::Operands(from, to) => operands.take(to).skip(from).cloned().collect(),
            Selector::Last => operands.last().into_iter().cloned().collect(),
            Selector::Pathspecs => operands.skip(self.revisions(disk)).cloned().collect(),
            Selector::Values(options) => self.arguments.values(options).cloned().collect(),
            Selector::Keyed(key) => operands
                .filter(|it| it.text.starts_with(key))
                .map(|it| it.slice(key.len()..))
                .collect(),
            Selector::Here => vec![Word::literal(".")],
            Selector::Input => vec![Word::literal("-")],
        }
    }

    /// How many operands of `git checkout` stand before its paths.
    fn revisions(&self, disk: &Disk) -> usize {
        let is_path = |word: &Word| {
            let path = word.path_from(self.folder.as_deref());
            word.text.contains('*')
                || path.is_some_and(|it| disk.kind(&it).is_some())
                    && self.folder.as_ref().is_none_or(|it| !git::may_be_ref(&word.text, it))
        };
        let first = || usize::from(!self.arguments.operands.first().is_some_and(is_path));
        self.arguments.before_separator.unwrap_or_else(first)
    }

    /// The path that a selected word stands for.
    fn shape(&self, mut word: Word, rule: &Rule) -> Option<Word> {
        if self.has_style("globs") && word.is_literal {
            // Git's magic pathspecs and prettier's exclusions.
            let text = Some(&word.text).filter(|it| !it.starts_with([':', '!']))?;
            let mut pattern = Word::literal("");
            pattern.push(text, Quoting::Bare);
            // A `[` alone is more often part of a name, as in `app/[id]`.
            if text.contains(['*', '?', '{']) {
                word = pattern.unknown_from_unquoted("*?[{");
            }
        }
        if let Some(template) = rule.clauses("as").next().filter(|_| word.text != "-") {
            word = template::fill_in(template, &word, &self.arguments)?;
        }
        let folder = rule.clauses("in").find_map(|options| self.arguments.value(options));
        if let Some(folder) = folder.filter(|_| !word.text.starts_with('/') && word.text != "-") {
            word = folder.join(&word);
        }
        Some(word)
    }

    fn patch(&self, rule: &Rule, words: &[Word], writer: &mut Writer) {
        for word in words {
            let read = |file: &Word, folder| writer.disk.read(&file.path_from(folder)?);
            let text = match &self.command.input {
                Some(Input::Text(text)) if word.text == "-" => Some(text.clone()),
                Some(Input::File(file)) if word.text == "-" => {
                    read(file, self.command.folder.as_deref())
                }
                _ if rule.effect == Effect::ApplyPatch => Some(word.told()),
                _ => read(word, self.folder.as_deref()),
            };
            let text = text.unwrap_or_default();
            let paths = match rule.effect {
                Effect::ApplyPatch => patches::patched_paths(&text),
                _ => {
                    let strip = self.arguments.value("-p --strip");
                    let default = (self.command.program() == "git").then_some(1);
                    patches::diffed_paths(
                        &text,
                        strip.and_then(|it| it.text.parse().ok()).or(default),
                    )
                }
            };
            for path in paths.iter().filter_map(|it| it.to_str()) {
                writer.affect(Effect::Write, &Word::literal(path), self.folder.as_deref());
            }
        }
    }
}

/// A project's own `scripts/install` is not the program of that name.
fn is_installed(program: &Word) -> bool {
    program.text.rsplit_once('/').is_none_or(|(folder, _)| folder.ends_with("bin"))
}

/// `tar cfC a b` as `tar -c -f a -C b`.
fn with_dashes(words: Vec<Word>, valued: &str) -> Vec<Word> {
    let mut words = words.into_iter().peekable();
    let letters = words.next_if(|it| it.is_literal && !it.text.starts_with('-'));
    let mut dashed = Vec::new();
    for option in letters.iter().flat_map(|it| it.text.chars()).map(|it| format!("-{it}")) {
        dashed.push(Word::literal(&option));
        dashed.extend(words.next_if(|_| is_in(valued, &option)));
    }
    dashed.extend(words);
    dashed
}

/// Vim's `+wq` as `-c wq`.
fn plus_as_option(word: Word) -> Vec<Word> {
    if word.text.starts_with('+') { vec![Word::literal("-c"), word.slice(1..)] } else { vec![word] }
}
