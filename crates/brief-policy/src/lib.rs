//! Pure decisions on what an agent may do.
//!
//! Knows no syntax tree, host or protocol, so the checker and everything that enforces a contract
//! can share it.

mod glob;

pub use glob::{Glob, GlobError, Slashes};
