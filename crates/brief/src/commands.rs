//! One module a command.

mod check;
mod explain;
mod fmt;
mod validate;
mod watch;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use brief_db::Database;
use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::render::print;

/// Returns whether the command found all well.
pub(crate) fn run(command: Command) -> io::Result<bool> {
    match command {
        Command::Check { paths, options } => check::check(&*database()?, &paths.paths, &options),
        Command::Ci { options } => check::ci(&*database()?, &options),
        Command::Watch { paths } => watch::watch(&mut *database()?, &paths.paths),
        Command::Fmt(arguments) => fmt::fmt(&mut *database()?, &arguments),
        Command::Validate(arguments) => validate::validate(&mut *database()?, &arguments),
        Command::Explain { code, all } => explain::explain(code.as_deref(), all),
        Command::Init { folder } => init(&folder),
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

fn init(folder: &Path) -> io::Result<bool> {
    let files = brief_author::init(folder).map_err(|error| io::Error::other(error.to_string()))?;
    print(|out| {
        for file in files {
            writeln!(
                out,
                "Created {}",
                folder.join(file).strip_prefix(".").unwrap_or(&folder.join(file)).display()
            )?;
        }
        let place = if folder == Path::new(".") {
            String::new()
        } else {
            format!(" in `{}`", folder.display())
        };
        writeln!(out, "\nNext, run `brief check`{place}.")
    })?;
    Ok(true)
}
