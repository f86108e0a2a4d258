//! The types of bindings, and the parameters that arguments are for.

use brief_analysis::semantic::{Type, index_of, scope_of};
use brief_db::{Db, File};
use brief_syntax::ast::{self, Expr};
use brief_syntax::{Element, Kind};
use text_size::{TextRange, TextSize};

use crate::syntax::{callee, walk};
use crate::{Language, language};

#[derive(Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: TextSize,
    pub label: String,
    pub kind: InlayKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlayKind {
    Type,
    Parameter,
}

pub fn inlay_hints(db: &dyn Db, file: File, range: TextRange) -> Vec<InlayHint> {
    let Language::Brief = language(db, file) else { return Vec::new() };
    let (index, scope, mut hints) = (index_of(db, file), scope_of(db, file), Vec::new());
    walk(db, file, range, |parent, element| match element {
        // A literal or a named record shows its type already.
        Element::Token(name)
            if name.kind() == Kind::Name && parent.kind() == Kind::Let && parent.ty().is_none() =>
        {
            let is_plain = matches!(parent.expr(), Some(Expr::Literal(_) | Expr::Record(_)));
            let ty = index
                .type_of_binding(name.range())
                .filter(|ty| !is_plain && *ty.plain() != Type::Unknown);
            hints.extend(ty.map(|ty| InlayHint {
                offset: name.range().end(),
                label: format!(": {ty}"),
                kind: InlayKind::Type,
            }));
        }
        Element::Node(list) if list.kind() == Kind::ArgList && parent.kind() == Kind::Perform => {
            let Some((.., function)) = callee(scope, parent) else { return };
            let positional =
                list.all::<ast::Argument<'_>>().take_while(|argument| argument.name.is_none());
            for (argument, name) in positional
                .zip(function.parameters.keys())
                .filter(|(it, name)| !is_called(it.value, name))
            {
                hints.push(InlayHint {
                    offset: argument.value.range().start(),
                    label: format!("{name}:"),
                    kind: InlayKind::Parameter,
                });
            }
        }
        _ => {}
    });
    hints.retain(|hint| range.contains_inclusive(hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// Whether the argument already says what it is.
fn is_called(argument: Expr<'_>, parameter: &str) -> bool {
    match argument {
        Expr::Name(name) => name.text() == parameter,
        Expr::FieldAccess(access) => access.name().is_some_and(|field| field.text() == parameter),
        _ => false,
    }
}
