//! `PROJECT_SPEC.md`.

mod github;
mod mode;
mod plan;
mod scope;
mod sections;

use text_size::TextRange;

pub use github::{GitHubPolicy, Operation, PolicyKey, Setting, SyncMode};
pub use mode::ProjectMode;
pub use plan::{Check, ContractLink, Flaw, NearMiss, Task, TaskId};
pub use scope::ScopeEntry;
pub use sections::{Section, SectionName};

use crate::keyword::is_one_of;
use crate::outline::{Line, Role, SpanKind};
use crate::{Outline, Slice, Written};

pub const PLACEHOLDER: &str = "NEEDS_USER_CONFIRMATION";

#[derive(Debug)]
pub struct Spec<'t> {
    /// As written, so a name may be absent or repeated. What repeated sections hold is pooled.
    pub sections: Vec<Section<'t>>,
    /// The titles of the other headings.
    pub other_headings: Vec<Slice<'t>>,
    /// Each mode that the spec selects; one, if all is well.
    pub modes: Vec<Written<'t, ProjectMode>>,
    /// The first and last task of the snapshot's range, which are the same when it names one.
    pub snapshot_range: Option<(TaskId<'t>, TaskId<'t>)>,
    pub tasks: Vec<Task<'t>>,
    pub near_misses: Vec<NearMiss<'t>>,
    pub allowed: Vec<ScopeEntry<'t>>,
    pub protected: Vec<ScopeEntry<'t>>,
    /// Paths that a scope names in a remark or a sentence, and that no entry covers.
    pub unread_paths: Vec<Slice<'t>>,
    /// Unknown labels, each with the one that its value would suit.
    pub other_labels: Vec<(Slice<'t>, &'static str)>,
    pub validation: Vec<Check<'t>>,
    pub github: GitHubPolicy<'t>,
    /// Where the placeholder stands in for an answer, each with its line.
    pub placeholders: Vec<(Slice<'t>, TextRange)>,
}

impl<'t> Spec<'t> {
    pub fn read(outline: &Outline<'t>) -> Spec<'t> {
        let lines = without_comments(outline);
        let (sections, other_headings) = sections::read(outline, &lines);
        let body = |name| -> Vec<Line<'t>> {
            let named = sections.iter().filter(|section| section.name == name);
            named.flat_map(|section| &lines[section.lines.clone()]).copied().collect()
        };
        let mut other_labels = Vec::new();
        let (tasks, near_misses) = plan::read(outline, &lines, &sections, &mut other_labels);
        let (allowed, mut unread_paths) = scope::read(outline, &body(SectionName::AllowedScope));
        let (protected, unread) = scope::read(outline, &body(SectionName::ProtectedScope));
        unread_paths.extend(unread);
        Spec {
            modes: mode::read(&body(SectionName::Mode)),
            snapshot_range: snapshot_range(&body(SectionName::Snapshot)),
            validation: plan::read_checks(outline, &body(SectionName::Validation)),
            github: github::read(&body(SectionName::GitHubPolicy), &mut other_labels),
            placeholders: placeholders(outline),
            allowed,
            protected,
            unread_paths,
            other_labels,
            sections,
            other_headings,
            tasks,
            near_misses,
        }
    }

    pub fn section(&self, name: SectionName) -> Option<&Section<'t>> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// Zero without tasks.
    pub fn highest_task_number(&self) -> u64 {
        self.tasks.iter().map(|task| task.id.number).max().unwrap_or_default()
    }

    /// The first task that is not ticked.
    pub fn current_task(&self) -> Option<&Task<'t>> {
        self.tasks.iter().find(|task| !task.is_done)
    }
}

/// The lines that say something. A comment is a note to the spec's writer.
fn without_comments<'t>(outline: &Outline<'t>) -> Vec<Line<'t>> {
    let comments = outline.spans.iter().filter(|span| span.kind == SpanKind::Comment);
    let mut comments = comments.map(|span| span.whole.range()).peekable();
    let mut lines = Vec::with_capacity(outline.lines.len());
    for line in outline.lines.iter().filter(|line| line.role != Role::Blank) {
        let mut content = line.content;
        while let Some(&comment) = comments.peek() {
            let (start, end) = (content.range().start(), content.range().end());
            if comment.start() > start {
                content = content.at(TextRange::new(start, comment.start().min(end))).trim();
                break;
            }
            content = content.at(TextRange::new(comment.end().clamp(start, end), end)).trim();
            if comment.end() > end {
                break;
            }
            comments.next();
        }
        if !content.is_empty() {
            lines.push(Line { content, ..*line });
        }
    }
    lines
}

fn snapshot_range<'t>(lines: &[Line<'t>]) -> Option<(TaskId<'t>, TaskId<'t>)> {
    const KEYS: &[&str] = &["Current TASK Range", "Current task", "当前任务范围", "当前任务"];
    let entries = lines.iter().filter(|line| line.is_prose());
    let mut entries = entries.filter_map(|line| line.content.key_value());
    entries.find_map(|(key, value)| {
        let starts = value.text.match_indices("TASK-").filter(|_| is_one_of(key.text, KEYS));
        let mut ids = starts.filter_map(|(at, _)| TaskId::read(value.skip(at)));
        let first = ids.next()?;
        Some((first, ids.next().unwrap_or(first)))
    })
}

/// A sentence that speaks of the placeholder is no use of it.
fn placeholders<'t>(outline: &Outline<'t>) -> Vec<(Slice<'t>, TextRange)> {
    let is_markup = |char| matches!(char, ' ' | '`' | '*' | '_' | '"' | '“');
    let find = |line: &Line<'t>| {
        let text = line.content.text;
        let (before, after) = text.split_once(PLACEHOLDER).filter(|_| line.is_prose())?;
        let is_mention = before.trim_end_matches(is_markup).ends_with(char::is_alphanumeric)
            || after.starts_with('`')
                && after.trim_start_matches(is_markup).starts_with(char::is_alphanumeric);
        let found = line.content.part(&text[before.len()..][..PLACEHOLDER.len()]);
        (!is_mention).then_some((found, line.whole.range()))
    };
    outline.lines.iter().filter_map(find).collect()
}
