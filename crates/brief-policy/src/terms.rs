//! A policy as it is shown to a person, one function at a time.

use crate::{Pattern, Policy, Refusal};

/// The patterns that decide on the calls of a function that is exposed.
pub struct Terms<'a> {
    /// A call must match one of them. Empty where any arguments will do.
    pub allow: Vec<&'a Pattern>,
    pub deny: Vec<&'a Pattern>,
}

impl Policy {
    pub fn terms(&self, skill: &str, function: &str) -> Result<Terms<'_>, Refusal<'_>> {
        self.exposes(skill, function)?;
        let names = |pattern: &&Pattern| pattern.names(skill, function);
        let mut allow: Vec<&Pattern> = self.allow.iter().flatten().filter(names).collect();
        if allow.iter().any(|pattern| pattern.is_unconditional()) {
            allow.clear();
        }
        Ok(Terms { allow, deny: self.deny.iter().filter(names).collect() })
    }
}

impl Refusal<'_> {
    /// The reason in a few words of Markdown. `quote` gives a pattern as it is written.
    pub fn summary(&self, quote: impl Fn(&Pattern) -> String) -> String {
        match self {
            Refusal::Forbidden(_) => "in `forbids`".into(),
            Refusal::SkillNotUsed => "not in `uses`".into(),
            Refusal::NotListed => "not in `allow`".into(),
            Refusal::NotPerformed => "no step calls it".into(),
            Refusal::Invalid { argument, .. } => format!("`{argument}` breaks its constraint"),
            Refusal::Denied(pattern) => format!("denied by {}", quote(pattern)),
            Refusal::NotAllowed(pattern, _) => format!("outside {}", quote(pattern)),
        }
    }
}
