//! Where a path stands under a spec's Allowed Scope and Protected Scope.

use std::borrow::Cow;
use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::{Glob, GlobError, Slashes};

/// Each new entry is held against each old one. Past this many pairs, the rest count as widening.
const MAX_PAIRS: usize = 100_000;

/// One path or glob from the project's root. It covers all that lies below what it matches.
#[derive(Clone, Debug)]
pub struct ScopeRule {
    pub pattern: String,
    /// In the spec, counted from one.
    pub line: u32,
    glob: Glob,
}

#[derive(Clone, Debug, Default)]
pub struct Scopes {
    /// With none, all that is not protected is allowed.
    pub allowed: Vec<ScopeRule>,
    pub protected: Vec<ScopeRule>,
}

#[derive(Clone, Copy, Debug)]
pub enum Standing<'a> {
    Allowed,
    Protected(&'a ScopeRule),
    Unlisted,
}

/// An accent may be stored with its letter or after it.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// `a`, `a/b` and `a/b/c`, for `a/b/c`.
fn beginnings(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

impl ScopeRule {
    pub fn new(pattern: &str, line: u32) -> Result<ScopeRule, GlobError> {
        let pattern = composed(pattern).into_owned();
        Ok(ScopeRule { glob: Glob::new(&pattern)?, pattern, line })
    }

    /// A pattern also matches its own text, as `app/[id]` must.
    fn covers(&self, path: &str) -> bool {
        path.strip_prefix(&self.pattern)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || (Glob::has_wildcards(&self.pattern)
                && beginnings(path).any(|it| self.glob.matches(it, Slashes::Stop)))
    }

    /// Whether it covers all that `other` does.
    fn holds(&self, other: &ScopeRule) -> bool {
        beginnings(&other.pattern)
            .any(|it| Glob::new(it).is_ok_and(|it| self.glob.covers(&it, Slashes::Stop)))
    }

    /// Whether it may cover something in `folder`, which is empty for the root.
    pub fn reaches_into(&self, folder: &str) -> bool {
        let folder = composed(folder);
        let names = folder.split('/').filter(|name| !name.is_empty());
        let mut pairs = self.pattern.split('/').take_while(|part| *part != "**").zip(names);
        pairs.all(|(part, name)| {
            part == name || Glob::new(part).is_ok_and(|it| it.matches(name, Slashes::Stop))
        })
    }
}

impl Scopes {
    /// `path` is from the root, with `/` between its names.
    ///
    /// An allowed entry wins only if it lies strictly within the protected one. Of two that merely overlap, such
    /// as `src/**/*.rs` and `src/generated`, neither is the more specific.
    pub fn standing(&self, path: &str) -> Standing<'_> {
        let path = composed(path);
        let allowed = || self.allowed.iter().filter(|rule| rule.covers(&path));
        let mut protected = self.protected.iter().filter(|rule| rule.covers(&path));
        match protected
            .find(|wide| !allowed().any(|narrow| wide.holds(narrow) && !narrow.holds(wide)))
        {
            Some(rule) => Standing::Protected(rule),
            None if self.allowed.is_empty() || allowed().next().is_some() => Standing::Allowed,
            None => Standing::Unlisted,
        }
    }

    /// The entries of `new` that may allow a path that is forbidden here, and the protected ones that it lacks.
    pub fn widened_by<'a>(&'a self, new: &'a Scopes) -> (Vec<&'a str>, Vec<&'a str>) {
        let patterns = |rules: &'a [ScopeRule]| -> HashSet<&str> {
            rules.iter().map(|it| &*it.pattern).collect()
        };
        let (was_allowed, is_protected) = (patterns(&self.allowed), patterns(&new.protected));
        let is_listed =
            |rule| self.allowed.is_empty() || self.allowed.iter().any(|wide| wide.holds(rule));
        let is_exception = |rule| self.protected.iter().any(|wide| wide.holds(rule));
        let compared = MAX_PAIRS / (self.allowed.len() + self.protected.len()).max(1);
        let added = new.allowed.iter().filter(|it| !was_allowed.contains(&*it.pattern)).enumerate();
        let allowed = added.filter_map(|(index, it)| {
            (index >= compared || !is_listed(it) || is_exception(it)).then_some(it)
        });
        let everything = (new.allowed.is_empty() && !self.allowed.is_empty()).then_some("**");
        let unprotected = self.protected.iter().filter(|it| !is_protected.contains(&*it.pattern));
        (
            allowed.map(|it| &*it.pattern).chain(everything).collect(),
            unprotected.map(|it| &*it.pattern).collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_too_many_to_compare_count_as_widening() {
        let scopes = |inner: usize| {
            let patterns =
                (0..1000).map(|n| format!("a{n}")).chain((0..inner).map(|n| format!("a0/{n}")));
            Scopes {
                allowed: patterns.map(|it| ScopeRule::new(&it, 1).unwrap()).collect(),
                protected: Vec::new(),
            }
        };
        assert_eq!(scopes(0).widened_by(&scopes(101)), (vec!["a0/100"], vec![]));
    }

    #[test]
    fn the_more_specific_entry_wins_and_protected_on_a_tie() {
        for (allowed, protected, path, expected) in [
            ("src", "src/generated", "src/a.rs", "allowed"),
            ("src", "src/generated", "src/generated/a/b.rs", "src/generated"),
            ("src", "src/generated", "src/generated.rs", "allowed"),
            ("src", "deploy", "srcs/a.rs", "unlisted"),
            ("src", "deploy", "docs/deploy/a", "unlisted"),
            ("deploy/dev", "deploy", "deploy/dev/a", "allowed"),
            ("deploy/*.md", "deploy", "deploy/a.md", "allowed"),
            ("deploy/dev", "deploy deploy/dev/key", "deploy/dev/key", "deploy/dev/key"),
            ("deploy", "deploy", "deploy/a", "deploy"),
            ("src/**/*.rs", "src/generated", "src/generated/a.rs", "src/generated"),
            ("src", "**/*.pem", "src/a.pem", "**/*.pem"),
            ("tests/a.pem", "**/*.pem", "tests/a.pem", "allowed"),
            (".env.example", ".env*", ".env.example", "allowed"),
            ("**", ".env", ".env", ".env"),
            ("src", "**", "src/a", "allowed"),
            ("lib/*.py", "", "lib/a/b.py", "unlisted"),
            ("app/[id]", "", "app/[id]/page.tsx", "allowed"),
            ("", "caf\u{e9}", "cafe\u{301}/a", "caf\u{e9}"),
            ("", "deploy", "a", "allowed"),
        ] {
            let rules = |text: &str| {
                text.split_whitespace().map(|it| ScopeRule::new(it, 1).unwrap()).collect()
            };
            let scopes = Scopes { allowed: rules(allowed), protected: rules(protected) };
            let found = match scopes.standing(path) {
                Standing::Allowed => "allowed",
                Standing::Protected(rule) => &rule.pattern,
                Standing::Unlisted => "unlisted",
            };
            assert_eq!(found, expected, "{path} under {allowed} and {protected}");
        }
    }
}
