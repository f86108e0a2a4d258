//! Writes new projects.

mod doc;
mod init;
pub mod skillgen;

pub use doc::document;
pub use init::{InitError, init};
