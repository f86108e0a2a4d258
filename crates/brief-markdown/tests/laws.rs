//! What holds for any text.

use brief_markdown::block::{Blocks, CLOSER};
use brief_markdown::{Document, MAX_NESTING, Outline};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PIECES: &[&str] = &[
    "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "- ", "1. ", "> ", "# ", "---", "===", "```",
    "`", "*", "**", "_", "[", "]", "](", ")", "[a]: b", "\\", "&amp;", "<!--", "-->", "<div>",
    "<pre>", "word", "汉", "😀", "\u{feff}", "\0",
];

fn markdown() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_tree_prints_back_its_text(text in prop_oneof![markdown(), any::<String>()]) {
        prop_assert_eq!(Document::parse(&text).syntax().to_string(), text);
    }

    #[test]
    fn no_word_in_a_block_is_dropped(value in markdown()) {
        let text = format!("<!-- briefspec:outcome:v1 -->\nGaps: {value}\n{CLOSER}\n");
        let blocks = Blocks::read(&Outline::new(&Document::parse(&text), &text));
        let read = blocks.blocks[0].fields[0].text();
        prop_assert_eq!(read.matches("word").count(), value.matches("word").count());
    }
}

#[test]
fn nesting_is_refused_past_the_limit() {
    assert_eq!(Document::parse(&">".repeat(MAX_NESTING)).too_deep(), None);
    for text in [
        ">".repeat(100_000) + &"lazy\n".repeat(1000),
        "- ".repeat(100_000) + "a",
        format!("{0}a{0}", "*".repeat(100_000)),
    ] {
        let document = Document::parse(&text);
        assert!(document.too_deep().is_some());
        assert_eq!(document.syntax().to_string(), text);
    }
}
