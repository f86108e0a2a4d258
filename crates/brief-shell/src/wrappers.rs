//! Programs that only run another, and pass its exit status on.

use crate::arguments::is_in;
use crate::{Arguments, Word};

/// Names, the options that take a value, those with which nothing is run, and how many operands
/// come before the command.
const WRAPPERS: &[(&str, &str, &str, usize)] = &[
    ("builtin busybox chronic nohup setsid unbuffer", "", "", 0),
    ("caffeinate", "-t -w", "", 0),
    ("command", "", "-v -V", 0),
    ("doas", "-a -u", "-C -L", 0),
    ("env", "-a --argv0 -u --unset -C --chdir -S --split-string", "", 0),
    ("exec", "-a", "", 0),
    ("flock", "-E --conflict-exit-code -w --wait --timeout", "", 1),
    ("ionice", "-c --class -n --classdata", "-p -P -u", 0),
    ("nice", "-n --adjustment", "", 0),
    ("stdbuf", "-i --input -o --output -e --error", "", 0),
    (
        "sudo",
        "-u --user -g --group -C -D --chdir -h -p --prompt -r -t -T -U",
        "-e -l --list -v -V",
        0,
    ),
    ("taskset", "", "-p --pid", 1),
    ("time", "-f --format -o --output", "", 0),
    ("timeout gtimeout", "-k --kill-after -s --signal", "", 1),
];
const MAX_WRAPPERS: usize = 32;

#[derive(Default)]
pub(crate) struct Unwrapped {
    pub(crate) words: Vec<Word>,
    /// Each `NAME=value`.
    pub(crate) variables: Vec<Word>,
    /// From `env -C`.
    pub(crate) folders: Vec<Word>,
    /// From `time -o`.
    pub(crate) outputs: Vec<Word>,
    /// Whether the command may not get the shell's exported variables.
    pub(crate) drops_variables: bool,
}

pub(crate) fn unwrap(words: Vec<Word>) -> Unwrapped {
    let mut found = Unwrapped { words, ..Unwrapped::default() };
    _ = (0..MAX_WRAPPERS).try_for_each(|_| found.unwrap_one());
    found
}

impl Unwrapped {
    fn unwrap_one(&mut self) -> Option<()> {
        let (first, rest) = self.words.split_first()?;
        let name = first.as_program();
        let (_, valued, idle, skipped) = WRAPPERS.iter().find(|it| is_in(it.0, name))?;
        let arguments = Arguments::read_leading(rest, valued);
        let mut inner = Vec::new();
        for text in arguments.values("-S --split-string") {
            // Its quotes and variables are not the shell's.
            let text = Some(text.told()).filter(|it| !it.contains(['\'', '"', '\\', '$', '#']))?;
            inner.extend(text.split_ascii_whitespace().map(Word::literal));
        }
        inner.extend_from_slice(arguments.operands.get(*skipped..)?);
        let is_setting =
            |it: &&Word| is_in("env sudo", name) && (it.text.contains('=') || it.text == "-");
        let settings: Vec<Word> =
            inner.drain(..inner.iter().take_while(is_setting).count()).collect();
        if inner.is_empty() || arguments.has(idle) || arguments.has("--help --version") {
            return None;
        }
        if name == "flock" && is_in("-c --command", &inner[0].text) {
            inner.splice(..1, ["sh", "-c"].map(Word::literal));
        }
        match name {
            "env" => self.folders.extend(arguments.values("-C --chdir").cloned()),
            "sudo" => self.folders.extend(arguments.values("-D --chdir").cloned()),
            "time" => self.outputs.extend(arguments.values("-o --output").cloned()),
            _ => {}
        }
        self.drops_variables |= is_in("doas sudo", name)
            || (name == "env" && arguments.has("-i --ignore-environment -u --unset"))
            || settings.iter().any(|it| it.text == "-");
        self.variables.extend(settings.into_iter().filter(|it| it.text != "-"));
        self.words = inner;
        Some(())
    }
}
