//! Rules for the project spec and for contract blocks.

mod block;
mod links;
mod request;
mod root;
mod spec;
mod validate;

pub use block::cited_paths::{Found, has_spec_task, look_up, missing_line};
use brief_db::{Db, File, FileKind, possible_roots};
use brief_markdown::block::Blocks;
pub use brief_markdown::block::Mode;
use brief_markdown::request::{PREFIXES, Request};
pub use brief_markdown::spec::SectionName;
use brief_markdown::spec::Spec;
use brief_markdown::{Document, Keyword, MAX_NESTING, Outline};
pub(crate) use links::task_occurrences;
pub use links::{Link, links_of};
pub use request::{Asked, refusal_to_lease, request_in, shown_request};
pub use root::{SPEC_PATH, root_of};
pub use spec::charter::{Charter, LinkedContract};
pub use spec::edits::{with_task_marked, with_tasks_added};
pub use spec::patch::Patched;
pub use spec::plan::{Plan, PlannedTask, is_chinese};
pub use spec::widening::Widening;
pub use validate::{FieldValue, Validation, Wanted, validate};

use crate::Diagnostic;
use crate::registry::files::SYNTAX;
use crate::wording::list;

// Comparing two trees would cost as much as checking the new one.
#[salsa::tracked(no_eq)]
fn parse_markdown(db: &dyn Db, file: File) -> Document {
    Document::parse(file.text(db))
}

fn outline(db: &dyn Db, file: File) -> Result<Outline<'_>, Box<Diagnostic>> {
    let document = parse_markdown(db, file);
    let Some(range) = document.too_deep() else { return Ok(Outline::new(document, file.text(db))) };
    let message = format!("this Markdown nests more than {MAX_NESTING} deep");
    Err(Diagnostic::new(&SYNTAX, range, message).fix("flatten it").into())
}

/// `None` if the file nests too deep to read.
pub fn outline_of(db: &dyn Db, file: File) -> Option<Outline<'_>> {
    outline(db, file).ok()
}

pub(crate) fn check(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let outline = match outline(db, file) {
        Ok(outline) => outline,
        Err(refusal) => return vec![*refusal],
    };
    let blocks = Blocks::read(&outline);
    let mut out = Vec::new();
    block::check_form(&blocks, file.text(db), &mut out);
    block::check_cited_paths(db, file, &blocks, &mut out);
    if file.kind(db) == Some(FileKind::Spec) {
        out.extend(spec::problems(db, file, &Spec::read(&outline), file.text(db)));
    }
    for request in Request::all(&outline) {
        let mut specs = possible_roots(file.folder(db)).map(|root| db.file(&root.join(SPEC_PATH)));
        out.extend(request::check(db, &request, specs.find(|it| it.exists(db))));
    }
    out
}

pub fn may_hold_block(text: &str) -> bool {
    text.contains("briefspec:") || PREFIXES.iter().any(|it| text.contains(it))
}

/// "`a`, `b` and `c`".
fn list_names<K: Keyword>(keywords: &[K], last_word: &str) -> String {
    list(keywords.iter().map(|keyword| keyword.name()), last_word)
}
