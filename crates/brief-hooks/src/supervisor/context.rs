//! What the model is told of the spec before each prompt and after a compaction.

use brief_analysis::markdown::{Plan, PlannedTask, SPEC_PATH};
use brief_markdown::Keyword;
use brief_markdown::request::{CHANGE_MARKER, CLOSER};
use brief_markdown::spec::SectionName;

use super::text::{code_list, fitted};

/// Codex cuts a context of about 10,000 bytes, and Claude Code moves one to a file. The hooks' other words need room too.
const MAX_BYTES: usize = 7_600;

pub(super) fn change_form() -> String {
    format!(
        "<!-- {CHANGE_MARKER} -->\n### Replace: HEADING\nthe section's new Markdown\n### Append: HEADING\nMarkdown to add to it\n\
         {CLOSER}\nWrite it in your reply as plain Markdown, never in a code fence (skill `supervised-work`)."
    )
}

pub(super) fn heading_of(task: &PlannedTask) -> String {
    format!("{}: {}", task.id, task.title)
}

/// The parts, each under its heading, in no more than the hosts take. The last is never shortened.
fn assemble(parts: &[(&str, &str)], orders: &str) -> String {
    let parts: Vec<_> = parts.iter().filter(|it| !it.1.is_empty()).collect();
    let room = MAX_BYTES
        .saturating_sub(orders.len() + parts.iter().map(|it| it.0.len() + 6).sum::<usize>() + 20);
    let texts = fitted(&parts.iter().map(|it| it.1).collect::<Vec<_>>(), room);
    let parts: String =
        parts.iter().zip(texts).map(|(part, text)| format!("## {}\n{text}\n\n", part.0)).collect();
    format!("{parts}## What to do\n{orders}")
}

pub(super) fn mission(plan: &Plan, last_failure: &str, orders: &str) -> String {
    use SectionName::*;
    let section = |name: SectionName| (name.name(), plan.section(name));
    let (done, all) = (plan.tasks.iter().filter(|it| it.is_done).count(), plan.tasks.len());
    let (heading, task, checks) = match plan.current() {
        Some(task) => (
            format!("Current task ({done} of {all} are done)"),
            format!("{}\n{}", heading_of(task), task.details),
            code_list(&task.checks),
        ),
        None => (
            "Current task".into(),
            format!("None: all {all} are ticked."),
            code_list(&plan.final_checks()),
        ),
    };
    let policy = match plan.closed_because {
        Some(reason) => format!("Do nothing remote: {reason}."),
        None => plan.section(GitHubPolicy).into(),
    };
    let parts = [
        section(Snapshot),
        (&heading, task.trim_end()),
        ("Its check", &checks),
        section(AllowedScope),
        section(ProtectedScope),
        ("Last failure", last_failure),
        (GitHubPolicy.name(), &policy),
        section(StopConditions),
        section(Goal),
        section(NonGoals),
        section(Acceptance),
        section(Submission),
    ];
    let rules = format!(
        "{orders}\nThe above is from {SPEC_PATH}, and wins over older summaries. Only brief writes that file and ticks its \
         tasks. If the user changes the goal, scope, priorities or acceptance, or the plan needs another task, stop coding and \
         propose it:\n{}",
        change_form()
    );
    assemble(&parts, &rules)
}

/// `problems` says what the spec lacks.
pub(super) fn onboarding(plan: &Plan, problems: &str, news: &str) -> String {
    let tests = match code_list(&plan.validation) {
        none if none.is_empty() => "suggest one that fits".into(),
        found => format!("suggest {found}"),
    };
    let orders = format!(
        "{news}{SPEC_PATH} is incomplete, so write no code yet. Read it and what the project holds. Then ask the user, in \
         their language and in at most five questions a round, what you cannot tell: the goal; which paths may be changed; which \
         must not be; how the work is validated ({tests}); and whether anything goes to GitHub (by default nothing does). Never \
         ask for a token or a password.\nWhen all is answered, propose the whole spec, with a `Replace` for each section that is \
         open. The user then approves it. Start each scope bullet with a path in backticks, and give each task a command that \
         proves it:\n- [ ] TASK-001: Its title\n  - Acceptance: What is then true.\n  - Check: `the command`\n\n{}",
        change_form()
    );
    assemble(
        &[
            (SectionName::Goal.name(), plan.section(SectionName::Goal)),
            ("What the spec lacks", problems),
        ],
        &orders,
    )
}
