//! Writes new projects.

mod init;

pub use init::{InitError, init};
