//! `brief skillgen`.

use std::io::{self, Write};

use brief_analysis::provenance::Provenance;
use brief_analysis::semantic::find_interface;
use brief_analysis::{Diagnostic, check_file, clip, count, unreadable};
use brief_author::skillgen::{Generated, Skill, declare_the_same, generate};
use brief_db::{Database, Db, File, MANIFEST_NAME, lines_of};
use brief_gateway::diff;

use super::output;
use crate::cli::Skillgen;
use crate::render::{Findings, name_of, note, print, terminal};

pub(super) fn skillgen(db: &mut Database, arguments: &Skillgen) -> io::Result<bool> {
    let skill =
        Skill::at(db, &arguments.folder, arguments.name.as_deref()).map_err(io::Error::other)?;
    let source = name_of(db, skill.source);
    if let Some(problem) = unreadable(skill.source.content(db)) {
        return report(db, skill.source, vec![problem]).map(|()| false);
    }
    let Generated { text, functions, diagnostics, left_out } = generate(db, &skill);
    report(db, skill.source, diagnostics)?;
    for (range, reason) in left_out {
        let line = lines_of(db, skill.source).line_of(range.start()) + 1;
        note(&format!(
            "warning: {source}:{line}: `{}` is left out: {reason}",
            clip(&skill.source.text(db)[range])
        ));
    }
    let text = text.ok_or_else(|| {
        io::Error::other(format!("`{source}` has errors, so no interface comes of it"))
    })?;
    if functions == 0 {
        let example = "such as `fn name(a: Type) -> Type`";
        return Err(io::Error::other(format!(
            "`{source}` has no signature {example}; {}",
            Skill::OTHER_WAY
        )));
    }
    let what = format!("{} from {source}", count(functions, "function"));
    if arguments.check {
        return check(db, &skill, &text, &what);
    }
    let is_new = !skill.interface.exists(db);
    output::save(db, skill.interface, &text, &what, arguments.force)?;
    if is_new {
        show_import(db, &skill)?;
    }
    Ok(true)
}

fn report(db: &Database, file: File, diagnostics: Vec<Diagnostic>) -> io::Result<()> {
    terminal::print_diagnostics(
        db,
        &[Findings { name: name_of(db, file), file, diagnostics: diagnostics.into() }],
    )
}

/// The hash decides, as it does for W102. An interface without one must declare what its source does.
fn check(db: &Database, skill: &Skill, text: &str, what: &str) -> io::Result<bool> {
    let (name, old) = (name_of(db, skill.interface), skill.interface.text(db));
    if !skill.interface.exists(db) {
        return Err(io::Error::other(format!(
            "there is no `{name}`; without `--check`, it is written"
        )));
    }
    let provenance = Provenance::of(db, skill.interface).filter(|it| it.source == skill.source);
    let is_same = declare_the_same(old, text);
    let is_current = provenance.and_then(|it| it.is_current(db)).unwrap_or(is_same);
    if is_current && is_same {
        return print(|out| writeln!(out, "{name} is up to date: {what}.")).map(|()| true);
    }
    report(db, skill.interface, check_file(db, skill.interface).to_vec())?;
    note(&format!("{name} differs:\n{}", diff(&old.replace("\r\n", "\n"), text)));
    if !is_current {
        return Err(io::Error::other(format!(
            "`{name}` is out of date; `--force` writes it again"
        )));
    }
    print(|out| {
        writeln!(
            out,
            "{name} declares otherwise, but its source has not changed since it was written."
        )
    })
    .map(|()| true)
}

/// Where the interface is not one that the project would find, says how to point at it.
fn show_import(db: &mut Database, skill: &Skill) -> io::Result<()> {
    let path = skill.interface.path(db).to_owned();
    db.reload(|known| known == path);
    let (name, folder) = (&skill.name, skill.interface.folder(db));
    let root =
        brief_db::project_of(db, skill.interface).root.as_deref().unwrap_or(db.working_folder());
    let is_found = find_interface(db, db.file(&root.join(MANIFEST_NAME)), name)
        .is_some_and(|it| it == skill.interface);
    print(|out| {
        match folder.strip_prefix(root).unwrap_or(folder).to_string_lossy().replace('\\', "/") {
            _ if is_found => writeln!(out, "Use it with `import skill \"{name}\"`."),
            path => writeln!(
                out,
                "Use it with `import skill \"{name}\"`, and `path = \"{path}\"` under `[skills.{name}]` in `{MANIFEST_NAME}`."
            ),
        }
    })
}
