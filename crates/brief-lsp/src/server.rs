//! The protocol's methods. Each hands its job to the session before it awaits anything, because
//! handlers interleave at every `await`, and edits must keep their order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::capabilities::{Abilities, offered};
use crate::convert::path_of;
use crate::requests::{completion, edits, information, navigation, semantic_tokens, structure};
use crate::session::{Handle, Session};

/// The protocol's code for a request that was understood, and refused for a reason to show.
const REQUEST_FAILED: i64 = -32803;

pub(crate) struct Backend {
    client: Client,
    session: OnceLock<Handle>,
    shut_down: Arc<AtomicBool>,
}

impl Backend {
    pub(crate) fn new(client: Client, shut_down: Arc<AtomicBool>) -> Backend {
        Backend { client, session: OnceLock::new(), shut_down }
    }

    fn enqueue(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        if let Some(session) = self.session.get() {
            session.enqueue(job);
        }
    }

    /// The answer is about the text as it was when the request arrived.
    async fn ask<P: Send + 'static, T: Send + 'static>(
        &self,
        answer: fn(&mut Session, P) -> T,
        params: P,
    ) -> Result<T> {
        let (sender, reply) = oneshot::channel();
        self.enqueue(move |session| {
            // A request that was cancelled while it waited has no one to hear it.
            if !sender.is_closed() {
                session.read_disk_changes();
                let _ = sender.send(answer(session, params));
            }
        });
        // A job that panics drops its sender.
        reply.await.map_err(|_| Error::internal_error())
    }
}

fn refusal(message: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}

macro_rules! requests {
    ($($method:ident($params:ty) -> $result:ty = $answer:path;)*) => {$(
        async fn $method(&self, params: $params) -> Result<Option<$result>> {
            self.ask($answer, params).await
        }
    )*};
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let abilities = Abilities::of(&params);
        #[expect(deprecated, reason = "some clients send no workspace folders")]
        let folders = params
            .workspace_folders
            .iter()
            .flatten()
            .map(|folder| &folder.uri)
            .chain(&params.root_uri);
        let session =
            Session::start(folders.filter_map(path_of).collect(), abilities, self.client.clone());
        let _ = self.session.set(session.map_err(|error| refusal(error.to_string()))?);
        Ok(InitializeResult {
            capabilities: offered(abilities),
            server_info: Some(ServerInfo {
                name: "brief".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..InitializeResult::default()
        })
    }

    /// Where the server cannot watch the disk itself, it asks the client to.
    async fn initialized(&self, _: InitializedParams) {
        if self.ask(|session, ()| session.needs_client_to_watch(), ()).await == Ok(true) {
            let watchers =
                vec![FileSystemWatcher { glob_pattern: String::from("**/*").into(), kind: None }];
            let registration = Registration {
                id: "files".into(),
                method: "workspace/didChangeWatchedFiles".into(),
                register_options: serde_json::to_value(DidChangeWatchedFilesRegistrationOptions {
                    watchers,
                })
                .ok(),
            };
            let _ = self.client.register_capability(vec![registration]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.enqueue(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.enqueue(|session| session.change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.enqueue(move |session| session.close(&params.text_document.uri));
    }

    /// A save is a good moment to catch up on a disk that sends no events, such as a network share.
    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.enqueue(Session::reload_all);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths: Vec<_> =
            params.changes.iter().filter_map(|change| path_of(&change.uri)).collect();
        self.enqueue(move |session| {
            let paths = paths.iter().map(|path| session.db.real_path(path)).collect();
            session.disk_changed(brief_db::DiskChange::At(paths));
        });
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: Vec<WorkspaceFolder>| -> Vec<_> {
            folders.iter().filter_map(|folder| path_of(&folder.uri)).collect()
        };
        let (added, removed) = (paths(params.event.added), paths(params.event.removed));
        self.enqueue(move |session| session.change_folders(&added, &removed));
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.ask(edits::prepare_rename, params).await?.map_err(refusal)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.ask(edits::rename, params).await?.map_err(refusal)
    }

    requests! {
        completion(CompletionParams) -> CompletionResponse = completion::complete;
        hover(HoverParams) -> Hover = information::hover;
        signature_help(SignatureHelpParams) -> SignatureHelp = information::signature_help;
        inlay_hint(InlayHintParams) -> Vec<InlayHint> = information::inlay_hints;
        goto_definition(GotoDefinitionParams) -> GotoDefinitionResponse = navigation::definition;
        references(ReferenceParams) -> Vec<Location> = navigation::references;
        document_highlight(DocumentHighlightParams) -> Vec<DocumentHighlight> = navigation::highlights;
        document_link(DocumentLinkParams) -> Vec<DocumentLink> = navigation::links;
        code_action(CodeActionParams) -> CodeActionResponse = edits::quick_fixes;
        formatting(DocumentFormattingParams) -> Vec<TextEdit> = edits::format;
        document_symbol(DocumentSymbolParams) -> DocumentSymbolResponse = structure::document_symbols;
        symbol(WorkspaceSymbolParams) -> WorkspaceSymbolResponse = structure::workspace_symbols;
        folding_range(FoldingRangeParams) -> Vec<FoldingRange> = structure::folds;
        selection_range(SelectionRangeParams) -> Vec<SelectionRange> = structure::selection_ranges;
        semantic_tokens_full(SemanticTokensParams) -> SemanticTokensResult = semantic_tokens::full;
        semantic_tokens_range(SemanticTokensRangeParams) -> SemanticTokensRangeResult = semantic_tokens::range;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_its_own_request_and_no_other() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let (service, _socket) =
            tower_lsp_server::LspService::new(|client| Backend::new(client, Arc::default()));
        runtime.block_on(async {
            let backend = service.inner();
            backend.initialize(InitializeParams::default()).await.unwrap();
            assert_eq!(
                backend.ask(|_, ()| -> u8 { panic!("on purpose") }, ()).await,
                Err(Error::internal_error())
            );
            assert_eq!(backend.ask(|_, number| number, 7).await, Ok(7));
        });
    }
}
