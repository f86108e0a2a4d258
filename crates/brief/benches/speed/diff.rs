//! `brief diff`, on contracts in which each task has changed.

use std::path::Path;

use crate::{alternate, inputs, print_row, run};

pub(crate) fn rows(brief: &Path, root: &Path) {
    let edits = [
        ("diff, no change of rights", "Send digest", "Mail digest"),
        ("diff, each task widened", "boss@*", "chief@*"),
    ];
    for (name, old, new) in edits {
        for lines in [200, 10_000] {
            let text = inputs::policies(lines);
            std::fs::write(root.join("new.brief"), text.replace(old, new)).unwrap();
            std::fs::write(root.join("task.brief"), text).unwrap();
            let mut peak = 0;
            let medians = alternate(1, |_| {
                let (time, memory) = run(brief, &["diff", "task.brief", "new.brief"], root);
                peak = peak.max(memory);
                time
            });
            print_row(name, lines, &medians, &format!("{} MiB", peak >> 20));
        }
    }
}
