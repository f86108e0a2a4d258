//! One function a rule. This file has what they share: names, lists, blocks and recovery.

mod declarations;
mod expressions;
mod starts;
mod statements;
mod tasks;

pub(crate) use declarations::source;

use crate::Kind;
use crate::parser::Parser;

/// A keyword that starts a construct on a new line is never taken for a missing name.
fn at_name(p: &Parser<'_>) -> bool {
    p.at(Kind::Name) || (p.current().is_keyword() && !(p.starts_line() && starts::anything(p)))
}

fn name(p: &mut Parser<'_>, what: &str) -> bool {
    let found = at_name(p);
    if found {
        p.bump_as(Kind::Name);
    } else {
        p.missing(what, |_| {});
    }
    found
}

fn string(p: &mut Parser<'_>, what: &str) {
    if !p.eat(Kind::String) {
        p.missing(&format!("{what} in double quotes"), |_| {});
        skip_line(p);
    }
}

/// Wraps what `rule` parses in a node.
#[inline]
fn node(p: &mut Parser<'_>, kind: Kind, rule: impl FnOnce(&mut Parser<'_>)) {
    let mark = p.start();
    rule(p);
    p.finish(mark, kind);
}

#[derive(Clone, Copy)]
struct Brackets(Kind, Kind);

const PARENS: Brackets = Brackets(Kind::LeftParen, Kind::RightParen);
const SQUARE: Brackets = Brackets(Kind::LeftBracket, Kind::RightBracket);
const ANGLES: Brackets = Brackets(Kind::Less, Kind::Greater);
const BRACES: Brackets = Brackets(Kind::LeftBrace, Kind::RightBrace);

