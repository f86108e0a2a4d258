//! The hashes that a journal holds in place of words and paths.

use std::ffi::OsStr;
use std::path::Path;

use brief_db::real_folder;
use brief_shell::{Command, Script};
use brief_state::SessionFolder;
use sha2::{Digest, Sha256};

use super::{MAX_RUNS, Run, recorded};
use crate::programs;
use crate::tree::root_of;

pub(crate) fn hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> u64 {
    let digest =
        parts.into_iter().fold(Sha256::new(), |sum, it| sum.chain_update(it).chain_update([0]));
    // Few enough bits for any reader of JSON to hold exactly.
    digest.finalize()[..6].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Hashes with a session's own salt, so that equal commands of two sessions cannot be told to be equal.
pub(crate) struct Hasher(Vec<u8>);

impl Hasher {
    pub(crate) fn of(session: &SessionFolder) -> Hasher {
        Hasher(session.name().into())
    }

    fn all<'a>(&'a self, parts: impl Iterator<Item = &'a [u8]>) -> u64 {
        hash(std::iter::once(&self.0[..]).chain(parts))
    }

    pub(super) fn call(&self, id: u64) -> u64 {
        self.all(std::iter::once(&id.to_le_bytes()[..]))
    }

    pub(crate) fn name(&self, name: &str) -> u32 {
        self.all(std::iter::once(name.as_bytes())) as u32
    }

    /// As a call's `mentions` would hold it.
    pub(crate) fn file_name(&self, path: &Path) -> u32 {
        self.name(&path.file_name().unwrap_or_default().to_string_lossy())
    }

    /// As a `Listing` holds it.
    pub(crate) fn entry(&self, name: &OsStr) -> u32 {
        self.folder(name.as_ref())
    }

    pub(crate) fn folder(&self, folder: &Path) -> u32 {
        self.all(folder.iter().map(|name| name.as_encoded_bytes())) as u32
    }

    pub(crate) fn words(&self, command: &Command) -> u64 {
        self.all(command.words.iter().map(|word| word.text.as_bytes()))
    }

    /// Of a command line as it is typed, and of the folder where its work begins.
    pub(crate) fn line(&self, text: &str, runs: &[Run]) -> u64 {
        let mut text = text.trim().trim_end_matches(" 2>&1");
        while let Some((_, rest)) = text
            .strip_prefix("cd ")
            .and_then(|it| it.split_once("&&"))
            .filter(|it| !it.0.contains(['|', ';', '\n']))
        {
            text = rest.trim_start();
        }
        let folder = runs.first().and_then(|it| it.folder).unwrap_or_default().to_le_bytes();
        self.all(
            text.split_whitespace()
                .filter(|it| *it != "\\")
                .map(str::as_bytes)
                .chain([&folder[..]]),
        )
    }

    /// One at least: a line such as `[[ -f a ]]` starts no program, and still runs somewhere.
    pub(crate) fn runs(&self, script: &Script, folder: &Path) -> Vec<Run> {
        let commands = recorded(script);
        if commands.is_empty() {
            return Script::read(":", folder, None)
                .commands
                .iter()
                .map(|it| self.run(it))
                .collect();
        }
        let by_folder =
            commands[..commands.len().min(MAX_RUNS)].chunk_by(|a, b| a.folder == b.folder);
        let runs = by_folder.flat_map(|commands| {
            let place = self.place(commands[0]);
            commands.iter().map(move |it| self.run_at(it, place))
        });
        runs.collect()
    }

    pub(crate) fn run(&self, command: &Command) -> Run {
        self.run_at(command, self.place(command))
    }

    /// Of its real folder, and of the root of the project there.
    fn place(&self, command: &Command) -> Option<(u32, u32)> {
        let folder = real_folder(command.folder.as_ref()?);
        Some((self.folder(&folder), self.folder(root_of(&folder))))
    }

    fn run_at(&self, command: &Command, place: Option<(u32, u32)>) -> Run {
        let (folder, root) = place.unzip();
        Run {
            words: self.words(command),
            variables: self.all(command.variables.iter().map(String::as_bytes)) as u32,
            folder,
            root,
            if_passed: command.if_passed,
            if_failed: command.if_failed,
            is_incidental: programs::is_incidental(command),
            may_write: programs::may_write(command),
        }
    }
}
