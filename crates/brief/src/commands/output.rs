//! Saves what a command has made, where something of the user's may be in the way.

use std::io::{self, IsTerminal, Write};

use brief_db::{Content, Database, File, line_end, write_file};
use brief_gateway::diff;
use brief_install::Conflict;

use crate::render::{name_of, note, print};

/// A file that is there keeps its line ends and its encoding. `what` says what `text` holds.
pub(super) fn save(
    db: &Database,
    file: File,
    text: &str,
    what: &str,
    is_forced: bool,
) -> io::Result<()> {
    let (name, content, old) = (name_of(db, file), file.content(db), file.text(db));
    let in_the_way =
        |why: &str| io::Error::other(Conflict(format!("cannot write `{name}`: {why}")));
    let line_end = line_end(old).unwrap_or("\n");
    let new = text.replace('\n', line_end);
    match content {
        Content::Folder => return Err(in_the_way("it is a folder")),
        Content::TooLarge => return Err(in_the_way("a very large file is there")),
        Content::Unreadable(reason) => return Err(in_the_way(reason)),
        Content::Missing => {}
        _ if old == new => {
            return print(|out| writeln!(out, "{name} is up to date: {what}."));
        }
        _ if is_forced => {}
        _ => {
            note(&format!("{name} differs:\n{}", diff(&old.replace(line_end, "\n"), text)));
            let problem = format!("`{name}` is left as it is; `--force` replaces it");
            return Err(io::Error::other(Conflict(problem)));
        }
    }
    write(db, file, &new)?;
    print(|out| writeln!(out, "Wrote {name}: {what}."))
}

/// Replaces what the database read there, if anything.
pub(super) fn write(db: &Database, file: File, text: &str) -> io::Result<()> {
    write_over(db, file, file.content(db), text)
}

/// For a file whose buffer is no longer what is on the disk.
pub(super) fn write_over(db: &Database, file: File, saved: &Content, text: &str) -> io::Result<()> {
    write_file(file.path(db), saved, text)
        .map_err(|error| io::Error::other(format!("cannot write `{}`: {error}", name_of(db, file))))
}

/// `None` where no person is there to ask.
pub(super) fn ask(question: &str) -> io::Result<Option<bool>> {
    if !io::stdin().is_terminal() {
        return Ok(None);
    }
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(Some(matches!(&*answer.trim().to_lowercase(), "y" | "yes")))
}
