//! Writes new projects.

pub mod diff;
mod init;

pub use init::{InitError, init};
