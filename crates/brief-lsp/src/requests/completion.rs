use brief_analysis::semantic::SymbolKind;
use brief_db::FileKind;
use brief_ide::CompletionKind;
use tower_lsp_server::ls_types::*;

use super::{cursor, markdown};
use crate::session::Session;

pub(crate) fn complete(
    session: &mut Session,
    params: CompletionParams,
) -> Option<CompletionResponse> {
    let (file, offset) = cursor(session, &params.text_document_position)?;
    let project = if file.kind(&session.db) == Some(FileKind::Spec) {
        session.project_files(Some(file))
    } else {
        Vec::new()
    };
    let completions = brief_ide::complete(&session.db, file, offset, &project);
    let (source, abilities) = (session.source(file), session.abilities);
    let range = source.range(completions.range);
    let items = completions.items.into_iter().enumerate().map(|(rank, item)| {
        let again = abilities.suggests_again && item.leads_on();
        let text = if abilities.snippets { item.snippet.clone() } else { item.plain_text() };
        CompletionItem {
            kind: Some(kind(item.kind)),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(TextEdit::new(range, text).into()),
            insert_text_format: Some(if abilities.snippets {
                InsertTextFormat::SNIPPET
            } else {
                InsertTextFormat::PLAIN_TEXT
            }),
            additional_text_edits: (!item.edits.is_empty())
                .then(|| item.edits.iter().map(|edit| source.edit(edit)).collect()),
            command: again.then(|| {
                Command::new("Suggest".into(), "editor.action.triggerSuggest".into(), None)
            }),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: (!item.documentation.is_empty())
                .then(|| Documentation::MarkupContent(markdown(item.documentation))),
            tags: item.is_refused.then(|| vec![CompletionItemTag::DEPRECATED]),
            label: item.label,
            ..CompletionItem::default()
        }
    });
    Some(items.collect::<Vec<_>>().into())
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Value => CompletionItemKind::VALUE,
        CompletionKind::Symbol(SymbolKind::Skill | SymbolKind::Group) => CompletionItemKind::MODULE,
        CompletionKind::Symbol(SymbolKind::Function) => CompletionItemKind::FUNCTION,
        CompletionKind::Symbol(SymbolKind::Parameter) => CompletionItemKind::PROPERTY,
        CompletionKind::Symbol(SymbolKind::Type) => CompletionItemKind::STRUCT,
        CompletionKind::Symbol(SymbolKind::Variant) => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Symbol(SymbolKind::Field) => CompletionItemKind::FIELD,
        CompletionKind::Symbol(SymbolKind::Task) => CompletionItemKind::CLASS,
        CompletionKind::Symbol(SymbolKind::Step) => CompletionItemKind::METHOD,
        CompletionKind::Symbol(SymbolKind::Binding) => CompletionItemKind::VARIABLE,
    }
}
