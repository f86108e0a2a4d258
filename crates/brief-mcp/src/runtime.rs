//! The thread on which everything runs.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use brief_platform::asynchronous::{interruption, pollable_streams};
use brief_platform::{Reader, Writer};
use tokio::sync::Notify;
use tokio::task::{JoinHandle, LocalSet};

thread_local! {
    /// For each server that was started: how to stop it, and the task that waits for its end.
    static SERVERS: RefCell<Vec<(Rc<Notify>, JoinHandle<()>)>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn adopt(stop: Rc<Notify>, keeper: JoinHandle<()>) {
    SERVERS.with_borrow_mut(|servers| {
        servers.retain(|(_, keeper)| !keeper.is_finished());
        servers.push((stop, keeper));
    });
}

/// Runs `work` to its end, or until a signal comes. Either way, no server that it started is left.
pub fn run<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = LocalSet::new().block_on(&runtime, async {
        let outcome = tokio::select! {
            biased;
            signal = interruption() => Err(signal.err().unwrap_or_else(|| {
                io::Error::new(io::ErrorKind::Interrupted, "stopped by a signal")
            })),
            value = work => Ok(value),
        };
        let servers = SERVERS.take();
        servers.iter().for_each(|(stop, _)| stop.notify_one());
        for (_, keeper) in servers {
            let _ = keeper.await;
        }
        outcome
    });
    // A thread may still be waiting on standard input.
    runtime.shutdown_background();
    outcome
}

/// Tokio's own go through a second thread, which would double the time that a call takes.
pub fn standard_streams() -> (Reader, Writer) {
    let (input, output) = pollable_streams();
    (
        input.unwrap_or_else(|| Box::new(tokio::io::stdin())),
        output.unwrap_or_else(|| Box::new(tokio::io::stdout())),
    )
}
