//! Before a tool call: the guard decides, and the journal notes a call that may go on.

use std::io;

use brief_db::real_folder;
use brief_state::SessionFolder;

use super::{Held, deliveries, session_of};
use crate::event::{Call, Decision, Event};
use crate::guard::{self, Guard, Reading, Watch};
use crate::supervisor::lease;
use crate::{complain, journal, programs};

pub(super) fn handle(event: &Event, call: &Call) -> io::Result<Decision> {
    let (found, folder) = (session_of(event), real_folder(&event.folder));
    let (session, script) = (found.as_ref().ok(), call.script(&folder));
    let reading = Reading::of_call(&call.action, &script, &folder);
    let guards = Guard::all(&folder, &reading, session);
    for guard in &guards {
        // A denial needs no state, and stands if none can be written.
        if let Err(denial) = guard.judge(&call.action, &script, &reading, event.is_cut) {
            // A lease is for files, and excuses nothing else that the call does.
            if let Some(session) =
                session.filter(|_| denial.is_of_a_write() && guard.is_of_the_turn())
                && guard.judge_acts(call.action.tool(), &script, &reading.operations).is_ok()
                && guard
                    .steward()
                    .and_then(|it| lease::spend(&it, session, call, &reading.writes, event.now()))
                    .unwrap_or(false)
            {
                continue;
            }
            if session.is_none_or(|it| is_first(event, it).unwrap_or(true)) {
                guard::record(guard, event, &call.name, &denial)
                    .unwrap_or_else(|error| complain(&error));
            }
            return Ok(Decision {
                denial: Some(format!("brief denied this call: {denial}")),
                ..Decision::default()
            });
        }
    }
    match guards.first().zip(session) {
        Some((guard, _)) if guard.is_of_the_turn() => {
            let mut folders: Vec<_> = script
                .commands
                .iter()
                .filter(|it| programs::may_write(it))
                .flat_map(|it| &it.folder)
                .collect();
            folders.dedup();
            folders.into_iter().try_for_each(|it| guard.follow_into(it))?;
        }
        // The hooks were installed, or the spec was written, during this turn.
        Some((_, session)) => session.lock().and_then(|_lock| Watch::begin(&folder, session))?,
        None => {}
    }
    drop(guards);
    journal::note(&found?, &folder, call, &script, None)?;
    Ok(Decision::default())
}

fn is_first(event: &Event, session: &SessionFolder) -> io::Result<bool> {
    let mut held = Held::take(event, session)?;
    let is_first = deliveries::is_first(&mut held.state.recent_events, event);
    held.lock.save(&held.state).map(|()| is_first)
}
