//! Laws that hold for any text.

use brief_syntax::ast::{Expr, Item, Step};
use brief_syntax::{Dialect, MAX_DEPTH, Node, parse, quote, split};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TOUR: &str = include_str!("../../../tests/syntax/tour.brief");

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 1500, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Pieces of the language and of its usual mistakes, in any order.
fn token_soup() -> impl Strategy<Value = String> {
    let mut pieces: Vec<&str> = TOUR.split_inclusive([' ', '\n', '(', '.', '<']).collect();
    pieces.extend(
        ["\"", "\\", "/*", "*/", "#", "'", "“", "é", "\r", "\u{feff}", "\ntask T :", "\u{a0}"]
            .repeat(6),
    );
    prop::collection::vec(prop::sample::select(pieces), 0..60).prop_map(|pieces| pieces.concat())
}

/// The tour with a stretch of it replaced.
fn damaged_tour() -> impl Strategy<Value = String> {
    (0..TOUR.len(), 0..30_usize, token_soup()).prop_map(|(start, length, soup)| {
        let at = |offset| TOUR.floor_char_boundary(offset);
        let soup = &soup[..soup.floor_char_boundary(length)];
        format!("{}{soup}{}", &TOUR[..at(start)], &TOUR[at(start + length)..])
    })
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![any::<String>(), token_soup(), damaged_tour()]
}

/// The kind and text of each item.
fn outline(text: &str) -> Vec<String> {
    let parse = parse(text, Dialect::Contract);
    parse.items().map(|item| format!("{:?} {}", item.kind(), *item)).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_prints_back(text in any_text()) {
        for dialect in [Dialect::Contract, Dialect::Interface] {
            let parse = parse(&text, dialect);
            prop_assert_eq!(&parse.root().to_string(), &text);
            for error in &parse.errors {
                prop_assert!(text.get(std::ops::Range::<usize>::from(error.range)).is_some());
            }
        }
    }

    #[test]
    fn nothing_is_skipped_in_silence(text in any_text()) {
        fn has_junk(node: Node<'_>) -> bool {
            use brief_syntax::Kind::{Error, Junk};
            node.children().any(|child| matches!(child.kind(), Error | Junk)) || node.all().any(has_junk)
        }
        let parse = parse(&text, Dialect::Contract);
        prop_assert!(!has_junk(parse.root()) || !parse.errors.is_empty());
    }

    #[test]
    fn pieces_cover_the_text_and_agree_with_the_whole(text in any_text()) {
        let pieces: Vec<&str> = split(&text).into_iter().map(|range| &text[range]).collect();
        prop_assert_eq!(&pieces.concat(), &text);
        let parses = |text: &str| parse(text, Dialect::Contract).errors.is_empty();
        prop_assert_eq!(pieces.iter().all(|piece| parses(piece)), parses(&text));
        if parses(&text) {
            prop_assert_eq!(pieces.into_iter().flat_map(outline).collect::<Vec<_>>(), outline(&text));
        }
    }

    #[test]
    fn a_quoted_string_means_its_text(value in r#"(.|[\\"\n\r\tnt]){0,12}"#) {
        let parse = parse(&format!("task A : TaskBrief {{ step S {{ {} }} }}", quote(&value)), Dialect::Contract);
        let Some(Item::Task(task)) = parse.items().next() else { panic!("no task") };
        let statement = task.first::<Step>().unwrap().first::<Node>().unwrap();
        let Some(Expr::Literal(literal)) = statement.expr() else { panic!("no literal") };
        prop_assert_eq!(literal.value(), value);
    }
}

#[test]
fn the_tour_parses() {
    assert_eq!(parse(TOUR, Dialect::Contract).errors, []);
}

/// Deletes each token of the tour in turn.
#[test]
fn one_missing_token_gives_at_most_one_error() {
    fn tokens(node: Node<'_>, out: &mut Vec<brief_syntax::TextRange>) {
        for child in node.children().filter(|child| !child.kind().is_trivia()) {
            match child {
                brief_syntax::Element::Node(node) => tokens(node, out),
                brief_syntax::Element::Token(token) => out.push(token.range()),
            }
        }
    }
    let mut ranges = Vec::new();
    tokens(parse(TOUR, Dialect::Contract).root(), &mut ranges);
    let mut cascades = Vec::new();
    for range in ranges {
        let (before, after) = (&TOUR[..range.start().into()], &TOUR[range.end().into()..]);
        let text = format!("{before}{after}");
        let errors = split(&text)
            .into_iter()
            .flat_map(|piece| parse(&text[piece], Dialect::Contract).errors);
        let messages: Vec<String> = errors.map(|error| error.message).collect();
        if messages.len() > 1 {
            cascades.push(format!(
                "line {}, `{}`: {messages:?}",
                before.matches('\n').count() + 1,
                &TOUR[range]
            ));
        }
    }
    assert!(cascades.is_empty(), "{}", cascades.join("\n"));
}

#[test]
fn deep_nesting_is_refused_with_one_error() {
    for unit in ["f(", "[", "(", "!", "await ", "{a: ", "match ", "a.", "a || ", "@url "] {
        let text =
            format!("task A : TaskBrief {{ step S {{ let x = {}x }} }}", unit.repeat(20_000));
        let errors = parse(&text, Dialect::Contract).errors;
        let messages: Vec<&str> = errors.iter().map(|error| error.message.as_str()).collect();
        let expected: &[&str] =
            if unit == "@url " { &[] } else { &["this is nested more than 256 deep"] };
        assert_eq!(messages, expected, "{unit}");
    }
    let depth = MAX_DEPTH as usize;
    let nested = |depth| format!("type T = {}Int{}", "List<".repeat(depth), ">".repeat(depth));
    assert_eq!(parse(&nested(depth - 1), Dialect::Contract).errors, []);
    assert_eq!(parse(&nested(depth), Dialect::Contract).errors.len(), 1);
}
