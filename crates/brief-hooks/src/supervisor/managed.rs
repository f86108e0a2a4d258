//! The part of a file that brief writes. Its marker holds a hash, so a person's change to it is seen and kept.

const OPENER: &str = "<!-- managed by brief, revision ";
const CLOSER: &str = "<!-- end of what brief manages -->";

/// Git may have checked the file out with other line ends.
fn hash(body: &str) -> String {
    brief_state::key(body.trim().replace("\r\n", "\n"))[..12].into()
}

pub(super) fn wrap(revision: u32, body: &str) -> String {
    format!("{OPENER}{revision}, {} -->\n\n{}\n\n{CLOSER}", hash(body), body.trim())
}

/// `text` with a new body for its managed part, if that is untouched and its revision `is_outdated`.
pub(super) fn renew(
    text: &str,
    is_outdated: impl Fn(u32) -> bool,
    revision: u32,
    body: &str,
) -> Option<String> {
    let (before, rest) = text.split_once(OPENER)?;
    let ((marker, rest), line_end) =
        (rest.split_once(" -->")?, brief_db::line_end(text).unwrap_or("\n"));
    let ((old_revision, old_hash), (old_body, after)) =
        (marker.split_once(", ")?, rest.split_once(CLOSER)?);
    (is_outdated(old_revision.parse().ok()?) && old_hash == hash(old_body))
        .then(|| [before, &wrap(revision, body).replace('\n', line_end), after].concat())
}
