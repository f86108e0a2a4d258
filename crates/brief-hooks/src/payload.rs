//! The JSON object that a host sends.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Read};

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use crate::journal::hash;

const MAX_BYTES: usize = 1 << 20;

pub(crate) struct Payload {
    fields: Map<String, Value>,
    bytes: Vec<u8>,
    /// Whether it passed a limit of size or depth, so that only the fields before that point are here.
    pub(crate) is_cut: bool,
}

impl Payload {
    pub(crate) fn read(mut input: impl Read) -> io::Result<Payload> {
        let mut bytes = Vec::with_capacity(16 << 10);
        input.by_ref().take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
        // The host is still writing, and must not meet a closed pipe.
        let is_cut = io::copy(&mut input, &mut io::sink())? > 0;
        let text = without_lone_surrogates(String::from_utf8_lossy(&bytes));
        let mut fields = Map::new();
        let text = text.trim_start_matches('\u{feff}');
        let mut json = serde_json::Deserializer::from_str(text);
        let read = json.deserialize_map(Fields(&mut fields)).and_then(|()| json.end());
        // An object may be sound and still hold more than a `Value` can. Passing over it has no limit.
        let is_sound = || serde_json::from_str::<HashMap<String, IgnoredAny>>(text).is_ok();
        let is_cut = is_cut || (read.is_err() && is_sound());
        match read {
            Err(error) if !is_cut => {
                Err(io::Error::other(format!("the hook's input is not a JSON object: {error}")))
            }
            _ => Ok(Payload { fields, bytes, is_cut }),
        }
    }

    pub(crate) fn hash(&self) -> u64 {
        hash([&self.bytes])
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    /// The first of `keys` that holds something.
    pub(crate) fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().filter_map(|key| self.fields.get(*key)).find(|it| !it.is_null() && *it != "")
    }

    pub(crate) fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }
}

/// A host written in JavaScript may cut output in the middle of an emoji, and JSON in Rust cannot hold the half.
fn without_lone_surrogates(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let unit = |text: &str, at: usize| {
        let is_escape =
            text.get(..at)?.bytes().rev().take_while(|&it| it == b'\\').count() % 2 == 0;
        let digits = text.get(at..at + 6)?.strip_prefix("\\u").filter(|_| is_escape)?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut from = 0;
    while let Some(at) = memchr::memmem::find(&text.as_bytes()[from..], b"\\u").map(|at| from + at)
    {
        from = at + 2;
        match (unit(&text, at), unit(&text, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => from = at + 12,
            (Some(0xD800..0xE000), _) => text.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    text
}

/// Keeps each field as it comes, so that those before an error remain.
struct Fields<'a>(&'a mut Map<String, Value>);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0.insert(key, value);
        }
        Ok(())
    }
}

/// A message is a string, a list of parts, or an object that holds either.
pub(crate) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => {
            let texts: Vec<String> = parts.iter().filter_map(text_of).collect();
            (!texts.is_empty()).then(|| texts.join("\n"))
        }
        _ => ["text", "content", "message"].iter().find_map(|key| text_of(value.get(key)?)),
    }
}

/// An ISO time, or seconds or milliseconds since 1970.
pub(crate) fn time_of(value: &Value) -> Option<jiff::Timestamp> {
    let Some(number) = value.as_f64() else { return value.as_str()?.parse().ok() };
    jiff::Timestamp::from_millisecond(if number > 1e10 { number } else { number * 1e3 } as i64).ok()
}
