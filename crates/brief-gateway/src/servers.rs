//! The servers of one project, each started at most once at a time.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use brief_analysis::runtime::Gate;
use brief_db::{Db, LocalDisk, Manifest, Project, Server};
use brief_mcp::{Live, Observer, Raw, Upstream, raw};
use brief_policy::Skills;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tokio::sync::Notify;

use crate::secrets::Secrets;
use crate::{environment, needed_variables};

pub struct Servers {
    pub root: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) secrets: Secrets,
    /// Each variable of a `needs env`, with the skills of its task.
    needed: Vec<(String, Skills)>,
    /// By skill, or by `@` and a verifier's name.
    upstreams: RefCell<FxHashMap<SmolStr, Rc<Upstream>>>,
    disks: RefCell<FxHashMap<SmolStr, Option<LocalDisk>>>,
    /// What servers are told that their client can do.
    pub(crate) capabilities: RefCell<Raw>,
    /// Whether the servers' own logs are passed on to standard error.
    pub shows_logs: Cell<bool>,
    changed: RefCell<BTreeSet<SmolStr>>,
    has_changed: Notify,
}

impl Servers {
    /// Those of the project around `folder`. What any of `gates` needs is a secret; only what those
    /// that are `in_use` need is passed on.
    pub fn new(
        db: &dyn Db,
        folder: &Path,
        gates: &[Gate],
        in_use: impl Fn(&Gate) -> bool,
    ) -> Rc<Servers> {
        let project = Project::around(db, folder);
        let root = project.root.as_deref().unwrap_or(folder);
        let manifest = project.manifest(db).cloned().unwrap_or_default();
        let needed = gates.iter().filter(|gate| in_use(gate)).flat_map(|gate| {
            needed_variables(gate).map(|name| (name.to_owned(), gate.policy.skills.clone()))
        });
        Rc::new(Servers {
            secrets: Secrets::new(root, &manifest, gates.iter().flat_map(needed_variables)),
            root: root.into(),
            manifest,
            needed: needed.collect(),
            upstreams: RefCell::default(),
            disks: RefCell::default(),
            capabilities: RefCell::new(raw(&serde_json::json!({}))),
            shows_logs: Cell::new(false),
            changed: RefCell::default(),
            has_changed: Notify::new(),
        })
    }

    fn table(&self, name: &str) -> Option<&Server> {
        match name.strip_prefix('@') {
            Some(verifier) => self.manifest.verifier(verifier),
            None => self.manifest.skill(name),
        }
    }

    /// Starts the server if need be. The error is a whole sentence, free of secrets.
    pub(crate) async fn ready(self: &Rc<Self>, name: &str) -> Result<Live, String> {
        let attempt = async { self.upstream(name)?.ready().await };
        attempt.await.map_err(|problem| self.blame(name, &problem))
    }

    /// Makes a sentence of what a server did.
    pub(crate) fn blame(&self, name: &str, problem: &str) -> String {
        format!("the server of `{name}` {}", self.printable(problem))
    }

    /// Text from a server, without secrets or control characters, and not too long to read.
    pub(crate) fn printable(&self, text: &str) -> String {
        let masked = self.secrets.mask(text);
        let mut chars = masked.chars().map(|char| if char.is_control() { ' ' } else { char });
        let head: String = chars.by_ref().take(600).collect();
        if chars.next().is_some() { head + "…" } else { head }
    }

    fn upstream(self: &Rc<Self>, name: &str) -> Result<Rc<Upstream>, String> {
        if let Some(upstream) = self.upstreams.borrow().get(name) {
            return Ok(upstream.clone());
        }
        // A variable that some server's table names is meant for that server alone.
        let is_claimed =
            |key: &str| self.manifest.servers().flat_map(Server::variables).any(|it| it == key);
        let shared: Vec<&str> = (self.needed.iter())
            .filter(|(_, skills)| name.starts_with('@') || skills.iter().any(|skill| skill == name))
            .map(|(key, _)| key.as_str())
            .filter(|key| !is_claimed(key))
            .collect();
        let launch = environment::launch(
            &self.root,
            self.table(name).unwrap_or(&Server::default()),
            &shared,
        )?;
        let listener = Rc::new(Listener { name: name.into(), servers: Rc::downgrade(self) });
        let upstream = Upstream::new(launch, self.capabilities.borrow().clone(), listener);
        self.upstreams.borrow_mut().insert(name.into(), upstream.clone());
        Ok(upstream)
    }

    /// The files that a skill's server sees, if they are this machine's.
    pub(crate) fn disk(&self, skill: &str) -> Option<LocalDisk> {
        let find =
            || environment::disk(&self.root, self.table(skill).unwrap_or(&Server::default()));
        self.disks
            .borrow_mut()
            .entry(skill.into())
            .or_insert_with(find)
            .as_ref()
            .map(LocalDisk::fresh)
    }

    /// Some servers list a tool only to a client that can answer its questions.
    pub(crate) fn claim_every_capability(&self) {
        let all = serde_json::json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {} });
        self.capabilities.replace(raw(&all));
    }

    pub(crate) fn note_change(&self, skill: &str) {
        self.changed.borrow_mut().insert(skill.into());
        self.has_changed.notify_one();
    }

    /// Waits until some servers' tools may have changed.
    pub(crate) async fn changes(&self) -> BTreeSet<SmolStr> {
        self.has_changed.notified().await;
        self.changed.take()
    }
}

/// Standard error is the only place for a server to talk to a person.
pub(crate) fn warn(message: &str) {
    let _ = std::io::stderr().write_all(format!("brief: {message}\n").as_bytes());
}

struct Listener {
    name: SmolStr,
    servers: Weak<Servers>,
}

impl Observer for Listener {
    fn log(&self, line: &str) {
        if let Some(servers) = self.servers.upgrade().filter(|it| it.shows_logs.get()) {
            warn(&format!("[{}] {}", self.name, servers.printable(line)));
        }
    }

    fn tools_changed(&self) {
        if let Some(servers) = self.servers.upgrade() {
            servers.note_change(&self.name);
        }
    }
}
