//! Each operation on GitHub, in all its spellings.

use brief_policy::Act::{self, *};
use brief_shell::is_in;

pub(super) struct Route {
    pub(super) act: Act,
    /// A command of `gh`, then the subcommands that do this.
    gh: &'static str,
    /// A method, then paths under `repos/OWNER/NAME/`, where `*` is one name. A path covers those below it.
    api: &'static str,
    /// Of the MCP server, and mutations of the GraphQL API, which have the same words.
    functions: &'static str,
}

const fn route(act: Act, gh: &'static str, api: &'static str, functions: &'static str) -> Route {
    Route { act, gh, api, functions }
}

/// The first row that fits is meant. `*` stands for each method that writes, apart from DELETE.
const ROUTES: &[Route] = &[
    route(
        Merge,
        "pr merge",
        "PUT pulls/*/merge",
        "merge_pull_request merge_pr enable_pull_request_auto_merge",
    ),
    route(
        PullRequest,
        "pr review",
        "* pulls/*/reviews pulls/*/comments pulls/comments",
        "pull_request_review_write create_pull_request_review add_pull_request_review add_comment_to_pending_review add_reply_to_pull_request_comment request_copilot_review resolve_review_thread",
    ),
    route(Push, "pr update-branch", "PUT pulls/*/update-branch", "update_pull_request_branch"),
    route(
        PullRequest,
        "pr close edit lock ready reopen unlock",
        "* pulls/*",
        "update_pull_request close_pull_request close_pr reopen_pull_request mark_pull_request_ready_for_review",
    ),
    route(
        PullRequest,
        "pr create new revert",
        "POST pulls",
        "create_pull_request create_pr open_pull_request",
    ),
    route(PullRequest, "pr comment", "DELETE pulls/*/requested_reviewers", ""),
    route(
        Comment,
        "",
        "* issues/*/comments issues/comments issues/*/labels issues/*/assignees",
        "add_issue_comment add_comment",
    ),
    route(Issue, "issue comment", "", "add_issue_comment add_comment comment_on_issue"),
    route(
        Issue,
        "issue close reopen",
        "PATCH issues/*",
        "close_issue reopen_issue update_issue issue_write",
    ),
    route(
        Issue,
        "issue edit lock pin unlock unpin",
        "* issues/*",
        "update_issue issue_write sub_issue_write add_sub_issue add_labels_to_labelable assign_copilot_to_issue",
    ),
    route(Issue, "issue create new", "POST issues", "create_issue issue_write"),
    route(Issue, "label clone create edit", "* labels milestones", "create_label update_label"),
    route(
        Comment,
        "",
        "DELETE issues/*/assignees issues/*/labels issues/*/lock",
        "remove_labels_from_labelable",
    ),
    route(Release, "release create edit new upload", "* releases", "create_release update_release"),
    route(Tag, "", "* git/tags git/refs/tags", "create_tag"),
    route(
        Push,
        "issue develop",
        "* contents git merges merge-upstream",
        "create_branch create_commit_on_branch create_or_update_file create_ref push_files update_ref",
    ),
    route(Push, "", "DELETE contents", "delete_file"),
    route(
        CreateRepository { is_public: None },
        "repo create new",
        "",
        "create_repository create_repo",
    ),
    route(Delete, "repo delete", "", "delete_repository delete_repo"),
    route(Delete, "issue delete", "", "delete_issue"),
    route(Delete, "release delete delete-asset", "DELETE releases", "delete_release"),
    route(Other, "repo fork", "POST forks", "fork_repository"),
    route(Other, "workflow run", "POST actions/workflows", "run_workflow actions_run_trigger"),
];

/// The verbs of other commands and functions.
const READING_VERBS: &str = "check compare download fetch find get list read search";
const WRITING_VERBS: &str = "add archive assign cancel close convert copy create disable dismiss edit enable fork link \
    lock manage mark merge new push rename reopen reply reprioritize request rerun resolve run set star submit transfer \
    unarchive unlink unlock unresolve unstar update upload write";
const DELETING_VERBS: &str = "delete remove";

impl Route {
    pub(super) fn functions(&self) -> impl Iterator<Item = &str> {
        self.functions.split_ascii_whitespace()
    }

    /// In any letter case, with or without underscores.
    pub(super) fn has_function(&self, name: &str) -> bool {
        let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
        self.functions().any(|it| letters(it) == letters(name))
    }
}

/// In lower case, of `create_issue`, `create-issue` or `createIssue`.
fn words_of(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|it| it.is_ascii_uppercase().then_some(' ').into_iter().chain([it]))
        .collect();
    spaced
        .to_ascii_lowercase()
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

/// The function in a name that may start with part of its server's. `None` if it has no verb.
pub(super) fn from_verb(name: &str) -> Option<String> {
    let words = words_of(name);
    let mut tails = (0..words.len()).map(|at| (&words[at], words[at..].join("_")));
    let is_verb = |word: &str| {
        [READING_VERBS, WRITING_VERBS, DELETING_VERBS].iter().any(|verbs| is_in(verbs, word))
    };
    // Some have their verb last, as `issue_write` and `pull_request_read` do.
    let starts_function = |(word, tail): &(&String, String)| match words.last().map(String::as_str)
    {
        Some("read" | "write") => !is_in("git github mcp se server", word),
        _ => is_verb(word) || ROUTES.iter().any(|route| route.has_function(tail)),
    };
    tails.find(starts_function).map(|it| it.1)
}

/// What a function does, and its row if it has one. `None` if it only reads.
pub(super) fn of_function(name: &str) -> Option<(Option<&'static Route>, Act)> {
    if let Some(route) = ROUTES.iter().find(|route| route.has_function(name)) {
        return Some((Some(route), route.act));
    }
    let words = words_of(name);
    let verb = words.last().filter(|it| is_in("read write", it)).or(words.first())?;
    let has = |nouns| words.iter().any(|word| is_in(nouns, word));
    let act = match by_verb(verb)? {
        _ if verb == "delete" && !has("pending") => Delete,
        _ if has("pr pull review reviewers") => PullRequest,
        _ if has("issue label labels") => Issue,
        act => act,
    };
    Some((None, act))
}

pub(super) fn of_gh(noun: &str, verb: &str) -> Option<&'static Route> {
    ROUTES
        .iter()
        .find(|route| route.gh.split_once(' ').is_some_and(|it| it.0 == noun && is_in(it.1, verb)))
}

pub(super) fn of_api(method: &str, path: &[&str]) -> Option<&'static Route> {
    let covers = |pattern: &str| {
        let mut names = path.iter();
        pattern.split('/').all(|part| names.next().is_some_and(|name| part == "*" || part == *name))
    };
    ROUTES.iter().find(|route| {
        let mut words = route.api.split(' ');
        words.next().is_some_and(|it| it == method || (it == "*" && method != "DELETE"))
            && words.any(covers)
    })
}

/// What a verb that has no row does, such as `set` or `item-add`. `None` if it only reads.
pub(super) fn by_verb(verb: &str) -> Option<Act> {
    let verb = verb.rsplit('-').next().unwrap_or_default();
    if is_in(DELETING_VERBS, verb) {
        Some(Delete)
    } else {
        is_in(WRITING_VERBS, verb).then_some(Other)
    }
}
