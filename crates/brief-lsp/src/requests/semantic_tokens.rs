use brief_analysis::semantic::SymbolKind;
use brief_ide::HighlightKind;
use text_size::{TextRange, TextSize};
use tower_lsp_server::ls_types::*;

use crate::session::Session;

/// Standard types only, which every theme colours.
const TYPES: [(HighlightKind, &str); 15] = [
    (HighlightKind::Keyword, "keyword"),
    (HighlightKind::Comment, "comment"),
    (HighlightKind::String, "string"),
    (HighlightKind::Number, "number"),
    (HighlightKind::Annotation, "decorator"),
    (HighlightKind::Symbol(SymbolKind::Skill), "namespace"),
    (HighlightKind::Symbol(SymbolKind::Group), "interface"),
    (HighlightKind::Symbol(SymbolKind::Function), "function"),
    (HighlightKind::Symbol(SymbolKind::Parameter), "parameter"),
    (HighlightKind::Symbol(SymbolKind::Type), "type"),
    (HighlightKind::Symbol(SymbolKind::Variant), "enumMember"),
    (HighlightKind::Symbol(SymbolKind::Field), "property"),
    (HighlightKind::Symbol(SymbolKind::Task), "class"),
    (HighlightKind::Symbol(SymbolKind::Step), "method"),
    (HighlightKind::Symbol(SymbolKind::Binding), "variable"),
];

pub(crate) fn legend() -> SemanticTokensLegend {
    let token_types = TYPES.map(|(_, name)| SemanticTokenType::new(name)).into();
    SemanticTokensLegend { token_types, token_modifiers: vec![SemanticTokenModifier::DECLARATION] }
}

pub(crate) fn full(
    session: &mut Session,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    tokens(session, &params.text_document.uri, None).map(Into::into)
}

pub(crate) fn range(
    session: &mut Session,
    params: SemanticTokensRangeParams,
) -> Option<SemanticTokensRangeResult> {
    tokens(session, &params.text_document.uri, Some(params.range)).map(Into::into)
}

fn tokens(session: &Session, uri: &Uri, range: Option<Range>) -> Option<SemanticTokens> {
    let file = session.file(uri)?;
    let source = session.source(file);
    let range =
        range.map_or(TextRange::up_to(TextSize::of(source.text)), |range| source.text_range(range));
    let (mut data, mut previous) = (Vec::new(), Position::default());
    for highlight in brief_ide::highlight(&session.db, file, range) {
        let token_type = TYPES.iter().position(|&(kind, _)| kind == highlight.kind)? as u32;
        // Not every client takes a token that spans lines.
        let lines = source.lines.line_of(highlight.range.start())
            ..=source.lines.line_of(highlight.range.end());
        let parts = lines
            .filter_map(|line| source.lines.range(source.text, line).intersect(highlight.range));
        for Range { start, end } in
            parts.filter(|part| !part.is_empty()).map(|part| source.range(part))
        {
            data.push(SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character
                    - if start.line == previous.line { previous.character } else { 0 },
                length: end.character - start.character,
                token_type,
                token_modifiers_bitset: u32::from(highlight.is_definition),
            });
            previous = start;
        }
    }
    Some(SemanticTokens { result_id: None, data })
}
