//! The spec's errors, for a reader who does not have it open.

use brief_analysis::Diagnostic;
use brief_analysis::registry::spec::OPEN_PLACEHOLDER;
use brief_db::Lines;
use brief_markdown::spec::Spec;
use brief_markdown::{Document, Keyword, Outline};

use crate::messages::{self, joined, quote};

/// Enough for one in each section.
const MAX_OPEN: usize = 16;

/// Each with its line. The open questions differ only in their place, so they are told as one.
pub(super) fn describe(text: &str, errors: &[Diagnostic]) -> String {
    let lines = Lines::new(text);
    let line_of = |error: &Diagnostic| lines.line_of(error.range.start()) + 1;
    let (open, others): (Vec<_>, Vec<_>) =
        errors.iter().partition(|it| it.rule == &OPEN_PLACEHOLDER);
    let of_open = open.first().map(|first| {
        let document = Document::parse(text);
        let outline = Outline::new(&document, text);
        let sections = Spec::read(&outline).sections;
        let places = open.iter().take(MAX_OPEN).map(|error| {
            match sections.iter().rfind(|it| it.range.contains_range(error.range)) {
                Some(section) => {
                    format!("`{}` (line {})", section.name.name(), line_of(error))
                }
                None => format!("line {}", line_of(error)),
            }
        });
        let more = if open.len() > MAX_OPEN { " and more" } else { "" };
        let places = places.collect::<Vec<_>>().join(", ");
        let message = format!("the user's answer is still missing in {places}{more}");
        messages::describe(&Diagnostic::new(first.rule, first.range, message))
    });
    let of_others = (!others.is_empty()).then(|| {
        quote(others.into_iter(), |it| format!("line {}: {}", line_of(it), messages::describe(it)))
    });
    joined([of_open, of_others], "\n").unwrap_or_default()
}
