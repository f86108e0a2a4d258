//! `brief guard explain`.

use std::io::{self, Write};

use brief_db::{Database, Db};
use brief_hooks::guard::{Guard, Reading, SPEC_PATH};
use brief_shell::Reach;
use serde_json::json;

use crate::render::{json, print, shorten};

pub(super) fn explain(db: &Database, command: &str, as_json: bool) -> io::Result<bool> {
    let text = if command == "-" { io::read_to_string(io::stdin())? } else { command.into() };
    let script = brief_hooks::read_script(&text, db.working_folder());
    let reading = Reading::of(&script);
    let guards = Guard::all(db.working_folder(), &reading, None);
    let denial = guards.iter().find_map(|guard| guard.judge_script(&script, &reading).err());

    let commands = script.commands.iter().filter(|it| !it.words.is_empty());
    let commands: Vec<Vec<&str>> =
        commands.map(|it| it.words.iter().map(|word| word.text.as_str()).collect()).collect();
    let writes = reading
        .writes
        .iter()
        .map(|write| (shorten(db, &write.path).display().to_string(), reach(write.reach)));
    let operations =
        reading.operations.iter().map(|it| (&it.spelling, it.act.phrase(), it.repository()));
    if as_json {
        let remote = operations.map(
            |(by, does, repository)| json!({ "by": by, "does": does, "repository": repository }),
        );
        json::print_json(&json!({
            "commands": commands,
            "line": denial.as_ref().and_then(|it| it.line),
            "partial": script.is_partial,
            "reason": denial.as_ref().map(ToString::to_string),
            "remote": remote.collect::<Vec<_>>(),
            "rule": denial.as_ref().map(|it| it.rule),
            "supervised": !guards.is_empty(),
            "verdict": if denial.is_some() { "deny" } else { "allow" },
            "writes": writes.map(|(path, reach)| json!({ "path": path, "reach": reach.0 })).collect::<Vec<_>>(),
        }))?;
        return Ok(denial.is_none());
    }
    let quote = |word: &&str| {
        if word.contains(char::is_whitespace) { format!("{word:?}") } else { word.to_string() }
    };
    let mut lines: Vec<String> = commands
        .iter()
        .map(|words| format!("runs    {}", words.iter().map(quote).collect::<Vec<_>>().join(" ")))
        .collect();
    lines.extend(script.is_partial.then(|| "runs    more that could not be read".into()));
    lines.extend(writes.map(|(path, reach)| format!("writes  {path}{}", reach.1)));
    lines.extend(operations.map(|(_, does, repository)| {
        format!("remote  {does}{}", repository.map(|it| format!(" in {it}")).unwrap_or_default())
    }));
    lines.push(match (&denial, guards.first()) {
        (Some(denial), _) => format!("DENIED  {denial}"),
        (None, Some(_)) => "ALLOWED".into(),
        (None, None) => format!("ALLOWED, since there is no {SPEC_PATH} at or above this folder"),
    });
    print(|out| {
        lines.iter().try_for_each(|line| writeln!(out, "{}", line.replace(char::is_control, " ")))
    })?;
    Ok(denial.is_none())
}

/// Its name, and how it is said after a path.
fn reach(reach: Reach) -> (&'static str, &'static str) {
    match reach {
        Reach::Contents => ("contents", ""),
        Reach::Name => ("name", ""),
        Reach::Folder => ("folder", " (a new folder)"),
        Reach::All => ("all", " (and all in it)"),
        Reach::Within => ("within", " (something in it)"),
    }
}
