//! The one function that decides on a tool call.

use ordermap::OrderSet;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::{Condition, Constraint, Disk, Pattern, Value};

pub type Skills = OrderSet<SmolStr, FxBuildHasher>;

/// What one task lets an agent call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// The skills of `uses`, with groups expanded.
    pub skills: Skills,
    /// These have no conditions.
    pub forbids: Vec<Pattern>,
    /// `None` when the task has no `allow` block. An empty one permits nothing.
    pub allow: Option<Vec<Pattern>>,
    pub deny: Vec<Pattern>,
    /// The skill and function of each call in a step, sorted. `None` for a task without steps.
    pub performed: Option<Vec<(SmolStr, SmolStr)>>,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub skill: &'a str,
    pub function: &'a str,
    pub arguments: &'a [Argument<'a>],
    /// Without one, paths are judged by their spelling alone.
    pub disk: Option<&'a dyn Disk>,
}

#[derive(Clone, Debug)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub value: Value<'a>,
    /// Those of its parameter.
    pub constraints: &'a [Constraint],
}

impl<'a> Call<'a> {
    pub(crate) fn argument(&self, name: &str) -> Option<&'a Value<'a>> {
        self.arguments.iter().find(|argument| argument.name == name).map(|argument| &argument.value)
    }
}

/// Why a call may not be made, with the rule that says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal<'a> {
    Forbidden(&'a Pattern),
    SkillNotUsed,
    /// There is an `allow` block, and none of its patterns names the function.
    NotListed,
    /// There is no `allow` block, and no step performs the function.
    NotPerformed,
    Invalid {
        argument: &'a str,
        constraint: &'a Constraint,
    },
    Denied(&'a Pattern),
    /// With the first pattern that names the function, and its first condition that fails.
    NotAllowed(&'a Pattern, &'a Condition),
}

impl Policy {
    /// Whether the agent is shown the function at all. A task is closed by default.
    pub fn exposes(&self, skill: &str, function: &str) -> Result<(), Refusal<'_>> {
        let names = |pattern: &&Pattern| pattern.names(skill, function);
        if let Some(pattern) = self.forbids.iter().find(names) {
            return Err(Refusal::Forbidden(pattern));
        }
        if !self.skills.contains(skill) {
            return Err(Refusal::SkillNotUsed);
        }
        if let Some(pattern) = self.deny.iter().filter(names).find(|it| it.is_unconditional()) {
            return Err(Refusal::Denied(pattern));
        }
        match (&self.allow, &self.performed) {
            (Some(allow), _) if !allow.iter().any(|pattern| names(&pattern)) => {
                Err(Refusal::NotListed)
            }
            (None, Some(calls))
                if calls
                    .binary_search_by_key(&(skill, function), |call| (&call.0, &call.1))
                    .is_err() =>
            {
                Err(Refusal::NotPerformed)
            }
            _ => Ok(()),
        }
    }

    /// A permitted call comes with the `allow` pattern that let it through, if there is a block.
    pub fn decide<'a>(&'a self, call: &Call<'a>) -> Result<Option<&'a Pattern>, Refusal<'a>> {
        self.exposes(call.skill, call.function)?;
        for argument in call.arguments {
            if let Some(constraint) =
                argument.constraints.iter().find(|it| !it.admits(&argument.value))
            {
                return Err(Refusal::Invalid { argument: argument.name, constraint });
            }
        }
        let names = |pattern: &&Pattern| pattern.names(call.skill, call.function);
        if let Some(pattern) = self.deny.iter().find(|pattern| pattern.may_describe(call)) {
            return Err(Refusal::Denied(pattern));
        }
        let mut refusal = None;
        for pattern in self.allow.iter().flatten().filter(names) {
            match pattern.conditions.iter().find(|it| !it.is_met_for_allow(call)) {
                Some(unmet) => refusal = refusal.or(Some(Refusal::NotAllowed(pattern, unmet))),
                None => return Ok(Some(pattern)),
            }
        }
        refusal.map_or(Ok(None), Err)
    }
}
