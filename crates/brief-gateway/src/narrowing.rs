//! A tool as the agent is shown it: the server's own definition, with a schema that says what the
//! contract demands too.

use std::cmp::Ordering;

use brief_analysis::runtime::Gate;
use brief_analysis::semantic::Function;
use brief_mcp::{Object, field, raw};
use brief_policy::{Constraint, Value};
use serde_json::json;

use crate::binding::{Binding, json_type};
use crate::schema::is_composite;

pub(crate) fn narrow(
    gate: &Gate,
    skill: &str,
    name: &str,
    function: &Function,
    binding: &Binding,
) -> Object {
    let mut schema: Object = field(&binding.tool.definition, "inputSchema").unwrap_or_default();
    let stated: Object = field(&schema, "properties").unwrap_or_default();
    let mut required: Vec<String> = field(&schema, "required").unwrap_or_default();
    let is_declared =
        |wire: &str| function.parameters.keys().any(|name| binding.wire_name(name) == wire);
    let mut properties: Object = stated.into_iter().filter(|(wire, _)| is_declared(wire)).collect();
    for (parameter, ty) in &function.parameters {
        let wire = binding.wire_name(parameter);
        let kind = json_type(&gate.scope, ty);
        let unstated = || raw(&kind.map_or(json!({}), |kind| json!({ "type": kind })));
        let property = properties.entry(wire.into()).or_insert_with(unstated);
        if let Ok(mut keywords) = serde_json::from_str::<Object>(property.get()) {
            let pinned = pinned_values(gate, skill, name, parameter).map(Constraint::OneOf);
            if !ty.is_optional() && !required.iter().any(|it| it == wire) {
                required.push(wire.into());
            }
            ty.constraints().iter().chain(&pinned).for_each(|it| tighten(&mut keywords, it, kind));
            *property = raw(&keywords);
        }
    }
    schema.entry("type".into()).or_insert_with(|| raw("object"));
    schema.insert("properties".into(), raw(&properties));
    if !required.is_empty() {
        schema.insert("required".into(), raw(&required));
    }
    if !is_composite(|key| schema.contains_key(key)) {
        schema.insert("additionalProperties".into(), raw(&false));
    }
    let mut definition = binding.tool.definition.clone();
    definition.insert("inputSchema".into(), raw(&schema));
    definition
}

/// The values that `allow` leaves a parameter, where every pattern gives it a literal.
fn pinned_values(
    gate: &Gate,
    skill: &str,
    function: &str,
    parameter: &str,
) -> Option<Vec<Value<'static>>> {
    let mut values = Vec::new();
    for pattern in gate.policy.allow.as_ref()?.iter().filter(|it| it.names(skill, function)) {
        let value = pattern.literal_for(parameter)?;
        if !values.contains(value) {
            values.push(value.clone());
        }
    }
    Some(values)
}

fn tighten(keywords: &mut Object, constraint: &Constraint, kind: Option<&str>) {
    let mut limit = |key: &str, ours: &Value<'_>, looser: Ordering| {
        let theirs: Option<Value<'_>> = field(keywords, key);
        if theirs.is_none_or(|theirs| theirs.compare(ours) == Some(looser)) {
            keywords.insert(key.into(), raw(ours));
        }
    };
    let is_scalar = matches!(kind, Some("string" | "integer" | "number" | "boolean"));
    match (constraint, kind) {
        (Constraint::NonEmpty, Some("string")) => {
            limit("minLength", &Value::Int(1), Ordering::Less)
        }
        (Constraint::NonEmpty, Some("array")) => limit("minItems", &Value::Int(1), Ordering::Less),
        (Constraint::Range(low, high), _) if is_scalar => {
            limit("minimum", low, Ordering::Less);
            limit("maximum", high, Ordering::Greater);
        }
        (Constraint::OneOf(ours), _) if is_scalar => {
            let mut values: Vec<Value<'_>> =
                field(keywords, "enum").unwrap_or_else(|| ours.clone());
            values.retain(|value| constraint.admits(value));
            keywords.insert("enum".into(), raw(&values));
        }
        // JavaScript has no inline flags, and one pattern that a client cannot read may spoil all.
        (Constraint::Matches(expression), Some("string"))
            if !expression.source().contains("(?") =>
        {
            keywords.entry("pattern".into()).or_insert_with(|| raw(expression.source()));
        }
        _ => {}
    }
}
