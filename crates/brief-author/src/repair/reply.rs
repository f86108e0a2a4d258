//! Finds the contract in a model's reply.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// Of several, the last one with a task, since a model may quote the old one first.
pub(crate) fn contract_in(reply: &str) -> Option<String> {
    let answer = reply.rsplit("</think>").next().unwrap_or(reply).replace("\r\n", "\n");
    // It is going to be shown on a terminal.
    let answer = answer.replace(|char: char| char.is_control() && !matches!(char, '\n' | '\t'), "");
    let blocks = fenced(&answer).into_iter().filter(|block| block.lines().any(starts_item));
    let block = blocks.max_by_key(|block| block.lines().any(starts_task));
    Some(block.or_else(|| bare(&answer))?.trim().to_owned())
}

fn fenced(text: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => open = Some(String::new()),
            Event::Text(text) => open.iter_mut().for_each(|block| block.push_str(&text)),
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// From the first item, with the comments above it, to the last brace that ends a line.
fn bare(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let first = lines.iter().position(|line| starts_item(line))?;
    let is_preamble = |line: &&&str| line.is_empty() || line.starts_with(['/', '@']);
    let first = first - lines[..first].iter().rev().take_while(is_preamble).count();
    let last = lines.iter().rposition(|line| line.trim_end().ends_with('}'));
    Some(lines.get(first..=last.unwrap_or(lines.len() - 1))?.join("\n"))
}

fn starts_task(line: &str) -> bool {
    line.trim_start().starts_with("task ") && line.contains([':', '{'])
}

fn starts_item(line: &str) -> bool {
    let starts = ["import skill", "test \"", "struct ", "sealed type", "opaque type", "type "];
    starts_task(line) || starts.iter().any(|start| line.trim_start().starts_with(start))
}
