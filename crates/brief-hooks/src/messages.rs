//! What the hooks say to the model and to the person.

use brief_analysis::markdown::{Wanted, may_hold_block, validate};
use brief_analysis::secrets::redact;
use brief_analysis::{Diagnostic, check_settings, clip};
use brief_db::{CheckpointPolicy, Database, DefaultMode, File, OutcomePolicy, Settings, lines_of};
use brief_markdown::block::{CLOSER, Kind, Mode, OUTCOME_MARKER};
use brief_markdown::{Keyword, Slice, Written};

use crate::guard::breach::Breach;

/// Hosts cut long messages short.
const MAX_QUOTED: usize = 8;
const MAX_DIFF_LINES: usize = 40;
const SENT_BACK: &str = "brief: this reply cannot end the turn yet. You are asked only once.";
const GOES_ON: &str = "brief: the supervisor sends you back.";
pub(crate) const MISSING_OUTCOME: &str =
    "brief: this turn changed the project, and ended without an Outcome Brief.";

/// Whichever of the two there are.
pub(crate) fn joined(parts: [Option<String>; 2], gap: &str) -> Option<String> {
    parts.into_iter().flatten().reduce(|all, next| all + gap + &next)
}

pub(crate) fn outcome_form() -> String {
    format!(
        "<!-- {OUTCOME_MARKER} -->\n\
         Status: DONE, REVIEW, DECIDE, BLOCKED or FAILED\n\
         Outcome: what is now true\n\
         Human action: what the user must do, or None\n\
         Proof:\n\
         - [direct/pass] `the command as you ran it` → its result\n\
         Gaps: what is unfinished or unproved, or None\n\
         Next: None, or up to three items\n\
         Open: None, or up to three questions\n\
         {CLOSER}\n\
         Write it as plain Markdown, never in a code fence. DONE needs a passing proof, and allows no Human action and no \
         Gaps. A tag is [direct|derived|reported / pass|fail|info]."
    )
}

pub(crate) fn guidance(settings: &Settings) -> Option<String> {
    let outcome = (settings.outcome.policy != OutcomePolicy::Off).then(|| {
        format!(
            "When a turn has changed the project or published something, end your reply with an Outcome Brief \
             (skill `outcome-brief`). A turn that only answers needs none.\n{}\n\
             Each proof is checked against what really ran. Run a check after your last edit, in the foreground, with no \
             `| tail` or `|| true`, and cite only files, lines and commits that exist. State gaps; an honest BLOCKED or \
             FAILED is a good report.",
            outcome_form()
        )
    });
    let checkpoint = match settings.checkpoint.policy {
        CheckpointPolicy::Off => None,
        CheckpointPolicy::Manual => {
            Some("When the user asks for a checkpoint, use the skill `session-checkpoint`.")
        }
        _ => Some(
            "When the user asks where things stand, or you are told that a checkpoint is due, use the skill `session-checkpoint`.",
        ),
    };
    joined([outcome, checkpoint.map(String::from)], "\n\n")
}

fn checkpoint_form(mode: DefaultMode, reasons: &[String]) -> String {
    let mode = match mode {
        DefaultMode::Orient => Mode::Orient,
        DefaultMode::Teach => Mode::Teach,
        DefaultMode::Spoken => Mode::Spoken,
    };
    let kind = Kind::Checkpoint(Written { source: Slice::whole(""), known: Some(mode) });
    let fields: Vec<&str> = kind.fields().iter().map(|field| field.name()).collect();
    format!(
        "a checkpoint in {} mode (skill `session-checkpoint`; due because of: {}). It stands between `<!-- {} -->` and \
         `{CLOSER}`, with these fields in order: {}.",
        mode.name(),
        reasons.join(", "),
        mode.marker(),
        fields.join(", ")
    )
}

pub(crate) fn suggest_checkpoint(mode: DefaultMode, reasons: &[String]) -> String {
    format!(
        "Do not break off your work for this. At the next natural pause, give the user {}",
        checkpoint_form(mode, reasons)
    )
}

pub(crate) fn ask_for_checkpoint(mode: DefaultMode, reasons: &[String]) -> String {
    format!("End your reply with {}", checkpoint_form(mode, reasons))
}

pub(crate) fn ask_for_outcome(db: &Database, reply: File) -> String {
    // Such as a block that stands in a code fence.
    let problems =
        may_hold_block(reply.text(db)).then(|| validate(db, reply, Wanted::Outcome).diagnostics);
    let first = problems
        .iter()
        .flatten()
        .next()
        .map(|it| format!("{}\n", describe(it)))
        .unwrap_or_default();
    format!(
        "{first}This turn changed the project, so end your reply with an Outcome Brief:\n{}",
        outcome_form()
    )
}

