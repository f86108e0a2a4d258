//! `brief test`.

use std::cell::RefCell;
use std::io::{self, Write};

use brief_analysis::count;
use brief_analysis::registry::types::{UNTESTED_BOUND, UNTESTED_VALUE};
use brief_analysis::runtime::Gate;
use brief_db::Database;
use brief_gateway::interpreter::{Program, tests_of};
use brief_gateway::{Enforcer, Recording, Run, Scrutiny, Servers};

use super::contract::{Contract, Sealing};
use crate::cli::Test;
use crate::render::{note, print};

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    /// Contracts whose tests could not be run.
    unrun: usize,
}

pub(super) fn test(db: &Database, arguments: &Test) -> io::Result<bool> {
    let (mut tally, run) = (Tally::default(), brief_state::new_id());
    for contract in Contract::all(db, &arguments.paths.paths)? {
        if let Err(error) = brief_mcp::run(test_contract(&contract, arguments, &run, &mut tally))? {
            note(&format!("error: {error}"));
            tally.unrun += 1;
        }
    }
    let Tally { passed, failed, unrun } = tally;
    let unrun_text = if unrun == 0 {
        String::new()
    } else {
        format!("; {} could not be tested", count(unrun, "contract"))
    };
    print(|out| match passed + failed {
        0 => writeln!(out, "Ran no tests{unrun_text}."),
        all => writeln!(
            out,
            "Ran {}: {passed} passed, {failed} failed{unrun_text}.",
            count(all, "test")
        ),
    })?;
    // A filter that matches nothing is a slip, and must not pass for success.
    Ok(failed + unrun == 0 && (passed > 0 || arguments.filter.is_none()))
}

async fn test_contract(
    contract: &Contract<'_>,
    arguments: &Test,
    run: &str,
    tally: &mut Tally,
) -> io::Result<()> {
    let &Contract { db, file, .. } = contract;
    contract.require_sound(&[&UNTESTED_BOUND, &UNTESTED_VALUE])?;
    let mut tests = tests_of(db, file);
    tests.retain(|test| arguments.filter.as_ref().is_none_or(|text| test.title.contains(text)));
    if tests.is_empty() {
        return Ok(());
    }
    let lock = contract.lock(match (arguments.draft, arguments.live) {
        (true, _) => Sealing::Ignored,
        (false, true) => Sealing::Heeded,
        (false, false) => Sealing::Optional,
    })?;
    let mut gates = contract.gates();
    if gates.is_empty() {
        gates.push(Gate::of_imports(db, file));
    }
    // Each task has servers of its own, which get only what it needs. Mocks start none.
    let servers_of =
        |task: &str| Servers::new(db, file.folder(db), &gates, |gate| gate.task == task);
    let unused = servers_of("");
    let is_live = |gate: &Gate| arguments.live && tests.iter().any(|test| test.may_use(&gate.task));
    let servers: Vec<_> =
        gates.iter().map(|gate| is_live(gate).then(|| servers_of(&gate.task))).collect();
    let mut enforcers = Vec::new();
    for (gate, own) in gates.into_iter().zip(servers) {
        let servers = own.clone().unwrap_or_else(|| unused.clone());
        let mut enforcer = Enforcer::new(gate, servers, lock, Run::Own(run.into()));
        if own.is_some() {
            contract.require_needs(&enforcer, Scrutiny::Full).await?;
            enforcer.record(db, file, "test", &Recording::default())?;
        }
        enforcers.push(enforcer);
    }
    let calls = RefCell::new(String::new());
    let show = |line: &str| *calls.borrow_mut() += &format!("        {line}\n");
    let program = Program::new(db, file, &enforcers);
    let mut report = format!("{}\n", contract.path.display());
    for test in tests {
        // To show calls takes longer than to mock them, and a mocked test can be run again.
        let is_shown =
            arguments.verbose || arguments.live || test.run(&program, false, None).await.is_err();
        let outcome =
            if is_shown { test.run(&program, arguments.live, Some(&show)).await } else { Ok(()) };
        let calls = Some(calls.take())
            .filter(|_| arguments.verbose || outcome.is_err())
            .unwrap_or_default();
        let verdict = if outcome.is_ok() { "ok  " } else { "FAIL" };
        report += &format!("  {verdict}  {}\n{calls}", test.title.replace(char::is_control, " "));
        if is_shown {
            print(|out| out.write_all(std::mem::take(&mut report).as_bytes()))?;
        }
        match outcome {
            Ok(()) => tally.passed += 1,
            Err(diagnostic) => {
                tally.failed += 1;
                contract.report(vec![*diagnostic])?;
            }
        }
    }
    print(|out| out.write_all(report.as_bytes()))
}
