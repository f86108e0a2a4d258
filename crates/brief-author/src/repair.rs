//! Changes a contract in the database, and never on disk, until it checks.

pub(crate) mod dialogue;
pub(crate) mod fixes;
pub(crate) mod reply;
mod veil;

use brief_analysis::registry::files::{BAD_TEXT, SYNTAX};
use brief_analysis::registry::types::STALE_LOCK;
use brief_analysis::{Diagnostic, check_file};
use brief_db::{Database, File};
use brief_fmt::Language;

const MAX_QUOTE_CHARS: usize = 160;

/// A contract whose text can be tried out.
pub(crate) struct Bench<'db> {
    pub(crate) db: &'db mut Database,
    pub(crate) file: File,
}

impl Bench<'_> {
    pub(crate) fn text(&self) -> &str {
        self.file.text(self.db)
    }

    pub(crate) fn set(&mut self, text: &str) {
        let path = self.file.path(self.db).to_owned();
        self.db.set_buffer(&path, text.to_owned());
    }

    /// Any edit makes the lock stale, and only `verify` mends that.
    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        check_file(self.db, self.file).iter().filter(|it| it.rule != &STALE_LOCK)
    }

    pub(crate) fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics().filter(|it| it.is_error())
    }

    /// With the line that it is about, since a model cannot count lines.
    pub(crate) fn describe(&self, diagnostic: &Diagnostic) -> String {
        let (text, at) = (self.text(), usize::from(diagnostic.range.start()));
        let line =
            text[line_start(text, at)..].split(['\r', '\n']).next().unwrap_or_default().trim();
        let quote = match line.char_indices().nth(MAX_QUOTE_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.into(),
        };
        let Diagnostic { rule, message, fix, .. } = diagnostic;
        format!("{} at `{quote}`: {message}; {fix}", rule.code)
    }

    /// Text with a syntax error stays as it is.
    pub(crate) fn format(&mut self) {
        if let Some(formatted) = brief_fmt::format(self.text(), Language::Contract) {
            self.set(&formatted);
        }
    }

    pub(crate) fn is_formatted(&self) -> bool {
        brief_fmt::format(self.text(), Language::Contract).is_some_and(|it| it == self.text())
    }
}

/// Such an error hides the others around it.
pub(crate) fn is_syntax_error(diagnostic: &Diagnostic) -> bool {
    [&SYNTAX, &BAD_TEXT].contains(&diagnostic.rule)
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1)
}

/// As many of `items` as `passes` takes together, in their order. Each trial checks all of `text`, so
/// they are tried in halves, and past a bound on that work the rest is given up.
pub(crate) fn sift<T: Clone>(
    items: &[T],
    text: &str,
    mut passes: impl FnMut(&[T]) -> bool,
) -> Vec<T> {
    let trials = ((2 << 20) / (text.len() + 1)).clamp(12, 256);
    let (mut kept, mut pending) = (Vec::new(), vec![items]);
    for _ in 0..trials {
        let Some(group) = pending.pop().filter(|group| !group.is_empty()) else { break };
        let trial = [&kept, group].concat();
        if passes(&trial) {
            kept = trial;
        } else if group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            pending.extend([second, first]);
        }
    }
    kept
}
