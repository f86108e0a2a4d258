//! The arguments of the commands that turn prose into an interface, and a contract into prose.

use std::path::PathBuf;

use clap::{Args, ValueHint};

#[derive(Args)]
pub(crate) struct Skillgen {
    /// The skill's folder, or the Markdown file in it to read
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::AnyPath)]
    pub(crate) folder: PathBuf,
    /// The skill's name [default: the folder's]
    #[arg(long)]
    pub(crate) name: Option<String>,
    /// Write nothing; exit with 1 if the interface is missing or older than its source
    #[arg(long)]
    pub(crate) check: bool,
    /// Replace an interface that differs
    #[arg(long, conflicts_with = "check")]
    pub(crate) force: bool,
}

#[derive(Args)]
pub(crate) struct Doc {
    /// The contract [default: the project's only one, or the one with that task]
    #[arg(value_hint = ValueHint::FilePath)]
    pub(crate) file: Option<PathBuf>,
    /// Describe only this task
    #[arg(long, value_name = "NAME")]
    pub(crate) task: Option<String>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    /// Replace that file if it differs
    #[arg(long, requires = "output")]
    pub(crate) force: bool,
}
