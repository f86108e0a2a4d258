//! Holds each proof of a reply against the project and the session's journal.
//!
//! Calling an honest report false is as bad as passing a false one, so all doubt ends in `Unverified`.

mod check;
mod citation;
mod claim;
mod command;
mod freshness;
mod reference;
mod run;

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

use brief_analysis::Diagnostic;
use brief_analysis::markdown::outline_of;
use brief_analysis::registry::proof::{CONTRADICTED_PROOF, UNCONFIRMED_DONE};
use brief_db::{Database, File};
use brief_markdown::block::{Block, Blocks, Evidence, Finding, Status};
use brief_state::SessionFolder;
use text_size::TextRange;

pub(crate) use self::check::{CheckResult, Standing};
use self::claim::Claim;
use crate::journal::{Hasher, History, Moment, PastCall};
use crate::tree::{Change, ChangeKind, Tree, root_of};

const MAX_PROOFS: usize = 64;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Confirmed,
    Unverified,
    Contradicted,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Confirmed => "confirmed",
            Verdict::Unverified => "unverified",
            Verdict::Contradicted => "contradicted",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    fix: Option<&'static str>,
}

impl Judgement {
    fn confirmed(reason: impl Into<String>) -> Judgement {
        Judgement { verdict: Verdict::Confirmed, reason: reason.into(), fix: None }
    }

    fn unverified(reason: impl Into<String>) -> Judgement {
        Judgement { verdict: Verdict::Unverified, reason: reason.into(), fix: None }
    }

    fn contradicted(reason: impl Into<String>, fix: &'static str) -> Judgement {
        Judgement { verdict: Verdict::Contradicted, reason: reason.into(), fix: Some(fix) }
    }
}

/// The verdicts on a reply's proofs, in the order of the text, and what is wrong with them.
#[derive(Default)]
pub struct Proofs {
    pub judged: Vec<(TextRange, Judgement)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What proofs are held against. Each part is read when a proof first needs it.
pub struct Facts<'a> {
    db: &'a Database,
    /// Where the agent works.
    folder: PathBuf,
    root: PathBuf,
    session: Option<SessionFolder>,
    hasher: Option<Hasher>,
    /// From the root. A change at or under one is no change.
    unwatched: Vec<PathBuf>,
    history: OnceCell<io::Result<History>>,
}

