//! A snapshot whose task range disagrees with the plan.

use brief_markdown::spec::Spec;

use crate::Diagnostic;
use crate::registry::spec::STALE_SNAPSHOT;
use crate::wording::clip;

pub(super) fn contradiction(spec: &Spec<'_>) -> Option<Diagnostic> {
    let (first, last) = spec.snapshot.range.filter(|_| !spec.tasks.is_empty())?;
    let position = |number| spec.tasks.iter().position(|task| task.id.number == number);
    if let Some(id) = [first, last].iter().find(|id| position(id.number).is_none()) {
        let message = format!("the plan has no `{}`", clip(id.source.text));
        return Some(Diagnostic::new(&STALE_SNAPSHOT, id.source.range(), message));
    }
    let range = first.source.range().cover(last.source.range());
    // A task added later may stand between two with lower numbers, so either order will do.
    let (numbers, places) =
        (first.number..=last.number, position(first.number)..=position(last.number));
    if numbers.is_empty() && places.is_empty() {
        return Some(Diagnostic::new(&STALE_SNAPSHOT, range, "this range runs backwards"));
    }
    let current = spec.current_task()?.id;
    if numbers.contains(&current.number) || places.contains(&position(current.number)) {
        return None;
    }
    let message =
        format!("the current task is `{}`, which this leaves out", clip(current.source.text));
    let problem = Diagnostic::new(&STALE_SNAPSHOT, range, message);
    Some(problem.label(current.source.range(), "the first task that is not ticked"))
}
