//! Contract blocks: Outcome Briefs and checkpoints.

mod claims;
mod evidence;
mod items;
mod labels;
pub mod limits;
mod locator;
mod portable;

use text_size::TextRange;

pub use evidence::{Basis, Evidence, Finding, Tag};
pub use items::Item;
pub use locator::{CitedPath, Locator, LocatorKind};
pub use portable::Portable;

use crate::keyword::keywords;
use crate::outline::Span;
use crate::{Keyword, Outline, Slice, Written};

pub const OUTCOME_MARKER: &str = "briefspec:outcome:v1";
pub const CHECKPOINT_MARKER: &str = "briefspec:checkpoint:v1";
pub const CLOSER: &str = "<!-- /briefspec -->";

keywords! {
    pub enum Mode {
        Orient = "orient",
        Teach = "teach",
        Spoken = "spoken",
    }
}

keywords! {
    pub enum Status {
        Done = "DONE",
        Review = "REVIEW",
        Decide = "DECIDE",
        Blocked = "BLOCKED",
        Failed = "FAILED",
    }
}

keywords! {
    pub enum FieldName {
        Status = "Status",
        Outcome = "Outcome",
        HumanAction = "Human action",
        Proof = "Proof",
        Gaps = "Gaps",
        Next = "Next",
        Open = "Open",
        Headline = "Headline",
        CurrentState = "Current state",
        Completed = "Completed",
        Decisions = "Decisions",
        MentalModel = "Mental model",
        WhyItMatters = "Why it matters",
        WhatChanged = "What changed",
        Example = "Example",
        WatchOuts = "Watch-outs",
        Script = "Script",
        ScreenOnlyProof = "Screen-only proof",
    }
}

impl Mode {
    /// What the comment that opens a checkpoint in this mode says.
    pub fn marker(self) -> String {
        format!("{CHECKPOINT_MARKER} mode={}", self.name())
    }
}

impl Status {
    /// Whether the marks round the word in `text` strike it out, doubt it or deny it.
    fn is_taken_back(self, text: &str) -> bool {
        let has = |marks: &str| text.contains(|char| marks.contains(char));
        let is_denied = || {
            has("❌❎✗✘✕✖×☒☐⬜🚫⛔🛑🔴🟥👎⚠🚧⏳⌛❓❔🤔≈≠¬")
                || text.contains("[ ]")
                || text.starts_with('!')
        };
        has("~\u{336}?？") || (self == Status::Done && is_denied())
    }
}

impl FieldName {
    pub fn is_proof(self) -> bool {
        matches!(self, FieldName::Proof | FieldName::ScreenOnlyProof)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'t> {
    Outcome,
    /// The mode's text is empty when the opener has none.
    Checkpoint(Written<'t, Mode>),
    /// With all that the opener says.
    Unknown(Slice<'t>),
}

impl Kind<'_> {
    /// In their order; none when the kind or the mode is unknown.
    pub fn fields(self) -> &'static [FieldName] {
        use FieldName::*;
        match self {
            Kind::Outcome => &[Status, Outcome, HumanAction, Proof, Gaps, Next, Open],
            Kind::Checkpoint(Written { known: Some(mode), .. }) => match mode {
                Mode::Orient => &[Headline, CurrentState, Completed, Decisions, Proof, Next, Open],
                Mode::Teach => &[
                    Headline,
                    MentalModel,
                    WhyItMatters,
                    WhatChanged,
                    Example,
                    WatchOuts,
                    Next,
                    Proof,
                ],
                Mode::Spoken => &[Headline, Script, ScreenOnlyProof, Next],
            },
            _ => &[],
        }
    }
}

#[derive(Debug)]
pub struct Block<'t> {
    pub kind: Kind<'t>,
    pub opener: Slice<'t>,
    /// Without one, the block runs to the next opener or the end of the text.
    pub closer: Option<Slice<'t>>,
    /// What stands before the first field, apart from a title.
    pub preamble: Option<Slice<'t>>,
    /// As written, so a name may be absent, repeated or out of order.
    pub fields: Vec<Field<'t>>,
    /// Names that are set like labels but are none of this kind's. Their text belongs to the field
    /// above.
    pub unknown_labels: Vec<Slice<'t>>,
}

#[derive(Debug)]
pub struct Field<'t> {
    pub name: FieldName,
    /// The name as written.
    pub label: Slice<'t>,
    /// What the label's line has before it: indentation, a bullet, heading marks, emphasis.
    pub lead: Slice<'t>,
    /// The label's line, without padding, bullet, heading marks or hard break.
    pub line: Slice<'t>,
    /// The part of the value that stands on that line.
    pub inline: Slice<'t>,
    pub items: Vec<Item<'t>>,
    /// One for each item of a proof field that says something.
    pub evidence: Vec<Evidence<'t>>,
}

