//! Helps to write contracts: starts a project, drafts a task or an interface, mends a contract,
//! and describes one, or an edit to one, for a reviewer.

mod catalog;
pub mod diff;
mod doc;
pub mod generate;
mod init;
pub mod model;
mod repair;
pub mod skillgen;
pub mod suggest;

pub use doc::document;
pub use init::{InitError, init};
