//! The spec's only writer. Each change is made under the project's lock, to the text that it was meant for.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brief_analysis::secrets::redact;
use brief_db::{Content, digest, read_file, write_file};
use brief_state::{FileTime, Files, ProjectState};
use jiff::Timestamp;

use super::record::{Happening, Kind, LEASE_TIME, Lease, Record, Request, Subject, Written};
use crate::guard::{Site, text_at};

const VERSION: u32 = 1;
const RECORD: &str = "supervision.json";
const HISTORY: &str = "history.jsonl";
/// Those of sessions that were closed would otherwise pile up.
const MAX_REQUESTS: usize = 16;

pub struct Steward {
    /// Of the checkout, where checks run.
    pub root: PathBuf,
    pub spec: PathBuf,
    state: Files,
}

/// The record, while no other process can change it.
pub(super) struct Desk<'a> {
    steward: &'a Steward,
    pub(super) record: Record,
    now: Timestamp,
}

impl Steward {
    /// That of the nearest spec at or above `folder`.
    pub fn around(folder: &Path) -> io::Result<Option<Steward>> {
        Site::around(folder).map(|site| Steward::of(&site)).transpose()
    }

    pub(crate) fn of(site: &Site) -> io::Result<Steward> {
        // Worktrees that share a spec share its record.
        let state = ProjectState::of(site.spec.ancestors().nth(2).unwrap_or(&site.root))?.files();
        Ok(Steward { root: site.root.clone(), spec: site.spec.clone(), state })
    }

    pub fn record(&self) -> io::Result<Record> {
        self.state.read(RECORD, VERSION)
    }

    /// The oldest first.
    pub fn history(&self) -> io::Result<Vec<Happening>> {
        self.state.lines(HISTORY)
    }

