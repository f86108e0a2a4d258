//! `brief.toml`.

#[cfg(test)]
mod schema;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{self, Deserializer};
use text_size::{TextRange, TextSize};
use toml::de::{DeTable, DeValue};

use crate::{Db, File};

/// Annotations that need no `[verifiers]` entry.
pub const BUILTIN_VERIFIERS: [&str; 4] = ["url", "local-path", "github-repo", "shell-command"];

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default, expecting = "a table")]
pub struct Manifest {
    /// What the project is called.
    pub project: ProjectTable,
    /// Each skill by name: its table, or only the folder of its interface.
    skills: BTreeMap<String, SkillEntry>,
    /// Who judges each annotation that is not built in, by its name.
    verifiers: BTreeMap<String, Verifier>,
    /// How contracts are sealed.
    pub verify: Verify,
    /// What `brief ci` checks.
    pub ci: Ci,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default, expecting = "a table")]
pub struct ProjectTable {
    pub name: Option<String>,
    pub version: Option<String>,
    pub authors: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Skill {
    /// The folder that holds `NAME.briefskill`, relative to the manifest.
    pub path: Option<String>,
    /// The program and arguments that start the skill's MCP server.
    pub mcp_command: Option<Command>,
    /// The address of the skill's MCP server.
    pub mcp_url: Option<String>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(expecting = "a table with `skill`, `mcp_command` or `mcp_url`")]
struct Verifier {
    /// One of the built-in verifiers.
    skill: Option<BuiltinVerifier>,
    /// The program and arguments that start the verifier's MCP server.
    mcp_command: Option<Command>,
    /// The address of the verifier's MCP server.
    mcp_url: Option<String>,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(expecting = "a table")]
pub struct Verify {
    /// Whether a contract must have a lock.
    pub require_lock: Option<bool>,
    /// How long a lock stays valid.
    pub max_lock_age_hours: Option<u64>,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default, expecting = "a table")]
pub struct Ci {
    /// Files, folders and globs, relative to the manifest.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub examples: Vec<toml::Spanned<String>>,
}

/// A program and its arguments.
#[derive(Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("minItems" = 1)))]
#[serde(try_from = "Vec<String>")]
pub struct Command(pub Vec<String>);

impl TryFrom<Vec<String>> for Command {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        if words.is_empty() { Err("the command names no program") } else { Ok(Command(words)) }
    }
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
struct BuiltinVerifier(String);

impl TryFrom<String> for BuiltinVerifier {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.strip_prefix("builtin:") {
            Some(name) if BUILTIN_VERIFIERS.contains(&name) => Ok(BuiltinVerifier(name.to_owned())),
            _ => {
                let known = BUILTIN_VERIFIERS.map(|name| format!("`builtin:{name}`")).join(", ");
                Err(format!("`{text}` is not one of {known}"))
            }
        }
    }
}

/// A skill's table, or only its folder.
#[derive(Debug, PartialEq, Eq)]
struct SkillEntry(Skill);

// An untagged enum would lose the position of an error, and the keys that it ignores.
impl<'de> Deserialize<'de> for SkillEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct FolderOrTable;
        impl<'de> de::Visitor<'de> for FolderOrTable {
            type Value = Skill;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a folder or a table")
            }

            fn visit_str<E>(self, folder: &str) -> Result<Skill, E> {
                Ok(Skill { path: Some(folder.to_owned()), ..Skill::default() })
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Skill, A::Error> {
                Skill::deserialize(de::value::MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(FolderOrTable).map(SkillEntry)
    }
}

impl Manifest {
    pub fn skill(&self, name: &str) -> Option<&Skill> {
        self.skills.get(name).map(|entry| &entry.0)
    }

    pub fn skill_names(&self) -> impl Iterator<Item = &str> {
        self.skills.keys().map(String::as_str)
    }

    /// The annotations that have a verifier here, without their `@`.
    pub fn verified_annotations(&self) -> impl Iterator<Item = &str> {
        self.verifiers.keys().map(|key| key.strip_prefix('@').unwrap_or(key))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct ParsedManifest {
    pub manifest: Option<Manifest>,
    pub problems: Vec<(TextRange, ManifestProblem)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ManifestProblem {
    Invalid(String),
    /// With the keys that lead to it, itself last.
    UnknownKey(Vec<String>),
}

#[salsa::tracked(no_eq)]
pub fn parse_manifest(db: &dyn Db, file: File) -> ParsedManifest {
    let text = file.text(db);
    let range = |span: Range<usize>| {
        let offset = |at: usize| TextSize::new(text.floor_char_boundary(at) as u32);
        TextRange::new(offset(span.start), offset(span.end))
    };
    let mut problems = Vec::new();
    let parsed = DeTable::parse(text).and_then(|table| {
        serde_ignored::deserialize(toml::Deserializer::from(table.clone()), |path| {
            let keys = keys_of(&path);
            let span = key_span(table.get_ref(), &keys).unwrap_or_default();
            problems.push((range(span), ManifestProblem::UnknownKey(keys)));
        })
    });
    let manifest = parsed
        .map_err(|error| {
            let problem = ManifestProblem::Invalid(error.message().trim_end().to_owned());
            problems.push((range(error.span().unwrap_or_default()), problem));
        })
        .ok();
    ParsedManifest { manifest, problems }
}

fn keys_of(path: &serde_ignored::Path<'_>) -> Vec<String> {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => Vec::new(),
        Map { parent, key } => keys_of(parent).into_iter().chain([key.clone()]).collect(),
        Seq { parent, .. }
        | Some { parent }
        | NewtypeStruct { parent }
        | NewtypeVariant { parent } => keys_of(parent),
    }
}

fn key_span(table: &DeTable<'_>, keys: &[String]) -> Option<Range<usize>> {
    let (first, rest) = keys.split_first()?;
    let (key, value) = table.get_key_value(first.as_str())?;
    match value.get_ref() {
        DeValue::Table(inner) if !rest.is_empty() => key_span(inner, rest),
        _ => Some(key.span()),
    }
}
