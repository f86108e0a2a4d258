//! The arguments of `brief spec`.

use clap::{Subcommand, ValueEnum};

#[derive(Subcommand)]
pub(crate) enum Spec {
    /// Make this project a supervised one, or refresh its managed files
    Init {
        /// Of the new files [default: by the locale]
        #[arg(long)]
        language: Option<Language>,
    },
    /// Show the plan, the last verdict and what is waiting
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show what the waiting requests would change
    Diff {
        /// One request [default: all]
        id: Option<String>,
    },
    /// Carry out a waiting request
    Approve {
        /// Needed if several are waiting
        id: Option<String>,
    },
    /// Turn down a waiting request
    Reject {
        /// Needed if several are waiting
        id: Option<String>,
    },
    /// Run the tasks' checks and the Validation; this ticks nothing
    Check {
        /// Only the checks of these, such as TASK-002
        #[arg(value_name = "TASK")]
        tasks: Vec<String>,
        /// Leave out the tasks that are not ticked, as for CI while the work goes on
        #[arg(long, conflicts_with = "tasks")]
        done: bool,
        /// Do not ask before running a command that an agent added
        #[arg(short, long)]
        yes: bool,
    },
    /// Show each change that the Steward made or was asked for
    History {
        /// With the diffs
        #[arg(long)]
        diff: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Language {
    En,
    Zh,
}
