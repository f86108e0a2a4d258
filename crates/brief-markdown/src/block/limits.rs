//! How much a block may hold, in its Markdown form and in the schemas alike. Lengths are in characters.

pub const MAX_OUTCOME: usize = 500;
pub const MAX_HEADLINE: usize = 300;
/// Of a checkpoint's other fields of prose.
pub const MAX_PROSE: usize = 1200;
pub const MAX_SCRIPT: usize = 2400;
/// Of one proof.
pub const MAX_DESCRIPTION: usize = 240;
pub const MAX_LOCATOR: usize = 2048;

pub const MAX_PROOFS: usize = 5;
/// Under `Next`, and under `Open`.
pub const MAX_ITEMS: usize = 3;
