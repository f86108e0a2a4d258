//! `brief validate`.

use std::io::{self, Write};
use std::path::Path;

use brief_analysis::markdown::{self, Mode, Wanted};
use brief_db::{Content, Database, Db, read_stream};

use crate::cli::{BlockKind, CheckpointMode, Validate};
use crate::render::{Findings, json, print, terminal};

pub(super) fn validate(db: &mut Database, arguments: &Validate) -> io::Result<bool> {
    let from_stdin = arguments.file == Path::new("-");
    let path = if from_stdin { Path::new("<stdin>") } else { &arguments.file };
    let file = db.file(path);
    if from_stdin {
        db.set_buffer(path, read_stream(io::stdin()));
    } else if let (Content::Unreadable(_), Ok(pipe)) = (file.content(db), std::fs::File::open(path))
    {
        db.set_buffer(path, read_stream(pipe));
    }
    let mode = arguments.mode.map(|mode| match mode {
        CheckpointMode::Orient => Mode::Orient,
        CheckpointMode::Teach => Mode::Teach,
        CheckpointMode::Spoken => Mode::Spoken,
    });
    let wanted = match arguments.kind {
        BlockKind::Auto => Wanted::Auto(mode),
        BlockKind::Outcome => Wanted::Outcome,
        BlockKind::Checkpoint => Wanted::Checkpoint(mode),
    };
    let validation = markdown::validate(db, file, wanted);
    let findings = [Findings {
        name: path.display().to_string(),
        file,
        diagnostics: validation.diagnostics[..].into(),
    }];
    let is_valid = Findings::count(&findings).0 == 0;
    if arguments.json {
        json::print_validation(db, &validation, &findings[0])?;
    } else {
        terminal::print_diagnostics(db, &findings)?;
        print(|out| writeln!(out, "{}", if is_valid { "VALID" } else { "INVALID" }))?;
    }
    Ok(is_valid)
}
