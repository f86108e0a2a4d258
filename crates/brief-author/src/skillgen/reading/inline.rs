//! Signatures in running text: a bullet, a heading, a paragraph or a table's row.

use brief_markdown::manual::{CodeSpan, Prose};
use brief_syntax::{Dialect, is_name, parse};

use crate::skillgen::listing::{
    Declaration, Listing, Sort, cut, function_at, list, without_separator,
};

/// What the header of a table says of its cells.
#[derive(Default)]
pub(super) struct Columns {
    description: Option<usize>,
    result: Option<usize>,
}

impl Columns {
    pub(super) fn of(header: &[Prose<'_>]) -> Columns {
        let find = |words: &[&str]| {
            header
                .iter()
                .position(|cell| words.iter().any(|it| cell.text.to_lowercase().contains(it)))
        };
        Columns {
            description: find(&["descr", "does", "purpose", "summary"]),
            result: find(&["return", "result"]),
        }
    }
}

pub(super) fn in_row<'t>(cells: &[Prose<'t>], columns: &Columns) -> Listing<'t> {
    let mut listings = cells.iter().map(|cell| in_prose(cell, true)).enumerate();
    let mut strays = Vec::new();
    let Some((own, mut listing)) = listings.find_map(|(at, mut listing)| {
        strays.append(&mut listing.strays);
        (!listing.declarations.is_empty()).then_some((at, listing))
    }) else {
        return Listing { strays, ..Listing::default() };
    };
    let other = |at: Option<usize>| cells.get(at.filter(|&at| at != own)?);
    let mut worded = (0..cells.len())
        .filter(|&at| Some(at) != columns.result && only_code(&cells[at]).is_none());
    let described = other(columns.description)
        .or_else(|| other(worded.rfind(|&at| at != own && !cells[at].text.is_empty())));
    let result = other(columns.result)
        .and_then(|cell| only_code(cell).or(Some(cell.text).filter(|it| is_name(it))));
    for declaration in &mut listing.declarations {
        add_result(declaration, result);
        declaration.code = declaration.code.replace("\\|", "|").into();
        if let Some(cell) = described {
            declaration.description = tidy(&cell.text.replace("\\|", "|"));
        }
    }
    listing
}

fn only_code<'t>(cell: &Prose<'t>) -> Option<&'t str> {
    cell.spans.first().filter(|span| span.range.len() == cell.text.len()).map(|span| span.code)
}

fn add_result(declaration: &mut Declaration<'_>, result: Option<&str>) {
    if let Some(result) = result.filter(|_| declaration.code.ends_with(')')) {
        declaration.code = format!("{} -> {result}", declaration.code).into();
    }
}

/// An entry is a bullet, a cell or a heading. Elsewhere a signature must start its line, or it is
/// only mentioned.
pub(super) fn in_prose<'t>(prose: &Prose<'t>, is_entry: bool) -> Listing<'t> {
    let text = prose.text;
    let mut listing = Listing::default();
    let mut found: Vec<(usize, Declaration<'t>)> = Vec::new();
    for (index, span) in prose.spans.iter().enumerate() {
        let before = text[..span.range.start].trim_end_matches(['*', '_', '[', '>', ' ', '\t']);
        let leads = before.is_empty() || before.ends_with(['\n', '\r']);
        match in_span(span.code, leads) {
            Some(Ok(declaration)) if leads || is_entry => found.push((index, declaration)),
            Some(_) => listing.strays.push(span.code),
            None => {}
        }
    }
    if found.is_empty() {
        let bare = text.trim_start_matches('*');
        let is_signature = |line: &str| function_at(line.trim_start()).is_some_and(has_marks);
        if bare.split(['\n', '\r']).any(is_signature) {
            listing.declarations = list(bare).declarations;
            listing.declarations.retain(|it| it.sort == Sort::Function && has_marks(it.source));
        }
        return listing;
    }
    let label = (found.len() == 1).then(|| &text[..prose.spans[found[0].0].range.start]);
    let mut found = found.into_iter().peekable();
    while let Some((index, mut declaration)) = found.next() {
        let end = found.peek().map_or(text.len(), |(next, _)| prose.spans[*next].range.start);
        let mut start = prose.spans[index].range.end;
        let is_result = |next: &&CodeSpan<'_>| {
            let between = text[start..next.range.start].trim();
            next.range.end <= end
                && ["->", "→"].contains(&between)
                && declaration.code.ends_with(')')
        };
        if let Some(next) = prose.spans.get(index + 1).filter(is_result) {
            add_result(&mut declaration, Some(next.code));
            start = next.range.end;
        }
        let after = tidy(without_separator(without_closers(&text[start..end])));
        let label = label.unwrap_or_default().replace("**", "");
        let label =
            tidy(label.trim_end_matches(|it: char| it.is_whitespace() || "[_-–—:：".contains(it)));
        let within = std::mem::take(&mut declaration.description);
        let has_words = |it: &String| it.contains(char::is_alphanumeric);
        declaration.description =
            [after, within, label].into_iter().find(has_words).unwrap_or_default();
        listing.declarations.push(declaration);
    }
    listing
}

/// Tells a signature from a sentence about `fn`.
fn has_marks(code: &str) -> bool {
    code.contains('(') || code.contains("->")
}

/// An error for what only resembles a signature. `leads` is whether the span starts its line.
fn in_span(code: &str, leads: bool) -> Option<Result<Declaration<'_>, ()>> {
    if let Some(text) = function_at(code).filter(|it| has_marks(it)) {
        let (signature, rest) = cut(text, Sort::Function);
        if signature.contains("(...)") || signature.contains("(…)") || rest.starts_with('{') {
            return Some(Err(()));
        }
        let declaration = Declaration::new(Sort::Function, signature.trim_end());
        return Some(Ok(Declaration { description: tidy(without_separator(rest)), ..declaration }));
    }
    let name = &code[..code.find(['(', '<'])?];
    if !leads || !is_name(name) || !code.contains('(') {
        return None;
    }
    // Without its `fn` it might be an example of a call, unless it names a result and parses.
    let whole = format!("fn {code}");
    let is_sure = code.contains("->")
        && parse(&whole.replace("\\|", "|"), Dialect::Interface).errors.is_empty();
    Some(
        is_sure
            .then(|| Declaration { code: whole.into(), ..Declaration::new(Sort::Function, code) })
            .ok_or(()),
    )
}

/// Without the ends of the emphasis and the link that a signature stood in.
fn without_closers(text: &str) -> &str {
    let text = text.trim_start_matches(['*', '_']);
    let after_link = text.strip_prefix("](").and_then(|it| it.split_once(')')).map(|it| it.1);
    after_link.unwrap_or(text).trim_start_matches(['*', '_'])
}

/// A description keeps its lines and its markup.
pub(super) fn tidy(text: &str) -> String {
    let text =
        ["<br>", "<br/>", "<br />"].iter().fold(text.to_owned(), |text, it| text.replace(it, "\n"));
    let lines = text.split(['\n', '\r']).map(|line| line.trim().trim_start_matches("> "));
    let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    text.trim_end_matches(':').to_owned()
}
