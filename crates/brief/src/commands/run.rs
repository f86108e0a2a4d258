//! `brief run`.

use std::io::{self, Write};

use brief_analysis::count;
use brief_db::Database;
use brief_gateway::interpreter::{self, missing_inputs, read_inputs};
use brief_gateway::{Enforcer, Scrutiny};
use brief_policy::Value;

use super::contract::{Contract, Sealing};
use super::usage;
use crate::cli::Run;
use crate::render::json::print_json;
use crate::render::{note, print};

pub(super) fn run(db: &Database, Run { choice, input, verbose, record }: &Run) -> io::Result<bool> {
    let contract = Contract::one(db, choice.file.as_deref(), choice.task.as_deref())?;
    let (gate, servers) = contract.gate(choice.task.as_deref())?;
    let lock = contract.lock(if choice.draft { Sealing::Ignored } else { Sealing::Heeded })?;
    if gate.policy.performed.is_none() {
        return Err(io::Error::other(format!(
            "`{}` has no steps to run; `brief serve` gives it to an agent",
            gate.task
        )));
    }
    let inputs = read_inputs(db, contract.file, &gate, input).map_err(usage)?;
    let missing = missing_inputs(db, contract.file, &gate, &inputs);
    if !missing.is_empty() {
        return contract.report(missing).map(|()| false);
    }
    servers.shows_logs.set(*verbose);
    let mut enforcer =
        Enforcer::new(gate, servers, lock, brief_gateway::Run::Own(brief_state::new_id()));
    let outcome = brief_mcp::run(async {
        contract.require_needs(&enforcer, Scrutiny::Full).await?;
        enforcer.record(db, contract.file, "run", &record.recording())?;
        io::Result::Ok(interpreter::run(db, contract.file, &enforcer, inputs, &note).await)
    })??;
    let completion = match outcome {
        Ok(completion) => completion,
        Err(diagnostic) => return contract.report(vec![*diagnostic]).map(|()| false),
    };
    let ignored = match completion.ignored_failures {
        0 => String::new(),
        failures => format!(", and ignored {}", count(failures, "failure")),
    };
    note(&format!("{} made {}{ignored}.", enforcer.gate.task, count(completion.calls, "call")));
    match &completion.output {
        None => {}
        Some(Value::Text(text)) => {
            print(|out| writeln!(out, "{}", text.strip_suffix('\n').unwrap_or(text)))?
        }
        Some(value) => print_json(value)?,
    }
    Ok(true)
}
