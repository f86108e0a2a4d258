//! Hover, signature help and inlay hints.

use brief_ide::InlayKind;
use tower_lsp_server::ls_types::*;

use super::{cursor, markdown};
use crate::session::Session;

pub(crate) fn hover(session: &mut Session, params: HoverParams) -> Option<Hover> {
    let (file, offset) = cursor(session, &params.text_document_position_params)?;
    let hover = brief_ide::hover(&session.db, file, offset)?;
    Some(Hover {
        contents: HoverContents::Markup(markdown(hover.markdown)),
        range: Some(session.source(file).range(hover.range)),
    })
}

pub(crate) fn signature_help(
    session: &mut Session,
    params: SignatureHelpParams,
) -> Option<SignatureHelp> {
    let (file, offset) = cursor(session, &params.text_document_position_params)?;
    let help = brief_ide::signature_help(&session.db, file, offset)?;
    let parameter = |range| ParameterInformation {
        label: ParameterLabel::Simple(String::from(&help.label[range])),
        documentation: None,
    };
    // The protocol has no way to say "none"; most clients read one past the end so.
    let active_parameter = Some(help.active.unwrap_or(help.parameters.len()) as u32);
    let signature = SignatureInformation {
        parameters: Some(help.parameters.iter().cloned().map(parameter).collect()),
        documentation: (!help.documentation.is_empty())
            .then(|| Documentation::MarkupContent(markdown(help.documentation))),
        label: help.label,
        active_parameter,
    };
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

pub(crate) fn inlay_hints(
    session: &mut Session,
    params: InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let file = session.file(&params.text_document.uri)?;
    let source = session.source(file);
    let hints = brief_ide::inlay_hints(&session.db, file, source.text_range(params.range))
        .into_iter()
        .map(|hint| InlayHint {
            position: source.position(hint.offset),
            label: hint.label.into(),
            kind: Some(if hint.kind == InlayKind::Type {
                InlayHintKind::TYPE
            } else {
                InlayHintKind::PARAMETER
            }),
            padding_right: Some(hint.kind == InlayKind::Parameter),
            padding_left: None,
            text_edits: None,
            tooltip: None,
            data: None,
        });
    Some(hints.collect())
}
