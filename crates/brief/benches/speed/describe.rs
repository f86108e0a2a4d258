//! `skillgen` and `doc`.

use std::path::{Path, PathBuf};

use crate::{BUDGET, alternate, inputs, print_row};

/// Half of the signatures are in a fence and half in bullets, each on one line as the peer needs.
fn readme(lines: usize) -> String {
    let signature = |name: String| {
        format!("fn {name}(id: @nonEmpty String, max: @range(1, 50) Int) -> Result<Row>")
    };
    let fenced =
        (0..lines / 4).map(|n| format!("/// Load row {n}\n{}\n", signature(format!("load{n}"))));
    let listed =
        (0..lines / 2).map(|n| format!("- `{}` - Find row {n}\n", signature(format!("find{n}"))));
    format!(
        "# Store\n\n## Interface\n\n```\n{}```\n\n{}",
        fenced.collect::<String>(),
        listed.collect::<String>()
    )
}

pub(crate) fn run(programs: &[PathBuf], root: &Path, filter: &str) {
    std::fs::create_dir_all(root.join("Store")).unwrap();
    let rows: [(&str, [&str; 2], &str, inputs::Shape); 3] = [
        ("skillgen", ["skillgen", "Store"], "Store/README.md", readme),
        ("doc, policies", ["doc", "task.brief"], "task.brief", inputs::policies),
        ("doc, long tasks", ["doc", "task.brief"], "task.brief", inputs::long_tasks),
    ];
    for (name, arguments, input, shape) in rows.into_iter().filter(|row| row.0.contains(filter)) {
        let mut running = programs.len();
        for lines in [200, 10_000, 100_000] {
            std::fs::write(root.join(input), shape(lines)).unwrap();
            let mut peak = 0;
            let medians = alternate(running, |index| {
                // Each run writes the interface anew.
                let _ = std::fs::remove_file(root.join("Store/Store.briefskill"));
                let (time, memory) = crate::run(&programs[index], &arguments, root);
                peak = peak.max(if index == 0 { memory } else { 0 });
                time
            });
            print_row(name, lines, &medians, &format!("{} MiB", peak >> 20));
            if medians.last() > Some(&(BUDGET / 4)) {
                running = 1;
            }
        }
    }
}
