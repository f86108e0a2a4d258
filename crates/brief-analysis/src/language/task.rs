//! The rules about a task as a whole.

use brief_db::Db;
use brief_policy::Policy;
use brief_syntax::ast::{self, Member};
use brief_syntax::{Kind, Node, Token};
use smol_str::SmolStr;
use text_size::TextRange;

use super::annotations::likely_misspelling;
use super::body::Checker;
use super::report::{Report, Task};
use super::scope::Scope;
use super::{Seen, duplicate, patterns};
use crate::Diagnostic;
use crate::registry::names::{
    BUILDER_WITHOUT_PROVIDES, MISSING_GOAL, NOT_IMPORTED, REDUNDANT, TEXT_EXTRAS, UNUSED_SKILL,
};
use crate::registry::policy::FORBIDDEN_SKILL;
use crate::registry::types::UNKNOWN_STEP;
use crate::wording::closest;

/// A task's members, sorted by what they are.
pub(super) struct Members<'a> {
    pub(super) task: ast::Task<'a>,
    pub(super) name: Token<'a>,
    pub(super) uses: Option<Node<'a>>,
    goal: Option<Node<'a>>,
    pub(super) effects: Option<Node<'a>>,
    pub(super) extras: Option<Node<'a>>,
    pub(super) text_extras: Option<Node<'a>>,
    pub(super) provides: Option<Node<'a>>,
    /// `forbids`, `allow` and `deny`.
    pub(super) rules: Vec<Member<'a>>,
    pub(super) combinators: Vec<Member<'a>>,
    pub(super) steps: Vec<(Token<'a>, ast::Step<'a>)>,
    tests: Vec<ast::Test<'a>>,
    /// An `allow` in error blocks calls that its author meant to permit, which is not news.
    pub(super) allow_is_sound: bool,
}

pub(super) fn check_task<'a>(
    db: &dyn Db,
    scope: &'a Scope,
    task: ast::Task<'a>,
    is_broken: bool,
    report: &mut Report,
) {
    let Some(name) = task.name() else { return };
    let reported = report.diagnostics.len();
    let mut members = Members::sort(task, name, &mut report.diagnostics);
    let mut policy = Policy::default();
    if is_broken {
        report.diagnostics.truncate(reported);
    } else {
        members.check_outline(&mut report.diagnostics);
        policy = patterns::compile(db, scope, &members, &mut report.diagnostics);
        let in_allow = |range| {
            members
                .rules
                .iter()
                .any(|block| block.kind() == Kind::Allow && block.range().contains_range(range))
        };
        let allow_has_errors =
            report.diagnostics[reported..].iter().any(|it| it.is_error() && in_allow(it.range));
        members.allow_is_sound = !allow_has_errors;
        if let Some(notes) = report.notes.as_mut().filter(|notes| notes.cursor.is_some()) {
            notes.policy = Some(policy.clone());
        }
        members.check_uses(scope, report);
        let performed = Checker::new(scope, Some((&members, &policy)), report).steps();
        for &test in &members.tests {
            Checker::new(scope, Some((&members, &policy)), report).test(test);
        }
        if !members.steps.is_empty() {
            policy.performed = Some(performed);
            members.check_unused_skills(scope, &policy, &mut report.diagnostics);
        }
    }
    let goal = members.goal.and_then(Node::string);
    // Most pieces have one, and a vector would start with room for four.
    report.tasks.reserve_exact(usize::from(report.tasks.is_empty()));
    report.tasks.push(Task {
        name: name.text().into(),
        name_range: name.range(),
        goal: goal.map(|goal| goal.value().into()),
        goal_range: goal.map_or(name.range(), Token::range),
        uses: members.used_names().map(|name| name.text().into()).collect(),
        steps: members.steps.iter().map(|(name, _)| name.text().into()).collect(),
        is_checked: !is_broken,
        policy,
    });
}

