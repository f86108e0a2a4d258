//! The contracts, interfaces and manifests of a git revision, in a database of their own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use brief_db::{Content, Database, FileKind, read_stream};

fn git(folder: &Path, arguments: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(["-c", "core.fsmonitor=false"]).args(arguments);
    let started =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child =
        started.map_err(|error| io::Error::other(format!("`git` cannot be started: {error}")))?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut it| it.write_all(input)));
        child.wait_with_output()
    })?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

fn line(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&git(folder, arguments, &[])?).trim_end_matches(['\r', '\n']).into())
}

pub(super) fn top_of(folder: &Path) -> io::Result<PathBuf> {
    line(folder, &["rev-parse", "--show-toplevel"]).map(|it| brief_db::real_folder(it.as_ref()))
}

/// The id of its tree, if `name` is a revision.
pub(super) fn resolve(folder: &Path, name: &str) -> Option<String> {
    line(
        folder,
        &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")],
    )
    .ok()
}

/// Why not even `HEAD` is a revision here, if it is not.
pub(super) fn obstacle(folder: &Path) -> Option<String> {
    // With `--quiet`, git says nothing where only the name is unknown.
    let complaint = line(folder, &["rev-parse", "--verify", "--quiet", "HEAD"]).err()?.to_string();
    let is_in_repository = folder.ancestors().any(|it| it.join(".git").exists());
    Some(match complaint.as_str() {
        "" => "the current branch has no commit yet".into(),
        _ if is_in_repository => complaint,
        _ => "this folder is in no repository".into(),
    })
}

/// Makes `db` see the revision's files, and returns their paths. What git ignores is read from the disk all the same,
/// since interfaces may be generated or installed there.
pub(super) fn check_out(db: &mut Database, top: &Path, tree: &str) -> io::Result<Vec<PathBuf>> {
    let list = |arguments| -> io::Result<Vec<String>> {
        let listed = String::from_utf8_lossy(&git(top, arguments, &[])?).into_owned();
        let is_wanted = |name: &&str| {
            !name.contains('\n')
                && matches!(
                    FileKind::of(name.as_ref()),
                    Some(FileKind::Contract | FileKind::Interface | FileKind::Manifest)
                )
        };
        Ok(listed.split('\0').filter(is_wanted).map(String::from).collect())
    };
    let then = ["ls-tree", "-r", "-z", "--name-only", tree];
    let (names, present) =
        (list(&then)?, list(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?);
    present.iter().for_each(|name| _ = db.set_buffer(&top.join(name), Content::Missing));
    let questions: String = names.iter().map(|name| format!("{tree}:{name}\n")).collect();
    let answers = git(top, &["cat-file", "--batch", "--follow-symlinks"], questions.as_bytes())?;
    let mut rest = &answers[..];
    for name in &names {
        // Each answer is a line that ends in a size, and then as many bytes and a line end.
        let header = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let words = String::from_utf8_lossy(header);
        let size = words.rsplit(' ').next().and_then(|it| it.parse::<usize>().ok());
        let body = size.and_then(|size| rest.get(header.len() + 1..header.len() + 1 + size));
        let body = body.ok_or_else(|| {
            io::Error::other(format!("git cannot read `{name}` in that revision"))
        })?;
        rest = rest.get(header.len() + body.len() + 2..).unwrap_or_default();
        // A link that leaves the repository leads to no revision's file.
        let content = if words.contains(" blob ") {
            read_stream(body)
        } else {
            brief_db::read_file(&top.join(name))
        };
        db.set_buffer(&top.join(name), content);
    }
    Ok(names.iter().map(|name| top.join(name)).collect())
}
