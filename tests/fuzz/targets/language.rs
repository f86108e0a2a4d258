//! A contract, its interface and its manifest, apart by form feeds: the parser and the checker.

#![no_main]

use std::path::Path;

use brief_analysis::runtime::Gate;
use brief_analysis::{Edit, check_file};
use brief_db::Database;
use brief_syntax::{Dialect, parse};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut db = Database::new(Path::new("/nowhere"));
    let texts = input.split('\x0c').chain([""; 2]);
    let files: Vec<_> = ["t.brief", "Mail.briefskill", "brief.toml"]
        .iter()
        .zip(texts)
        .map(|(name, text)| db.set_buffer(name.as_ref(), text.to_owned()))
        .collect();
    for (file, dialect) in files.iter().zip([Dialect::Contract, Dialect::Interface]) {
        assert_eq!(parse(file.text(&db), dialect).root().to_string(), file.text(&db));
    }
    for &file in &files {
        for diagnostic in check_file(&db, file) {
            assert!(file.text(&db).get(std::ops::Range::<usize>::from(diagnostic.range)).is_some());
            Edit::apply(&diagnostic.edits, file.text(&db));
        }
    }
    Gate::of_tasks(&db, files[0]);
});
