//! `brief skillsync`.

use std::io::{self, Write};

use brief_analysis::{check_file, count, list};
use brief_db::{Content, Database, Db, File, MANIFEST_NAME, Project, line_end};
use brief_gateway::skillsync::{Origin, fetch, interface_path, served_skills, with_server};
use brief_gateway::{Servers, diff};
use brief_install::Conflict;
use futures_util::future::join_all;

use super::contract::Contract;
use super::output::{self, save};
use super::usage;
use crate::cli::Skillsync;
use crate::render::{Findings, name_of, note, print, shorten, terminal};

const HOW_TO_ADD: &str =
    "add one with `brief skillsync NAME -- COMMAND` or `brief skillsync NAME --url URL`";

pub(super) fn skillsync(db: &mut Database, arguments: &Skillsync) -> io::Result<bool> {
    let folder = db.working_folder().to_owned();
    let path = Project::root_around(db, &folder).join(MANIFEST_NAME);
    let manifest = db.file(&path);
    let saved = manifest.content(db).clone();
    let origin = match (&arguments.url, &arguments.command[..]) {
        (Some(url), _) => Some(Origin::Url(url, arguments.header.clone())),
        (None, []) => None,
        (None, words) => Some(Origin::Command(words, arguments.env.clone())),
    };
    if origin.is_none() || saved != Content::Missing {
        require_valid(db, manifest)?;
    }
    if let Some(origin) = &origin {
        let [skill] = &arguments.skills[..] else {
            return Err(usage(
                "a server needs the name of one skill, as in `brief skillsync Files -- COMMAND`",
            ));
        };
        let text = with_server(manifest.text(db), skill, origin).map_err(io::Error::other)?;
        let had_server =
            served_skills(&Servers::new(db, &folder, &[], |_| true)).contains(&skill.as_str());
        if had_server && !may_replace(db, manifest, &text, arguments.yes)? {
            return Err(left_alone(db, &[manifest]));
        }
        // It is only saved once the server has answered.
        db.set_buffer(&path, text);
        require_valid(db, manifest)?;
    }
    // A server without an `env` table gets what the tasks that use it need.
    let contracts = Contract::all(db, &[]).unwrap_or_default();
    let gates: Vec<_> = contracts.iter().flat_map(Contract::gates).collect();
    let servers = Servers::new(db, &folder, &gates, |_| true);
    servers.shows_logs.set(arguments.verbose);
    let named: Vec<&str> = arguments.skills.iter().map(String::as_str).collect();
    let skills = if named.is_empty() { served_skills(&servers) } else { named };
    if skills.is_empty() {
        return Err(io::Error::other(format!("no skill has a server; {HOW_TO_ADD}")));
    }
    if let Some(skill) = skills.iter().find(|skill| !served_skills(&servers).contains(skill)) {
        return Err(io::Error::other(format!(
            "`{skill}` has no `mcp_command` or `mcp_url`; {HOW_TO_ADD}"
        )));
    }
    let fetched = brief_mcp::run(join_all(skills.iter().map(|skill| fetch(&servers, skill))))?;
    let (mut is_well, mut kept) = (true, Vec::new());
    for (skill, outcome) in skills.iter().zip(fetched) {
        let Ok((text, functions)) =
            outcome.inspect_err(|problem| note(&format!("error[E402]: {problem}")))
        else {
            is_well = false;
            continue;
        };
        if *manifest.content(db) != saved {
            let name = shorten(db, &path).display().to_string();
            output::write_over(db, manifest, &saved, manifest.text(db))?;
            print(|out| writeln!(out, "Wrote {name}: the server of {skill}."))?;
        }
        let file = db.file(&interface_path(db, manifest, &servers, skill));
        let new = text.replace('\n', line_end(file.text(db)).unwrap_or("\n"));
        match may_replace(db, file, &new, arguments.yes)? {
            true => save(db, file, &text, &count(functions, "function"), true)?,
            false => kept.push(file),
        }
    }
    if kept.is_empty() { Ok(is_well) } else { Err(left_alone(db, &kept)) }
}

fn require_valid(db: &Database, manifest: File) -> io::Result<()> {
    if !manifest.exists(db) {
        return Err(io::Error::other(format!(
            "there is no `{MANIFEST_NAME}`, so no skill has a server; {HOW_TO_ADD}"
        )));
    }
    let name = name_of(db, manifest);
    let findings =
        [Findings { name, file: manifest, diagnostics: check_file(db, manifest).into() }];
    if Findings::count(&findings).0 == 0 {
        return Ok(());
    }
    terminal::print_diagnostics(db, &findings)?;
    Err(io::Error::other(format!("`{MANIFEST_NAME}` is not valid")))
}

/// What is there may have been written by hand, so the user is shown the difference, and asked.
fn may_replace(db: &Database, file: File, new: &str, is_agreed: bool) -> io::Result<bool> {
    let old = match file.content(db) {
        Content::Text(old) | Content::Garbled(old) if **old != *new => old,
        _ => return Ok(true),
    };
    note(&format!("{} differs:\n{}", name_of(db, file), diff(old, new)));
    Ok(is_agreed || output::ask("Replace it?")? == Some(true))
}

fn left_alone(db: &Database, files: &[File]) -> io::Error {
    let names = list(files.iter().map(|it| name_of(db, *it)), "and");
    io::Error::other(Conflict(match files {
        [_] => format!("{names} is left as it is; `--yes` replaces it"),
        _ => format!("{names} are left as they are; `--yes` replaces them"),
    }))
}
