//! `brief gen` and `brief suggest`, without a model, whose time would hide theirs.

use std::path::Path;

use serde_json::json;

use crate::{alternate, inputs, print_row, run};

pub(crate) fn rows(brief: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    inputs::write_skills(root);
    let row = |name: &str, lines: usize, arguments: &[&str]| {
        let mut peak = 0;
        let medians = alternate(1, |_| {
            let (time, memory) = run(brief, &[arguments, &["--model", "none"]].concat(), root);
            peak = peak.max(memory);
            time
        });
        print_row(name, lines, &medians, &format!("{} MiB", peak >> 20));
    };
    let write = |name: &str, text: String| std::fs::write(root.join(name), text).unwrap();
    for lines in [200, 10_000] {
        let function =
            |n| format!("    /// Load a row of table {n}\n    fn load_{n}(id: String)\n");
        let functions: String = (0..lines / 2).map(function).collect();
        write("Store.briefskill", format!("interface Store {{\n{functions}}}\n"));
        row(
            "gen, lines of interfaces",
            lines,
            &["gen", "Read the notes and save a summary", "-o", "-"],
        );

        write(
            "task.brief",
            inputs::many_tasks(lines).replace("?;", ";").replace("    effects [network]\n", ""),
        );
        row("suggest, a fix in each step", lines, &["suggest", "task.brief"]);

        let call = |n| {
            let args = json!({ "to": format!("u{n}@corp.example"), "body": "Hello" });
            format!(
                "{}\n",
                json!({ "event": "call", "skill": "Mail", "fn": "send", "args": args, "allowed": true })
            )
        };
        write("log.jsonl", (0..lines).map(call).collect());
        write("task.brief", inputs::policies(30));
        row("suggest, from a log", lines, &["suggest", "log.jsonl"]);
    }
}
