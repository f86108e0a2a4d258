//! Where constructs begin. Keywords are also names, so each is known by what follows it.
//!
//! `n` is how many tokens ahead to look.

use crate::Kind;
use crate::parser::Parser;

fn word_then(p: &Parser<'_>, n: usize, follows: &[Kind]) -> bool {
    let word = p.ahead(n + 1);
    word.kind.is_word() && !word.starts_line && follows.contains(&p.nth(n + 2))
}

pub(super) fn task(p: &Parser<'_>, n: usize) -> bool {
    p.nth(n) == Kind::TaskKw
        && word_then(p, n, &[Kind::Colon, Kind::LeftBrace, Kind::Name, Kind::UsesKw])
}

pub(super) fn test(p: &Parser<'_>) -> bool {
    p.at(Kind::TestKw) && p.nth(1) == Kind::String
}

pub(super) fn function(p: &Parser<'_>, n: usize) -> bool {
    p.nth(n) == Kind::FnKw && word_then(p, n, &[Kind::LeftParen, Kind::Less])
}

pub(super) fn type_declaration(p: &Parser<'_>) -> bool {
    match p.current() {
        Kind::OpaqueKw | Kind::SealedKw => p.nth(1) == Kind::TypeKw,
        Kind::TypeKw => word_then(p, 0, &[Kind::Equals]),
        Kind::StructKw => word_then(p, 0, &[Kind::LeftBrace, Kind::Less]),
        _ => false,
    }
}

/// What can only stand at the top of a file, and not in an interface's braces.
pub(super) fn top_item(p: &Parser<'_>) -> bool {
    match p.current() {
        Kind::TaskKw => task(p, 0),
        Kind::ImportKw => matches!(p.nth(1), Kind::SkillKw | Kind::String),
        Kind::EffectKw | Kind::ProtocolKw | Kind::InterfaceKw => {
            word_then(p, 0, &[Kind::LeftBrace, Kind::Less])
        }
        Kind::At => p.nth(1).is_word() && task(p, 2),
        _ => false,
    }
}

/// Any item but a test, which may also stand in a task.
pub(super) fn item(p: &Parser<'_>) -> bool {
    top_item(p) || type_declaration(p)
}

pub(super) fn task_member(p: &Parser<'_>, n: usize) -> bool {
    match p.nth(n) {
        Kind::StepKw => word_then(p, n, &[Kind::LeftBrace]),
        Kind::GoalKw => {
            p.nth(n + 1) == Kind::Equals && p.nth(n + 2) == Kind::String && !in_list(p, n + 3)
        }
        Kind::EffectsKw => p.nth(n + 1) == Kind::LeftBracket,
        Kind::ExtrasKw => {
            p.nth(n + 1) == Kind::LeftBrace
                || (p.nth(n + 1) == Kind::Equals
                    && p.nth(n + 2) == Kind::LeftBracket
                    && !in_list(p, n + 4))
        }
        Kind::RetryKw => p.nth(n + 1) == Kind::LeftParen && p.nth(n + 4) == Kind::LeftBrace,
        Kind::ProvidesKw
        | Kind::NeedsKw
        | Kind::ForbidsKw
        | Kind::AllowKw
        | Kind::DenyKw
        | Kind::ParallelKw
        | Kind::FallbackKw => p.nth(n + 1) == Kind::LeftBrace,
        _ => false,
    }
}

/// Tells a named argument such as `goal = "x",` from the member.
fn in_list(p: &Parser<'_>, n: usize) -> bool {
    matches!(p.nth(n), Kind::Comma | Kind::RightParen)
}

pub(super) fn binding(p: &Parser<'_>, n: usize) -> bool {
    p.nth(n) == Kind::LetKw && word_then(p, n, &[Kind::Equals, Kind::Colon])
}

/// What ends a step or a test whose `}` is missing.
pub(super) fn member_or_item(p: &Parser<'_>) -> bool {
    !matches!(p.current(), Kind::LetKw | Kind::PerformKw | Kind::Name)
        && (task_member(p, 0) || item(p) || test(p))
}

/// What ends a list whose closing bracket is missing.
pub(super) fn anything(p: &Parser<'_>) -> bool {
    member_or_item(p) || binding(p, 0) || function(p, 0)
}
