//! Pure decisions on what an agent may do.
//!
//! Knows no syntax tree, host or protocol, so the checker and everything that enforces a contract
//! can share it.

mod constraint;
mod decision;
mod glob;
mod implication;
mod json;
mod links;
mod paths;
mod pattern;
mod remote;
mod scope;
mod terms;
mod value;

pub use constraint::{Constraint, Expression};
pub use decision::{Argument, Call, Policy, Refusal, Skills};
pub use glob::{Glob, GlobError, Slashes};
pub use links::Disk;
pub use pattern::{Condition, Pattern, Test};
pub use remote::{Act, Grant, Stated, SyncPolicy, repository_name};
pub use scope::{ScopeRule, Scopes, Standing};
pub use terms::Terms;
pub use value::{Fields, Value};
