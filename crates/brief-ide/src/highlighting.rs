//! What each token is, for colouring.

use brief_analysis::semantic::{SymbolKind, index_of};
use brief_db::{Db, File};
use brief_syntax::{Element, Kind, Node, Token};
use text_size::TextRange;

use crate::syntax::walk;
use crate::{Language, language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// A string's may span lines.
    pub range: TextRange,
    pub kind: HighlightKind,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighlightKind {
    Keyword,
    Comment,
    String,
    Number,
    Annotation,
    Symbol(SymbolKind),
}

/// In order, and without overlaps.
pub fn highlight(db: &dyn Db, file: File, range: TextRange) -> Vec<Highlight> {
    let occurrences = &index_of(db, file).occurrences;
    let mut highlights = Vec::new();
    let Language::Brief = language(db, file) else { return highlights };
    let mut occurrences = occurrences
        [occurrences.partition_point(|it| it.range.end() < range.start())..]
        .iter()
        .peekable();
    walk(db, file, range, |parent, element| {
        let Element::Token(token) = element else { return };
        while occurrences.next_if(|it| it.range.start() < token.range().start()).is_some() {}
        let named = occurrences.peek().filter(|it| it.range == token.range());
        let kind = named
            .map(|it| HighlightKind::Symbol(it.symbol.kind))
            .or_else(|| by_syntax(parent, token));
        let is_definition = named.is_some_and(|it| it.extent.is_some());
        highlights.extend(kind.map(|kind| Highlight { range: token.range(), kind, is_definition }));
    });
    highlights
}

/// For tokens that are no names, and names that refer to nothing known.
fn by_syntax(parent: Node<'_>, token: Token<'_>) -> Option<HighlightKind> {
    let symbol = match (token.kind(), parent.kind()) {
        (Kind::Comment, _) => return Some(HighlightKind::Comment),
        (Kind::String, _) => return Some(HighlightKind::String),
        (Kind::Int | Kind::Float, _) => return Some(HighlightKind::Number),
        (Kind::At | Kind::Name, Kind::Annotation) => return Some(HighlightKind::Annotation),
        (kind, _) if kind.is_keyword() => return Some(HighlightKind::Keyword),
        (Kind::Name, Kind::Type | Kind::GenericParams | Kind::Task | Kind::Record) => {
            SymbolKind::Type
        }
        (Kind::Name, Kind::Perform | Kind::Pattern | Kind::MockFunction) => SymbolKind::Function,
        (Kind::Name, Kind::FieldAccess | Kind::Field) => SymbolKind::Field,
        (Kind::Name, Kind::NamedArg | Kind::PatternArg) => SymbolKind::Parameter,
        (Kind::Name, Kind::ArmPattern) => SymbolKind::Variant,
        (Kind::Name, Kind::AssertResult) => {
            return Some(if token.text() == "result" {
                HighlightKind::Keyword
            } else {
                HighlightKind::Symbol(SymbolKind::Variant)
            });
        }
        _ => return None,
    };
    Some(HighlightKind::Symbol(symbol))
}
