//! The bodies of steps and tests.

use super::declarations::{annotations, names, required_type};
use super::expressions::{at_expression, required_expression};
use super::{
    BRACES, PARENS, block, list, mend_keyword, name, node, skip_line, skip_to, starts, tasks,
};
use crate::Kind;
use crate::parser::Parser;

pub(super) fn step(p: &mut Parser<'_>) -> Kind {
    name(p, "the step's name");
    body(p, |p| match p.current() {
        Kind::PreKw => conditions(p, Kind::Pre),
        Kind::PostKw => conditions(p, Kind::Post),
        _ => statement(p),
    });
    Kind::Step
}

pub(super) fn test(p: &mut Parser<'_>) -> Kind {
    if !p.eat(Kind::String) {
        p.missing("the test's title in double quotes", |_| {});
    }
    body(p, |p| {
        let next = p.ahead(1);
        let takes_word = next.kind.is_word() && !next.starts_line;
        if takes_word {
            mend_keyword(p, &[Kind::MockKw, Kind::RunKw, Kind::AssertKw]);
        }
        match p.current() {
            Kind::MockKw if takes_word => node(p, Kind::Mock, mock),
            Kind::RunKw if takes_word => node(p, Kind::Run, run),
            Kind::AssertKw => assertion(p),
            _ => statement(p),
        }
    });
    Kind::Test
}

fn body(p: &mut Parser<'_>, mut member: impl FnMut(&mut Parser<'_>)) {
    let starts_statement = |p: &Parser<'_>, n| starts::binding(p, n) || p.nth(n) == Kind::PerformKw;
    block(p, starts_statement, starts::member_or_item, |p| {
        // A line that starts otherwise may be the rest of the statement that failed.
        let is_keyword = |p: &Parser<'_>| p.current().is_keyword() || p.nth(1) == Kind::Name;
        if p.at(Kind::At) || (is_keyword(p) && !p.at(Kind::FnKw)) {
            p.fresh_start();
        }
        member(p);
    });
}

fn statement(p: &mut Parser<'_>) {
    if !p.at(Kind::LetKw) && !at_expression(p) {
        p.unexpected("a statement");
        return skip_line(p);
    }
    if p.at(Kind::Name)
        && matches!(p.text(), "if" | "for" | "while" | "return")
        && p.nth(1).is_word()
        && !p.ahead(1).starts_line
    {
        p.error(format!("the language has no `{}`", p.text()), |error| {
            error.fix = Some(
                "a step lists calls; use `match` to choose, and `provides` for results".into(),
            );
        });
        return skip_line(p);
    }
    let mark = p.start();
    annotations(p);
    if p.at(Kind::Name) && p.nth(1).is_word() && p.nth(2) == Kind::Equals {
        mend_keyword(p, &[Kind::LetKw]);
    }
    let is_let = p.eat(Kind::LetKw);
    if is_let {
        name(p, "a name to bind");
        if p.eat(Kind::Colon) {
            required_type(p);
        }
        p.expect(Kind::Equals);
    }
    required_expression(p);
    end(p);
    p.finish(mark, if is_let { Kind::Let } else { Kind::ExprStatement });
}

/// Without a `;`, the next statement starts on a new line or with a keyword.
fn end(p: &mut Parser<'_>) {
    let ended = p.eat(Kind::Semicolon)
        || p.starts_line()
        || matches!(
            p.current(),
            Kind::RightBrace
                | Kind::At
                | Kind::LetKw
                | Kind::PerformKw
                | Kind::MatchKw
                | Kind::AwaitKw
                | Kind::PostKw
                | Kind::MockKw
                | Kind::RunKw
                | Kind::AssertKw
        );
    if !ended {
        p.unexpected("the end of the statement");
        skip_line(p);
    }
}

/// Each condition is an expression where it reads as one, and otherwise prose for the agent.
fn conditions(p: &mut Parser<'_>, kind: Kind) {
    let at_end = |p: &Parser<'_>| {
        p.starts_line() || matches!(p.current(), Kind::Comma | Kind::Semicolon | Kind::RightBrace)
    };
    node(p, kind, |p| {
        p.bump();
        list(p, BRACES, "a condition", |p| {
            let is_expression = p.attempt(|p| {
                required_expression(p);
                at_end(p)
            });
            if !is_expression {
                node(p, Kind::Prose, |p| {
                    let mut depth = 0_usize;
                    loop {
                        match p.current() {
                            Kind::LeftParen | Kind::LeftBracket | Kind::LeftBrace => depth += 1,
                            Kind::RightParen | Kind::RightBracket | Kind::RightBrace => {
                                depth = depth.saturating_sub(1)
                            }
                            _ => {}
                        }
                        p.bump_as(if p.current().is_word() { Kind::Name } else { p.current() });
                        if p.starts_line() || (depth == 0 && at_end(p)) {
                            break;
                        }
                    }
                });
            }
            true
        });
    });
}

fn mock(p: &mut Parser<'_>) {
    p.bump();
    name(p, "a skill's name");
    block(p, starts::function, starts::member_or_item, |p| {
        p.fresh_start();
        if !p.at(Kind::FnKw) {
            return skip_to(p, "`fn`", starts::anything);
        }
        node(p, Kind::MockFunction, |p| {
            p.bump();
            name(p, "the function's name");
            node(p, Kind::ParamList, |p| names(p, PARENS, "a parameter's name"));
            p.expect(Kind::Arrow);
            required_expression(p);
        });
        p.eat(Kind::Comma);
    });
}

fn run(p: &mut Parser<'_>) {
    p.bump();
    if name(p, "a task's name") && p.eat(Kind::Dot) {
        name(p, "a step's name");
    }
    end(p);
}

fn assertion(p: &mut Parser<'_>) {
    let mark = p.start();
    p.bump();
    let negated = p.at(Kind::NotKw) && p.nth(1) == Kind::PerformedKw;
    let kind = if negated || p.at(Kind::PerformedKw) {
        p.eat(Kind::NotKw);
        p.bump();
        if !tasks::pattern(p) {
            p.missing("`Skill.function`", |_| {});
        }
        Kind::AssertPerformed
    } else if p.text() == "result" && p.nth(1) == Kind::IsKw {
        p.bump();
        p.bump();
        if !matches!(p.text(), "Ok" | "Err") {
            p.missing("`Ok` or `Err`", |_| {});
        }
        p.eat(Kind::Name);
        Kind::AssertResult
    } else {
        required_expression(p);
        Kind::Assert
    };
    end(p);
    p.finish(mark, kind);
}
