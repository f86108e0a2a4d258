//! Cuts lines of code into declarations, and the words about each. Only the parser judges them.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    /// The comment that makes an interface strict.
    Version,
    Effects,
    Type,
    Function,
}

pub(super) struct Declaration<'t> {
    pub(super) sort: Sort,
    /// As the source has it.
    pub(super) source: &'t str,
    pub(super) code: Cow<'t, str>,
    pub(super) description: String,
}

impl<'t> Declaration<'t> {
    pub(super) fn new(sort: Sort, source: &'t str) -> Declaration<'t> {
        Declaration { sort, source, code: source.into(), description: String::new() }
    }

    pub(super) fn name(&self) -> &'t str {
        name_in(self.source)
    }
}

/// The last word before the first mark, so whatever keywords there are do not count.
pub(super) fn name_in(code: &str) -> &str {
    let head = code.split(['(', '<', '{', '[', '=', '\n', '\r']).next().unwrap_or_default();
    head.split_whitespace().next_back().unwrap_or_default()
}

#[derive(Default)]
pub(super) struct Listing<'t> {
    pub(super) declarations: Vec<Declaration<'t>>,
    /// Lines that are no declaration, and look like part of one.
    pub(super) strays: Vec<&'t str>,
}

const LINE_ENDS: [char; 2] = ['\n', '\r'];

fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(text.find(LINE_ENDS).unwrap_or(text.len()));
    (line, rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or(rest))
}

/// `text` from its `fn` on, if it starts with a function.
pub(super) fn function_at(text: &str) -> Option<&str> {
    let text = text.strip_prefix("pub ").unwrap_or(text);
    let text = text.strip_prefix("async ").unwrap_or(text);
    text.strip_prefix("fn")?.starts_with([' ', '\t', '\u{a0}']).then_some(text)
}

fn sort_of(line: &str) -> Option<Sort> {
    let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    match keyword {
        "struct" if rest.contains('{') => Some(Sort::Type),
        "type" if rest.contains('=') => Some(Sort::Type),
        "opaque" | "sealed" if rest.trim_start().starts_with("type") => Some(Sort::Type),
        "effects" if rest.trim_start().starts_with('[') => Some(Sort::Effects),
        "//" if rest.starts_with("abi_version:") => Some(Sort::Version),
        _ => None,
    }
}

/// Whether the code is a contract, whose `fn` is that of a mock.
pub(super) fn is_contract(code: &str) -> bool {
    let starts = ["import skill ", "task ", "test \"", "mock "];
    let is_item =
        |line: &str| line.contains(['{', '"']) && starts.iter().any(|it| line.starts_with(it));
    code.split(LINE_ENDS).map(str::trim_start).any(is_item)
}

pub(super) fn list(mut rest: &str) -> Listing<'_> {
    let mut listing = Listing::default();
    let (mut documentation, mut comments) = (Vec::new(), Vec::new());
    // The indentation of the declaration that a line may go on describing.
    let mut described: Option<usize> = None;
    while !rest.is_empty() {
        let text = rest.trim_start_matches(|it: char| {
            it == '>' || (it.is_whitespace() && !LINE_ENDS.contains(&it))
        });
        let indent = rest.len() - text.len();
        let function = function_at(text).map(|text| (Sort::Function, text));
        if let Some((sort, text)) = function.or_else(|| Some((sort_of(split_line(text).0)?, text)))
        {
            let (code, after) = if sort == Sort::Version {
                text.split_at(split_line(text).0.len())
            } else {
                cut(text, sort)
            };
            let after = after.trim_start_matches([';', ',', '}', '*', ' ', '\t']);
            let beside;
            (beside, rest) =
                if function_at(after).is_some() { ("", after) } else { split_line(after) };
            let above = std::mem::take(&mut documentation).join("\n");
            let remarks = std::mem::take(&mut comments).join("\n");
            // One with a body is part of some program.
            described = (!beside.starts_with('{')).then_some(indent);
            let beside = without_separator(beside).to_owned();
            let description = [above, beside, remarks].into_iter().find(|it| !it.is_empty());
            listing.declarations.extend(described.map(|_| Declaration {
                description: description.filter(|_| sort != Sort::Version).unwrap_or_default(),
                ..Declaration::new(sort, code.trim_end())
            }));
            continue;
        }
        let line;
        (line, rest) = split_line(text);
        let is_block = line.starts_with("interface ") || line.starts_with("effect ");
        if let Some(words) = line.strip_prefix("///") {
            documentation.push(words.trim());
        } else if let Some(last) = listing
            .declarations
            .last_mut()
            .filter(|_| described.is_some_and(|it| indent > it) && !line.is_empty())
        {
            last.description.extend((!last.description.is_empty()).then_some('\n'));
            last.description += without_separator(line);
            continue;
        } else if let Some(words) = line.strip_prefix("//").or(line.strip_prefix('#')) {
            comments.push(words.trim());
        } else {
            (documentation, comments) = Default::default();
            match line.find('{').filter(|_| is_block) {
                Some(brace) => rest = &text[brace + 1..],
                None if line.starts_with('@') || (line.contains('(') && line.contains("->")) => {
                    listing.strays.push(line)
                }
                None => {}
            }
        }
        described = None;
    }
    listing
}

