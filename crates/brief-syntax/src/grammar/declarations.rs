//! The top of a file: imports, types, effects and interfaces.

use super::{
    ANGLES, BRACES, PARENS, SQUARE, at_name, block, expressions, list, mend_keyword, name, node,
    resume_at, skip_groups, skip_line, skip_to, starts, statements, string, tasks,
};
use crate::parser::Parser;
use crate::{Dialect, Kind};

const CONTRACT_ITEMS: &[Kind] = &[
    Kind::TaskKw,
    Kind::ImportKw,
    Kind::TestKw,
    Kind::TypeKw,
    Kind::SealedKw,
    Kind::OpaqueKw,
    Kind::StructKw,
    Kind::EffectKw,
    Kind::ProtocolKw,
];

const INTERFACE_ITEMS: &[Kind] = &[
    Kind::InterfaceKw,
    Kind::FnKw,
    Kind::EffectsKw,
    Kind::TypeKw,
    Kind::SealedKw,
    Kind::OpaqueKw,
    Kind::StructKw,
];

pub(crate) fn source(p: &mut Parser<'_>, dialect: Dialect) {
    let (keywords, what) = match dialect {
        Dialect::Contract => (CONTRACT_ITEMS, "`task`, `import`, `test` or a declaration"),
        Dialect::Interface => (INTERFACE_ITEMS, "`interface`, `effects` or a declaration"),
    };
    while !p.at(Kind::End) {
        if p.eat(Kind::Semicolon) {
            continue;
        }
        let mark = p.start();
        let annotated = annotations(p);
        let known = resume_at(p, keywords);
        if annotated && !p.at(Kind::TaskKw) {
            p.missing("`task` after an annotation", |_| {});
        }
        let kind = if known {
            item(p, dialect)
        } else {
            p.unexpected(what);
            let starts_item = |p: &Parser<'_>| {
                keywords.contains(&p.current()) && p.starts_line() && starts::anything(p)
            };
            skip_groups(p, |p| !starts_item(p));
            Kind::Error
        };
        p.finish(mark, kind);
    }
}

/// Parses the item whose keyword is current, and says which it was.
fn item(p: &mut Parser<'_>, dialect: Dialect) -> Kind {
    let keyword = p.current();
    p.bump();
    match keyword {
        Kind::TaskKw => tasks::task(p),
        Kind::TestKw => statements::test(p),
        Kind::EffectsKw => tasks::effects(p),
        Kind::ImportKw => import(p),
        Kind::FnKw => function(p),
        Kind::TypeKw => alias_or_group(p, dialect),
        Kind::SealedKw => sealed_type(p),
        Kind::OpaqueKw => {
            keyword_after(p, Kind::TypeKw);
            name(p, "the type's name");
            Kind::OpaqueType
        }
        Kind::StructKw => {
            header(p, "the struct's name");
            fields(p);
            Kind::Struct
        }
        _ => signatures(p, keyword),
    }
}

/// The second word of `import skill` or `sealed type`.
fn keyword_after(p: &mut Parser<'_>, keyword: Kind) {
    mend_keyword(p, &[keyword]);
    p.expect(keyword);
}

fn import(p: &mut Parser<'_>) -> Kind {
    keyword_after(p, Kind::SkillKw);
    string(p, "the skill's name");
    Kind::Import
}

fn header(p: &mut Parser<'_>, what: &str) {
    name(p, what);
    if p.at(Kind::Less) {
        node(p, Kind::GenericParams, |p| names(p, ANGLES, "a type parameter"));
    }
}

pub(super) fn names(p: &mut Parser<'_>, brackets: super::Brackets, what: &str) {
    list(p, brackets, what, |p| at_name(p) && name(p, what));
}

fn alias_or_group(p: &mut Parser<'_>, dialect: Dialect) -> Kind {
    name(p, "the type's name");
    p.expect(Kind::Equals);
    if p.at(Kind::LeftBracket) && dialect == Dialect::Contract {
        names(p, SQUARE, "a skill's name");
        return Kind::Group;
    }
    required_type(p);
    Kind::Alias
}

