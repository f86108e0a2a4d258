//! Makes the path that a program writes from the word that it is given, as in `{}.gz`.

use crate::{Arguments, Word};

/// A suffix, and what takes its place once the file is unpacked.
const PACKED: &[(&str, &str)] = &[
    (".gz", ""),
    (".bz2", ""),
    (".xz", ""),
    (".zst", ""),
    (".tgz", ".tar"),
    (".tbz2", ".tar"),
    (".txz", ".tar"),
];

/// `None` where a part of the template has no value.
pub(super) fn fill_in(template: &str, word: &Word, arguments: &Arguments) -> Option<Word> {
    let mut filled = Word::literal("");
    for (index, text) in template.split(['{', '}']).enumerate() {
        filled.append(&if index % 2 == 0 {
            Word::literal(text)
        } else {
            part(text, word, arguments)?
        });
    }
    Some(filled)
}

fn part(name: &str, word: &Word, arguments: &Arguments) -> Option<Word> {
    let text = word.text.as_str();
    match name {
        "" => Some(word.clone()),
        "folder" => Some(word.slice(..=text.rfind('/')?)),
        "url" => {
            let address = word.slice(..text.find(['?', '#']).unwrap_or(text.len()));
            let path = address.text.rsplit("://").next()?;
            (path.contains('/') && !path.ends_with('/')).then(|| address.file_name())
        }
        "repository" => {
            let name = word.slice(text.rfind(':').map_or(0, |at| at + 1)..).file_name();
            Some(name.slice(..name.text.trim_end_matches(".git").len()))
        }
        "unpacked" => PACKED.iter().find_map(|(suffix, replacement)| {
            let mut stem = word.slice(..text.strip_suffix(suffix)?.len());
            stem.append(&Word::literal(replacement));
            Some(stem)
        }),
        "dotted" => word.base_name().contains('.').then(|| word.clone()),
        "undotted" => (!word.base_name().contains('.')).then(|| word.clone()),
        "unassigned" => (!text.contains('=')).then(|| word.clone()),
        options => arguments.value(options).filter(|it| !it.text.is_empty()).cloned(),
    }
}
