//! `perform`: its skill, its arguments, its effects, and whether the task's policy lets it through.

use brief_policy::{Call, Constraint, Refusal, Value};
use brief_syntax::Token;
use brief_syntax::ast::{self, Argument, Expr};
use smol_str::SmolStr;
use text_size::TextRange;

use super::{Checker, Known, Place};
use crate::Diagnostic;
use crate::language::annotations::{Meaning, meaning};
use crate::language::lowering::Mention;
use crate::language::patterns::unknown_function;
use crate::language::report::{Promise, TestedCall};
use crate::language::scope::Skill;
use crate::language::task::{add_to_list, not_imported};
use crate::language::types::{Function, Type};
use crate::registry::names::{NOT_IMPORTED, NOT_IN_USES};
use crate::registry::policy::{BLOCKED_STEP, FORBIDDEN_FUNCTION, FORBIDDEN_SKILL};
use crate::registry::types::{
    ARGUMENT_COUNT, MISSING_PERFORM, UNDECLARED_EFFECT, UNKNOWN_FUNCTION, UNKNOWN_PARAMETER,
    UNKNOWN_TYPE,
};
use crate::wording::{clip, closest, count, list};

/// An argument that found its parameter.
struct Bound<'a> {
    parameter: usize,
    expr: Expr<'a>,
    value: Value<'a>,
}

#[derive(Clone, Copy)]
struct Target<'a> {
    skill: Token<'a>,
    function: Token<'a>,
}

