//! The one writer: owns the database, and applies edits in the order that they arrive.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use brief_analysis::semantic::index_of;
use brief_db::{Database, Db, DiskChange, File, FileKind, Watcher, lines_of};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use crate::capabilities::Abilities;
use crate::convert::{Source, path_of};
use crate::documents::{Document, path_for};
use crate::publisher::{self, Open, Snapshot};
use crate::workspace::{self, Workspace};

/// How long the editor must be quiet before the project is indexed.
const IDLE: Duration = Duration::from_millis(100);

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
    pub(crate) abilities: Abilities,
    handle: Handle,
    workspace: Workspace,
    /// The one edited last comes last.
    documents: Vec<Document>,
    /// Without one, the server still hears of changes from the client, and catches up at each save.
    watcher: Option<Watcher>,
    disk_changes: Vec<DiskChange>,
    publisher: Sender<Snapshot>,
    needs_check: bool,
    needs_indexing: bool,
    /// Whether a change may show in the hints and colours of files other than its own.
    reaches_other_files: bool,
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new()
        .name(name.into())
        .stack_size(brief_analysis::STACK_BYTES)
        .spawn(work)
        .map(drop)
}

impl Session {
    pub(crate) fn start(
        folders: Vec<PathBuf>,
        abilities: Abilities,
        client: Client,
    ) -> io::Result<Handle> {
        let (sender, jobs) = mpsc::channel();
        let handle = Handle(sender);
        let from_disk = handle.clone();
        let watcher =
            Watcher::new(move |change| from_disk.enqueue(|session| session.disk_changed(change)));
        let root = folders.first().cloned().or_else(|| std::env::current_dir().ok());
        let mut session = Session {
            db: Database::new(&root.unwrap_or_default()),
            abilities,
            handle: handle.clone(),
            workspace: Workspace::default(),
            documents: Vec::new(),
            watcher: watcher.ok(),
            disk_changes: Vec::new(),
            publisher: publisher::start(client, abilities, handle.clone())?,
            needs_check: false,
            needs_indexing: false,
            reaches_other_files: false,
        };
        session.change_folders(&folders, &[]);
        spawn("session", move || session.run(&jobs))?;
        Ok(handle)
    }

    fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            let first: Job =
                match jobs.recv_timeout(if self.needs_indexing { IDLE } else { Duration::MAX }) {
                    Ok(job) => job,
                    Err(RecvTimeoutError::Timeout) => Box::new(Session::index_project),
                    Err(RecvTimeoutError::Disconnected) => return,
                };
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
                let refresh = std::mem::take(&mut self.reaches_other_files);
                let _ = self.publisher.send(Snapshot {
                    db: self.db.clone(),
                    open: open.collect(),
                    refresh,
                });
                self.needs_indexing = true;
            }
        }
    }

    /// Finds and indexes the projects of the open files on other threads. Markdown alone is no
    /// reason to, since it may be open in any project at all.
    fn index_project(&mut self) {
        self.needs_indexing = false;
        let ours =
            self.documents.iter().filter(|it| it.file.kind(&self.db) != Some(FileKind::Markdown));
        let mut roots = ours.filter_map(|document| workspace::root_of(&self.db, document.file));
        if let Some(root) = roots.find(|root| !self.workspace.is_listed(root)).map(PathBuf::from) {
            let (handle, changes) = (self.handle.clone(), self.workspace.changes);
            let _ = spawn("search", move || {
                let found = workspace::search(&root);
                handle.enqueue(move |session| {
                    // Trying again at once could go on for as long as the disk is busy.
                    if session.workspace.changes != changes {
                        return;
                    }
                    if !session.workspace.is_listed(&root) {
                        session.workspace.adopt(&session.db, root, found, session.watcher.as_mut());
                    }
                    session.cover_new_files();
                    session.index_project();
                });
            });
            return;
        }
        let (db, files) = (self.db.clone(), self.workspace.listed_files());
        let index = move || {
            files.into_iter().for_each(|file| _ = (index_of(&db, file), lines_of(&db, file)))
        };
        // The next write cancels it, and is followed by another.
        let _ = spawn("indexer", move || drop(catch_unwind(AssertUnwindSafe(index))));
    }

    /// The file behind a URI, whether or not it is open.
    pub(crate) fn file(&self, uri: &Uri) -> Option<File> {
        let open = self
            .documents
            .iter()
            .rfind(|document| document.uri == *uri)
            .map(|document| document.file);
        open.or_else(|| {
            path_of(uri).filter(|path| FileKind::of(path).is_some()).map(|path| self.db.file(&path))
        })
    }

    /// As the editor knows the file, if it has it open.
    pub(crate) fn uri(&self, file: File) -> Option<Uri> {
        let open = self.documents.iter().rfind(|document| document.file == file);
        open.map(|document| document.uri.clone())
            .or_else(|| Uri::from_file_path(file.path(&self.db)))
    }

    pub(crate) fn source(&self, file: File) -> Source<'_> {
        Source::of(&self.db, file, self.abilities.unit)
    }

    /// Every contract, interface and spec that a search from `origin` must look at.
    pub(crate) fn project_files(&mut self, origin: Option<File>) -> Vec<File> {
        let open: Vec<File> =
            origin.into_iter().chain(self.documents.iter().map(|document| document.file)).collect();
        let files = self.workspace.files(&self.db, &open, self.watcher.as_mut());
        self.cover_new_files();
        files
    }

    pub(crate) fn change_folders(&mut self, added: &[PathBuf], removed: &[PathBuf]) {
        let real = |folders: &[PathBuf]| -> Vec<PathBuf> {
            folders.iter().map(|folder| self.db.real_folder(folder)).collect()
        };
        let (added, removed) = (real(added), real(removed));
        self.workspace.folders.retain(|folder| !removed.contains(folder));
        self.workspace.folders.extend(added);
    }

    pub(crate) fn needs_client_to_watch(&self) -> bool {
        self.watcher.is_none() && self.abilities.watches_files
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
        params
            .content_changes
            .into_iter()
            .for_each(|change| document.apply(change, self.abilities.unit));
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
        self.reaches_other_files |= document.file.kind(&self.db) == Some(FileKind::Interface);
        self.documents.push(document);
        self.needs_check = true;
    }

    pub(crate) fn disk_changed(&mut self, change: DiskChange) {
        self.workspace.note(&change);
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

    pub(crate) fn read_disk_changes(&mut self) {
        let changes = std::mem::take(&mut self.disk_changes);
        match &mut self.watcher {
            _ if changes.is_empty() => {}
            Some(watcher) => {
                let changed = watcher.apply(&mut self.db, &changes);
                self.needs_check |= changed;
                self.reaches_other_files |= changed;
            }
            None => self.reload_all(),
        }
    }
}