/// Without the mark that sets prose apart from a signature.
pub(super) fn without_separator(prose: &str) -> &str {
    let prose = prose.trim();
    let rest = prose.trim_start_matches(['/', '#', '-', '–', '—', ':', '：', '.', ',', ';']);
    let is_word = prose.starts_with(['.', '-', '/'])
        && !prose.starts_with("//")
        && rest.starts_with(|it: char| !it.is_whitespace());
    if is_word { prose } else { rest.trim_start() }
}

/// Parts the declaration that `text` starts with from what follows. Words that no mark sets apart
/// stay in it, since `-> List of names` must be an error and not a `List`.
pub(super) fn cut(text: &str, sort: Sort) -> (&str, &str) {
    let (mut depth, mut has_result) = (0_usize, sort != Sort::Function);
    let mut chars = text.char_indices();
    let mut last = ' ';
    // Whether the last mark asks for more, as `->` does.
    let mut is_open = false;
    while let Some((at, char)) = chars.next() {
        let rest = &text[at + char.len_utf8()..];
        let is_alone = || rest.chars().next().is_none_or(char::is_whitespace);
        let ends = match char {
            '\r' if rest.starts_with('\n') => continue,
            '\n' | '\r' => {
                let next = split_line(rest).0.trim_start();
                let goes_on =
                    depth > 0 || is_open || next.starts_with("->") || next.starts_with('|');
                !goes_on || function_at(next).is_some() || (depth == 0 && next.is_empty())
            }
            '/' if depth > 0 && rest.starts_with('/') => {
                chars.nth(split_line(rest).0.chars().count() - 1);
                continue;
            }
            _ if depth > 0 => false,
            '/' => rest.starts_with('/'),
            '#' | '–' | '—' | '}' | '*' | ';' => true,
            '-' => last.is_whitespace() && (is_alone() || rest.starts_with('-')),
            '.' | ',' => is_alone(),
            ':' => has_result && is_alone(),
            '：' => has_result,
            '{' => sort == Sort::Function && !is_open,
            'f' => last == ' ' && function_at(&text[at..]).is_some() && at > "fn ".len(),
            _ => false,
        };
        if ends {
            return text.split_at(at);
        }
        let is_arrow = (last, char) == ('-', '>');
        match char {
            '"' => skip_string(&mut chars),
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' if !is_arrow => depth = depth.saturating_sub(1),
            _ => {}
        }
        has_result |= is_arrow;
        if !char.is_whitespace() {
            is_open = is_arrow || matches!(char, '=' | '|');
        }
        last = char;
    }
    (text, &text[text.len()..])
}

/// One that is never closed ends with its line.
fn skip_string(chars: &mut std::str::CharIndices<'_>) {
    let mut is_escaped = false;
    while !chars.as_str().starts_with(LINE_ENDS)
        && let Some((_, char)) = chars.next()
        && (is_escaped || char != '"')
    {
        is_escaped = !is_escaped && char == '\\';
    }
}