    pub(super) fn at_desk<T>(
        &self,
        now: Timestamp,
        work: impl FnOnce(&mut Desk<'_>) -> io::Result<T>,
    ) -> io::Result<T> {
        let _lock = self.state.lock()?;
        let mut desk = Desk { steward: self, record: self.record()?, now };
        let result = work(&mut desk)?;
        desk.save().map(|()| result)
    }

    /// Carries out a request, and tells whether it could: one that has lapsed is dropped instead.
    pub fn approve(&self, id: &str, now: Timestamp) -> io::Result<bool> {
        self.at_desk(now, |desk| {
            let (request, old) = (desk.find(id)?, text_at(&self.spec));
            if request.has_lapsed(&old, now) {
                return desk.close(&request, Kind::Dropped).map(|()| false);
            }
            match request.subject.clone() {
                Subject::Change { text, accepts, .. } => {
                    desk.record.ticks.extend(accepts);
                    desk.write(&self.spec, &Content::Text(old), &text)?;
                }
                Subject::Lease(files) => {
                    desk.record.leases.retain(|it| it.ends > now && it.session != request.session);
                    desk.record.leases.push(Lease {
                        session: request.session.clone(),
                        files,
                        ends: now + LEASE_TIME,
                    });
                }
            }
            desk.close(&request, Kind::Approved).map(|()| true)
        })
    }

    pub fn reject(&self, id: &str, now: Timestamp) -> io::Result<()> {
        self.at_desk(now, |desk| desk.close(&desk.find(id)?, Kind::Rejected))
    }

    /// Notes that the user has agreed to run these.
    pub fn confirm(&self, commands: &[&str]) -> io::Result<()> {
        self.at_desk(Timestamp::now(), |desk| {
            desk.record.unconfirmed_commands.retain(|it| !commands.contains(&it.as_str()));
            Ok(())
        })
    }

    /// Whether a file's last change, made `at` that time, was the Steward's.
    pub(crate) fn has_written(&self, path: &Path, at: FileTime) -> bool {
        let is_it = |written: &Written| {
            (at.seconds() - written.at.as_second()).abs() <= 5
                && written.digest == digest(&**text_at(path))
        };
        path.parent() == self.spec.parent()
            && self.record().is_ok_and(|it| it.written.get(&name_of(path)).is_some_and(is_it))
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub(super) fn diff(old: &str, new: &str) -> String {
    brief_fmt::diff(&redact(old), new)
}

impl Record {
    /// Keeps other windows' requests good across a tick from `old` to `new`, if their diffs stay the same.
    pub(super) fn carry_over(&mut self, old: &str, new: &str, mark: impl Fn(&str) -> String) {
        let changed = |diff: &str| {
            diff.lines().filter(|it| it.starts_with(['+', '-'])).collect::<Vec<_>>().join("\n")
        };
        for request in &mut self.requests {
            let Subject::Change { base, text, diff: shown, .. } = &mut request.subject else {
                continue;
            };
            let marked = mark(text);
            let carried = diff(new, &marked);
            if *base == digest(old) && changed(&carried) == changed(shown) {
                (*base, *text, *shown) = (digest(new), marked, carried);
            }
        }
    }
}

impl Desk<'_> {
    fn save(&self) -> io::Result<()> {
        self.steward.state.write(RECORD, VERSION, &self.record)
    }

    fn find(&self, id: &str) -> io::Result<Request> {
        let found = self.record.requests.iter().find(|it| it.id == id).cloned();
        found.ok_or_else(|| io::Error::other(format!("no request `{id}` is waiting")))
    }

    pub(super) fn log(&self, kind: Kind, summary: &str, diff: &str) -> io::Result<()> {
        self.append(kind, summary.into(), diff, "")
    }

    fn log_request(&self, kind: Kind, request: &Request) -> io::Result<()> {
        let diff =
            if matches!(kind, Kind::Proposed | Kind::Approved) { request.diff() } else { "" };
        let summary = request.translation.clone().unwrap_or_else(|| request.summary());
        self.append(kind, summary, diff, &request.id)
    }

    fn append(&self, kind: Kind, summary: String, diff: &str, request: &str) -> io::Result<()> {
        let happening =
            Happening { at: self.now, kind, summary, diff: diff.into(), request: request.into() };
        self.steward.state.append(HISTORY, &happening)
    }

    /// It takes the place of its session's last.
    pub(super) fn file(&mut self, request: Request) -> io::Result<()> {
        let oldest =
            self.record.requests.first().filter(|_| self.record.requests.len() >= MAX_REQUESTS);
        if let Some(earlier) = self.record.request_of(&request.session).or(oldest).cloned() {
            self.close(&earlier, Kind::Dropped)?;
        }
        self.log_request(Kind::Proposed, &request)?;
        self.record.requests.push(request);
        Ok(())
    }

    pub(super) fn close(&mut self, request: &Request, kind: Kind) -> io::Result<()> {
        self.record.requests.retain(|it| it.id != request.id);
        self.log_request(kind, request)
    }

    /// The record is saved first: whenever this is killed, it knows the grounds for what the file says.
    pub(super) fn write(&mut self, path: &Path, old: &Content, new: &str) -> io::Result<()> {
        self.record
            .written
            .insert(name_of(path), Written { digest: digest(new), at: Timestamp::now() });
        self.save()?;
        write_file(path, old, new).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
        })
    }

    /// Of a file beside the spec; empty if there is none.
    pub(super) fn text_of(&self, name: &str) -> io::Result<Arc<String>> {
        let path = self.steward.spec.with_file_name(name);
        // A cloned repository's link must not lead a hook to write elsewhere.
        match read_file(&path) {
            Content::Text(text) if !path.is_symlink() => Ok(text),
            Content::Missing if !path.is_symlink() => Ok(Arc::default()),
            _ => Err(io::Error::other(format!(
                "cannot write `{}`: it is a link, or not text",
                path.display()
            ))),
        }
    }

    pub(super) fn write_beside(
        &mut self,
        name: &str,
        old: Arc<String>,
        new: &str,
    ) -> io::Result<()> {
        let path = self.steward.spec.with_file_name(name);
        self.write(&path, &if path.exists() { Content::Text(old) } else { Content::Missing }, new)
    }
}
