//! The command line.

mod describe;
mod diff;
mod draft;
mod install;
mod runtime;
mod sessions;
mod spec;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

pub(crate) use self::describe::*;
pub(crate) use self::diff::*;
pub(crate) use self::draft::*;
pub(crate) use self::install::*;
pub(crate) use self::runtime::*;
pub(crate) use self::sessions::*;
pub(crate) use self::spec::*;

/// Check and enforce the contracts around an AI agent's work
#[derive(Parser)]
#[command(
    name = "brief",
    version,
    after_help = "Exit status: 0 for success or warnings, 1 for errors, 2 for bad usage, 3 for a conflict."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Check contracts, interfaces, the project spec and Outcome Briefs
    Check {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        options: CheckOptions,
    },
    /// Check again whenever a file changes
    Watch {
        #[command(flatten)]
        paths: Paths,
    },
    /// Check what `[ci] examples` lists in brief.toml, or else the whole project
    Ci {
        #[command(flatten)]
        options: CheckOptions,
    },
    /// Format contracts, interfaces and contract blocks
    ///
    /// A file is printed, and `-` filters standard input. A folder, or with no path the project, is
    /// rewritten in place.
    Fmt(Fmt),
    /// Draft a least-privilege contract from a description and the project's interfaces
    Gen(Gen),
    /// Propose fixes for a contract, or from an audit log the tightest `allow` block
    Suggest(Suggest),
    /// Write the interfaces of skills from their live servers
    ///
    /// With a command or `--url`, the skill's server is first added to brief.toml.
    Skillsync(Skillsync),
    /// Write a skill's interface from the signatures in its README.md or SKILL.md
    Skillgen(Skillgen),
    /// Describe a contract in Markdown: what each task may call, and its steps as a diagram
    Doc(Doc),
    /// Hold contracts against their servers, needs and verifiers, and write their locks
    Verify(Verify),
    /// Serve a task's tools over MCP, on standard input and output
    Serve(Serve),
    /// Print the configuration that makes a host start `brief serve`
    Connect(Connect),
    /// Run a task's steps against its servers
    Run(Run),
    /// Run the tests of contracts, with mocks or against their servers
    Test(Test),
    /// Say whether a task permits a call, and which rule decides
    PolicyCheck(PolicyCheck),
    /// Propose an `allow` block for a task that has none
    PolicySuggest(PolicySuggest),
    /// Show what an edit to contracts or interfaces newly permits and forbids
    Diff(Diff),
    /// Show the calls of this project's latest run
    Audit(Audit),
    /// Manage what brief keeps between processes
    #[command(subcommand)]
    State(State),
    /// Start, follow and steer supervised work from PROJECT_SPEC.md
    #[command(subcommand)]
    Spec(Spec),
    /// Show what the guard makes of a command
    #[command(subcommand)]
    Guard(Guard),
    /// Create or show the hooks' settings
    #[command(subcommand)]
    Config(Config),
    /// Answer one event of a host, as `brief-hook` does
    #[command(disable_help_flag = true)]
    Hook {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Judge the Outcome Brief or checkpoint in an agent's reply
    Validate(Validate),
    /// Register the hooks and skills with Codex, Claude Code or Copilot
    Install(Install),
    /// Remove what `install` added, and nothing else
    Uninstall(Change),
    /// Check that a host will run the hooks
    Doctor(Doctor),
    /// Explain a diagnostic code, or list them all
    Explain {
        /// Such as E103
        code: Option<String>,
        /// Print every explanation, as one Markdown page
        #[arg(long, conflicts_with = "code")]
        all: bool,
    },
    /// Create a small project that checks
    Init {
        /// Where to put it
        #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted because some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Paths {
    /// Files and folders [default: the project]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(crate) paths: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub(crate) struct CheckOptions {
    /// Print a JSON report on standard output
    #[arg(long)]
    pub(crate) report: bool,
    /// Print SARIF 2.1.0 on standard output
    #[arg(long, conflicts_with = "report")]
    pub(crate) sarif: bool,
    /// Do not report skills that have no interface (E107)
    #[arg(long)]
    pub(crate) allow_missing_skills: bool,
}

#[derive(Args)]
pub(crate) struct Fmt {
    #[command(flatten)]
    pub(crate) paths: Paths,
    /// Rewrite the named files instead of printing them
    #[arg(short, long)]
    pub(crate) write: bool,
    /// Change nothing; print a diff and exit with 1 if anything is not formatted
    #[arg(long, conflicts_with = "write")]
    pub(crate) check: bool,
    /// The file that standard input stands for; its extension gives the language
    #[arg(long, value_name = "FILE", default_value = "<stdin>", value_hint = ValueHint::FilePath)]
    pub(crate) stdin_name: PathBuf,
}

#[derive(Args)]
pub(crate) struct Validate {
    /// The kind of block that the reply must hold
    pub(crate) kind: BlockKind,
    /// The reply, or `-` for standard input
    #[arg(default_value = "-", value_hint = ValueHint::FilePath)]
    pub(crate) file: PathBuf,
    /// The mode that a checkpoint must have
    #[arg(long)]
    pub(crate) mode: Option<CheckpointMode>,
    /// Print the fields and the findings as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Print a valid block as the JSON that `schemas/` describes
    #[arg(long, conflicts_with = "json")]
    pub(crate) export: bool,
    /// Also hold each proof against the project, and the journal of its latest session
    #[arg(long)]
    pub(crate) proof: bool,
    /// With `--proof`, use the journal of this session
    #[arg(long, value_name = "ID", requires = "proof")]
    pub(crate) session: Option<String>,
    /// The host of that session
    #[arg(long, value_name = "HOST", requires = "proof", value_parser = host())]
    pub(crate) runtime: Option<brief_state::Host>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum BlockKind {
    Auto,
    Outcome,
    Checkpoint,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum CheckpointMode {
    Orient,
    Teach,
    Spoken,
}
