//! Registers the hooks and skills with the hosts, checks them, and removes them.
//!
//! `install` and `uninstall` only read, and return a `Plan`. Nothing is written until it is applied.

mod assets;
mod bridge;
mod command;
mod doctor;
mod hook_file;
mod install;
mod json;
mod machine;
mod plan;
mod receipt;
mod refresh;
mod target;
mod transaction;
mod uninstall;

use std::io;
use std::path::Path;

pub use doctor::{Check, Diagnosis, Status, diagnose};
pub use install::{InstallOptions, install};
pub use machine::Machine;
pub use plan::{Action, Operation, Plan, Report};
pub use refresh::refresh_skills;
pub use target::{Scope, Target};
pub use uninstall::uninstall;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Something of the user's is in the way. It is found before any write.
#[derive(Debug)]
pub struct Conflict(pub String);

impl std::fmt::Display for Conflict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Conflict {}

fn conflict(path: &Path, problem: &str) -> io::Error {
    io::Error::other(Conflict(format!("`{}` {problem}", path.display())))
}

fn failed_to(verb: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {verb} `{}`: {error}", path.display()))
}
