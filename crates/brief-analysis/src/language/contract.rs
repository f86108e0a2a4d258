//! A whole `.brief` file: the reports of its pieces, and the rules that span them.

use std::cell::LazyCell;

use brief_db::{Database, Db, File, in_parallel, project_of};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use super::declarations::declarations_of;
use super::goal::{check_goals, has_descriptions};
use super::imports::{add_import, check_declarations, find_interface, manifest_is_invalid};
use super::lowering::Mention;
use super::pieces::{Placed, parse_piece, pieces_of};
use super::report::{Report, Task, check_piece};
use super::scope::scope_of;
use super::{coverage, duplicate};
use crate::{Diagnostic, check_file};

use crate::registry::files::EMPTY_FILE;
use crate::registry::names::{REDUNDANT, UNUSED_OPAQUE_TYPE};
use crate::registry::types::{MISSING_VERIFIER, UNKNOWN_STEP};
use crate::wording::{clip, closest};

/// Each piece's offset and report.
pub(super) type Reports<'a> = [(TextSize, &'a Report)];

pub(crate) fn check_contract(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let pieces = pieces_of(db, file);
    let declarations = declarations_of(db, file);
    let reports: Vec<(TextSize, &Report)> =
        pieces.iter().map(|&Placed { offset, piece }| (offset, check_piece(db, piece))).collect();
    let mut diagnostics = Vec::new();
    for &(offset, report) in &reports {
        let first = diagnostics.len();
        diagnostics.extend(report.diagnostics.iter().map(|diagnostic| diagnostic.shifted(offset)));
        for (index, skill) in &report.wanted_imports {
            diagnostics[first + index] =
                add_import(db, file, diagnostics[first + index].clone(), skill);
        }
    }
    if declarations.module.is_broken {
        return diagnostics;
    }
    if !declarations.has_items && diagnostics.is_empty() {
        let fix = "start with `task Name : TaskBrief { goal = \"…\" }`";
        diagnostics.push(
            Diagnostic::new(&EMPTY_FILE, TextRange::default(), "this contract has no task")
                .fix(fix),
        );
    }
    check_declarations(db, file, &mut diagnostics);
    if has_descriptions(db, file) {
        for &Placed { offset, piece } in pieces {
            diagnostics
                .extend(check_goals(db, piece).iter().map(|diagnostic| diagnostic.shifted(offset)));
        }
    }
    check_verifiers(db, file, &reports, &mut diagnostics);
    let tasks = index_tasks(&reports, &mut diagnostics);
    // These rules are about what is absent, and a syntax error may hide it.
    if !reports.iter().any(|(_, report)| report.is_broken) {
        check_runs(&reports, &tasks, &mut diagnostics);
        check_opaque_types(db, file, &reports, &mut diagnostics);
        coverage::check(scope_of(db, file), file.text(db), &reports, &mut diagnostics);
    }
    if !tasks.is_empty() && !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(super::runtime::check_lock(db, file));
    }
    diagnostics
}

/// Parses and checks the pieces of a large contract on all cores, for `check_contract` to find.
pub(crate) fn prepare_in_parallel(db: &Database, file: File) {
    let count = pieces_of(db, file).len();
    if count == 1 {
        return;
    }
    // One run of threads for all passes. Each waits for what it needs of the pass before.
    in_parallel(db, 3 * count, |db, index| {
        let (pass, share) = (index / count, index % count);
        let piece = || pieces_of(db, file)[share].piece;
        match pass {
            0 => _ = parse_piece(db, piece()),
            1 => {
                let imports = declarations_of(db, file).imports.iter().skip(share).step_by(count);
                for interface in imports.filter_map(|it| find_interface(db, file, &it.name)) {
                    check_file(db, interface);
                }
            }
            _ if has_descriptions(db, file) => _ = check_goals(db, piece()),
            _ => _ = check_piece(db, piece()),
        }
    });
}

/// The tasks of a contract, in order.
pub fn tasks_of(db: &dyn Db, file: File) -> impl Iterator<Item = &Task> {
    pieces_of(db, file).iter().flat_map(move |&Placed { piece, .. }| &check_piece(db, piece).tasks)
}

/// The names of a contract's tasks; `None` while a syntax error may hide one.
#[salsa::tracked(returns(clone))]
pub(crate) fn task_names(db: &dyn Db, file: File) -> Option<Vec<SmolStr>> {
    let is_whole =
        pieces_of(db, file).iter().all(|&Placed { piece, .. }| !check_piece(db, piece).is_broken);
    is_whole.then(|| tasks_of(db, file).map(|task| task.name.clone()).collect())
}