impl Field<'_> {
    pub fn is_empty(&self) -> bool {
        self.items.iter().all(Item::is_empty)
    }

    pub fn is_list(&self) -> bool {
        self.items.len() > 1 || self.items.iter().any(|item| item.is_bullet)
    }

    pub fn text(&self) -> String {
        self.items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The label's range when there is no value.
    pub fn value_range(&self) -> TextRange {
        let ranges = self.items.iter().map(|item| item.source.range());
        ranges.reduce(TextRange::cover).unwrap_or(self.label.range())
    }
}

impl<'t> Block<'t> {
    pub fn field(&self, name: FieldName) -> Option<&Field<'t>> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// `None` when the field is absent or blank.
    pub fn status(&self) -> Option<Written<'t, Status>> {
        let field = self.field(FieldName::Status)?;
        let source = field.items.first()?.source.trim_also(&['*', '_', '`', '.', '。']);
        let text = field.text();
        let known = Status::parse(&text).filter(|status| !status.is_taken_back(&text));
        Some(Written { source, known })
    }

    /// Whether this is a DONE that leaves out some of the fields that it may.
    pub fn is_compact(&self) -> bool {
        let mut fields = self.kind.fields().iter();
        fields.any(|&name| self.field(name).is_none() && self.may_omit(name))
    }

    pub fn may_omit(&self, name: FieldName) -> bool {
        use FieldName::{Gaps, HumanAction, Next, Open};
        matches!(name, HumanAction | Gaps | Next | Open)
            && self.status().is_some_and(|status| status.known == Some(Status::Done))
    }

    pub fn evidence(&self) -> impl Iterator<Item = &Evidence<'t>> {
        self.fields.iter().flat_map(|field| &field.evidence)
    }
}

/// The real blocks of a text. One in code or in a quote is only a mention.
#[derive(Debug, Default)]
pub struct Blocks<'t> {
    pub blocks: Vec<Block<'t>>,
    pub stray_closers: Vec<Slice<'t>>,
}

impl<'t> Blocks<'t> {
    pub fn read(outline: &Outline<'t>) -> Blocks<'t> {
        let mut found = Blocks::default();
        let mut markers = outline.markers().filter_map(marker).peekable();
        while let Some((opener, marker)) = markers.next() {
            let Marker::Opener(kind) = marker else {
                found.stray_closers.push(opener);
                continue;
            };
            let end = markers.peek().map(|(next, _)| next.range().start());
            let body =
                TextRange::new(opener.range().end(), end.unwrap_or(outline.source.range().end()));
            let closer = markers.next_if(|(_, next)| *next == Marker::Closer).map(|(it, _)| it);
            let mut block = Block {
                kind,
                opener,
                closer,
                preamble: None,
                fields: Vec::new(),
                unknown_labels: Vec::new(),
            };
            labels::read_fields(outline, &outline.lines_in(body), &mut block);
            found.blocks.push(block);
        }
        found
    }
}

#[derive(PartialEq)]
enum Marker<'t> {
    Opener(Kind<'t>),
    Closer,
}

fn marker<'t>(span: &Span<'t>) -> Option<(Slice<'t>, Marker<'t>)> {
    let name = span.inner.take_while(|char| !char.is_whitespace());
    let rest = span.inner.after(name).trim();
    let is_whole = span.whole.text.ends_with("-->");
    let marker = match name.text {
        "/briefspec" if is_whole && rest.is_empty() => Marker::Closer,
        OUTCOME_MARKER if is_whole && rest.is_empty() => Marker::Opener(Kind::Outcome),
        CHECKPOINT_MARKER if is_whole => {
            let value = rest.strip_prefix("mode").and_then(|it| it.trim().strip_prefix("="));
            let source = value.unwrap_or(rest).trim();
            let mut modes = Mode::ALL.iter().copied();
            let known = modes.find(|mode| value.is_some() && mode.name() == source.text);
            Marker::Opener(Kind::Checkpoint(Written { source, known }))
        }
        // The mark on an installed skill has the same prefix, and opens nothing.
        name if name.starts_with("briefspec:") && !name.starts_with("briefspec:skill") => {
            Marker::Opener(Kind::Unknown(span.inner))
        }
        _ => return None,
    };
    Some((span.whole, marker))
}