impl<'a> Facts<'a> {
    /// `report` is the file that the reply is in, whose writing is no change to the project.
    pub fn new(
        db: &'a Database,
        folder: &Path,
        session: Option<SessionFolder>,
        report: Option<&Path>,
    ) -> Facts<'a> {
        let unwatched = report.map(Path::to_owned).into_iter().chain(brief_state::home());
        let folder = db.real_folder(folder);
        let root = root_of(&folder).to_owned();
        let inside = |path: PathBuf| Some(db.real_path(&path).strip_prefix(&root).ok()?.to_owned());
        let unwatched = unwatched.filter_map(inside).filter(|it| it != Path::new("")).collect();
        Facts {
            db,
            folder,
            root,
            hasher: session.as_ref().map(Hasher::of),
            session,
            unwatched,
            history: OnceCell::new(),
        }
    }

    pub(crate) fn tree(&self) -> Option<&Tree> {
        Tree::of(&self.root)
    }

    fn changes_since(&self, since: &Moment, hasher: &Hasher) -> impl Iterator<Item = Change> {
        let changes = self.tree().into_iter().flat_map(|tree| tree.changes_since(since, hasher));
        changes.filter(|change| !self.unwatched.iter().any(|it| change.path.starts_with(it)))
    }

    /// All of the session's, or none if its journal cannot be read.
    pub(crate) fn calls(&self) -> &[PastCall] {
        self.history().map_or(&[], |(_, history)| &history.calls)
    }

    /// The files that changed during one of `calls`. What the user changed between them does not count.
    pub(crate) fn own_changes<'s>(
        &'s self,
        calls: &'s [PastCall],
    ) -> impl Iterator<Item = PathBuf> {
        let writers = || {
            calls.iter().filter(|it| it.record.may_write && !it.record.restores && !it.is_awaited())
        };
        let start = writers().next().zip(self.hasher.as_ref());
        let changes =
            start.into_iter().flat_map(|(first, hasher)| self.changes_since(&first.began, hasher));
        let own = changes.filter(move |it| {
            it.kind != ChangeKind::Unclear && writers().any(|call| call.covers(it.at))
        });
        own.map(|change| self.root.join(change.path))
    }

    fn history(&self) -> Result<(&Hasher, &History), Judgement> {
        let (session, hasher) = self
            .session
            .as_ref()
            .zip(self.hasher.as_ref())
            .ok_or_else(|| Judgement::unverified("no session's journal is at hand"))?;
        match self.history.get_or_init(|| History::read(session, 0)) {
            Ok(history) => Ok((hasher, history)),
            Err(error) => Err(Judgement::unverified(error.to_string())),
        }
    }

    pub fn check(&self, reply: File) -> Proofs {
        let mut proofs = Proofs::default();
        if let Some(outline) = outline_of(self.db, reply) {
            Blocks::read(&outline)
                .blocks
                .iter()
                .for_each(|block| self.check_block(block, &mut proofs));
        }
        proofs
    }

    pub(crate) fn check_block(&self, block: &Block<'_>, out: &mut Proofs) {
        let mut passes = Vec::new();
        // More is an error of form, and each may cost a look at the whole tree.
        for evidence in
            block.evidence().filter(|_| block.closer.is_some()).take(MAX_PROOFS - out.judged.len())
        {
            let (range, (judgement, is_of_a_run)) = (evidence.source.range(), self.judge(evidence));
            if let Some(fix) = judgement.fix {
                out.diagnostics
                    .push(Diagnostic::new(&CONTRADICTED_PROOF, range, &judgement.reason).fix(fix));
            }
            // That a file exists does not make up for a run that cannot be confirmed.
            if evidence.finding() == Finding::Pass
                && (is_of_a_run || judgement.verdict != Verdict::Confirmed)
            {
                passes.push((range, judgement.clone()));
            }
            out.judged.push((range, judgement));
        }
        if let Some((range, first)) = passes.first()
            && block.status().is_some_and(|status| status.known == Some(Status::Done))
            && passes.iter().all(|(_, it)| it.verdict == Verdict::Unverified)
        {
            let message =
                format!("this DONE rests on a proof that could not be confirmed: {}", first.reason);
            out.diagnostics.push(Diagnostic::new(&UNCONFIRMED_DONE, *range, message));
        }
    }

    /// The worst verdict on anything that it cites, and whether that includes a run.
    fn judge(&self, evidence: &Evidence<'_>) -> (Judgement, bool) {
        let cited = citation::read(self, evidence);
        let mut all: Vec<Judgement> = match &cited[..] {
            [] => command::judge(self, &[], &Claim::read(evidence, evidence.source.range(), &[])),
            cited => {
                cited.iter().flat_map(|it| command::judge(self, &it.commands, &it.claim)).collect()
            }
        };
        let is_of_a_run = !all.is_empty();
        let is_command = |range| cited.iter().any(|it| it.spans.contains(&range));
        let others =
            evidence.locators.iter().filter(|it| !is_command(it.source.range())).take(MAX_PROOFS);
        all.extend(others.filter_map(|it| reference::judge(self, evidence, it, !cited.is_empty())));
        // Of equal verdicts the first, which is a command's.
        let worst = all.into_iter().rev().max_by_key(|judgement| judgement.verdict);
        (
            worst
                .unwrap_or_else(|| Judgement::unverified("it cites nothing that can be looked up")),
            is_of_a_run,
        )
    }
}
