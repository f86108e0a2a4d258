//! Whether one `allow` or `deny` pattern matches a call.
//!
//! The two read doubt in opposite ways: a call must be plainly inside an `allow`, and plainly
//! outside a `deny`.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use smol_str::SmolStr;
use text_size::TextRange;

use crate::{Call, Disk, Fields, Glob, GlobError, Slashes, Value, links, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub skill: SmolStr,
    /// `None` for every function of the skill.
    pub function: Option<SmolStr>,
    /// All must hold. Other arguments are free.
    pub conditions: Vec<Condition>,
    /// Where it is written, so that a refusal can point there.
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub parameter: SmolStr,
    /// The way into a record.
    pub fields: Vec<SmolStr>,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// Any value, or none.
    Any,
    Equals(Value<'static>),
    Glob {
        glob: Glob,
        source: SmolStr,
        climbs: usize,
    },
}

impl Hash for Test {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Test::Equals(Value::Text(text)) => text.hash(state),
            Test::Equals(Value::Int(number)) => number.hash(state),
            Test::Glob { source, .. } => source.hash(state),
            _ => {}
        }
    }
}

impl Test {
    /// Text with a wildcard is a glob; any other value stands for itself.
    pub fn new(value: Value<'_>) -> Result<Test, GlobError> {
        Ok(match value {
            Value::Text(text) if Glob::has_wildcards(&text) => {
                let path = paths::resolve(&text);
                Test::Glob {
                    glob: Glob::new(&path)?,
                    source: text.as_ref().into(),
                    climbs: paths::climbs(&path),
                }
            }
            value => Test::Equals(value.into_owned()),
        })
    }

    pub(crate) fn allows(&self, value: &Value<'_>, disk: Option<&dyn Disk>) -> bool {
        match (self, value) {
            (Test::Any, _) | (_, Value::Unknown) => true,
            (_, Value::List(items)) => items.iter().all(|item| self.allows(item, disk)),
            (Test::Equals(Value::Text(allowed)), Value::Text(text)) => {
                let is_it = |place: &str| paths::resolve(place) == paths::resolve(allowed);
                paths::tidy(allowed) == paths::tidy(text)
                    && (allowed == text || is_at_its_host(allowed, text))
                    && links::stays_in(disk, text, links::folder_of(allowed), is_it)
            }
            (Test::Equals(allowed), _) => allowed.same_as(value),
            (Test::Glob { glob, climbs, source }, Value::Text(text)) => {
                let fits = |place: &str| glob.matches(&paths::resolve(place), Slashes::Stop);
                let resolved = paths::resolve(text);
                // The text may be a command or a URL, whose receiver will not resolve it. Then
                // `rm x/../git log` must not pass for `git log`, so it has to fit as written too.
                paths::climbs(&resolved) == *climbs
                    && glob.matches(&resolved, Slashes::Stop)
                    && (!text.contains("..") || glob.matches(&paths::tidy(text), Slashes::Cross))
                    && is_at_its_host(source, text)
                    && links::stays_in(disk, text, links::fixed_folder(source), fits)
            }
            (Test::Glob { .. }, _) => false,
        }
    }

    fn denies(&self, value: &Value<'_>, disk: Option<&dyn Disk>) -> bool {
        let text: Cow<'_, str> = match (self, value) {
            (Test::Any, _) => return true,
            (_, Value::Unknown | Value::Null) => return false,
            (_, Value::List(items)) => return items.iter().any(|item| self.denies(item, disk)),
            (_, Value::Record(fields)) => {
                return fields.iter().any(|(_, field)| self.denies(field, disk));
            }
            (Test::Equals(denied), _) if denied.same_as(value) => return true,
            (_, Value::Text(text)) => text.as_ref().into(),
            (_, scalar) => scalar.to_string().into(),
        };
        match self {
            Test::Any => true,
            Test::Equals(Value::Text(denied)) => {
                links::may_reach(disk, &text, denied, |path| paths::is_at(path, denied))
            }
            // A server may read `"100"` as the number.
            Test::Equals(Value::Bool(denied)) => {
                text.trim().eq_ignore_ascii_case(&denied.to_string())
            }
            Test::Equals(denied) => {
                let is_denied = |number| denied.same_as(&Value::Float(number));
                matches!(value, Value::Text(_)) && text.trim().parse().is_ok_and(is_denied)
            }
            Test::Glob { glob, source, .. } => {
                let folder = links::fixed_folder(source);
                links::may_reach(disk, &text, folder, |it| catches(glob, source, it))
            }
        }
    }

    /// Whether, as a `deny`, this test catches every value that `allow` lets through.
    fn covers(&self, allow: &Test) -> bool {
        match (self, allow) {
            (Test::Any, _) => true,
            (_, Test::Equals(value)) => self.denies(value, None),
            (Test::Glob { glob, .. }, Test::Glob { glob: inner, .. }) => {
                glob.covers(inner, Slashes::Cross)
            }
            _ => false,
        }
    }
}

pub(crate) fn origin(address: &str) -> Option<&str> {
    let host = address.find("://")? + "://".len();
    Some(&address[..address[host..].find('/').map_or(address.len(), |end| host + end)])
}

