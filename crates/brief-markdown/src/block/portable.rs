//! A block as data for other programs. The schemas in `schemas/` are generated from these types.

use serde::Serialize;

use super::limits::*;
use super::{Block, FieldName, Kind, LocatorKind, Mode};
use crate::Keyword;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Portable {
    Outcome(OutcomeBrief),
    Checkpoint(SessionCheckpoint),
}

/// How a piece of an agent's work ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct OutcomeBrief {
    #[cfg_attr(test, schemars(extend("const" = "1.0")))]
    schema_version: &'static str,
    #[cfg_attr(test, schemars(extend("const" = "outcome-brief")))]
    kind: &'static str,
    #[cfg_attr(test, schemars(extend("enum" = names::<super::Status>())))]
    status: &'static str,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_OUTCOME)))]
    outcome: String,
    human_action: Option<String>,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_PROOFS)))]
    proof: Vec<Evidence>,
    gaps: Vec<String>,
    #[cfg_attr(test, schemars(length(max = MAX_ITEMS)))]
    next: Vec<String>,
    #[cfg_attr(test, schemars(length(max = MAX_ITEMS)))]
    open: Vec<String>,
}

/// Where work that is under way stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct SessionCheckpoint {
    #[cfg_attr(test, schemars(extend("const" = "1.0")))]
    schema_version: &'static str,
    #[cfg_attr(test, schemars(extend("const" = "session-checkpoint")))]
    kind: &'static str,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_HEADLINE)))]
    headline: String,
    #[serde(flatten)]
    body: Body,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_PROOFS)))]
    proof: Vec<Evidence>,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_ITEMS)))]
    next: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "mode", rename_all = "lowercase")]
enum Body {
    Orient {
        #[cfg_attr(test, schemars(length(min = 1, max = MAX_PROSE)))]
        current_state: String,
        completed: Vec<String>,
        decisions: Vec<String>,
        #[cfg_attr(test, schemars(length(max = MAX_ITEMS)))]
        open: Vec<String>,
    },
    Teach {
        #[cfg_attr(test, schemars(length(min = 1, max = MAX_PROSE)))]
        mental_model: String,
        #[cfg_attr(test, schemars(length(min = 1, max = MAX_PROSE)))]
        why_it_matters: String,
        #[cfg_attr(test, schemars(length(min = 1)))]
        what_changed: Vec<String>,
        #[cfg_attr(test, schemars(length(min = 1, max = MAX_PROSE)))]
        example: String,
        #[cfg_attr(test, schemars(length(min = 1)))]
        watch_outs: Vec<String>,
    },
    Spoken {
        #[cfg_attr(test, schemars(length(max = MAX_SCRIPT)))]
        script: Option<String>,
    },
}

/// One proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
struct Evidence {
    #[cfg_attr(test, schemars(extend("enum" = KINDS)))]
    kind: &'static str,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_DESCRIPTION)))]
    label: String,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_LOCATOR)))]
    locator: String,
    #[cfg_attr(test, schemars(extend("enum" = names::<super::Basis>())))]
    basis: &'static str,
    #[cfg_attr(test, schemars(extend("enum" = names::<super::Finding>())))]
    result: &'static str,
    /// The Markdown form has no place for this.
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<String>,
    /// Nor for this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(extend("format" = "date-time")))]
    observed_at: Option<String>,
}

const KINDS: [&str; 9] =
    ["file", "command", "test", "commit", "url", "pr", "issue", "artifact", "observation"];

