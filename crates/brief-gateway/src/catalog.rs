//! Which of a server's tools stand behind a task's functions, and which the lock rules out.

use std::collections::BTreeMap;
use std::rc::Rc;

use brief_analysis::runtime::{Gate, names};
use brief_mcp::Tool;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::binding::{Binding, diff, is_as_sealed, seal};
use crate::secrets::Secrets;

/// The sealed definition of each exposed function, by `Skill.function`.
pub(crate) type Sealed = BTreeMap<String, String>;

/// One skill's exposed functions, as of one listing.
pub(crate) struct Catalog {
    pub(crate) listing: Rc<[Tool]>,
    pub(crate) entries: FxHashMap<SmolStr, Result<Rc<Binding>, Withdrawal>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Withdrawal {
    Missing,
    /// With the diff.
    Drifted(String),
}

/// The skill and the function behind each name that a host sees.
pub(crate) type ToolNames = IndexMap<String, (SmolStr, SmolStr)>;

pub(crate) fn tool_names(gate: &Gate) -> ToolNames {
    let functions: Vec<_> =
        gate.exposed().map(|(skill, name, _)| (skill.as_str(), name.as_str())).collect();
    let owned = functions.iter().map(|&(skill, name)| (skill.into(), name.into()));
    names::for_host(&functions).into_iter().zip(owned).collect()
}

/// Finds the tool for a function's name.
pub(crate) fn finder<'a>(tools: &'a [Tool]) -> impl Fn(&str) -> Option<&'a Tool> {
    let index = names::index(&tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>());
    move |function| index.get(function).map(|&at| &tools[at])
}

impl Catalog {
    pub(crate) fn new(
        gate: &Gate,
        skill: &str,
        listing: Rc<[Tool]>,
        sealed: Option<&Sealed>,
        secrets: &Secrets,
    ) -> Catalog {
        let mut entries = FxHashMap::default();
        let find = finder(&listing);
        for (_, name, function) in gate.exposed().filter(|(owner, ..)| *owner == skill) {
            let entry = find(name).ok_or(Withdrawal::Missing).and_then(|tool| {
                if let Some(sealed) = sealed {
                    let old = sealed.get(&format!("{skill}.{name}")).map_or("", String::as_str);
                    if !is_as_sealed(tool, old, secrets) {
                        return Err(Withdrawal::Drifted(diff(old, &seal(tool, secrets))));
                    }
                }
                Ok(Rc::new(Binding::new(tool.clone(), function)))
            });
            entries.insert(name.clone(), entry);
        }
        drop(find);
        Catalog { listing, entries }
    }
}

impl Withdrawal {
    /// The diff is only for a person: the changed text is what must not reach the model.
    pub(crate) fn reason(&self) -> &'static str {
        match self {
            Withdrawal::Missing => "its server does not list it to this client",
            Withdrawal::Drifted(_) => {
                "its server has changed its definition since the contract was sealed; \
                 a person must read the change with `brief verify`"
            }
        }
    }
}
