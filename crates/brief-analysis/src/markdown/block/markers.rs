//! The comments that open and close a block.

use brief_markdown::block::{Block, CLOSER, Kind, Mode, OUTCOME_MARKER};
use brief_markdown::{Keyword, Slice};
use text_size::TextSize;

use crate::Diagnostic;
use crate::markdown::list_names;
use crate::registry::block::{BAD_OPENER, NO_COMPLETE_BLOCK, STRAY_CLOSER};
use crate::wording::{clip, closest};

pub(super) fn stray_closer(closer: Slice<'_>) -> Diagnostic {
    Diagnostic::new(&STRAY_CLOSER, closer.range(), "this marker closes no block")
}

pub(super) fn check(block: &Block<'_>, text: &str) -> Option<Diagnostic> {
    let at_opener = |message: &str| Diagnostic::new(&BAD_OPENER, block.opener.range(), message);
    let modes = || list_names(Mode::ALL, "or");
    Some(match block.kind {
        Kind::Unknown(_) if !block.opener.text.ends_with("-->") => {
            at_opener("this marker does not end with `-->`")
        }
        Kind::Unknown(name) => {
            let message = format!("unknown marker `{}`", clip(name.text));
            let outcome = closest(name.text, [OUTCOME_MARKER]);
            Diagnostic::new(&BAD_OPENER, name.range(), message).respell(outcome)
        }
        Kind::Checkpoint(mode) if mode.source.text.is_empty() => {
            at_opener("this checkpoint has no mode").fix(format!("add `mode=` with {}", modes()))
        }
        Kind::Checkpoint(mode) if mode.known.is_none() => {
            let message = format!("unknown checkpoint mode `{}`", clip(mode.source.text));
            let has_key = block.opener.text.contains('=');
            Diagnostic::new(&BAD_OPENER, mode.source.range(), message)
                .fix(format!("write `mode=` with {}", modes()))
                .respell(closest(mode.source.text, Mode::names()).filter(|_| has_key))
        }
        _ if block.closer.is_none() => unclosed(block, text),
        _ => return None,
    })
}

fn unclosed(block: &Block<'_>, text: &str) -> Diagnostic {
    let range = block.opener.range();
    let problem = Diagnostic::new(&NO_COMPLETE_BLOCK, range, "this block is never closed");
    let Some(last) = block.fields.last() else { return problem };
    // The last field has taken in the rest of the text, but only its list is surely its own.
    let own = last.items.iter().take_while(|item| item.is_bullet).last().or(last.items.first());
    let end = own.map_or(last.label, |item| item.source).range().end();
    // A marker added after a fence that is still open would be code too.
    if text[range.end().into()..end.into()].matches("```").count() % 2 == 1 {
        return problem.fix("close the code fence, then the block");
    }
    let rest_of_line = text[end.into()..].split(['\r', '\n', '<']).next().unwrap_or_default();
    problem.insert(end + TextSize::of(rest_of_line), format!("\n{CLOSER}"))
}