/// Elements with optional commas. `element` returns false, having taken nothing, where none starts.
fn list(
    p: &mut Parser<'_>,
    Brackets(open, close): Brackets,
    what: &str,
    mut element: impl FnMut(&mut Parser<'_>) -> bool,
) {
    let opener = p.range();
    let opened = p.expect(open);
    if !opened && open != Kind::LeftBrace {
        return;
    }
    while !p.eat(close) {
        let ends_line = p.at(Kind::Semicolon) && p.ahead(1).starts_line;
        let abandoned = matches!(p.current(), Kind::End | Kind::RightBrace)
            || (p.starts_line() && starts::anything(p))
            || (ends_line && close != Kind::RightBrace);
        let before = p.position();
        if !abandoned && element(p) && p.position() != before {
            let is_separated =
                p.eat(Kind::Comma) || (close == Kind::RightBrace && p.eat(Kind::Semicolon));
            if !is_separated && p.touches_previous() {
                run_together(p);
            }
            continue;
        }
        let belongs_outside = matches!(p.current(), Kind::LeftBrace | Kind::Arrow | Kind::Question)
            || (close == Kind::Greater && p.at(Kind::RightParen));
        if abandoned || (belongs_outside && close != Kind::RightBrace) {
            return unclosed(p, close, opened.then_some(opener));
        }
        p.unexpected(&format!("{what} or `{}`", close.text()));
        skip_group(p);
    }
}

/// A `{ … }` whose members each start a line or follow the last. It ends early at `outer`, so that
/// a missing brace does not swallow what comes next; `inner` tells a brace too many.
fn block(
    p: &mut Parser<'_>,
    inner: fn(&Parser<'_>, usize) -> bool,
    outer: fn(&Parser<'_>) -> bool,
    mut member: impl FnMut(&mut Parser<'_>),
) {
    if !p.at(Kind::LeftBrace) {
        p.missing("`{`", |_| {});
        p.skip_while(|p| !p.at(Kind::LeftBrace) && !p.starts_line() && !inner(p, 0));
    }
    let opener = p.at(Kind::LeftBrace).then(|| p.range());
    p.eat(Kind::LeftBrace);
    loop {
        match p.current() {
            Kind::RightBrace if !inner(p, 1) => return p.bump(),
            Kind::RightBrace => {
                p.error("this `}` closes the block too early".into(), |error| {
                    error.fix = Some("remove one `}`".into());
                });
                skip_group(p);
            }
            Kind::Semicolon => p.bump(),
            _ if p.at(Kind::End) || outer(p) => return unclosed(p, Kind::RightBrace, opener),
            _ => {
                let before = p.position();
                member(p);
                if p.position() == before {
                    skip_group(p);
                }
            }
        }
    }
}

/// Commas are optional, but values that touch were not meant as two.
fn run_together(p: &mut Parser<'_>) {
    let (message, fix) = match p.current() {
        Kind::LeftBracket => ("a list cannot be indexed", "pass the whole list"),
        Kind::Name | Kind::String => (
            "this touches the value before it",
            "add a comma, or write a quote in a string as `\\\"`",
        ),
        _ => return,
    };
    p.error(message.into(), |error| error.fix = Some(fix.into()));
}

fn unclosed(p: &mut Parser<'_>, close: Kind, opener: Option<rowan::TextRange>) {
    p.missing(&format!("`{}`", close.text()), |error| {
        error.opener = opener;
        error.fix = Some(format!("close it with `{}`", close.text()));
    });
}

/// Skips tokens, and whole bracketed groups, while `more` holds between groups.
fn skip_groups(p: &mut Parser<'_>, mut more: impl FnMut(&Parser<'_>) -> bool) {
    let (mut braces, mut others) = (0_usize, 0_usize);
    p.skip_while(|p| {
        let goes_on = if braces > 0 {
            !starts::task(p, 0)
        } else if others > 0 {
            let starts_anew = p.starts_line() && starts::anything(p);
            !p.at(Kind::RightBrace) && !starts_anew
        } else {
            more(p)
        };
        match p.current() {
            Kind::LeftBrace => braces += 1,
            Kind::RightBrace => braces = braces.saturating_sub(1),
            Kind::LeftParen | Kind::LeftBracket if braces == 0 => others += 1,
            Kind::RightParen | Kind::RightBracket if braces == 0 => {
                others = others.saturating_sub(1)
            }
            _ => {}
        }
        goes_on
    });
}

fn skip_group(p: &mut Parser<'_>) {
    let start = p.position();
    skip_groups(p, |p| p.position() == start);
}

fn skip_line(p: &mut Parser<'_>) {
    skip_groups(p, |p| !p.starts_line() && !p.at(Kind::RightBrace));
}

/// Reports the current token, and skips to where `starts` holds or the block ends.
fn skip_to(p: &mut Parser<'_>, what: &str, starts: impl Fn(&Parser<'_>) -> bool) {
    p.unexpected(what);
    let start = p.position();
    skip_groups(p, |p| p.position() == start || !(starts(p) || p.at(Kind::RightBrace)));
}

/// If the current word is a slip for one of `keywords`, reports it and reads it as that keyword.
fn mend_keyword(p: &mut Parser<'_>, keywords: &[Kind]) {
    if let Some(keyword) = misspelt_keyword(p, keywords) {
        p.respell(keyword);
    }
}

fn misspelt_keyword(p: &Parser<'_>, keywords: &[Kind]) -> Option<Kind> {
    if !p.at(Kind::Name) || p.text().len() > 12 {
        return None;
    }
    let word = p.text().to_ascii_lowercase();
    let distance = |keyword: &Kind| strsim::osa_distance(&word, keyword.text());
    let nearest = keywords.iter().copied().min_by_key(distance);
    nearest.filter(|keyword| distance(keyword) <= keyword.text().len().div_ceil(6))
}

/// Whether one of `keywords` is current, however spelt. Errors count again from there.
fn resume_at(p: &mut Parser<'_>, keywords: &[Kind]) -> bool {
    let found = keywords.contains(&p.current()) || misspelt_keyword(p, keywords).is_some();
    if found {
        p.fresh_start();
        mend_keyword(p, keywords);
    }
    found
}
