//! Saves what a command has made, where something of the user's may be in the way.

use std::io::{self, Write};

use brief_db::{Content, Database, File, line_end, write_file};
use brief_gateway::diff;
use brief_install::Conflict;

use crate::render::{note, print, shorten};

/// A file that is there keeps its line ends and its encoding. `what` says what `text` holds.
pub(super) fn save(
    db: &Database,
    file: File,
    text: &str,
    what: &str,
    is_forced: bool,
) -> io::Result<()> {
    let (path, content, old) = (file.path(db), file.content(db), file.text(db));
    let name = shorten(db, path).display().to_string();
    let fail = |reason: &dyn std::fmt::Display| {
        io::Error::other(format!("cannot write `{name}`: {reason}"))
    };
    let line_end = line_end(old).unwrap_or("\n");
    let new = text.replace('\n', line_end);
    match content {
        Content::Folder => return Err(fail(&"it is a folder")),
        Content::TooLarge => return Err(fail(&"a very large file is there")),
        Content::Unreadable(reason) => return Err(fail(reason)),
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
    write_file(path, content, &new).map_err(|error| fail(&error))?;
    print(|out| writeln!(out, "Wrote {name}: {what}."))
}
