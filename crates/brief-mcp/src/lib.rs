//! The Model Context Protocol, for a program that stands between two parties.
//!
//! What passes through stays raw JSON: the official SDK's types would drop the fields that they do
//! not know. It supplies the versions, the error codes and the messages that start here.
//!
//! Everything runs on one thread, inside `run`. Nothing here knows of contracts.

mod connection;
mod framing;
mod launch;
mod message;
mod runtime;
mod upstream;
mod web;

pub use connection::{Exchange, Failure, Question, Step, Tool, ToolCall};
pub use framing::{LineReader, MAX_MESSAGE_BYTES, Outbox};
pub use launch::{Address, Launch, Observer};
pub use message::{
    Incoming, Object, Raw, error_object, field, identity, meta, notification, object, parsed, raw,
    request, response, size,
};
pub use runtime::{run, standard_streams};
pub use upstream::{Live, Upstream};
pub use web::{http_client, is_loopback, read_body, root_cause, web_address};
