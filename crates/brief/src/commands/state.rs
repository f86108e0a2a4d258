//! `brief state`.

use std::io::{self, Write};
use std::path::Path;

use brief_analysis::{clip, count};
use brief_db::{Configuration, Database, Db};
use brief_state::{Host, SessionFolder};

use super::contract::Contract;
use crate::cli::State;
use crate::render::{json, note, print};

pub(super) fn state(db: &Database, command: State) -> io::Result<bool> {
    match command {
        State::List { json } => list(json),
        State::Prune { older_than, logs, dry_run } => prune(db, older_than, logs, dry_run),
        State::Reset { run: Some(run), task, .. } => reset_run(db, &run, task.as_deref()),
        State::Reset { session, runtime, .. } => forget(&session.unwrap_or_default(), runtime),
    }
}

pub(super) fn no_session(id: &str) -> io::Error {
    io::Error::other(format!("there is no session `{}`; `brief state list` shows them", clip(id)))
}

fn list(as_json: bool) -> io::Result<bool> {
    let read = |folder: &SessionFolder| {
        folder.state().inspect_err(|it| note(&format!("warning: {it}"))).ok()?
    };
    let sessions = SessionFolder::all(&brief_state::home()?);
    let mut states: Vec<_> = sessions.iter().filter_map(read).collect();
    states.iter_mut().for_each(|state| state.recent_events.clear());
    if as_json {
        return json::print_json(&states).map(|()| true);
    }
    print(|out| {
        if states.is_empty() {
            return writeln!(out, "There are no sessions.");
        }
        let width =
            states.iter().map(|it| clip(&it.session_id).chars().count()).fold(7, usize::max);
        writeln!(out, "Last event (UTC)  Host     {:width$}  Turns  Tools  Project", "Session")?;
        states.iter().try_for_each(|it| {
            let (time, totals) = (it.updated_at.strftime("%Y-%m-%d %H:%M"), it.totals);
            let (host, id, project) = (it.runtime.name(), clip(&it.session_id), &it.project);
            writeln!(
                out,
                "{time}  {host:7}  {id:width$}  {:5}  {:5}  {project}",
                totals.turn_count, totals.tool_count
            )
        })
    })?;
    Ok(true)
}

fn prune(db: &Database, days: Option<u32>, with_logs: bool, is_dry: bool) -> io::Result<bool> {
    let (home, user_file) = (brief_state::home()?, brief_state::user_settings_file()?);
    let kept = Configuration::read(db, Some(&user_file), Some(db.working_folder()))
        .settings
        .state
        .retention_days;
    let Some(days) = days.or(Some(kept).filter(|&days| days > 0)) else {
        return print(|out| writeln!(out, "`retention_days` is 0, so everything is kept."))
            .map(|()| true);
    };
    let sessions = brief_state::sessions_older_than(&home, days);
    let logs = if with_logs { brief_state::logs_older_than(&home, days) } else { Vec::new() };
    if !is_dry {
        sessions.iter().try_for_each(|session| session.remove().map(drop))?;
        logs.iter().try_for_each(std::fs::remove_file)?;
    }
    print(|out| {
        let mut paths = sessions.iter().map(SessionFolder::path).chain(logs.iter().map(Path::new));
        paths.try_for_each(|path| writeln!(out, "{}", path.display()))?;
        let verb = if is_dry { "Would remove" } else { "Removed" };
        let logs =
            if with_logs { format!(" and {}", count(logs.len(), "log")) } else { String::new() };
        writeln!(
            out,
            "{verb} {}{logs} older than {}.",
            count(sessions.len(), "session"),
            count(days as usize, "day")
        )
    })?;
    Ok(true)
}

fn reset_run(db: &Database, path: &Path, task: Option<&str>) -> io::Result<bool> {
    let contract = Contract::one(db, Some(path), task)?;
    contract.require_sound(&[])?;
    let tasks = if task.is_some() { vec![contract.task(task)?] } else { contract.task_names() };
    let mut has_reset = false;
    for task in tasks {
        if contract.shared_run(task)?.reset()? {
            has_reset = true;
            print(|out| writeln!(out, "Started a new run of {task}."))?;
        }
    }
    if has_reset {
        Ok(true)
    } else {
        Err(io::Error::other(format!("`{}` has had no run to reset", path.display())))
    }
}

fn forget(id: &str, host: Option<Host>) -> io::Result<bool> {
    let mut has_found = false;
    for host in Host::ALL.into_iter().filter(|&it| host.is_none_or(|host| host == it)) {
        if SessionFolder::of(&brief_state::home()?, host, id).remove()? {
            has_found = true;
            print(|out| writeln!(out, "Forgot {} session {}.", host.name(), clip(id)))?;
        }
    }
    if has_found { Ok(true) } else { Err(no_session(id)) }
}
