//! Writes new projects.

mod catalog;
pub mod diff;
pub mod generate;
mod init;
pub mod model;
mod repair;
pub mod suggest;

pub use init::{InitError, init};