fn sealed_type(p: &mut Parser<'_>) -> Kind {
    keyword_after(p, Kind::TypeKw);
    header(p, "the type's name");
    p.expect(Kind::Equals);
    p.eat(Kind::Pipe);
    loop {
        node(p, Kind::Variant, |p| {
            if name(p, "a variant") && p.at(Kind::LeftParen) {
                type_args(p, PARENS);
            }
        });
        if p.at(Kind::Comma) || (p.at(Kind::Name) && !p.starts_line()) {
            p.unexpected("`|` between variants");
            skip_line(p);
        }
        if !p.eat(Kind::Pipe) {
            return Kind::SealedType;
        }
    }
}

/// The body of a `struct`, of `extras` and of `provides`.
pub(super) fn fields(p: &mut Parser<'_>) {
    list(p, BRACES, "a field", |p| {
        let found = p.at(Kind::At) || at_name(p);
        if found {
            p.fresh_start();
            node(p, Kind::Field, |p| {
                annotations(p);
                name(p, "the field's name");
                p.expect(Kind::Colon);
                required_type(p);
            });
        }
        found
    });
}

/// An `effect`, a `protocol` or an `interface`.
fn signatures(p: &mut Parser<'_>, keyword: Kind) -> Kind {
    header(p, "a name");
    let (kind, members, outer): (_, _, fn(&Parser<'_>) -> bool) = match keyword {
        Kind::InterfaceKw => (Kind::Interface, &INTERFACE_ITEMS[1..], starts::top_item),
        Kind::EffectKw => (Kind::Effect, &[Kind::FnKw][..], |p| starts::item(p) || starts::test(p)),
        _ => (Kind::Protocol, &[Kind::FnKw][..], |p| starts::item(p) || starts::test(p)),
    };
    block(
        p,
        |_, _| false,
        outer,
        |p| {
            if !resume_at(p, members) {
                return skip_to(p, "`fn`", starts::anything);
            }
            let mark = p.start();
            let kind = item(p, Dialect::Interface);
            p.finish(mark, kind);
            p.eat(Kind::Comma);
        },
    );
    kind
}

fn function(p: &mut Parser<'_>) -> Kind {
    header(p, "the function's name");
    node(p, Kind::ParamList, |p| list(p, PARENS, "a parameter", parameter));
    if p.eat(Kind::Arrow) {
        required_type(p);
    } else if !p.starts_line() && matches!(p.current(), Kind::Name | Kind::Colon | Kind::FatArrow) {
        p.unexpected("`->` before the result's type");
        skip_line(p);
    }
    Kind::Function
}

fn parameter(p: &mut Parser<'_>) -> bool {
    let found = p.at(Kind::At) || at_name(p);
    if found {
        node(p, Kind::Param, |p| {
            annotations(p);
            name(p, "the parameter's name");
            if p.eat(Kind::Colon) {
                required_type(p);
            } else if !matches!(p.current(), Kind::Comma | Kind::RightParen) && !p.starts_line() {
                p.expect(Kind::Colon);
            }
        });
    }
    found
}

pub(super) fn required_type(p: &mut Parser<'_>) {
    if !type_(p) {
        p.missing("a type", |_| {});
    }
}

fn type_(p: &mut Parser<'_>) -> bool {
    // On a new line, a name and a colon are the next field, not this one's missing type.
    let next_field = p.starts_line() && p.nth(1) == Kind::Colon;
    let found = p.at(Kind::At) || (at_name(p) && !next_field);
    if found {
        p.nested(|p| {
            node(p, Kind::Type, |p| {
                annotations(p);
                if name(p, "a type") && p.at(Kind::Less) {
                    type_args(p, ANGLES);
                }
                p.eat(Kind::Question);
            });
        });
    }
    found
}

pub(super) fn type_args(p: &mut Parser<'_>, brackets: super::Brackets) {
    node(p, Kind::TypeArgs, |p| list(p, brackets, "a type", type_));
}

/// Returns whether there were any.
pub(super) fn annotations(p: &mut Parser<'_>) -> bool {
    let found = p.at(Kind::At);
    while p.at(Kind::At) {
        node(p, Kind::Annotation, |p| {
            p.bump();
            if name(p, "the annotation's name") && p.at(Kind::LeftParen) && !p.starts_line() {
                node(p, Kind::ArgList, |p| list(p, PARENS, "a literal", expressions::leaf));
            }
        });
    }
    found
}
