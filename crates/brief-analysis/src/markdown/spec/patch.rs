//! What an agent's patches make of a spec.

use brief_db::{Db, File, line_end};
use brief_markdown::request::{Patch, Verb};
use brief_markdown::spec::{Heading, SectionName, Spec};
use brief_markdown::{Keyword, Outline};
use text_size::{TextRange, TextSize};

use super::edits::{with_snapshot_moved, with_spec};
use super::plan::{commands, one_line};
use super::widening::{self, Widening};
use crate::registry::request::{BREAKING_PATCH, MISPLACED_PATCH, TICKING_PATCH};
use crate::registry::spec::{
    CHECK_WITHOUT_COMMAND, INCOMPLETE_GITHUB_POLICY, INVALID_GITHUB_POLICY, MALFORMED_TASK,
    MISSPELT_NAME, STALE_SNAPSHOT,
};
use crate::wording::{clip, closest};
use crate::{Diagnostic, Edit};

/// A spec that checks, and how it differs from the one before.
pub struct Patched {
    pub text: String,
    /// With any, it waits for the user.
    pub widenings: Vec<Widening>,
    pub new_commands: Vec<String>,
}

/// The diagnostics lie in the reply that holds the patches, at `opener` if nowhere else.
pub(crate) fn patched(
    db: &dyn Db,
    file: File,
    patches: &[Patch<'_>],
    opener: TextRange,
) -> Result<Patched, Vec<Diagnostic>> {
    let old_text = file.text(db);
    with_spec(old_text, |old, outline| {
        let placed = place_all(old, outline, old_text, patches)?;
        let edits: Vec<Edit> = placed.iter().map(|it| it.0.clone()).collect();
        // Line ends are fitted only afterwards, so that each byte of a patch can be traced.
        let draft = Edit::apply(&edits, old_text);
        let (widenings, new_commands) = with_spec(&draft, |new, _| {
            let problems =
                refusals(super::problems(db, file, new, &draft), old, new, &placed, opener);
            if !problems.is_empty() {
                return Err(problems);
            }
            let was_ready =
                !super::problems(db, file, old, old_text).iter().any(Diagnostic::is_error);
            let (known, all) = (all_commands(old), all_commands(new));
            Ok((
                if was_ready {
                    widening::between((old, old_text), (new, &draft))
                } else {
                    vec![Widening::FirstSpec]
                },
                all.into_iter().filter(|it| !known.contains(it)).map(one_line).collect(),
            ))
        })?;
        let text = apply(edits, old_text);
        let was_stale = super::snapshot::contradiction(old).is_some();
        Ok(Patched {
            text: if was_stale { text } else { with_snapshot_moved(text) },
            widenings,
            new_commands,
        })
    })
}

fn all_commands<'t>(spec: &Spec<'t>) -> indexmap::IndexSet<&'t str> {
    spec.tasks
        .iter()
        .flat_map(|task| commands(&task.checks))
        .chain(commands(&spec.validation))
        .collect()
}

/// With the spec's own line ends.
pub(super) fn apply(mut edits: Vec<Edit>, text: &str) -> String {
    for edit in &mut edits {
        edit.text =
            edit.text.replace("\r\n", "\n").replace(['\r', '\n'], line_end(text).unwrap_or("\n"));
    }
    Edit::apply(&edits, text)
}

