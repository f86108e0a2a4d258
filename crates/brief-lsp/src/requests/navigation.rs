//! Definitions, references, highlights and links.

use brief_analysis::is_plain_markdown;
use brief_analysis::markdown::links_of;
use brief_db::FileKind;
use brief_ide::Place;
use tower_lsp_server::ls_types::*;

use super::cursor;
use crate::session::Session;

/// Each file's URI and ranges. The places of one file must be together.
pub(super) fn by_file<'a>(
    session: &'a Session,
    places: &'a [Place],
) -> impl Iterator<Item = (Uri, impl Iterator<Item = Range>)> {
    places.chunk_by(|a, b| a.file == b.file).filter_map(|places| {
        let source = session.source(places[0].file);
        Some((
            session.uri(places[0].file)?,
            places.iter().map(move |place| source.range(place.range)),
        ))
    })
}

pub(crate) fn definition(
    session: &mut Session,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (file, offset) = cursor(session, &params.text_document_position_params)?;
    let place = brief_ide::definition(&session.db, file, offset)?;
    Some(
        Location::new(session.uri(place.file)?, session.source(place.file).range(place.range))
            .into(),
    )
}

pub(crate) fn references(session: &mut Session, params: ReferenceParams) -> Option<Vec<Location>> {
    let (file, offset) = cursor(session, &params.text_document_position)?;
    let project = session.project_files(Some(file));
    let references = brief_ide::references(&session.db, file, offset, &project).into_iter();
    let places: Vec<Place> = references
        .filter(|it| params.context.include_declaration || !it.is_definition)
        .map(|it| it.place)
        .collect();
    Some(
        by_file(session, &places)
            .flat_map(|(uri, ranges)| ranges.map(move |range| Location::new(uri.clone(), range)))
            .collect(),
    )
}

pub(crate) fn highlights(
    session: &mut Session,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let (file, offset) = cursor(session, &params.text_document_position_params)?;
    let source = session.source(file);
    let highlights = brief_ide::references_in(&session.db, file, offset).into_iter().map(|it| {
        DocumentHighlight {
            range: source.range(it.place.range),
            kind: Some(if it.is_definition {
                DocumentHighlightKind::WRITE
            } else {
                DocumentHighlightKind::READ
            }),
        }
    });
    Some(highlights.collect())
}

pub(crate) fn links(
    session: &mut Session,
    params: DocumentLinkParams,
) -> Option<Vec<DocumentLink>> {
    let db = &session.db;
    let file = session.file(&params.text_document.uri)?;
    if !matches!(file.kind(db), Some(FileKind::Spec | FileKind::Markdown))
        || is_plain_markdown(db, file)
    {
        return None;
    }
    let links = links_of(db, file).into_iter().filter_map(|link| {
        let line = link.line.map(|line| format!("#L{line}")).unwrap_or_default();
        let target = format!("{}{line}", session.uri(link.target)?.as_str()).parse().ok()?;
        Some(DocumentLink {
            range: session.source(file).range(link.range),
            target: Some(target),
            tooltip: None,
            data: None,
        })
    });
    Some(links.collect())
}
