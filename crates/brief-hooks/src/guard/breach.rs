//! What no parser can see: a forbidden file that differs from the turn's start, and changed during one of the
//! session's own tool calls.

use std::io;
use std::path::Path;

use brief_state::SessionFolder;
use rustc_hash::FxHashSet;

use super::baseline::Print;
use super::blame::Blame;
use super::survey::Survey;
use super::watch::{Reported, SPEC_COPY, Watch};
use super::writes::PathRules;
use super::{Denial, Guard, text_at};

/// Each new content of a file is a new breach, but a turn must end.
const MAX_REPORTS_A_FILE: usize = 2;

pub(crate) struct Breach {
    pub(crate) name: String,
    /// `created`, `changed` or `deleted`.
    pub(crate) verb: &'static str,
    pub(crate) denial: Denial,
    /// Of the spec.
    pub(crate) diff: Option<String>,
}

/// The breaches of this turn that have not been reported. They count as reported from now on.
pub(crate) fn find(session: &SessionFolder) -> io::Result<Vec<Breach>> {
    let Some(mut watch) = Watch::read(session) else { return Ok(Vec::new()) };
    let guard = &Guard::at(watch.site(), Some(session));
    let blame = Blame::read(guard, session, watch.offset)?;
    if blame.calls.is_empty() {
        return Ok(Vec::new());
    }
    let rules = PathRules::new(guard, true);
    // A worktree that has been removed takes its files along.
    let (roots, removed): (Vec<_>, Vec<_>) =
        watch.roots.iter().partition(|it| guard.site.roots().contains(it) && it.exists());
    let surveys: Vec<_> = roots.into_iter().map(|root| Survey::of(guard, &rules, root)).collect();
    let Some((baseline, present)) = watch.to_compare(surveys, session) else {
        return Ok(Vec::new());
    };
    let changed = present.iter().filter(|(path, at)| baseline.time_of(path) != Some(*at));
    let paths: FxHashSet<&Path> = present.iter().map(|it| &*it.0).collect();
    // One that is only no longer listed, as after the user has widened the scope, is not missing.
    let missing =
        baseline.paths().filter(|path| !paths.contains(path) && path.symlink_metadata().is_err());
    let missing = missing.filter(|path| !removed.iter().any(|root| path.starts_with(root)));
    let (mut breaches, mut reported) = (Vec::new(), Vec::new());
    for (path, at) in
        changed.map(|(path, at)| (&**path, Some(*at))).chain(missing.map(|path| (path, None)))
    {
        let original = baseline.print_of(path);
        let found = Print::of(session, path, original);
        let earlier = || watch.reported.iter().filter(|it| it.path == path);
        let is_settled = |it: &Reported| {
            (it.is_of_this_turn && it.found == found)
                || Print::of(session, path, it.original) == it.original
        };
        if found == original
            || earlier().any(is_settled)
            || earlier().filter(|it| it.is_of_this_turn).count() >= MAX_REPORTS_A_FILE
        {
            continue;
        }
        let Some(denial) = rules.judge_file(path).err().filter(|_| blame.is_own(path, at)) else {
            continue;
        };
        breaches.push(Breach {
            name: path.strip_prefix(guard.root()).unwrap_or(path).display().to_string(),
            verb: if at.is_none() {
                "deleted"
            } else if original.is_none() {
                "created"
            } else {
                "changed"
            },
            denial,
            diff: (path == guard.site.spec).then(|| {
                brief_fmt::diff(&text_at(&session.path().join(SPEC_COPY)), &text_at(path))
            }),
        });
        reported.push(Reported { path: path.into(), original, found, is_of_this_turn: true });
    }
    if !reported.is_empty() {
        watch.reported.extend(reported);
        watch.write(session)?;
    }
    Ok(breaches)
}
