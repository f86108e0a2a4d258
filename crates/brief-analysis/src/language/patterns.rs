//! Compiles `forbids`, `allow` and `deny` to a policy, and reports rules that cannot do their job.

use brief_db::Db;
use brief_policy::{Condition, Pattern, Policy, Skills, Test, Value};
use brief_syntax::ast::{self, Member};
use brief_syntax::{Kind, Token, quote};
use smol_str::SmolStr;

use super::annotations::literal;
use super::imports::manifest_is_invalid;
use super::lowering::type_of_value;
use super::scope::{Scope, Shape, Skill};
use super::task::Members;
use super::types::{Function, Type};
use crate::Diagnostic;
use crate::registry::policy::{
    EMPTY_ALLOW, FORBIDS_NOTHING, IMPOSSIBLE_PATTERN, INVALID_GLOB, LITERAL_BRACES, SHADOWED_ALLOW,
    UNCONSTRAINED_ARGUMENT, UNKNOWN_PATTERN_PARAMETER, UNKNOWN_PATTERN_TARGET,
};
use crate::wording::{clip, closest, list};

const SENSITIVE_PARAMETERS: [&str; 12] = [
    "path", "file", "filename", "ref", "branch", "sha", "content", "body", "command", "query",
    "url", "key",
];

pub(super) fn compile(
    db: &dyn Db,
    scope: &Scope,
    members: &Members<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Policy {
    let mut policy = Policy::default();
    // A slip in `uses` is reported there, and the rest is read as it was meant.
    for name in members.used_names().map(Token::text) {
        scope.expand(scope.skill_meant(name).unwrap_or(name), &mut policy.skills);
    }
    for &block in &members.rules {
        for entry in block.all::<ast::Entry<'_>>() {
            policy.forbids.extend(forbidden(db, scope, &policy.skills, entry, diagnostics));
        }
        if let Member::Allow(_) = block {
            policy.allow.get_or_insert_default();
        }
        for node in block.all::<ast::Pattern<'_>>() {
            let Some(skill) = node.skill() else { continue };
            if !policy.skills.contains(skill.text()) {
                let meant = closest(skill.text(), policy.skills.iter().map(SmolStr::as_str));
                let message = format!("`{}` is not in this task's `uses`", skill.text());
                diagnostics.push(
                    Diagnostic::new(&UNKNOWN_PATTERN_TARGET, skill.range(), message)
                        .fix("add the skill to `uses`, or remove the pattern")
                        .respell(meant),
                );
            }
            let reported = diagnostics.len();
            let pattern = compile_pattern(scope, node, &UNKNOWN_PATTERN_TARGET, diagnostics);
            match (block, &mut policy.allow) {
                (Member::Allow(_), Some(allow)) => {
                    if diagnostics.len() == reported {
                        diagnostics.extend(unconstrained(scope, node, &pattern));
                    }
                    allow.push(pattern);
                }
                _ => policy.deny.push(pattern),
            }
        }
    }
    if policy.allow.as_ref().is_some_and(Vec::is_empty)
        && let Some(block) = members.rules.iter().find(|block| block.kind() == Kind::Allow)
    {
        diagnostics.push(Diagnostic::new(
            &EMPTY_ALLOW,
            block.range(),
            "this `allow` is empty, so it blocks every call",
        ));
    }
    for allowed in policy.allow.iter().flatten() {
        let mut blockers = policy
            .deny
            .iter()
            .map(|it| (it, "`deny`"))
            .chain(policy.forbids.iter().map(|it| (it, "`forbids`")));
        if let Some((denied, block)) = blockers.find(|(denied, _)| denied.covers(allowed)) {
            let diagnostic = Diagnostic::new(
                &SHADOWED_ALLOW,
                allowed.range,
                format!("{block} blocks every call that this pattern allows"),
            );
            diagnostics.push(diagnostic.label(denied.range, "blocked here"));
        }
    }
    policy
}

