//! The commands that only read and write files, each at three sizes.

use std::path::{Path, PathBuf};

use crate::inputs::{self, Shape, write};
use crate::{BUDGET, alternate, print_row};

const TASK: &str = "task.brief";

enum Input {
    Contract(Shape),
    /// A contract, and a copy with one text replaced by another. The peer has no such command.
    Edited(Shape, &'static str, &'static str),
    Skills,
    /// The peer takes one file at a time.
    Files,
    Readme,
}

use Input::{Contract, Edited, Files, Readme, Skills};

/// The first word is the command.
const ROWS: &[(&str, Input)] = &[
    ("check, many tasks", Contract(inputs::many_tasks)),
    ("check, long tasks", Contract(inputs::long_tasks)),
    ("check, policies", Contract(inputs::policies)),
    ("check, types and goals", Contract(inputs::described)),
    ("check, one step", Contract(inputs::one_step)),
    ("check, every line warns", Contract(inputs::all_warnings)),
    ("check, CJK text", Contract(inputs::chinese)),
    ("check, many skills", Skills),
    ("check, many small files", Files),
    ("fmt, many tasks", Contract(inputs::many_tasks)),
    ("skillgen", Readme),
    ("doc, policies", Contract(inputs::policies)),
    ("doc, long tasks", Contract(inputs::long_tasks)),
    ("doc, many skills", Skills),
    ("test, many tasks", Contract(inputs::tested_tasks)),
    ("diff, no change of rights", Edited(inputs::policies, "Send digest", "Mail digest")),
    ("diff, each task widened", Edited(inputs::policies, "boss@*", "chief@*")),
    ("diff, one of many patterns", Edited(inputs::many_patterns, "@d7.", "@e7.")),
];

impl Input {
    /// Gives the command's arguments.
    fn write(&self, root: &Path, lines: usize) -> &'static [&'static str] {
        inputs::write_skills(root);
        match *self {
            Contract(shape) => write(root, TASK, &shape(lines)),
            Edited(shape, old, new) => {
                write(root, TASK, &shape(lines));
                write(root, "new.brief", &shape(lines).replace(old, new));
            }
            Skills => {
                inputs::write_stores(root, lines / 8);
                write(root, TASK, &inputs::many_skills(lines));
            }
            Files => {
                inputs::write_contracts(root, lines / inputs::project_contract(0).lines().count())
            }
            Readme => write(root, "Store/README.md", &inputs::readme(lines)),
        }
        match self {
            Contract(_) | Skills => &[TASK],
            Edited(..) => &[TASK, "new.brief"],
            Files => &["contracts"],
            Readme => &["Store"],
        }
    }
}

pub(crate) fn run(programs: &[PathBuf], filter: &str) {
    for (name, input) in ROWS.iter().filter(|row| row.0.contains(filter)) {
        let command = name.split(',').next().unwrap();
        let mut running = if matches!(input, Edited(..) | Files) { 1 } else { programs.len() };
        for lines in [200, 10_000, 100_000] {
            let root = tempfile::tempdir().unwrap();
            let arguments = [&[command], input.write(root.path(), lines)].concat();
            let mut peak = 0;
            let medians = alternate(running, |index| {
                // Each run of `skillgen` writes the interface anew.
                let _ = std::fs::remove_file(root.path().join("Store/Store.briefskill"));
                let (time, memory) = crate::run(&programs[index], &arguments, root.path());
                peak = peak.max(if index == 0 { memory } else { 0 });
                time
            });
            print_row(name, lines, &medians, &format!("{} MiB", peak >> 20));
            // A peer this slow would need minutes for ten times the input.
            if medians.last() > Some(&(BUDGET / 4)) {
                running = 1;
            }
        }
    }
}
