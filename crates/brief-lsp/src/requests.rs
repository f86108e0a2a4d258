//! Each request, from the protocol's types to `brief-ide` and back.

pub(crate) mod completion;
pub(crate) mod edits;
pub(crate) mod information;
pub(crate) mod navigation;
pub(crate) mod semantic_tokens;
pub(crate) mod structure;

use brief_db::File;
use text_size::TextSize;
use tower_lsp_server::ls_types::{MarkupContent, MarkupKind, TextDocumentPositionParams};

use crate::session::Session;

fn cursor(session: &Session, params: &TextDocumentPositionParams) -> Option<(File, TextSize)> {
    let file = session.file(&params.text_document.uri)?;
    Some((file, session.source(file).offset(params.position)))
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
