//! A tool's input schema: what it admits, and what it says of each property.

use std::cell::OnceCell;

use brief_analysis::clip;
use brief_policy::Value;
use jsonschema::{Draft, Validator};
use serde_json::Value as Json;

/// Bounds each walk over a schema, which may refer to itself.
const MAX_PARTS: usize = 64;

pub(crate) struct Schema {
    root: Json,
    /// Compiled at the first call, since most tools get none.
    validator: OnceCell<Result<Validator, String>>,
}

/// All that a schema says of one value, with what it refers to and combines.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    root: &'a Json,
    /// Each with whether it surely applies, and is not one of several choices.
    parts: Vec<(&'a Json, bool)>,
}

impl Schema {
    pub(crate) fn new(root: Json) -> Schema {
        Schema { root, validator: OnceCell::new() }
    }

    pub(crate) fn top(&self) -> Place<'_> {
        Place::new(&self.root, vec![(&self.root, true)])
    }

    pub(crate) fn validator(&self) -> Result<&Validator, String> {
        self.validator.get_or_init(|| compile(self.root.clone())).as_ref().map_err(Clone::clone)
    }

    /// The error never quotes a value.
    pub(crate) fn admit(&self, instance: &Json) -> Result<(), String> {
        let validator = self.validator()?;
        if !validator.is_valid(instance)
            && let Err(error) = validator.validate(instance)
        {
            let place = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
            let subject =
                if place.is_empty() { "the call".into() } else { format!("`{}`", clip(&place)) };
            return Err(format!("by the server's schema, {}", error.masked_with(subject)));
        }
        Ok(())
    }
}

/// A user cannot mend another's server, so a keyword that is written wrongly is passed over. The
/// contract's own rules rest on the interface, and lose nothing by that.
fn compile(mut schema: Json) -> Result<Validator, String> {
    // A format is a hint, and servers differ on what each one admits.
    let options = jsonschema::options().should_validate_formats(false).offline();
    for _ in 0..MAX_PARTS {
        let error = match options.build(&schema) {
            Ok(validator) => return Ok(validator),
            Err(error) => error,
        };
        let build_as = |draft| options.clone().with_draft(draft).build(&schema).ok();
        if schema.get("$schema").is_none()
            && let Some(validator) = build_as(Draft::Draft7).or_else(|| build_as(Draft::Draft4))
        {
            return Ok(validator);
        }
        let removed = error.instance_path().as_str().rsplit_once('/').and_then(|(holder, key)| {
            schema.pointer_mut(holder)?.as_object_mut()?.remove(&unescape(key))
        });
        if removed.is_none() {
            return Err(format!("the server's schema is not valid: {error}"));
        }
    }
    Err("the server's schema is not valid".into())
}

/// One step of a JSON pointer.
pub(crate) fn unescape(key: &str) -> String {
    key.replace("~1", "/").replace("~0", "~")
}

/// Whether the schema may have properties that it does not list itself.
pub(crate) fn is_composite(has: impl Fn(&str) -> bool) -> bool {
    [
        "$ref",
        "allOf",
        "anyOf",
        "oneOf",
        "if",
        "dependentSchemas",
        "dependencies",
        "patternProperties",
    ]
    .into_iter()
    .any(has)
}

impl<'a> Place<'a> {
    fn new(root: &'a Json, mut parts: Vec<(&'a Json, bool)>) -> Place<'a> {
        let mut next = 0;
        while let Some(&(part, is_certain)) = parts.get(next).filter(|_| next < MAX_PARTS) {
            let listed = |key: &str| part[key].as_array().into_iter().flatten();
            let referent = part["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
            let choices = listed("anyOf")
                .chain(listed("oneOf"))
                .chain(part.get("then"))
                .chain(part.get("else"));
            parts.extend(referent.into_iter().chain(listed("allOf")).map(|it| (it, is_certain)));
            parts.extend(choices.map(|it| (it, false)));
            next += 1;
        }
        Place { root, parts }
    }

    fn inside(&self, find: impl Fn(&'a Json) -> Option<&'a Json>) -> Place<'a> {
        Place::new(
            self.root,
            self.parts.iter().filter_map(|&(it, sure)| Some((find(it)?, sure))).collect(),
        )
    }

    pub(crate) fn property(&self, name: &str) -> Place<'a> {
        self.inside(|part| part["properties"].get(name))
    }

    /// Of a list, its elements; of anything else, itself.
    pub(crate) fn element(&self) -> Place<'a> {
        let items = self.inside(|part| part.get("items"));
        if items.parts.is_empty() { self.clone() } else { items }
    }

    pub(crate) fn keyword(&self, key: &str) -> Option<&'a Json> {
        self.parts.iter().find_map(|(part, _)| part.get(key))
    }

    /// Its one type, if it surely has only that.
    pub(crate) fn kind(&self) -> Option<&'a str> {
        self.parts
            .iter()
            .filter(|(_, is_certain)| *is_certain)
            .find_map(|(part, _)| part["type"].as_str())
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &'a str> {
        let certain = self.parts.iter().filter(|(_, is_certain)| *is_certain);
        certain
            .flat_map(|(part, _)| part["required"].as_array().into_iter().flatten())
            .filter_map(Json::as_str)
    }

    /// Each once.
    pub(crate) fn names(&self) -> Vec<&'a str> {
        let listed = self
            .parts
            .iter()
            .flat_map(|(part, _)| part["properties"].as_object().into_iter().flatten());
        let names: indexmap::IndexSet<&str> =
            listed.map(|(name, _)| name.as_str()).chain(self.required()).collect();
        names.into_iter().collect()
    }

    /// Whether it plainly takes properties that it does not name.
    pub(crate) fn is_open(&self) -> bool {
        match self.keyword("additionalProperties") {
            _ if self.keyword("patternProperties").is_some() => true,
            None => self.names().is_empty(),
            Some(stated) => stated != false,
        }
    }

    pub(crate) fn names_null(&self) -> bool {
        let is_or_has = |value: &Json, wanted: Json| {
            *value == wanted || value.as_array().is_some_and(|all| all.contains(&wanted))
        };
        self.parts.iter().any(|(part, _)| {
            is_or_has(&part["type"], "null".into())
                || part.get("enum").is_some_and(|it| is_or_has(it, Json::Null))
        })
    }

    /// An interface has one word for "null" and "absent". Puts null where the server wants it said.
    pub(crate) fn add_required_nulls(&self, value: &mut Value<'_>) {
        match value {
            Value::List(items) => {
                let element = self.element();
                items.iter_mut().for_each(|item| element.add_required_nulls(item));
            }
            Value::Record(fields) => {
                fields
                    .iter_mut()
                    .for_each(|(name, field)| self.property(name).add_required_nulls(field));
                for name in self.required().filter(|name| self.property(name).names_null()) {
                    if fields.iter().all(|(key, _)| key != name) {
                        fields.push((name.to_owned().into(), Value::Null));
                    }
                }
            }
            _ => {}
        }
    }
}
