//! Optional headings and labels that are misspelt, which nothing else would miss.

use brief_markdown::spec::{SectionName, Spec};
use brief_markdown::{Keyword, Slice};

use crate::Diagnostic;
use crate::registry::spec::MISSPELT_NAME;
use crate::wording::{clip, closest};

const OPTIONAL: &[SectionName] = {
    use SectionName::*;
    &[Snapshot, Validation, GitHubPolicy]
};

/// Three slips turn "Validation" into "Evaluation".
const MAX_SLIPS: usize = 2;

pub(super) fn check(spec: &Spec<'_>, out: &mut Vec<Diagnostic>) {
    for name in OPTIONAL.iter().filter(|&&name| spec.section(name).is_none()) {
        let mut titles = spec.other_headings.iter();
        out.extend(titles.find_map(|&title| misspelt(title, name.spellings())));
    }
    out.extend(spec.other_labels.iter().filter_map(|&(label, name)| misspelt(label, &[name])));
}

fn misspelt(written: Slice<'_>, spellings: &[&str]) -> Option<Diagnostic> {
    // One character more or less makes another Chinese word.
    let name = closest(written.text, spellings.iter().copied().filter(|it| it.is_ascii()))?;
    let slips = strsim::osa_distance(&written.text.to_lowercase(), &name.to_lowercase());
    let message = format!("`{}` is not read as `{name}`", clip(written.text));
    (slips <= MAX_SLIPS)
        .then(|| Diagnostic::new(&MISSPELT_NAME, written.range(), message).respell(Some(name)))
}
