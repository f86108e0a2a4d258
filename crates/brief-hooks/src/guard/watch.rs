//! What a session keeps of its turn in a supervised project, so that the turn cannot change its own rules.

use std::io;
use std::path::{Path, PathBuf};

use brief_db::real_folder;
use brief_state::{FileTime, SessionFolder};
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, Mark, Print};
use super::blame::Blame;
use super::survey::Survey;
use super::writes::PathRules;
use super::{Guard, Site, text_at};
use crate::git;

const VERSION: u32 = 1;
const NAME: &str = "watch.json";
/// The spec as it was when the turn began.
pub(super) const SPEC_COPY: &str = "spec.md";

/// The little that is needed before a tool call. The rest is in the `Baseline`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Watch {
    version: u32,
    /// Where the turn began, then each other worktree that it has worked in.
    pub(super) roots: Vec<PathBuf>,
    /// For each, how often its `HEAD` had moved by then.
    pub(super) moves: Vec<usize>,
    spec: PathBuf,
    /// Where the turn starts in the journal.
    pub(super) offset: u64,
    pub(super) reported: Vec<Reported>,
    /// That of the survey which the baseline was made from, unless it has been added to.
    #[serde(default)]
    seal: Option<u64>,
    /// These stand in for the baseline's own, which is too large to write again for each.
    #[serde(default)]
    accepted: Vec<(PathBuf, Option<Mark>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reported {
    pub(super) path: PathBuf,
    /// As it is to be put back, and as it was found. `None` for no file.
    pub(super) original: Option<Print>,
    pub(super) found: Option<Print>,
    pub(super) is_of_this_turn: bool,
}

impl Watch {
    pub(crate) fn read(session: &SessionFolder) -> Option<Watch> {
        session.read(NAME).filter(|it: &Watch| it.version == VERSION && !it.roots.is_empty())
    }

    pub(super) fn write(&self, session: &SessionFolder) -> io::Result<()> {
        session.write(NAME, self)
    }

    pub(crate) fn site(&self) -> Site {
        Site::new(self.roots[0].clone(), self.spec.clone())
    }

    /// The project of the session's turn, or else of `folder`, and the file that holds its spec in force.
    pub(crate) fn spec_of(session: &SessionFolder, folder: &Path) -> Option<(Site, PathBuf)> {
        let site = Watch::read(session).map(|it| it.site()).or_else(|| Site::around(folder))?;
        let guard = Guard::at(site, Some(session));
        let in_force = guard.spec_in_force();
        Some((guard.site, in_force))
    }

    /// Takes these files as they now are for how the turn found them. With `has_new_rules`, so too those that the
    /// spec has only now made forbidden.
    pub(crate) fn accept(
        session: &SessionFolder,
        paths: &[PathBuf],
        has_new_rules: bool,
    ) -> io::Result<()> {
        let Some(mut watch) = Watch::read(session) else { return Ok(()) };
        if paths.contains(&watch.spec) {
            session.write_text(SPEC_COPY, &text_at(&watch.spec))?;
        }
        watch.accepted.retain(|it| !paths.contains(&it.0));
        watch.accepted.extend(paths.iter().map(|path| (path.clone(), Mark::of(session, path))));
        if has_new_rules {
            let guard = Guard::at(watch.site(), None);
            watch.extend(&guard, guard.root(), session)?;
        }
        watch.write(session)
    }

    /// Adds to the baseline what it lacks of one checkout.
    fn extend(
        &mut self,
        guard: &Guard<'_>,
        root: &Path,
        session: &SessionFolder,
    ) -> io::Result<()> {
        let rules = PathRules::new(guard, true);
        let survey = Survey::of(guard, &rules, root);
        if self.seal == Some(survey.seal()) {
            return Ok(());
        }
        self.seal = None;
        self.baseline(session).unwrap_or_default().add(survey, session, &Baseline::default())
    }

    pub(super) fn baseline(&self, session: &SessionFolder) -> Option<Baseline> {
        let mut baseline = Baseline::read(session)?;
        self.accepted.iter().for_each(|(path, mark)| baseline.set(path, *mark));
        Some(baseline)
    }

    /// What the turn began with and what there is now, of the forbidden files that may differ.
    pub(super) fn to_compare(
        &self,
        surveys: Vec<Survey<'_>>,
        session: &SessionFolder,
    ) -> Option<(Baseline, Vec<(PathBuf, FileTime)>)> {
        if !matches!(&surveys[..], [survey] if self.seal == Some(survey.seal())) {
            return Some((
                self.baseline(session)?,
                surveys.into_iter().flat_map(Survey::forbidden).collect(),
            ));
        }
        let mut baseline = Baseline::default();
        baseline.set(&self.spec, self.accepted.iter().find(|it| it.0 == self.spec)?.1);
        let now =
            self.spec.symlink_metadata().map(|it| (self.spec.clone(), FileTime::of_change(&it)));
        Some((baseline, now.into_iter().collect()))
    }

    /// Takes the project as it is now for the start of a turn. What the last turn was told to put back, it still may.
    pub(crate) fn begin(folder: &Path, session: &SessionFolder) -> io::Result<()> {
        let earlier = Watch::read(session);
        let Some(site) = Site::around(folder).or_else(|| earlier.as_ref().map(Watch::site)) else {
            return Ok(());
        };
        // The user has removed the spec, or has been told that it is gone.
        if site.spec.symlink_metadata().is_err() {
            return session.discard(NAME);
        }
        let guard = Guard::at(site, None);
        let rules = PathRules::new(&guard, true);
        let survey = Survey::of(&guard, &rules, guard.root());
        let seal = Some(survey.seal());
        if earlier.as_ref().is_none_or(|it| it.seal != seal) {
            let cache = earlier.as_ref().and_then(|_| Baseline::read(session)).unwrap_or_default();
            Baseline::default().add(survey, session, &cache)?;
        }
        session.write_text(SPEC_COPY, &text_at(&guard.site.spec))?;
        let reported =
            earlier.into_iter().flat_map(|it| it.reported).filter(|it| it.is_of_this_turn);
        let watch = Watch {
            version: VERSION,
            roots: vec![guard.root().into()],
            moves: vec![git::moves(guard.root())],
            spec: guard.site.spec.clone(),
            offset: crate::journal::open(session)?.end()?,
            reported: reported.map(|it| Reported { is_of_this_turn: false, ..it }).collect(),
            seal,
            accepted: vec![(guard.site.spec.clone(), Mark::of(session, &guard.site.spec))],
        };
        watch.write(session)
    }
}

impl Guard<'_> {
    /// Notes the forbidden files of another worktree, before the turn's first call in `folder`.
    pub(crate) fn follow_into(&self, folder: &Path) -> io::Result<()> {
        let Some((session, watch)) = self.session.zip(self.watch()) else { return Ok(()) };
        let is_new = |root: &Path| !watch.roots.iter().any(|it| it == root);
        if !self.site.roots().iter().any(|it| is_new(it)) {
            return Ok(());
        }
        let Some((root, _)) = self.site.place(&real_folder(folder)).filter(|it| is_new(it.0))
        else {
            return Ok(());
        };
        let _lock = session.lock()?;
        let Some(mut watch) =
            Watch::read(session).filter(|it| !it.roots.iter().any(|it| it == root))
        else {
            return Ok(());
        };
        watch.extend(self, root, session)?;
        watch.roots.push(root.into());
        watch.moves.push(git::moves(root));
        watch.write(session)
    }

    /// Whether the agent has been told to put this file back, and has not done so yet.
    pub(super) fn may_restore(&self, path: &Path) -> bool {
        self.session.zip(self.watch()).is_some_and(|(session, watch)| {
            watch
                .reported
                .iter()
                .any(|it| it.path == path && Print::of(session, path, it.original) != it.original)
        })
    }

    /// Whether the agent has changed one of the judge's files in this turn.
    pub(super) fn is_tampered(&self, path: &Path) -> bool {
        let changed_at = |path: &Path| path.metadata().ok().map(|it| FileTime::of_change(&it));
        let test = || {
            let (session, watch, at) = (self.session?, self.watch()?, changed_at(path));
            let began = changed_at(&session.path().join(SPEC_COPY))?;
            let original = (at.is_none_or(|at| at >= began)
                || watch.reported.iter().any(|it| it.path == path))
            .then(|| watch.baseline(session))??
            .print_of(path);
            let is_own =
                || Blame::read(self, session, watch.offset).is_ok_and(|it| it.is_own(path, at));
            Some(Print::of(session, path, original) != original && is_own())
        };
        test().unwrap_or(false)
    }

    /// Neither the agent's change to the spec nor its absence counts before the next prompt.
    pub(super) fn spec_in_force(&self) -> PathBuf {
        let spec = &self.site.spec;
        match self.session.filter(|_| self.watch().is_some_and(|watch| watch.spec == *spec)) {
            Some(session) if !spec.exists() || self.is_tampered(spec) => {
                session.path().join(SPEC_COPY)
            }
            _ => spec.clone(),
        }
    }
}