impl Target<'_> {
    fn range(self) -> TextRange {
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
            Some((_, policy)) if policy.skills.iter().any(|used| used == text) => {}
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

    /// Checks each argument against its parameter, and returns them with the call's result type.
    fn bind_arguments(
        &mut self,
        call: ast::Perform<'a>,
        target: Target<'a>,
        function: &'a Function,
        arguments: ast::ArgList<'a>,
    ) -> (Vec<Bound<'a>>, Type) {
        let parameters = &function.parameters;
        let mut generics = Vec::new();
        if !function.generics.is_empty() {
            generics.extend(
                call.type_args().map(|ty| self.lower(&UNKNOWN_TYPE, |lowering| lowering.lower(ty))),
            );
            generics.resize(function.generics.len(), Type::Unknown);
        }
        let mut bound: Vec<Bound<'a>> = Vec::with_capacity(parameters.len());
        let (mut given, mut any_named, mut misplaced) = (0, false, false);
        for Argument { name, value: expr } in arguments.all() {
            let parameter = match name {
                None if any_named => {
                    let diagnostic = Diagnostic::new(
                        &ARGUMENT_COUNT,
                        expr.range(),
                        "this argument has no name, but follows one that has",
                    );
                    self.push(diagnostic.fix("name it too, or move it forward"));
                    None
                }
                None => Some(given),
                Some(name) => self.named_parameter(target, function, name, &bound),
            };
            (given, any_named, misplaced) =
                (given + 1, any_named || name.is_some(), misplaced || parameter.is_none());
            let Some((parameter, (_, declared))) =
                parameter.and_then(|index| Some((index, parameters.get_index(index)?)))
            else {
                self.pass(expr, &Type::Unknown);
                continue;
            };
            let known = if generics.is_empty() {
                self.pass(expr, declared)
            } else {
                self.pass(expr, &declared.substitute(&generics))
            };
            if !generics.is_empty() {
                declared.infer(&known.ty, &mut generics);
            }
            bound.push(Bound { parameter, expr, value: known.value });
        }
        if !misplaced && (given != parameters.len() || bound.len() != given) {
            self.check_count(target, function, &bound, given, arguments.range());
        }
        (
            bound,
            if generics.is_empty() {
                function.result.clone()
            } else {
                function.result.substitute(&generics)
            },
        )
    }

    fn named_parameter(
        &mut self,
        target: Target<'a>,
        function: &Function,
        name: Token<'a>,
        bound: &[Bound<'a>],
    ) -> Option<usize> {
        let text = name.text();
        let Some(index) = function.parameters.get_index_of(text) else {
            let meant = closest(text, function.parameters.keys().map(SmolStr::as_str));
            let diagnostic = Diagnostic::new(
                &UNKNOWN_PARAMETER,
                name.range(),
                format!("`{target}` has no parameter `{text}`"),
            );
            self.push(
                diagnostic
                    .fix(format!("call it as `{}`", function.signature(target.function.text())))
                    .respell(meant),
            );
            return None;
        };
        if let Some(first) = bound.iter().find(|bound| bound.parameter == index) {
            self.push(crate::language::duplicate(
                "an argument for",
                text,
                name.range(),
                first.expr.range(),
            ));
            return None;
        }
        Some(index)
    }

    fn check_count(
        &mut self,
        target: Target<'a>,
        function: &Function,
        bound: &[Bound<'a>],
        given: usize,
        range: TextRange,
    ) {
        let is_missing = |&(index, (_, ty)): &(usize, (&SmolStr, &Type))| {
            !ty.is_optional() && !bound.iter().any(|it| it.parameter == index)
        };
        let missing: Vec<&SmolStr> = function
            .parameters
            .iter()
            .enumerate()
            .filter(is_missing)
            .map(|(_, (name, _))| name)
            .collect();
        let message = if given > bound.len() {
            format!(
                "`{target}` takes {}, not {given}",
                count(function.parameters.len(), "argument")
            )
        } else if !missing.is_empty() {
            format!("this call of `{target}` lacks {}", list(missing, "and"))
        } else {
            return;
        };
        self.push(
            Diagnostic::new(&ARGUMENT_COUNT, range, message)
                .fix(format!("call it as `{}`", function.signature(target.function.text()))),
        );
    }

    fn pass_all(&mut self, arguments: ast::ArgList<'a>) {
        for argument in arguments.all::<Argument<'a>>() {
            self.pass(argument.value, &Type::Unknown);
        }
    }

    pub(super) fn needs_verifier(&mut self, name: &SmolStr, range: TextRange) {
        if !self.report.plugin_annotations.iter().any(|known| known.name == *name) {
            self.report.plugin_annotations.push(Mention { name: name.clone(), range });
        }
    }

    fn check_effects(&mut self, target: Target<'a>, skill: Option<&'a Skill>) {
        let (Some((members, _)), Some(skill)) = (self.task, skill) else { return };
        for effect in skill.effects() {
            let is_declared =
                members.effects.is_some_and(|list| list.names().any(|name| name.text() == effect));
            if !is_declared && self.reported.insert(("effect", effect)) {
                let message = format!(
                    "`{}` has the effect `{effect}`, which the task does not declare",
                    target.skill.text()
                );
                let diagnostic = Diagnostic::new(&UNDECLARED_EFFECT, target.range(), message)
                    .fix(format!("add `{effect}` to the task's `effects`"));
                self.push(match members.effects {
                    Some(list) => add_to_list(diagnostic, list, effect),
                    None => members.add_member(
                        diagnostic,
                        &format!("effects [{}]", skill.effects().join(", ")),
                    ),
                });
            }
        }
    }

    /// `function` is given when the arguments are fit to be judged as well.
    fn check_policy(
        &mut self,
        target: Target<'a>,
        function: Option<&'a Function>,
        bound: Vec<Bound<'a>>,
        is_misspelt: bool,
    ) {
        let Some((members, policy)) = self.task.filter(|(members, _)| !members.rules.is_empty())
        else {
            return;
        };
        let (skill, name) = (target.skill.text(), target.function.text());
        let arguments: Vec<brief_policy::Argument<'a>> = (bound.into_iter())
            .filter_map(|Bound { parameter, value, .. }| {
                let (name, ty) = function?.parameters.get_index(parameter)?;
                Some(brief_policy::Argument { name, value, constraints: ty.constraints() })
            })
            .collect();
        let verdict = match function {
            Some(_) => {
                policy.decide(&Call { skill, function: name, arguments: &arguments }).map(drop)
            }
            None => policy.exposes(skill, name),
        };
        let diagnostic = |rule, message: String| Diagnostic::new(rule, target.range(), message);
        let allow_block =
            members.rules.iter().find(|block| block.kind() == brief_syntax::Kind::Allow);
        let allow_is_sound = members.allow_is_sound;
        let diagnostic = match verdict {
            Err(Refusal::Forbidden(rule)) if members.forbidden_skill(skill) == Some(rule.range) => {
                diagnostic(
                    &FORBIDDEN_SKILL,
                    format!("the skill `{skill}` is forbidden in this task"),
                )
                .label(rule.range, "forbidden here")
            }
            Err(Refusal::Forbidden(rule)) => {
                diagnostic(&FORBIDDEN_FUNCTION, format!("`{target}` is forbidden in this task"))
                    .label(rule.range, "forbidden here")
            }
            Err(Refusal::Denied(rule)) => {
                diagnostic(&BLOCKED_STEP, format!("the task denies this call of `{target}`"))
                    .label(rule.range, "denied here")
            }
            Err(Refusal::NotListed) if allow_is_sound && !is_misspelt => {
                let block = allow_block.map_or(target.range(), |block| block.keyword_range());
                diagnostic(&BLOCKED_STEP, format!("the task's `allow` does not list `{target}`"))
                    .label(block, "only what is listed here may be called")
            }
            Err(Refusal::NotAllowed(rule, unmet)) if allow_is_sound => {
                let value = arguments.iter().find(|argument| argument.name == unmet.parameter);
                let value = value.map_or("left out".into(), |argument| {
                    format!("`{}`", clip(&argument.value.to_string()))
                });
                let message = format!(
                    "the task does not allow `{target}` where `{}` is {value}",
                    unmet.parameter
                );
                diagnostic(&BLOCKED_STEP, message).label(rule.range, "it does not match this")
            }
            // The other refusals are the checker's own errors.
            _ => return,
        };
        self.push(diagnostic);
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
                        self.record_performed(skill.text(), access.name().map_or("", Token::text));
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
