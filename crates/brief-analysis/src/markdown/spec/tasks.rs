//! Tasks that are repeated or malformed, and checks that cannot be run.

use brief_markdown::Slice;
use brief_markdown::spec::{Flaw, NearMiss, SectionName, Spec, TaskId};
use rustc_hash::FxHashMap;

use crate::Diagnostic;
use crate::registry::spec::{CHECK_WITHOUT_COMMAND, DUPLICATE_TASK, MALFORMED_TASK};
use crate::wording::clip;

pub(super) fn check(spec: &Spec<'_>, out: &mut Vec<Diagnostic>) {
    let mut unused = spec.highest_task_number();
    let mut firsts = FxHashMap::default();
    for task in &spec.tasks {
        let (id, range) = (clip(task.id.source.text), task.id.source.range());
        let first = *firsts.entry(task.id.number).or_insert(range);
        if first != range {
            unused = unused.saturating_add(1);
            let problem =
                Diagnostic::new(&DUPLICATE_TASK, range, format!("the plan already has `{id}`"));
            out.push(problem.label(first, "the first one").respell(Some(&TaskId::spell(unused))));
        } else if task.title.text.is_empty() {
            let problem = Diagnostic::new(&MALFORMED_TASK, range, format!("`{id}` has no title"));
            out.push(problem.fix("say what the task is, after its id"));
        }
    }
    out.extend(spec.near_misses.iter().map(near_miss));
    let validation = spec.section(SectionName::Validation).filter(|_| spec.validation.is_empty());
    if let Some(section) = validation.filter(|section| !section.is_empty && !section.says_none) {
        let message = "`Validation` has no command to run";
        out.push(Diagnostic::new(&CHECK_WITHOUT_COMMAND, section.title.range(), message));
    }
    let checks = spec.tasks.iter().flat_map(|task| &task.checks).chain(&spec.validation);
    for check in checks {
        let problem = |place: Slice<'_>, message| {
            Diagnostic::new(&CHECK_WITHOUT_COMMAND, place.range(), message)
        };
        out.extend(match (check.command, check.output) {
            (None, _) => Some(problem(check.source, "this check has no command to run")),
            (_, Some(output)) => Some(
                problem(output, "only a check's exit status counts, and not what it prints")
                    .fix("make the command test that, as `| grep -q TEXT` does"),
            ),
            (Some(command), _) if is_fragment(command.text) => Some(
                problem(command, "this is only part of a command, and each check runs alone")
                    .fix("join the lines with `&&`, or put them in a script"),
            ),
            _ => None,
        });
    }
}

fn is_fragment(command: &str) -> bool {
    let words: Vec<&str> = command.split_whitespace().collect();
    let is_whole_line = command.contains("&&") || command.contains(';');
    matches!(words[..], [.., "do" | "then" | "{" | "|" | "&&" | "||"] | ["done" | "fi" | "}"])
        || (!is_whole_line
            && matches!(
                words[..],
                ["cd" | "export" | "source" | "set" | "for" | "if" | "while", ..]
            ))
        || (command.contains("<<")
            && !command.contains("<<<")
            && words.last().is_some_and(|it| it.contains("EOF")))
}

fn near_miss(miss: &NearMiss<'_>) -> Diagnostic {
    let (text, range) = (clip(miss.source.text), miss.source.range());
    let problem = |reason: &str| {
        Diagnostic::new(&MALFORMED_TASK, range, format!("this is not read as a task: {reason}"))
    };
    match miss.flaw {
        Flaw::NotInList => problem("it is not a list item"),
        Flaw::NoId => problem("it has no id"),
        Flaw::NoCheckbox(at) => problem("it has no checkbox").fix("add `[ ]`").insert(at, "[ ] "),
        Flaw::BadCheckbox => {
            let is_ticked = text.contains(['x', 'X', '✓', '✔', '✅', '√']);
            problem(&format!("`{text}` is no checkbox")).respell(Some(if is_ticked {
                "[x]"
            } else {
                "[ ]"
            }))
        }
        Flaw::BadId(number) => problem(&format!("`{text}` is not `TASK-` and digits"))
            .respell(number.map(TaskId::spell).as_deref()),
    }
}
