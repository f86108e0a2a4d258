//! Whether the project has changed since a run.

use std::path::Path;

use brief_analysis::clip;
use brief_markdown::block::Finding;
use brief_shell::is_in;

use super::Judgement;
use super::run::{RERUN, Subject};
use crate::journal::PastCall;
use crate::tree::{Change, ChangeKind};

impl Subject<'_> {
    /// `None` while nothing that the command may depend on has changed.
    pub(super) fn freshness(&self, call: &PastCall, index: usize) -> Option<Judgement> {
        let Subject { facts, hasher, history, name, .. } = self;
        let (run, later) = call.record.runs[index..].split_first()?;
        let Some(tree) = facts.tree() else {
            return Some(Judgement::unverified(
                "this folder is no repository, and too large to look for changes in",
            ));
        };
        let holds = |path: &Path| path.ancestors().any(|it| Some(hasher.folder(it)) == run.folder);
        let is_watched = |root| {
            hasher.folder(&facts.root) == root
                || tree.folders().any(|it| hasher.folder(&facts.root.join(it)) == root)
        };
        if !holds(&facts.root) && !run.root.is_none_or(is_watched) {
            return Some(Judgement::unverified(format!("{name} ran outside this project")));
        }
        // What the rest of its command line wrote came after it, and so may what another call wrote.
        let is_overlapped = call.is_overlapped || later.iter().any(|run| run.may_write);
        let since = if is_overlapped { &call.began } else { &call.ended };
        let restoring: Vec<&PastCall> =
            history.calls.iter().filter(|it| it.record.restores).collect();
        let mut doubt = None;
        for Change { path, at, kind } in facts.changes_since(since, hasher) {
            let (is_after, is_prose) = (at >= call.ended.at, is_prose(&path));
            let shown = if path == Path::new("") {
                "the project's root".into()
            } else {
                format!("`{}`", clip(&path.to_string_lossy()))
            };
            let reason = match kind {
                // Such as the report that its own output went to.
                _ if !is_after && (is_prose || kind != ChangeKind::Written) => continue,
                _ if !is_after => format!("{shown} changed while the command line with {name} ran"),
                _ if restoring.iter().any(|it| it.covers(at)) => {
                    format!("git wrote {shown} again after {name} ran, perhaps as it was")
                }
                ChangeKind::Unclear => format!(
                    "something that git does not track was removed from {shown} after {name} ran"
                ),
                kind => {
                    let verb = if kind == ChangeKind::Deleted { "was deleted" } else { "changed" };
                    let reason = format!("{shown} {verb} after {name} ran");
                    if self.claim.finding == Finding::Pass
                        && !is_prose
                        && holds(&facts.root.join(&path))
                    {
                        return Some(Judgement::contradicted(reason, RERUN));
                    }
                    reason
                }
            };
            doubt.get_or_insert(Judgement::unverified(reason));
        }
        doubt
    }
}

fn is_prose(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match name.rsplit_once('.') {
        Some((stem, "txt")) => {
            !["cmakelists", "constraints", "requirements"].iter().any(|it| stem.contains(it))
        }
        Some((_, extension)) => is_in("adoc markdown md mdx rst", extension),
        None => is_in("authors changelog copying licence license notice readme", &name),
    }
}
