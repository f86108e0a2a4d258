//! All the diagnostics of one file, whatever its kind.

use brief_db::{
    Content, Db, File, FileKind, MANIFEST_NAME, MAX_FILE_BYTES, ManifestProblem, parse_manifest,
    settings_problems,
};
use text_size::{TextRange, TextSize};

use crate::registry::files::{
    BAD_SETTING, BAD_TEXT, INVALID_MANIFEST, MISCASED_NAME, UNKNOWN_MANIFEST_KEY, UNREADABLE_FILE,
};
use crate::wording::clip;
use crate::{Diagnostic, language, markdown};

/// In the order of the text. A file of no known kind is read as a contract.
#[salsa::tracked(returns(deref), no_eq)]
pub fn check_file(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    if is_plain_markdown(db, file) {
        return Vec::new();
    }
    if let Some(problem) = unreadable(file.content(db)) {
        return vec![problem];
    }
    let mut diagnostics = match file.kind(db) {
        Some(FileKind::Spec | FileKind::Markdown) => markdown::check(db, file),
        Some(FileKind::Manifest) => describe(&parse_manifest(db, file).problems),
        Some(FileKind::Interface) => language::check_interface(db, file),
        Some(FileKind::Contract) | None => language::check_contract(db, file),
    };
    diagnostics.extend(miscased(db, file));
    diagnostics.sort_by_key(|diagnostic| diagnostic.range.start());
    if let Some(line_end @ ("\r\n" | "\r")) = brief_db::line_end(file.text(db)) {
        for edit in diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.edits) {
            edit.text = edit.text.replace("\r\n", "\n").replace('\n', line_end);
        }
    }
    diagnostics
}

/// For a file that is only ever looked for by one name, and that this name does not lead to.
fn miscased(db: &dyn Db, file: File) -> Option<Diagnostic> {
    let name = match file.kind(db)? {
        FileKind::Manifest => MANIFEST_NAME,
        FileKind::Spec => markdown::SPEC_PATH,
        _ => return None,
    };
    let path = file.path(db);
    let wanted = path.ancestors().nth(name.split('/').count())?.join(name);
    let mut parts = wanted.iter().zip(path);
    let is_missed = wanted != path
        && parts.all(|(wanted, part)| wanted.eq_ignore_ascii_case(part))
        && !db.file(&wanted).exists(db);
    is_missed.then(|| {
        let message =
            format!("this file has no effect, since its letter case is not that of `{name}`");
        Diagnostic::new(&MISCASED_NAME, TextRange::default(), message)
    })
}

/// Whether the file is Markdown with no sign of a contract, and so none of this tool's business.
pub fn is_plain_markdown(db: &dyn Db, file: File) -> bool {
    file.kind(db) == Some(FileKind::Markdown)
        && matches!(file.content(db), Content::Text(_) | Content::Garbled(_))
        && !markdown::may_hold_block(file.text(db))
}

/// Why there is no text to check, if there is none.
pub fn unreadable(content: &Content) -> Option<Diagnostic> {
    let refuse = |message: &str| Diagnostic::new(&UNREADABLE_FILE, TextRange::default(), message);
    Some(match content {
        Content::Text(_) => return None,
        Content::Garbled(text) => {
            let (at, bad) = text.match_indices(['\0', '\u{fffd}']).next().unwrap_or_default();
            let range = TextRange::at(TextSize::new(at as u32), TextSize::of(bad));
            Diagnostic::new(&BAD_TEXT, range, "this file is binary, or not in UTF-8")
                .fix("save it as UTF-8 text")
        }
        Content::Missing => refuse("this file does not exist"),
        Content::Folder => refuse("this is a folder, not a file"),
        Content::Unreadable(reason) => refuse(&format!("this file cannot be read: {reason}")),
        Content::TooLarge => {
            refuse(&format!("this file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
                .fix("split it into smaller files")
        }
    })
}

/// Of a file that the hooks take settings from. The rest of a manifest is not their concern.
pub fn check_settings(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    match unreadable(file.content(db)) {
        Some(problem) => vec![problem],
        None => describe(&settings_problems(db, file)),
    }
}

fn describe(problems: &[(TextRange, ManifestProblem)]) -> Vec<Diagnostic> {
    problems
        .iter()
        .map(|(range, problem)| match problem {
            ManifestProblem::Invalid(reason) => {
                Diagnostic::new(&INVALID_MANIFEST, *range, reason.replace('\n', "; "))
            }
            ManifestProblem::BadSetting(reason) => Diagnostic::new(&BAD_SETTING, *range, reason),
            ManifestProblem::UnknownKey(keys) => {
                let message = format!("unknown key `{}`", clip(&keys.join(".")));
                Diagnostic::new(&UNKNOWN_MANIFEST_KEY, *range, message)
            }
        })
        .collect()
}
