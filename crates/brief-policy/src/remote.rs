//! What a spec's GitHub Sync Policy permits. An operation means the same by whatever route it comes.

/// Something done to a remote repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Push,
    Tag,
    Release,
    PullRequest,
    Issue,
    /// On an issue or a pull request, which GitHub's API does not tell apart.
    Comment,
    /// Of a pull request, which also writes to a branch.
    Merge,
    CreateRepository {
        is_public: Option<bool>,
    },
    /// No policy can list these three.
    Force,
    Delete,
    Other,
}

impl Act {
    /// To follow "would".
    pub fn phrase(self) -> &'static str {
        match self {
            Act::Push => "push",
            Act::Tag => "publish a tag",
            Act::Release => "make or change a release",
            Act::PullRequest => "open or change a pull request",
            Act::Issue => "open or change an issue",
            Act::Comment => "comment on or label an issue or a pull request",
            Act::Merge => "merge a pull request",
            Act::CreateRepository { .. } => "create a repository",
            Act::Force => "force a change on the remote",
            Act::Delete => "delete something on the remote",
            Act::Other => "change something on GitHub",
        }
    }
}

/// A value, and its line in the spec.
#[derive(Clone, Debug)]
pub struct Stated<T> {
    pub value: T,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum SyncPolicy {
    /// It permits nothing, for this reason.
    Closed {
        reason: &'static str,
        line: Option<u32>,
    },
    Open(Grant),
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub acts: Stated<Vec<Act>>,
    /// As `repository_name` gives it.
    pub repository: Stated<String>,
    pub may_create: Stated<bool>,
    pub is_public: Stated<bool>,
}

impl SyncPolicy {
    /// Whether it permits all that `other` does.
    pub fn holds(&self, other: &SyncPolicy) -> bool {
        match (self, other) {
            (_, SyncPolicy::Closed { .. }) => true,
            (SyncPolicy::Closed { .. }, _) => false,
            (SyncPolicy::Open(wide), SyncPolicy::Open(narrow)) => {
                narrow.acts.value.iter().all(|act| wide.acts.value.contains(act))
                    && narrow.repository.value == wide.repository.value
                    && narrow.is_public.value == wide.is_public.value
                    && (wide.may_create.value || !narrow.may_create.value)
            }
        }
    }

    /// `repository` is asked for only if the rest is permitted, and is `None` where it cannot be told. A refusal
    /// is a reason and its line.
    pub fn decide(
        &self,
        act: Act,
        repository: impl FnOnce() -> Option<String>,
    ) -> Result<(), (String, Option<u32>)> {
        let grant = match self {
            SyncPolicy::Closed { reason, line } => return Err((reason.to_string(), *line)),
            SyncPolicy::Open(grant) => grant,
        };
        let refuse = |reason: &str, line| Err((reason.to_owned(), Some(line)));
        let lists = |act| grant.acts.value.contains(&act);
        let is_listed = match act {
            Act::CreateRepository { .. } if !grant.may_create.value => {
                return refuse(
                    "the GitHub policy is for a repository that exists",
                    grant.may_create.line,
                );
            }
            Act::CreateRepository { is_public: Some(it) } if it != grant.is_public.value => {
                return refuse("the GitHub policy states another visibility", grant.is_public.line);
            }
            Act::CreateRepository { .. } => true,
            Act::Force | Act::Delete | Act::Other => {
                return refuse("no GitHub policy can permit that", grant.acts.line);
            }
            Act::Comment => lists(Act::Issue) || lists(Act::PullRequest),
            Act::Merge => lists(Act::PullRequest) && lists(Act::Push),
            act => lists(act),
        };
        if !is_listed {
            return refuse("the GitHub policy does not list that", grant.acts.line);
        }
        let own = &grant.repository.value;
        // A new repository may be named without its owner.
        let is_own =
            |name: &String| name == own || own.split_once('/').is_some_and(|it| it.1 == name);
        match repository().filter(|name| !is_own(name)) {
            Some(other) => refuse(
                &format!("the GitHub policy is for `{own}`, not `{other}`"),
                grant.repository.line,
            ),
            None => Ok(()),
        }
    }
}

/// `owner/name` for any address of a repository on GitHub. Any other keeps its host, but no credentials.
pub fn repository_name(address: &str) -> String {
    let address = address.to_lowercase();
    let rest = address.split_once("://").map_or(&*address, |it| it.1);
    let rest =
        rest.rsplit_once('@').map_or(rest, |it| it.1).split(['?', '#']).next().unwrap_or_default();
    let names: Vec<&str> = rest.split(['/', ':']).filter(|it| !it.is_empty()).collect();
    // A host with no dot is an alias in the user's SSH settings, such as `work`.
    let is_github = |host: &str| {
        host == "github.com"
            || host.ends_with(".github.com")
            || host.starts_with("github.com-")
            || (rest.contains(':') && !host.contains('.'))
    };
    let name = match names[..] {
        [host, "443" | "22", owner, name, ..] | [host, owner, name, ..] if is_github(host) => {
            format!("{owner}/{name}")
        }
        _ => rest.trim_end_matches('/').to_owned(),
    };
    name.strip_suffix(".git").unwrap_or(&name).to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_address_of_a_repository_gives_one_name() {
        for (address, name) in [
            ("Octo/Ledger", "octo/ledger"),
            ("https://me:token@github.com/octo/ledger.git/", "octo/ledger"),
            ("https://github.com/octo/ledger/pull/3#top", "octo/ledger"),
            ("git@github.com:octo/ledger.git", "octo/ledger"),
            ("ssh://git@ssh.github.com:443/octo/ledger", "octo/ledger"),
            ("git@work:octo/ledger", "octo/ledger"),
            ("https://me:token@gitlab.com/octo/ledger.git", "gitlab.com/octo/ledger"),
            ("https://github.com.example/octo/ledger", "github.com.example/octo/ledger"),
            ("/srv/octo/ledger.git", "/srv/octo/ledger"),
        ] {
            assert_eq!(super::repository_name(address), name);
        }
    }
}
