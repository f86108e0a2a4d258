//! The edits that the Steward makes of its own accord. Each keeps every other byte.

use brief_markdown::spec::{SectionName, Spec, TaskId};
use brief_markdown::{Document, Outline, Slice};

use super::{patch, snapshot};
use crate::Edit;

/// Gives `work` the spec that `text` holds. One that nests too deep is read as empty.
pub(super) fn with_spec<T>(text: &str, work: impl FnOnce(&Spec<'_>, &Outline<'_>) -> T) -> T {
    let document = Document::parse(text);
    if document.too_deep().is_some() {
        return with_spec("", work);
    }
    let outline = Outline::new(&document, text);
    work(&Spec::read(&outline), &outline)
}

/// Ticks a task, or opens it again.
pub fn with_task_marked(text: &str, number: u64, is_done: bool) -> String {
    let marked = with_spec(text, |spec, _| {
        let task = spec.tasks.iter().find(|task| task.id.number == number);
        let edit = task.map(|it| Edit {
            range: it.checkbox.range(),
            text: if is_done { "[x]" } else { "[ ]" }.into(),
        });
        Edit::apply(edit.as_slice(), text)
    });
    with_snapshot_moved(marked)
}

/// Adds a task to the end of the plan for each title, which is one line of plain text.
pub fn with_tasks_added(text: &str, titles: &[String]) -> String {
    let added = with_spec(text, |spec, outline| {
        let numbered = titles.iter().zip(spec.highest_task_number().saturating_add(1)..=u64::MAX);
        let lines: Vec<String> = numbered
            .map(|(title, number)| format!("- [ ] {}: {title}", TaskId::spell(number)))
            .collect();
        let plan = spec.section(SectionName::Plan).map(|it| it.range.start());
        let heading = spec.headings(outline).into_iter().find(|it| Some(it.start) == plan);
        let edit = heading.map(|it| patch::append(text, &it, &lines.join("\n")));
        patch::apply(edit.into_iter().collect(), text)
    });
    with_snapshot_moved(added)
}

/// Once the current task has left the snapshot's range, the range becomes that task's phase.
pub(super) fn with_snapshot_moved(text: String) -> String {
    let edits = with_spec(&text, |spec, _| {
        let ((first, last), task) = spec.snapshot.range.zip(spec.current_task())?;
        snapshot::contradiction(spec)?;
        let phase = spec.phase(task);
        let later = spec.tasks.iter().skip_while(|it| it.id.number != task.id.number);
        let end = later.take_while(|it| spec.phase(it) == phase).last()?;
        let edit =
            |old: Slice<'_>, new: Slice<'_>| Edit { range: old.range(), text: new.text.into() };
        let mut edits = vec![edit(first.source, task.id.source)];
        if last.source != first.source {
            edits.push(edit(last.source, end.id.source));
        }
        let stated = spec.snapshot.phase.filter(|it| !it.text.is_empty());
        edits.extend(stated.zip(phase).map(|(old, new)| edit(old, new)));
        Some(edits)
    });
    edits.map(|edits| Edit::apply(&edits, &text)).unwrap_or(text)
}
