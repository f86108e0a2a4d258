//! A cited file, line, commit or task, against the project.

use std::path::Path;

use brief_analysis::markdown::{Found, has_spec_task, look_up, missing_line};
use brief_analysis::{clip, tasks_of};
use brief_db::{Db, File, FileKind};
use brief_markdown::block::{CitedPath, Evidence, Locator, LocatorKind};
use brief_shell::is_in;

use super::{Facts, Judgement};
use crate::git;

const CORRECT: &str = "cite one that exists, with paths from the project's root";

/// `None` for what is only a name or some output. Beside a command, a bare name or id may be what that printed.
pub(super) fn judge(
    facts: &Facts<'_>,
    evidence: &Evidence<'_>,
    locator: &Locator<'_>,
    is_beside_command: bool,
) -> Option<Judgement> {
    let (text, name) = (evidence.source.text, clip(locator.target.text));
    if let Some(cited) = locator.path() {
        return path(facts, evidence, locator, cited, is_beside_command);
    }
    let (exists, kind) = if locator.is_commit(text) {
        let exists = git::has_commit(&facts.root, locator.target.text);
        if exists != Some(true) && is_another_id(text, is_beside_command) {
            return None;
        }
        (exists, "commit")
    } else if let Some(task) = locator.task() {
        (
            facts
                .folder
                .ancestors()
                .find_map(|folder| has_spec_task(facts.db, folder, task.number)),
            "task",
        )
    } else if matches!(locator.kind, LocatorKind::Link | LocatorKind::Url | LocatorKind::Ticket) {
        return Some(Judgement::unverified(format!(
            "`{}` is not on this machine",
            clip(if locator.kind == LocatorKind::Ticket { locator.source.text } else { &name })
        )));
    } else {
        // A name with spaces, or with no extension.
        let is_file =
            locator.kind == LocatorKind::Code && facts.root.join(locator.target.text).is_file();
        return is_file.then(|| Judgement::confirmed(format!("`{name}` exists")));
    };
    Some(match exists {
        Some(true) => Judgement::confirmed(format!("{kind} `{name}` exists")),
        Some(false) => Judgement::contradicted(
            format!("the project has no {kind} `{name}`"),
            "cite one that exists",
        ),
        None => Judgement::unverified(format!("{kind} `{name}` cannot be looked up here")),
    })
}

/// Whether the words make a run of hex digits something other than a commit of this repository.
fn is_another_id(text: &str, is_beside_command: bool) -> bool {
    const OTHERS: &str = "alembic build checksum ci container digest hash id image job md5 migration request run sha256 trace";
    let text = text.to_lowercase();
    let says = |cues| text.split(|it: char| !it.is_alphanumeric()).any(|word| is_in(cues, word));
    says("pin pinned pins submodule upstream")
        || (!text.contains("commit") && (is_beside_command || says(OTHERS)))
}

fn path(
    facts: &Facts<'_>,
    evidence: &Evidence<'_>,
    locator: &Locator<'_>,
    cited: CitedPath<'_>,
    is_beside_command: bool,
) -> Option<Judgement> {
    let (db, written, name) = (facts.db, Path::new(cited.path.text), clip(cited.path.text));
    let began_in =
        facts.session.as_ref().and_then(|it| it.state().ok()?).map(|it| it.project.into());
    let starts = [facts.root.clone(), facts.folder.clone()].into_iter().chain(began_in);
    let mut files: Vec<File> =
        starts.map(|start| db.file(&start.join(written))).filter(|it| it.exists(db)).collect();
    let judge_files = |files: &[File]| {
        files.iter().map(|&file| contents(facts, locator, cited, file)).min_by_key(|it| it.verdict)
    };
    if let Some(judgement) = judge_files(&files).filter(|it| it.fix.is_none()) {
        return Some(judgement);
    }
    // `src/lib.rs` may be short for a file in any package.
    let short = written.strip_prefix(&facts.root).or(written.strip_prefix(".")).unwrap_or(written);
    let known: Vec<_> =
        facts.tree().into_iter().flat_map(|tree| tree.ending_with(short)).take(64).collect();
    if files.is_empty() {
        files.extend(known.iter().filter(|it| it.1).map(|it| db.file(&facts.root.join(it.0))));
    }
    if let Some(judgement) = judge_files(&files) {
        return Some(judgement);
    }
    if !known.is_empty() || git::had_path(&facts.root, &short.to_string_lossy()) {
        return Some(Judgement::confirmed(format!("git knows `{name}` as deleted")));
    }
    let is_dangling =
        matches!(look_up(db, db.file(&facts.folder.join("-")), cited), Found::Nothing);
    let is_inside = !short.has_root() && !short.starts_with("..");
    // `console.log` and `response.json` are as likely to be code.
    let may_be_code = short.parent() == Some("".as_ref())
        && short
            .extension()
            .is_some_and(|it| is_in("css html json lock log sql", &it.to_string_lossy()));
    let is_sure = if cited.line.is_some() {
        is_dangling || (is_inside && cited.names_a_file())
    } else if is_beside_command {
        // It may be what the command printed, from another folder.
        is_dangling && short.iter().next().is_some_and(|first| facts.root.join(first).is_dir())
    } else {
        is_dangling
            || (is_inside && cited.names_a_file() && evidence.locators.len() == 1 && !may_be_code)
    };
    // Such as a scratch file that is gone again, or one in another worktree.
    let was_written = facts.history().is_ok_and(|(hasher, history)| {
        let name = hasher.file_name(written);
        history.calls.iter().any(|call| call.record.mentions.contains(&name))
    });
    let missing = format!("the project has no `{name}`");
    if evidence.speaks_of_absence() {
        (!is_beside_command)
            .then(|| Judgement::unverified(format!("{missing}, and git never had it")))
    } else if is_sure && !was_written {
        Some(Judgement::contradicted(missing, CORRECT))
    } else {
        (is_dangling || (!is_beside_command && cited.names_a_file()))
            .then(|| Judgement::unverified(missing))
    }
}

fn contents(
    facts: &Facts<'_>,
    locator: &Locator<'_>,
    cited: CitedPath<'_>,
    file: File,
) -> Judgement {
    let (db, name) = (facts.db, clip(cited.path.text));
    let task = locator
        .target
        .text
        .split_once('#')
        .map(|it| it.1)
        .filter(|_| cited.line.is_none() && file.kind(db) == Some(FileKind::Contract));
    if let Some(problem) = missing_line(db, file, cited) {
        Judgement::contradicted(problem, CORRECT)
    } else if let Some(task) = task.filter(|task| tasks_of(db, file).all(|it| it.name != *task)) {
        Judgement::contradicted(format!("`{name}` has no task `{}`", clip(task)), CORRECT)
    } else {
        // A test's name after `::` is not looked for.
        let place = locator.target.text.split("::").next().unwrap_or_default();
        Judgement::confirmed(format!("`{}` exists", clip(place)))
    }
}
