//! The formatter's laws, in each language.

#![no_main]

#[allow(dead_code, reason = "the tests need more of it")]
#[path = "../../../crates/brief-fmt/tests/fmt/laws.rs"]
mod laws;

use brief_fmt::Language;

libfuzzer_sys::fuzz_target!(|input: &str| {
    // No file with a NUL is formatted, and a byte-order mark is taken off before.
    if !input.contains('\0') && !input.starts_with('\u{feff}') {
        for language in [Language::Contract, Language::Interface, Language::Markdown] {
            laws::hold(input, language);
        }
    }
});
