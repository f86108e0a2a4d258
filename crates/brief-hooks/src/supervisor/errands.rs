//! What the agent is told to do.

use brief_analysis::markdown::{Plan, PlannedTask};

use super::Answered;
use super::context::{change_form, heading_of};
use super::machine::MAX_ROUNDS;
use super::text::{code_list, shortened};
use crate::messages::outcome_form;

pub(super) const WAITING: &str = "Your request is not in force: it waits for the user, whose whole reply must be a plain \
    yes or no. Write no code meanwhile. If they want something else, make a new request.\n";
pub(super) const PAUSE: &str = "The user has paused the work. Do no more on the plan. Sum up what is done, what is open and what comes next.";
pub(super) const PROPOSE: &str = "The user seems to be changing the spec, so the work is paused. Write no code. Propose the \
    change, or ask what is unclear. If they meant no such change, say so and do what they asked; `continue` resumes the plan.";
pub(super) const ANSWER: &str =
    "The user is asking, not ordering. Answer, and do not go on with the plan in this turn.";
pub(super) const NOT_STARTED: &str = "Work on the plan has not been started in this session. Do only what the user asks, \
    within the scopes. They start it by saying \"start work\" or \"开始工作\".";
pub(super) const RECOVER: &str = "Before this goes to the user, find the cause yourself: read the error, the code and the \
    spec, and try another way within the scopes. If the plan is at fault, propose a change to it. If a forbidden file must \
    change, ask for a lease (skill `supervised-work`). If it truly needs the user, report it again, or with DECIDE.";
pub(super) const LATE: &str = "Your Outcome begins with a task that is already ticked, so it is not taken as a report on the current one.";
const FINISH: &str = "Then end your reply with an Outcome Brief: DONE or REVIEW; BLOCKED or FAILED if you cannot; DECIDE at \
    a Stop Condition.";

pub(super) fn news(answered: Answered) -> &'static str {
    match answered {
        Answered::Applied => "The user approved your proposal, and the spec now holds it.",
        Answered::Leased => "The user granted your lease.",
        Answered::Rejected => {
            "The user rejected your request. Keep to the spec as it is, and do not ask again unbidden."
        }
        Answered::Lapsed => {
            "Your request was not carried out: the spec has changed since, or it is too old. Make it again if it is still needed."
        }
    }
}

pub(super) fn leased(files: &str) -> String {
    format!(
        "One tool call of yours may write {}, and nothing else in that call.\n",
        shortened(files, 600)
    )
}

pub(super) fn mend_spec(problems: &str) -> String {
    format!(
        "The spec has errors, so no work goes on. Tell the user, or propose the repair.\n{problems}"
    )
}

pub(super) fn run(checks: &[impl AsRef<str>]) -> String {
    format!(
        "After your last edit, run {} from the project's root: as written, in the foreground, with nothing piped or added.",
        shortened(&code_list(checks), 2_000)
    )
}

/// In a context, which shows the task and its check.
pub(super) fn go_on(plan: &Plan, is_evaluating: bool, needs_form: bool) -> String {
    let order = match plan.current() {
        Some(task) if task.checks.is_empty() => format!("Work on the current task alone. {FINISH}"),
        None if is_evaluating => evaluate(None),
        _ => format!(
            "Work on the current task alone. After your last edit, run its check from the project's root, as written and in the foreground. {FINISH}"
        ),
    };
    if needs_form { format!("{order}\n{}", outcome_form()) } else { order }
}

pub(super) fn take(task: &PlannedTask) -> String {
    let check = if task.checks.is_empty() {
        "It has no check, so a judge will read what you changed.".into()
    } else {
        run(&task.checks)
    };
    let task = format!("{}\n{}", heading_of(task), task.details);
    format!("Go on with this task alone.\n{}\n{check} {FINISH}", shortened(task.trim_end(), 2_500))
}

pub(super) fn rerun(checks: &[impl AsRef<str>]) -> String {
    format!("Mend what is wrong. {} {FINISH}", run(checks))
}

pub(super) fn revise() -> String {
    format!("Finish the task, and cite what shows it. {FINISH}")
}

pub(super) fn report() -> String {
    format!("Finish what is left, and end your reply with an Outcome Brief:\n{}", outcome_form())
}

pub(super) fn evaluate(round: Option<u32>) -> String {
    let round =
        round.map(|it| format!(" (round {it} of at most {MAX_ROUNDS})")).unwrap_or_default();
    format!(
        "Now try the product as its user would{round}: follow its README, run its main paths and a likely mistake, and hold \
         it against the Acceptance Criteria. Mend nothing yet. For each fault that a user would plainly run into, append a task \
         with a check to the Development Plan, in a spec change (skill `supervised-work`); leave out matters of taste and what \
         is out of scope. End with an Outcome Brief that says what you tried, and under Gaps what you could not."
    )
}

pub(super) fn reconcile_release() -> String {
    format!(
        "Do nothing remote. If the user still wants that release, propose a complete GitHub Sync Policy for them to approve, \
         with no secret in it; ask for what you cannot tell. Otherwise say that it stays unpublished.\n{}",
        change_form()
    )
}
