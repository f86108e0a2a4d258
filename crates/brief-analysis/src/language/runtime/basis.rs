//! Why a call was permitted or refused, in words.

use brief_policy::{Call, Condition, Pattern, Refusal, Test, Value};
use smol_str::SmolStr;
use text_size::TextRange;

use super::{Gate, Permit};

/// The rule that decided on a call.
#[derive(Clone, Debug)]
pub struct Basis {
    /// `forbids`, `uses`, `steps`, `allow`, `deny`, `arguments`, `once` and so on.
    pub rule: &'static str,
    /// Where the contract says so, if it does.
    pub range: Option<TextRange>,
    /// With the file and line. It never quotes an argument's value, so it is fit for a log.
    pub reason: String,
    /// More for the caller, which no log keeps.
    pub detail: Option<String>,
}

impl std::fmt::Display for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.reason)?;
        self.detail.iter().try_for_each(|detail| write!(f, "; {detail}"))
    }
}

pub type Refused = Box<Basis>;

impl Gate {
    /// Why a call was permitted.
    pub fn basis_of(&self, permit: &Permit) -> Basis {
        let (rule, reason) = match (permit.pattern, &self.policy.performed) {
            (Some(range), _) => {
                ("allow", format!("it matches `allow {{ {} }}`", self.source(range)))
            }
            (None, Some(_)) => ("steps", "a step calls it, and the task has no `allow`".into()),
            (None, None) => {
                ("uses", "it is in `uses`, and the task has no `allow` and no steps".into())
            }
        };
        *self.refuse(rule, Some(permit.pattern.unwrap_or(self.name_range)), &reason)
    }

    pub fn refuse(&self, rule: &'static str, range: Option<TextRange>, reason: &str) -> Refused {
        let place =
            range.map(|range| format!(" ({}:{})", self.sources.file_name, self.line_of(range)));
        let reason = format!("{reason}{}", place.unwrap_or_default());
        Box::new(Basis { rule, range, reason, detail: None })
    }

    /// The contract's path from the project's root.
    pub fn file_name(&self) -> &str {
        &self.sources.file_name
    }

    /// Counted from one.
    pub fn line_of(&self, range: TextRange) -> u32 {
        self.sources.lines.line_of(range.start()) + 1
    }

    pub(super) fn explain(&self, refusal: Refusal<'_>, call: &Call<'_>) -> Refused {
        let skill = call.skill;
        let is_by_link =
            call.disk.is_some() && self.policy.decide(&Call { disk: None, ..*call }).is_ok();
        let task = &self.task;
        let place = |pattern: &Pattern| Some(pattern.range + self.offset);
        let whither = if is_by_link { "once its path is resolved, " } else { "" };
        let (rule, range, reason) = match refusal {
            Refusal::Forbidden(it) => {
                ("forbids", place(it), format!("it is named by {}", self.quote(it, "forbids")))
            }
            Refusal::Denied(it) => {
                ("deny", place(it), format!("{whither}it matches {}", self.quote(it, "deny")))
            }
            Refusal::NotAllowed(it, unmet) => {
                let path = [&unmet.parameter].into_iter().chain(&unmet.fields).map(SmolStr::as_str);
                let path = path.collect::<Vec<_>>().join(".");
                let rivals = self.policy.allow.iter().flatten().filter(|other| {
                    other.skill == it.skill
                        && (other.function.is_none()
                            || it.function.is_none()
                            || other.function == it.function)
                });
                let others = if rivals.count() > 1 { ", and no other pattern matches" } else { "" };
                (
                    "allow",
                    place(it),
                    format!("{whither}`{path}` does not match {}{others}", self.quote(it, "allow")),
                )
            }
            Refusal::NotListed => {
                ("allow", self.allow_range, format!("the `allow` of `{task}` does not list it"))
            }
            Refusal::SkillNotUsed => (
                "uses",
                Some(self.name_range),
                format!("`{}` is not in the `uses` of `{task}`", crate::clip(skill)),
            ),
            Refusal::NotPerformed => (
                "steps",
                Some(self.name_range),
                format!("no step of `{task}` calls it, and there is no `allow`"),
            ),
            Refusal::Invalid { argument, constraint } => {
                ("arguments", None, format!("`{argument}` breaks `{constraint}`"))
            }
        };
        let is_absolute =
            matches!(refusal, Refusal::NotAllowed(_, unmet) if is_spelt_from_the_root(call, unmet));
        let detail =
            is_absolute.then(|| "write the path as the pattern does, and not from the root".into());
        Box::new(Basis { detail, ..*self.refuse(rule, range, &reason) })
    }

    pub(super) fn quote(&self, pattern: &Pattern, block: &str) -> String {
        format!("`{block} {{ {} }}`", self.written(pattern))
    }

    /// A pattern of its policy as the contract spells it, on one line.
    pub fn written(&self, pattern: &Pattern) -> String {
        self.source(pattern.range + self.offset)
    }

    fn source(&self, range: TextRange) -> String {
        brief_syntax::on_one_line(&self.sources.text[range])
    }
}

/// Servers show absolute paths, so agents often send them where a pattern has a relative one.
fn is_spelt_from_the_root(call: &Call<'_>, unmet: &Condition) -> bool {
    let is_absolute = |text: &str| std::path::Path::new(text).is_absolute();
    let given = call.arguments.iter().find(|it| it.name == unmet.parameter);
    let pattern = match &unmet.test {
        Test::Glob { source, .. } => source.as_str(),
        Test::Equals(Value::Text(text)) => text,
        _ => return false,
    };
    !is_absolute(pattern)
        && given.is_some_and(|it| matches!(&it.value, Value::Text(text) if is_absolute(text)))
}