/// Also reports tasks and tests that repeat a name.
fn index_tasks<'a>(
    reports: &Reports<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> FxHashMap<&'a str, (TextRange, &'a Task)> {
    let mut tasks = FxHashMap::with_capacity_and_hasher(reports.len(), rustc_hash::FxBuildHasher);
    let mut titles = FxHashMap::default();
    for &(offset, report) in reports {
        for task in &report.tasks {
            let range = task.name_range + offset;
            let &mut (first, _) = tasks.entry(task.name.as_str()).or_insert((range, task));
            if first != range {
                diagnostics.push(duplicate("a task", &task.name, range, first));
            }
        }
        for title in &report.test_titles {
            let range = title.range + offset;
            if let Some(other) = titles.insert(&title.name, range) {
                let diagnostic = Diagnostic::new(
                    &REDUNDANT,
                    range,
                    format!("another test is called `{}`", clip(&title.name)),
                );
                diagnostics.push(
                    diagnostic
                        .label(other, "the other is here")
                        .fix("give each test its own title"),
                );
            }
        }
    }
    tasks
}

fn check_runs<'a>(
    reports: &Reports<'_>,
    tasks: &FxHashMap<&str, (TextRange, &'a Task)>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let names = LazyCell::new(|| -> Vec<&str> {
        reports.iter().flat_map(|(_, report)| &report.tasks).map(|it| it.name.as_str()).collect()
    });
    let mut steps = FxHashMap::<&str, FxHashSet<&SmolStr>>::default();
    let mut has_step = |task: &'a Task, step: &SmolStr| {
        steps.entry(&task.name).or_insert_with(|| task.steps.iter().collect()).contains(step)
    };
    for &(offset, report) in reports {
        for (task, step) in &report.runs {
            let (missing, message, meant) = match (tasks.get(task.name.as_str()), step) {
                (None, _) => (
                    task,
                    format!("this file has no task `{}`", task.name),
                    closest(&task.name, names.iter().copied()),
                ),
                (Some((_, found)), Some(step)) if !has_step(found, &step.name) => {
                    let meant = closest(&step.name, found.steps.iter().map(SmolStr::as_str));
                    (step, format!("`{}` has no step `{}`", task.name, step.name), meant)
                }
                _ => continue,
            };
            diagnostics.push(
                Diagnostic::new(&UNKNOWN_STEP, missing.range + offset, message).respell(meant),
            );
        }
    }
}

fn check_verifiers(
    db: &dyn Db,
    file: File,
    reports: &Reports<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut seen = FxHashSet::default();
    for &(offset, report) in reports {
        for Mention { name, range } in
            report.plugin_annotations.iter().filter(|it| seen.insert(&it.name))
        {
            let mut configured = project_of(db, file)
                .manifest(db)
                .into_iter()
                .flat_map(|it| it.verified_annotations());
            if !configured.any(|known| known == name) && !manifest_is_invalid(db, file) {
                let fix = match closest(name, super::annotations::ON_TYPES) {
                    Some(meant) => format!("if `@{meant}` was meant, correct the annotation"),
                    None => format!("add `[verifiers.\"@{name}\"]` to `brief.toml`"),
                };
                diagnostics.push(
                    Diagnostic::new(
                        &MISSING_VERIFIER,
                        *range + offset,
                        format!("nothing can verify `@{name}`"),
                    )
                    .fix(fix),
                );
            }
        }
    }
}

fn check_opaque_types(
    db: &dyn Db,
    file: File,
    reports: &Reports<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let declarations = declarations_of(db, file);
    if declarations.opaque_types.is_empty() {
        return;
    }
    let in_declarations = declarations.type_mentions.iter().map(|mention| &mention.name);
    let in_tasks = reports.iter().flat_map(|(_, report)| &report.type_mentions);
    let in_interfaces =
        scope_of(db, file).modules().flat_map(|(_, module)| module.undefined_types.keys());
    let named: FxHashSet<&SmolStr> = in_declarations.chain(in_tasks).chain(in_interfaces).collect();
    for Mention { name, range } in
        declarations.opaque_types.iter().filter(|it| !named.contains(&it.name))
    {
        diagnostics.push(Diagnostic::new(
            &UNUSED_OPAQUE_TYPE,
            *range,
            format!("the opaque type `{name}` is never used"),
        ));
    }
}
