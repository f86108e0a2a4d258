//! The arguments of the commands that may ask a model.

use std::path::PathBuf;

use brief_author::model::Choice;
use brief_state::Host;
use clap::{Args, ValueEnum, ValueHint};

const VARIABLES: &str = "The API is set by BRIEF_LLM_API_KEY or BRIEF_LLM_URL (a local server needs no key), \
    with BRIEF_LLM_PROVIDER (anthropic or openai) and BRIEF_LLM_MODEL.";

#[derive(Args)]
#[command(after_help = VARIABLES)]
pub(crate) struct Gen {
    /// What the task is for. It becomes the goal, word for word
    pub(crate) description: String,
    /// Where to write it, or `-` for standard output [default: its first four words, and .brief]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    /// Overwrite the file if it exists
    #[arg(long)]
    pub(crate) force: bool,
    /// Who drafts it
    #[arg(long, value_name = "SOURCE", default_value = "auto")]
    pub(crate) model: ModelSource,
}

#[derive(Args)]
#[command(after_help = VARIABLES)]
pub(crate) struct Suggest {
    /// A contract to fix, or an audit log to fit a contract to [default: the project's only contract]
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) input: Option<PathBuf>,
    /// Use the log of the project's latest run
    #[arg(long)]
    pub(crate) last_run: bool,
    /// The contract [default: the one that the log names]
    #[arg(long, value_name = "CONTRACT", value_hint = ValueHint::FilePath)]
    pub(crate) file: Option<PathBuf>,
    /// The task to fit to a log [default: the one that the log names]
    #[arg(long, value_name = "NAME")]
    pub(crate) task: Option<String>,
    /// Write the suggestions, up to the first that widens a task's rights
    #[arg(long)]
    pub(crate) apply: bool,
    /// With `--apply`, write those that widen too
    #[arg(long, requires = "apply")]
    pub(crate) widen: bool,
    /// Who is asked about the errors that the compiler cannot fix
    #[arg(long, value_name = "SOURCE", default_value = "auto")]
    pub(crate) model: ModelSource,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ModelSource {
    /// The first of the others that is set or installed
    Auto,
    /// The endpoint of the BRIEF_LLM_* variables
    Api,
    Codex,
    Claude,
    Copilot,
    /// No model; nothing leaves this machine
    None,
}

impl From<ModelSource> for Choice {
    fn from(source: ModelSource) -> Choice {
        match source {
            ModelSource::Auto => Choice::Auto,
            ModelSource::Api => Choice::Endpoint,
            ModelSource::Codex => Choice::Host(Host::Codex),
            ModelSource::Claude => Choice::Host(Host::Claude),
            ModelSource::Copilot => Choice::Host(Host::Copilot),
            ModelSource::None => Choice::None,
        }
    }
}