impl<'a> Members<'a> {
    fn sort(
        task: ast::Task<'a>,
        name: Token<'a>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Members<'a> {
        let mut members = Members {
            task,
            name,
            uses: None,
            goal: None,
            effects: None,
            extras: None,
            text_extras: None,
            provides: None,
            rules: Vec::new(),
            combinators: Vec::new(),
            steps: Vec::new(),
            tests: Vec::new(),
            allow_is_sound: true,
        };
        for member in task.all::<Member<'a>>() {
            let mut set = |place: &mut Option<Node<'a>>| match place {
                None => *place = Some(*member),
                Some(first) => {
                    let keyword = member.first::<Token<'a>>().map_or("", Token::text);
                    let repeated = duplicate(
                        "a member",
                        keyword,
                        member.keyword_range(),
                        first.keyword_range(),
                    );
                    diagnostics.push(repeated.fix("merge the two"));
                }
            };
            match member {
                Member::Step(step) => members.steps.extend(step.name().map(|name| (name, step))),
                Member::Uses(_) => set(&mut members.uses),
                Member::Goal(_) => set(&mut members.goal),
                Member::Effects(_) => set(&mut members.effects),
                Member::Extras(_) => set(&mut members.extras),
                Member::TextExtras(_) => set(&mut members.text_extras),
                Member::Provides(_) => set(&mut members.provides),
                Member::Forbids(_) | Member::Allow(_) | Member::Deny(_) => {
                    members.rules.push(member)
                }
                Member::Parallel(_) | Member::Fallback(_) | Member::Retry(_) => {
                    members.combinators.push(member)
                }
                Member::Test(test) => members.tests.push(test),
                Member::Needs(_) => {}
            }
        }
        members
    }

    pub(super) fn used_names(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        self.uses.into_iter().flat_map(Node::names)
    }

    /// The entry `skill "…"` of `forbids` that names it.
    pub(super) fn forbidden_skill(&self, skill: &str) -> Option<TextRange> {
        let mut entries = self.rules.iter().flat_map(|block| block.all::<ast::Entry<'a>>());
        let names_it = |entry: &ast::Entry<'a>| {
            entry.keyword() == Some(Kind::SkillKw)
                && entry.string().is_some_and(|name| name.value() == skill)
        };
        entries.find(names_it).map(|entry| entry.range())
    }

    /// Makes the fix add a member at the top of the task.
    pub(super) fn add_member(&self, diagnostic: Diagnostic, text: &str) -> Diagnostic {
        let after =
            self.goal.map(Node::range).or(self.task.token(Kind::LeftBrace).map(Token::range));
        diagnostic.insert(after.unwrap_or(self.task.range()).end(), format!("\n    {text}"))
    }

    /// Makes the fix add a skill to `uses`.
    pub(super) fn add_use(&self, diagnostic: Diagnostic, skill: &str) -> Diagnostic {
        match self.uses {
            Some(uses) => add_to_list(diagnostic, uses, skill),
            None => diagnostic.insert(
                self.task.names().nth(1).unwrap_or(self.name).range().end(),
                format!(" uses [{skill}]"),
            ),
        }
    }

    fn check_outline(&self, diagnostics: &mut Vec<Diagnostic>) {
        let name = self.name.text();
        if self.goal.is_none() {
            let diagnostic = Diagnostic::new(
                &MISSING_GOAL,
                self.name.range(),
                format!("the task `{name}` has no goal"),
            );
            diagnostics.push(self.add_member(diagnostic, "goal = \"\""));
        }
        if let Some(extras) = self.text_extras {
            diagnostics.push(Diagnostic::new(
                &TEXT_EXTRAS,
                extras.keyword_range(),
                "these extras have no types",
            ));
        }
        for annotation in self.task.annotations() {
            if annotation.label() == "BriefBuilder" && self.provides.is_none() {
                let message = format!("the builder `{name}` does not say what it provides");
                diagnostics.push(Diagnostic::new(
                    &BUILDER_WITHOUT_PROVIDES,
                    annotation.range(),
                    message,
                ));
            }
            diagnostics.extend(likely_misspelling(annotation, &["BriefBuilder"]));
        }
        let mut steps = Seen::default();
        for &(name, _) in &self.steps {
            steps.insert(name, "a step", diagnostics);
        }
        for combinator in &self.combinators {
            for step in combinator.names().filter(|step| !steps.0.contains_key(step.text())) {
                let meant = closest(step.text(), self.steps.iter().map(|(name, _)| name.text()));
                let message = format!("`{name}` has no step `{}`", step.text());
                diagnostics
                    .push(Diagnostic::new(&UNKNOWN_STEP, step.range(), message).respell(meant));
            }
            report_repeats(**combinator, diagnostics);
        }
        self.uses
            .into_iter()
            .chain(self.effects)
            .for_each(|list| report_repeats(list, diagnostics));
    }

    fn check_uses(&self, scope: &Scope, report: &mut Report) {
        let mut skills = Vec::new();
        for name in self.used_names() {
            skills.clear();
            scope.expand(name.text(), &mut skills);
            for skill in &skills {
                let subject = || match skill == name.text() {
                    true => format!("`{skill}`"),
                    false => format!("`{skill}`, which `{}` includes,", name.text()),
                };
                if let Some(forbidden) = self.forbidden_skill(skill) {
                    let diagnostic = Diagnostic::new(
                        &FORBIDDEN_SKILL,
                        name.range(),
                        format!("{} is both used and forbidden", subject()),
                    );
                    report.diagnostics.push(diagnostic.label(forbidden, "forbidden here"));
                }
                if !scope.skills.contains_key(skill) {
                    let range = name.range();
                    not_imported(
                        scope,
                        report,
                        Diagnostic::new(
                            &NOT_IMPORTED,
                            range,
                            format!("{} is not imported", subject()),
                        ),
                        skill,
                        skill == name.text(),
                    );
                }
            }
        }
    }

    fn check_unused_skills(
        &self,
        scope: &Scope,
        policy: &Policy,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let is_needed = |skill: &SmolStr| {
            let performed = policy.performed.as_deref().unwrap_or_default();
            performed.binary_search_by(|(called, _)| called.cmp(skill)).is_ok()
                || policy.allow.iter().flatten().any(|pattern| pattern.skill == *skill)
                // These have an error of their own.
                || self.forbidden_skill(skill).is_some()
                || !scope.skills.contains_key(skill)
        };
        let mut skills = Vec::new();
        for name in self.used_names() {
            skills.clear();
            scope.expand(name.text(), &mut skills);
            if !skills.iter().any(is_needed) {
                diagnostics.push(Diagnostic::new(
                    &UNUSED_SKILL,
                    name.range(),
                    format!("no step calls `{}`", name.text()),
                ));
            }
        }
    }
}

