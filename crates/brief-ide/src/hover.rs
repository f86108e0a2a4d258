//! What a name is, in Markdown.

use std::fmt::Write;

use brief_analysis::semantic::{Occurrence, Symbol, SymbolKind, find_task, index_of, scope_of};
use brief_db::{Db, File};
use brief_markdown::writing::{code_block, code_span, prose};
use brief_policy::Pattern;
use brief_syntax::{Kind, on_one_line};
use text_size::{TextRange, TextSize};

use crate::declaration::{self, documentation, source};
use crate::keywords::{KEYWORDS, Position};
use crate::syntax::Path;
use crate::{Language, language, markdown};

#[derive(Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: TextRange,
    pub markdown: String,
}

pub fn hover(db: &dyn Db, file: File, offset: TextSize) -> Option<Hover> {
    match (index_of(db, file).at(offset), language(db, file)) {
        (Some(Occurrence { range, symbol, .. }), _) => {
            Some(Hover { range: *range, markdown: describe(db, file, symbol)? })
        }
        (None, Language::Brief) => keyword(db, file, offset),
        (None, Language::Markdown) => markdown::hover(db, file, offset),
        (None, Language::Toml) => None,
    }
}

fn describe(db: &dyn Db, file: File, symbol: &Symbol) -> Option<String> {
    let Symbol { name, container, .. } = symbol;
    let text = symbol.file.text(db);
    let code = match symbol.kind {
        SymbolKind::Task => return task(db, symbol.file, name),
        SymbolKind::Skill => return skill(db, file, symbol),
        SymbolKind::Binding => {
            let ty =
                index_of(db, symbol.file).type_of_binding(declaration::find(db, symbol)?.range)?;
            return Some(code_block(&format!("{name}: {}", ty.annotated())));
        }
        _ => declaration::find(db, symbol)?.extent?,
    };
    let mut markdown = code_block(&source(text, code));
    let owner = (!container.is_empty()).then(|| format!("In {}.", code_span(container)));
    for paragraph in [Some(prose(&documentation(text, code))), owner]
        .into_iter()
        .flatten()
        .filter(|it| !it.is_empty())
    {
        write!(markdown, "\n\n{paragraph}").ok()?;
    }
    Some(markdown)
}

fn skill(db: &dyn Db, file: File, symbol: &Symbol) -> Option<String> {
    let text = symbol.file.text(db);
    let functions = declaration::functions(db, symbol.file, &symbol.name);
    let signatures: Vec<String> = functions.map(|(_, extent)| source(text, extent)).collect();
    let effects =
        scope_of(db, file).skills.get(&symbol.name).map_or(&[][..], |skill| skill.effects());
    let effects = if effects.is_empty() {
        String::new()
    } else {
        format!(", with the effects {}", code_span(&effects.join(", ")))
    };
    (!signatures.is_empty()).then(|| {
        format!(
            "The skill {}{effects}.\n\n{}",
            code_span(&symbol.name),
            code_block(&signatures.join("\n"))
        )
    })
}

/// Exactly what the agent may call, and under which rules, as the decision function has it.
fn task(db: &dyn Db, file: File, name: &str) -> Option<String> {
    let (offset, task) = find_task(db, file, name)?;
    let (scope, policy) = (scope_of(db, file), &task.policy);
    let mut markdown = format!("**{}**: ", prose(name));
    write!(markdown, "{}\n\n", prose(task.goal.as_deref().unwrap_or("no goal"))).ok()?;
    if !task.is_checked {
        return Some(
            markdown + "What it may call is not known until its syntax errors are mended.",
        );
    }
    let rule = |pattern: &Pattern| code_span(&on_one_line(&file.text(db)[pattern.range + offset]));
    let (mut may, mut may_not) = (String::new(), String::new());
    for skill in &policy.skills {
        let Some(functions) = scope.skills.get(skill).and_then(|it| it.functions.as_ref()) else {
            writeln!(may, "- not known for `{skill}`, which has no interface").ok()?;
            continue;
        };
        for function in functions.keys() {
            let whole = format!("`{skill}.{function}`");
            let terms = match policy.terms(skill, function) {
                Ok(terms) => terms,
                Err(refusal) => {
                    writeln!(may_not, "- {whole}: {}", refusal.summary(rule)).ok()?;
                    continue;
                }
            };
            let calls: Vec<String> = terms.allow.iter().map(|pattern| rule(pattern)).collect();
            let calls = match terms.allow.first() {
                None => whole,
                Some(first) if first.function.is_none() => {
                    format!("{whole} as {}", calls.join(" or "))
                }
                Some(_) => calls.join(" or "),
            };
            let denied: String =
                terms.deny.iter().map(|it| format!(", but never {}", rule(it))).collect();
            writeln!(may, "- {calls}{denied}").ok()?;
        }
    }
    markdown += &if may.is_empty() {
        "**The agent may call nothing.**\n".into()
    } else {
        format!("**The agent may call**\n\n{may}")
    };
    if !may_not.is_empty() {
        write!(markdown, "\n**It may not call**\n\n{may_not}").ok()?;
    }
    Some(markdown.trim_end().into())
}

fn keyword(db: &dyn Db, file: File, offset: TextSize) -> Option<Hover> {
    let path = Path::in_file(db, file, offset)?;
    let word = path.token.text();
    let found = if path.parent().kind() == Kind::Annotation {
        let position = Position::of_annotation(path.kind_above(1));
        KEYWORDS.iter().find(|keyword| keyword.position == position && keyword.label == word)
    } else if path.token.kind().is_keyword() {
        // `import skill` and `sealed type` are known by their first word.
        let first = path
            .parent()
            .first::<brief_syntax::Token<'_>>()
            .filter(|it| matches!(it.kind(), Kind::ImportKw | Kind::SealedKw | Kind::OpaqueKw));
        let word = first.map_or(word, |first| first.text());
        let in_task = path.nodes.iter().rev().skip(1).any(|node| node.kind() == Kind::Task);
        let candidates = KEYWORDS
            .iter()
            .filter(|it| !it.position.is_annotation() && it.label.split(' ').next() == Some(word));
        candidates.min_by_key(|keyword| (keyword.position == Position::Member) != in_task)
    } else {
        None
    };
    Some(Hover { range: path.token.range(), markdown: found?.documentation.into() })
}
