//! The laws, on seeded random layouts.

use brief_fmt::{Language, format};
use brief_syntax::{Dialect, Element, Kind, Node, parse};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::laws;

const TOUR: &str = include_str!("../../../../tests/syntax/tour.brief");

/// Where each token of `node` starts, apart from white space.
fn token_starts(node: Node<'_>) -> Vec<usize> {
    let starts = |child: Element<'_>| match child {
        Element::Node(node) => token_starts(node),
        _ if child.kind() == Kind::Whitespace => Vec::new(),
        _ => vec![child.range().start().into()],
    };
    node.children().flat_map(starts).collect()
}

fn tour_with(mut insertions: Vec<(usize, &str)>) -> String {
    insertions.sort_unstable();
    let mut text = TOUR.to_owned();
    insertions.iter().rev().for_each(|(at, trivia)| text.insert_str(*at, trivia));
    text
}

/// Also demands that no item was merely copied: each has a tab, which only layout removes.
fn is_laid_out_lawfully(text: &str) -> bool {
    let Some(formatted) = laws::hold(&text.replace(" {", "\t{"), Language::Contract) else {
        return false;
    };
    assert!(!formatted.contains('\t'), "{formatted}");
    assert!(formatted.lines().all(|line| line == line.trim_end()), "{formatted}");
    true
}

#[test]
fn a_comment_may_stand_before_any_token() {
    let starts = token_starts(parse(TOUR, Dialect::Contract).root());
    for trivia in ["// after\n", "\n\n// above\n"] {
        let texts = starts.iter().map(|&at| tour_with(vec![(at, trivia)]));
        // A line end in some places is a syntax error.
        let formatted = texts.filter(|text| is_laid_out_lawfully(text)).count();
        assert!(formatted > starts.len() * 9 / 10);
    }
}

fn block_line() -> impl Strategy<Value = String> {
    let lead =
        select(&["", "", "", "- ", "* ", "+   ", "  * ", "    - ", "1. ", "### ", "> ", "  "][..]);
    let label = select(
        &[
            "",
            "",
            "",
            "status: ",
            "**Proof:** ",
            "**gaps**：",
            "_Next_ : ",
            "**Outcome: ",
            "**Open**",
            "Note: ",
        ][..],
    );
    let value = select(
        &[
            "",
            "",
            "**done**.",
            "None",
            "text**",
            "[Direct / PASS] `a.rs`",
            "`[derived/info]` b.rs:2",
            "a:",
            "```",
            "x<br>",
            "---",
        ][..],
    );
    (lead, label, value).prop_map(|(lead, label, value)| format!("{lead}{label}{value}\n"))
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_layout_of_the_tour_obeys_the_laws(insertions in prop::collection::vec(
        (any::<Index>(), select(&[" ", "\n", "\n\n\n", "// a\n", "\n/// b \n", "// c\n\n// d\n\n"][..])),
        0..16,
    )) {
        let starts = token_starts(parse(TOUR, Dialect::Contract).root());
        let insertions = insertions.iter().map(|(index, trivia)| (*index.get(&starts), *trivia));
        is_laid_out_lawfully(&tour_with(insertions.collect()));
    }

    #[test]
    fn any_conditions_obey_the_laws(words in prop::collection::vec(
        select(&["a", "goal", "step", "\"s\"", "(", ")", "[", "]", ",", ";", "?", ".", "&&", "=", "@", "\n", "// c\n"][..]),
        0..12,
    )) {
        let text = format!("task A:TaskBrief{{step S{{pre{{{}}}}}}}", words.join(" "));
        laws::hold(&text, Language::Contract);
    }

    #[test]
    fn any_block_obeys_the_laws(lines in prop::collection::vec(block_line(), 0..10)) {
        let text = format!("* a\n\n<!--briefspec:outcome:v1-->\n{}<!--/briefspec-->\n* b", lines.concat());
        laws::hold(&text, Language::Markdown);
    }

    #[test]
    fn spaces_within_a_line_make_no_difference(places in prop::collection::vec(any::<Index>(), 0..40)) {
        // Prose is kept as it is written.
        let prose = TOUR.find("inbox").unwrap()..=TOUR.find("reachable").unwrap();
        let starts = token_starts(parse(TOUR, Dialect::Contract).root());
        let places = places.iter().map(|index| *index.get(&starts)).filter(|at| !prose.contains(at));
        let spaced = tour_with(places.map(|at| (at, " \t")).collect());
        prop_assert_eq!(format(&spaced, Language::Contract), format(TOUR, Language::Contract));
    }
}
