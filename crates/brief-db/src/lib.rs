//! The database's inputs: the text of files, their absence, the manifest and the project's shape.
//!
//! This is the only crate under the checker that touches the disk. It knows none of the
//! language's rules.

mod database;
mod discovery;
mod disk;
mod file;
mod lines;
mod links;
mod lock;
mod manifest;
mod parallel;
mod project;
mod rewrite;
mod settings;
mod watch;

pub use database::{Database, Db};
pub use discovery::{Discovery, names_in};
pub use disk::{MAX_FILE_BYTES, read as read_file, read_stream, real_folder};
pub use file::{Content, File, FileKind};
pub use lines::{ColumnUnit, Lines, Position, line_end, lines_of};
pub use links::LocalDisk;
pub use lock::{Hashes, Lock, LockEntry, digest, lock_of};
pub use manifest::{
    BUILTIN_VERIFIERS, Manifest, ManifestProblem, ParsedManifest, Server, Template, parse_manifest,
};
pub use parallel::{STACK_BYTES, in_parallel, map_in_parallel};
pub use project::{MANIFEST_NAME, Project, is_shared_folder, possible_roots, project_of};
pub use rewrite::{Access, Encoding, create_file, remove_file, rewrite, rewrite_bytes, write_file};
pub use settings::{
    CheckpointPolicy, CheckpointSettings, Configuration, DefaultMode, Onboarding, OutcomePolicy,
    PROJECT_SETTINGS_NAME, Settings, SuperviseSettings, settings_problems,
};
pub use watch::{DiskChange, Watcher};
