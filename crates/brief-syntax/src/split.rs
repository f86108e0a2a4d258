//! Cuts a contract between its tasks and tests, without parsing it.
//!
//! Each piece parses alone. That lets an edit reparse one task, lets threads share a large file,
//! and keeps a missing brace from reaching the next task.

use rowan::{TextRange, TextSize};

use crate::lexer::block_comment_length;
use crate::strings::{self, line_length};

/// The pieces of `text`, in order and without gaps.
pub fn split(text: &str) -> Vec<TextRange> {
    let bytes = text.as_bytes();
    let mut cuts = vec![0];
    let mut depth = 0_usize;
    let mut last_close = 0;
    let mut at = 0;
    while let Some(skipped) = bytes[at..].iter().position(|&byte| MATTERS[usize::from(byte)]) {
        at += skipped + 1;
        let rest = &bytes[at..];
        match (bytes[at - 1], rest.first()) {
            (b'{', _) => depth += 1,
            (b'}', _) => (depth, last_close) = (depth.saturating_sub(1), at),
            (b'"', _) => at += strings::scan(rest).0,
            (b'/', Some(b'/')) | (b'#', _) => at += line_length(rest),
            (b'/', Some(b'*')) => at += 1 + block_comment_length(&rest[1..]),
            (b'\\', Some(b'"' | b'\\')) => at += 1,
            (b'\n' | b'\r', Some(b't')) if depth == 0 => {
                // Cutting at the brace keeps annotations and comments with what they describe.
                let starts_piece = rest.starts_with(b"task ") || rest.starts_with(b"test ");
                if starts_piece && cuts.last() < Some(&last_close) {
                    cuts.push(last_close);
                }
            }
            (b'\n' | b'\r', Some(b't')) if is_task_header(&text[at..]) => {
                let before = text[..at].trim_end();
                let above = before.rsplit(['\n', '\r']).next().unwrap_or_default();
                let is_annotation = above.strip_prefix('@').is_some_and(crate::is_name);
                cuts.push(if is_annotation { before.len() - above.len() } else { at });
                depth = 0;
            }
            _ => {}
        }
    }
    cuts.push(text.len());
    let offset = |at: usize| TextSize::new(at as u32);
    cuts.windows(2).map(|pair| TextRange::new(offset(pair[0]), offset(pair[1]))).collect()
}

const MATTERS: [bool; 256] = {
    let mut table = [false; 256];
    let mut bytes: &[u8] = b"{}\"/#\\\n\r";
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
};

fn is_task_header(rest: &str) -> bool {
    let line = &rest[..line_length(rest.as_bytes())];
    let header = line.strip_prefix("task ").and_then(|rest| rest.split_once(':'));
    header.is_some_and(|(name, _)| crate::is_name(name.trim()))
}
