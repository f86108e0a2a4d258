//! An event that two registrations deliver counts once; two equal events count twice.

use brief_state::Delivery;

use crate::event::{Event, Kind};
use crate::journal::hash;

/// Enough for the hooks of parallel tool calls to arrive in any order.
const WINDOW: usize = 128;

/// Notes the delivery, and tells whether it is the event's first.
pub(super) fn is_first(recent: &mut Vec<Delivery>, event: &Event) -> bool {
    // Two registrations may get different payloads, as Copilot's two dialects are.
    let likeness = match &event.kind {
        Kind::Start(_) => hash(["start"]),
        Kind::Prompt(text) => hash(["prompt", text]),
        Kind::AfterTool(call, _) => hash(["tool", &call.id.to_string()]),
        Kind::Stop(stop) => hash(["stop", &stop.is_reentry.to_string()]),
        Kind::Notification(_) => return true,
        Kind::BeforeTool(call) => hash(["denial", &call.id.to_string()]),
        Kind::Compaction | Kind::Other => hash(["other"]),
    } as u32;
    let identity = event.identity.map(|identity| Delivery(identity as u32, u16::MAX));
    let is_repeat = identity.is_some_and(|new| recent.iter().any(|old| old.0 == new.0));
    let alike = recent.iter_mut().rev().filter(|it| it.0 == likeness);
    // The earliest that this registration has yet to deliver.
    let awaited = alike
        .take_while(|it| it.1 & event.registration == 0)
        .take(if matches!(event.kind, Kind::AfterTool(..)) { WINDOW } else { 1 })
        .last();
    if let Some(delivery) = awaited {
        delivery.1 |= event.registration;
        return false;
    }
    if !is_repeat {
        recent.extend(identity.into_iter().chain([Delivery(likeness, event.registration)]));
        recent.drain(..recent.len().saturating_sub(WINDOW));
    }
    !is_repeat
}
