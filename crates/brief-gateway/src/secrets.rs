//! Keeps the environment's values out of locks, logs and messages.

use std::path::Path;

use brief_analysis::secrets;
use brief_db::{Manifest, Server};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::environment::variable;

pub(crate) const MASK: &str = "[masked]";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct Secrets {
    /// Each name with its value.
    values: Vec<(String, String)>,
    /// Each way in which a server may write the distinct ones, the longest first.
    spellings: Vec<(String, String)>,
    /// The project's folder and the home folder.
    places: Vec<(String, String)>,
}

/// A variable whose name ends in one of these picks one of several public things, which a tool's
/// definition may list whatever the variable holds.
const SETTINGS: &[&str] =
    &["REGION", "ZONE", "STAGE", "ENV", "TARGET", "VERSION", "MODEL", "LOCALE", "BRANCH"];

/// Whether a value is a secret wherever it stands. A word such as `production` is not.
fn is_distinct((name, value): &&(String, String)) -> bool {
    let is_setting = name.rsplit('_').next().is_some_and(|word| SETTINGS.contains(&word))
        && !value.contains(':');
    match secrets::is_label(name) {
        true => value.len() >= 4,
        false => value.len() >= 8 && !value.chars().all(char::is_alphabetic) && !is_setting,
    }
}

/// As it is; trimmed; escaped for JSON or for an address; and a line at a time.
fn spellings_of(value: &str) -> impl Iterator<Item = String> {
    let (trimmed, quoted) = (value.trim(), Value::from(value.trim()).to_string());
    let lines = trimmed.lines().map(str::trim).filter(|line| line.len() >= 16);
    let encoded = utf8_percent_encode(trimmed, RESERVED).to_string();
    let wholes = [
        value.into(),
        trimmed.into(),
        quoted[1..quoted.len() - 1].into(),
        encoded.replace("%2F", "/"),
        encoded,
    ];
    wholes.into_iter().filter(|it: &String| it.len() >= 4).chain(lines.map(String::from))
}

impl Secrets {
    /// `needed` names variables beyond those that the manifest does.
    pub fn new<'a>(
        root: &Path,
        manifest: &'a Manifest,
        needed: impl Iterator<Item = &'a str>,
    ) -> Secrets {
        let named = needed.chain(manifest.servers().flat_map(Server::variables));
        let from_environment = named.filter_map(|name| Some((name.to_owned(), variable(name)?)));
        let tables = manifest.servers().flat_map(|server| server.env.iter().chain(&server.headers));
        let written = (tables.flatten())
            .filter(|(name, text)| secrets::is_label(name) && text.variables().next().is_none())
            .map(|(name, text)| {
                (name.clone(), text.source().rsplit(' ').next().unwrap_or_default().to_owned())
            });
        let mut values: Vec<_> = from_environment.chain(written).collect();
        // A folder is the same with or without its last slash.
        for (_, value) in values.iter_mut().filter(|it| it.1.len() > 1 && it.1.starts_with('/')) {
            value.truncate(value.trim_end_matches('/').len().max(1));
        }
        let spell = |(name, value): &(String, String)| {
            spellings_of(value).map(|it| (name.clone(), it)).collect::<Vec<_>>()
        };
        let mut spellings: Vec<_> = values.iter().filter(is_distinct).flat_map(spell).collect();
        spellings.sort_by(|a, b| (b.1.len(), a).cmp(&(a.1.len(), b)));
        spellings.dedup();
        let places = [("project", Some(root.to_owned())), ("HOME", std::env::home_dir())];
        let places = places.into_iter().filter_map(|(name, path)| {
            Some((
                name.to_owned(),
                path.filter(|path| path.parent().is_some())?
                    .components()
                    .as_path()
                    .display()
                    .to_string(),
            ))
        });
        Secrets { values, spellings, places: places.collect() }
    }

    /// Each way in which a value may be written.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(|(_, spelling)| spelling.as_str())
    }

    /// Puts `${NAME}` in place of each value.
    fn name_values(&self, text: &str) -> String {
        let replace = |text: String, (name, value): &(String, String)| {
            text.replace(value, &format!("${{{name}}}"))
        };
        self.spellings.iter().fold(text.to_owned(), replace)
    }

    /// For a message or a log. It also hides what only looks like a secret.
    pub(crate) fn mask(&self, text: &str) -> String {
        if let Some((name, _)) = self.values.iter().find(|(_, value)| value == text) {
            return format!("${{{name}}}");
        }
        hide_lookalikes(self.name_values(text))
    }

    /// Like `mask`, for every part of a value, and for all of a field whose name labels a secret.
    pub(crate) fn mask_value(&self, value: &mut Value) {
        match value {
            Value::String(text)
                if text.starts_with("Bearer ") || text.contains("PRIVATE KEY-----") =>
            {
                *text = MASK.into();
            }
            Value::String(text) => *text = self.mask(text),
            Value::Number(number) if self.spellings.iter().any(|it| it.1 == number.to_string()) => {
                *value = MASK.into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_value(item)),
            Value::Object(fields) => {
                let mask = |(name, mut field): (String, Value)| {
                    self.mask_value(&mut field);
                    (self.mask(&name), if secrets::is_label(&name) { MASK.into() } else { field })
                };
                *fields = std::mem::take(fields).into_iter().map(mask).collect();
            }
            _ => {}
        }
    }

    /// For a file that is committed: the same text on every machine.
    pub(crate) fn portable(&self, text: &str) -> String {
        self.places
            .iter()
            .fold(self.name_values(text), |text, (name, path)| name_place(&text, name, path))
    }

    /// Undoes `portable`.
    pub(crate) fn restore(&self, text: &str) -> String {
        let replace = |text: String, (name, value): &(String, String)| {
            text.replace(&format!("${{{name}}}"), value)
        };
        self.values.iter().chain(&self.places).fold(text.to_owned(), replace)
    }
}

/// Hides what has the shape or the label of a secret.
pub(crate) fn hide_lookalikes(mut text: String) -> String {
    for (range, _) in secrets::find(&text).into_iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(range), MASK);
    }
    text
}

/// `/root` is not in `/rootfs`, nor in `/to/root`.
fn name_place(text: &str, name: &str, path: &str) -> String {
    let is_part = |char: char| char.is_alphanumeric() || matches!(char, '_' | '-');
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(path) {
        if !text[..at].ends_with(is_part) && !text[at + path.len()..].starts_with(is_part) {
            result += &format!("{}${{{name}}}", &text[copied..at]);
            copied = at + path.len();
        }
    }
    result + &text[copied..]
}

/// Changes every string and key.
pub(crate) fn map_text(value: Value, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_text(item, change)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, it)| (change(&key), map_text(it, change))).collect()
        }
        scalar => scalar,
    }
}
