//! Maintenance leases: the user's leave for one call to write a few forbidden files.

use std::io;
use std::path::{Path, PathBuf};

use brief_analysis::Diagnostic;
use brief_analysis::markdown::refusal_to_lease;
use brief_analysis::registry::request::FORBIDDEN_LEASE;
use brief_db::real_folder;
use brief_markdown::Slice;
use brief_shell::{Reach, Write};
use brief_state::SessionFolder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Steward;
use super::record::Lease;
use crate::event::Call;
use crate::guard::Watch;

/// In the session's folder, while the call that spent a lease runs.
const IN_USE: &str = "lease.json";

#[derive(Serialize, Deserialize)]
struct InUse {
    call: u64,
    files: Vec<PathBuf>,
}

/// Where a file that the agent names leads, if it can be leased.
pub(super) fn resolve(root: &Path, file: Slice<'_>) -> Result<PathBuf, Box<Diagnostic>> {
    let in_home =
        file.text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = real_folder(&in_home.unwrap_or_else(|| root.join(file.text)));
    let refuse = |what| {
        Diagnostic::new(
            &FORBIDDEN_LEASE,
            file.range(),
            format!("`{}` {what}", brief_analysis::clip(file.text)),
        )
    };
    let refusal = if brief_state::home().is_ok_and(|home| path.starts_with(real_folder(&home))) {
        Some(refuse("is part of brief's state"))
    } else if path.is_dir() {
        Some(refuse("is a folder").fix("name each file"))
    } else {
        refusal_to_lease(file, &path)
    };
    refusal.map_or(Ok(path), |it| Err(it.into()))
}

fn covers(files: &[PathBuf], writes: &[Write]) -> bool {
    let is_leased = |write: &Write| {
        let path = real_folder(&write.path);
        files
            .iter()
            .any(|file| *file == path || (write.reach == Reach::Folder && file.starts_with(&path)))
    };
    writes.iter().all(is_leased) && writes.iter().any(|it| it.reach != Reach::Folder)
}

/// Whether a lease covers all that a call writes. If so, no other call can use it.
pub(crate) fn spend(
    steward: &Steward,
    session: &SessionFolder,
    call: &Call,
    writes: &[Write],
    now: Timestamp,
) -> io::Result<bool> {
    let fits =
        |it: &Lease| it.session == session.name() && it.ends > now && covers(&it.files, writes);
    let _lock = session.lock()?;
    // A second registration delivers the same call again, and Codex a patch within its shell call.
    if session
        .read::<InUse>(IN_USE)
        .is_some_and(|it| call.belongs_to(it.call) && covers(&it.files, writes))
    {
        return Ok(true);
    }
    Ok(steward.record()?.leases.iter().any(fits)
        && steward.at_desk(now, |desk| {
            let Some(lease) = desk.record.leases.extract_if(.., |it| fits(it)).next() else {
                return Ok(false);
            };
            session.write(IN_USE, &InUse { call: call.id, files: lease.files }).map(|()| true)
        })?)
}

/// Once the call has ended, or with `None` the turn, what it wrote is no breach.
pub(crate) fn settle(session: &SessionFolder, call: Option<&Call>) -> io::Result<()> {
    match session
        .read::<InUse>(IN_USE)
        .filter(|it| call.is_none_or(|call| call.belongs_to(it.call)))
    {
        Some(used) => {
            // A call that was never heard to end may have been refused, and a later one have written the files.
            call.map_or(Ok(()), |_| Watch::accept(session, &used.files, false))?;
            session.discard(IN_USE)
        }
        None => Ok(()),
    }
}
