//! An interface from the signatures in a skill's README.

mod draft;
mod folder;
mod listing;
mod reading;

use brief_analysis::provenance::source_line;
use brief_analysis::registry::files::{EMPTY_FILE, SYNTAX};
use brief_analysis::semantic::parse_interface;
use brief_analysis::{Diagnostic, check_file};
use brief_db::{Database, File};
use brief_fmt::Language;
use brief_markdown::Slice;
use brief_markdown::manual::Manual;
use brief_syntax::{TextRange, on_one_line};
use rustc_hash::FxHashMap;

use self::draft::Draft;
pub use self::folder::Skill;
use self::listing::{Declaration, Sort};

pub struct Generated {
    /// Formatted. `None` if the source has errors.
    pub text: Option<String>,
    pub functions: usize,
    /// With ranges in the source.
    pub diagnostics: Vec<Diagnostic>,
    /// What looks like a signature in the source, and why it was not taken for one.
    pub left_out: Vec<(TextRange, &'static str)>,
}

/// Nothing is written, and the database ends as it began.
pub fn generate(db: &mut Database, skill: &Skill) -> Generated {
    let source = skill.source.text(db).to_owned();
    let manual = Manual::read(&source);
    let reading = reading::read(&manual);
    let declarations = without_repeats(reading.declarations);
    let functions = declarations.iter().filter(|it| it.sort == Sort::Function).count();
    let left_out = reading
        .left_out
        .into_iter()
        .map(|(text, why)| (Slice::whole(&source).part(text).range(), why))
        .collect();

    let draft =
        Draft::new(&skill.name, &source_line(&skill.source_name(db), &source), &declarations);
    let mut diagnostics: Vec<Diagnostic> = (manual.too_deep.into_iter())
        .map(|range| Diagnostic::new(&SYNTAX, range, "this nests too deep").fix("flatten it"))
        .collect();
    let (found, formatted) = check_and_format(db, skill.interface, &draft.text);
    let found = found.into_iter().filter(|it| it.rule != &EMPTY_FILE && !declarations.is_empty());
    diagnostics.extend(found.map(|it| draft.in_source(it, &source)));
    let text = formatted.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    Generated { text, functions, diagnostics, left_out }
}

fn check_and_format(
    db: &mut Database,
    interface: File,
    text: &str,
) -> (Vec<Diagnostic>, Option<String>) {
    let path = interface.path(db).to_owned();
    db.set_buffer(&path, text.to_owned());
    let diagnostics = check_file(db, interface).to_vec();
    let formatted = brief_fmt::format_interface(interface.text(db), parse_interface(db, interface));
    db.close_buffer(interface);
    (diagnostics, formatted)
}

/// Whether two texts declare the same, whatever their comments and layout.
pub fn declare_the_same(one: &str, other: &str) -> bool {
    let bare = |text| brief_fmt::format(&on_one_line(text), Language::Interface);
    one == other || bare(one).is_some_and(|one| Some(one) == bare(other))
}

/// An overview and a reference may both list a function. Where they disagree, the checker says so.
fn without_repeats(all: Vec<Declaration<'_>>) -> Vec<Declaration<'_>> {
    let mut kept: Vec<Declaration<'_>> = Vec::with_capacity(all.len());
    let mut first = FxHashMap::default();
    for declaration in all {
        let at = *first.entry((declaration.sort, declaration.name())).or_insert(kept.len());
        match kept.get_mut(at).filter(|it| declare_the_same(&it.code, &declaration.code)) {
            Some(known) if known.description.is_empty() => {
                known.description = declaration.description
            }
            Some(_) => {}
            None => kept.push(declaration),
        }
    }
    kept
}