/// Reports `diagnostic` with the likelier fix: another spelling, if its range may be respelt, or
/// else an import.
pub(super) fn not_imported(
    scope: &Scope,
    report: &mut Report,
    diagnostic: Diagnostic,
    skill: &str,
    may_respell: bool,
) {
    let meant = scope.skill_meant(skill).filter(|_| may_respell);
    if meant.is_none() {
        report.wanted_imports.push((report.diagnostics.len(), skill.into()));
    }
    report
        .diagnostics
        .push(diagnostic.fix(format!("add `import skill \"{skill}\"`")).respell(meant));
}

/// Makes the fix add a name to `uses […]` or `effects […]`.
pub(super) fn add_to_list(diagnostic: Diagnostic, list: Node<'_>, name: &str) -> Diagnostic {
    match list.names().last() {
        Some(last) => diagnostic.insert(last.range().end(), format!(", {name}")),
        None => diagnostic.insert(list.range().end() - text_size::TextSize::of(']'), name),
    }
}

fn report_repeats(list: Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    if list.names().nth(1).is_none() {
        return;
    }
    let mut seen = rustc_hash::FxHashMap::<&str, TextRange>::default();
    for name in list.names() {
        if let Some(first) = seen.insert(name.text(), name.range()) {
            let message = format!("`{}` is listed twice", name.text());
            diagnostics
                .push(Diagnostic::new(&REDUNDANT, name.range(), message).label(first, "also here"));
        }
    }
}
