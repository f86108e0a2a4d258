//! Whether the host's file registers exactly our command for each event.

use std::io;

use super::{Finding, Patient, fail};
use crate::command::{Commands, events};
use crate::hook_file::HookFile;
use crate::json::value_of;

pub(super) fn check(
    patient: &Patient<'_>,
    file: &io::Result<HookFile<'_>>,
    commands: &Commands<'_>,
) -> Finding {
    let file = file.as_ref().or_else(|error| fail(error.to_string(), "correct the file"))?;
    let path = patient.target.hook_file().display().to_string();
    let entries = file.entries();
    if entries.is_empty() {
        return fail(format!("`{path}` has no hooks of ours"), patient.reinstall());
    }
    if let Some(objection) = file.objection() {
        return fail(objection, "correct the file");
    }
    for event in events(patient.target.host) {
        let found: Vec<_> = entries.iter().filter(|entry| entry.event == event).collect();
        let [entry] = found[..] else {
            let count = if found.is_empty() { "no" } else { "more than one" };
            return fail(
                format!("`{path}` has {count} hook of ours for {event}"),
                patient.reinstall(),
            );
        };
        let handler = value_of(&entry.handler);
        let wanted = commands.handler(event);
        if let Some((key, value)) = wanted.iter().find(|(key, it)| handler[key] != *it) {
            let fault = match &handler[key] {
                found if found.is_number() => format!("is {found}, and should be {value}"),
                _ => "is not this version's".into(),
            };
            let detail = format!("in `{path}`, the `{key}` of {event} {fault}");
            return fail(detail, patient.reinstall());
        }
        let matcher = entry.group.as_ref().map_or(handler, value_of)["matcher"].take();
        if matcher.as_str().is_some_and(|it| !["", "*"].contains(&it)) {
            let detail = format!("in `{path}`, the matcher {matcher} hides some of {event}");
            return fail(detail, "remove it, or give your own hook a group of its own");
        }
    }
    Ok(format!("{} events in {path}", entries.len()))
}
