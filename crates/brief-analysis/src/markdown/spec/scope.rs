//! Scopes that conflict, or that do not compile to globs from the project's root.

use brief_markdown::spec::{ScopeEntry, SectionName, Spec};
use brief_markdown::{Keyword, Slice};
use brief_policy::Glob;
use rustc_hash::FxHashMap;

use crate::Diagnostic;
use crate::markdown::root::normalize;
use crate::registry::spec::{SCOPE_CONFLICT, UNENFORCEABLE_SCOPE};
use crate::wording::clip;

/// After a leading `/`, any other name is taken from the project's root, as in `.gitignore`.
const SYSTEM_FOLDERS: &[&str] =
    &["Users", "dev", "etc", "home", "mnt", "opt", "root", "tmp", "usr", "var"];

pub(super) fn check(spec: &Spec<'_>, out: &mut Vec<Diagnostic>) {
    for path in &spec.unread_paths {
        let range = path.range();
        let next = spec.sections.partition_point(|section| section.range.start() <= range.start());
        let entries = match spec.sections[..next].last().map(|section| section.name) {
            Some(SectionName::AllowedScope) => &spec.allowed,
            _ => &spec.protected,
        };
        // A scope with no entry is reported as a whole.
        if !entries.is_empty() {
            let message = format!("`{}` is not read as part of this scope", clip(path.text));
            let problem = Diagnostic::new(&UNENFORCEABLE_SCOPE, range, message);
            out.push(problem.fix("give it a bullet of its own, or leave it out"));
        }
    }
    let protected = compile(spec, SectionName::ProtectedScope, &spec.protected, out);
    let protected: FxHashMap<String, Slice<'_>> = protected.into_iter().rev().collect();
    for (pattern, path) in compile(spec, SectionName::AllowedScope, &spec.allowed, out) {
        if let Some(other) = protected.get(&pattern) {
            let message = format!(
                "`{}` is both allowed and protected, and counts as protected",
                clip(path.text)
            );
            let problem = Diagnostic::new(&SCOPE_CONFLICT, path.range(), message);
            out.push(problem.label(other.range(), "protected here"));
        }
    }
}

/// The patterns of a section's entries. What yields none is reported.
fn compile<'t>(
    spec: &Spec<'_>,
    name: SectionName,
    entries: &[ScopeEntry<'t>],
    out: &mut Vec<Diagnostic>,
) -> Vec<(String, Slice<'t>)> {
    let at = |place: Slice<'_>, message: &str| {
        Diagnostic::new(&UNENFORCEABLE_SCOPE, place.range(), message)
    };
    let written = spec.section(name).filter(|section| !section.is_empty && !section.says_none);
    if let Some(section) = written.filter(|_| entries.is_empty()) {
        out.push(at(
            section.title,
            &format!("`{}` lists no path, so it cannot be enforced", name.name()),
        ));
    }
    let mut patterns = Vec::new();
    for entry in entries {
        if entry.paths.is_empty() {
            out.push(at(entry.source, "this entry starts with no path, so it cannot be enforced"));
        } else if let Some(condition) = entry.condition {
            let problem =
                at(condition, "this condition cannot be enforced, so the entry always holds");
            out.push(problem.fix("drop the condition, or list the paths that it means"));
        }
        for &path in &entry.paths {
            match pattern_of(path.text) {
                Ok(pattern) => patterns.push((pattern, path)),
                Err(reason) => {
                    let problem =
                        at(path, &format!("`{}` cannot be enforced: {reason}", clip(path.text)));
                    out.push(problem.fix("write a path or a glob from the project's root"));
                }
            }
        }
    }
    patterns
}

/// One spelling for each set of paths. An entry covers all that lies below what it matches, so
/// `deploy`, `./deploy/` and `deploy/**` are the same.
pub(super) fn pattern_of(written: &str) -> Result<String, String> {
    // Markdown formatters escape these two. Any other backslash is Windows's separator.
    let path = written.replace("\\_", "_").replace("/\\*", "/*").replace('\\', "/");
    let first = path.trim_start_matches('/').split('/').next().unwrap_or_default();
    let is_absolute = first.starts_with(['~', '$'])
        || first.ends_with(':')
        || (path.starts_with('/') && SYSTEM_FOLDERS.contains(&first));
    let path = normalize(&path).filter(|_| !is_absolute).ok_or("it lies outside the project")?;
    if path.starts_with('!') {
        return Err("an entry cannot be negated".into());
    }
    if path.contains('{') && path.contains(',') {
        return Err("globs have no `{a,b}`".into());
    }
    let pattern =
        if path.is_empty() { "**" } else { path.trim_end_matches("/**/*").trim_end_matches("/**") };
    Glob::new(pattern).map_err(|error| error.to_string())?;
    Ok(pattern.to_owned())
}
