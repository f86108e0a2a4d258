//! One task, compiled for whatever stands between an agent and its tools.

use std::collections::BTreeSet;
use std::sync::Arc;

use brief_db::{Db, File};
use brief_policy::{Argument, Call, Condition, Disk, Fields, Policy, Refusal, Value};
use brief_syntax::ast;
use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use super::needs::needs_of;
use super::once::{Budget, Budgets, budgets};
use super::sources::Sources;
use super::{Claim, Need, Refused};
use crate::language::pieces::{parse_piece, pieces_of};
use crate::language::report::check_piece;
use crate::language::scope::{Scope, Skill, scope_of};
use crate::language::types::{Function, Linearity};
use crate::wording::closest;

/// It owns all that it needs, so it may outlive the database.
pub struct Gate {
    /// Empty for the gate of a file's imports.
    pub task: SmolStr,
    pub needs: Vec<Need>,
    pub scope: Arc<Scope>,
    pub policy: Policy,
    /// Where the ranges of `policy` count from.
    pub(super) offset: TextSize,
    pub(super) name_range: TextRange,
    pub(super) allow_range: Option<TextRange>,
    budgets: Budgets,
    pub(super) sources: Arc<Sources>,
}

/// What a tool's own schema says of one call.
pub trait ServerSchema {
    fn admit(&self) -> Result<(), String>;

    /// What the server takes for a parameter, or a field inside it, that is left out.
    fn default_at(&self, parameter: &str, fields: &[SmolStr]) -> Option<Value<'static>>;
}

#[derive(Debug)]
pub struct Permit {
    /// The `allow` pattern that let the call through.
    pub(super) pattern: Option<TextRange>,
    /// What verifiers must still confirm.
    pub claims: Vec<Claim>,
}

impl Gate {
    /// Admits every valid call of an import. For a contract that has tests and no task.
    pub fn of_imports(db: &dyn Db, file: File) -> Gate {
        let scope = Arc::new(scope_of(db, file).clone());
        Gate {
            task: SmolStr::default(),
            needs: Vec::new(),
            policy: Policy { skills: scope.skills.keys().cloned().collect(), ..Policy::default() },
            offset: 0.into(),
            name_range: TextRange::default(),
            allow_range: None,
            budgets: Budgets::new(),
            sources: Arc::new(Sources::new(db, file)),
            scope,
        }
    }

    /// One for each task. That of a task with a syntax error admits nothing.
    pub fn of_tasks(db: &dyn Db, file: File) -> Vec<Gate> {
        let Gate { scope, sources, .. } = Gate::of_imports(db, file);
        let mut gates = Vec::new();
        for placed in pieces_of(db, file) {
            let root = parse_piece(db, placed.piece).root_at(placed.offset);
            let nodes = root.all::<ast::Task<'_>>().filter(|node| node.name().is_some());
            let tasks = check_piece(db, placed.piece).tasks.iter().zip(nodes);
            gates.extend(tasks.map(|(task, node)| Gate {
                task: task.name.clone(),
                needs: needs_of(node),
                scope: scope.clone(),
                policy: task.policy.clone(),
                offset: placed.offset,
                name_range: task.name_range + placed.offset,
                allow_range: node.first::<ast::Allow<'_>>().map(|it| it.keyword_range()),
                budgets: budgets(node),
                sources: sources.clone(),
            }));
        }
        gates
    }

    /// Each function of each import, with its skill, whether or not it is exposed.
    pub fn functions(&self) -> impl Iterator<Item = (&SmolStr, &SmolStr, &Function)> {
        self.scope.skills.iter().flat_map(functions_of)
    }

    pub fn exposed(&self) -> impl Iterator<Item = (&SmolStr, &SmolStr, &Function)> {
        let skills = &self.scope.skills;
        let used: BTreeSet<usize> =
            self.policy.skills.iter().filter_map(|name| skills.get_index_of(name)).collect();
        (used.into_iter().filter_map(|at| skills.get_index(at)).flat_map(functions_of))
            .filter(|(skill, name, _)| self.policy.exposes(skill, name).is_ok())
    }

    /// The signature of a function that the agent is shown.
    pub fn exposes(&self, skill: &str, name: &str) -> Result<&Function, Refused> {
        let function = self.scope.skills.get(skill).and_then(|found| found.function(name));
        match (self.policy.exposes(skill, name), function) {
            (Ok(()), Some(function)) => Ok(function),
            (Err(refusal @ (Refusal::Forbidden(_) | Refusal::SkillNotUsed)), _)
            | (Err(refusal), Some(_)) => {
                Err(self
                    .explain(refusal, &Call { skill, function: name, arguments: &[], disk: None }))
            }
            (_, None) => {
                let meant =
                    self.scope.skills.get(skill).and_then(|it| closest(name, it.function_names()));
                let hint =
                    meant.map(|meant| format!(", though it has `{meant}`")).unwrap_or_default();
                Err(self.refuse(
                    "interface",
                    None,
                    &format!("the interface has no such function{hint}"),
                ))
            }
        }
    }