impl Portable {
    /// It fits its schema if the block is valid. `None` for an Outcome that is too long, which in Markdown only warns.
    pub fn of(block: &Block<'_>) -> Option<Portable> {
        use FieldName::*;
        let text = |name| block.field(name).filter(|it| !it.is_empty()).map(|it| it.text());
        let list = |name| {
            let items = block.field(name).into_iter().flat_map(|field| &field.items);
            items.filter(|item| !item.is_empty()).map(|item| item.text.clone()).collect()
        };
        let (schema_version, proof) =
            ("1.0", block.evidence().map(Evidence::of).collect::<Option<_>>()?);
        let Kind::Checkpoint(mode) = block.kind else {
            return Some(Portable::Outcome(OutcomeBrief {
                schema_version,
                kind: "outcome-brief",
                status: block.status()?.known?.name(),
                outcome: text(Outcome).filter(|it| it.chars().count() <= MAX_OUTCOME)?,
                human_action: text(HumanAction),
                proof,
                gaps: list(Gaps),
                next: list(Next),
                open: list(Open),
            }));
        };
        let body = match mode.known? {
            Mode::Orient => Body::Orient {
                current_state: text(CurrentState)?,
                completed: list(Completed),
                decisions: list(Decisions),
                open: list(Open),
            },
            Mode::Teach => Body::Teach {
                mental_model: text(MentalModel)?,
                why_it_matters: text(WhyItMatters)?,
                what_changed: list(WhatChanged),
                example: text(Example)?,
                watch_outs: list(WatchOuts),
            },
            Mode::Spoken => Body::Spoken { script: text(Script) },
        };
        let (kind, headline) = ("session-checkpoint", text(Headline)?);
        Some(Portable::Checkpoint(SessionCheckpoint {
            schema_version,
            kind,
            headline,
            body,
            proof,
            next: list(Next),
        }))
    }
}

impl Evidence {
    /// Its first locator is the locator, and all its words but the tag are the label.
    fn of(evidence: &super::Evidence<'_>) -> Option<Evidence> {
        let (locator, text) = (evidence.locators.first()?, evidence.source.text);
        let tag = evidence.tag.map_or("", |tag| tag.source.text);
        let stated = tag.split([' ', ',', ']', '\\']).find_map(|word| word.strip_prefix("kind="));
        let target =
            if locator.kind == LocatorKind::Ticket { locator.source } else { locator.target }.text;
        let kind = match locator.kind {
            _ if locator.is_commit(text) => "commit",
            _ if locator.path().is_some() => "file",
            LocatorKind::Link | LocatorKind::Url => "url",
            LocatorKind::Ticket if target.starts_with(['p', 'P']) => "pr",
            LocatorKind::Ticket => "issue",
            LocatorKind::Code
                if target.contains(' ') || evidence.finding() != super::Finding::Info =>
            {
                "command"
            }
            _ => "observation",
        };
        let words = text.replacen(tag, "", 1).split_whitespace().collect::<Vec<_>>().join(" ");
        Some(Evidence {
            kind: KINDS.into_iter().find(|it| Some(*it) == stated).unwrap_or(kind),
            label: shorten(&words, MAX_DESCRIPTION),
            locator: shorten(target, MAX_LOCATOR),
            basis: evidence.basis().name(),
            result: evidence.finding().name(),
            revision: None,
            observed_at: None,
        })
    }
}

fn shorten(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit - 1).chain(['…']).collect(),
        None => text.into(),
    }
}

#[cfg(test)]
fn names<K: Keyword>() -> Vec<&'static str> {
    K::names().collect()
}

/// `BLESS=1` writes them.
#[test]
fn the_published_schemas_are_current() {
    let generator = || schemars::SchemaGenerator::default();
    let mut outcome = generator().into_root_schema_for::<OutcomeBrief>();
    outcome
        .get_mut("required")
        .and_then(|it| it.as_array_mut())
        .unwrap()
        .insert(4, "human_action".into());
    for (name, schema) in [
        ("outcome-brief", outcome),
        ("session-checkpoint", generator().into_root_schema_for::<SessionCheckpoint>()),
        ("evidence", generator().into_root_schema_for::<Evidence>()),
    ] {
        let path = format!("{}/../../schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        // Whether serde_json keeps the order of keys depends on what else is being built.
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, format!("{:#}\n", schema.as_value())).unwrap();
        }
        let published: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(published == *schema.as_value(), "run this test with BLESS=1");
    }
}
