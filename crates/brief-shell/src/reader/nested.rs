//! The commands that another program runs: a shell, `xargs`, `find` or `watch`.

use std::path::PathBuf;

use super::Reader;
use super::simple::Start;
use crate::arguments::is_in;
use crate::ending::Flow;
use crate::find::{Action, Find};
use crate::launchers::{self, SHELLS};
use crate::shell::ARGUMENTS;
use crate::word::told_line;
use crate::writes::Effect;
use crate::{Arguments, Input, Word, printing};

const XARGS_VALUED: &str = "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s \
    --max-chars --process-slot-var -e? -i? -l?";

impl Reader {
    /// Gives their flow, if their status is the program's.
    pub(super) fn commands_of(&mut self, start: &Start) -> Option<Flow> {
        let (program, words) = start.words.split_first()?;
        match program.as_program() {
            program if is_in(SHELLS, program) => return self.shell(start, words),
            "xargs" => self.xargs(start, words),
            "find" => self.find(start, words),
            "watch" => {
                let arguments = Arguments::read_leading(words, "-n --interval -q --equexit -d?");
                let mut words = arguments.operands.clone();
                if !arguments.has("-x --exec") {
                    words = ["sh", "-c", &told_line(&words)].map(Word::literal).into();
                }
                self.run_for(start, words, None);
            }
            _ => {
                let launched =
                    launchers::launched(&start.words).filter(|it| launchers::is_followed(it))?;
                self.run_for(start, launched, None);
            }
        }
        None
    }

    /// Runs `words` as a program that `parent` starts, in `folder` if that is given.
    fn run_for(&mut self, parent: &Start, words: Vec<Word>, folder: Option<Word>) {
        let (variables, drops_variables) = (parent.variables.clone(), parent.drops_variables);
        self.in_subshell(|reader| {
            if let Some(folder) = folder {
                reader.shell.folder = folder.enter(reader.shell.folder.as_deref());
            }
            reader.nested(|it| {
                it.run(Start { words, variables, drops_variables, ..Start::default() })
            })
        });
    }

    fn shell(&mut self, start: &Start, words: &[Word]) -> Option<Flow> {
        let mut child = self.shell.child();
        let (letters, operands) = child.set_options(words);
        child.input = start.input.clone();
        let (script, arguments) = match operands {
            [script, rest @ ..] if letters.contains('c') => {
                (script.told(), rest.get(1..).unwrap_or_default())
            }
            [file, ..] if !letters.contains('s') && file.text != "/dev/stdin" => return None,
            _ => match child.input.take()? {
                Input::Text(text) => (text, if letters.contains('s') { operands } else { &[] }),
                _ => return None,
            },
        };
        if start.drops_variables {
            child.forget_variables();
        }
        for (name, value) in start.variables.iter().filter_map(Word::as_assignment) {
            child.set(name, Some([value].into()));
            child.exported.insert(name.into());
        }
        child.set(ARGUMENTS, Some(self.expand(arguments).into()));
        (!child.is_noexec).then(|| {
            self.in_subshell(|reader| {
                reader.shell = child;
                reader.text(&script)
            })
        })
    }

