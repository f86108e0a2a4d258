//! `brief-hook` as hosts run it, and the commands around it. No command in a payload is ever run.

mod agent;
mod commands;
mod faults;
mod guard;
mod payloads;
#[path = "../support/project.rs"]
mod project;
#[cfg(unix)]
mod stored;
#[path = "../../../../tests/support/suite.rs"]
mod suite;
mod suites;
#[cfg(unix)]
mod supervision;
