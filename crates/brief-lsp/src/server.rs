//! The protocol's methods. Each hands its job to the session before it awaits anything, because
//! handlers interleave at every `await`, and edits must keep their order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use brief_db::{ColumnUnit, DiskChange};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::session::{Handle, Session};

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
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let offered = params
            .capabilities
            .general
            .as_ref()
            .and_then(|general| general.position_encodings.as_ref());
        let (encoding, unit) = match offered {
            Some(offered) if offered.contains(&PositionEncodingKind::UTF8) => {
                (PositionEncodingKind::UTF8, ColumnUnit::Utf8)
            }
            _ => (PositionEncodingKind::UTF16, ColumnUnit::Utf16),
        };
        #[expect(deprecated, reason = "some clients send no workspace folders")]
        let root = params
            .workspace_folders
            .iter()
            .flatten()
            .map(|folder| &folder.uri)
            .chain(&params.root_uri)
            .find_map(crate::convert::path_of);
        let root = root.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let session = Session::start(&root, unit, self.client.clone())
            .map_err(|_| Error::internal_error())?;
        let _ = self.session.set(session);
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..TextDocumentSyncOptions::default()
        };
        Ok(InitializeResult {
            capabilities: ServerCapabilities {
                position_encoding: Some(encoding),
                text_document_sync: Some(sync.into()),
                ..ServerCapabilities::default()
            },
            server_info: Some(ServerInfo {
                name: "brief".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..InitializeResult::default()
        })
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
        let paths: Vec<_> = params
            .changes
            .iter()
            .filter_map(|change| crate::convert::path_of(&change.uri))
            .collect();
        self.enqueue(move |session| {
            let paths = paths.iter().map(|path| session.db.real_path(path)).collect();
            session.disk_changed(DiskChange::At(paths));
        });
    }
}
