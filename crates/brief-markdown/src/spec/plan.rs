//! Tasks, their checks and contracts, and lines that were meant to be tasks.

use text_size::TextSize;

use super::{Section, SectionName};
use crate::keyword::{has_cue, is_one_of, keywords};
use crate::outline::{Line, Role, SpanKind};
use crate::{Keyword, Outline, Slice, means_nothing};

const DECORATION: [char; 3] = ['*', '_', '`'];

#[derive(Clone, Copy, Debug)]
pub struct TaskId<'t> {
    pub source: Slice<'t>,
    /// `TASK-4` and `TASK-004` are one task.
    pub number: u64,
}

impl<'t> TaskId<'t> {
    /// The id that `text` starts with, however it is spelt.
    pub(crate) fn read(text: Slice<'t>) -> Option<TaskId<'t>> {
        text.text.get(..4).filter(|word| word.eq_ignore_ascii_case("task"))?;
        let digits = text.skip(4).skip_while(|char| "-_ #–‑－".contains(char));
        let digits = digits.take_while(|char| char.is_ascii_digit());
        let source = text.part(&text.text[..text.text.len() - text.after(digits).text.len()]);
        Some(TaskId { source, number: digits.text.parse().ok()? })
    }

    /// Each that a text names.
    pub fn all_in(text: Slice<'t>) -> impl Iterator<Item = TaskId<'t>> {
        text.text.match_indices("TASK-").filter_map(move |(at, _)| TaskId::read(text.skip(at)))
    }

    pub fn spell(number: u64) -> String {
        format!("TASK-{number:03}")
    }

    fn is_well_spelt(self) -> bool {
        let digits = self.source.text.strip_prefix("TASK-");
        digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

#[derive(Debug)]
pub struct Task<'t> {
    pub id: TaskId<'t>,
    pub checkbox: Slice<'t>,
    pub is_done: bool,
    pub title: Slice<'t>,
    pub checks: Vec<Check<'t>>,
    pub contracts: Vec<ContractLink<'t>>,
    /// Among the lines that say something.
    pub(super) line: usize,
}

/// A place that should hold a command.
#[derive(Debug)]
pub struct Check<'t> {
    pub source: Slice<'t>,
    pub command: Option<Slice<'t>>,
    /// What it is said to print.
    pub output: Option<Slice<'t>>,
}

#[derive(Debug)]
pub struct ContractLink<'t> {
    /// The label, when nothing follows it.
    pub source: Slice<'t>,
    pub path: Slice<'t>,
    /// What follows the `#`.
    pub task: Option<Slice<'t>>,
}

#[derive(Debug)]
pub struct NearMiss<'t> {
    /// The part that is wrong.
    pub source: Slice<'t>,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NotInList,
    /// With the place for one.
    NoCheckbox(TextSize),
    BadCheckbox,
    NoId,
    /// With the task's number, unless more than the spelling is wrong.
    BadId(Option<u64>),
}

keywords! {
    enum Child {
        Check = "Check" | "Checks" | "Check command" | "检查" | "检查命令",
        Contract = "Contract" | "契约" | "合约",
    }
}

pub(super) fn read<'t>(
    outline: &Outline<'t>,
    lines: &[Line<'t>],
    sections: &[Section<'t>],
    other_labels: &mut Vec<(Slice<'t>, &'static str)>,
) -> (Vec<Task<'t>>, Vec<NearMiss<'t>>) {
    let (mut tasks, mut near_misses) = (Vec::new(), Vec::new());
    let mut plans = sections.iter().filter(|section| section.name == SectionName::Plan).peekable();
    // The tasks around this line, each with its indentation. A near miss has no index.
    let mut open: Vec<(u32, Option<usize>)> = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.is_prose()) {
        while plans.next_if(|plan| plan.lines.end <= index).is_some() {}
        let is_in_plan = plans.peek().is_some_and(|plan| plan.lines.contains(&index));
        let child = child_of(line);
        if child.is_none() && !open.is_empty() {
            other_labels.extend(other_label(line));
        }
        if line.is_bullet || line.role != Role::Text {
            // A `Check:` that is not indented at all still means the task above.
            let kept = usize::from(child.is_some());
            open.truncate(open.partition_point(|&(indent, _)| indent < line.indent).max(kept));
        }
        // Elsewhere, `- [ ] TASK-001 passes` is an item of a checklist.
        let ends_in_number = |(key, _): (Slice<'_>, _)| {
            key.text.trim_end_matches('`').ends_with(|char: char| char.is_ascii_digit())
        };
        let may_be_task = is_in_plan || line.content.key_value().is_some_and(ends_in_number);
        match may_be_task.then(|| read_task(line, index)).flatten() {
            Some(Ok(task)) => {
                open.push((line.indent, Some(tasks.len())));
                tasks.push(task);
            }
            Some(Err(miss)) => {
                let has_checkbox_and_id = matches!(miss.flaw, Flaw::BadCheckbox | Flaw::BadId(_));
                let is_outermost = open.last().is_none_or(|&(indent, _)| indent >= line.indent);
                if has_checkbox_and_id || (is_in_plan && is_outermost) {
                    open.push((line.indent, None));
                    near_misses.push(miss);
                }
            }
            None => {}
        }
        if let (Some((child, key, value)), Some(&(_, Some(task)))) = (child, open.last()) {
            let value = value_lines(line, value, &lines[index + 1..]);
            add_child(outline, &mut tasks[task], child, key, &value);
        }
    }
    // A note that starts with the id of a real task is no attempt at one.
    let mut numbers: Vec<u64> = tasks.iter().map(|task| task.id.number).collect();
    numbers.sort_unstable();
    near_misses.retain(|miss| {
        TaskId::read(miss.source).is_none_or(|id| {
            matches!(miss.flaw, Flaw::BadId(_)) || numbers.binary_search(&id.number).is_err()
        })
    });
    (tasks, near_misses)
}

