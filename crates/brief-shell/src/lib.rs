//! Reads a shell script into the commands that it runs: their words, their folders, what the
//! script's exit status says of each, and the paths that they write.
//!
//! Nothing here runs a command, and only [`Script::writes`] looks at the disk.

mod arguments;
mod braces;
mod disk;
mod ending;
mod find;
mod git;
mod globs;
mod launchers;
mod parse;
mod printing;
mod reader;
mod shell;
mod word;
mod wrappers;
mod writes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arguments::{Arguments, is_in};
pub use ending::Ending;
pub use git::Git;
pub use word::Word;
pub use writes::{Reach, Write, patched_paths};

#[derive(Debug, Default)]
pub struct Script {
    /// In the order of the text, with substitutions before the command that holds them.
    pub commands: Vec<Command>,
    /// Whether some of the text could not be read, and may run more than these.
    pub is_partial: bool,
}

#[derive(Debug)]
pub struct Command {
    /// Without wrappers such as `env`, `timeout` and `sudo`. Empty for a bare assignment or redirection.
    pub words: Vec<Word>,
    /// Each `NAME=value` that is set for this command alone.
    pub variables: Vec<String>,
    /// `None` after a `cd` to a place that the text does not give.
    pub folder: Option<PathBuf>,
    /// The files that its output is redirected to.
    pub outputs: Vec<Word>,
    /// How it ended, if the script exits with 0.
    pub if_passed: Ending,
    /// How it ended, if the script exits with anything else.
    pub if_failed: Ending,
    input: Option<Input>,
    /// Its script, where the disk decides which commands that runs, as in a loop over a glob.
    source: Option<Arc<reader::Source>>,
    /// Whether it calls a function of the script, whose commands follow it.
    is_function: bool,
    /// `exit`, or a program that `exec` puts in the shell's place.
    ends_shell: bool,
    /// Whether it stands just after `||`.
    follows_failure: bool,
}

/// What a command finds on its standard input.
#[derive(Clone, Debug)]
enum Input {
    Text(String),
    File(Word),
    /// What `find` prints with these arguments in this folder.
    Found(Vec<Word>, Option<PathBuf>),
}

impl Script {
    /// `folder` is where the shell starts. Text that cannot be read in time gives a partial script.
    pub fn read(text: &str, folder: &Path, home: Option<&Path>) -> Script {
        reader::read(reader::Source {
            text: text.into(),
            folder: folder.into(),
            home: home.map(Path::to_owned),
        })
    }

    /// What it will write for sure, if each command runs. Looks at the disk, as globs and programs do.
    pub fn writes(&self) -> Vec<Write> {
        let source = self.commands.first().and_then(|command| command.source.clone());
        source.and_then(reader::writes).unwrap_or_else(|| {
            let mut writer = writes::Writer::default();
            self.commands.iter().for_each(|command| writer.run(command));
            writer.finish()
        })
    }
}

impl Command {
    /// The program's name, without its folder or `.exe`.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", Word::as_program)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &str> + Clone {
        self.words.iter().skip(1).map(|word| word.text.as_str())
    }

    /// Whether its standard input is known to be a file, a text or another command's output.
    pub fn has_own_input(&self) -> bool {
        self.input.is_some()
    }

    /// Whether it only prepares the shell or prints a remark, and so is taken never to fail.
    pub fn is_setup(&self) -> bool {
        const SETUP: &[&str] = &[
            "", ".", ":", "cd", "echo", "export", "popd", "printf", "pushd", "pwd", "set", "sleep",
            "source", "true", "unset",
        ];
        SETUP.contains(&self.program())
    }
}
