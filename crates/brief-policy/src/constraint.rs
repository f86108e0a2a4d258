//! What an interface demands of a value.

use std::fmt;
use std::sync::OnceLock;

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};
use smol_str::SmolStr;

use crate::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constraint {
    NonEmpty,
    /// Both ends are included.
    Range(Value<'static>, Value<'static>),
    OneOf(Vec<Value<'static>>),
    Matches(Expression),
    /// Only a verifier can judge it. Holds the annotation's name.
    Verified(SmolStr),
}

impl Constraint {
    /// On a list, every constraint but `@nonEmpty` is about its elements.
    pub fn admits(&self, value: &Value<'_>) -> bool {
        match (self, value) {
            (Constraint::Verified(_), _) | (_, Value::Unknown | Value::Null) => true,
            (Constraint::NonEmpty, Value::Text(text)) => !text.is_empty(),
            (Constraint::NonEmpty, Value::List(items)) => !items.is_empty(),
            (Constraint::NonEmpty, Value::Record(fields)) => !fields.is_empty(),
            (Constraint::NonEmpty, _) => true,
            (_, Value::List(items)) => items.iter().all(|item| self.admits(item)),
            (Constraint::Range(low, high), _) => {
                value.compare(low).is_some_and(|order| order.is_ge())
                    && value.compare(high).is_some_and(|order| order.is_le())
            }
            (Constraint::OneOf(values), _) => values.iter().any(|allowed| allowed.same_as(value)),
            (Constraint::Matches(expression), Value::Text(text)) => expression.is_found_in(text),
            (Constraint::Matches(_), _) => false,
        }
    }
}

fn literal(value: &Value<'_>) -> String {
    match value {
        Value::Text(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        other => other.to_string(),
    }
}

/// As an annotation.
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constraint::NonEmpty => f.write_str("@nonEmpty"),
            Constraint::Range(low, high) => write!(f, "@range({low}, {high})"),
            Constraint::OneOf(values) => {
                let values: Vec<String> = values.iter().map(literal).collect();
                write!(f, "@enum({})", values.join(", "))
            }
            Constraint::Matches(expression) => write!(f, "@matches(\"{}\")", expression.source),
            Constraint::Verified(name) => write!(f, "@{name}"),
        }
    }
}

/// A regular expression, compiled when it is first used. As in JSON Schema, it is not anchored.
#[derive(Clone, Debug)]
pub struct Expression {
    source: Box<str>,
    compiled: OnceLock<Option<Regex>>,
}

impl Expression {
    /// The error says what is wrong with `source`.
    pub fn new(source: &str) -> Result<Expression, String> {
        match regex_syntax::parse(source) {
            Ok(_) => Ok(Expression { source: source.into(), compiled: OnceLock::new() }),
            Err(regex_syntax::Error::Parse(error)) => Err(error.kind().to_string()),
            Err(regex_syntax::Error::Translate(error)) => Err(error.kind().to_string()),
            Err(error) => Err(error.to_string()),
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Short texts that it is likely to match.
    pub fn examples(&self) -> Vec<String> {
        fn spell(hir: &Hir, takes_last: bool) -> String {
            match hir.kind() {
                HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {
                    String::new()
                }
                HirKind::Literal(bytes) => String::from_utf8_lossy(&bytes.0).into(),
                HirKind::Class(Class::Unicode(class)) => {
                    let has =
                        |char: &char| class.iter().any(|it| (it.start()..=it.end()).contains(char));
                    let usual = if takes_last { "1_ X" } else { "xa1" }.chars().find(has);
                    usual.or(class.iter().next().map(|it| it.start())).into_iter().collect()
                }
                HirKind::Repetition(it) => {
                    let times = (it.min + u32::from(takes_last)).min(it.max.unwrap_or(u32::MAX));
                    let once = spell(&it.sub, takes_last);
                    once.repeat((times as usize).min(1_000 / once.len().max(1)))
                }
                HirKind::Capture(it) => spell(&it.sub, takes_last),
                HirKind::Concat(all) => all.iter().map(|it| spell(it, takes_last)).collect(),
                HirKind::Alternation(all) => {
                    spell(&all[if takes_last { all.len() - 1 } else { 0 }], takes_last)
                }
            }
        }
        regex_syntax::parse(&self.source)
            .iter()
            .flat_map(|hir| [false, true].map(|it| spell(hir, it)))
            .collect()
    }

    /// An expression too large to compile admits nothing.
    fn is_found_in(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| Regex::new(&self.source).ok());
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Expression) -> bool {
        self.source == other.source
    }
}

impl Eq for Expression {}
