//! Looks for calls that one gate permits and another refuses.

use brief_analysis::runtime::Gate;
use brief_analysis::semantic::{Body, Function, Shape, Type};
use brief_policy::{Condition, Fields, Pattern, Value};
use smol_str::SmolStr;

use super::examples::{element_of, field_type, fitting, of_any_type, of_constraint, of_test, put};
use super::{allowed_by, naming, ways};

/// For each `allow` pattern.
const MAX_TRIES: usize = 3_000;
const MAX_VALUES: usize = 40;
const MAX_PLACES: usize = 64;
/// For each function.
const MAX_FOUND: usize = 8;
const MAX_PATTERNS: usize = 32;

/// A parameter or a field in one, and what may be put there. `None` leaves it out.
struct Place {
    path: Vec<SmolStr>,
    values: Vec<Option<Value<'static>>>,
}

struct Search<'a> {
    gate: &'a Gate,
    base: Option<&'a Gate>,
    skill: &'a str,
    name: &'a str,
    function: &'a Function,
}

/// The arguments of each call as JSON, and why `base` refuses it: one for each new pattern, and one for each other rule.
pub(super) fn calls(
    gate: &Gate,
    base: Option<&Gate>,
    skill: &str,
    name: &str,
) -> Vec<(String, String)> {
    let Ok(function) = gate.exposes(skill, name) else { return Vec::new() };
    let search = Search { gate, base, skill, name, function };
    let exposing = base.filter(|it| it.exposes(skill, name).is_ok());
    let was_allowed = exposing.map(|base| allowed_by(base, skill, name));
    let is_new = |it| was_allowed.as_ref().is_none_or(|was_allowed| !was_allowed(it));
    let mut patterns: Vec<(bool, Option<&Pattern>)> =
        ways(gate, skill, name).into_iter().map(|it| (is_new(it), it)).collect();
    patterns.sort_by_key(|it| !it.0);
    let (places, mut found) = (search.places(), Vec::<(String, String)>::new());
    for (is_new, pattern) in patterns.into_iter().take(MAX_PATTERNS) {
        let (start, earlier, mut tries) = (search.start(pattern), found.len(), 0);
        let mut visit = |arguments: &Fields<'static>| {
            tries += 1;
            let known = &found[if is_new { earlier } else { 0 }..];
            if let Some(reason) = search
                .refusal(arguments, pattern)
                .filter(|reason| known.iter().all(|it| it.1 != *reason))
            {
                found.push((
                    serde_json::to_string(&Value::Record(arguments.clone())).unwrap_or_default(),
                    reason,
                ));
            }
            tries < MAX_TRIES
                && found.len() < MAX_FOUND
                && (exposing.is_some() || found.len() == earlier)
        };
        // The fewer the arguments that differ from the plainest call, the better the example.
        let _ = (0..=3).all(|count| search.vary(&start, &places, count, &mut visit));
        if found.len() >= MAX_FOUND {
            break;
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|it| seen.insert(it.0.clone()));
    found
}

fn path_of(condition: &Condition) -> Vec<SmolStr> {
    [&condition.parameter].into_iter().chain(&condition.fields).cloned().collect()
}

