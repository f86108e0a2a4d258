//! The language server. Only this crate knows the protocol's types.
//!
//! Three threads share the work. The transport turns each message into a job, in the order that
//! they arrive. The session owns the database and runs the jobs. The publisher checks a snapshot
//! of it, and the session's next write cancels that check. While the editor is quiet, a fourth
//! indexes the project in the same way, so that the first search finds its answers ready.

mod capabilities;
mod convert;
mod documents;
mod publisher;
mod requests;
mod server;
mod session;
mod workspace;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp_server::{LspService, Server};

/// Serves standard input and output. Returns whether the client asked for a shutdown first.
pub fn serve() -> std::io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) =
        LspService::new(|client| server::Backend::new(client, shut_down.clone()));
    runtime.block_on(Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).serve(service));
    // A thread may still be waiting on standard input, which a client need not close.
    runtime.shutdown_background();
    Ok(shut_down.load(Ordering::Relaxed))
}