/// Each patch with its edit, in the order of the spec.
fn place_all<'p, 't>(
    spec: &Spec<'_>,
    outline: &Outline<'_>,
    text: &str,
    patches: &'p [Patch<'t>],
) -> Result<Vec<(Edit, &'p Patch<'t>)>, Vec<Diagnostic>> {
    let (headings, mut placed, mut problems) = (spec.headings(outline), Vec::new(), Vec::new());
    for patch in patches {
        match place(spec, &headings, text, patch) {
            Ok(edit) => placed.push((edit, patch)),
            Err(problem) => problems.push(*problem),
        }
    }
    // What is added to a section comes before a new section at the same place, and those in their usual order.
    let created = |patch: &Patch<'_>| {
        SectionName::of_title(patch.heading).filter(|it| spec.section(*it).is_none())
    };
    placed.sort_by_key(|(edit, patch)| (edit.range.start(), created(patch), patch.verb.known));
    for pair in placed.windows(2) {
        let [(before, first), (after, second)] = pair else { continue };
        let is_same = created(first).is_some_and(|it| Some(it) == created(second))
            || (before.range == after.range
                && second.verb.known == Some(Verb::Replace)
                && created(second).is_none());
        if before.range.end() > after.range.start() || is_same {
            let problem = Diagnostic::new(
                &MISPLACED_PATCH,
                second.heading.range(),
                "another patch covers the same text",
            );
            problems.push(problem.label(first.heading.range(), "this one").fix("merge the two"));
        }
    }
    if problems.is_empty() { Ok(placed) } else { Err(problems) }
}

fn place(
    spec: &Spec<'_>,
    headings: &[Heading<'_>],
    text: &str,
    patch: &Patch<'_>,
) -> Result<Edit, Box<Diagnostic>> {
    let (title, name) = (clip(patch.heading.text), SectionName::of_title(patch.heading));
    let refuse =
        |message: String| Diagnostic::new(&MISPLACED_PATCH, patch.heading.range(), message);
    // A subheading may bear a section's name without being that section.
    let is_meant = |it: &&Heading<'_>| {
        it.is_called(patch.heading)
            && (name.is_none()
                || spec.sections.iter().any(|section| section.range.start() == it.start))
    };
    let (edit, level) = match (&headings.iter().filter(is_meant).collect::<Vec<_>>()[..], name) {
        ([heading], _) if patch.verb.known == Some(Verb::Append) => {
            (append(text, heading, patch.body.text), heading.level)
        }
        ([heading], _) => (replace(text, heading, patch.body.text), heading.level),
        ([], Some(name)) => create(spec, text, name, patch),
        ([], None) => {
            let titles = || {
                headings
                    .iter()
                    .map(|it| it.title.text)
                    .chain(SectionName::ALL.iter().map(|it| it.name()))
            };
            let meant = closest(patch.heading.text, titles()).or_else(|| {
                titles()
                    .find(|it| !patch.heading.text.is_empty() && it.ends_with(patch.heading.text))
            });
            return Err(refuse(format!("the spec has no heading `{title}`")).respell(meant).into());
        }
        _ => {
            return Err(refuse(format!("the spec has more than one heading `{title}`"))
                .fix("patch the section that holds them")
                .into());
        }
    };
    match patch.subheadings.iter().find(|it| it.1 <= level) {
        Some((inner, _)) => {
            let problem = Diagnostic::new(
                &MISPLACED_PATCH,
                inner.range(),
                format!("this heading would end `{title}`"),
            );
            Err(problem.fix(format!("give it a patch of its own, or more than {level} `#`")).into())
        }
        None => Ok(edit),
    }
}

/// What a section says, from the start of its first line to the end of its last.
fn filled_part(text: &str, heading: &Heading<'_>) -> Option<TextRange> {
    let body = &text[heading.body];
    let first = body.find(|it: char| !it.is_whitespace())?;
    let start = body[..first].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    Some(
        TextRange::new(TextSize::of(&body[..start]), end_of_last_line(body)) + heading.body.start(),
    )
}

fn end_of_last_line(text: &str) -> TextSize {
    let filled = text.trim_end().len();
    TextSize::of(&text[..text[filled..].find(['\n', '\r']).map_or(text.len(), |at| filled + at)])
}

fn replace(text: &str, heading: &Heading<'_>, body: &str) -> Edit {
    match filled_part(text, heading) {
        Some(range) => Edit { range, text: body.into() },
        None => append(text, heading, body),
    }
}

