//! `brief policy-check` and `brief policy-suggest`.

use std::io::{self, Write};

use brief_analysis::Edit;
use brief_db::Database;
use brief_policy::Value;
use serde_json::json;

use super::contract::{Contract, Sealing};
use super::usage;
use crate::cli::{PolicyCheck, PolicySuggest};
use crate::render::json::print_json;
use crate::render::{note, print};

pub(super) fn check(
    db: &Database,
    PolicyCheck { choice, tool, args, json }: &PolicyCheck,
) -> io::Result<bool> {
    let (skill, function) =
        tool.split_once('.').ok_or_else(|| usage("`--tool` takes `Skill.function`"))?;
    let given: Value<'_> = serde_json::from_str(args)
        .map_err(|error| usage(format!("`--args` cannot be read: {error}")))?;
    let contract = Contract::one(db, choice.file.as_deref(), choice.task.as_deref())?;
    let enforcer = contract.sharing_enforcer(choice.task.as_deref(), Sealing::Optional)?;
    let verdict = brief_mcp::run(enforcer.foresee(skill, function, &given))?;
    let (is_permitted, basis) = match &verdict {
        Ok(basis) => (true, basis),
        Err(refused) => (false, &**refused),
    };
    let is_sealed = contract.lock(Sealing::Optional)?.is_some();
    if *json {
        let report = json!({
            "file": contract.path.display().to_string(),
            "line": basis.range.map(|range| enforcer.gate.line_of(range)),
            "permitted": is_permitted,
            "reason": basis.to_string(),
            "rule": basis.rule,
            "sealed": is_sealed,
            "task": enforcer.gate.task.as_str(),
            "tool": tool,
        });
        print_json(&report)?;
    } else {
        print(|out| {
            writeln!(out, "{} {tool}: {basis}", if is_permitted { "PERMITTED" } else { "BLOCKED" })
        })?;
        if is_permitted && !is_sealed {
            note("The contract has no valid lock, so the server's own schema was not applied.");
        }
    }
    Ok(is_permitted)
}

pub(super) fn suggest(
    db: &Database,
    PolicySuggest { choice, apply }: &PolicySuggest,
) -> io::Result<bool> {
    let contract = Contract::one(db, choice.file.as_deref(), choice.task.as_deref())?;
    let ((gate, servers), file) = (contract.gate(choice.task.as_deref())?, contract.file);
    let suggestion =
        brief_mcp::run(brief_gateway::suggest::allow_block(db, file, &gate, &servers))?;
    let (block, edit) = suggestion.map_err(io::Error::other)?;
    print(|out| out.write_all(block.as_bytes()))?;
    if *apply {
        let path = contract.path.display();
        super::output::write(db, file, &Edit::apply(&[edit], file.text(db)))?;
        note(&format!("Added it to {path}. `brief check` says which arguments it leaves free."));
    }
    Ok(true)
}
