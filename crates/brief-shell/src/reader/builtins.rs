//! The commands that change the shell itself.

use std::rc::Rc;

use super::Reader;
use crate::ending::Flow;
use crate::shell::ARGUMENTS;
use crate::word::told_line;
use crate::{Arguments, Word};

pub(super) const DECLARATIONS: &str = "declare export local readonly typeset";

impl Reader {
    /// Gives the flow of the script that the command stands for, if there is one.
    pub(super) fn builtin(&mut self, words: &[Word]) -> Option<Flow> {
        let (program, words) = words.split_first()?;
        match (program.text.as_str(), words) {
            ("eval", _) => {
                let flow = self.text(&told_line(words));
                if words.iter().any(|word| !word.is_literal) {
                    self.shell.forget_variables();
                }
                return Some(flow);
            }
            ("." | "source", _) => self.shell.forget_variables(),
            ("set", _) => {
                let (letters, rest) = self.shell.set_options(words);
                if !rest.is_empty() || letters.contains('-') {
                    let arguments = self.expand(rest);
                    self.shell.set(ARGUMENTS, Some(arguments.into()));
                }
            }
            ("shift", _) => {
                let count = words.first().map_or(Some(1), |it| it.text.parse().ok());
                let rest = self.shell.get(ARGUMENTS).and_then(|all| {
                    let (shifted, rest) = all.split_at_checked(count?)?;
                    shifted.iter().all(|it| it.is_literal).then(|| rest.into())
                });
                self.shell.set(ARGUMENTS, rest);
            }
            ("unset", _) => {
                for word in words {
                    self.shell.forget_named(&word.text);
                    self.shell.functions.remove(&word.text);
                }
            }
            ("getopts" | "let" | "mapfile" | "read" | "readarray", _) => {
                words.iter().for_each(|word| self.shell.forget_named(&word.text));
            }
            ("printf", [option, name, ..]) if option.text == "-v" => {
                self.shell.forget_named(&name.text)
            }
            ("trap", _) => self.trap(words),
            (program @ ("cd" | "pushd" | "popd"), _) => self.change_folder(program, words),
            _ => {}
        }
        None
    }

    pub(super) fn declare(&mut self, words: &[Word], values: Vec<(&str, Option<Rc<[Word]>>)>) {
        let (program, arguments) = (words[0].text.as_str(), Arguments::read(&words[1..], ""));
        let is_local = !self.callers.is_empty()
            && !matches!(program, "export" | "readonly")
            && !arguments.has("-g");
        for operand in &arguments.operands {
            let name = operand.text.split(['=', '+', '[']).next().unwrap_or_default();
            if is_local {
                self.shell.hidden.push((name.into(), self.shell.get(name)));
            }
            if is_local || operand.text.contains('=') {
                self.shell.set(name, None);
            }
            if program == "export" && arguments.has("-n") {
                self.shell.exported.remove(name);
            } else if program == "export" || arguments.has("-x") {
                self.shell.exported.insert(name.into());
            }
        }
        // These make a number, a reference or another case of the value.
        if !arguments.has("-i -n -l -u -A") {
            values.into_iter().for_each(|(name, value)| self.shell.set(name, value));
        }
    }

    /// The script is read as the shell ends, with the variables that it has then.
    fn trap(&mut self, words: &[Word]) {
        let arguments = Arguments::read_leading(words, "");
        let (script, signals) = match &arguments.operands[..] {
            _ if arguments.has("-l -p") => return,
            [script, signals @ ..] if !signals.is_empty() => {
                (Some(script).filter(|it| it.text != "-"), signals)
            }
            signals => (None, signals),
        };
        for signal in signals {
            self.shell.traps.remove(&signal.text);
        }
        if let Some(script) = script {
            let signal = signals.iter().find(|it| it.text == "EXIT").unwrap_or(&signals[0]);
            self.shell.traps.insert(signal.text.clone(), script.told());
        }
    }

    fn change_folder(&mut self, program: &str, words: &[Word]) {
        let arguments = Arguments::read_leading(words, "");
        let (operands, left) = (self.expand(&arguments.operands), self.shell.folder.clone());
        let is_plain = arguments.options.iter().all(|(name, _)| name == "-L" || name == "-P");
        self.shell.folder = match (program, &operands[..]) {
            ("cd", []) => self.shell.get("HOME").and_then(|home| home.first()?.enter(None)),
            ("cd", [word]) if word.text == "-" => self.shell.earlier_folder.take(),
            ("cd" | "pushd", [word]) if is_plain && !word.text.starts_with('+') => {
                word.enter(left.as_deref())
            }
            ("popd", []) if is_plain => self.shell.pushed_folders.pop().flatten(),
            _ => {
                self.shell.pushed_folders.fill(None);
                None
            }
        };
        if program == "pushd" {
            self.shell.pushed_folders.push(left.clone());
        }
        self.shell.earlier_folder = left;
    }
}
