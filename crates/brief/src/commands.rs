//! One module a command.

mod audit;
mod check;
mod config;
mod contract;
mod diff;
mod doc;
mod doctor;
mod explain;
mod fmt;
mod generate;
mod guard;
mod init;
mod install;
mod output;
mod policy;
mod run;
mod serve;
mod skillgen;
mod skillsync;
mod spec;
mod state;
mod suggest;
mod test;
mod validate;
mod verify;
mod watch;

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use brief_db::Database;
use clap::CommandFactory;

use crate::cli::{Cli, Command, Guard};
use crate::render::print;

/// An error in how a command was called, which clap could not see.
#[derive(Debug)]
pub(crate) struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn usage(message: impl Into<String>) -> io::Error {
    io::Error::other(Usage(message.into()))
}

/// Returns whether the command found all well.
pub(crate) fn run(command: Command) -> io::Result<bool> {
    match command {
        Command::Check { paths, options } => check::check(&*database()?, &paths.paths, &options),
        Command::Ci { options } => check::ci(&*database()?, &options),
        Command::Watch { paths } => watch::watch(&mut *database()?, &paths.paths),
        Command::Fmt(arguments) => fmt::fmt(&mut *database()?, &arguments),
        Command::Gen(arguments) => generate::generate(&mut *database()?, &arguments),
        Command::Suggest(arguments) => suggest::suggest(&mut *database()?, &arguments),
        Command::Skillsync(arguments) => skillsync::skillsync(&mut *database()?, &arguments),
        Command::Skillgen(arguments) => skillgen::skillgen(&mut *database()?, &arguments),
        Command::Doc(arguments) => doc::doc(&*database()?, &arguments),
        Command::Verify(arguments) => verify::verify(&*database()?, &arguments),
        Command::Serve(arguments) => serve::serve(&*database()?, &arguments),
        Command::Connect(arguments) => serve::connect(&*database()?, &arguments),
        Command::Run(arguments) => run::run(&*database()?, &arguments),
        Command::Test(arguments) => test::test(&*database()?, &arguments),
        Command::PolicyCheck(arguments) => policy::check(&*database()?, &arguments),
        Command::PolicySuggest(arguments) => policy::suggest(&*database()?, &arguments),
        Command::Diff(arguments) => diff::diff(&*database()?, &arguments),
        Command::Audit(arguments) => audit::audit(&*database()?, &arguments),
        Command::State(command) => state::state(&*database()?, command),
        Command::Spec(command) => spec::spec(&*database()?, command),
        Command::Guard(Guard::Explain { command, json }) => {
            guard::explain(&*database()?, &command, json)
        }
        Command::Config(command) => config::config(&*database()?, command),
        Command::Hook { arguments } => {
            brief_hooks::main(arguments.into_iter());
            Ok(true)
        }
        Command::Validate(arguments) => validate::validate(&mut *database()?, &arguments),
        Command::Install(arguments) => install::install(&*database()?, arguments),
        Command::Uninstall(arguments) => install::uninstall(&*database()?, &arguments),
        Command::Doctor(arguments) => doctor::doctor(&*database()?, &arguments),
        Command::Explain { code, all } => explain::explain(code.as_deref(), all),
        Command::Init { folder } => init::init(&folder),
        Command::Lsp { .. } => brief_lsp::serve(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "brief", &mut script);
            print(|out| out.write_all(&script)).map(|()| true)
        }
    }
}

/// It is never dropped: the process is about to end, and freeing each tree takes time.
fn database() -> io::Result<ManuallyDrop<Database>> {
    let folder = std::env::current_dir()
        .map_err(|error| io::Error::other(format!("the working folder cannot be read: {error}")))?;
    Ok(ManuallyDrop::new(Database::new(&folder)))
}
