//! The arguments of `brief diff`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

#[derive(Args)]
pub(crate) struct Diff {
    /// A contract, an interface, a folder, a git revision, or `REVISION:PATH`
    #[arg(value_hint = ValueHint::AnyPath)]
    pub(crate) old: String,
    /// The same [default: the files as they are now]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub(crate) new: Option<String>,
    /// With revisions, only this contract or folder [default: the project]
    #[arg(last = true, value_hint = ValueHint::AnyPath)]
    pub(crate) path: Option<PathBuf>,
    /// Exit with 1 if anything is newly permitted, or may be
    #[arg(long)]
    pub(crate) fail_on_widening: bool,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}
