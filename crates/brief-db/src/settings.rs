//! Reads the hooks' settings key by key from layers of files.

mod schema;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use text_size::TextRange;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

pub use self::schema::*;
use crate::manifest::{invalid, range_in};
use crate::{Db, File, FileKind, MANIFEST_NAME, ManifestProblem, possible_roots};

pub const PROJECT_SETTINGS_NAME: &str = ".briefspec.toml";
pub(crate) const SETTINGS_TABLES: [&str; 4] = ["checkpoint", "outcome", "state", "supervise"];

const MAX_BAD_LINES: usize = 16;

/// A table's name and a key in it.
type Key = (String, String);

/// The settings in force, and where they come from.
pub struct Configuration {
    pub settings: Settings,
    /// The weakest first.
    pub files: Vec<File>,
    /// A key that is not here has its default.
    pub origins: BTreeMap<Key, File>,
}

impl Configuration {
    /// The user's file, then each `.briefspec.toml` and `brief.toml` from the top down to `folder`, so that a
    /// package's own manifest does not undo the settings of its workspace.
    pub fn read(db: &dyn Db, user_file: Option<&Path>, folder: Option<&Path>) -> Configuration {
        let folders = folder.into_iter().flat_map(possible_roots);
        let paths =
            folders.flat_map(|it| [MANIFEST_NAME, PROJECT_SETTINGS_NAME].map(|name| it.join(name)));
        let files = paths.chain(user_file.map(Path::to_owned)).map(|path| db.file(&path));
        let mut files: Vec<File> = files.filter(|file| file.exists(db)).collect();
        files.reverse();
        let (mut values, mut origins) = (BTreeMap::new(), BTreeMap::new());
        for &file in &files {
            for (key, value) in Layer::of_file(db, file).values {
                origins.insert(key.clone(), file);
                values.insert(key, value);
            }
        }
        let settings = settings_with(values, |_| ()).unwrap_or_default();
        Configuration { settings, files, origins }
    }
}

impl Settings {
    /// Each table and key, with its value as TOML spells it.
    pub fn values(&self) -> Vec<(Key, toml::Value)> {
        let tables = toml::Table::try_from(self).unwrap_or_default().into_iter();
        let values = tables.flat_map(|(name, table)| {
            let keys = table.as_table().cloned().unwrap_or_default().into_iter();
            keys.map(move |(key, value)| ((name.clone(), key), value))
        });
        values.collect()
    }
}

pub fn settings_problems(db: &dyn Db, file: File) -> Vec<(TextRange, ManifestProblem)> {
    Layer::of_file(db, file).problems
}

/// The usable values of one file.
#[derive(Default)]
pub(crate) struct Layer {
    values: Vec<(Key, toml::Value)>,
    pub(crate) problems: Vec<(TextRange, ManifestProblem)>,
}

impl Layer {
    /// A line that is not TOML does not cost the others.
    fn of_file(db: &dyn Db, file: File) -> Layer {
        let (mut text, mut problems) = (file.text(db).to_owned(), Vec::new());
        let tables = loop {
            let error = match DeTable::parse(&text) {
                Ok(tables) => break tables,
                Err(error) => error,
            };
            problems.push(invalid(&text, &error));
            if problems.len() == MAX_BAD_LINES {
                return Layer { values: Vec::new(), problems };
            }
            text = without_line(&text, error.span().unwrap_or_default().start);
        };
        let is_manifest = file.kind(db) == Some(FileKind::Manifest);
        let is_ours = |name: &str| !is_manifest || SETTINGS_TABLES.contains(&name);
        let tables = tables.into_inner().into_iter().filter(|(name, _)| is_ours(name.get_ref()));
        let layer = Layer::of(&text, &tables.collect());
        // A later error may only follow from the first.
        problems.truncate(1);
        problems.extend(layer.problems);
        Layer { problems, ..layer }
    }

    pub(crate) fn of(text: &str, tables: &DeTable<'_>) -> Layer {
        let mut layer = Layer::default();
        for (name, table) in tables {
            let (place, name) = (range_in(text, name.span()), name.get_ref().to_string());
            match table.get_ref() {
                _ if !SETTINGS_TABLES.contains(&name.as_str()) => {
                    layer.problems.push((place, ManifestProblem::UnknownKey(vec![name])));
                }
                DeValue::Table(table) => {
                    for (key, value) in table {
                        let place = range_in(text, key.span());
                        layer.add(text, (name.clone(), key.get_ref().to_string()), place, value);
                    }
                }
                _ => {
                    let problem = ManifestProblem::BadSetting(format!("`{name}` must be a table"));
                    layer.problems.push((place, problem));
                }
            }
        }
        layer
    }

    fn add(&mut self, text: &str, key: Key, place: TextRange, written: &Spanned<DeValue<'_>>) {
        let mut is_known = true;
        let value = toml::Value::deserialize(ValueDeserializer::from(written.clone()));
        let value = value.and_then(|value| {
            settings_with([(key.clone(), value.clone())], |_| is_known = false).map(|_| value)
        });
        match value {
            Ok(value) if is_known => self.values.push((key, value)),
            Ok(_) => self.problems.push((place, ManifestProblem::UnknownKey(vec![key.0, key.1]))),
            Err(error) => {
                let reason = error.message().replace("u32", "a whole number, 0 or more");
                let reason = reason.replace("variant", "value").replace('\n', " ");
                let problem =
                    ManifestProblem::BadSetting(format!("`{}.{}`: {reason}", key.0, key.1));
                self.problems.push((range_in(text, written.span()), problem));
            }
        }
    }
}

/// Blanks the line at `offset`. If that opens a table, its keys go too, lest they fall to the table above.
fn without_line(text: &str, offset: usize) -> String {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    let rest = &text[start..];
    let length = rest
        .find(if rest.trim_start().starts_with('[') { "\n[" } else { "\n" })
        .unwrap_or(rest.len());
    [&text[..start], &" ".repeat(length), &rest[length..]].concat()
}

fn settings_with(
    values: impl IntoIterator<Item = (Key, toml::Value)>,
    on_unknown: impl FnMut(serde_ignored::Path<'_>),
) -> Result<Settings, toml::de::Error> {
    let mut tables = BTreeMap::<String, toml::Table>::new();
    for ((table, key), value) in values {
        tables.entry(table).or_default().insert(key, value);
    }
    serde_ignored::deserialize(toml::Value::from(tables), on_unknown)
}
