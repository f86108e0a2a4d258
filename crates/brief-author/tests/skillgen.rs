//! Whatever a README holds, it gives located errors, or an interface that checks and is formatted.

use std::path::Path;

use brief_analysis::check_file;
use brief_author::skillgen::{Skill, generate};
use brief_db::{Database, Db};
use brief_fmt::{Language, format};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\u{a0}", "é", "邮", "- ", "> ", "# ", "## API", "|", "\\|",
    "\n|-|-|\n", "\n```\n", "`", "**", "<!--", "-->", "---", "name: x", "fn ", "(", ")", "<", ">", "{", "}", "\"",
    " -> ", " — ", ":", "//", "/// ", "abi_version: 2", "fn a(x: Int) -> Int", "`fn b()`", "`c(x: Int) -> É`",
    "\n- `fn d(x: @enum(\"a\") String)` ", "\nfn e()\n", "struct P { a: Int }", "opaque type T", "effects [a]",
];

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_readme(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24)) {
        let (folder, readme) = (tempfile::tempdir().unwrap(), pieces.concat());
        let mut db = Database::new(folder.path());
        let source = db.set_buffer(Path::new("README.md"), readme.clone());
        let skill = Skill { name: "S".into(), source, interface: db.file(Path::new("S.briefskill")) };
        let generated = generate(&mut db, &skill);
        for diagnostic in &generated.diagnostics {
            prop_assert!(readme.get(std::ops::Range::from(diagnostic.range)).is_some());
        }
        let has_errors = generated.diagnostics.iter().any(|it| it.is_error());
        prop_assert_eq!(generated.text.is_none(), has_errors, "{:?}", readme);
        if let Some(text) = generated.text.filter(|_| generated.functions > 0) {
            prop_assert_eq!(format(&text, Language::Interface), Some(text.clone()));
            db.set_buffer(Path::new("S.briefskill"), text);
            let found = check_file(&db, skill.interface);
            prop_assert!(found.iter().all(|it| !it.is_error() && it.rule.code != "W102"), "{:?}", found);
        }
    }
}
