//! A project mode that is unknown, or not chosen.

use brief_markdown::Keyword;
use brief_markdown::spec::{ProjectMode, SectionName, Spec};

use crate::Diagnostic;
use crate::registry::spec::{AMBIGUOUS_PROJECT_MODE, UNKNOWN_PROJECT_MODE};
use crate::wording::{clip, closest};

pub(super) fn check(spec: &Spec<'_>, out: &mut Vec<Diagnostic>) {
    if spec.section(SectionName::Mode).is_none_or(|section| section.is_empty) {
        return;
    }
    match spec.modes[..] {
        [mode] if mode.known.is_none() => {
            let message = format!("unknown project mode `{}`", clip(mode.source.text));
            let problem = Diagnostic::new(&UNKNOWN_PROJECT_MODE, mode.source.range(), message);
            out.push(problem.respell(closest(mode.source.text, ProjectMode::names())));
        }
        [first, second, ..] => {
            let message = "the spec names two project modes";
            let problem = Diagnostic::new(&AMBIGUOUS_PROJECT_MODE, second.source.range(), message);
            out.push(problem.label(first.source.range(), "the other one"));
        }
        _ => {}
    }
}
