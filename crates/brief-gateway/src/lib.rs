//! Holds a contract at run time.
//!
//! Every call, whether from an agent, a step, a test or `policy-check`, is put to an `Enforcer`.
//! Whatever is `async` here runs inside `brief_mcp::run`.

mod audit;
mod binding;
mod catalog;
mod enforcer;
mod environment;
pub mod hosts;
pub mod interpreter;
mod narrowing;
mod needs;
mod relay;
mod schema;
mod secrets;
mod serve;
mod servers;
pub mod skillsync;
pub mod suggest;
mod verifiers;
pub mod verify;

pub use audit::{Recording, recorded_arguments};
pub use binding::diff;
pub use enforcer::{Enforcer, Run};
pub use needs::{Scrutiny, needed_variables, unmet_needs};
pub use secrets::Secrets;
pub use serve::serve;
pub use servers::Servers;
