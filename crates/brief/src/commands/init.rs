//! `brief init`.

use std::io::{self, Write};
use std::path::Path;

use brief_author::InitError;
use brief_install::Conflict;

use crate::render::print;

pub(super) fn init(folder: &Path) -> io::Result<bool> {
    let files = brief_author::init(folder).map_err(|error| match error {
        InitError::Exists(_) => io::Error::other(Conflict(error.to_string())),
        InitError::Io(..) => io::Error::other(error.to_string()),
    })?;
    let is_here = folder == Path::new(".");
    let place = if is_here { String::new() } else { format!(" in `{}`", folder.display()) };
    print(|out| {
        for path in files.iter().map(|file| folder.join(file)) {
            writeln!(out, "Created {}", path.strip_prefix(".").unwrap_or(&path).display())?;
        }
        writeln!(out, "\nNext, run `brief check`{place}.")
    })?;
    Ok(true)
}