/// Those of `lines` that belong to the task on the first.
pub(super) fn details<'l, 't>(lines: &'l [Line<'t>]) -> &'l [Line<'t>] {
    let is_next = |line: &Line<'t>| match line.role {
        Role::Heading(_) => true,
        _ if !line.is_bullet || !line.is_prose() => false,
        _ => {
            (line.indent <= lines[0].indent && child_of(line).is_none())
                || matches!(read_task(line, 0), Some(Ok(_)))
        }
    };
    let rest = &lines[1..];
    &rest[..rest.iter().position(is_next).unwrap_or(rest.len())]
}

/// `None` for a line that looks nothing like a task.
fn read_task<'t>(line: &Line<'t>, index: usize) -> Option<Result<Task<'t>, NearMiss<'t>>> {
    let miss = |source, flaw| Some(Err(NearMiss { source, flaw }));
    let is_padding = |char: char| char.is_whitespace() || DECORATION.contains(&char);
    let text = line.content.skip_while(|char| is_padding(char) || matches!(char, '-' | '|'));
    let checkbox = checkbox_of(text);
    let rest = checkbox.map_or(text, |checkbox| text.after(checkbox)).skip_while(is_padding);
    let (checkbox, id) = match (checkbox, TaskId::read(rest)) {
        (Some(checkbox), Some(id)) if line.is_bullet => (checkbox, id),
        (Some(_), None) if line.is_bullet => return miss(line.content, Flaw::NoId),
        (None, Some(id)) if line.is_bullet => {
            return miss(id.source, Flaw::NoCheckbox(line.content.range().start()));
        }
        (_, Some(id)) => return miss(id.source, Flaw::NotInList),
        (_, None) => return None,
    };
    let after = rest.after(id.source);
    let suffix = after.take_while(|char| char.is_ascii_alphanumeric() || char == '.');
    let suffix = suffix.text.trim_end_matches('.');
    if !suffix.is_empty() {
        return miss(
            rest.part(&rest.text[..id.source.text.len() + suffix.len()]),
            Flaw::BadId(None),
        );
    }
    if !id.is_well_spelt() {
        return miss(id.source, Flaw::BadId(Some(id.number)));
    }
    let is_done = match checkbox.text {
        "[ ]" => false,
        "[x]" | "[X]" => true,
        _ => return miss(checkbox, Flaw::BadCheckbox),
    };
    // Emphasis that opens before the id may close after it, after its colon, or after the title.
    let opener = line.content.text[..line.content.text.len() - rest.text.len()].trim_end();
    let opener = &opener[opener.trim_end_matches(DECORATION).len()..];
    let is_separator = |char: char| char.is_whitespace() || ":：.-–—".contains(char);
    let title = after.skip_while(is_separator);
    let bare = title.text.strip_prefix(opener).or_else(|| title.text.strip_suffix(opener));
    let title = title.part(bare.unwrap_or(title.text)).skip_while(is_separator);
    Some(Ok(Task {
        id,
        checkbox,
        is_done,
        title,
        checks: Vec::new(),
        contracts: Vec::new(),
        line: index,
    }))
}

/// Brackets round one character at most, spaces aside, that are not a link.
fn checkbox_of(text: Slice<'_>) -> Option<Slice<'_>> {
    let inside = text.strip_prefix("[")?.take_while(|char| char != ']');
    let rest = text.after(inside).strip_prefix("]")?;
    let is_checkbox = inside.text.trim().chars().nth(1).is_none() && !rest.text.starts_with('(');
    is_checkbox.then(|| text.part(&text.text[..inside.text.len() + 2]))
}

/// With its label and the rest of the line.
fn child_of<'t>(line: &Line<'t>) -> Option<(Child, Slice<'t>, Slice<'t>)> {
    let (key, value) = line.content.key_value().filter(|_| line.is_prose())?;
    Some((Child::parse(key.text)?, key, value))
}

