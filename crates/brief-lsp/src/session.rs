//! The one writer: owns the database, and applies edits in the order that they arrive.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use brief_db::{ColumnUnit, Database, Db, DiskChange, Watcher};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use crate::documents::{Document, path_for};
use crate::publisher::{self, Open, Snapshot};

type Job = Box<dyn FnOnce(&mut Session) + Send>;

#[derive(Clone)]
pub(crate) struct Handle(Sender<Job>);

impl Handle {
    pub(crate) fn enqueue(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        // The session only ends with the process.
        let _ = self.0.send(Box::new(job));
    }
}

pub(crate) struct Session {
    pub(crate) db: Database,
    unit: ColumnUnit,
    /// The one edited last comes last.
    documents: Vec<Document>,
    /// Without one, the server still hears of changes from the client, and catches up at each save.
    watcher: Option<Watcher>,
    disk_changes: Vec<DiskChange>,
    publisher: Sender<Snapshot>,
    needs_check: bool,
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new()
        .name(name.into())
        .stack_size(brief_analysis::STACK_BYTES)
        .spawn(work)
        .map(drop)
}

impl Session {
    pub(crate) fn start(root: &Path, unit: ColumnUnit, client: Client) -> io::Result<Handle> {
        let (sender, jobs) = mpsc::channel();
        let handle = Handle(sender);
        let from_disk = handle.clone();
        let watcher =
            Watcher::new(move |change| from_disk.enqueue(|session| session.disk_changed(change)));
        let session = Session {
            db: Database::new(root),
            unit,
            documents: Vec::new(),
            watcher: watcher.ok(),
            disk_changes: Vec::new(),
            publisher: publisher::start(client, unit, handle.clone())?,
            needs_check: false,
        };
        spawn("session", move || session.run(&jobs))?;
        Ok(handle)
    }

    fn run(mut self, jobs: &Receiver<Job>) {
        while let Ok(first) = jobs.recv() {
            // A burst of edits is checked once. A panic loses its own job and no other.
            for job in std::iter::once(first).chain(jobs.try_iter()) {
                let _ = catch_unwind(AssertUnwindSafe(|| job(&mut self)));
            }
            self.read_disk_changes();
            if std::mem::take(&mut self.needs_check) {
                let open = self.documents.iter().rev().map(|it| Open {
                    file: it.file,
                    uri: it.uri.clone(),
                    version: it.version,
                });
                let _ = self.publisher.send(Snapshot { db: self.db.clone(), open: open.collect() });
            }
        }
    }

    pub(crate) fn open(&mut self, item: TextDocumentItem) {
        let Some(path) = path_for(&item, self.db.working_folder()) else { return };
        self.take(&item.uri);
        let file = self.db.file(&path);
        self.store(Document { uri: item.uri, version: item.version, file, text: item.text });
    }

    pub(crate) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(mut document) = self.take(&params.text_document.uri) else { return };
        document.version = params.text_document.version;
        params.content_changes.into_iter().for_each(|change| document.apply(change, self.unit));
        self.store(document);
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        let Some(closed) = self.take(uri) else { return };
        self.needs_check = true;
        // One file may be open under two names.
        match self.documents.iter().rposition(|other| other.file == closed.file) {
            Some(index) => {
                let other = self.documents.remove(index);
                self.store(other);
            }
            None => self.db.close_buffer(closed.file),
        }
    }

    fn take(&mut self, uri: &Uri) -> Option<Document> {
        let index = self.documents.iter().rposition(|document| document.uri == *uri)?;
        Some(self.documents.remove(index))
    }

    fn store(&mut self, document: Document) {
        let path = document.file.path(&self.db).to_owned();
        self.db.set_buffer(&path, document.text.clone());
        self.documents.push(document);
        self.needs_check = true;
    }

    pub(crate) fn disk_changed(&mut self, change: DiskChange) {
        self.disk_changes.push(change);
    }

    pub(crate) fn reload_all(&mut self) {
        self.needs_check |= self.db.reload(|_| true);
    }

    /// Watches the files that the last check brought in.
    pub(crate) fn cover_new_files(&mut self) {
        self.needs_check |=
            self.watcher.as_mut().is_some_and(|watcher| watcher.cover(&mut self.db));
    }

    fn read_disk_changes(&mut self) {
        let changes = std::mem::take(&mut self.disk_changes);
        match &mut self.watcher {
            _ if changes.is_empty() => {}
            Some(watcher) => self.needs_check |= watcher.apply(&mut self.db, &changes),
            None => self.reload_all(),
        }
    }
}
