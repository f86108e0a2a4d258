//! What the client can take, and what the server offers.

use brief_db::ColumnUnit;
use tower_lsp_server::ls_types::*;

use crate::requests::semantic_tokens;

#[derive(Clone, Copy)]
pub(crate) struct Abilities {
    pub(crate) unit: ColumnUnit,
    pub(crate) snippets: bool,
    pub(crate) nested_symbols: bool,
    /// VS Code has a command that opens the completion list again.
    pub(crate) suggests_again: bool,
    pub(crate) refreshes_hints: bool,
    pub(crate) refreshes_tokens: bool,
    pub(crate) watches_files: bool,
}

impl Abilities {
    pub(crate) fn of(params: &InitializeParams) -> Abilities {
        let client = &params.capabilities;
        let (document, workspace) = (client.text_document.as_ref(), client.workspace.as_ref());
        let has = |flag: &dyn Fn() -> Option<bool>| flag() == Some(true);
        let offers_utf8 = has(&|| {
            Some(
                client
                    .general
                    .as_ref()?
                    .position_encodings
                    .as_ref()?
                    .contains(&PositionEncodingKind::UTF8),
            )
        });
        Abilities {
            unit: if offers_utf8 { ColumnUnit::Utf8 } else { ColumnUnit::Utf16 },
            snippets: has(&|| {
                document?.completion.as_ref()?.completion_item.as_ref()?.snippet_support
            }),
            nested_symbols: has(&|| {
                document?.document_symbol.as_ref()?.hierarchical_document_symbol_support
            }),
            suggests_again: has(&|| {
                Some(params.client_info.as_ref()?.name.to_lowercase().contains("code"))
            }),
            refreshes_hints: has(&|| workspace?.inlay_hint.as_ref()?.refresh_support),
            refreshes_tokens: has(&|| workspace?.semantic_tokens.as_ref()?.refresh_support),
            watches_files: has(&|| workspace?.did_change_watched_files?.dynamic_registration),
        }
    }
}

pub(crate) fn offered(abilities: Abilities) -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: semantic_tokens::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let fixes = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(if abilities.unit == ColumnUnit::Utf8 {
            PositionEncodingKind::UTF8
        } else {
            PositionEncodingKind::UTF16
        }),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters(".\"@[(#`"),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        code_action_provider: Some(fixes.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}