    /// Respells the arguments that a server would name otherwise than the interface, without asking the server.
    pub fn with_interface_names<'a>(
        &self,
        skill: &str,
        name: &str,
        given: Fields<'a>,
    ) -> Result<Fields<'a>, Refused> {
        let parameters = &self.exposes(skill, name)?.parameters;
        let guess = |key: &str| {
            super::names::guesses(key).into_iter().find(|it| parameters.contains_key(it.as_str()))
        };
        Ok(given.into_iter().map(|(key, it)| (guess(&key).map_or(key, Into::into), it)).collect())
    }

    /// Decides on a call, all but its `@once`.
    pub fn judge(
        &self,
        skill: &str,
        name: &str,
        given: &Fields<'_>,
        disk: Option<&dyn Disk>,
        server: Option<&dyn ServerSchema>,
    ) -> Result<Permit, Refused> {
        let parameters = &self.exposes(skill, name)?.parameters;
        let invalid = |problem: String| {
            let place = self.sources.signatures.get(skill).and_then(|places| places.get(name));
            self.refuse("arguments", None, &format!("{problem} ({})", place.map_or("", |it| it)))
        };
        Scope::admit_names(given, parameters).map_err(invalid)?;
        let mut claims = Vec::new();
        for (parameter, value) in given {
            let claimed = claims.len();
            let ty = &parameters[&**parameter];
            self.scope.admit(parameter, value, ty, &mut claims).map_err(invalid)?;
            claims[claimed..].iter_mut().for_each(|claim| claim.place(skill, name, parameter));
        }
        server
            .map_or(Ok(()), |it| it.admit())
            .map_err(|problem| self.refuse("arguments", None, &problem))?;
        let call = Call { skill, function: name, arguments: &arguments_of(given), disk };
        let pattern = self.policy.decide(&call).map_err(|refusal| self.explain(refusal, &call))?;
        let pattern = pattern.map(|pattern| pattern.range + self.offset);
        // To leave out an argument must not be a way round `deny`.
        let denials = self.policy.deny.iter().filter(|it| it.names(skill, name));
        for (denied, server) in denials.filter_map(|denied| Some((denied, server?))) {
            let mut filled = Value::Record(
                given.iter().map(|(key, it)| (key.as_ref().into(), it.borrowed())).collect(),
            );
            let mut has_changed = false;
            for condition in &denied.conditions {
                has_changed |= fill_default(&mut filled, condition, 0, server);
            }
            if let (Value::Record(filled), true) = (&filled, has_changed)
                && denied.may_describe(&Call { arguments: &arguments_of(filled), ..call })
            {
                let reason =
                    format!("with the server's defaults it matches {}", self.quote(denied, "deny"));
                return Err(self.refuse("deny", Some(denied.range + self.offset), &reason));
            }
        }
        Ok(Permit { pattern, claims })
    }

    /// `None` for a function that may be called any number of times.
    pub fn budget(&self, skill: &str, function: &str) -> Option<Budget> {
        let declared = self.scope.skills.get(skill)?.function(function)?.result.linearity();
        let counted = self.budgets.get(&(skill.into(), function.into())).copied();
        let budget = counted.unwrap_or(Budget { calls: 1, range: None });
        (budget.range.is_some() || declared == Some(Linearity::Once)).then_some(budget)
    }
}

fn functions_of<'a>(
    (name, skill): (&'a SmolStr, &'a Skill),
) -> impl Iterator<Item = (&'a SmolStr, &'a SmolStr, &'a Function)> {
    let functions = skill.functions.iter().flat_map(|functions| functions.iter());
    functions.map(move |(function, signature)| (name, function, signature))
}

/// Their constraints have been judged with their types.
pub fn arguments_of<'a>(given: &'a Fields<'_>) -> Vec<Argument<'a>> {
    given
        .iter()
        .map(|(name, value)| Argument { name, value: value.borrowed(), constraints: &[] })
        .collect()
}

/// Puts in the defaults on the way to what `condition` tests, of which `holder` is `depth` steps
/// along. Returns whether there were any.
fn fill_default(
    holder: &mut Value<'_>,
    condition: &Condition,
    depth: usize,
    server: &dyn ServerSchema,
) -> bool {
    let Some(name) = [&condition.parameter].into_iter().chain(&condition.fields).nth(depth) else {
        return false;
    };
    match holder {
        Value::List(items) => {
            items
                .iter_mut()
                .filter_map(|it| fill_default(it, condition, depth, server).then_some(()))
                .count()
                > 0
        }
        Value::Record(fields) => {
            let at = fields.iter().position(|(key, _)| key == name.as_str()).unwrap_or_else(|| {
                fields.push((name.to_string().into(), Value::Null));
                fields.len() - 1
            });
            let (value, mut is_default) = (&mut fields[at].1, false);
            if *value == Value::Null {
                let default = server.default_at(&condition.parameter, &condition.fields[..depth]);
                is_default = default.is_some();
                *value =
                    default.filter(|it| *it != Value::Null).unwrap_or(Value::Record(Vec::new()));
            }
            fill_default(value, condition, depth + 1, server) || is_default
        }
        _ => false,
    }
}
