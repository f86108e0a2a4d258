//! `brief verify`.

use std::io::{self, Write};

use brief_analysis::count;
use brief_analysis::registry::types::STALE_LOCK;
use brief_analysis::runtime::valid_lock;
use brief_db::{Content, Database, Lock};
use brief_gateway::verify::{Check, Verdict};

use super::contract::Contract;
use crate::cli::Verify;
use crate::render::{Findings, note, print, terminal};

pub(super) fn verify(db: &Database, arguments: &Verify) -> io::Result<bool> {
    let mut is_well = true;
    for contract in Contract::all(db, &arguments.paths.paths)? {
        let (is_sealed, summary) = verify_contract(&contract, arguments)?;
        print(|out| out.write_all(summary.as_bytes()))?;
        is_well &= is_sealed;
    }
    Ok(is_well)
}

/// Returns whether all is well, and what to say.
fn verify_contract(contract: &Contract<'_>, arguments: &Verify) -> io::Result<(bool, String)> {
    let &Contract { db, file, ref path } = contract;
    let path = path.display();
    let failure =
        |errors: usize| Ok((false, format!("{path} failed: {}.\n", count(errors, "error"))));
    let findings = contract.findings(&[&STALE_LOCK]);
    terminal::print_diagnostics(db, &findings)?;
    if let (errors @ 1.., _) = Findings::count(&findings) {
        return failure(errors);
    }
    if contract.task_names().is_empty() {
        return Ok((true, format!("{path} has no task, so there is nothing to seal.\n")));
    }
    note(&format!("Verifying {path}"));
    let show = |check: &Check| {
        note(&format!(
            "  {}  {}",
            if check.problems.is_empty() { "ok  " } else { "FAIL" },
            check.subject
        ))
    };
    let Verdict { mut problems, lock, drifts, exposed } =
        brief_mcp::run(brief_gateway::verify::verify(db, file, arguments.verbose, show))?;
    for (diagnostic, diff) in drifts {
        note(&format!("\nSince the last lock, {}:\n{diff}", diagnostic.message));
        problems.extend(arguments.check.then_some(diagnostic));
    }
    if arguments.check && problems.is_empty() {
        problems.extend(staleness(contract, &lock).map(|problem| contract.about_lock(problem)));
    }
    if let errors @ 1.. = problems.len() {
        return contract.report(problems).and_then(|()| failure(errors));
    }
    if arguments.check {
        return Ok((true, format!("The lock of {path} holds.\n")));
    }
    let (place, text) = (Lock::file(db, file), lock.to_toml());
    if !matches!(place.content(db), Content::Text(old) if old.replace("\r\n", "\n") == text) {
        super::output::write(db, place, &text)?;
    }
    let mut summary = format!("Sealed {path} in {path}.lock.\n");
    for (task, tools) in exposed {
        summary += &format!(
            "{task} exposes {}{}\n",
            count(tools.len(), "tool"),
            if tools.is_empty() { "." } else { ":" }
        );
        for (function, name) in tools {
            let is_own_name = function.split_once('.').is_some_and(|(_, own)| own == name);
            summary += &if is_own_name {
                format!("  {function}\n")
            } else {
                format!("  {function}, as {name}\n")
            };
        }
    }
    Ok((true, summary))
}

/// Why the lock on disk is not the one that would be written now.
fn staleness(contract: &Contract<'_>, fresh: &Lock) -> Option<String> {
    match valid_lock(contract.db, contract.file) {
        None => Some("the contract has no lock".into()),
        Some(Err(problem)) => Some(problem),
        Some(Ok(old)) => ((&old.verified, &old.capabilities)
            != (&fresh.verified, &fresh.capabilities))
            .then(|| "the lock does not list just what was verified now".into()),
    }
}
