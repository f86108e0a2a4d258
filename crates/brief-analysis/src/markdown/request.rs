//! Rules for an agent's requests, and what a sound one asks for.

use std::path::Path;

use brief_db::{Db, File, FileKind};
use brief_markdown::request::{
    CHANGE_MARKER, CLOSER, LEASE_MARKER, PREFIXES, Patch, Request, RequestKind, Verb,
};
use brief_markdown::{Keyword, Slice};

use super::spec::patch::{Patched, patched};
use super::{list_names, outline_of};
use crate::Diagnostic;
use crate::registry::request::{FORBIDDEN_LEASE, MALFORMED_REQUEST};
use crate::wording::{clip, closest};

const MAX_PATCHES: usize = 64;
const MAX_LEASED_FILES: usize = 16;

pub enum Asked<'t> {
    Change(Patched),
    Lease { files: Vec<Slice<'t>>, reason: String },
}

/// What `reply` asks of the project with this `spec`, if anything.
pub fn request_in<'t>(
    db: &'t dyn Db,
    reply: File,
    spec: File,
) -> Option<Result<Asked<'t>, Vec<Diagnostic>>> {
    let requests = Request::all(&outline_of(db, reply)?);
    let (request, later) = requests.split_first()?;
    if let Some(second) = later.first() {
        let problem = Diagnostic::new(
            &MALFORMED_REQUEST,
            second.opener.range(),
            "this is the reply's second request",
        );
        return Some(Err(vec![
            problem.fix("put all patches in one block, and ask for a lease in a reply of its own"),
        ]));
    }
    Some(read(db, request, spec))
}

/// For a reply with no request, but with the marker of one at the start of a line.
pub fn shown_request(reply: &str) -> Option<Diagnostic> {
    let is_opener = |line: &&str| {
        let comment = ["<!--", "&lt;!--"]
            .iter()
            .find_map(|it| line.trim_start_matches([' ', '\t', '>']).strip_prefix(it));
        comment.is_some_and(|it| PREFIXES.iter().any(|prefix| it.trim_start().starts_with(prefix)))
    };
    let problem = malformed(
        Slice::whole(reply).part(reply.lines().find(is_opener)?),
        "this block is only shown, so it asks for nothing",
    );
    Some(problem.fix("take it out of its code fence or quote, and do not indent it; or leave it out if it is no request"))
}

/// Where there is no spec, a change is judged by its form alone.
pub(super) fn check(db: &dyn Db, request: &Request<'_>, spec: Option<File>) -> Vec<Diagnostic> {
    match spec {
        Some(spec) => read(db, request, spec).err().unwrap_or_default(),
        None => faults_of_form(request),
    }
}

fn read<'t>(db: &dyn Db, request: &Request<'t>, spec: File) -> Result<Asked<'t>, Vec<Diagnostic>> {
    match (&request.kind, faults_of_form(request)) {
        (RequestKind::Change(patches, _), faults) if faults.is_empty() => {
            patched(db, spec, patches, request.opener.range()).map(Asked::Change)
        }
        (RequestKind::Lease { files, reason }, faults) if faults.is_empty() => {
            let reason = reason.iter().map(|line| line.text).collect::<Vec<_>>().join(" ");
            Ok(Asked::Lease { files: files.clone(), reason })
        }
        (_, faults) => Err(faults),
    }
}

fn malformed(place: Slice<'_>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(&MALFORMED_REQUEST, place.range(), message)
}

fn faults_of_form(request: &Request<'_>) -> Vec<Diagnostic> {
    let at_opener = |message: &str| malformed(request.opener, message);
    vec![match &request.kind {
        RequestKind::Unknown(name) => {
            malformed(*name, format!("unknown marker `{}`", clip(name.text)))
                .fix(format!("write `{CHANGE_MARKER}` or `{LEASE_MARKER}`"))
                .respell(closest(name.text, [CHANGE_MARKER, LEASE_MARKER]))
        }
        _ if request.closer.is_none() => {
            at_opener("this block is never closed").fix(format!("end it with `{CLOSER}`"))
        }
        RequestKind::Change(_, Some(stray)) => malformed(*stray, "this text belongs to no patch"),
        RequestKind::Change(patches, _) if !(1..=MAX_PATCHES).contains(&patches.len()) => {
            at_opener(&format!("a change needs from 1 to {MAX_PATCHES} patches"))
        }
        RequestKind::Change(patches, _) => {
            return patches.iter().filter_map(fault_of_patch).collect();
        }
        RequestKind::Lease { files, reason }
            if reason.is_empty() || !(1..=MAX_LEASED_FILES).contains(&files.len()) =>
        {
            at_opener(&format!("a lease needs a reason, and from 1 to {MAX_LEASED_FILES} files"))
                .fix("give each file a bullet, and say why on a line without one")
        }
        RequestKind::Lease { files, .. } => {
            return files
                .iter()
                .filter_map(|&file| refusal_to_lease(file, Path::new(file.text)))
                .collect();
        }
    }]
}

fn fault_of_patch(patch: &Patch<'_>) -> Option<Diagnostic> {
    if patch.verb.known.is_none() {
        let problem =
            malformed(patch.verb.source, format!("a patch cannot `{}`", patch.verb.source.text));
        return Some(problem.fix(format!("use {}", list_names(Verb::ALL, "or"))));
    }
    let problem = || {
        malformed(patch.heading, "this patch is empty")
            .fix("write its Markdown below it, or `None`")
    };
    patch.body.text.is_empty().then(problem)
}

/// Why `path`, which is `file` as it is written or where it leads, cannot be leased.
pub fn refusal_to_lease(file: Slice<'_>, path: &Path) -> Option<Diagnostic> {
    let refuse = |what: &str| {
        Diagnostic::new(&FORBIDDEN_LEASE, file.range(), format!("`{}` {what}", clip(file.text)))
    };
    if file.text.contains(['*', '?']) || file.text.ends_with('/') || file.text.is_empty() {
        Some(refuse("is not one file").fix("name each file"))
    } else if FileKind::of(path) == Some(FileKind::Spec) {
        Some(refuse("is the spec").fix("propose a change to it instead"))
    } else {
        crate::secrets::is_secret_file(path).then(|| refuse("may hold secrets"))
    }
}
