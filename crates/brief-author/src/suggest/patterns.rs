//! The tightest patterns that describe some calls of one function.

use std::collections::HashSet;

use brief_policy::{Argument, Call, Condition, Glob, Pattern, Slashes, Test, Value};
use brief_syntax::{TextRange, is_name, quote};
use indexmap::{IndexMap, IndexSet};
use smol_str::SmolStr;

/// No one would read more, and a value that varied so much will vary again.
const MAX_PATTERNS: usize = 16;
/// Longer text is prose, which no later call repeats.
const MAX_LITERAL_CHARS: usize = 200;

/// A parameter, and the way into its record.
type Place = Vec<SmolStr>;
/// The values that one call has at each place. A list gives several.
type Leaves<'a> = IndexMap<Place, Vec<&'a Value<'a>>>;

/// Patterns for `calls` that stay within `bound`, which describes them all and names their function.
pub(super) fn tightest(bound: &Pattern, calls: &[&[Argument<'_>]]) -> Vec<Pattern> {
    let leaves: Vec<Leaves<'_>> = calls.iter().map(|call| leaves_of(call)).collect();
    let pins = |(call, leaves): (&&[Argument<'_>], &Leaves<'_>)| -> IndexMap<Place, String> {
        let pin = |(place, values): (&Place, &Vec<&Value<'_>>)| {
            Some((place.clone(), pin(bound, place, values, &[call])?))
        };
        leaves.iter().filter_map(pin).collect()
    };
    let mut rows: Vec<IndexMap<Place, String>> = calls.iter().zip(&leaves).map(pins).collect();
    loop {
        let distinct: IndexSet<Vec<(&Place, &String)>> = rows.iter().map(sorted).collect();
        if distinct.len() <= MAX_PATTERNS {
            return without_subsumed(bound, &distinct);
        }
        // The place with the most values gets one test for them all, or none.
        let mut variety: IndexMap<&Place, HashSet<Option<&String>>> = IndexMap::new();
        for place in rows.iter().flat_map(IndexMap::keys) {
            variety.entry(place).or_insert_with(|| rows.iter().map(|row| row.get(place)).collect());
        }
        let Some((place, _)) = variety.into_iter().max_by_key(|(_, values)| values.len()) else {
            return vec![bound.clone()];
        };
        let place = place.clone();
        let values = leaves.iter().filter_map(|it| it.get(&place)).flatten().copied();
        let shared = pin(bound, &place, &values.collect::<Vec<_>>(), calls);
        for row in &mut rows {
            match &shared {
                Some(shared) => row.insert(place.clone(), shared.clone()),
                None => row.shift_remove(&place),
            };
        }
    }
}

fn sorted(row: &IndexMap<Place, String>) -> Vec<(&Place, &String)> {
    let mut pins: Vec<_> = row.iter().collect();
    pins.sort_unstable();
    pins
}

/// A call whose value is not known needs a looser pattern, which may cover others too.
fn without_subsumed(bound: &Pattern, rows: &IndexSet<Vec<(&Place, &String)>>) -> Vec<Pattern> {
    let is_needed = |row: &&Vec<_>| {
        !rows.iter().any(|other| other != *row && other.iter().all(|pin| row.contains(pin)))
    };
    let pattern = |row: &Vec<(&Place, &String)>| {
        let mut pattern = bound.clone();
        for condition in row.iter().filter_map(|(place, json)| condition(place, json)) {
            match pattern.conditions.iter_mut().find(|it| is_at(it, &condition)) {
                Some(looser) => *looser = condition,
                None => pattern.conditions.push(condition),
            }
        }
        pattern
    };
    rows.iter().filter(is_needed).map(pattern).collect()
}

fn is_at(condition: &Condition, other: &Condition) -> bool {
    (&condition.parameter, &condition.fields) == (&other.parameter, &other.fields)
}

fn leaves_of<'a>(call: &'a [Argument<'a>]) -> Leaves<'a> {
    fn add<'a>(leaves: &mut Leaves<'a>, place: Place, value: &'a Value<'a>) {
        match value {
            Value::List(items) => items.iter().for_each(|item| add(leaves, place.clone(), item)),
            Value::Record(fields) => {
                for (name, field) in fields.iter().filter(|(name, _)| is_name(name)) {
                    add(leaves, [&place[..], &[name.as_ref().into()]].concat(), field);
                }
            }
            _ => leaves.entry(place).or_default().push(value),
        }
    }
    let mut leaves = Leaves::new();
    call.iter().for_each(|it| add(&mut leaves, vec![it.name.into()], &it.value));
    leaves
}

fn condition(place: &Place, json: &str) -> Option<Condition> {
    let (parameter, fields) = place.split_first()?;
    let test = Test::new(serde_json::from_str(json).ok()?).ok()?;
    Some(Condition { parameter: parameter.clone(), fields: fields.into(), test })
}

/// A literal or a glob for `values`, as JSON, if `calls` all pass it and it is within `bound`.
fn pin(
    bound: &Pattern,
    place: &Place,
    values: &[&Value<'_>],
    calls: &[&[Argument<'_>]],
) -> Option<String> {
    let is_one = values.iter().all(|value| value.same_as(values[0]));
    let value = if is_one { literal(values.first()?)? } else { Value::Text(glob(values)?.into()) };
    let json = serde_json::to_string(&value).ok()?;
    let condition = condition(place, &json)?;
    let is_within = |outer: &Condition| match (&outer.test, &condition.test) {
        (Test::Any, _) | (Test::Glob { .. }, Test::Equals(_)) => true,
        (Test::Glob { glob, .. }, Test::Glob { glob: inner, .. }) => {
            is_one || glob.covers(inner, Slashes::Stop)
        }
        _ => false,
    };
    let is_within = bound.conditions.iter().filter(|it| is_at(it, &condition)).all(is_within);
    let pattern = Pattern { conditions: vec![condition], ..whole("", "") };
    let passes = |arguments: &&[Argument<'_>]| {
        pattern.describes(&Call { skill: "", function: "", arguments, disk: None })
    };
    (is_within && calls.iter().all(passes)).then_some(json)
}

/// `None` for what the language cannot write.
fn literal(value: &Value<'_>) -> Option<Value<'static>> {
    match value {
        Value::Text(text) if is_plain(text) => Some(Value::Text(escape(text).into())),
        Value::Bool(_) | Value::Int(_) => Some(value.clone().into_owned()),
        Value::Float(_) if value.to_string().contains('.') => Some(value.clone().into_owned()),
        _ => None,
    }
}

fn is_plain(text: &str) -> bool {
    !text.contains(char::is_control) && text.chars().count() <= MAX_LITERAL_CHARS
}

/// A class of one character matches only that.
fn escape(text: &str) -> String {
    let escaped =
        |char: &str| if Glob::has_wildcards(char) { format!("[{char}]") } else { char.into() };
    text.split_inclusive(|_| true).map(escaped).collect()
}

/// The folder or the mail domain that the values share.
fn glob(values: &[&Value<'_>]) -> Option<String> {
    let text = |value: &&Value<'_>| match value {
        Value::Text(text) => Some(text.to_string()),
        _ => None,
    };
    let texts: Vec<String> = values.iter().map(text).collect::<Option<_>>()?;
    let first = texts.first().filter(|it| is_plain(it))?;
    let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    let is_named = |folder: &str| {
        !folder.trim_matches(['/', '.']).is_empty() && !folder.trim_end_matches('/').ends_with(':')
    };
    match folders.find(|folder| texts.iter().all(|it| it.starts_with(folder))) {
        Some(folder) if is_named(folder) => {
            let is_flat = texts.iter().all(|it| !it[folder.len()..].contains('/'));
            Some(escape(folder) + if is_flat { "*" } else { "**" })
        }
        _ => {
            let domain = &first[first.rfind('@')?..];
            texts.iter().all(|it| it.ends_with(domain)).then(|| format!("*{}", escape(domain)))
        }
    }
}

/// Every call of a function.
pub(super) fn whole(skill: &str, function: &str) -> Pattern {
    let (skill, function) = (skill.into(), Some(function.into()));
    Pattern { skill, function, conditions: Vec::new(), range: TextRange::default() }
}

pub(super) fn source(pattern: &Pattern) -> String {
    let condition = |Condition { parameter, fields, test }: &Condition| {
        let place: Vec<&str> = [parameter].into_iter().chain(fields).map(SmolStr::as_str).collect();
        let value = match test {
            Test::Any => "*".into(),
            Test::Glob { source, .. } => quote(source),
            Test::Equals(Value::Text(text)) => quote(text),
            Test::Equals(scalar) => scalar.to_string(),
        };
        format!("{} = {value}", place.join("."))
    };
    let name = format!("{}.{}", pattern.skill, pattern.function.as_deref().unwrap_or("*"));
    match pattern.conditions.iter().map(condition).collect::<Vec<_>>().join(", ") {
        conditions if conditions.is_empty() => name,
        conditions => format!("{name}({conditions})"),
    }
}
