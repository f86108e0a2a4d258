//! `PROJECT_SPEC.md`.

mod github;
mod mode;
mod plan;
mod scope;
mod sections;
mod snapshot;

use text_size::TextRange;

pub use github::{GitHubPolicy, Operation, PolicyKey, Setting, SyncMode};
pub use mode::ProjectMode;
pub use plan::{Check, ContractLink, Flaw, NearMiss, Task, TaskId};
pub use scope::ScopeEntry;
pub(crate) use sections::is_same_title;
pub use sections::{Heading, Section, SectionName};
pub use snapshot::Snapshot;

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
    pub snapshot: Snapshot<'t>,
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
    lines: Vec<Line<'t>>,
}

/// One line. It is shown with its indentation and a plain bullet.
#[derive(Clone, Copy)]
pub struct Statement<'t>(Line<'t>);

impl<'t> Statement<'t> {
    pub fn text(self) -> &'t str {
        self.0.content.text
    }
}

impl std::fmt::Display for Statement<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (indent, bullet) =
            (self.0.indent.min(8) as usize, if self.0.is_bullet { "- " } else { "" });
        write!(f, "{:indent$}{bullet}{}", "", self.text())
    }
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
            snapshot: snapshot::read(&body(SectionName::Snapshot), &body(SectionName::Submission)),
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
            lines,
        }
    }

    /// Every heading, whether or not it starts a section.
    pub fn headings(&self, outline: &Outline<'t>) -> Vec<Heading<'t>> {
        sections::headings(outline, &self.lines)
    }

    /// What the sections of that name say, without comments and blank lines.
    pub fn statements(&self, name: SectionName) -> impl Iterator<Item = Statement<'t>> {
        let named = self.sections.iter().filter(move |section| section.name == name);
        named.flat_map(|section| &self.lines[section.lines.clone()]).copied().map(Statement)
    }

    /// What is said in no section, headings included.
    pub fn other_statements(&self) -> impl Iterator<Item = Statement<'t>> {
        let is_outside = |at: usize| {
            let next = self.sections.partition_point(|section| section.lines.end <= at);
            self.sections.get(next).is_none_or(|section| at + 1 < section.lines.start)
        };
        self.lines
            .iter()
            .enumerate()
            .filter(move |(at, _)| is_outside(*at))
            .map(|(_, line)| Statement(*line))
    }

    /// The lines below a task that belong to it.
    pub fn details(&self, task: &Task<'t>) -> impl Iterator<Item = Statement<'t>> {
        plan::details(&self.lines[task.line..]).iter().copied().map(Statement)
    }

    /// What the plan says apart from its tasks and the headings of its phases.
    pub fn remarks_of_plan(&self) -> impl Iterator<Item = Statement<'t>> {
        let owned: std::collections::HashSet<usize> = self
            .tasks
            .iter()
            .flat_map(|it| it.line..=it.line + plan::details(&self.lines[it.line..]).len())
            .collect();
        let plans = self.sections.iter().filter(|section| section.name == SectionName::Plan);
        let lines = plans
            .flat_map(|it| it.lines.clone())
            .filter(move |at| !owned.contains(at))
            .map(|at| self.lines[at]);
        lines.filter(|line| !matches!(line.role, Role::Heading(_))).map(Statement)
    }

    /// The subheading of the plan that a task stands under.
    pub fn phase(&self, task: &Task<'t>) -> Option<Slice<'t>> {
        let plan = self.sections.iter().find(|section| section.lines.contains(&task.line))?;
        let above = &self.lines[plan.lines.start..task.line];
        above.iter().rfind(|line| matches!(line.role, Role::Heading(_))).map(|line| line.content)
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

/// The lines that say something. A comment is a note to the spec's writer, and one in the middle of
/// a line wraps it.
fn without_comments<'t>(outline: &Outline<'t>) -> Vec<Line<'t>> {
    let comments = outline.spans.iter().filter(|span| span.kind == SpanKind::Comment);
    let mut comments = comments.map(|span| span.whole.range()).peekable();
    let mut lines = Vec::with_capacity(outline.lines.len());
    for line in outline.lines.iter().filter(|line| line.role != Role::Blank) {
        let first = lines.len();
        let mut add = |part: Slice<'t>| {
            let piece = match line.role {
                _ if lines.len() == first => Line { content: part, ..*line },
                Role::Heading(_) => return,
                // With its bars, the rest of a table's row would pass for another row.
                _ => Line {
                    content: part.trim_also(&['|']),
                    indent: line.indent + 2,
                    is_bullet: false,
                    ..*line
                },
            };
            lines.extend((!piece.content.is_empty()).then_some(piece));
        };
        let (mut start, end) = (line.content.range().start(), line.content.range().end());
        while let Some(&comment) = comments.peek().filter(|it| it.start() < end) {
            add(line.content.at(TextRange::new(start, comment.start().max(start))).trim());
            start = comment.end().clamp(start, end);
            if comment.end() > end {
                break;
            }
            comments.next();
        }
        add(line.content.at(TextRange::new(start, end)).trim());
    }
    lines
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
