//! A draft without a model, from the names and descriptions of the functions.

use brief_analysis::relevance::{Pick, Topics, picks};
use brief_analysis::{count, list};
use brief_syntax::quote;
use indexmap::IndexSet;

use super::task_name;
use crate::catalog::Catalog;
use crate::repair::Bench;

const MAX_MENTIONS: usize = 5;
/// Stands for a space inside a quoted path, which is one word.
const JOINER: &str = "\u{1f}";
const QUOTES: [char; 4] = ['"', '`', '“', '”'];

pub(super) fn draft(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    description: &str,
    tell: &dyn Fn(&str),
) {
    let joined = join_quoted_paths(description);
    let (picks, unmet) = picks(&joined, &catalog.profiles());
    let granted: IndexSet<usize> = picks.iter().map(|pick| pick.function).collect();
    let related = catalog.ranked(description).into_iter();
    let related = related.filter(|(it, is_related)| *is_related && !granted.contains(it));
    let related: Vec<String> =
        related.take(MAX_MENTIONS).map(|it| catalog.full_name(it.0)).collect();
    let allowed = |pick: &Pick<'_>| match patterns(catalog, pick.function, &pick.words) {
        none if none.is_empty() => vec![catalog.full_name(pick.function)],
        some => some,
    };
    let narrow: IndexSet<String> = picks.iter().flat_map(allowed).collect();
    let denied = picks.iter().flat_map(|pick| patterns(catalog, pick.function, &pick.excepted));
    let denied: IndexSet<String> = denied.collect();
    let plain: IndexSet<String> = granted.iter().map(|&it| catalog.full_name(it)).collect();
    let skills: IndexSet<usize> = granted.iter().map(|&it| catalog.functions[it].skill).collect();
    // A value from the description may be one that its parameter rules out.
    let mut obstacle = None;
    for allowed in [&narrow, &plain].into_iter().filter(|it| !it.is_empty()) {
        bench.set(&contract(catalog, description, &skills, [allowed, &denied], &related));
        if let Some(error) = bench.errors().next() {
            obstacle = Some(error.message.clone());
            continue;
        }
        if let Some(obstacle) = obstacle {
            tell(&format!("warning: the description's values are left out: {obstacle}"));
        }
        if !unmet.is_empty() {
            tell(&format!("warning: no function was picked for {}", list(unmet, "or")));
        }
        return tell(&format!("It may call {}.", count(granted.len(), "function")));
    }
    let obstacle = obstacle.as_deref().unwrap_or("no function fits the description");
    tell(&format!("warning: {obstacle}, so the draft permits nothing yet"));
    let mentioned: Vec<String> = narrow.into_iter().chain(related).collect();
    bench.set(&contract(catalog, description, &IndexSet::new(), [&IndexSet::new(); 2], &mentioned));
}

fn join_quoted_paths(description: &str) -> String {
    let join = |(at, part): (usize, &str)| {
        let last = part.trim_end_matches(QUOTES).rsplit(' ').next().unwrap_or_default();
        let is_path = at % 2 == 1 && parameters_for(last).contains(&"path");
        part.replace(' ', if is_path { JOINER } else { " " })
    };
    description.split_inclusive(QUOTES).enumerate().map(join).collect()
}

/// The names of the parameters that `word` may be a value for.
fn parameters_for(word: &str) -> &'static [&'static str] {
    match word.rsplit_once('.') {
        _ if word.contains("://") => &["url"],
        _ if word.contains('@') => &["to", "recipient", "email"],
        _ if word.contains('/') => &["path", "file"],
        Some((_, ending)) if ending.len() > 1 && ending.starts_with(char::is_alphabetic) => {
            &["path", "file", "filename"]
        }
        _ => &[],
    }
}

/// One for each path or address in `words` that the function has a parameter for.
fn patterns(catalog: &Catalog, function: usize, words: &[&str]) -> Vec<String> {
    let (name, function) = (catalog.full_name(function), &catalog.functions[function]);
    let folders = Topics::of("folder directory list search");
    let pattern = |word: &&str| {
        let word = word.trim_matches(|it| QUOTES.contains(&it) || "'()".contains(it));
        // A star is meant as a wildcard, but a bracket is part of a name, as in `app/[id]/`.
        let word = word.replace(JOINER, " ").replace('[', "[[]");
        let names = parameters_for(&word);
        let parameter = function.parameters.iter().find(|it| names.contains(&it.as_str()))?;
        let contents = word.ends_with('/').then(|| format!("{word}**"));
        // `docs/**` is what is in the folder, and a listing starts at the folder itself.
        let is_itself = contents.is_none() || function.profile.overlap(&folders) > 0;
        let values = is_itself.then(|| word.clone()).into_iter().chain(contents);
        let name = &name;
        Some(values.map(move |value| format!("{name}({parameter} = {})", quote(&value))))
    };
    words.iter().filter_map(pattern).flatten().collect()
}

fn contract(
    catalog: &Catalog,
    description: &str,
    skills: &IndexSet<usize>,
    [allowed, denied]: [&IndexSet<String>; 2],
    mentioned: &[String],
) -> String {
    let skills = || skills.iter().map(|&skill| &catalog.skills[skill]);
    let member = |keyword: &str, names: IndexSet<&str>| match Vec::from_iter(names).join(", ") {
        names if names.is_empty() => names,
        names => format!("{keyword} [{names}]"),
    };
    let uses = member("uses", skills().map(|skill| skill.name.as_str()).collect());
    let effects =
        member("effects", skills().flat_map(|it| &it.effects).map(String::as_str).collect());
    let mut lines: Vec<String> =
        skills().map(|it| format!("import skill {}", quote(&it.name))).collect();
    lines.extend([
        "\n// Drafted without a model. Check that it permits what you mean, and no more.".into(),
        format!("task {} : TaskBrief {uses} {{", task_name(description)),
        format!("goal = {}", quote(description)),
        effects,
    ]);
    for (keyword, block) in [("allow", allowed), ("deny", denied)] {
        if !block.is_empty() {
            lines.push(format!("\n{keyword} {{\n{}\n}}", Vec::from_iter(block.clone()).join("\n")));
        }
    }
    if !mentioned.is_empty() {
        lines.push("\n// Related, and not permitted:".into());
        lines.extend(mentioned.iter().map(|pattern| format!("// {pattern}")));
    }
    lines.join("\n") + "\n}\n"
}
