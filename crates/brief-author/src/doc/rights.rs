//! What a task may and may not call, from the gate that enforces it.

use std::fmt::Write;
use std::sync::OnceLock;

use brief_analysis::count;
use brief_analysis::runtime::Gate;
use brief_analysis::semantic::{Declared, Function, Type, declared_functions};
use brief_db::{Db, File};
use brief_policy::{Pattern, Terms};
use brief_syntax::ast;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::text::{code, words};

/// The functions of a contract's skills, by skill and name.
pub(super) struct Signatures<'db>(FxHashMap<(&'db str, &'db str), Signature<'db>>);

struct Signature<'db> {
    declared: Declared<'db>,
    /// The first cells of its row, once some task may call it.
    cells: OnceLock<String>,
}

impl<'db> Signatures<'db> {
    pub(super) fn new(db: &'db dyn Db, contract: File) -> Signatures<'db> {
        let entry = |declared: Declared<'db>| {
            (
                (declared.skill, declared.node.name_text()),
                Signature { declared, cells: OnceLock::new() },
            )
        };
        Signatures(declared_functions(db, contract).map(entry).collect())
    }

    /// Those that some task may call, each with the file that declares it.
    pub(super) fn shown(&self) -> impl Iterator<Item = (File, ast::Function<'db>)> {
        self.0
            .values()
            .filter(|it| it.cells.get().is_some())
            .map(|it| (it.declared.home, it.declared.node))
    }

    fn cells(&self, skill: &'db str, name: &'db str, function: &Function) -> &str {
        let Some(signature) = self.0.get(&(skill, name)) else { return " | " };
        signature.cells.get_or_init(|| {
            let parameters = function
                .parameters
                .iter()
                .map(|(name, ty)| code(&format!("{name}: {}", spell(ty))));
            let parameters = parameters.collect::<Vec<_>>().join("<br>");
            format!("{} | {parameters}", words(&signature.declared.description.join("\n")))
        })
    }
}

/// With aliases resolved, and the constraints of its parts too.
fn spell(ty: &Type) -> String {
    match ty {
        Type::Refined(refined) => {
            let constraints: String =
                refined.constraints.iter().map(|it| format!("{it} ")).collect();
            constraints + &spell(&refined.ty)
        }
        Type::Optional(inner) => spell(inner) + "?",
        Type::List(element) => format!("List<{}>", spell(element)),
        Type::Map(parts) => format!("Map<{}, {}>", spell(&parts[0]), spell(&parts[1])),
        Type::Named(named) if !named.arguments.is_empty() => {
            format!(
                "{}<{}>",
                named.name,
                named.arguments.iter().map(spell).collect::<Vec<_>>().join(", ")
            )
        }
        _ => ty.to_string(),
    }
}

pub(super) fn write<'db>(out: &mut String, gate: &'db Gate, signatures: &Signatures<'db>) {
    let quote = |pattern: &Pattern| code(&gate.written(pattern));
    let mut permitted = String::new();
    let mut refused = IndexMap::<String, Vec<String>>::new();
    for skill in &gate.policy.skills {
        let functions = gate.scope.skills.get(skill).and_then(|it| it.functions.as_deref());
        for (name, function) in functions.into_iter().flatten() {
            let whole = format!("`{skill}.{name}`");
            match gate.policy.terms(skill, name) {
                Ok(terms) => {
                    let limit = gate.budget(skill, name).map(|it| it.calls);
                    let cells = signatures.cells(skill, name, function);
                    let _ = writeln!(
                        permitted,
                        "| {whole} | {cells} | {} |",
                        conditions(&terms, limit, quote)
                    );
                }
                Err(refusal) => refused.entry(refusal.summary(quote)).or_default().push(whole),
            }
        }
    }
    *out += "\n### May call\n\n";
    if permitted.is_empty() {
        *out += "Nothing.\n";
    } else {
        let _ = write!(out, "| Function | Does | Arguments | Conditions |\n|-|-|-|-|\n{permitted}");
    }
    *out += "\n### May not call\n\n| Functions | Why |\n|-|-|\n";
    for (reason, functions) in refused {
        let _ = writeln!(out, "| {} | {reason} |", functions.join(", "));
    }
    *out += "| Those of any other skill | not in `uses` |\n";
}

fn conditions(
    terms: &Terms<'_>,
    limit: Option<usize>,
    quote: impl Fn(&Pattern) -> String,
) -> String {
    let allowed = (terms.allow.iter().enumerate()).map(|(index, it)| {
        format!("{} {}", if index == 0 { "**Only**" } else { "**or**" }, quote(it))
    });
    let denied = terms.deny.iter().map(|it| format!("**Never** {}", quote(it)));
    let limit =
        limit.map(|calls| format!("**At most {}** in a run (`@once`)", count(calls, "call")));
    let lines: Vec<String> = allowed.chain(denied).chain(limit).collect();
    if lines.is_empty() { "None".into() } else { lines.join("<br>") }
}
