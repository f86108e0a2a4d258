//! Whether a change to a file is the session's own doing.

use std::cell::{Cell, OnceCell};
use std::io;
use std::path::{Path, PathBuf};

use brief_state::{FileTime, SessionFolder};

use super::Guard;
use super::watch::Watch;
use crate::git;
use crate::journal::{Hasher, History, PastCall};

/// Each takes a process. Past this many, the files of a turn that pulled are taken to have come with the pull.
const MAX_COMPARISONS: usize = 64;

pub(super) struct Blame<'a> {
    guard: &'a Guard<'a>,
    session: &'a SessionFolder,
    /// Those of this turn that could have changed a file.
    pub(super) calls: Vec<PastCall>,
    /// Those of the project's other sessions.
    rivals: OnceCell<Vec<PastCall>>,
    /// The files of the commits that this turn made.
    committed: OnceCell<Vec<PathBuf>>,
    comparisons: Cell<usize>,
}

/// While a call is open, as a server or a refused one is, the user works on too.
fn writers(history: History) -> Vec<PastCall> {
    let is_closed = |call: &PastCall| call.ended.at != FileTime::NEVER;
    history.calls.into_iter().filter(|call| call.record.may_write && is_closed(call)).collect()
}

impl<'a> Blame<'a> {
    /// `offset` is where the turn starts in the journal.
    pub(super) fn read(
        guard: &'a Guard<'a>,
        session: &'a SessionFolder,
        offset: u64,
    ) -> io::Result<Blame<'a>> {
        let calls = writers(History::read(session, offset)?);
        Ok(Blame {
            guard,
            session,
            calls,
            rivals: OnceCell::new(),
            committed: OnceCell::new(),
            comparisons: Cell::new(0),
        })
    }

    /// `at` is the time of the file's last change, or `None` if it is gone.
    pub(super) fn is_own(&self, path: &Path, at: Option<FileTime>) -> bool {
        let hasher = Hasher::of(self.session);
        let name = hasher.file_name(path);
        // A deletion leaves only the time of the nearest folder, or a name less in a listing.
        let folder = path.ancestors().skip(1).find(|it| it.is_dir()).unwrap_or(path);
        let entry = path.iter().nth(folder.iter().count()).unwrap_or_default();
        let time =
            at.or_else(|| Some(FileTime::of_change(&folder.metadata().ok()?))).unwrap_or_default();
        let could_write = |call: &PastCall| {
            call.covers(time) && (!call.record.is_edit || call.record.mentions.contains(&name))
        };
        let culprit = self.calls.iter().rfind(|call| {
            match [&call.began, &call.ended]
                .map(|it| it.listing.has(&hasher, folder, entry).filter(|_| at.is_none()))
            {
                [Some(before), Some(after)] => before && !after,
                _ => could_write(call),
            }
        });
        // Of two calls that were both running, the one that began later is the likelier.
        let has_rival = |call: &PastCall| {
            self.rivals().iter().any(|it| it.covers(time) && it.began.at > call.began.at)
        };
        // It may have written for another window while this one's command ran.
        let is_stewards =
            || at.is_some_and(|at| self.guard.steward().is_ok_and(|it| it.has_written(path, at)));
        culprit
            .is_some_and(|call| !is_stewards() && !has_rival(call) && !self.is_from_git(call, path))
    }

    /// Whether a pull, a merge or a switch of branch brought the file as it is.
    fn is_from_git(&self, culprit: &PastCall, path: &Path) -> bool {
        let root = self.guard.site.place(path).map_or(self.guard.root(), |it| it.0);
        let is_as_staged = || {
            self.comparisons.replace(self.comparisons.get() + 1) >= MAX_COMPARISONS
                || git::is_as_staged(root, path)
        };
        self.calls.iter().any(|call| call.record.syncs)
            && (culprit.record.only_syncs || is_as_staged())
            && !self.committed().iter().any(|it| it == path)
    }

    fn since(&self) -> i64 {
        self.calls.first().map_or(FileTime::NEVER, |call| call.began.at).seconds()
    }

    fn committed(&self) -> &[PathBuf] {
        self.committed.get_or_init(|| {
            let is_own = |second| {
                self.calls.iter().any(|it| {
                    it.record.commits
                        && (it.began.at.seconds()..=it.ended.at.seconds()).contains(&second)
                })
            };
            let roots = self
                .guard
                .watch()
                .into_iter()
                .flat_map(|watch| watch.roots.iter().zip(&watch.moves));
            roots.flat_map(|(root, &moves)| git::committed_files(root, moves, &is_own)).collect()
        })
    }

    fn rivals(&self) -> &[PastCall] {
        self.rivals.get_or_init(|| {
            let recent = brief_state::home()
                .into_iter()
                .flat_map(|home| SessionFolder::active_since(&home, self.since()));
            let is_rival = |it: &SessionFolder| {
                it.path() != self.session.path()
                    && Watch::read(it)
                        .is_some_and(|watch| self.guard.site.roots().contains(&watch.roots[0]))
            };
            recent
                .filter(is_rival)
                .filter_map(|it| History::read(&it, 0).ok())
                .flat_map(writers)
                .collect()
        })
    }
}
