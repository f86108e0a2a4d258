//! Rules for a `.briefskill` file by itself.

use brief_db::{Db, File};
use brief_syntax::ast::{self, Item};
use brief_syntax::{Kind, Node, Token};
use text_size::TextRange;

use super::declarations::declarations_of;
use super::lowering::slip_for_builtin;
use super::pieces::{parse_piece, pieces_of, syntax_diagnostic};
use super::provenance::check_provenance;
use crate::Diagnostic;
use crate::registry::files::{EMPTY_FILE, SYNTAX};
use crate::registry::types::{INTERFACE_VERSION, UNKNOWN_STRICT_TYPE, UNKNOWN_TYPE};
use crate::wording::clip;

/// An interface is never cut, so it has one piece.
pub fn parse_interface(db: &dyn Db, file: File) -> &brief_syntax::Parse {
    parse_piece(db, pieces_of(db, file)[0].piece)
}

/// The top of the file and each `interface` block, in which the same things may stand.
pub(super) fn levels(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(root).chain(root.all::<ast::Interface<'_>>().map(|block| *block))
}

pub(crate) fn check_interface(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let parse = parse_interface(db, file);
    if !parse.errors.is_empty() {
        return parse.errors.iter().map(syntax_diagnostic).collect();
    }
    let declarations = declarations_of(db, file);
    let module = &declarations.module;
    let mut diagnostics = declarations.diagnostics.clone();
    // Those in signatures have been looked at already.
    for mention in &declarations.type_mentions {
        if !module.types.contains_key(&mention.name)
            && !module.undefined_types.contains_key(&mention.name)
            && let Some(meant) = slip_for_builtin(&mention.name)
        {
            let message = format!("unknown type `{}`", mention.name);
            diagnostics
                .push(Diagnostic::new(&UNKNOWN_TYPE, mention.range, message).respell(Some(meant)));
        }
    }
    if module.functions.is_empty() {
        let range = levels(parse.root()).nth(1).map_or(TextRange::default(), Node::keyword_range);
        diagnostics.push(
            Diagnostic::new(&EMPTY_FILE, range, "this interface declares no function")
                .fix("declare one, such as `fn ping() -> String`"),
        );
    }
    if module.is_strict {
        check_strict(parse.root(), &mut diagnostics);
    }
    diagnostics.extend(check_provenance(db, file));
    diagnostics
}

pub(super) fn is_strict(root: Node<'_>, items: &[Item<'_>]) -> bool {
    version(root).is_some() || items.iter().any(|item| makes_strict(**item))
}

fn makes_strict(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::OpaqueType | Kind::SealedType)
}

fn version(root: Node<'_>) -> Option<(Token<'_>, &str)> {
    levels(root).flat_map(|level| level.tokens(Kind::Comment)).find_map(|comment| {
        let version =
            comment.text().strip_prefix("//")?.trim_start().strip_prefix("abi_version:")?;
        Some((comment, version.trim().trim_matches('"')))
    })
}

fn check_strict(root: Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    for unknown in
        diagnostics.iter_mut().filter(|it| it.rule == &UNKNOWN_TYPE && !it.edits.is_empty())
    {
        unknown.rule = &UNKNOWN_STRICT_TYPE;
    }
    let mut items = levels(root).flat_map(Node::all::<Node<'_>>);
    match (version(root), items.find(|&item| makes_strict(item))) {
        (Some((comment, version)), _) if !version.starts_with("1.") => {
            let message = format!("there is no interface version `{}`", clip(version));
            let diagnostic = Diagnostic::new(&INTERFACE_VERSION, comment.range(), message);
            diagnostics.push(diagnostic.replace(comment.range(), "// abi_version: \"1.0\""));
        }
        (None, Some(item)) => {
            let message = "an interface that declares opaque or sealed types needs a version";
            let diagnostic = Diagnostic::new(&INTERFACE_VERSION, item.keyword_range(), message);
            diagnostics.push(diagnostic.insert(0.into(), "// abi_version: \"1.0\"\n"));
        }
        _ => {}
    }
    for function in
        levels(root).flat_map(Node::all::<ast::Function<'_>>).filter(|it| it.ty().is_none())
    {
        let range = function.name().map_or(function.range(), Token::range);
        let diagnostic =
            Diagnostic::new(&SYNTAX, range, "in a strict interface, a function states its result");
        diagnostics
            .push(diagnostic.fix("add `-> Unit`").insert(function.range().end(), " -> Unit"));
    }
}
