//! Completion in a spec or a block, from what the line holds so far.

use std::fmt::Write;

use brief_analysis::markdown::root_of;
use brief_analysis::semantic::SymbolKind;
use brief_analysis::tasks_of;
use brief_db::{Db, File, FileKind, lines_of};
use brief_markdown::Keyword;
use brief_markdown::block::{
    Basis, Block, CLOSER, FieldName, Finding, Kind, Mode, OUTCOME_MARKER, Status,
};
use brief_markdown::spec::{PolicyKey, ProjectMode, SectionName, Spec, SyncMode, TaskId};
use brief_markdown::writing::prose;
use brief_markdown::{Slice, Written};
use text_size::{TextRange, TextSize};

use super::read;
use super::words::Explained;
use crate::{Completion, CompletionKind, Completions};

/// The line up to the cursor.
#[derive(Clone, Copy)]
struct Line<'a> {
    whole: &'a str,
    cursor: TextSize,
}

impl<'a> Line<'a> {
    /// Without indentation, bullet, heading marks and emphasis.
    fn content(self) -> &'a str {
        self.whole.trim_start_matches([' ', '\t', '-', '*', '+', '#', '_'])
    }

    fn is_bullet(self) -> bool {
        self.whole.trim_start().starts_with(['-', '*', '+'])
    }

    /// What has been typed after `label:`.
    fn value_of(self, label: &str) -> Option<&'a str> {
        let (name, value) = self.content().split_once([':', '：'])?;
        name.trim_end_matches(['*', '_', ' '])
            .eq_ignore_ascii_case(label)
            .then(|| value.trim_start_matches(['*', '_', ' ']))
    }

    /// `typed` is the end of the line, which an item replaces.
    fn offer(
        self,
        typed: &str,
        items: impl IntoIterator<Item = Completion>,
    ) -> Option<Completions> {
        let mut items: Vec<Completion> = items.into_iter().collect();
        if typed.is_empty() && self.whole.ends_with([':', '#', '-']) {
            items.iter_mut().for_each(|item| item.snippet.insert(0, ' '));
        }
        Some(Completions {
            range: TextRange::new(self.cursor - TextSize::of(typed), self.cursor),
            items,
        })
    }
}

fn explained<K: Keyword + Explained>(keyword: K) -> Completion {
    Completion::new(CompletionKind::Keyword, keyword.name()).documentation(keyword.explanation())
}

fn values<K: Keyword>() -> impl Iterator<Item = Completion> {
    K::names().map(|name| Completion::new(CompletionKind::Value, name))
}

pub(crate) fn complete(
    db: &dyn Db,
    file: File,
    cursor: TextSize,
    project: &[File],
) -> Option<Completions> {
    let (text, lines) = (file.text(db), lines_of(db, file));
    let line = Line {
        whole: &text[TextRange::new(lines.range(text, lines.line_of(cursor)).start(), cursor)],
        cursor,
    };
    if let Some((_, typed)) =
        line.whole.split_once("mode=").filter(|(before, _)| before.contains("briefspec:checkpoint"))
    {
        return line.offer(typed, Mode::ALL.iter().copied().map(explained));
    }
    let (spec, blocks) = read(db, file);
    let is_inside = |block: &&Block<'_>| {
        block.opener.range().end() < cursor
            && block.closer.is_none_or(|closer| cursor < closer.range().start())
    };
    if let Some(block) = blocks.iter().rfind(is_inside) {
        return in_block(block, line);
    }
    // Ordinary Markdown is offered a block only where its writer has plainly started one.
    let typed = line.whole.trim_start();
    if typed.starts_with("<!") || (typed.len() >= 5 && "briefspec".starts_with(typed)) {
        return line.offer(typed, whole_blocks(typed));
    }
    in_spec(db, file, &spec?, line, project)
}

fn whole_blocks(typed: &str) -> Vec<Completion> {
    let source = Slice::whole("");
    let checkpoints = Mode::ALL
        .iter()
        .map(|&mode| (mode.marker(), Kind::Checkpoint(Written { source, known: Some(mode) })));
    let blocks = std::iter::once((OUTCOME_MARKER.into(), Kind::Outcome)).chain(checkpoints).map(
        |(marker, kind)| {
            let mut snippet = format!("<!-- {marker} -->\n");
            for (index, &field) in kind.fields().iter().enumerate() {
                let _ = writeln!(snippet, "{}", field_snippet(field, index + 1));
            }
            let label = if typed.starts_with('<') { format!("<!-- {marker} -->") } else { marker };
            Completion::new(CompletionKind::Keyword, label).snippet(snippet + CLOSER)
        },
    );
    blocks.collect()
}

fn field_snippet(field: FieldName, stop: usize) -> String {
    use FieldName::{Completed, Decisions, Gaps, HumanAction, Next, Open, WatchOuts, WhatChanged};
    let name = field.name();
    match field {
        FieldName::Status => {
            format!("{name}: ${{{stop}|{}|}}", Status::names().collect::<Vec<_>>().join(","))
        }
        _ if field.is_proof() => format!("{name}:\n- [direct/pass] `${{{stop}:command}}`"),
        HumanAction => format!("{name}: ${{{stop}:None}}"),
        Gaps | Next | Open | Completed | Decisions => format!("{name}:\n- ${{{stop}:None}}"),
        WhatChanged | WatchOuts => format!("{name}:\n- ${stop}"),
        _ => format!("{name}: ${stop}"),
    }
}

