//! Interfaces from live servers.

mod interface;

use std::path::PathBuf;
use std::rc::Rc;

use brief_analysis::secrets;
use brief_analysis::semantic::find_interface;
use brief_db::{Db, File};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::Servers;

/// The skills that the manifest gives a server.
pub fn served_skills(servers: &Servers) -> Vec<&str> {
    let has_server = |name: &&str| servers.manifest.skill(name).is_some_and(|it| it.is_startable());
    servers.manifest.skill_names().filter(has_server).collect()
}

/// Where a skill's interface is, or else where it belongs.
pub fn interface_path(db: &dyn Db, manifest: File, servers: &Servers, skill: &str) -> PathBuf {
    if let Some(found) = find_interface(db, manifest, skill) {
        return found.path(db).to_owned();
    }
    let configured = servers
        .manifest
        .skill(skill)
        .and_then(|it| it.path.as_ref())
        .map(|it| it.replace('\\', "/"));
    servers
        .root
        .join(configured.unwrap_or(format!(".claude/skills/{skill}")))
        .join(format!("{skill}.briefskill"))
}

/// The text of a skill's interface, and how many functions it has.
pub async fn fetch(servers: &Rc<Servers>, skill: &str) -> Result<(String, usize), String> {
    if !brief_syntax::is_name(skill) {
        return Err("a skill's name has only letters, digits, `_` and `-`".into());
    }
    servers.claim_every_capability();
    let live = servers.ready(skill).await?;
    if live.tools.is_empty() {
        return Err(servers.blame(skill, "lists no tools"));
    }
    let text = interface::write(skill, &live.tools, &|text| servers.secrets.portable(text));
    let formatted = brief_fmt::format(&text, brief_fmt::Language::Interface);
    Ok((
        formatted
            .ok_or_else(|| servers.blame(skill, "lists tools that no interface can describe"))?,
        live.tools.len(),
    ))
}

/// Each with the entries for its `env` or its `headers`.
pub enum Origin<'a> {
    Command(&'a [String], Vec<(String, String)>),
    Url(&'a str, Vec<(String, String)>),
}

impl Origin<'_> {
    fn holds_secret(&self) -> bool {
        let (text, entries) = match self {
            // An option and its value may be two words.
            Origin::Command(words, env) => {
                (words.windows(2).map(|it| it.join("=")).collect::<Vec<_>>().join("\n"), env)
            }
            Origin::Url(url, headers) => (url.to_string(), headers),
        };
        let is_labelled =
            |(name, text): &(String, String)| secrets::is_label(name) && !text.contains("${");
        let mut texts = entries.iter().map(|(_, text)| text).chain([&text]);
        entries.iter().any(is_labelled) || texts.any(|text| !secrets::find(text).is_empty())
    }
}

/// The manifest's text with a server for `skill`. All else in it stays as it is.
pub fn with_server(manifest: &str, skill: &str, origin: &Origin<'_>) -> Result<String, String> {
    if origin.holds_secret() {
        return Err("that would write a secret into `brief.toml`; put '${VARIABLE}' in its place, in single quotes".into());
    }
    let mut document: DocumentMut = manifest.parse().map_err(|error| format!("{error}"))?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let entry = &mut document.entry("skills").or_insert(Item::Table(implicit))[skill];
    if !entry.is_table_like() {
        let folder = std::mem::replace(entry, Item::Table(Table::new()));
        if folder.is_str() {
            entry["path"] = folder;
        }
    }
    let (key, other, setting, table, entries) = match origin {
        Origin::Command(words, env) => {
            ("mcp_command", "mcp_url", value(words.iter().collect::<Array>()), "env", env)
        }
        Origin::Url(url, headers) => ("mcp_url", "mcp_command", value(*url), "headers", headers),
    };
    if let Some(entry) = entry.as_table_like_mut() {
        entry.remove(other);
    }
    entry[key] = setting;
    for (name, text) in entries {
        entry[table][name] = value(text);
    }
    // A table inside an inline one would not be written.
    if document["skills"].is_inline_table() {
        document["skills"][skill].make_value();
    }
    // What was an inline value leaves its spacing behind.
    let skills = &mut document["skills"];
    if let Some(inline) = skills[skill].as_inline_table_mut() {
        inline.fmt();
    }
    if skills[skill].is_table()
        && let Some(mut key) = skills.as_table_mut().and_then(|it| it.key_mut(skill))
    {
        key.leaf_decor_mut().set_suffix("");
    }
    let line_end = brief_db::line_end(manifest).unwrap_or("\n");
    Ok(document.to_string().replace("\r\n", "\n").replace('\n', line_end))
}
