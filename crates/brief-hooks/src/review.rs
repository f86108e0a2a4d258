//! A reply's Outcome Briefs and checkpoints, judged by their form and their proof.

use brief_analysis::Diagnostic;
use brief_analysis::markdown::{Wanted, may_hold_block, outline_of, validate};
use brief_analysis::registry::proof::UNCONFIRMED_DONE;
use brief_db::{Database, File};
use brief_markdown::block::{Blocks, Field, FieldName, Kind, Status};

use crate::proof::{Facts, Proofs};

/// What is wrong with a reply's blocks of each kind; `None` where it has none.
#[derive(Default)]
pub(crate) struct Review {
    pub(crate) outcome: Option<Vec<Diagnostic>>,
    pub(crate) checkpoint: Option<Vec<Diagnostic>>,
    /// What the last Outcome Brief says, valid or not.
    pub(crate) status: Option<Status>,
    pub(crate) summary: String,
    pub(crate) gaps: Vec<String>,
}

impl Review {
    pub(crate) fn of(db: &Database, reply: File, facts: &Facts<'_>) -> Review {
        let mut review = Review::default();
        let Some(outline) = may_hold_block(reply.text(db)).then(|| outline_of(db, reply)).flatten()
        else {
            return review;
        };
        let mut of_form = validate(db, reply, Wanted::Auto(None)).diagnostics;
        let mut proofs = Proofs::default();
        for (index, block) in Blocks::read(&outline).blocks.iter().enumerate().rev() {
            let start = of_form
                .partition_point(|it| index > 0 && it.range.start() < block.opener.range().start());
            let mut problems = of_form.split_off(start);
            facts.check_block(block, &mut proofs);
            problems.append(&mut proofs.diagnostics);
            problems.retain(|it| it.is_error() || it.rule == &UNCONFIRMED_DONE);
            let is_checkpoint = match block.kind {
                Kind::Unknown(opener) => opener.text.contains("checkpoint"),
                kind => kind != Kind::Outcome,
            };
            if block.kind == Kind::Outcome && review.outcome.is_none() {
                let gaps = block.field(FieldName::Gaps).into_iter().flat_map(|it| &it.items);
                review.status = block.status().and_then(|it| it.known);
                review.summary =
                    block.field(FieldName::Outcome).map(Field::text).unwrap_or_default();
                review.gaps = gaps.filter(|it| !it.is_empty()).map(|it| it.text.clone()).collect();
            }
            let all = if is_checkpoint { &mut review.checkpoint } else { &mut review.outcome };
            all.get_or_insert_default().splice(..0, problems);
        }
        review
    }
}

pub(crate) fn has_error(problems: &[Diagnostic]) -> bool {
    problems.iter().any(Diagnostic::is_error)
}