fn forbidden(
    db: &dyn Db,
    scope: &Scope,
    used: &Skills,
    entry: ast::Entry<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Pattern> {
    let string = entry.string()?;
    let text = string.value();
    let mut names_nothing = |message: String, meant: Option<String>| {
        let diagnostic = Diagnostic::new(&FORBIDS_NOTHING, string.range(), message);
        diagnostics.push(diagnostic.respell(meant.as_deref().map(quote).as_deref()));
    };
    let (name, function) = match (entry.keyword()?, text.split_once('.')) {
        (Kind::SkillKw, _) => (&*text, None),
        (_, Some((skill, function))) => (skill, Some(function)),
        (_, None) => {
            let owner = used.iter().find(|&name| {
                scope.skills.get(name).is_some_and(|it| it.function(&text).is_some())
            });
            let message = format!("`{}` is not of the form `Skill.function`", clip(&text));
            names_nothing(message, owner.map(|skill| format!("{skill}.{text}")));
            return None;
        }
    };
    // A task may forbid a skill of the project that it does not import.
    let elsewhere = (!scope.skills.contains_key(name))
        .then(|| Skill::find(db, scope.file, &scope.module, name));
    let skill = scope.skills.get(name).or(elsewhere.as_ref())?;
    let is_configured = || {
        brief_db::project_of(db, scope.file).manifest(db).is_some_and(|it| it.skill(name).is_some())
    };
    if elsewhere.is_some() && skill.functions.is_none() {
        if !used.contains(name) && !is_configured() && !manifest_is_invalid(db, scope.file) {
            let meant =
                closest(name, scope.skill_names()).map(|meant| text.replacen(name, meant, 1));
            names_nothing(format!("there is no skill `{}` to forbid", clip(name)), meant);
        }
    } else if let Some(function) =
        function.filter(|&it| it != "*" && skill.is_complete && skill.function(it).is_none())
    {
        let meant =
            closest(function, skill.function_names()).map(|meant| format!("{name}.{meant}"));
        names_nothing(format!("`{name}` has no function `{}` to forbid", clip(function)), meant);
    }
    let function = function.filter(|&function| function != "*").map(SmolStr::from);
    Some(Pattern { skill: name.into(), function, conditions: Vec::new(), range: entry.range() })
}

/// Also serves `assert performed`.
pub(super) fn compile_pattern(
    scope: &Scope,
    node: ast::Pattern<'_>,
    no_such_function: &'static crate::Rule,
    diagnostics: &mut Vec<Diagnostic>,
) -> Pattern {
    let name = node.skill().map_or("", Token::text);
    let function = node.function();
    // The functions that the pattern is about; none where that cannot be known.
    let mut functions: Vec<&Function> = Vec::new();
    match (scope.skills.get(name).filter(|skill| skill.is_complete), function) {
        (None, _) => {}
        (Some(skill), None) => {
            functions.extend(skill.functions.iter().flat_map(|all| all.values()))
        }
        (Some(skill), Some(function)) => match skill.function(function.text()) {
            Some(found) => functions.push(found),
            None => diagnostics.push(unknown_function(no_such_function, name, skill, function)),
        },
    }
    let mut conditions: Vec<Condition> = Vec::new();
    for argument in node.all::<ast::PatternArg<'_>>() {
        let (Some(parameter), Some(value)) = (argument.name(), argument.value()) else { continue };
        let test =
            if value.kind() == Kind::Star { Ok(Test::Any) } else { Test::new(literal(value)) };
        let test = test.unwrap_or_else(|error| {
            diagnostics.push(Diagnostic::new(
                &INVALID_GLOB,
                value.range(),
                format!("invalid glob: {error}"),
            ));
            // It matches no call, as the file is in error anyway.
            Test::Equals(Value::Null)
        });
        let types =
            functions.iter().filter_map(|function| function.parameters.get(parameter.text()));
        let mut problems = types.map(|ty| check_condition(scope, ty, argument, &test, value));
        match problems.next() {
            Some(Some(problem)) if problems.all(|other| other.is_some()) => {
                diagnostics.push(problem)
            }
            None if !functions.is_empty() => {
                let known = functions
                    .iter()
                    .flat_map(|function| function.parameters.keys().map(SmolStr::as_str));
                let owner = function.map_or(format!("no function of `{name}` has a"), |it| {
                    format!("`{name}.{}` has no", it.text())
                });
                let message = format!("{owner} parameter `{}`", parameter.text());
                diagnostics.push(
                    Diagnostic::new(&UNKNOWN_PATTERN_PARAMETER, parameter.range(), message)
                        .respell(closest(parameter.text(), known)),
                );
            }
            _ => {}
        }
        let fields: Vec<SmolStr> =
            argument.names().skip(1).map(|field| field.text().into()).collect();
        diagnostics.extend(likely_alternatives(value));
        let rival =
            conditions.iter().find(|it| it.parameter == parameter.text() && it.fields == fields);
        if rival.is_some_and(|rival| {
            [&rival.test, &test].iter().any(|it| matches!(it, Test::Equals(_)))
        }) {
            let message =
                format!("`{}` is tested twice, and a call must pass both tests", parameter.text());
            diagnostics.push(
                Diagnostic::new(&IMPOSSIBLE_PATTERN, argument.range(), message)
                    .fix("write a pattern for each value"),
            );
        }
        conditions.push(Condition { parameter: parameter.text().into(), fields, test });
    }
    Pattern {
        skill: name.into(),
        function: function.map(|it| it.text().into()),
        conditions,
        range: node.range(),
    }
}

