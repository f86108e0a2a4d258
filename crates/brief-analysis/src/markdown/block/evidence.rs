//! The form of one item of proof.

use brief_markdown::block::limits::{MAX_DESCRIPTION, MAX_LOCATOR};
use brief_markdown::block::{Evidence, Finding, LocatorKind};
use brief_markdown::{Keyword, Written};

use crate::Diagnostic;
use crate::markdown::list_names;
use crate::registry::block::{BAD_TAG, NO_LOCATOR, TOO_LONG};
use crate::wording::{clip, closest};

pub(super) fn check(evidence: &Evidence<'_>, out: &mut Vec<Diagnostic>) {
    let range = evidence.source.range();
    if evidence.locators.is_empty() {
        out.push(Diagnostic::new(&NO_LOCATOR, range, "this proof gives nothing to look at"));
    }
    match evidence.tag {
        Some(tag) => {
            out.extend(unknown(tag.basis, "basis").or_else(|| unknown(tag.finding, "result")))
        }
        None => out.push(Diagnostic::new(&BAD_TAG, range, "this proof has no evidence tag")),
    }
    let mut limit = |range, name, length, limit| {
        if length > limit {
            let message = format!("this {name} has {length} characters, and the limit is {limit}");
            out.push(Diagnostic::new(&TOO_LONG, range, message));
        }
    };
    limit(range, "proof's description", evidence.description_length(), MAX_DESCRIPTION);
    // A code block shows output, and is no address.
    for locator in evidence.locators.iter().filter(|it| it.kind != LocatorKind::CodeBlock) {
        limit(locator.source.range(), "locator", locator.target.text.chars().count(), MAX_LOCATOR);
    }
}

/// A failure counts however it is spelt, so that a slip cannot turn it into a mere warning.
pub(super) fn fails(evidence: &Evidence<'_>) -> bool {
    const SYNONYMS: &[&str] = &["error", "errors", "errored", "broken", "crashed", "red"];
    evidence.tag.is_some_and(|tag| {
        meant(tag.finding) == Some(Finding::Fail.name())
            || SYNONYMS.iter().any(|word| word.eq_ignore_ascii_case(tag.finding.source.text))
    })
}

fn meant<K: Keyword>(word: Written<'_, K>) -> Option<&'static str> {
    let text = word.source.text.to_ascii_lowercase();
    K::names().find(|name| text.starts_with(name)).or_else(|| closest(&text, K::names()))
}

fn unknown<K: Keyword>(word: Written<'_, K>, role: &str) -> Option<Diagnostic> {
    let text = word.known.is_none().then_some(word.source.text)?;
    let message = format!("unknown {role} `{}` in this evidence tag", clip(text));
    let problem = Diagnostic::new(&BAD_TAG, word.source.range(), message);
    Some(problem.fix(format!("use {}", list_names(K::ALL, "or"))).respell(meant(word)))
}
