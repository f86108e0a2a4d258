//! Which passages of a README declare the skill, and which words describe each function.

mod inline;

use brief_markdown::manual::{Manual, Passage};
use rustc_hash::FxHashSet;

use self::inline::{Columns, in_prose, in_row, tidy};
use super::listing::{Declaration, Listing, Sort, is_contract, list, name_in};

/// Where such a heading has functions under it, the rest of the file only speaks of them.
fn is_list_title(title: &str) -> bool {
    const FILLERS: &str = "the available supported exposed mcp";
    const NOUNS: &str =
        "interface function api capabilities tool method operation signature type 接口 函数";
    let title = title.to_lowercase();
    let is_one_of = |word: &str, words: &str| words.split(' ').any(|it| it == word);
    let mut words = title.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty());
    words
        .find(|it| !is_one_of(it, FILLERS))
        .is_some_and(|it| is_one_of(it, NOUNS) || is_one_of(it.trim_end_matches('s'), NOUNS))
}

const OUTSIDE: &str = "it is not under a heading such as `Interface`, as the others are";
const UNCLEAR: &str =
    "a signature is `fn name(a: Type) -> Type`, and starts a line or stands in a bullet";

pub(super) struct Reading<'t> {
    pub(super) declarations: Vec<Declaration<'t>>,
    /// Each with the reason.
    pub(super) left_out: Vec<(&'t str, &'static str)>,
}

pub(super) fn read<'t>(manual: &Manual<'t>) -> Reading<'t> {
    let (mut inside, mut outside, mut strays) = (Vec::new(), Vec::new(), Vec::new());
    // The level of the list's heading, while the sections are under one.
    let mut listed_under: Option<u8> = None;
    let mut has_title = false;
    for section in manual.passages.chunk_by(|_, next| !matches!(next, Passage::Heading(..))) {
        if let Passage::Heading(level, title) = &section[0] {
            // A file's own title may well start with "Tool", and says nothing of its sections.
            let is_title = !std::mem::replace(&mut has_title, true) && *level == 1;
            let own = (!is_title && is_list_title(title.text)).then_some(*level);
            listed_under = listed_under.filter(|above| above < level).or(own);
        }
        let mut columns = Columns::default();
        let mut listings: Vec<Listing<'t>> =
            section.iter().map(|it| in_passage(it, &mut columns, listed_under.is_some())).collect();
        describe_from_neighbours(section, &mut listings);
        for listing in listings {
            if listed_under.is_some() { &mut inside } else { &mut outside }
                .extend(listing.declarations);
            strays.extend(listing.strays.into_iter().map(|it| (it, listed_under.is_some())));
        }
    }
    let is_function = |it: &Declaration<'_>| it.sort == Sort::Function;
    let mut left_out = Vec::new();
    let has_list = inside.iter().any(is_function);
    if has_list {
        left_out
            .extend(outside.extract_if(.., |it| is_function(it)).map(|it| (it.source, OUTSIDE)));
    }
    inside.append(&mut outside);
    left_out.extend(
        strays
            .into_iter()
            .filter(|(_, is_inside)| *is_inside || !has_list)
            .map(|it| (it.0, UNCLEAR)),
    );
    let declared: FxHashSet<&str> =
        inside.iter().filter(|it| is_function(it)).map(Declaration::name).collect();
    left_out.retain(|(text, _)| !declared.contains(name_in(text)));
    Reading { declarations: inside, left_out }
}

fn in_passage<'t>(passage: &Passage<'t>, columns: &mut Columns, is_listed: bool) -> Listing<'t> {
    match passage {
        Passage::Code { body, .. } if is_contract(body) => Listing::default(),
        Passage::Code { language, body } => {
            let listing = list(body);
            // Other languages have `type` and `struct` too.
            let is_ours = listing.declarations.iter().any(|it| it.sort == Sort::Function)
                || *language == "briefskill"
                || (is_listed && ["", "brief", "text"].contains(language));
            if is_ours { listing } else { Listing::default() }
        }
        Passage::Heading(_, prose) | Passage::Item(prose) => in_prose(prose, true),
        Passage::Paragraph(prose) => in_prose(prose, false),
        Passage::Header(cells) => {
            *columns = Columns::of(cells);
            in_row(cells, &Columns::default())
        }
        Passage::Row(cells) => in_row(cells, columns),
    }
}

/// A signature that stands by itself takes the paragraph next to it.
fn describe_from_neighbours(section: &[Passage<'_>], listings: &mut [Listing<'_>]) {
    let paragraphs: Vec<Option<&str>> = (section.iter().zip(&*listings))
        .map(|(passage, listing)| match passage {
            Passage::Paragraph(prose) if listing.declarations.is_empty() => Some(prose.text),
            _ => None,
        })
        .collect();
    let paragraph = |at: usize| paragraphs.get(at).copied().flatten();
    let is_only = listings.iter().filter(|it| !it.declarations.is_empty()).count() == 1;
    let opening = paragraph(usize::from(matches!(section[0], Passage::Heading(..))));
    let ends_with_prose = paragraph(section.len() - 1).is_some();
    for (at, listing) in listings.iter_mut().enumerate() {
        let mut functions = listing.declarations.iter_mut().filter(|it| it.sort == Sort::Function);
        let (Some(function), None) = (functions.next(), functions.next()) else { continue };
        if !function.description.is_empty()
            || matches!(section[at], Passage::Item(_) | Passage::Row(_))
        {
            continue;
        }
        let (before, after) = (at.checked_sub(1).and_then(paragraph), paragraph(at + 1));
        let words = match section[at] {
            _ if is_only => opening.or(after),
            Passage::Heading(..) => after,
            _ if before.is_some_and(|it| it.ends_with(':'))
                || (opening.is_some() && !ends_with_prose) =>
            {
                before
            }
            _ => after.filter(|it| !it.ends_with(':')),
        };
        function.description = tidy(words.unwrap_or_default());
    }
}