pub(super) fn append(text: &str, heading: &Heading<'_>, body: &str) -> Edit {
    let filled = filled_part(text, heading);
    let is_item = |line: &str| line.trim_start().starts_with(['-', '*', '+']);
    let last_line = filled.and_then(|range| text[range].rsplit(['\n', '\r']).next());
    let gap = if is_item(body) && last_line.is_some_and(is_item) { "\n" } else { "\n\n" };
    Edit {
        range: TextRange::empty(filled.map_or(heading.body.start(), TextRange::end)),
        text: format!("{gap}{body}"),
    }
}

/// A new section, before the first that usually follows it.
fn create(spec: &Spec<'_>, text: &str, name: SectionName, patch: &Patch<'_>) -> (Edit, u8) {
    let level = spec.sections.first().map_or(2, |first| first.level);
    let next = spec
        .sections
        .iter()
        .find(|it| it.name > name)
        .map_or(text.len(), |it| it.range.start().into());
    let (at, section) = (
        end_of_last_line(&text[..next]),
        format!("{} {}\n\n{}", "#".repeat(level.into()), patch.heading.text, patch.body.text),
    );
    let text =
        if text[..next].trim().is_empty() { section + "\n\n" } else { format!("\n\n{section}") };
    (Edit { range: TextRange::empty(at), text }, level)
}

/// Why the patched spec cannot stand, placed in the reply.
fn refusals(
    problems: Vec<Diagnostic>,
    old: &Spec<'_>,
    new: &Spec<'_>,
    placed: &[(Edit, &Patch<'_>)],
    opener: TextRange,
) -> Vec<Diagnostic> {
    let in_reply = |range: TextRange| {
        let (mut removed, mut added) = (TextSize::new(0), TextSize::new(0));
        placed.iter().find_map(|(edit, patch)| {
            let inside = TextSize::of(&edit.text[..edit.text.rfind(patch.body.text)?]);
            let body = TextRange::at(
                edit.range.start() + added - removed + inside,
                TextSize::of(patch.body.text),
            );
            (removed, added) = (removed + edit.range.len(), added + TextSize::of(&edit.text));
            body.contains_range(range).then(|| range - body.start() + patch.body.range().start())
        })
    };
    let is_ineffective = |it: &Diagnostic| {
        [
            &MALFORMED_TASK,
            &CHECK_WITHOUT_COMMAND,
            &MISSPELT_NAME,
            &INVALID_GITHUB_POLICY,
            &STALE_SNAPSHOT,
        ]
        .contains(&it.rule)
            && in_reply(it.range).is_some()
    };
    let touches_policy = placed
        .iter()
        .any(|it| SectionName::of_title(it.1.heading) == Some(SectionName::GitHubPolicy));
    let broken = problems.into_iter().filter(|it| {
        it.is_error()
            || is_ineffective(it)
            || (touches_policy && it.rule == &INCOMPLETE_GITHUB_POLICY)
    });
    let broken = broken.map(|it| {
        let section = new.sections.iter().find(|section| section.range.contains_range(it.range));
        let place = section.map(|it| format!(" under `{}`", it.name.name())).unwrap_or_default();
        let message = format!("the spec would get {}{place}: {}", it.rule.code, it.message);
        Diagnostic::new(&BREAKING_PATCH, in_reply(it.range).unwrap_or(opener), message).fix(it.fix)
    });
    let done: rustc_hash::FxHashSet<u64> =
        old.tasks.iter().filter(|it| it.is_done).map(|it| it.id.number).collect();
    let ticked =
        new.tasks.iter().filter(|it| it.is_done && !done.contains(&it.id.number)).map(|task| {
            let message = format!("this would tick `{}`", clip(task.id.source.text));
            Diagnostic::new(
                &TICKING_PATCH,
                in_reply(task.checkbox.range()).unwrap_or(opener),
                message,
            )
        });
    broken.chain(ticked).collect()
}
