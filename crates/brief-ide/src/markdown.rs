//! Features for the spec and for contract blocks. Other Markdown is left to other tools.

mod completion;
mod words;

use brief_analysis::is_plain_markdown;
use brief_analysis::markdown::outline_of;
use brief_analysis::semantic::SymbolKind;
use brief_db::{Db, File, FileKind};
use brief_markdown::Keyword;
use brief_markdown::block::{Block, Blocks, Kind};
use brief_markdown::spec::Spec;
pub(crate) use completion::complete;
use text_size::{TextRange, TextSize};

use self::words::Explained;
use crate::{Entry, EntryKind, Hover};

/// The spec, if the file is one, and the blocks.
fn read(db: &dyn Db, file: File) -> (Option<Spec<'_>>, Vec<Block<'_>>) {
    let outline = if is_plain_markdown(db, file) { None } else { outline_of(db, file) };
    let Some(outline) = outline else { return (None, Vec::new()) };
    (
        (file.kind(db) == Some(FileKind::Spec)).then(|| Spec::read(&outline)),
        Blocks::read(&outline).blocks,
    )
}

fn extent(block: &Block<'_>) -> TextRange {
    let last = block
        .closer
        .map(|closer| closer.range())
        .or(block.fields.last().map(|field| field.value_range()));
    last.map_or(block.opener.range(), |last| block.opener.range().cover(last))
}

pub(crate) fn outline(db: &dyn Db, file: File) -> Vec<Entry> {
    let (spec, blocks) = read(db, file);
    let entry = |name: &str, kind, name_range: TextRange, extent: TextRange, children| Entry {
        name: name.into(),
        detail: String::new(),
        kind,
        extent: extent.cover(name_range),
        name_range,
        children,
    };
    let mut entries = Vec::new();
    if let Some(spec) = spec {
        let mut tasks = spec.tasks.iter().peekable();
        for section in &spec.sections {
            while tasks.next_if(|task| task.title.range().start() < section.range.start()).is_some()
            {
            }
            let inside = std::iter::from_fn(|| {
                tasks.next_if(|task| section.range.contains_range(task.title.range()))
            });
            let children = inside.map(|task| {
                let parts = task
                    .checks
                    .iter()
                    .map(|it| it.source.range())
                    .chain(task.contracts.iter().map(|it| it.source.range()));
                let name = format!("{}: {}", task.id.source.text, task.title.text);
                let found = entry(
                    &name,
                    EntryKind::Symbol(SymbolKind::Task),
                    task.id.source.range(),
                    parts.fold(task.title.range(), TextRange::cover),
                    Vec::new(),
                );
                Entry { detail: if task.is_done { "done" } else { "open" }.into(), ..found }
            });
            entries.push(entry(
                section.title.text,
                EntryKind::Section,
                section.title.range(),
                section.range,
                children.collect(),
            ));
        }
    }
    for block in &blocks {
        let field = EntryKind::Symbol(SymbolKind::Field);
        let fields = block
            .fields
            .iter()
            .map(|it| entry(it.name.name(), field, it.label.range(), it.value_range(), Vec::new()));
        let name = if block.kind == Kind::Outcome { "Outcome Brief" } else { "Checkpoint" };
        entries.push(entry(
            name,
            EntryKind::Section,
            block.opener.range(),
            extent(block),
            fields.collect(),
        ));
    }
    entries
}

pub(crate) fn hover(db: &dyn Db, file: File, offset: TextSize) -> Option<Hover> {
    let (spec, blocks) = read(db, file);
    let mut words: Vec<(TextRange, &str)> = Vec::new();
    words.extend(
        spec.iter()
            .flat_map(|spec| &spec.sections)
            .map(|section| (section.title.range(), section.name.explanation())),
    );
    for block in blocks.iter().filter(|block| extent(block).contains_inclusive(offset)) {
        words.extend(
            block
                .status()
                .and_then(|status| Some((status.source.range(), status.known?.explanation()))),
        );
        words.extend(
            block.fields.iter().map(|field| (field.label.range(), field.name.explanation())),
        );
        for tag in block.evidence().filter_map(|evidence| evidence.tag) {
            words.extend(
                tag.basis.known.map(|basis| (tag.basis.source.range(), basis.explanation())),
            );
            words.extend(
                tag.finding
                    .known
                    .map(|finding| (tag.finding.source.range(), finding.explanation())),
            );
        }
    }
    words
        .into_iter()
        .find(|(range, _)| range.contains(offset))
        .map(|(range, text)| Hover { range, markdown: text.into() })
}
