//! The files of one checkout that the agent may not write, as they are now.

use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};

use brief_db::real_folder;
use brief_policy::Standing;
use brief_state::FileTime;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Guard;
use super::own::{self, Own};
use super::writes::PathRules;
use crate::tree::{Tree, root_around, walk_all};

/// All that may be forbidden, each with the time of its last change. To tell for sure costs more.
pub(super) struct Survey<'a> {
    guard: &'a Guard<'a>,
    rules: &'a PathRules<'a>,
    root: &'a Path,
    /// That of the repository.
    top: PathBuf,
    /// The judge's files and the protected ones, which count even if git ignores them.
    own: Vec<(PathBuf, FileTime)>,
    reached: Vec<(PathBuf, FileTime)>,
    /// From `top`.
    listed: Vec<(&'static Path, FileTime)>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(guard: &'a Guard<'a>, rules: &'a PathRules<'a>, root: &'a Path) -> Survey<'a> {
        let stamped = |paths: Vec<PathBuf>| {
            let stamps = paths.into_iter().filter_map(|path| {
                Some((FileTime::of_change(&path.symlink_metadata().ok()?), path))
            });
            stamps.map(|(at, path)| (path, at)).collect()
        };
        let is_here = |path: &Path| guard.site.place(path).is_some_and(|it| it.0 == root);
        let own = rules.own.iter().filter(|(path, kind)| match kind {
            Own::State => false,
            kind => (*kind == Own::Spec && root == guard.root()) || is_here(path),
        });
        let tops = own
            .map(|it| &it.0)
            .chain(rules.linked.iter().map(|it| &it.0).filter(|_| root == guard.root()));
        let mut own: Vec<PathBuf> = tops.flat_map(|path| walk_all(path, |_| true)).collect();
        own.retain(|path| {
            is_here(path) || guard.site.place(path).is_none() || *path == guard.site.spec
        });
        let (scopes, protected) =
            (&guard.charter().scopes, guard.charter().scopes.protected.clone());
        let reached = walk_all(root, move |inside| {
            protected.iter().any(|it| it.reaches_into(&inside.to_string_lossy()))
        });

        let top = root_around(root);
        let within = root.strip_prefix(&top).unwrap_or(Path::new(""));
        let is_doubtful = |path: &Path| {
            let inside =
                if within.as_os_str().is_empty() { Ok(path) } else { path.strip_prefix(within) };
            inside.is_ok_and(|it| {
                own::is_lock(it)
                    || !matches!(scopes.standing(&it.to_string_lossy()), Standing::Allowed)
            })
        };
        let listed = Tree::of(&top)
            .into_iter()
            .flat_map(Tree::files)
            .filter(|it| is_doubtful(it.0))
            .collect();
        Survey { guard, rules, root, top, own: stamped(own), reached: stamped(reached), listed }
    }

    /// While it stays the same, so do the forbidden files, apart from the spec. That spares comparing each.
    pub(super) fn seal(&self) -> u64 {
        let (Survey { guard, root, top, .. }, charter) = (self, self.guard.charter());
        let spec_inside = guard.site.spec.strip_prefix(top).unwrap_or(&guard.site.spec);
        let named = self.own.iter().chain(&self.reached).map(|(path, at)| (&**path, *at));
        let files =
            named.chain(self.listed.iter().copied()).map(|(path, at)| (path.as_os_str(), at));
        let files = files.filter(|(path, _)| {
            *path != guard.site.spec.as_os_str() && *path != spec_inside.as_os_str()
        });
        let patterns = [&charter.scopes.allowed, &charter.scopes.protected]
            .map(|all| all.iter().map(|it| &it.pattern).collect::<Vec<_>>());
        // The order of the files does not count, and their hashes must not cancel out in the sum.
        fn mixed(it: impl Hash) -> u64 {
            let hash = FxBuildHasher.hash_one(it);
            FxBuildHasher.hash_one(hash ^ (hash >> 31))
        }
        files.fold(mixed((root, patterns)), |sum, it| sum.wrapping_add(mixed(it))) >> 12
    }

    /// The protected come first.
    pub(super) fn forbidden(self) -> Vec<(PathBuf, FileTime)> {
        let Survey { guard, rules, root, top, own, reached, listed } = self;
        let is_forbidden = |path: &Path, is_exempt| {
            guard.site.place(path).is_some_and(|it| it.0 == root)
                && rules.judge_path(path, &|_| is_exempt).is_err()
        };
        let state = brief_state::home().map(|home| real_folder(&home)).ok();
        let reached = reached.into_iter().filter(|it| is_forbidden(&it.0, true));
        let listed = listed
            .into_iter()
            .map(|(path, at)| (top.join(path), at))
            .filter(|it| is_forbidden(&it.0, false));
        // Hosts write the first two themselves, as when the user grants a permission.
        let is_watched = |path: &Path| {
            !path.ends_with("settings.local.json")
                && !path.ends_with(".codex/config.toml")
                && state.as_ref().is_none_or(|it| !path.starts_with(it))
        };
        let mut seen = FxHashSet::default();
        let all = own.into_iter().chain(reached).chain(listed);
        all.filter(|(path, _)| is_watched(path) && seen.insert(path.as_os_str().to_owned()))
            .collect()
    }
}