    fn xargs(&mut self, start: &Start, words: &[Word]) {
        let arguments = Arguments::read_leading(words, XARGS_VALUED);
        if arguments.operands.is_empty() || arguments.has("--help --version") {
            return;
        }
        let last = |names| arguments.value(names).map(|it| it.text.as_str());
        let placeholder =
            last("-I -J -i --replace").or(arguments.has("-i --replace").then_some("{}"));
        let placeholder = placeholder.filter(|it| !it.is_empty());
        let delimiter = match last("-d --delimiter") {
            Some(text) => printing::unescape(text).chars().next(),
            None => arguments.has("-0 --null").then_some('\0'),
        };
        let input = start.input.clone().filter(|_| !arguments.has("-a --arg-file -E -e"));
        let items = self.text_of(input).and_then(|text| {
            let items: Vec<&str> = match delimiter {
                Some(delimiter) => text.split_terminator(delimiter).collect(),
                None if text.contains(['\'', '"', '\\', '\0']) => return None,
                None if placeholder.is_some() => {
                    text.lines().map(str::trim_start).filter(|it| !it.is_empty()).collect()
                }
                None => text.split_ascii_whitespace().collect(),
            };
            Some(items.into_iter().map(Word::literal).collect())
        });
        let items: Vec<Word> = items.unwrap_or_else(|| vec![Word::unknown("{}")]);
        let most = last("-n --max-args -L").and_then(|it| it.parse().ok()).unwrap_or(usize::MAX);
        let size = if placeholder.is_some() { 1 } else { most.max(1) };
        let runs_without =
            items.is_empty() && placeholder.is_none() && !arguments.has("-r --no-run-if-empty");
        for (index, batch) in items.chunks(size).chain(runs_without.then_some(&[][..])).enumerate()
        {
            if index > 0 && !self.may_repeat() {
                break;
            }
            let words = match placeholder {
                Some(placeholder) => with_item(&arguments.operands, placeholder, &batch[0]),
                None => [&arguments.operands[..], batch].concat(),
            };
            self.run_for(start, words, None);
        }
    }

    fn find(&mut self, start: &Start, words: &[Word]) {
        if !words.iter().any(|it| {
            it.text == "-delete"
                || ["-exec", "-ok", "-f"].iter().any(|start| it.text.starts_with(start))
        }) {
            return;
        }
        let folder = self.shell.folder.clone();
        let Some(find) = Find::parse(&self.expand(words)) else { return };
        let found = match self.disk() {
            Some(disk) => find.search(folder.as_deref(), disk),
            None => vec![vec![Word::unknown("{}")]; find.actions.len()],
        };
        for (action, paths) in find.actions.iter().zip(found) {
            let (effect, targets) = match action {
                Action::Print(_) | Action::PrintOther => continue,
                Action::PrintTo(file) => (Effect::Write, vec![file.clone()]),
                Action::Delete => (Effect::RemoveEmpty, paths.into_iter().rev().collect()),
                Action::Run { words, is_batched, is_in_folder } => {
                    self.run_on(start, words, paths, *is_batched, *is_in_folder);
                    continue;
                }
            };
            if let Some(writer) = &mut self.writer {
                targets.iter().for_each(|it| writer.affect(effect, it, folder.as_deref()));
            }
        }
    }

    fn run_on(
        &mut self,
        start: &Start,
        words: &[Word],
        paths: Vec<Word>,
        is_batched: bool,
        is_in_folder: bool,
    ) {
        if is_batched && !is_in_folder && !paths.is_empty() {
            return self.run_for(start, [&words[..words.len() - 1], &paths].concat(), None);
        }
        for (index, mut path) in paths.into_iter().enumerate() {
            if index > 0 && !self.may_repeat() {
                break;
            }
            let mut folder = None;
            if is_in_folder {
                folder = Some(path.join(&Word::literal("..")));
                path = Word::literal(".").join(&path.file_name());
            }
            self.run_for(start, with_item(words, "{}", &path), folder);
        }
    }

    /// What a command reads, if that can be told.
    pub(super) fn text_of(&mut self, input: Option<Input>) -> Option<String> {
        let (words, folder): (Vec<Word>, Option<PathBuf>) = match input? {
            Input::Text(text) => return Some(text),
            Input::File(_) => return None,
            Input::Found(words, folder) => (words, folder),
        };
        let find = Find::parse(&self.expand(&words))?;
        let [Action::Print(end)] = find.actions[..] else { return None };
        let paths = find.search(folder.as_deref(), self.disk()?).pop()?;
        Some(paths.iter().map(|path| format!("{}{end}", path.told())).collect())
    }
}

fn with_item(words: &[Word], placeholder: &str, item: &Word) -> Vec<Word> {
    words.iter().map(|word| word.replace(placeholder, item)).collect()
}
