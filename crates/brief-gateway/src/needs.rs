//! Whether what a task `needs` is there.

use std::rc::Rc;

use brief_analysis::registry::runtime::UNMET_NEED;
use brief_analysis::runtime::{Claim, Gate, Need, NeedKind};
use brief_analysis::{Diagnostic, clip};
use futures_util::future::join_all;

use crate::Servers;
use crate::environment::variable;
use crate::verifiers::{Depth, confirm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// Only `env`.
    Draft,
    /// All but what a verifier answered when the contract was sealed.
    Sealed,
    Full,
}

/// The names in a task's `needs env`.
pub fn needed_variables(gate: &Gate) -> impl Iterator<Item = &str> {
    gate.needs.iter().filter(|need| need.kind == NeedKind::Env).map(|need| need.key.as_str())
}

pub async fn unmet_needs(
    servers: &Rc<Servers>,
    needs: &[Need],
    scrutiny: Scrutiny,
) -> Vec<Diagnostic> {
    let checks = needs.iter().map(|need| check(servers, need, scrutiny));
    join_all(checks).await.into_iter().filter_map(Result::err).map(|it| *it).collect()
}

pub(crate) async fn check(
    servers: &Rc<Servers>,
    need: &Need,
    scrutiny: Scrutiny,
) -> Result<(), Box<Diagnostic>> {
    let (kind, key) = (need.kind.keyword(), clip(&need.key));
    let unmet = |message: String, fix: String| {
        Err(Box::new(Diagnostic::new(&UNMET_NEED, need.range, message).fix(fix)))
    };
    let (answer, fix) = match need.kind {
        NeedKind::Env if variable(&need.key).is_some() => return Ok(()),
        NeedKind::Env => {
            return unmet(
                format!("the variable `{key}` is not set"),
                format!("set `{key}` in the environment"),
            );
        }
        _ if scrutiny == Scrutiny::Draft => return Ok(()),
        NeedKind::Feature => (
            servers.manifest.features.get(&need.key).copied(),
            format!("set `\"{key}\" = true` under `[features]` in `brief.toml`"),
        ),
        NeedKind::Config => (
            servers.manifest.has_config(&need.key),
            format!("give `{key}` a value under `[config]` in `brief.toml`"),
        ),
    };
    match (answer, servers.manifest.verifier(kind)) {
        (Some(true), _) => Ok(()),
        (None, Some(_)) if scrutiny == Scrutiny::Sealed => Ok(()),
        (None, Some(_)) => {
            let claim =
                Claim { annotation: kind.into(), value: need.key.clone(), ..Claim::default() };
            let outcome = confirm(servers, &claim, Depth::Full).await;
            outcome.or_else(|why| {
                unmet(format!("the {kind} `{key}` is not confirmed: {why}"), UNMET_NEED.fix.into())
            })
        }
        (Some(false), _) if need.kind == NeedKind::Feature => {
            unmet(format!("the feature `{key}` is off"), fix)
        }
        _ => unmet(format!("the {kind} `{key}` is not set"), fix),
    }
}
