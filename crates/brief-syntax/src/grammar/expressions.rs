//! Expressions. A name or a literal is a bare token, with no node around it.

use super::declarations::{annotations, names, type_args};
use super::{ANGLES, BRACES, PARENS, SQUARE, at_name, list, mend_keyword, name, node, starts};
use crate::Kind;
use crate::builder::Mark;
use crate::parser::Parser;

/// After `match`, a `{` opens the arms rather than a record.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Records {
    Allowed,
    Forbidden,
}

pub(super) fn at_expression(p: &Parser<'_>) -> bool {
    match p.current() {
        Kind::Name
        | Kind::PerformKw
        | Kind::At
        | Kind::Bang
        | Kind::LeftBracket
        | Kind::LeftParen => true,
        Kind::LeftBrace => at_record(p),
        Kind::LetKw => false,
        kind => kind.is_literal() || at_name(p),
    }
}

fn at_record(p: &Parser<'_>) -> bool {
    let key = p.nth(1);
    key == Kind::RightBrace
        || ((key.is_word() || key == Kind::String)
            && matches!(p.nth(2), Kind::Colon | Kind::Equals))
}

pub(super) fn required_expression(p: &mut Parser<'_>) {
    binary(p, 0, Records::Allowed);
}

fn expression(p: &mut Parser<'_>) -> bool {
    let found = at_expression(p);
    if found {
        required_expression(p);
    }
    found
}

fn binding_power(operator: Kind) -> u8 {
    match operator {
        Kind::PipePipe => 1,
        Kind::AndAnd => 2,
        Kind::EqualsEquals | Kind::BangEquals => 3,
        Kind::Less | Kind::LessEquals | Kind::Greater | Kind::GreaterEquals => 3,
        _ => 0,
    }
}

const PREFIX_POWER: u8 = 4;

fn binary(p: &mut Parser<'_>, floor: u8, records: Records) {
    if !at_expression(p) {
        return p.missing("a value", |_| {});
    }
    p.nested(|p| {
        let mark = p.start();
        operand(p, mark, records);
        while binding_power(p.current()) > floor && p.descend() {
            let power = binding_power(p.current());
            p.bump();
            binary(p, power, records);
            p.finish(mark, Kind::Binary);
        }
    });
}

fn operand(p: &mut Parser<'_>, mark: Mark, records: Records) {
    let prefix = match p.current() {
        Kind::At => Kind::Annotated,
        Kind::Bang => Kind::Not,
        Kind::AwaitKw => Kind::Await,
        _ => {
            primary(p, mark, records);
            return postfix(p, mark);
        }
    };
    if !annotations(p) {
        p.bump();
    }
    binary(p, PREFIX_POWER, records);
    p.finish(mark, prefix);
}

fn primary(p: &mut Parser<'_>, mark: Mark, records: Records) {
    let mut names_record = false;
    if p.at(Kind::Name) {
        let next = p.ahead(1);
        if next.kind.is_word() && !next.starts_line {
            match p.nth(2) {
                Kind::Dot if p.nth(4) == Kind::LeftParen => mend_keyword(p, &[Kind::PerformKw]),
                Kind::LeftBrace => mend_keyword(p, &[Kind::MatchKw]),
                _ => {}
            }
        }
        names_record =
            next.kind == Kind::LeftBrace && !next.starts_line && records == Records::Allowed;
    }
    let kind = match p.current() {
        Kind::PerformKw => perform(p),
        Kind::MatchKw => match_(p),
        Kind::LeftBrace => record(p),
        Kind::Name if names_record => {
            p.bump();
            record(p)
        }
        Kind::LeftBracket => {
            list(p, SQUARE, "a value", expression);
            Kind::List
        }
        Kind::LeftParen => {
            p.bump();
            required_expression(p);
            p.expect(Kind::RightParen);
            Kind::Paren
        }
        _ => {
            leaf(p);
            return;
        }
    };
    p.finish(mark, kind);
}

/// A name or a literal.
pub(super) fn leaf(p: &mut Parser<'_>) -> bool {
    match p.current() {
        kind if kind.is_literal() => p.bump(),
        kind if kind.is_word() => p.bump_as(Kind::NameExpr),
        _ => return false,
    }
    true
}

fn postfix(p: &mut Parser<'_>, mark: Mark) {
    loop {
        let kind = match p.current() {
            Kind::Question => Kind::Try,
            Kind::Dot | Kind::ColonColon => Kind::FieldAccess,
            Kind::LeftParen if !p.starts_line() => Kind::Call,
            _ => return,
        };
        if !p.descend() {
            return;
        }
        if kind == Kind::Call {
            arguments(p);
        } else {
            p.bump();
        }
        if kind == Kind::FieldAccess {
            member_name(p, "a field's name");
        }
        p.finish(mark, kind);
    }
}

/// While a line ends in a dot, the next line's `perform` is not the name that it lacks.
fn member_name(p: &mut Parser<'_>, what: &str) -> bool {
    if p.starts_line() && p.at(Kind::PerformKw) {
        p.missing(what, |_| {});
        return false;
    }
    name(p, what)
}

fn perform(p: &mut Parser<'_>) -> Kind {
    p.bump();
    let named = member_name(p, "a skill's name")
        && p.expect(Kind::Dot)
        && member_name(p, "a function's name");
    if p.at(Kind::Less) {
        type_args(p, ANGLES);
    }
    if named || p.at(Kind::LeftParen) {
        arguments(p);
    }
    Kind::Perform
}

fn arguments(p: &mut Parser<'_>) {
    node(p, Kind::ArgList, |p| {
        list(p, PARENS, "an argument", |p| {
            (p.current().is_word() && named_value(p)) || expression(p)
        });
    });
}

/// `name: value`, in a call or a record.
fn named_value(p: &mut Parser<'_>) -> bool {
    let found = matches!(p.nth(1), Kind::Colon | Kind::Equals);
    if found {
        node(p, Kind::NamedArg, |p| {
            p.bump_as(if p.at(Kind::String) { Kind::String } else { Kind::Name });
            p.bump();
            required_expression(p);
        });
    }
    found
}

fn record(p: &mut Parser<'_>) -> Kind {
    list(p, BRACES, "`name: value`", |p| {
        (p.current().is_word() || p.at(Kind::String)) && named_value(p)
    });
    Kind::Record
}

fn match_(p: &mut Parser<'_>) -> Kind {
    p.bump();
    binary(p, 0, Records::Forbidden);
    list(p, BRACES, "a variant", |p| {
        let starts_statement = p.at(Kind::PerformKw) || starts::binding(p, 0);
        let found = (p.current().is_literal() || at_name(p)) && !starts_statement;
        if found {
            node(p, Kind::Arm, |p| {
                node(p, Kind::ArmPattern, arm_pattern);
                if !p.expect(Kind::FatArrow) {
                    let _ = p.eat(Kind::Arrow) || p.eat(Kind::Colon) || p.eat(Kind::Equals);
                }
                required_expression(p);
            });
        }
        found
    });
    Kind::Match
}

fn arm_pattern(p: &mut Parser<'_>) {
    if p.current().is_literal() {
        return p.bump();
    }
    p.bump_as(Kind::Name);
    if p.eat(Kind::Dot) || p.eat(Kind::ColonColon) {
        name(p, "a variant");
    }
    if p.at(Kind::LeftParen) {
        node(p, Kind::ParamList, |p| names(p, PARENS, "a name to bind"));
    }
}
