//! The syntax of a Mermaid flowchart.

use std::fmt::{self, Write};

use super::text::visible;

/// By default Mermaid draws no chart with more edges or characters than these.
const MAX_EDGES: usize = 500;
const MAX_CHARACTERS: usize = 50_000;

/// Without it, a line of code is wrapped every few words.
const HEAD: &str = "%%{init: {\"flowchart\": {\"wrappingWidth\": 560}}}%%\nflowchart TD\n";

/// Never a step's own name, which might be a keyword such as `end`.
#[derive(Clone, Copy)]
pub(super) struct Id(usize);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Box,
    Choice,
    Pill,
}

/// What is written after this can be taken back.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize, usize);

/// Labels are given as `escape` returns them, and may hold `<b>` and `<br>`.
#[derive(Default)]
pub(super) struct Chart {
    text: String,
    ids: usize,
    edges: usize,
    depth: usize,
}

impl Chart {
    fn line(&mut self, line: fmt::Arguments<'_>) {
        let _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 + 2 * self.depth);
    }

    fn next_id(&mut self) -> Id {
        self.ids += 1;
        Id(self.ids)
    }

    pub(super) fn node(&mut self, shape: Shape, label: &str) -> Id {
        let (open, close) = match shape {
            Shape::Box => ("[", "]"),
            Shape::Choice => ("{{", "}}"),
            Shape::Pill => ("([", "])"),
        };
        let id = self.next_id();
        self.line(format_args!("{id}{open}\"{label}\"{close}"));
        id
    }

    pub(super) fn edge(&mut self, from: Id, to: Id, label: &str) {
        self.arrow(from, "-->", to, label);
    }

    pub(super) fn dotted_edge(&mut self, from: Id, to: Id, label: &str) {
        self.arrow(from, "-.->", to, label);
    }

    fn arrow(&mut self, from: Id, arrow: &str, to: Id, label: &str) {
        self.edges += 1;
        match label {
            "" => self.line(format_args!("{from} {arrow} {to}")),
            _ => self.line(format_args!("{from} {arrow}|\"{label}\"| {to}")),
        }
    }

    /// A frame round what `draw` adds.
    pub(super) fn frame(&mut self, title: &str, draw: impl FnOnce(&mut Chart)) -> Id {
        let id = self.next_id();
        self.line(format_args!("subgraph {id}[\"{title}\"]"));
        self.depth += 1;
        self.line(format_args!("direction TB"));
        draw(self);
        self.depth -= 1;
        self.line(format_args!("end"));
        id
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.text.len(), self.edges)
    }

    pub(super) fn go_back(&mut self, Mark(length, edges): Mark) {
        self.text.truncate(length);
        self.edges = edges;
    }

    /// Whether it can be drawn, with room for `edges` more to one last node.
    pub(super) fn fits(&self, edges: usize) -> bool {
        self.edges + edges < MAX_EDGES
            && HEAD.len() + self.text.len() + 32 * (edges + 2) < MAX_CHARACTERS
    }

    pub(super) fn fenced(&self) -> String {
        format!("\n```mermaid\n{HEAD}{}```\n", self.text)
    }
}

/// A label passes through Mermaid's directives, its lexer, Markdown, KaTeX, icons and HTML. Only marks
/// that none of them heeds are left; the others become entity codes.
pub(super) fn escape(text: &str) -> String {
    let text = visible(text);
    let mut escaped = String::with_capacity(text.len());
    let mut last = ' ';
    for (at, char) in text.char_indices() {
        let next = || text[at + char.len_utf8()..].chars().next().unwrap_or(' ');
        let is_plain = match char {
            '_' | '-' | '.' => {
                last.is_ascii_alphabetic()
                    && next().is_ascii_alphanumeric()
                    && !escaped.ends_with("www")
            }
            // `direction TB` is a statement wherever it stands in a line.
            ' ' => !escaped.ends_with("direction"),
            '(' | ')' | ',' | '=' | '?' | '/' | '\'' => true,
            _ => char.is_alphanumeric() || !(char.is_ascii() || char.is_whitespace()),
        };
        let _ = match char {
            // Mermaid heeds these pairs even once they are decoded, so a word joiner parts them.
            _ if matches!(
                (last, char),
                ('$', '$') | ('\\', 'n') | (':', 'f') | ('\u{fb02}', '°') | ('¶', 'ß')
            ) =>
            {
                write!(escaped, "#8288;#{};", u32::from(char))
            }
            _ if is_plain => escaped.write_char(char),
            '"' => escaped.write_str("#quot;"),
            _ => write!(escaped, "#{};", u32::from(char)),
        };
        last = char;
    }
    escaped
}