/// Shells read `{a,b}` as a choice. Here it is plain text, so a `deny` with one would miss both.
fn likely_alternatives(value: Token<'_>) -> Option<Diagnostic> {
    let (inside, _) = value.text().split_once('{')?.1.split_once('}')?;
    (inside.contains(',') && !inside.contains([':', '"'])).then(|| {
        Diagnostic::new(
            &LITERAL_BRACES,
            value.range(),
            "`{…,…}` is plain text in a pattern, not a choice",
        )
    })
}

pub(super) fn unknown_function(
    rule: &'static crate::Rule,
    skill_name: &str,
    skill: &Skill,
    function: Token<'_>,
) -> Diagnostic {
    let diagnostic = Diagnostic::new(
        rule,
        function.range(),
        format!("`{skill_name}` has no function `{}`", function.text()),
    );
    match closest(function.text(), skill.function_names()) {
        None if skill.function_names().next().is_some() => {
            diagnostic.fix(format!("use {}", list(skill.function_names(), "or")))
        }
        meant => diagnostic.respell(meant),
    }
}

/// Follows the fields that a condition names from its parameter's type, then judges its value.
fn check_condition(
    scope: &Scope,
    ty: &Type,
    argument: ast::PatternArg<'_>,
    test: &Test,
    value: Token<'_>,
) -> Option<Diagnostic> {
    let mut ty = ty.clone();
    for field in argument.names().skip(1) {
        let holder = element_type(scope, &ty);
        let Some(inner) = scope.field_type(holder, field.text()) else {
            let message = format!("`{holder}` has no field `{}`", field.text());
            let meant = closest(field.text(), scope.field_names(holder));
            return Some(
                Diagnostic::new(&UNKNOWN_PATTERN_PARAMETER, field.range(), message).respell(meant),
            );
        };
        ty = inner;
    }
    let element = element_type(scope, &ty);
    let (actual, known) = match test {
        Test::Any | Test::Equals(Value::Null) => return None,
        Test::Glob { .. } => (Type::String, &Value::Unknown),
        Test::Equals(known) => (type_of_value(known), known),
    };
    // How a server writes a value of a declared type is its own affair.
    let is_scalar = matches!(
        scope.shape(element),
        Shape::Builtin(Type::String | Type::Int | Type::Float | Type::Bool)
    );
    let message = if is_scalar && !scope.fits(&actual, element) {
        format!("this is `{actual}`, but the argument is `{element}`")
    } else {
        let broken = ty
            .constraints()
            .iter()
            .chain(element.constraints())
            .find(|constraint| !constraint.admits(known))?;
        format!("`{}` rules this value out", clip(&broken.to_string()))
    };
    Some(Diagnostic::new(&IMPOSSIBLE_PATTERN, value.range(), message))
}

/// A pattern looks through lists and optional values.
pub fn element_type<'a>(scope: &'a Scope, mut ty: &'a Type) -> &'a Type {
    for _ in 0..8 {
        let Shape::Builtin(Type::List(inner) | Type::Optional(inner)) = scope.shape(ty) else {
            break;
        };
        ty = inner;
    }
    ty
}

fn unconstrained(scope: &Scope, node: ast::Pattern<'_>, pattern: &Pattern) -> Option<Diagnostic> {
    let function = scope.skills.get(&pattern.skill)?.function(pattern.function.as_ref()?)?;
    let is_free = |name: &&SmolStr| {
        SENSITIVE_PARAMETERS.contains(&name.as_str())
            && !pattern.conditions.iter().any(|it| it.parameter == **name)
    };
    let free: Vec<&SmolStr> = function.parameters.keys().filter(is_free).collect();
    if free.is_empty() {
        return None;
    }
    let added = free.iter().map(|name| format!("{name} = *")).collect::<Vec<_>>().join(", ");
    let diagnostic = Diagnostic::new(
        &UNCONSTRAINED_ARGUMENT,
        node.range(),
        format!("this allows any {}", list(&free, "and")),
    )
    .fix(format!("give a value or a glob, or write `{added}` if any is meant"));
    Some(match (node.all::<ast::PatternArg<'_>>().last(), node.token(Kind::LeftParen)) {
        (Some(last), _) => diagnostic.insert(last.range().end(), format!(", {added}")),
        (None, Some(paren)) => diagnostic.insert(paren.range().end(), added),
        (None, None) => diagnostic.insert(node.range().end(), format!("({added})")),
    })
}