/// The value tells `Contarct:` from `Contact:`.
fn other_label<'t>(line: &Line<'t>) -> Option<(Slice<'t>, &'static str)> {
    let (key, value) = line.content.key_value()?;
    let child = if value.text.contains(".brief") { Child::Contract } else { Child::Check };
    let suits = child == Child::Contract || value.is_empty() || value.text.contains('`');
    suits.then_some((key, child.name()))
}

/// The `value` on a child's own line, then what is nested under it.
fn value_lines<'t>(line: &Line<'t>, value: Slice<'t>, rest: &[Line<'t>]) -> Vec<Line<'t>> {
    let own = (!value.is_empty()).then_some(Line { content: value, is_bullet: true, ..*line });
    let is_nested = |next: &&Line<'t>| next.indent > line.indent || next.role == Role::Code;
    let nested = rest.iter().take_while(is_nested).take_while(|next| child_of(next).is_none());
    own.into_iter().chain(nested.copied()).collect()
}

fn add_child<'t>(
    outline: &Outline<'t>,
    task: &mut Task<'t>,
    child: Child,
    key: Slice<'t>,
    value: &[Line<'t>],
) {
    let first = value.first().map(|line| line.content);
    match (child, first) {
        (_, Some(first)) if means_nothing(first.text) => {}
        (Child::Check, None) => {
            task.checks.push(Check { source: key, command: None, output: None })
        }
        (Child::Check, Some(_)) => task.checks.extend(read_checks(outline, value)),
        (Child::Contract, None) => {
            task.contracts.push(ContractLink { source: key, path: key.after(key), task: None });
        }
        (Child::Contract, Some(first)) => {
            let source = match outline.spans_in(first.range()).first() {
                Some(span) => span.inner,
                None => first.take_while(|char| !char.is_whitespace()).trim_also(&['*', '。']),
            };
            let source = source.part(source.text.trim_end_matches(['.', ',']));
            let path = source.take_while(|char| char != '#');
            let name = source.after(path).strip_prefix("#").map(Slice::trim);
            task.contracts.push(ContractLink { source, path: path.trim(), task: name });
        }
    }
}

/// A command is a line of a code block, or the first code span of a bullet or a paragraph with those listed after it.
pub(super) fn read_checks<'t>(outline: &Outline<'t>, lines: &[Line<'t>]) -> Vec<Check<'t>> {
    let mut checks: Vec<Check<'t>> = Vec::new();
    // The indentation of the bullet that the last check came from.
    let mut bullet = None;
    for line in lines.iter().filter(|line| !line.is_fence()) {
        let source = line.content;
        let unfinished = checks
            .last_mut()
            .and_then(|it| it.command.as_mut())
            .filter(|it| it.text.ends_with(" \\"));
        if let Some(command) = unfinished.filter(|_| line.role == Role::Code) {
            *command = outline.cover(*command, source);
            continue;
        }
        let command = match line.role {
            Role::Code if !source.text.starts_with('#') => Some(source),
            Role::Text => {
                let mut spans = outline.spans_in(source.range()).iter();
                spans
                    .find(|span| span.kind == SpanKind::Code && !span.inner.is_empty())
                    .map(|span| span.inner)
            }
            _ => continue,
        };
        let command = command.map(|it| it.strip_prefix("$ ").unwrap_or(it));
        let is_nested =
            bullet.is_some_and(|indent| line.indent > indent || line.role == Role::Code);
        match checks.last_mut().filter(|_| is_nested) {
            Some(check) if check.command.is_none() => check.command = command,
            // A remark on the command above may have backticks of its own.
            Some(_)
                if line.role == Role::Text && !(line.is_bullet && source.text.starts_with('`')) => {
            }
            _ if command.is_none() && (!line.is_bullet || means_nothing(source.text)) => {}
            _ => {
                checks.push(Check { source, command, output: None });
                if !is_nested {
                    bullet = line.is_bullet.then_some(line.indent);
                }
            }
        }
        if line.role == Role::Text
            && command.is_some()
            && checks.last().is_some_and(|it| it.command == command)
        {
            add_listed(outline, source, &mut checks);
        }
    }
    checks
}

/// Reads the code spans that follow a line's command: more commands, or what it prints.
fn add_listed<'t>(outline: &Outline<'t>, source: Slice<'t>, checks: &mut Vec<Check<'t>>) {
    let spans = outline
        .spans_in(source.range())
        .iter()
        .filter(|it| it.kind == SpanKind::Code && source.range().contains_range(it.whole.range()));
    for (before, span) in spans.clone().zip(spans.skip(1)) {
        let between = source.after(before.whole).before(span.whole).text;
        if is_one_of(between, &["", "and", "then", "and then", "和", "与", "以及", "然后"])
            && !between.contains(['(', '（', '→', '>', ':', '：', '-', '—'])
        {
            checks.push(Check { source, command: Some(span.inner), output: None });
            continue;
        }
        let is_output = has_cue(
            between,
            &["prints", "outputs", "shows", "returns", "gives", "输出", "返回", "显示", "打印"],
        );
        if let Some(check) = checks.last_mut() {
            check.output = is_output.then_some(span.inner);
        }
        break;
    }
}
