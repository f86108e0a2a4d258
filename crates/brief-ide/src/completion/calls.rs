//! Functions and their parameters, in calls, patterns, mocks and `forbids`.

use brief_analysis::semantic::{Function, Shape, SymbolKind, Type, element_type, source_of};
use brief_markdown::writing::{code_block, prose};
use brief_policy::{Constraint, Policy};
use brief_syntax::{Kind, Node, ast};

use super::{Completer, Completion, CompletionKind, escape};
use crate::declaration::{descriptions, signature};
use crate::syntax::{callee, usable_skills};

impl Completer<'_> {
    /// One item for each function of `skill`. `write` gives its label and snippet.
    fn functions(
        &mut self,
        skill: &str,
        write: impl Fn(&Self, &str, &Function) -> (String, String),
    ) {
        let described = descriptions(self.db, self.scope, skill);
        for (name, function) in self
            .scope
            .skills
            .get(skill)
            .iter()
            .flat_map(|skill| &skill.functions)
            .flat_map(|all| all.iter())
        {
            let (label, snippet) = write(self, name, function);
            let description =
                described.get(name.as_str()).map(|text| prose(text)).unwrap_or_default();
            let documentation = format!(
                "{description}\n\n{}",
                code_block(&signature(&format!("fn {name}"), function).0)
            )
            .trim_start()
            .to_owned();
            self.items.push(
                Completion::symbol(SymbolKind::Function, label)
                    .snippet(snippet)
                    .detail(format!("({})", parameter_names(function)))
                    .documentation(documentation),
            );
        }
    }

    /// Every call that may be made here, as `prefix` and then `Skill.function(…)`.
    pub(super) fn whole_calls(&mut self, prefix: &str) {
        let policy = self.policy();
        for skill in usable_skills(self.scope, self.path.nearest(Kind::Task)) {
            self.calls(&skill, &format!("{skill}."), prefix, &policy);
        }
        self.items.sort_by_key(|item| item.is_refused);
    }

    /// A test is not held to its task's rules.
    fn policy(&self) -> Policy {
        self.path.nearest(Kind::Step).and_then(|_| self.draft.policy(self.db)).unwrap_or_default()
    }

    /// `qualifier` starts each label, and `prefix` goes before that in the text.
    fn calls(&mut self, skill: &str, qualifier: &str, prefix: &str, policy: &Policy) {
        let first = self.items.len();
        self.functions(skill, |this, name, function| {
            let allowed = |parameter: &str| allowed_value(policy, skill, name, parameter);
            (
                format!("{qualifier}{name}"),
                format!("{prefix}{qualifier}{}", this.call(name, function, allowed)),
            )
        });
        for item in &mut self.items[first..] {
            let verdict = policy.exposes(skill, &item.label[qualifier.len()..]);
            item.is_refused =
                verdict.is_err_and(|refusal| refusal != brief_policy::Refusal::SkillNotUsed);
        }
        self.items[first..].sort_by_key(|item| item.is_refused);
    }

    /// The skill, or after it the function, of a `perform`, a pattern or a mock.
    pub(super) fn call_target(&mut self, names_before: usize) {
        let call = self.path.parent();
        let skill = call.name().map_or("", |name| name.text());
        match (call.kind(), names_before) {
            (Kind::MockFunction, _) => self.mocks(""),
            (_, 0) if self.is_followed_by(&['.']) => self.skills(""),
            (Kind::Perform, 0) => {
                self.whole_calls("");
                self.skills(".");
            }
            (Kind::Perform, _) => self.calls(skill, "", "", &self.policy()),
            (_, 0) => {
                for skill in usable_skills(self.scope, self.path.nearest(Kind::Task)) {
                    self.functions(&skill, |_, name, _| {
                        (format!("{skill}.{name}"), format!("{skill}.{name}"))
                    });
                    self.items.push(
                        Completion::symbol(SymbolKind::Skill, format!("{skill}.*"))
                            .detail("every function"),
                    );
                }
            }
            _ => {
                self.functions(skill, |_, name, _| (name.into(), name.into()));
                self.items
                    .push(Completion::new(CompletionKind::Value, "*").detail("every function"));
            }
        }
    }

    /// `name(…)`, with a placeholder that checks for each argument that is required.
    fn call(
        &self,
        name: &str,
        function: &Function,
        allowed: impl Fn(&str) -> Option<String>,
    ) -> String {
        if self.is_followed_by(&['(', '<']) {
            return name.into();
        }
        let (mut arguments, mut skipped_one) = (Vec::new(), false);
        for (parameter, ty) in &function.parameters {
            skipped_one |= ty.is_optional();
            if !ty.is_optional() {
                let label = if skipped_one { format!("{parameter}: ") } else { String::new() };
                let number = arguments.len() + 1;
                let value =
                    allowed(parameter).map(|value| format!("${{{number}:{}}}", escape(&value)));
                arguments.push(format!(
                    "{label}{}",
                    value.unwrap_or_else(|| self.placeholder(number, parameter, ty))
                ));
            }
        }
        let can_fail = matches!(function.result.plain(), Type::Result(_));
        let holder = self.path.nodes.iter().rfind(|node| node.kind() != Kind::Perform);
        let ends_statement = holder
            .is_some_and(|it| matches!(it.kind(), Kind::Let | Kind::ExprStatement))
            && self.is_followed_by(&['\n', '\r']);
        format!(
            "{name}({}){}{}",
            arguments.join(", "),
            if can_fail { "?" } else { "" },
            if ends_statement { ";" } else { "" }
        )
    }

    fn placeholder(&self, number: usize, name: &str, ty: &Type) -> String {
        let shape = self.scope.shape(ty);
        let suggested = ty.constraints().iter().find_map(|constraint| match constraint {
            _ if matches!(shape, Shape::Builtin(Type::List(_))) => None,
            Constraint::OneOf(values) => {
                let choices = values.iter().map(|value| {
                    source_of(value).replace('\\', "\\\\").replace(',', "\\,").replace('|', "\\|")
                });
                Some(format!("${{{number}|{}|}}", choices.collect::<Vec<_>>().join(",")))
            }
            Constraint::Range(low, _) => Some(format!("${{{number}:{low}}}")),
            _ => None,
        });
        suggested.unwrap_or_else(|| match shape {
            Shape::Builtin(Type::String) => format!("\"${{{number}:{name}}}\""),
            Shape::Builtin(Type::Int | Type::Float) => format!("${{{number}:0}}"),
            Shape::Builtin(Type::Bool) => format!("${{{number}|true,false|}}"),
            Shape::Builtin(Type::List(_)) => format!("[${number}]"),
            _ => format!("${{{number}:{name}}}"),
        })
    }

    pub(super) fn mocks(&mut self, prefix: &str) {
        let Some(skill) = self.path.nearest(Kind::Mock).and_then(Node::name) else { return };
        self.functions(skill.text(), |this, name, function| {
            let rest = if this.is_followed_by(&['(']) {
                String::new()
            } else {
                format!("({}) -> ${{1:Ok(Unit)}}", parameter_names(function))
            };
            (name.into(), format!("{prefix}{name}{rest}"))
        });
    }

    /// Each function of the task's skills, as `write` spells `Skill.function` here.
    pub(super) fn forbiddable(&mut self, write: impl Fn(&str) -> String) {
        for skill in usable_skills(self.scope, self.path.nearest(Kind::Task)) {
            self.functions(&skill, |_, name, _| {
                let text = write(&format!("{skill}.{name}"));
                (text.clone(), escape(&text))
            });
        }
    }

    /// The parameters of the enclosing call that have no argument yet.
    pub(super) fn named_arguments(&mut self, suffix: &str) {
        let Some(depth) = self.path.nodes.iter().rposition(|node| node.kind() == Kind::ArgList)
        else {
            return;
        };
        let (call, list) = (self.path.nodes[depth - 1], self.path.nodes[depth]);
        let Some((.., function)) =
            callee(self.scope, call).filter(|_| call.kind() == Kind::Perform)
        else {
            return;
        };
        let arguments = || list.all::<ast::Argument<'_>>();
        let positional = arguments()
            .filter(|it| {
                it.name.is_none() && it.value.range().end() <= self.path.token.range().start()
            })
            .count();
        for (name, ty) in function.parameters.iter().skip(positional) {
            if !arguments().any(|it| it.name.is_some_and(|given| given.text() == name)) {
                let item = Completion::symbol(
                    SymbolKind::Parameter,
                    format!("{name}{}", suffix.trim_end()),
                );
                self.items.push(item.snippet(format!("{name}{suffix}")).detail(ty.annotated()));
            }
        }
    }

    /// The type that the names of a pattern's condition lead to, the stand-in aside.
    fn condition_type(&self, argument: Node<'_>) -> Option<Type> {
        let (.., function) = callee(self.scope, self.path.nearest(Kind::Pattern)?)?;
        let mut names = argument.names().filter(|name| name.range() != self.path.token.range());
        let parameter = function.parameters.get(names.next()?.text())?.clone();
        names.try_fold(parameter, |ty, field| {
            self.scope.field_type(element_type(self.scope, &ty), field.text())
        })
    }

    pub(super) fn pattern_parameters(&mut self) {
        let (argument, Some(pattern)) = (self.path.parent(), self.path.nearest(Kind::Pattern))
        else {
            return;
        };
        let earlier =
            self.path.before_in(pattern).last().and_then(<ast::PatternArg<'_> as ast::View>::cast);
        // After `name =`, the stand-in is no value, and is read as the next condition.
        if earlier.is_some_and(|earlier| earlier.value().is_none()) {
            return self.pattern_values(false);
        }
        let suffix = if self.is_followed_by(&['=', ':', '.']) { "" } else { " = $1" };
        let candidates: Vec<(String, Type)> =
            match (self.condition_type(argument), callee(self.scope, pattern)) {
                (Some(ty), _) => {
                    let holder = element_type(self.scope, &ty);
                    self.scope
                        .field_names(holder)
                        .into_iter()
                        .filter_map(|name| {
                            Some((name.into(), self.scope.field_type(holder, name)?))
                        })
                        .collect()
                }
                (None, Some((.., function))) if self.path.previous_kind().is_none() => {
                    let is_tested = |name: &str| {
                        pattern
                            .all::<ast::PatternArg<'_>>()
                            .any(|it| it.names().map(|it| it.text()).eq([name]))
                    };
                    function
                        .parameters
                        .iter()
                        .filter(|(name, _)| !is_tested(name))
                        .map(|(name, ty)| (name.to_string(), ty.clone()))
                        .collect()
                }
                _ => Vec::new(),
            };
        for (name, ty) in candidates {
            self.items.push(
                Completion::symbol(SymbolKind::Parameter, &name)
                    .snippet(format!("{name}{suffix}"))
                    .detail(ty.annotated()),
            );
        }
    }

    pub(super) fn pattern_values(&mut self, in_string: bool) {
        let Some(pattern) = self.path.nearest(Kind::Pattern) else { return };
        let start = self.path.token.range().start();
        let argument = pattern
            .all::<ast::PatternArg<'_>>()
            .take_while(|argument| argument.range().start() < start)
            .last();
        if let Some(ty) = argument.and_then(|argument| self.condition_type(*argument)) {
            self.listed_values(&ty, in_string);
        }
        if !in_string {
            self.items
                .push(Completion::new(CompletionKind::Value, "*").detail("any value, or none"));
        }
    }
}

fn parameter_names(function: &Function) -> String {
    function.parameters.keys().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
}

/// The one value that the first `allow` pattern for a function gives its parameter.
fn allowed_value(policy: &Policy, skill: &str, function: &str, parameter: &str) -> Option<String> {
    let pattern = policy.allow.as_ref()?.iter().find(|pattern| pattern.names(skill, function))?;
    pattern.literal_for(parameter).map(source_of)
}
