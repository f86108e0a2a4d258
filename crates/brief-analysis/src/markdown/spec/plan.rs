//! A spec, compiled for the supervisor.

use std::collections::BTreeMap;

use brief_db::{Db, File};
use brief_markdown::Keyword;
use brief_markdown::spec::{Check, PolicyKey, SectionName, Spec, Statement};
use brief_policy::SyncPolicy;

use super::charter::Charter;
use super::edits::with_spec;
use crate::Diagnostic;
use crate::check::unreadable;
use crate::markdown::outline;
use crate::registry::spec::{
    EMPTY_SECTION, MISSING_SECTION, NO_TASKS, OPEN_PLACEHOLDER, SECRET, UNENFORCEABLE_SCOPE,
};

#[derive(Default)]
pub struct Plan {
    pub tasks: Vec<PlannedTask>,
    /// The commands of the Validation section.
    pub validation: Vec<String>,
    /// No work goes on while there is one.
    pub errors: Vec<Diagnostic>,
    /// Where a scope says something that the guard cannot enforce.
    pub unenforced: Vec<Diagnostic>,
    /// Why the GitHub policy permits nothing, if it does not.
    pub closed_because: Option<&'static str>,
    /// A release that the spec asks for, though its policy permits nothing and does not say that credentials are lacking.
    pub unpermitted_release: Option<String>,
    pub is_chinese: bool,
    sections: BTreeMap<SectionName, String>,
}

pub struct PlannedTask {
    pub number: u64,
    pub id: String,
    pub title: String,
    pub is_done: bool,
    pub checks: Vec<String>,
    /// The lines below it.
    pub details: String,
}

pub(super) fn commands<'t>(checks: &[Check<'t>]) -> impl Iterator<Item = &'t str> {
    checks.iter().filter_map(|check| Some(check.command?.text))
}

/// A command in a code block may go on after a backslash.
pub(super) fn one_line(command: &str) -> String {
    let lines = command.split(['\r', '\n']).map(|line| line.trim().trim_end_matches(" \\"));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn joined<'t>(lines: impl Iterator<Item = Statement<'t>>) -> String {
    lines.map(|line| line.to_string()).collect::<Vec<_>>().join("\n")
}

pub fn is_chinese(text: &str) -> bool {
    let count = |test: fn(&char) -> bool| text.chars().filter(test).count();
    // One character says about as much as a short word.
    4 * count(|it| ('一'..='鿿').contains(it)) > count(char::is_ascii_alphabetic)
}

impl Plan {
    pub fn read(db: &dyn Db, file: File) -> Plan {
        match unreadable(file.content(db)).map_or_else(|| outline(db, file), |it| Err(it.into())) {
            Ok(outline) => Plan::compile(db, file, &Spec::read(&outline), file.text(db)),
            Err(error) => Plan { errors: vec![*error], ..Plan::default() },
        }
    }

    /// As if `file` held `text`.
    pub fn of(db: &dyn Db, file: File, text: &str) -> Plan {
        with_spec(text, |spec, _| Plan::compile(db, file, spec, text))
    }

    fn compile(db: &dyn Db, file: File, spec: &Spec<'_>, text: &str) -> Plan {
        let mut problems = super::problems(db, file, spec, text);
        problems.sort_by_key(|it| it.range.start());
        let (errors, mut unenforced): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(Diagnostic::is_error);
        unenforced.retain(|it| it.rule == &UNENFORCEABLE_SCOPE);

        let has_secret = errors.iter().any(|it| it.rule == &SECRET);
        let safe = |text: String| if has_secret { crate::secrets::redact(&text) } else { text };
        let tasks = spec.tasks.iter().map(|task| PlannedTask {
            number: task.id.number,
            id: task.id.source.text.into(),
            title: safe(task.title.text.into()),
            is_done: task.is_done,
            checks: commands(&task.checks).map(one_line).map(safe).collect(),
            details: safe(joined(spec.details(task))),
        });
        let closed_because = match Charter::of(spec, text).sync {
            SyncPolicy::Closed { reason, .. } => Some(reason),
            SyncPolicy::Open(_) => None,
        };
        let lacks_credentials = spec
            .github
            .settings
            .iter()
            .any(|it| it.key == PolicyKey::Credentials && it.answer() == Some(false));
        let release =
            spec.snapshot.release.filter(|_| closed_because.is_some() && !lacks_credentials);
        let shown = SectionName::ALL
            .iter()
            .filter(|&&name| !matches!(name, SectionName::Plan | SectionName::Background));
        let sections: BTreeMap<_, _> =
            shown.map(|&name| (name, safe(joined(spec.statements(name))))).collect();
        Plan {
            tasks: tasks.collect(),
            validation: commands(&spec.validation).map(one_line).map(safe).collect(),
            errors,
            unenforced,
            closed_because,
            unpermitted_release: release.map(|it| it.text.into()),
            is_chinese: is_chinese(&sections[&SectionName::Goal])
                || spec.section(SectionName::Goal).is_some_and(|it| is_chinese(it.title.text)),
            sections,
        }
    }

    /// What a section other than the plan and the background says, without comments.
    pub fn section(&self, name: SectionName) -> &str {
        self.sections.get(&name).map_or("", String::as_str)
    }

    pub fn current(&self) -> Option<&PlannedTask> {
        self.tasks.iter().find(|task| !task.is_done)
    }

    /// Whether it still lacks the user's answers, as against being spoilt.
    pub fn is_incomplete(&self) -> bool {
        let lacks = [&MISSING_SECTION, &EMPTY_SECTION, &OPEN_PLACEHOLDER, &NO_TASKS];
        self.errors.iter().any(|it| lacks.contains(&it.rule))
    }

    /// Those that the finished work must pass: the Validation, or else every task's check.
    pub fn final_checks(&self) -> Vec<&str> {
        let of_tasks =
            self.tasks.iter().flat_map(|task| &task.checks).filter(|_| self.validation.is_empty());
        let all: indexmap::IndexSet<&str> =
            self.validation.iter().chain(of_tasks).map(String::as_str).collect();
        all.into_iter().collect()
    }
}
