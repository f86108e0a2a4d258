//! Every diagnostic, declared once. `brief explain` and the reference page are rendered from here.

pub mod block;
pub mod files;
pub mod names;
pub mod policy;
pub mod proof;
pub mod request;
pub mod runtime;
pub mod spec;
pub mod types;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Severity::Error { "error" } else { "warning" })
    }
}

#[derive(Debug)]
pub struct Rule {
    pub code: &'static str,
    pub severity: Severity,
    pub title: &'static str,
    /// The advice of a diagnostic that has none of its own.
    pub fix: &'static str,
    documentation: &'static str,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Rule {}

impl Rule {
    /// Markdown: when the rule fires, and why it matters.
    pub fn explanation(&self) -> String {
        let lines = self.documentation.lines();
        lines.flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }
}

/// Declares each rule as a static whose doc comment is its explanation, and lists them in `RULES`.
macro_rules! rules {
    ($($(#[doc = $doc:literal])+ $name:ident: $severity:ident $code:literal, $title:literal, $fix:literal;)*) => {
        $(
            $(#[doc = $doc])+
            pub static $name: super::Rule = super::Rule {
                code: $code,
                severity: super::Severity::$severity,
                title: $title,
                fix: $fix,
                documentation: concat!($($doc, "\n"),+),
            };
        )*
        pub static RULES: &[&super::Rule] = &[$(&$name),*];
    };
}
use rules;

/// The rules under their headings, in the order of their codes.
pub fn groups() -> Vec<(&'static str, &'static [&'static Rule])> {
    vec![
        ("Files and syntax", files::RULES),
        ("Tasks and names", names::RULES),
        ("Types and tests", types::RULES),
        ("Policies, results and goals", policy::RULES),
        ("Verifying and running", runtime::RULES),
        ("The project spec", spec::RULES),
        ("Contract blocks", block::RULES),
        ("Checked proof", proof::RULES),
        ("Requests to the Steward", request::RULES),
    ]
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    groups().into_iter().flat_map(|(_, rules)| rules.iter().copied())
}

pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code.eq_ignore_ascii_case(code))
}
