//! Questions for git, put so that a repository's settings cannot start a program.
//!
//! That rules out whatever compares contents, such as `git status`, since it runs the repository's filters.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use brief_db::real_folder;

use crate::tree::root_around;

/// How far back a deleted file is looked for.
const RECENT_COMMITS: &str = "--skip=1000";

const MAX_COMMITS: usize = 100;

/// What git prints, or `None` if it fails or is missing.
fn ask(root: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.args([
        "--no-pager",
        "--no-optional-locks",
        "--literal-pathspecs",
        "-c",
        "core.fsmonitor=false",
        "-C",
    ])
    .arg(root);
    // A partial clone would otherwise fetch what it lacks, through its own choice of program.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(name);
    }
    let output = git.args(arguments).stdin(Stdio::null()).stderr(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// The tracked files, and the others that neither git nor `excluded` ignores, each followed by a NUL.
pub(crate) fn files(root: &Path, excluded: &[&str]) -> Option<Vec<u8>> {
    let mut arguments = vec!["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    arguments.extend(excluded.iter().flat_map(|pattern| ["-x", pattern]));
    ask(root, &arguments)
}

/// The files whose deletion is staged, or was committed after that time, each followed by a NUL.
pub(crate) fn deletions(root: &Path, since_seconds: i64) -> Vec<u8> {
    let list = ["-z", "--name-only", "--no-renames", "--diff-filter=D", "HEAD", "--"];
    let since = format!("--since=@{since_seconds}");
    let questions =
        [&["diff-index", "--cached"][..], &["log", "--format=", "--no-show-signature", &since]];
    questions.iter().filter_map(|words| ask(root, &[words, &list[..]].concat())).flatten().collect()
}

fn line(root: &Path, arguments: &[&str]) -> Option<String> {
    Some(String::from_utf8_lossy(&ask(root, arguments)?).trim().into())
}

pub(crate) fn setting(root: &Path, key: &str) -> Option<String> {
    line(root, &["config", "--get", key])
}

pub(crate) fn branch(root: &Path) -> Option<String> {
    line(root, &["symbolic-ref", "--short", "HEAD"])
}

pub(crate) fn push_address(root: &Path, remote: &str) -> Option<String> {
    line(root, &["remote", "get-url", "--push", "--", remote])
}

pub(crate) fn has_tag(root: &Path, name: &str) -> bool {
    let name = format!("refs/tags/{name}");
    // Nearly every name that is pushed is a branch's, and git is slow to say so.
    let is_surely_none = |git: PathBuf| {
        let packed = fs::read(git.join("packed-refs")).unwrap_or_default();
        !git.join("reftable").exists()
            && !git.join(&name).exists()
            && memchr::memmem::find(&packed, name.as_bytes()).is_none()
    };
    !shared_git_folder(&root_around(root)).is_some_and(is_surely_none)
        && ask(root, &["show-ref", "--verify", "-q", &name]).is_some()
}

/// The remote that `gh repo set-default` chose.
pub(crate) fn chosen_remote(root: &Path) -> Option<String> {
    let setting = line(root, &["config", "--get-regexp", r"^remote\..*\.gh-resolved$", "^base$"])?;
    Some(setting.strip_prefix("remote.")?.split_once(".gh-resolved")?.0.into())
}

/// Whether the file is as the index has it, line ends apart, or is missing from both.
pub(crate) fn is_as_staged(root: &Path, path: &Path) -> bool {
    let inside = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    let plain =
        |bytes: Vec<u8>| bytes.into_iter().filter(|&byte| byte != b'\r').collect::<Vec<_>>();
    ask(root, &["cat-file", "blob", &format!(":./{inside}")]).map(plain)
        == fs::read(path).ok().map(plain)
}

/// How many times this checkout's `HEAD` has moved.
pub(crate) fn moves(root: &Path) -> usize {
    let top = root_around(root);
    let git = pointer(&top, ".git").unwrap_or_else(|| top.join(".git"));
    // It is asked at each prompt, so git is started only where the log is no plain file.
    match git.join("reftable").exists() {
        true => line(root, &["rev-list", "-g", "--count", "HEAD", "--"])
            .and_then(|it| it.parse().ok())
            .unwrap_or(0),
        false => {
            memchr::memchr_iter(b'\n', &fs::read(git.join("logs/HEAD")).unwrap_or_default()).count()
        }
    }
}

/// The files of the commits made after that many `moves`, of those whose second `is_wanted`. A merge has none.
pub(crate) fn committed_files(
    root: &Path,
    after: usize,
    is_wanted: &dyn Fn(i64) -> bool,
) -> Vec<PathBuf> {
    let count = format!("-{}", moves(root).saturating_sub(after).min(MAX_COMMITS));
    let log = line(
        root,
        &["log", "-g", &count, "--no-show-signature", "--format=%H %ct %gs", "HEAD", "--"],
    )
    .unwrap_or_default();
    let commits =
        log.lines().filter_map(|entry| match entry.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [id, second, action]
                if ["commit:", "commit (amend)"].iter().any(|it| action.starts_with(it)) =>
            {
                is_wanted(second.parse().ok()?).then_some(id)
            }
            _ => None,
        });
    let lists = commits.filter_map(|id| {
        line(root, &["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--relative", id])
    });
    lists
        .flat_map(|list| {
            list.split_terminator('\0').map(|name| root.join(name)).collect::<Vec<_>>()
        })
        .collect()
}

/// Whether a recent commit had this path.
pub(crate) fn had_path(root: &Path, path: &str) -> bool {
    let oldest = ask(root, &["rev-list", "-1", RECENT_COMMITS, "HEAD", "--"]).unwrap_or_default();
    let range = match String::from_utf8_lossy(&oldest).trim() {
        "" => "HEAD".into(),
        oldest => format!("{oldest}..HEAD"),
    };
    ask(root, &["rev-list", "-1", &range, "--", path]).is_some_and(|it| !it.is_empty())
}

/// `id` is hex digits. `None` where git cannot tell: in no repository, or in one that lacks part of its history.
pub(crate) fn has_commit(root: &Path, id: &str) -> Option<bool> {
    if ask(root, &["cat-file", "-e", &format!("{id}^{{commit}}")]).is_some() {
        return Some(true);
    }
    (ask(root, &["rev-parse", "--is-shallow-repository"])?.trim_ascii() == b"false")
        .then_some(false)
}

/// The folder that all worktrees of a repository share, if `folder` is a checkout.
pub(crate) fn shared_git_folder(folder: &Path) -> Option<PathBuf> {
    let git = folder.join(".git");
    if git.metadata().ok()?.is_dir() {
        Some(git)
    } else {
        pointer(&pointer(folder, ".git")?, "commondir")
    }
}

/// Where one of git's files of one path leads.
pub(crate) fn pointer(folder: &Path, name: &str) -> Option<PathBuf> {
    let file = folder.join(name);
    let text = fs::read_to_string(Some(&file).filter(|it| it.is_file())?).ok()?;
    Some(real_folder(&folder.join(text.trim_start_matches("gitdir:").trim())))
}
