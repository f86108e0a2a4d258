//! Rules for Outcome Briefs and checkpoints.

pub(super) mod cited_paths;
mod evidence;
mod fields;
mod limits;
mod markers;
mod status;

use brief_markdown::block::Blocks;
pub(super) use cited_paths::check_cited_paths;

use crate::Diagnostic;

/// The rules that need nothing but the text.
pub(super) fn check_form(blocks: &Blocks<'_>, text: &str, out: &mut Vec<Diagnostic>) {
    out.extend(blocks.stray_closers.iter().copied().map(markers::stray_closer));
    for block in &blocks.blocks {
        // While a block's kind or extent is in doubt, so is all that could be said of its fields.
        if let Some(problem) = markers::check(block, text) {
            out.push(problem);
            continue;
        }
        fields::check_order(block, out);
        // The text under a misspelt label has run into the field above.
        if fields::check_spelling(block, out) {
            continue;
        }
        fields::check_presence(block, text, out);
        status::check(block, out);
        limits::check(block, out);
        block.evidence().for_each(|item| evidence::check(item, out));
    }
}