impl Search<'_> {
    /// Why `base` refuses a call that `gate` permits, by way of `pattern`.
    fn refusal(&self, arguments: &Fields<'_>, pattern: Option<&Pattern>) -> Option<String> {
        let Search { gate, base, skill, name, .. } = *self;
        let given = brief_analysis::runtime::arguments_of(arguments);
        let call = brief_policy::Call { skill, function: name, arguments: &given, disk: None };
        let is_permitted = pattern.is_none_or(|it| it.describes(&call))
            && gate.judge(skill, name, arguments, None, None).is_ok();
        if !is_permitted {
            return None;
        }
        let Some(base) = base else { return Some("there is no such task".into()) };
        let refused = base.judge(skill, name, arguments, None, None).err()?;
        // A gate speaks for a contract that checks, which the old one need not do.
        Some(match base.scope.skills.get(skill) {
            _ if refused.rule != "interface" => refused.reason,
            None => format!("`{skill}` is not imported"),
            Some(found) if found.functions.is_none() => {
                format!("`{skill}` has no interface, or an empty one")
            }
            Some(_) => refused.reason,
        })
    }

    fn put(
        &self,
        arguments: &mut Fields<'static>,
        path: &[SmolStr],
        value: Option<&Value<'static>>,
    ) {
        put(
            &self.gate.scope,
            arguments,
            self.function.parameters.get(&path[0]).unwrap_or(&Type::Unknown),
            path,
            value,
        );
    }

    /// The plainest call that `pattern` describes.
    fn start(&self, pattern: Option<&Pattern>) -> Fields<'static> {
        let required = self.function.parameters.iter().filter(|it| !it.1.is_optional());
        let mut arguments = required
            .map(|(name, ty)| (name.to_string().into(), fitting(&self.gate.scope, ty, 0)))
            .collect();
        for condition in pattern.iter().flat_map(|it| &it.conditions) {
            if let Some(value) = of_test(&condition.test).first() {
                self.put(&mut arguments, &path_of(condition), Some(value));
            }
        }
        arguments
    }

    /// Gives `visit` each call that differs from `start` in `count` of the places, until it returns `false`.
    fn vary(
        &self,
        start: &Fields<'static>,
        places: &[Place],
        count: usize,
        visit: &mut dyn FnMut(&Fields<'static>) -> bool,
    ) -> bool {
        if count == 0 {
            return visit(start);
        }
        places.iter().enumerate().all(|(at, place)| {
            place.values.iter().all(|value| {
                let mut arguments = start.clone();
                self.put(&mut arguments, &place.path, value.as_ref());
                arguments == *start || self.vary(&arguments, &places[at + 1..], count - 1, visit)
            })
        })
    }

    /// All that a rule of either gate looks at.
    fn places(&self) -> Vec<Place> {
        let Search { gate, base, skill, name, .. } = *self;
        let mut places: Vec<Place> = Vec::new();
        let mut offer = |path: Vec<SmolStr>, values: Vec<Option<Value<'static>>>| {
            let at = places.iter().position(|it| it.path == path).unwrap_or(places.len());
            if at == MAX_PLACES {
                return;
            } else if at == places.len() {
                places.push(Place { path, values: Vec::new() });
            }
            for value in values {
                if !places[at].values.contains(&value) {
                    places[at].values.push(value);
                }
            }
        };
        let gates = || base.into_iter().chain([gate]);
        let denials = gates().flat_map(|it| naming(&it.policy.deny, skill, name).take(MAX_VALUES));
        let allowances = gates().flat_map(|it| {
            it.policy.allow.iter().flat_map(|all| naming(all, skill, name).take(MAX_VALUES / 8))
        });
        for condition in denials.chain(allowances).flat_map(|it| &it.conditions) {
            offer(path_of(condition), of_test(&condition.test).into_iter().map(Some).collect());
        }
        for side in gates() {
            let Ok(function) = side.exposes(skill, name) else { continue };
            let mut pending: Vec<_> = function
                .parameters
                .iter()
                .rev()
                .map(|(name, ty)| (vec![name.clone()], ty.clone()))
                .collect();
            for _ in 0..MAX_PLACES {
                let Some((path, ty)) = pending.pop() else { break };
                let (scope, element) = (&side.scope, element_of(&side.scope, &ty));
                let edges = [&ty, &element]
                    .into_iter()
                    .flat_map(|it| scope.constraints_of(it))
                    .flat_map(of_constraint)
                    .take(MAX_VALUES);
                let values = [fitting(scope, &ty, 0)].into_iter().chain(edges).chain(of_any_type());
                offer(path.clone(), values.map(Some).chain([None]).collect());
                if let Shape::Defined(_, Body::Struct(fields)) = scope.present_shape(&element) {
                    let inside = fields.keys().map(|name| {
                        (
                            [&path[..], std::slice::from_ref(name)].concat(),
                            field_type(scope, &ty, name),
                        )
                    });
                    pending.splice(..0, inside.filter(|it| it.0.len() <= 3));
                }
            }
        }
        // A value that its own parameter's type refuses would only use up the tries.
        let start = self.start(None);
        for place in &mut places {
            let ty = self.function.parameters.get(&place.path[0]);
            place.values.retain(|value| {
                let mut arguments = start.clone();
                self.put(&mut arguments, &place.path, value.as_ref());
                let given = arguments.iter().find(|it| it.0 == place.path[0].as_str());
                ty.is_some_and(|ty| {
                    given.map_or(ty.is_optional(), |it| {
                        gate.scope.admit("", &it.1, ty, &mut Vec::new()).is_ok()
                    })
                })
            });
        }
        places
    }
}
