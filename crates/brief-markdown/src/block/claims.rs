//! The claims on one line of proof. Each tag makes one, wherever it stands.

use super::Tag;
use crate::outline::SpanKind;
use crate::{Outline, Slice};

const SEMICOLONS: [char; 2] = [';', '；'];
const SEPARATORS: [char; 4] = [';', '；', ',', '，'];

pub(super) fn read<'t>(
    outline: &Outline<'t>,
    line: Slice<'t>,
) -> Vec<(Slice<'t>, Option<Tag<'t>>)> {
    let mut claims = Vec::new();
    let (mut rest, mut open) = (line, None::<Tag<'t>>);
    for tag in tags(outline, line) {
        let before = rest.before(tag.source);
        let claim = match open {
            _ if before.text.trim_end().ends_with(SEMICOLONS) => Some(before),
            None => None,
            // Tags that follow their words.
            Some(first) if has_words(rest.before(first.source)) => {
                Some(outline.cover(rest.before(first.source), first.source))
            }
            Some(first) => {
                let between = outline.prose_in(before.after(first.source));
                let separator = between
                    .iter()
                    .rev()
                    .find_map(|prose| prose.text.rfind(SEPARATORS).map(|at| prose.skip(at)));
                Some(separator.map_or(before, |separator| rest.before(separator)))
            }
        };
        if let Some(claim) = claim {
            claims.push((claim.trim_also(&SEPARATORS), open));
            rest =
                rest.after(claim).skip_while(|it| it.is_whitespace() || SEPARATORS.contains(&it));
        }
        open = Some(tag);
    }
    claims.push((rest, open));
    claims
}

fn has_words(text: Slice<'_>) -> bool {
    text.text.contains(char::is_alphanumeric)
}

fn tags<'t>(outline: &Outline<'t>, line: Slice<'t>) -> Vec<Tag<'t>> {
    let mut tags = Vec::new();
    let mut spans = outline.spans_in(line.range()).iter().peekable();
    let first_word = line.text.find(char::is_alphanumeric).unwrap_or_default();
    let mut rest = line;
    while let Some(at) = rest.text.find('[') {
        let bracket = rest.skip(at).range().start();
        while spans.next_if(|span| span.whole.range().end() <= bracket).is_some() {}
        let span = spans.peek().filter(|span| span.whole.range().contains(bracket));
        // A backtick is the tag's own only if it opens the span that the tag is in.
        let is_markup = |char| matches!(char, '*' | '_' | '\\') || (char == '`' && span.is_some());
        let before = rest.part(rest.text[..at].trim_end_matches(is_markup));
        let found = Tag::read(rest.after(before)).filter(|tag| {
            let leads = line.before(tag.source).text.len() < first_word
                || before.text.trim_end().ends_with(SEMICOLONS);
            // Inside a sentence, `[pass/fail]` is a phrase and a tag in code is a mention.
            let is_claim = span.is_none_or(|span| {
                let ends_line = tag.source.range().contains_range(span.whole.range())
                    && line.after(tag.source).text.trim_start_matches('.').is_empty();
                span.kind == SpanKind::Code && tags.is_empty() && ends_line
            });
            leads || (is_claim && tag.basis.known.is_some())
        });
        rest = found.map_or(rest.skip(at + 1), |tag| rest.after(tag.source));
        tags.extend(found);
    }
    tags
}
