//! A task and its members.

use super::declarations::{fields, names};
use super::{
    BRACES, PARENS, SQUARE, at_name, block, list, mend_keyword, name, node, resume_at, skip_line,
    skip_to, starts, statements, string,
};
use crate::Kind;
use crate::parser::Parser;

const MEMBERS: &[Kind] = &[
    Kind::StepKw,
    Kind::GoalKw,
    Kind::NeedsKw,
    Kind::ForbidsKw,
    Kind::AllowKw,
    Kind::DenyKw,
    Kind::EffectsKw,
    Kind::ExtrasKw,
    Kind::ProvidesKw,
    Kind::ParallelKw,
    Kind::FallbackKw,
    Kind::RetryKw,
    Kind::TestKw,
];

// Like every rule that returns a kind, this starts after its keyword.
pub(super) fn task(p: &mut Parser<'_>) -> Kind {
    name(p, "the task's name");
    p.expect(Kind::Colon);
    if p.text() != "TaskBrief" {
        p.missing("`TaskBrief`", |error| error.fix = Some("write `task Name : TaskBrief`".into()));
    }
    p.eat(Kind::Name);
    mend_keyword(p, &[Kind::UsesKw]);
    if p.at(Kind::UsesKw) {
        node(p, Kind::Uses, |p| {
            p.bump();
            names(p, SQUARE, "a skill's name");
        });
    }
    block(p, starts::task_member, starts::item, member);
    Kind::Task
}

fn member(p: &mut Parser<'_>) {
    if !resume_at(p, MEMBERS) {
        return skip_to(p, "`goal`, `step` or another member of a task", starts::member_or_item);
    }
    let (mark, keyword) = (p.start(), p.current());
    p.bump();
    let kind = match keyword {
        Kind::StepKw => statements::step(p),
        Kind::TestKw => statements::test(p),
        Kind::EffectsKw => effects(p),
        Kind::GoalKw => {
            if !p.expect(Kind::Equals) {
                p.eat(Kind::Colon);
            }
            string(p, "the goal");
            Kind::Goal
        }
        Kind::ExtrasKw if p.eat(Kind::Equals) => text_extras(p),
        Kind::ExtrasKw | Kind::ProvidesKw => {
            fields(p);
            if keyword == Kind::ExtrasKw { Kind::Extras } else { Kind::Provides }
        }
        Kind::NeedsKw => {
            entries(
                p,
                &[Kind::EnvKw, Kind::FeatureKw, Kind::ConfigKw],
                "`env`, `feature`, `config`",
            );
            Kind::Needs
        }
        Kind::ForbidsKw => {
            entries(p, &[Kind::SkillKw, Kind::FuncKw], "`skill`, `func`");
            Kind::Forbids
        }
        Kind::AllowKw | Kind::DenyKw => {
            list(p, BRACES, "a pattern such as `Skill.function`", pattern);
            if keyword == Kind::AllowKw { Kind::Allow } else { Kind::Deny }
        }
        _ => combinator(p, keyword),
    };
    p.finish(mark, kind);
    p.eat(Kind::Comma);
}

pub(super) fn effects(p: &mut Parser<'_>) -> Kind {
    names(p, SQUARE, "an effect's label");
    Kind::Effects
}

fn text_extras(p: &mut Parser<'_>) -> Kind {
    list(p, SQUARE, "a name in double quotes", |p| {
        let found = p.at(Kind::String);
        if found {
            node(p, Kind::Entry, |p| {
                p.bump();
                p.expect(Kind::Colon);
                string(p, "a value");
            });
        }
        found
    });
    Kind::TextExtras
}

fn entries(p: &mut Parser<'_>, keywords: &[Kind], what: &str) {
    list(p, BRACES, what, |p| {
        if p.at(Kind::FnKw) && keywords.contains(&Kind::FuncKw) {
            p.respell(Kind::FuncKw);
        }
        mend_keyword(p, keywords);
        let found = keywords.contains(&p.current());
        if found {
            node(p, Kind::Entry, |p| {
                p.bump();
                string(p, "a name");
            });
        }
        found
    });
}

pub(super) fn pattern(p: &mut Parser<'_>) -> bool {
    if !at_name(p) {
        return false;
    }
    p.fresh_start();
    node(p, Kind::Pattern, |p| {
        p.bump_as(Kind::Name);
        let named =
            p.expect(Kind::Dot) && (p.eat(Kind::Star) || name(p, "a function's name or `*`"));
        if !named {
            skip_line(p);
        } else if p.at(Kind::LeftParen) {
            list(p, PARENS, "a parameter's name", pattern_argument);
        }
    });
    true
}

fn pattern_argument(p: &mut Parser<'_>) -> bool {
    if !at_name(p) {
        return false;
    }
    node(p, Kind::PatternArg, |p| {
        p.bump_as(Kind::Name);
        while p.eat(Kind::Dot) && name(p, "a field's name") {}
        let _ = p.eat(Kind::Colon) || p.expect(Kind::Equals);
        if p.current().is_literal() || p.at(Kind::Star) {
            p.bump();
        } else {
            p.missing("a string, a number, `true`, `false` or `*`", |_| {});
        }
    });
    true
}

fn combinator(p: &mut Parser<'_>, keyword: Kind) -> Kind {
    if keyword == Kind::RetryKw {
        p.expect(Kind::LeftParen);
        if !p.at(Kind::Int) || p.text().starts_with('-') {
            p.missing("the number of retries", |_| {});
            p.skip_while(|p| {
                !p.starts_line() && !matches!(p.current(), Kind::RightParen | Kind::LeftBrace)
            });
        }
        p.eat(Kind::Int);
        p.expect(Kind::RightParen);
    }
    let opener = p.range();
    let mut count = 0;
    list(p, BRACES, "a step's name", |p| {
        if p.at(Kind::StepKw) && p.nth(1).is_word() {
            p.bump();
        }
        count += 1;
        if keyword == Kind::RetryKw && count == 2 {
            p.error("`retry` takes one step".into(), |error| {
                error.fix = Some("give each step a `retry` of its own".into());
            });
        }
        at_name(p) && name(p, "a step's name")
    });
    match keyword {
        Kind::ParallelKw => Kind::Parallel,
        Kind::FallbackKw => Kind::Fallback,
        _ => {
            if count == 0 {
                p.error("`retry` needs a step's name".into(), |error| error.range = opener);
            }
            Kind::Retry
        }
    }
}
