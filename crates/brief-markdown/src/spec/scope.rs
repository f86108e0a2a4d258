//! The bullets of Allowed Scope and Protected Scope.

use crate::keyword::has_cue;
use crate::outline::{Line, Role, SpanKind};
use crate::slice::COLONS;
use crate::{Outline, Slice, means_nothing};

/// These tell a condition from a description, such as "the parser's tests".
const CONDITION_CUES: &[&str] = &[
    "only",
    "unless",
    "when",
    "if",
    "except",
    "excluding",
    "until",
    "without",
    "but",
    "provided",
    "approval",
    "permission",
    "仅",
    "只",
    "除",
    "时",
    "需",
    "如果",
    "若",
    "必须",
    "不含",
    "不包括",
];

#[derive(Debug)]
pub struct ScopeEntry<'t> {
    pub source: Slice<'t>,
    /// Those that the bullet starts with; none when it is prose.
    pub paths: Vec<Slice<'t>>,
    /// Words that make the entry hold only sometimes, or only in part.
    pub condition: Option<Slice<'t>>,
}

pub(super) fn read<'t>(outline: &Outline<'t>, lines: &[Line<'t>]) -> Vec<ScopeEntry<'t>> {
    let mut entries: Vec<ScopeEntry<'t>> = Vec::new();
    // The indentation of the last entry, and whether what is nested in it is its exceptions.
    let mut above: Option<(u32, bool)> = None;
    for line in lines.iter().filter(|line| line.role == Role::Text) {
        let source = line.content;
        let (paths, rest) = leading_paths(outline, source);
        let remark = rest.trim_also(&[',', '，', '-', '–', '—', ':', '：', '*', '.', '。']);
        let condition = has_cue(remark.text, CONDITION_CUES).then_some(remark);
        let excepts = condition.is_some() && source.text.ends_with(COLONS);
        let parent = above.filter(|&(indent, _)| line.indent > indent);
        if let (Some((indent, is_excepted)), Some(entry)) = (parent, entries.last_mut())
            && (is_excepted || paths.is_empty() || !line.is_bullet)
        {
            entry.condition = entry.condition.or(condition);
            above = Some((indent, is_excepted || excepts));
            continue;
        }
        let is_lead_in = paths.is_empty() && source.text.trim_end_matches('*').ends_with(COLONS);
        let is_sentence = !line.is_bullet && (paths.is_empty() || !remark.is_empty());
        if is_lead_in || is_sentence || means_nothing(source.text) {
            above = None;
        } else {
            above = Some((line.indent, excepts));
            entries.push(ScopeEntry { source, paths, condition });
        }
    }
    entries
}

/// The paths that `text` starts with, perhaps after a label, and the rest.
fn leading_paths<'t>(outline: &Outline<'t>, text: Slice<'t>) -> (Vec<Slice<'t>>, Slice<'t>) {
    let labelled = || {
        let (_, value) = text.key_value().filter(|(key, _)| !has_cue(key.text, CONDITION_CUES))?;
        path_at(outline, value, false)
    };
    let mut next = path_at(outline, text, true).or_else(labelled);
    let (mut paths, mut rest) = (Vec::new(), text);
    while let Some((path, after)) = next {
        paths.push(path);
        rest = after;
        let is_separator = |char| ",，、;；和及".contains(char);
        let after = after.skip_while(|char| char == '*');
        let gap = after.take_while(|char| is_separator(char) || char == ' ');
        let after = after.after(gap);
        let listed =
            after.strip_prefix("and ").or(gap.text.contains(is_separator).then_some(after));
        next = listed
            .or(after.text.starts_with('`').then_some(after))
            .and_then(|next| path_at(outline, next, false));
    }
    (paths, rest)
}

/// The path that `text` starts with, and what follows. Only when it `is_first` may a plain word
/// such as `docs` be one.
fn path_at<'t>(
    outline: &Outline<'t>,
    text: Slice<'t>,
    is_first: bool,
) -> Option<(Slice<'t>, Slice<'t>)> {
    if let Some(span) = outline.leading_span(text.skip_while(|char| matches!(char, '*' | '_'))) {
        let is_path =
            matches!(span.kind, SpanKind::Code | SpanKind::Link) && !span.inner.is_empty();
        return is_path.then(|| (span.inner, text.after(span.whole)));
    }
    let word = text.take_while(|char| !char.is_whitespace() && !",，、;；（：。".contains(char));
    let rest = text.after(word);
    let mut name = word.text.trim_end_matches(':');
    if let Some(bold) = name.strip_prefix("**").and_then(|name| name.strip_suffix("**"))
        && !bold.starts_with('/')
    {
        name = bold.trim_end_matches(':');
    }
    if name.trim_end_matches('.').ends_with(|char: char| char.is_alphanumeric() || char == '/') {
        name = name.trim_end_matches('.');
    }
    let stands_alone = rest.is_empty()
        || rest.text.trim_start().starts_with(['(', '（', ',', '，', '-', '–', '—']);
    is_path(name, stands_alone, is_first).then(|| (word.part(name), rest))
}

/// A word `stands_alone` unless a sentence goes on after it.
fn is_path(word: &str, stands_alone: bool, is_first: bool) -> bool {
    let is_struck_or_aside = word.starts_with("~~") || word.starts_with('(');
    if word.is_empty() || is_struck_or_aside || word == "e.g" {
        return false;
    }
    // `Makefile` and `LICENSE` are files, and `Secrets` is prose.
    let is_capitalised = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_name = word.is_ascii() && (!is_capitalised || word.ends_with("file"));
    // The `**` of bold words is no glob.
    let has_shape = word.trim_matches('*').contains(['*', '.', '\\'])
        || word.ends_with('/')
        || word.contains("/*");
    has_shape || (stands_alone && (word.contains('/') || (is_first && is_name)))
}
