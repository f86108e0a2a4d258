//! `brief config`.

use std::io::{self, Write};
use std::path::Path;

use brief_analysis::check_settings;
use brief_db::{Configuration, Database, Db, File, PROJECT_SETTINGS_NAME, Settings};
use brief_install::Conflict;
use serde_json::json;

use crate::cli::{Config, InstallScope};
use crate::render::{Findings, json, name_of, print, terminal};

const TEMPLATE: &str = include_str!("config.txt");

pub(super) fn config(db: &Database, command: Config) -> io::Result<bool> {
    match command {
        Config::Show { project, json } => show(db, &project, json),
        Config::Init { scope: Some(InstallScope::User), force, .. }
        | Config::Init { scope: None, project: None, force } => {
            brief_state::make_private_folder(&brief_state::home()?)?;
            init(db, &brief_state::user_settings_file()?, &Settings::default(), force)
        }
        Config::Init { project, force, .. } => {
            let root = project.unwrap_or_else(|| brief_hooks::root_around(db.working_folder()));
            // It starts from the user's own settings, or it would undo them.
            let own = Configuration::read(db, Some(&brief_state::user_settings_file()?), None);
            init(db, &root.join(PROJECT_SETTINGS_NAME), &own.settings, force)
        }
    }
}

fn init(db: &Database, path: &Path, settings: &Settings, may_replace: bool) -> io::Result<bool> {
    let file = db.file(path);
    let name = name_of(db, file);
    if file.exists(db) && !may_replace {
        return Err(io::Error::other(Conflict(format!("`{name}` exists; `--force` replaces it"))));
    }
    let fill = |text: String, ((table, key), value)| {
        text.replace(&format!("{{{table}.{key}}}"), &format!("{key} = {value}"))
    };
    super::output::write(db, file, &settings.values().into_iter().fold(TEMPLATE.into(), fill))?;
    print(|out| writeln!(out, "Wrote {name}")).map(|()| true)
}

fn show(db: &Database, folder: &Path, as_json: bool) -> io::Result<bool> {
    let user_file = brief_state::user_settings_file()?;
    let Configuration { settings, files, origins } =
        Configuration::read(db, Some(&user_file), Some(&db.real_folder(folder)));
    let name = |file: File| name_of(db, file);
    let findings = files.iter().map(|&file| Findings {
        name: name(file),
        file,
        diagnostics: check_settings(db, file).into(),
    });
    let findings: Vec<_> = findings.collect();
    terminal::print_diagnostics(db, &findings)?;
    let origin = |key| origins.get(key).map_or("default".into(), |&file| name(file));
    let values = settings.values();
    if as_json {
        let mut shown = json!(settings);
        values.iter().for_each(|(key, _)| shown["sources"][&key.0][&key.1] = origin(key).into());
        json::print_json(&shown)?;
    } else {
        print(|out| {
            for (index, table) in values.chunk_by(|a, b| a.0.0 == b.0.0).enumerate() {
                writeln!(out, "{}[{}]", if index > 0 { "\n" } else { "" }, table[0].0.0)?;
                for (key, value) in table {
                    writeln!(out, "{:36} # {}", format!("{} = {value}", key.1), origin(key))?;
                }
            }
            Ok(())
        })?;
    }
    Ok(Findings::count(&findings) == (0, 0))
}