/// An address is no path: `?`, `#`, `\` and `@` end or replace its host, `..` never does, and `%2e`
/// is a dot.
pub(crate) fn is_at_its_host(glob: &str, text: &str) -> bool {
    let Some(allowed) = origin(glob).filter(|it| !it.contains(char::is_whitespace)) else {
        return true;
    };
    let fits = |origin: &str| {
        let has_other_host =
            origin.contains(['?', '#', '\\']) || (origin.contains('@') && !allowed.contains('@'));
        !has_other_host && Glob::new(allowed).is_ok_and(|glob| glob.matches(origin, Slashes::Stop))
    };
    let hides_parent = |segment: &str| {
        ["%2e%2e", ".%2e", "%2e."].iter().any(|it| segment.eq_ignore_ascii_case(it))
    };
    origin(text).is_some_and(fits) && !text.split(['/', '\\', '?', '#']).any(hides_parent)
}

/// Whether a `deny` glob matches any spelling of `text`.
fn catches(glob: &Glob, source: &str, text: &str) -> bool {
    let (tidy, resolved) = (paths::tidy(text), paths::resolve(text));
    let holds_it = || {
        Glob::new(&format!("{}/**", paths::resolve(source)))
            .is_ok_and(|inside| inside.matches(&resolved, Slashes::Cross))
    };
    [text, &tidy, &resolved].iter().any(|form| glob.matches(form, Slashes::Cross))
        || glob.matches_all_under(&resolved)
        || (paths::is_folder(source) && holds_it())
        // `app/[id]/page` may be meant just as it is written.
        || paths::is_at(text, source)
}

/// Some servers read `Path` as `path`, so a field counts in every letter case.
fn spellings<'v, 'a>(record: &'v Fields<'a>, name: &str) -> impl Iterator<Item = &'v Value<'a>> {
    let folded = |text: &str| text.to_uppercase().to_lowercase();
    let name = folded(name);
    record.iter().filter(move |(key, _)| folded(key) == name).map(|(_, field)| field)
}

impl Condition {
    fn allows(&self, value: &Value<'_>, fields: &[SmolStr], disk: Option<&dyn Disk>) -> bool {
        match (value, fields) {
            (_, []) | (Value::Unknown, _) => self.test.allows(value, disk),
            (Value::List(items), _) => items.iter().all(|item| self.allows(item, fields, disk)),
            (Value::Record(record), [name, rest @ ..]) => {
                value.field(name).is_some()
                    && spellings(record, name).all(|field| self.allows(field, rest, disk))
            }
            _ => false,
        }
    }

    fn denies(&self, value: &Value<'_>, fields: &[SmolStr], disk: Option<&dyn Disk>) -> bool {
        match (value, fields) {
            (_, []) => self.test.denies(value, disk),
            (Value::List(items), _) => items.iter().any(|item| self.denies(item, fields, disk)),
            (Value::Record(record), [name, rest @ ..]) => {
                spellings(record, name).any(|field| self.denies(field, rest, disk))
            }
            _ => false,
        }
    }

    pub(crate) fn is_met_for_allow(&self, call: &Call<'_>) -> bool {
        let allows = |value| self.allows(value, &self.fields, call.disk);
        self.test == Test::Any || call.argument(&self.parameter).is_some_and(allows)
    }

    fn is_met_for_deny(&self, call: &Call<'_>) -> bool {
        let denies = |value| self.denies(value, &self.fields, call.disk);
        self.test == Test::Any || call.argument(&self.parameter).is_some_and(denies)
    }
}

impl Pattern {
    pub fn names(&self, skill: &str, function: &str) -> bool {
        self.function.as_ref().is_none_or(|name| name == function) && self.skill == skill
    }

    /// Whether the call is plainly one of those that it describes, as `allow` demands.
    pub fn describes(&self, call: &Call<'_>) -> bool {
        self.names(call.skill, call.function)
            && self.conditions.iter().all(|condition| condition.is_met_for_allow(call))
    }

    /// Whether the call might be one of those that it describes, which is enough for `deny`.
    pub fn may_describe(&self, call: &Call<'_>) -> bool {
        self.names(call.skill, call.function)
            && self.conditions.iter().all(|condition| condition.is_met_for_deny(call))
    }

    /// The literal that it demands of `parameter` as a whole.
    pub fn literal_for(&self, parameter: &str) -> Option<&Value<'static>> {
        let own =
            self.conditions.iter().find(|it| it.parameter == parameter && it.fields.is_empty());
        if let Test::Equals(value) = &own?.test { Some(value) } else { None }
    }

    /// Whether it matches every call of the functions that it names.
    pub fn is_unconditional(&self) -> bool {
        self.conditions.iter().all(|condition| condition.test == Test::Any)
    }

    /// Whether, as a `deny`, this pattern blocks every call that `allow` permits.
    pub fn covers(&self, allow: &Pattern) -> bool {
        let is_implied = |denied: &Condition| {
            let same_place = |allowed: &&Condition| {
                (&allowed.parameter, &allowed.fields) == (&denied.parameter, &denied.fields)
            };
            denied.test == Test::Any
                || allow
                    .conditions
                    .iter()
                    .filter(same_place)
                    .any(|allowed| denied.test.covers(&allowed.test))
        };
        (self.function.is_none() || self.function == allow.function)
            && self.skill == allow.skill
            && self.conditions.iter().all(is_implied)
    }
}
