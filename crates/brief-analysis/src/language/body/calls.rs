//! Calls: what a `perform` names, and what the rest of the file must know of it.

use brief_policy::Constraint;
use brief_syntax::Token;
use brief_syntax::ast::{self, Expr};
use smol_str::SmolStr;
use text_size::TextRange;

use super::arguments::Bound;
use super::{Checker, Known, Place};
use crate::Diagnostic;
use crate::language::annotations::{Meaning, meaning};
use crate::language::lowering::Mention;
use crate::language::patterns::unknown_function;
use crate::language::report::{Promise, TestedCall};
use crate::language::scope::Skill;
use crate::language::task::not_imported;
use crate::language::types::{Function, Type};
use crate::registry::names::{NOT_IMPORTED, NOT_IN_USES};
use crate::registry::types::{MISSING_PERFORM, UNKNOWN_FUNCTION};
use crate::wording::closest;

#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub(super) skill: Token<'a>,
    pub(super) function: Token<'a>,
}

impl Target<'_> {
    pub(super) fn range(self) -> TextRange {
        self.skill.range().cover(self.function.range())
    }
}

impl std::fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.skill.text(), self.function.text())
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn perform(&mut self, call: ast::Perform<'a>) -> Known<'a> {
        let Some((skill, function, arguments)) = call.parts() else { return Known::UNKNOWN };
        let target = Target { skill, function };
        // A real call is held to everything, even inside a condition.
        let place = std::mem::replace(&mut self.place, Place::Code);
        let reported = self.report.diagnostics.len();
        let skill = self.resolve_skill(target.skill);
        let function =
            skill.and_then(|skill| self.resolve_function(target.skill, skill, target.function));
        let (bound, ty) = match function {
            Some(function) => self.bind_arguments(call, target, function, arguments),
            None => {
                self.pass_all(arguments);
                (Vec::new(), Type::Unknown)
            }
        };
        self.place = place;
        for name in function.into_iter().flat_map(|function| &function.plugin_annotations) {
            self.needs_verifier(name, target.range());
        }
        if self.in_test {
            self.record_tested_call(call, target, bound);
        } else {
            self.record_performed(target.skill.text(), target.function.text());
            self.check_effects(target, skill);
            self.record_promises(target, &bound);
            let is_sound = !self.report.diagnostics[reported..].iter().any(Diagnostic::is_error);
            self.check_policy(
                target,
                function.filter(|_| is_sound),
                bound,
                skill.is_some_and(|it| it.is_complete) && function.is_none(),
            );
        }
        let slot = ty
            .linearity()
            .map(|linearity| self.bindings.declared_slot(target.range(), Some(linearity)));
        Known { slot, ..Known::of(ty) }
    }

    /// Reports a skill that the task does not use, or that a test outside a task does not import.
    pub(super) fn resolve_skill(&mut self, name: Token<'a>) -> Option<&'a Skill> {
        let (text, scope) = (name.text(), self.scope);
        let skill = scope.skills.get(text);
        match self.task {
            Some((_, policy)) if policy.skills.contains(text) => {}
            // That has an error of its own, and adding it to `uses` would be no fix.
            Some((members, _)) if !self.in_test && members.forbidden_skill(text).is_some() => {}
            Some((members, policy)) => {
                let message = format!("`{text}` is not in the `uses` of `{}`", members.name.text());
                let diagnostic = Diagnostic::new(&NOT_IN_USES, name.range(), message);
                let meant = closest(text, policy.skills.iter().map(SmolStr::as_str))
                    .filter(|_| skill.is_none());
                if meant.is_some() {
                    self.push(diagnostic.respell(meant));
                } else if skill.is_some() {
                    self.push(
                        members.add_use(diagnostic, text).fix(format!("add `{text}` to `uses`")),
                    );
                } else {
                    self.report.wanted_imports.push((self.report.diagnostics.len(), text.into()));
                    self.push(
                        members
                            .add_use(diagnostic, text)
                            .fix(format!("import `{text}`, and add it to `uses`")),
                    );
                }
            }
            None if skill.is_none() => {
                let diagnostic = Diagnostic::new(
                    &NOT_IMPORTED,
                    name.range(),
                    format!("`{text}` is not imported"),
                );
                not_imported(scope, self.report, diagnostic, text, true);
            }
            None => {}
        }
        skill
    }

    pub(super) fn resolve_function(
        &mut self,
        skill_name: Token<'a>,
        skill: &'a Skill,
        name: Token<'a>,
    ) -> Option<&'a Function> {
        let function = skill.function(name.text());
        if function.is_none() && skill.is_complete {
            self.push(unknown_function(&UNKNOWN_FUNCTION, skill_name.text(), skill, name));
        }
        function
    }

    pub(super) fn needs_verifier(&mut self, name: &SmolStr, range: TextRange) {
        if !self.report.plugin_annotations.iter().any(|known| known.name == *name) {
            self.report.plugin_annotations.push(Mention { name: name.clone(), range });
        }
    }

    /// Most calls repeat a recent one. The rest are weeded out at the end.
    fn record_performed(&mut self, skill: &'a str, function: &'a str) {
        if !self.performed.iter().rev().take(8).any(|&recent| recent == (skill, function)) {
            self.performed.push((skill, function));
        }
    }

    fn record_tested_call(
        &mut self,
        call: ast::Perform<'a>,
        target: Target<'a>,
        bound: Vec<Bound<'a>>,
    ) {
        self.report.tested_calls.push(TestedCall {
            skill: target.skill.text().into(),
            function: target.function.text().into(),
            range: target.range(),
            arguments: bound
                .into_iter()
                .map(|it| (it.parameter, it.value.into_owned(), it.expr.range()))
                .collect(),
            source: (call.range(), self.statement_end),
        });
    }

    fn record_promises(&mut self, target: Target<'a>, bound: &[Bound<'a>]) {
        for argument in bound {
            let Expr::Annotated(annotated) = argument.expr else { continue };
            for annotation in
                annotated.annotations().filter(|it| matches!(it.label(), "enum" | "range"))
            {
                if let Meaning::Constraint(
                    constraint @ (Constraint::OneOf(_) | Constraint::Range(..)),
                ) = meaning(annotation, &mut Vec::new())
                {
                    let (skill, function) =
                        (target.skill.text().into(), target.function.text().into());
                    self.report.promises.push(Promise {
                        skill,
                        function,
                        parameter: argument.parameter,
                        constraint,
                    });
                }
            }
        }
    }

    /// A call without `perform`: a variant, `assert_eq`, or something that only the agent knows.
    pub(super) fn call(&mut self, call: ast::Call<'a>, expected: &Type) -> Known<'a> {
        let (Some(callee), Some(arguments)) = (call.expr(), call.first::<ast::ArgList<'a>>())
        else {
            return Known::UNKNOWN;
        };
        match callee {
            Expr::Name(name) if self.in_test && name.text() == "assert_eq" => {
                return self.assert_eq(arguments);
            }
            Expr::Name(name) if !self.bindings.contains(name.text()) => {
                match self.variant(None, name, Some(arguments), expected) {
                    Some(known) => return known,
                    None => drop(self.unbound(name)),
                }
            }
            Expr::FieldAccess(access) => {
                match (self.qualified_variant(access, Some(arguments), expected), access.expr()) {
                    (Some(known), _) => return known,
                    (_, Some(Expr::Name(skill)))
                        if self.scope.skills.contains_key(skill.text())
                            && !self.bindings.contains(skill.text()) =>
                    {
                        let message = format!(
                            "`{}` is a skill, so its functions are called with `perform`",
                            skill.text()
                        );
                        self.push_unless_condition(
                            Diagnostic::new(&MISSING_PERFORM, access.range(), message)
                                .insert(access.range().start(), "perform "),
                        );
                        self.record_performed(skill.text(), access.name_text());
                    }
                    (_, receiver) => {
                        drop(receiver.map(|receiver| self.infer(receiver, &Type::Unknown)))
                    }
                }
            }
            other => drop(self.infer(other, &Type::Unknown)),
        }
        self.pass_all(arguments);
        Known::UNKNOWN
    }
}
