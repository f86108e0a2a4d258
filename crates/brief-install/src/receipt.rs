//! What an install wrote, kept in the state folder so that it can be undone exactly.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::transaction::read_file;
use crate::{Machine, Target, conflict};

pub(crate) const SCHEMA_VERSION: u64 = 1;

/// Not `receipts`, which is BriefSpec's when the two share a state folder.
const FOLDER: &str = "installs";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) schema_version: u64,
    pub(crate) brief_version: String,
    #[serde(flatten)]
    pub(crate) target: Target,
    /// The program that a user's hooks name.
    pub(crate) program: Option<PathBuf>,
    pub(crate) hook_file: Record,
    pub(crate) files: Vec<Record>,
    /// Of the built-in skills that were last offered, whether or not each file was written.
    pub(crate) skills_digest: Option<String>,
    /// Those that an install made.
    pub(crate) folders: BTreeSet<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) path: PathBuf,
    /// Of the file as we left it. None once it also holds a change of the user's.
    pub(crate) sha256: Option<String>,
    /// The backup of what the user had there before the first install.
    pub(crate) original: Option<PathBuf>,
}

impl Record {
    pub(crate) fn describes(&self, bytes: &[u8]) -> bool {
        self.sha256 == Some(brief_db::digest(bytes))
    }

    /// None if there was none, or its backup has been deleted.
    pub(crate) fn original_bytes(&self) -> Option<Vec<u8>> {
        read_file(self.original.as_ref()?).ok()?
    }
}

/// Those of every install on this machine.
pub(crate) struct Receipts(pub(crate) Vec<Receipt>);

impl Receipts {
    /// A damaged one counts as missing, since all can be done without it.
    pub(crate) fn read(machine: &Machine) -> io::Result<Receipts> {
        let mut receipts = Vec::new();
        for entry in machine.state.join(FOLDER).read_dir().into_iter().flatten().flatten() {
            let bytes = read_file(&entry.path()).ok().flatten().unwrap_or_default();
            let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
            if value["schema_version"].as_u64() > Some(SCHEMA_VERSION) {
                return Err(conflict(&entry.path(), "was written by a later brief; use that one"));
            }
            receipts.extend(serde_json::from_value(value));
        }
        Ok(Receipts(receipts))
    }

    pub(crate) fn of(&self, target: &Target) -> Option<&Receipt> {
        self.0.iter().find(|receipt| receipt.target == *target)
    }

    pub(crate) fn forget(&mut self, target: &Target) {
        self.0.retain(|receipt| receipt.target != *target);
    }

    /// Hosts may share a file.
    pub(crate) fn records(&self, path: &Path) -> impl Iterator<Item = &Record> {
        self.0.iter().flat_map(|receipt| &receipt.files).filter(move |record| record.path == path)
    }

    /// Whether the file is as some install left it.
    pub(crate) fn vouch_for(&self, path: &Path, bytes: &[u8]) -> bool {
        self.records(path).any(|record| record.describes(bytes))
    }
}

pub(crate) fn path(machine: &Machine, Target { host, scope, root }: &Target) -> PathBuf {
    let key = brief_state::key(root.as_os_str().as_encoded_bytes());
    machine.state.join(FOLDER).join(format!("{}-{}-{key}.json", host.name(), scope.name()))
}
