//! Which code spans of a proof are commands that it makes a claim about.

use brief_markdown::block::{Evidence, Finding, Locator, LocatorKind};
use brief_shell::{Command, is_in};
use text_size::{TextRange, TextSize};

use super::Facts;
use super::claim::Claim;
use crate::programs;

const MAX_COMMANDS: usize = 8;

/// Commands that are listed together, and what is said of them.
pub(super) struct Citation {
    pub(super) spans: Vec<TextRange>,
    /// Those that do the work.
    pub(super) commands: Vec<Command>,
    pub(super) claim: Claim,
}

struct Span {
    range: TextRange,
    commands: Vec<Command>,
    has_run: bool,
}

pub(super) fn read(facts: &Facts<'_>, evidence: &Evidence<'_>) -> Vec<Citation> {
    let whole = evidence.source.range();
    let text = |start: TextSize, end: TextSize| {
        &evidence.source.text[TextRange::new(start, end) - whole.start()]
    };
    let code =
        evidence.locators.iter().filter(|it| it.kind == LocatorKind::Code).take(MAX_COMMANDS);
    let spans: Vec<Span> =
        code.filter_map(|locator| Span::read(facts, evidence, locator)).collect();
    let has_one_run = spans.iter().any(|span| span.has_run);
    let starts_with_file = evidence.locators.first().is_some_and(|it| it.path().is_some());
    let names_a_parent = has_one_run
        && ["via", "part of", "through", "run by"]
            .iter()
            .any(|it| evidence.source.text.contains(it));

    let mut groups = Vec::<Vec<Span>>::new();
    for span in spans {
        let before = text(whole.start(), span.range.start()).trim_end_matches([' ', '*', '_']);
        let is_listed = groups.last().and_then(|it| it.last()).is_some_and(|last| {
            let mut words = text(last.range.end(), span.range.start())
                .split(|it: char| it.is_whitespace() || ",&+/、，".contains(it));
            words.all(|word| word.is_empty() || is_in("and then 和 与", word))
        });
        let starts_clause = before.is_empty()
            || before.ends_with([']', ';', ',', '-', '.', '\n', '；', '，', '。']);
        let has_result = ["→", "->", "=>"]
            .iter()
            .any(|it| text(span.range.end(), whole.end()).trim_start().starts_with(it));
        // Any other is only spoken of, as in "`README.md` now documents `make dist`".
        let is_claimed = span.has_run
            || starts_clause
            || has_result
            || (groups.is_empty() && !has_one_run && !starts_with_file);
        match groups.last_mut() {
            Some(group) if is_listed => group.push(span),
            _ if is_claimed => groups.push(vec![span]),
            _ => {}
        }
    }
    let starts: Vec<TextSize> = groups.iter().skip(1).map(|group| group[0].range.start()).collect();
    let bounds = [whole.start()]
        .into_iter()
        .chain(starts.clone())
        .zip(starts.into_iter().chain([whole.end()]));
    let citations = groups.into_iter().zip(bounds).map(|(group, (start, end))| {
        let spans: Vec<TextRange> = group.iter().map(|span| span.range).collect();
        let mut claim = Claim::read(evidence, TextRange::new(start, end), &spans);
        claim.is_first_hand &= !names_a_parent;
        Citation {
            spans,
            commands: group.into_iter().flat_map(|span| span.commands).collect(),
            claim,
        }
    });
    citations.collect()
}

impl Span {
    /// `None` for a name, or some output.
    fn read(facts: &Facts<'_>, evidence: &Evidence<'_>, locator: &Locator<'_>) -> Option<Span> {
        // A script's path is a file to look at, unless it is said to have passed or failed.
        if locator.path().is_some() && evidence.finding() == Finding::Info {
            return None;
        }
        let text = locator.target.text.trim_start_matches("$ ");
        let mut commands = programs::read_script(text, &facts.root).commands;
        commands.retain(|command| !command.is_setup());
        if commands.iter().all(programs::is_incidental) {
            commands.drain(..commands.len().saturating_sub(1));
        } else {
            commands.retain(|command| !programs::is_incidental(command));
        }
        commands.truncate(MAX_COMMANDS);
        let has_run = facts.history().is_ok_and(|(hasher, history)| {
            let runs = || history.calls.iter().flat_map(|call| &call.record.runs);
            commands
                .iter()
                .map(|command| hasher.words(command))
                .any(|words| runs().any(|run| run.words == words))
        });
        (has_run || commands.iter().any(programs::is_surely_a_command)).then_some(Span {
            range: locator.source.range(),
            commands,
            has_run,
        })
    }
}
