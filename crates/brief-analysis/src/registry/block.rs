//! 7xx: Outcome Briefs and checkpoints.

super::rules! {}
