//! Sections that are missing, repeated or empty.

use std::collections::BTreeMap;

use brief_markdown::Keyword;
use brief_markdown::spec::{ProjectMode, Section, SectionName, Spec};
use text_size::{TextRange, TextSize};

use crate::markdown::list_names;
use crate::registry::spec::{
    EMPTY_EXPECTED_SECTION, EMPTY_SECTION, MISSING_EXPECTED_SECTION, MISSING_SECTION, NO_TASKS,
    REPEATED_SECTION,
};
use crate::wording::{clip, closest};
use crate::{Diagnostic, Rule};

const REQUIRED: &[SectionName] = {
    use SectionName::*;
    &[Goal, AllowedScope, ProtectedScope, Plan, Acceptance]
};

const EXPECTED: &[SectionName] = {
    use SectionName::*;
    &[Mode, Requirements, NonGoals, StopConditions, Submission]
};

/// What a spec lacks is told in stages, so that one just begun gets a single message.
pub(super) fn check(spec: &Spec<'_>, text: &str, out: &mut Vec<Diagnostic>) {
    repeated(spec, out);
    // A stub that only asks for the user's answers has its message already.
    if spec.sections.is_empty() && !spec.placeholders.is_empty() {
        return;
    }
    if let Some(problem) = missing(spec, text, REQUIRED, &MISSING_SECTION) {
        return out.push(problem);
    }
    let plan = spec.section(SectionName::Plan).filter(|_| spec.tasks.is_empty());
    let unfilled = empty(spec, REQUIRED);
    if unfilled.iter().any(|section| section.name != SectionName::Plan) {
        return out.extend(report_empty(&unfilled, &EMPTY_SECTION));
    }
    out.extend(
        plan.map(|plan| Diagnostic::new(&NO_TASKS, plan.title.range(), "the plan has no tasks")),
    );
    out.extend(missing(spec, text, EXPECTED, &MISSING_EXPECTED_SECTION));
    out.extend(report_empty(&empty(spec, EXPECTED), &EMPTY_EXPECTED_SECTION));
}

fn repeated(spec: &Spec<'_>, out: &mut Vec<Diagnostic>) {
    let mut firsts = BTreeMap::new();
    for section in &spec.sections {
        let range = section.title.range();
        let first = *firsts.entry(section.name).or_insert(range);
        if first != range {
            let message = format!("the spec already has a section `{}`", section.name.name());
            out.push(
                Diagnostic::new(&REPEATED_SECTION, range, message).label(first, "the first one"),
            );
        }
    }
}

fn missing(
    spec: &Spec<'_>,
    text: &str,
    names: &[SectionName],
    rule: &'static Rule,
) -> Option<Diagnostic> {
    let names: Vec<_> = names.iter().copied().filter(|&it| spec.section(it).is_none()).collect();
    if names.is_empty() {
        return None;
    }
    let message = format!("the spec has no {} section", list_names(&names, "or"));
    if let [name] = names[..]
        && let Some(title) =
            spec.other_headings.iter().find(|it| closest(it.text, [name.name()]).is_some())
    {
        let message = format!("{message}, only `{}`", clip(title.text));
        return Some(Diagnostic::new(rule, title.range(), message).respell(Some(name.name())));
    }
    let first_line = TextRange::up_to(TextSize::of(text.lines().next().unwrap_or_default()));
    let mut problem = Diagnostic::new(rule, first_line, message);
    let marks = "#".repeat(spec.sections.first().map_or(2, |first| first.level.into()));
    let successor = |&name: &SectionName| {
        spec.sections
            .iter()
            .find(|section| section.name > name)
            .map(|section| section.range.start())
    };
    for run in names.chunk_by(|left, right| successor(left) == successor(right)) {
        let headings = run.iter().map(|&name| match name {
            SectionName::Mode => {
                format!("{marks} {}\n\n`{}`\n", name.name(), ProjectMode::Supervised.name())
            }
            _ => format!("{marks} {}\n", name.name()),
        });
        let headings = headings.collect::<Vec<_>>().join("\n");
        let (at, added) = match successor(&run[0]) {
            Some(at) => (at, format!("{headings}\n")),
            None if text.is_empty() => (0.into(), headings),
            None => (TextSize::of(text), format!("\n{headings}")),
        };
        problem = problem.insert(at, added);
    }
    Some(problem)
}

/// The first section of each of `names` under which nothing at all is written.
fn empty<'s, 't>(spec: &'s Spec<'t>, names: &[SectionName]) -> Vec<&'s Section<'t>> {
    let is_empty = |name| spec.sections.iter().all(|it| it.name != name || it.is_empty);
    names.iter().filter(|&&name| is_empty(name)).filter_map(|&name| spec.section(name)).collect()
}

fn report_empty(sections: &[&Section<'_>], rule: &'static Rule) -> Option<Diagnostic> {
    let (first, others) = sections.split_first()?;
    let names: Vec<_> = sections.iter().map(|section| section.name).collect();
    let message = format!("nothing is written yet under {}", list_names(&names, "or"));
    let problem = Diagnostic::new(rule, first.title.range(), message);
    Some(others.iter().fold(problem, |problem, it| problem.label(it.title.range(), "also empty")))
}
