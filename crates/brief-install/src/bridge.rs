//! The static `brief-hook` that a project checks in for Copilot's cloud agent.

use std::io;
use std::path::{Path, PathBuf};

use crate::command::HOOK_PROGRAM;
use crate::transaction::read_file;
use crate::{Machine, Target};

/// GitHub sets it in the cloud agent's sandbox. Without it, the bridge is never run.
pub(crate) const CLOUD_MARKER: &str = "COPILOT_AGENT_PROMPT";
pub(crate) const FOLDER: &str = ".github/brief/";
/// Its name in a release, beside `brief`.
const RELEASED_NAME: &str = "brief-hook-linux-x86_64";

const X86_64: u64 = 62;
const INTERPRETER_SEGMENT: u64 = 3;

pub(crate) fn path(target: &Target) -> PathBuf {
    target.path(Path::new(FOLDER).join(HOOK_PROGRAM))
}

pub(crate) fn remedy(target: &Target) -> String {
    format!(
        "run `{} --bridge-binary FILE`, or put `{RELEASED_NAME}` from a release beside `brief`",
        target.install_command()
    )
}

/// `named`, or else the release's if it has one.
pub(crate) fn load(machine: &Machine, named: Option<&Path>) -> io::Result<Option<Vec<u8>>> {
    let path = named.map_or_else(|| machine.release.join(RELEASED_NAME), PathBuf::from);
    let bytes = read_file(&path).map_err(|error| io::Error::other(error.to_string()))?;
    let absence = named.map(|_| "does not exist");
    match bytes.as_deref().map_or(absence, defect) {
        Some(defect) => Err(io::Error::other(format!("the bridge `{}` {defect}", path.display()))),
        None => Ok(bytes),
    }
}

/// Why the sandbox could not run it. The file is only read.
pub(crate) fn defect(bytes: &[u8]) -> Option<&'static str> {
    let is_dynamic = |(kind, _): &(u64, u64)| *kind == INTERPRETER_SEGMENT;
    let is_cut = |(_, end): &(u64, u64)| *end > bytes.len() as u64;
    // The magic number, 64 bits, and the least significant byte first.
    if !bytes.starts_with(b"\x7fELF\x02\x01") || number(bytes, 18, 2) != Some(X86_64) {
        return Some("is not a program for Linux on x86-64");
    }
    match segments(bytes).filter(|all| !all.iter().any(is_cut)) {
        None => Some("is cut short"),
        Some(all) if all.iter().any(is_dynamic) => {
            Some("is linked dynamically, and must be static")
        }
        _ if memchr::memmem::find(bytes, HOOK_PROGRAM.as_bytes()).is_none() => {
            Some("is not `brief-hook`")
        }
        _ => None,
    }
}

/// The type of each segment of an ELF file, and where in the file it ends.
fn segments(bytes: &[u8]) -> Option<Vec<(u64, u64)>> {
    let table = bytes.get(usize::try_from(number(bytes, 32, 8)?).ok()?..)?;
    let (size, count) = (number(bytes, 54, 2)? as usize, number(bytes, 56, 2)? as usize);
    let segment = |header: &[u8]| {
        Some((number(header, 0, 4)?, number(header, 8, 8)?.checked_add(number(header, 32, 8)?)?))
    };
    (0..count).map(|index| segment(table.get(index * size..)?)).collect()
}

fn number(bytes: &[u8], offset: usize, length: usize) -> Option<u64> {
    let digits = bytes.get(offset..offset + length)?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | u64::from(digit)))
}
