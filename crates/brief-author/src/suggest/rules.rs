//! Puts patterns into a task's `allow`, and keeps the comments and the layout around them.

use brief_analysis::Edit;
use brief_analysis::runtime::task_named;
use brief_db::line_end;
use brief_gateway::suggest::add_block;
use brief_syntax::{Kind, Node, TextRange, TextSize, ast, on_one_line};

use crate::repair::{Bench, line_start};

/// A new block. It adds to any that the task has.
pub(super) fn add(bench: &Bench<'_>, task: &str, patterns: &[String]) -> Option<Edit> {
    let lines: String = patterns.iter().flat_map(|pattern| ["    ", pattern, "\n"]).collect();
    add_block(bench.db, bench.file, task, &format!("allow {{\n{lines}}}\n"))
}

/// `new` has what takes the place of each pattern, in their order; `None` keeps it.
pub(super) fn replace(bench: &Bench<'_>, task: &str, new: &[Option<Vec<String>>]) -> Vec<Edit> {
    let blocks = task_named(bench.db, bench.file, task).into_iter().flat_map(|it| it.all());
    let patterns = blocks.flat_map(|block: ast::Allow<'_>| block.all::<ast::Pattern<'_>>());
    let edit = |(old, new): (ast::Pattern<'_>, &Option<Vec<String>>)| {
        Some(replace_one(bench.text(), *old, new.as_ref()?))
    };
    patterns.zip(new).filter_map(edit).collect()
}

fn replace_one(text: &str, old: Node<'_>, new: &[String]) -> Edit {
    let (start, end) = (usize::from(old.range().start()), usize::from(old.range().end()));
    let (indent, newline) = (&text[line_start(text, start)..start], line_end(text).unwrap_or("\n"));
    let starts_line = indent.trim().is_empty();
    let gap = if starts_line { format!("{newline}{indent}") } else { ", ".into() };
    let comments = old.tokens(Kind::Comment).flat_map(|it| [it.text(), newline]);
    let replacement = comments.collect::<String>() + &new.join(&gap);
    if !new.is_empty() {
        return Edit { range: old.range(), text: replacement };
    }
    let rest = text[end..].trim_start_matches([' ', '\t', ',']);
    // Its comment would seem to be about the next pattern.
    if starts_line && rest.starts_with("//") {
        return Edit {
            range: old.range(),
            text: format!("{replacement}// {}", on_one_line(&text[start..end])),
        };
    }
    let (start, rest) = match rest.strip_prefix(newline).filter(|_| starts_line) {
        Some(next_line) => (start - indent.len(), next_line),
        None => (start, rest),
    };
    let range =
        TextRange::new(TextSize::of(&text[..start]), TextSize::of(text) - TextSize::of(rest));
    Edit { range, text: replacement }
}
