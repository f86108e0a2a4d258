//! Where a Markdown file points: a spec's contracts, and the files that proofs cite.

use brief_db::{Content, Db, File, FileKind};
use brief_markdown::block::Blocks;
use brief_markdown::spec::Spec;
use text_size::TextRange;

use super::block::cited_paths::{Found, look_up};
use super::outline_of;
use super::spec::contracts::contract_of;
use crate::semantic::{Occurrence, Symbol, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub range: TextRange,
    pub target: File,
    /// Counted from one.
    pub line: Option<u64>,
}

pub fn links_of(db: &dyn Db, file: File) -> Vec<Link> {
    let Some(outline) = outline_of(db, file) else { return Vec::new() };
    let mut links = Vec::new();
    if file.kind(db) == Some(FileKind::Spec) {
        for link in Spec::read(&outline).tasks.iter().flat_map(|task| &task.contracts) {
            links.extend(contract_of(db, file, link).map(|target| Link {
                range: link.path.range(),
                target,
                line: None,
            }));
        }
    }
    for block in &Blocks::read(&outline).blocks {
        for locator in block.evidence().flat_map(|evidence| &evidence.locators) {
            if let Some(cited) = locator.path()
                && let Found::File(target) = look_up(db, file, cited)
                && *target.content(db) != Content::Folder
            {
                links.push(Link { range: locator.target.range(), target, line: cited.line });
            }
        }
    }
    links
}

/// The tasks that a spec's `Contract:` entries name.
pub(crate) fn task_occurrences(db: &dyn Db, spec: File) -> Vec<Occurrence> {
    let Some(outline) = outline_of(db, spec) else { return Vec::new() };
    let tasks = Spec::read(&outline).tasks;
    let occurrences = tasks.iter().flat_map(|task| &task.contracts).filter_map(|link| {
        let (contract, name) = (contract_of(db, spec, link).ok()?, link.task?);
        Some(Occurrence {
            range: name.range(),
            symbol: Symbol::new(SymbolKind::Task, contract, "", name.text),
            extent: None,
        })
    });
    occurrences.collect()
}
