//! What a command or a tool does to a remote repository, and the GitHub policy's word on it.

mod gh;
mod git;
mod routes;

use std::cell::LazyCell;
use std::path::PathBuf;

use brief_policy::{Act, repository_name};
use brief_shell::{Reach, Script, Write};

use self::routes::Route;
use super::{Denial, Guard};
use crate::event::Tool;
use crate::tree::root_around;

pub struct Operation {
    pub act: Act,
    /// Such as `git push`.
    pub spelling: String,
    target: Target,
    route: Option<&'static Route>,
    /// The files that it writes in the repository.
    paths: Vec<String>,
}

#[derive(Clone)]
enum Target {
    Address(String),
    /// A remote of the repository in a folder; without a name, the one that it pushes to.
    Remote(PathBuf, Option<String>),
    /// The one that `gh` works on in a folder.
    Default(PathBuf),
    Unknown,
}

impl Operation {
    fn new(act: Act, spelling: &str, target: Target, route: Option<&'static Route>) -> Operation {
        Operation { act, spelling: spelling.into(), target, route, paths: Vec::new() }
    }

    /// `None` where it cannot be told.
    pub fn repository(&self) -> Option<String> {
        let address = match &self.target {
            Target::Address(address) => address,
            Target::Remote(folder, name) => &git::address_of(folder, name.as_deref())?,
            Target::Default(folder) => {
                &git::address_of(folder, crate::git::chosen_remote(folder).as_deref())?
            }
            Target::Unknown => return None,
        };
        Some(repository_name(address))
    }

    /// The functions of GitHub's MCP server that do the same.
    pub(super) fn functions(&self) -> impl Iterator<Item = &str> {
        self.route.into_iter().flat_map(|route| route.functions())
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        self.route.is_some_and(|route| route.has_function(name))
    }
}

pub(super) fn of_script(script: &Script) -> Vec<Operation> {
    let (mut operations, mut earlier, mut exported) = (Vec::new(), git::Earlier::default(), None);
    for command in &script.commands {
        operations.extend(match command.program() {
            "git" => git::operations(command, &mut earlier),
            "gh" => gh::operations(command, exported),
            "export" => {
                exported =
                    command.arguments().find_map(|it| it.strip_prefix("GH_REPO=")).or(exported);
                continue;
            }
            "curl" => gh::of_curl(command),
            _ => continue,
        });
    }
    operations
}

pub(super) fn of_tool(tool: &Tool) -> Option<Operation> {
    let (function, text) =
        (routes::from_verb(tool.github_function()?)?, |key: &str| tool.input[key].as_str());
    let (route, act) = routes::of_function(&function)?;
    let is_new = matches!(act, Act::CreateRepository { .. });
    let act = if is_new {
        Act::CreateRepository { is_public: tool.input["private"].as_bool().map(|it| !it) }
    } else {
        act
    };
    let name = ["repo", "repository", "repository_full_name", "repo_full_name"]
        .into_iter()
        .chain(is_new.then_some("name"))
        .find_map(text);
    let target = match (text("owner").or(text("organization")), name) {
        (Some(owner), Some(name)) if !name.contains('/') => {
            Target::Address(format!("{owner}/{name}"))
        }
        (_, name) => name.map_or(Target::Unknown, |name| Target::Address(name.into())),
    };
    let files =
        [&tool.input].into_iter().chain(tool.input["files"].as_array().into_iter().flatten());
    let paths = files
        .filter_map(|it| it["path"].as_str().filter(|_| act == Act::Push))
        .map(String::from)
        .collect();
    Some(Operation { act, spelling: function, target, route, paths })
}

pub(super) fn judge(guard: &Guard<'_>, operation: &Operation) -> Result<(), Denial> {
    let Operation { act, spelling, paths, .. } = operation;
    guard.charter().sync.decide(*act, || operation.repository()).map_err(|(reason, line)| {
        Denial {
            rule: "github-policy",
            reason: format!("`{spelling}` would {}, and {reason}", act.phrase()),
            line,
            instead: match act {
                Act::Force | Act::Delete => {
                    "Do without forcing or deleting, or ask the user to do it."
                }
                _ => "Keep the work local, and tell the user what is ready to publish.",
            },
        }
    })?;
    let top = LazyCell::new(|| root_around(guard.root()));
    let writes = paths
        .iter()
        .map(|path| Write { path: top.join(path.trim_start_matches('/')), reach: Reach::Name });
    super::writes::judge(guard, &writes.collect::<Vec<_>>())
}
