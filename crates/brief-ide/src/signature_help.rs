//! The signature of the call around the cursor.

use std::ops::Range;

use brief_analysis::semantic::scope_of;
use brief_db::{Db, File};
use brief_markdown::writing::prose;
use brief_syntax::ast::{self, View};
use brief_syntax::{Element, Kind, Node};
use text_size::TextSize;

use crate::declaration::{descriptions, signature};
use crate::syntax::{Path, STAND_IN, callee, draft_at};
use crate::{Language, language};

#[derive(Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    /// In bytes of the label.
    pub parameters: Vec<Range<usize>>,
    pub active: Option<usize>,
    /// Markdown.
    pub documentation: String,
}

pub fn signature_help(db: &dyn Db, file: File, offset: TextSize) -> Option<SignatureHelp> {
    let Language::Brief = language(db, file) else { return None };
    let (draft, cursor) = draft_at(db, file, offset, "");
    let path = Path::in_tree(draft.root(), cursor)?;
    let is_inside =
        |list: Node<'_>| path.before_in(list).any(|child| child.kind() == Kind::LeftParen);
    // A call and the node that holds its arguments, which for a pattern is the pattern itself.
    let (call, list) =
        path.nodes.windows(2).rev().find_map(|pair| match (pair[0].kind(), pair[1].kind()) {
            (Kind::Perform, Kind::ArgList) => Some((pair[0], pair[1])),
            (_, Kind::Pattern) if is_inside(pair[1]) => Some((pair[1], pair[1])),
            _ => None,
        })?;
    let scope = scope_of(db, file);
    let (skill, name, function) = callee(scope, call)?;
    // After a literal, the stand-in is read as one more argument, though it touches the last.
    let is_argument = |child: &Element<'_>| {
        ast::Argument::cast(*child).is_some()
            || matches!(child.kind(), Kind::NamedArg | Kind::PatternArg)
    };
    let arguments: Vec<Element<'_>> = list.children().filter(is_argument).collect();
    let index = arguments.iter().take_while(|argument| argument.range().end() < cursor).count();
    let named = arguments.get(index).and_then(|&argument| Node::cast(argument));
    let active = match named
        .filter(|node| matches!(node.kind(), Kind::NamedArg | Kind::PatternArg))
        .and_then(Node::name)
    {
        Some(name) => function.parameters.get_index_of(name.text().trim_end_matches(STAND_IN)),
        None => Some(index).filter(|_| list.kind() == Kind::ArgList),
    };
    let (label, parameters) = signature(&format!("{skill}.{name}"), function);
    let documentation =
        descriptions(db, scope, skill).get(name).map(|text| prose(text)).unwrap_or_default();
    Some(SignatureHelp {
        label,
        active: active.filter(|&index| index < parameters.len()),
        parameters,
        documentation,
    })
}