pub(crate) fn repair(db: &Database, reply: File, name: &str, problems: &[Diagnostic]) -> String {
    let quoted = quote(problems.iter().filter(|it| it.is_error()), |problem| {
        let lines = lines_of(db, reply);
        let line =
            &reply.text(db)[lines.range(reply.text(db), lines.line_of(problem.range.start()))];
        format!("{}\n  at: {}", describe(problem), clip(&redact(line.trim())))
    });
    format!("Your {name} is not valid:\n{quoted}\nMend this, and give the whole {name} again.")
}

/// `errand` is the supervisor's, and `requests` make up the turn's one repair.
pub(crate) fn send_back(errand: Option<String>, requests: &[String]) -> Option<String> {
    let repair =
        (!requests.is_empty()).then(|| format!("{SENT_BACK}\n\n{}", requests.join("\n\n")));
    joined([errand.map(|it| format!("{GOES_ON}\n\n{it}")), repair], "\n\n")
}

pub(crate) fn is_repair(prompt: &str) -> bool {
    prompt.contains(SENT_BACK) || prompt.contains(GOES_ON)
}

pub(crate) fn not_supervised(error: &std::io::Error) -> String {
    format!("brief: the work is not being supervised: {error}")
}

pub(crate) fn notice(name: &str, problems: &[Diagnostic]) -> Option<String> {
    let errors = quote(problems.iter().filter(|it| it.is_error()), |it| {
        format!("  {}: {}", it.rule.code, it.message)
    });
    match problems.first()? {
        doubt if errors.is_empty() => Some(format!("brief: {}.", doubt.message)),
        _ => Some(format!("brief: the agent's {name} is not valid.\n{errors}")),
    }
}

fn list_breaches(breaches: &[Breach]) -> Option<String> {
    let files = quote(breaches.iter(), |it| {
        format!("  {} {}: {}", clip(&it.name), it.verb, it.denial.cause())
    });
    (!breaches.is_empty())
        .then(|| files + &changed_lines(breaches.iter().filter_map(|it| it.diff.as_deref())))
}

/// The first of them, each on a new line.
pub(crate) fn changed_lines<'a>(diffs: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines = diffs
        .into_iter()
        .flat_map(str::lines)
        .filter(|it| it.starts_with(['+', '-']) && it.len() > 1);
    let shown = lines.by_ref().take(MAX_DIFF_LINES);
    let shown: String = shown
        .map(|line| {
            format!(
                "\n    {}",
                line.chars().take(200).collect::<String>().replace(char::is_control, " ")
            )
        })
        .collect();
    shown + if lines.next().is_some() { "\n    …" } else { "" }
}

pub(crate) fn ask_to_restore(breaches: &[Breach]) -> Option<String> {
    Some(format!(
        "Your tool calls changed files that the spec does not let you change:\n{}\nPut each back as it was when the turn \
         began; the guard now lets you. Undo only your own change: if one is not yours, leave it and tell the user.",
        list_breaches(breaches)?
    ))
}

pub(crate) fn tell_of(breaches: &[Breach]) -> Option<String> {
    Some(format!(
        "brief: the agent changed forbidden files, and has been asked to put them back.\n{}",
        list_breaches(breaches)?
    ))
}

pub(crate) fn bad_settings(db: &Database, files: &[File]) -> Option<String> {
    let problems = files
        .iter()
        .flat_map(|&file| check_settings(db, file).into_iter().map(move |it| (file, it)));
    let quoted = quote(problems, |(file, problem)| {
        let line = lines_of(db, file).line_of(problem.range.start()) + 1;
        format!("  {}:{line}: {}", file.path(db).display(), problem.message)
    });
    (!quoted.is_empty()).then(|| format!("brief: some settings have no effect.\n{quoted}"))
}

pub(crate) fn describe(problem: &Diagnostic) -> String {
    format!(
        "{}[{}]: {}\n  fix: {}",
        problem.rule.severity, problem.rule.code, problem.message, problem.fix
    )
}

pub(crate) fn quote<T>(
    mut problems: impl Iterator<Item = T>,
    show: impl Fn(T) -> String,
) -> String {
    let mut lines: Vec<String> = problems.by_ref().take(MAX_QUOTED).map(show).collect();
    lines.extend(
        Some(problems.count()).filter(|&more| more > 0).map(|more| format!("  and {more} more")),
    );
    lines.join("\n")
}
