//! Checks snapshots, and tells the client what changed.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};

use brief_analysis::check_files;
use brief_db::{ColumnUnit, Database, File};
use rustc_hash::FxHashMap;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{Diagnostic, Uri};

use crate::capabilities::Abilities;
use crate::convert::Source;
use crate::session::{Handle, Session, spawn};

pub(crate) struct Snapshot {
    pub(crate) db: Database,
    /// The one edited last comes first.
    pub(crate) open: Vec<Open>,
    /// Whether the editor should ask again for hints and colours.
    pub(crate) refresh: bool,
}

pub(crate) struct Open {
    pub(crate) file: File,
    pub(crate) uri: Uri,
    pub(crate) version: i32,
}

#[derive(Clone, PartialEq)]
struct Publication {
    /// `None` for a file that is not open, such as a broken interface that an open contract imports.
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) fn start(
    client: Client,
    abilities: Abilities,
    session: Handle,
) -> io::Result<Sender<Snapshot>> {
    let (sender, snapshots) = mpsc::channel::<Snapshot>();
    let runtime = tokio::runtime::Handle::current();
    spawn("publisher", move || {
        let mut shown: FxHashMap<Uri, Publication> = FxHashMap::default();
        let mut refresh = false;
        for snapshot in &snapshots {
            let waiting = std::iter::once(snapshot).chain(snapshots.try_iter());
            let Some(latest) = waiting.inspect(|snapshot| refresh |= snapshot.refresh).last()
            else {
                continue;
            };
            // A write cancels the check, and then sends a newer snapshot. This one is dropped
            // before anything is sent, so a slow client never holds up a write.
            let Ok(current) =
                catch_unwind(AssertUnwindSafe(move || check(&latest, abilities.unit)))
            else {
                continue;
            };
            let mut previous = std::mem::take(&mut shown);
            let publish = |uri, Publication { version, diagnostics }| {
                runtime.block_on(client.publish_diagnostics(uri, diagnostics, version))
            };
            for (uri, publication) in current {
                if previous.remove(&uri).as_ref() != Some(&publication) {
                    publish(uri.clone(), publication.clone());
                }
                shown.insert(uri, publication);
            }
            for uri in previous.into_keys() {
                publish(uri, Publication { version: None, diagnostics: Vec::new() });
            }
            session.enqueue(Session::cover_new_files);
            if std::mem::take(&mut refresh) {
                runtime.spawn(ask_for_refresh(client.clone(), abilities));
            }
        }
    })?;
    Ok(sender)
}

async fn ask_for_refresh(client: Client, abilities: Abilities) {
    if abilities.refreshes_hints {
        let _ = client.inlay_hint_refresh().await;
    }
    if abilities.refreshes_tokens {
        let _ = client.semantic_tokens_refresh().await;
    }
}

fn check(Snapshot { db, open, .. }: &Snapshot, unit: ColumnUnit) -> Vec<(Uri, Publication)> {
    let files: Vec<File> = open.iter().map(|document| document.file).collect();
    let mut publications = Vec::new();
    for checked in check_files(db, &files) {
        let opened = open.iter().filter(|document| document.file == checked.file);
        let mut names: Vec<(Uri, Option<i32>)> =
            opened.map(|it| (it.uri.clone(), Some(it.version))).collect();
        if names.is_empty() && !checked.diagnostics.is_empty() {
            names.extend(Uri::from_file_path(checked.file.path(db)).map(|uri| (uri, None)));
        }
        for (uri, version) in names {
            let convert =
                |diagnostic| Source::of(db, checked.file, unit).diagnostic(&uri, diagnostic);
            let diagnostics = checked.diagnostics.iter().map(convert).collect();
            publications.push((uri, Publication { version, diagnostics }));
        }
    }
    publications
}
