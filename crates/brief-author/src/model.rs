//! Which model is asked.

mod endpoint;
mod wire;

use std::path::Path;
use std::time::Duration;
use std::{fmt, io};

use brief_model::HostModel;
use brief_state::Host;

use self::endpoint::Endpoint;

/// For one answer. A local model may need minutes.
const DEADLINE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The endpoint if one is set, or else the first host that is installed, or else none.
    Auto,
    Endpoint,
    Host(Host),
    None,
}

pub struct Model(Source);

enum Source {
    Endpoint(Endpoint),
    Host(Host, HostModel),
}

impl Model {
    /// A host's program is never taken from inside `project`.
    pub fn choose(choice: Choice, project: &Path) -> io::Result<Option<Model>> {
        let installed = |host| Some(Source::Host(host, HostModel::find(host, project)?));
        let endpoint = || Endpoint::from_environment().map(|it| it.map(Source::Endpoint));
        let source = match choice {
            Choice::None => None,
            Choice::Auto => endpoint()?.or_else(|| Host::ALL.into_iter().find_map(installed)),
            Choice::Endpoint => Some(endpoint()?.ok_or_else(|| {
                io::Error::other("`--model api` needs BRIEF_LLM_API_KEY or BRIEF_LLM_URL")
            })?),
            Choice::Host(host) => Some(installed(host).ok_or_else(|| {
                io::Error::other(format!("`{}` is not on PATH, outside the project", host.name()))
            })?),
        };
        Ok(source.map(Model))
    }

    pub(crate) fn ask(&self, question: &str) -> io::Result<String> {
        match &self.0 {
            Source::Endpoint(endpoint) => endpoint.ask(question),
            Source::Host(_, host) => host.ask(question, DEADLINE),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::Endpoint(endpoint) => endpoint.fmt(f),
            Source::Host(host, _) => write!(f, "the default model of `{}`", host.name()),
        }
    }
}
