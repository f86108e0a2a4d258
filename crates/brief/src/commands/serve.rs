//! `brief serve` and `brief connect`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use brief_db::Database;
use brief_gateway::{Scrutiny, hosts};
use clap::ValueEnum;

use super::contract::{Contract, Sealing};
use crate::cli::{Connect, Host, Serve, TaskChoice};
use crate::render::{note, print};

fn sealing(choice: &TaskChoice) -> Sealing {
    if choice.draft { Sealing::Ignored } else { Sealing::Required }
}

pub(super) fn serve(db: &Database, Serve { choice, new_run, record }: &Serve) -> io::Result<bool> {
    let contract = Contract::one(db, choice.file.as_deref(), choice.task.as_deref())?;
    let mut enforcer = contract.sharing_enforcer(choice.task.as_deref(), sealing(choice))?;
    enforcer.servers.shows_logs.set(true);
    let served = brief_mcp::run(async {
        contract
            .require_needs(&enforcer, if choice.draft { Scrutiny::Draft } else { Scrutiny::Sealed })
            .await?;
        if *new_run {
            contract.shared_run(&enforcer.gate.task)?.reset()?;
        }
        enforcer.record(db, contract.file, "serve", &record.recording())?;
        if io::stdin().is_terminal() {
            note(
                "Waiting for an MCP client on standard input. `brief connect` prints a host's configuration.",
            );
        }
        brief_gateway::serve(db, contract.file, enforcer).await;
        Ok(true)
    });
    match served {
        // That is how many hosts end a server.
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(true),
        served => served?,
    }
}

pub(super) fn connect(
    db: &Database,
    Connect { choice, host, new_run }: &Connect,
) -> io::Result<bool> {
    let contract = Contract::one(db, choice.file.as_deref(), choice.task.as_deref())?;
    let (gate, servers) = contract.gate(choice.task.as_deref())?;
    contract.lock(sealing(choice))?;
    let text = |path: &Path| {
        path.to_str().map(String::from).ok_or_else(|| io::Error::other("a path is not Unicode"))
    };
    // A host may start in any folder, and with another PATH.
    let mut words =
        vec![text(&std::env::current_exe()?)?, "serve".into(), text(contract.file.path(db))?];
    words.extend(["--task".into(), gate.task.to_string()]);
    words.extend(choice.draft.then(|| "--draft".into()));
    words.extend(new_run.then(|| "--new-run".into()));
    print(|out| {
        for (index, each) in
            host.as_ref().map_or(Host::value_variants(), std::slice::from_ref).iter().enumerate()
        {
            let each = match each {
                Host::Claude => hosts::Host::Claude,
                Host::Codex => hosts::Host::Codex,
                Host::Copilot => hosts::Host::Copilot,
                Host::Vscode => hosts::Host::VsCode,
            };
            let (name, file) = each.place();
            let heading = format!("For {name}, add this to {file}:");
            match host {
                Some(_) => note(&heading),
                None => writeln!(out, "{}{heading}\n", if index == 0 { "" } else { "\n" })?,
            }
            out.write_all(hosts::configuration(each, &gate, &servers, &words).as_bytes())?;
        }
        Ok(())
    })?;
    Ok(true)
}
