//! A contract's tasks, each prepared once however many tests run it.

use std::cell::OnceCell;

use brief_analysis::runtime::{Turn, attempts, stages, task_nodes};
use brief_db::{Db, File};
use brief_syntax::{Node, ast};
use rustc_hash::FxHashMap;

use super::inputs;
use crate::Enforcer;

pub struct Program<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) file: File,
    pub(super) enforcers: &'a [Enforcer],
    tasks: FxHashMap<&'a str, Task<'a>>,
}

pub(super) struct Task<'a> {
    pub(super) node: ast::Task<'a>,
    pub(super) enforcer: &'a Enforcer,
    pub(super) extras: Vec<Node<'a>>,
    stages: OnceCell<Vec<Vec<Turn<'a>>>>,
    attempts: OnceCell<FxHashMap<&'a str, (ast::Step<'a>, u64)>>,
}

impl<'a> Program<'a> {
    /// `enforcers` has one for each task that may be run, or else one for the file's imports.
    pub fn new(db: &'a dyn Db, file: File, enforcers: &'a [Enforcer]) -> Program<'a> {
        let by_task: FxHashMap<&str, &Enforcer> =
            enforcers.iter().map(|it| (it.gate.task.as_str(), it)).collect();
        let task = |node: ast::Task<'a>| {
            let (&name, &enforcer) = by_task.get_key_value(node.name_text())?;
            let (stages, attempts) = Default::default();
            Some((name, Task { node, enforcer, extras: inputs::blocks(node), stages, attempts }))
        };
        Program { db, file, enforcers, tasks: task_nodes(db, file).filter_map(task).collect() }
    }

    pub(super) fn task(&self, name: &str) -> Option<&Task<'a>> {
        self.tasks.get(name)
    }
}

impl<'a> Task<'a> {
    pub(super) fn stages(&self) -> &[Vec<Turn<'a>>] {
        self.stages.get_or_init(|| stages(self.node))
    }

    /// With how many more times it is tried.
    pub(super) fn step(&self, name: &str) -> Option<(ast::Step<'a>, u64)> {
        self.attempts.get_or_init(|| attempts(self.node)).get(name).copied()
    }
}
