//! Whether the tests of a file, taken together, try each bound and each listed value.

use brief_policy::{Constraint, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use text_size::{TextRange, TextSize};

use super::annotations::source_of;
use super::contract::Reports;
use super::report::{Promise, TestedCall};
use super::scope::Scope;
use crate::Diagnostic;
use crate::registry::types::{UNTESTED_BOUND, UNTESTED_VALUE};
use crate::wording::list;

#[derive(Default)]
struct Tested<'a> {
    calls: Vec<(TextSize, &'a TestedCall)>,
    promises: Vec<&'a Promise>,
}

pub(super) fn check(
    scope: &Scope,
    text: &str,
    reports: &Reports<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut functions: IndexMap<(&str, &str), Tested<'_>, FxBuildHasher> = IndexMap::default();
    for &(offset, report) in reports {
        for call in &report.tested_calls {
            functions.entry((&call.skill, &call.function)).or_default().calls.push((offset, call));
        }
    }
    for promise in reports.iter().flat_map(|(_, report)| &report.promises) {
        if let Some(tested) =
            functions.get_mut(&(promise.skill.as_str(), promise.function.as_str()))
        {
            tested.promises.push(promise);
        }
    }
    for ((skill, name), tested) in functions {
        let Some(function) = scope.skills.get(skill).and_then(|skill| skill.function(name)) else {
            continue;
        };
        for (index, (parameter, ty)) in function.parameters.iter().enumerate() {
            let promised =
                tested.promises.iter().filter(|it| it.parameter == index).map(|it| &it.constraint);
            let (mut bounds, mut values) = (Vec::new(), Vec::new());
            for constraint in ty.constraints().iter().chain(promised) {
                match constraint {
                    Constraint::Range(low, high) => bounds.extend([low, high]),
                    Constraint::OneOf(listed) => values.extend(listed),
                    _ => {}
                }
            }
            for (rule, wanted) in [(&UNTESTED_BOUND, bounds), (&UNTESTED_VALUE, values)] {
                let missing = untested(&tested, index, wanted);
                if !missing.is_empty() {
                    let (offset, call) = tested.calls[0];
                    let message = format!(
                        "no test passes {} as `{parameter}` to `{skill}.{name}`",
                        list(&missing, "or")
                    );
                    let diagnostic = Diagnostic::new(rule, call.range + offset, message);
                    diagnostics.push(add_calls(diagnostic, text, offset, call, index, &missing));
                }
            }
        }
    }
}

/// As they would be written.
fn untested(tested: &Tested<'_>, parameter: usize, wanted: Vec<&Value<'_>>) -> Vec<String> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let given = tested
        .calls
        .iter()
        .flat_map(|(_, call)| &call.arguments)
        .filter(|(index, ..)| *index == parameter);
    let given = given.flat_map(|(_, value, _)| match value {
        Value::List(items) => &items[..],
        single => std::slice::from_ref(single),
    });
    // `1` and `1.0` are one value.
    let key = |value: &Value<'_>| match value {
        Value::Float(number) => number.to_string(),
        other => other.to_string(),
    };
    let mut seen: FxHashSet<String> = given.map(key).collect();
    wanted.into_iter().filter(|value| seen.insert(key(value))).map(source_of).collect()
}

/// Makes the fix repeat `call` after its statement, once with each missing value.
fn add_calls(
    diagnostic: Diagnostic,
    text: &str,
    offset: TextSize,
    call: &TestedCall,
    parameter: usize,
    missing: &[String],
) -> Diagnostic {
    let Some((_, value, argument)) = call.arguments.iter().find(|(index, ..)| *index == parameter)
    else {
        return diagnostic;
    };
    let (source, statement_end, argument) =
        (call.source.0 + offset, call.source.1 + offset, *argument + offset);
    if statement_end < source.end() {
        return diagnostic;
    }
    let before = &text[TextRange::new(source.start(), argument.start())];
    let after = &text[TextRange::new(argument.end(), source.end())];
    let line = text[..usize::from(source.start())].rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let (open, close) = if matches!(value, Value::List(_)) { ("[", "]") } else { ("", "") };
    let calls =
        missing.iter().map(|value| format!("\n{indent}{before}{open}{value}{close}{after}?;"));
    diagnostic
        .fix(format!("add a call with {}", list(missing, "and one with")))
        .insert(statement_end, calls.collect::<String>())
}
