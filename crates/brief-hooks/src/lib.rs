//! The hooks: what a host's events do to a session, and the check of a report against its journal.
//!
//! Nothing here starts a program of the project's, or knows an async runtime.

mod counts;
mod event;
mod git;
pub mod guard;
mod hosts;
mod journal;
mod lifecycle;
mod messages;
mod options;
mod payload;
mod programs;
pub mod proof;
mod review;
pub mod supervisor;
mod transcript;
mod tree;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

pub use programs::read_script;
pub use tree::root_around;

use crate::options::Options;
use crate::payload::Payload;

/// Inside the 10 seconds that hosts are told to wait.
const DEADLINE: Duration = Duration::from_secs(8);

static MORE_TIME: OnceLock<Duration> = OnceLock::new();

/// For the judge, which a stop asks once at most.
fn allow_more_time(time: Duration) {
    MORE_TIME.get_or_init(|| time);
}

/// Answers one event, from standard input to standard output. Whatever goes wrong, the answer is the empty
/// decision: any other end could stop the host.
pub fn main(arguments: impl Iterator<Item = OsString>) {
    std::panic::set_hook(Box::new(|panic| {
        complain(&panic.payload_as_str().unwrap_or("an internal error"))
    }));
    let answer = catch_unwind(AssertUnwindSafe(|| answer(arguments, io::stdin().lock())))
        .unwrap_or_else(|_| Ok("{}".into()));
    let answer = answer.unwrap_or_else(|error| {
        complain(&error);
        "{}".into()
    });
    let _ = io::stdout().write_all((answer + "\n").as_bytes());
}

/// What `main` prints for this input.
pub fn answer(
    arguments: impl Iterator<Item = OsString>,
    input: impl io::Read,
) -> io::Result<String> {
    let options = match Options::parse(arguments) {
        Ok(options) => options,
        Err(text) => return Ok(text),
    };
    let event = hosts::event(&options, &Payload::read(input)?)?;
    // The judge's own session must not be followed, or judged in its turn.
    if std::env::var_os(brief_model::CHILD_VARIABLE).is_some() {
        return Ok("{}".into());
    }
    lifecycle::look_ahead(&event);
    let is_tool = event.is_of_a_tool();
    let work = move || Ok(hosts::reply(&options, &event, &lifecycle::handle(&event)?));
    // A tool's events are many, and read no tree, so they are spared the cost of a thread.
    if is_tool {
        return work();
    }
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(brief_analysis::STACK_BYTES);
    thread.spawn(move || drop(sender.send(work())))?;
    let answer = receiver
        .recv_timeout(DEADLINE)
        .or_else(|_| receiver.recv_timeout(MORE_TIME.get().copied().unwrap_or_default()));
    answer.map_err(|_| io::Error::other("the hook did not finish"))?
}

fn complain(problem: &dyn std::fmt::Display) {
    let _ = io::stderr().write_all(format!("brief: {problem}\n").as_bytes());
}
