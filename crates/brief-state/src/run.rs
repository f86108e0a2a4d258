//! A task's run: which one is current, and which `@once` calls it has spent.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::disk::{failed_to, lock, read_if_there};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    run: String,
    /// By `Skill.function`.
    spent: BTreeMap<String, usize>,
}

impl Ledger {
    fn fresh() -> Ledger {
        Ledger { version: VERSION, run: new_id(), spent: BTreeMap::new() }
    }
}

/// Ids sort by the time when they were made.
pub fn new_id() -> String {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S");
    format!("{time}-{:08x}", RandomState::new().hash_one(()) as u32)
}

/// It lasts across processes, until a person starts another.
pub struct SharedRun {
    path: PathBuf,
    /// The id, and the time of the file that it was read from.
    seen: RefCell<Option<(SystemTime, Rc<str>)>>,
}

impl SharedRun {
    pub(crate) fn at(path: PathBuf) -> SharedRun {
        SharedRun { path, seen: RefCell::default() }
    }

    /// Starts the first run if there has been none. Notices a reset by another process.
    pub fn id(&self) -> io::Result<Rc<str>> {
        let modified = fs::metadata(&self.path).and_then(|it| it.modified()).ok();
        if let Some((_, id)) = self.seen.borrow().as_ref().filter(|it| Some(it.0) == modified) {
            return Ok(id.clone());
        }
        let id: Rc<str> = match self.read()? {
            Some(ledger) => ledger.run.into(),
            None => self.update(|ledger| (ledger.run.as_str().into(), true))?,
        };
        self.seen.replace(modified.map(|modified| (modified, id.clone())));
        Ok(id)
    }

    pub fn spent(&self, function: &str) -> io::Result<usize> {
        Ok(self.read()?.and_then(|ledger| ledger.spent.get(function).copied()).unwrap_or(0))
    }

    /// Spends one of `limit` calls, and returns only once that is on the disk. False if none is left.
    pub fn reserve(&self, function: &str, limit: usize) -> io::Result<bool> {
        self.update(|ledger| {
            let spent = ledger.spent.entry(function.into()).or_default();
            let is_free = *spent < limit;
            *spent += usize::from(is_free);
            (is_free, is_free)
        })
    }

    /// Starts another run, even if the last one's file is damaged. Returns whether there was one.
    pub fn reset(&self) -> io::Result<bool> {
        let _lock = self.lock()?;
        let existed = self.path.exists();
        self.write(&Ledger::fresh()).map(|()| existed)
    }

    /// `change` returns a value, and whether to save the ledger.
    fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> (T, bool)) -> io::Result<T> {
        let _lock = self.lock()?;
        let mut ledger = self.read()?.unwrap_or_else(Ledger::fresh);
        let (value, has_changed) = change(&mut ledger);
        if has_changed {
            self.write(&ledger)?;
        }
        Ok(value)
    }

    /// The ledger itself is replaced at each write, so it cannot carry the lock.
    fn lock(&self) -> io::Result<fs::File> {
        lock(&self.path.with_extension("lock")).map_err(failed_to("write", &self.path))
    }

    /// A damaged ledger is never taken for an empty one, which would give its calls back.
    fn read(&self) -> io::Result<Option<Ledger>> {
        let Some(bytes) = read_if_there(&self.path)? else { return Ok(None) };
        match serde_json::from_slice::<Ledger>(&bytes) {
            Ok(ledger) if ledger.version == VERSION => Ok(Some(ledger)),
            _ => Err(io::Error::other(format!(
                "`{}` is damaged or from a later version; `brief state reset --run FILE` starts a new run",
                self.path.display()
            ))),
        }
    }

    fn write(&self, ledger: &Ledger) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let attempt = || {
            let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
            temporary.write_all(&serde_json::to_vec(ledger)?)?;
            // The system's own clock for files is too coarse to tell two quick writes apart.
            temporary.as_file().set_modified(SystemTime::now())?;
            temporary.as_file().sync_all()?;
            temporary.persist(&self.path)?;
            brief_platform::sync_folder(folder)
        };
        attempt().map_err(failed_to("write", &self.path))
    }
}
