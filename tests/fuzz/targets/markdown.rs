//! A spec, and after a form feed a reply: their readers, their rules, and the Steward's edits.

#![no_main]

use std::path::Path;

use brief_analysis::markdown::{
    Asked, Charter, Plan, SPEC_PATH, Wanted, request_in, validate, with_task_marked,
    with_tasks_added,
};
use brief_analysis::{Edit, check_file, secrets};
use brief_db::Database;

const SPEC: &str = include_str!("../../guard/PROJECT_SPEC.md");

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (spec, reply) = input.split_once('\x0c').unwrap_or(if input.contains("<!-- brief") {
        (SPEC, input)
    } else {
        (input, "")
    });
    let mut db = Database::new(Path::new("/nowhere"));
    let files = [(SPEC_PATH, spec), ("reply.md", reply)]
        .map(|(name, text)| db.set_buffer(name.as_ref(), text.to_owned()));
    for file in files {
        for diagnostic in check_file(&db, file) {
            assert!(file.text(&db).get(std::ops::Range::<usize>::from(diagnostic.range)).is_some());
            Edit::apply(&diagnostic.edits, file.text(&db));
        }
    }
    validate(&db, files[1], Wanted::Auto(None));
    Charter::read(spec);
    secrets::redact(input);
    let plan = Plan::read(&db, files[0]);
    if let Some(task) = plan.current().filter(|_| plan.errors.is_empty()) {
        let ticked = Plan::of(&db, files[0], &with_task_marked(spec, task.number, true));
        assert!(ticked.tasks.iter().any(|it| it.is_done && it.number == task.number));
        with_tasks_added(spec, &["More".into()]);
    }
    if let Some(Ok(Asked::Change(patched))) = request_in(&db, files[1], files[0]) {
        assert_eq!(Plan::of(&db, files[0], &patched.text).errors, []);
    }
});