fn in_block(block: &Block<'_>, line: Line<'_>) -> Option<Completions> {
    if let Some(typed) = line.value_of(FieldName::Status.name()) {
        return line.offer(typed, Status::ALL.iter().copied().map(explained));
    }
    let current = block
        .fields
        .iter()
        .rfind(|field| field.label.range().start() < line.cursor)
        .map(|field| field.name);
    let proof = current.filter(|field| field.is_proof());
    let item = proof
        .and_then(|field| line.value_of(field.name()).or(line.is_bullet().then(|| line.content())));
    if let Some(typed) = item {
        let tags = Basis::ALL
            .iter()
            .flat_map(|&basis| Finding::ALL.iter().map(move |&finding| (basis, finding)));
        let tags = tags.map(|(basis, finding)| {
            let tag = Completion::new(
                CompletionKind::Value,
                format!("[{}/{}]", basis.name(), finding.name()),
            );
            tag.documentation(format!("{} {}", basis.explanation(), finding.explanation()))
        });
        return line.offer(typed, tags).filter(|_| !typed.contains([']', ' ', '`']));
    }
    let absent = block.kind.fields().iter().filter(|&&name| block.field(name).is_none());
    let fields = absent.map(|&name| explained(name).snippet(field_snippet(name, 1)));
    let closer = block.closer.is_none().then(|| Completion::new(CompletionKind::Keyword, CLOSER));
    line.offer(line.content(), fields.chain(closer))
        .filter(|_| !line.is_bullet() && !line.whole.contains(':'))
}

fn in_spec(
    db: &dyn Db,
    file: File,
    spec: &Spec<'_>,
    line: Line<'_>,
    project: &[File],
) -> Option<Completions> {
    let absent = || {
        SectionName::ALL.iter().copied().filter(|&name| {
            spec.section(name).is_none_or(|it| it.title.range().contains_inclusive(line.cursor))
        })
    };
    if line.whole.starts_with('#') {
        let typed = line
            .content()
            .trim_start_matches(|char: char| char.is_ascii_digit() || matches!(char, '.' | ' '));
        return line.offer(typed, absent().map(explained));
    }
    if let Some(typed) = line.value_of("Contract") {
        let ticks = if typed.starts_with('`') { "" } else { "`" };
        let targets = contract_targets(db, file, project).into_iter();
        return line.offer(
            typed.trim_start_matches('`'),
            targets.map(|it| Completion { snippet: format!("{ticks}{}{ticks}", it.snippet), ..it }),
        );
    }
    let section = spec
        .sections
        .iter()
        .rfind(|section| section.range.start() <= line.cursor)
        .map(|section| section.name);
    if let (Some(SectionName::GitHubPolicy), Some(typed)) = (section, line.value_of("Mode")) {
        return line.offer(typed, values::<SyncMode>());
    }
    let typed = line.content().trim_start_matches('`');
    if typed.contains([':', '：']) {
        return None;
    }
    let bullet = if line.is_bullet() { "" } else { "- " };
    let entry = |label: &str, value: &str| {
        Completion::new(CompletionKind::Keyword, label).snippet(format!("{bullet}{label}: {value}"))
    };
    let mut items: Vec<Completion> = match section {
        Some(SectionName::Mode) => values::<ProjectMode>().collect(),
        Some(SectionName::Plan) if line.whole.starts_with([' ', '\t']) => {
            vec![
                entry("Check", "`${1:command}`"),
                entry("Contract", "$1"),
                entry("Acceptance", "${1:what must be true}"),
            ]
        }
        Some(SectionName::Plan) => {
            let id = TaskId::spell(spec.highest_task_number().saturating_add(1));
            let snippet = format!("{bullet}[ ] {id}: ${{1:title}}");
            vec![Completion::symbol(SymbolKind::Task, id).snippet(snippet)]
        }
        Some(SectionName::Snapshot) => vec![
            entry("Current Goal", "${1:goal}"),
            entry("Current TASK Range", "${1:TASK-001} through ${2:TASK-001}"),
        ],
        Some(SectionName::GitHubPolicy) => std::iter::once(entry("Mode", "$1"))
            .chain(PolicyKey::names().map(|key| entry(key, "")))
            .collect(),
        _ => Vec::new(),
    };
    if line.whole == typed {
        items.extend(
            absent().map(|name| explained(name).snippet(format!("## {}\n\n", name.name()))),
        );
    }
    line.offer(typed, items)
}

/// `path#Task` for each task of each contract under the spec's root.
fn contract_targets(db: &dyn Db, spec: File, project: &[File]) -> Vec<Completion> {
    let root = root_of(db, spec).unwrap_or(spec.folder(db));
    let mut targets = Vec::new();
    for &contract in project.iter().filter(|file| file.kind(db) == Some(FileKind::Contract)) {
        let Ok(path) = contract.path(db).strip_prefix(root) else { continue };
        let path = path.to_string_lossy().replace('\\', "/");
        targets.extend(tasks_of(db, contract).map(|task| {
            Completion::symbol(SymbolKind::Task, format!("{path}#{}", task.name))
                .documentation(prose(task.goal.as_deref().unwrap_or_default()))
        }));
    }
    targets
}
