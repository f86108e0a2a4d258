//! Values worth trying as arguments: one that fits a type, and those at the edges of the rules.

use brief_analysis::semantic::{Body, Scope, Shape, Type};
use brief_policy::{Constraint, Test, Value};
use smol_str::SmolStr;

/// Of structs within structs.
const MAX_DEPTH: usize = 4;

pub(super) fn text(text: impl Into<String>) -> Value<'static> {
    Value::Text(text.into().into())
}

/// The first of them passes the test, if any does.
pub(super) fn of_test(test: &Test) -> Vec<Value<'static>> {
    match test {
        Test::Any => Vec::new(),
        Test::Equals(Value::Text(exact)) if exact.ends_with('/') => {
            vec![text(&**exact), text(format!("{exact}x"))]
        }
        Test::Equals(exact) => vec![exact.clone()],
        Test::Glob { source, .. } => ["x", "x/y", "1", ""]
            .iter()
            .map(|it| text(brief_policy::Glob::example(source, it)))
            .collect(),
    }
}

pub(super) fn of_constraint(constraint: &Constraint) -> Vec<Value<'static>> {
    let beside = |value: &Value<'_>, step: i64| match *value {
        Value::Int(number) => Value::Int(number.saturating_add(step)),
        Value::Float(number) => Value::Float(number + step as f64 / 2.0),
        _ => Value::Null,
    };
    match constraint {
        Constraint::NonEmpty => vec![text("")],
        Constraint::Range(low, high) => {
            vec![low.clone(), high.clone(), beside(low, -1), beside(high, 1)]
        }
        Constraint::OneOf(values) => values.clone(),
        Constraint::Matches(expression) => expression.examples().into_iter().map(text).collect(),
        Constraint::Verified(_) => Vec::new(),
    }
}

/// One of each type of JSON, and two of those that a pattern can name.
pub(super) fn of_any_type() -> [Value<'static>; 10] {
    use Value::{Bool, Float, Int, List, Null, Record};
    [
        text("x"),
        Int(1),
        Bool(true),
        text("other"),
        Int(2),
        Bool(false),
        Float(0.5),
        List(Vec::new()),
        Record(Vec::new()),
        Null,
    ]
}

/// The plainest value that fits, as far as one is found.
pub(super) fn fitting(scope: &Scope, ty: &Type, depth: usize) -> Value<'static> {
    let own = match scope.present_shape(ty) {
        Shape::Defined(named, Body::Struct(fields)) if depth < MAX_DEPTH => {
            let required = fields.iter().filter(|it| !it.1.is_optional());
            Value::Record(
                required
                    .map(|(name, ty)| {
                        (
                            name.to_string().into(),
                            fitting(scope, &ty.substitute(&named.arguments), depth + 1),
                        )
                    })
                    .collect(),
            )
        }
        Shape::Builtin(Type::List(element)) if depth < MAX_DEPTH => {
            Value::List(vec![fitting(scope, element, depth + 1)])
        }
        Shape::Builtin(Type::Map(parts)) if depth < MAX_DEPTH => {
            Value::Record(vec![("x".into(), fitting(scope, &parts[1], depth + 1))])
        }
        _ => text("x"),
    };
    let edges = scope
        .constraints_of(ty)
        .into_iter()
        .flat_map(of_constraint)
        .map(|it| shaped(scope, ty, it));
    let mut all = [own.clone()].into_iter().chain(edges).chain(of_any_type());
    all.find(|it| scope.admit("", it, ty, &mut Vec::new()).is_ok()).unwrap_or(own)
}

/// A scalar stands for a list of itself, where the type is one.
fn shaped(scope: &Scope, ty: &Type, value: Value<'static>) -> Value<'static> {
    match (scope.present_shape(ty), &value) {
        (_, Value::List(_) | Value::Null) => value,
        (Shape::Builtin(Type::List(_)), _) => Value::List(vec![value]),
        _ => value,
    }
}

/// The type of a field, looking through lists.
pub(super) fn field_type(scope: &Scope, ty: &Type, name: &str) -> Type {
    match scope.present_shape(&element_of(scope, ty)) {
        Shape::Defined(named, Body::Struct(fields)) => {
            fields.get(name).map_or(Type::Unknown, |it| it.substitute(&named.arguments))
        }
        Shape::Builtin(Type::Map(parts)) => parts[1].clone(),
        _ => Type::Unknown,
    }
}

pub(super) fn element_of(scope: &Scope, ty: &Type) -> Type {
    match scope.present_shape(ty) {
        Shape::Builtin(Type::List(element)) => Type::clone(element),
        _ => ty.clone(),
    }
}

/// Puts `leaf` at the end of `path` in the fields of `holder`, or with `None` takes away what is there.
pub(super) fn put(
    scope: &Scope,
    holder: &mut brief_policy::Fields<'static>,
    ty: &Type,
    path: &[SmolStr],
    leaf: Option<&Value<'static>>,
) {
    let Some((name, rest)) = path.split_first() else { return };
    let place = holder.iter().position(|it| it.0 == name.as_str());
    let old = place.map(|at| holder.remove(at).1);
    let new = match rest.first() {
        None => leaf.map(|it| shaped(scope, ty, it.clone())),
        Some(next) => {
            let mut value = old.unwrap_or_else(|| fitting(scope, ty, 0));
            let inner = if let Value::List(items) = &mut value {
                items.first_mut()
            } else {
                Some(&mut value)
            };
            if let Some(inner) = inner {
                let mut fields = if let Value::Record(fields) = inner {
                    std::mem::take(fields)
                } else {
                    Vec::new()
                };
                put(scope, &mut fields, &field_type(scope, ty, next), rest, leaf);
                *inner = Value::Record(fields);
            }
            Some(value)
        }
    };
    if let Some(value) = new {
        holder.insert(place.unwrap_or(holder.len()), (name.to_string().into(), value));
    }
}
