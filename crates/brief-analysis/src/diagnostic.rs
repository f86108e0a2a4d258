//! The one value that the terminal, the JSON and SARIF reports and the editor all render.

use std::borrow::Cow;

use text_size::{TextRange, TextSize};

use crate::registry::{Rule, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub range: TextRange,
    /// What is wrong: one line, in lower case, with no full stop.
    pub message: String,
    /// Other places in the same file that explain it.
    pub labels: Vec<Label>,
    /// What to do about it, as an order. The rule's own advice unless something better is known.
    pub fix: Cow<'static, str>,
    /// Carries `fix` out. Empty where that takes a person's choice.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub range: TextRange,
    pub message: Cow<'static, str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: TextRange,
    pub text: String,
}

impl Diagnostic {
    pub fn new(rule: &'static Rule, range: TextRange, message: impl Into<String>) -> Diagnostic {
        let (labels, edits) = (Vec::new(), Vec::new());
        Diagnostic { rule, range, message: message.into(), labels, fix: rule.fix.into(), edits }
    }

    pub fn is_error(&self) -> bool {
        self.rule.severity == Severity::Error
    }

    #[must_use]
    pub fn label(mut self, range: TextRange, message: impl Into<Cow<'static, str>>) -> Diagnostic {
        self.labels.push(Label { range, message: message.into() });
        self
    }

    #[must_use]
    pub fn fix(mut self, fix: impl Into<Cow<'static, str>>) -> Diagnostic {
        self.fix = fix.into();
        self
    }

    #[must_use]
    pub fn replace(mut self, range: TextRange, text: impl Into<String>) -> Diagnostic {
        self.edits.push(Edit { range, text: text.into() });
        self
    }

    #[must_use]
    pub fn insert(self, offset: TextSize, text: impl Into<String>) -> Diagnostic {
        self.replace(TextRange::empty(offset), text)
    }

    /// Offers to replace the flagged text with `name`, if there is one.
    #[must_use]
    pub fn respell(self, name: Option<&str>) -> Diagnostic {
        let Some(name) = name else { return self };
        let range = self.range;
        self.fix(format!("change it to `{name}`")).replace(range, name)
    }

    /// The same diagnostic in a text that starts `offset` bytes earlier.
    pub(crate) fn shifted(&self, offset: TextSize) -> Diagnostic {
        let mut shifted = self.clone();
        shifted.range += offset;
        shifted.labels.iter_mut().for_each(|label| label.range += offset);
        shifted.edits.iter_mut().for_each(|edit| edit.range += offset);
        shifted
    }
}

impl Edit {
    /// `edits` must not overlap.
    pub fn apply(edits: &[Edit], text: &str) -> String {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
        let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
        for edit in edits {
            result.extend([&text[copied..edit.range.start().into()], &edit.text]);
            copied = edit.range.end().into();
        }
        result + &text[copied..]
    }
}
