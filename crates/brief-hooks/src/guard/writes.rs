//! Written paths, against the scopes and the judge's own files.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use brief_analysis::clip;
use brief_db::{FileKind, LocalDisk};
use brief_markdown::spec::PLACEHOLDER;
use brief_policy::{Disk, Standing};
use brief_shell::{Reach, Write, is_in};
use rustc_hash::FxHashMap;

use super::own::{self, Own};
use super::{Denial, Guard};
use crate::tree::Ignores;

/// A package manager rewrites these along with a manifest, so they need no listing.
const DEPENDENCY_LOCKS: &str = "Cargo.lock Gemfile.lock Package.resolved Pipfile.lock Podfile.lock bun.lock bun.lockb \
    composer.lock deno.lock flake.lock go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json \
    packages.lock.json pdm.lock pixi.lock pnpm-lock.yaml poetry.lock pubspec.lock uv.lock yarn.lock";
/// How many entries of a tree that is removed are looked at.
const MAX_ENTRIES: usize = 20_000;

pub(super) fn judge(guard: &Guard<'_>, writes: &[Write]) -> Result<(), Denial> {
    if writes.is_empty() {
        return Ok(());
    }
    let may_be_contract = |it: &Write| {
        it.reach == Reach::All
            || it.path.is_symlink()
            || FileKind::of(&it.path).is_some_and(|kind| kind != FileKind::Markdown)
    };
    let rules = PathRules::new(guard, writes.iter().any(may_be_contract));
    writes.iter().try_for_each(|write| rules.judge(write))
}

/// Where `path` leads. The judge's files share most of their folders, and `known` spares looking at each again.
fn follow_known<'a>(
    disk: &LocalDisk,
    known: &mut FxHashMap<&'a OsStr, PathBuf>,
    path: &'a Path,
) -> Option<PathBuf> {
    if let Some(real) = known.get(path.as_os_str()) {
        return Some(real.clone());
    }
    let Some(parent) = path.parent() else { return Some(path.into()) };
    let name = path.components().next_back()?.as_os_str().to_str()?;
    let real = disk.follow(&follow_known(disk, known, parent)?, name)?;
    known.insert(path.as_os_str(), real.clone());
    Some(real)
}

pub(super) struct PathRules<'a> {
    guard: &'a Guard<'a>,
    disk: LocalDisk,
    /// Each as it is spelt, and where it leads.
    pub(super) own: Vec<(PathBuf, Own)>,
    /// Where each protected entry that is a link leads, and the entry.
    pub(super) linked: Vec<(PathBuf, &'a str)>,
    ignores: RefCell<Ignores>,
}

impl<'a> PathRules<'a> {
    pub(super) fn new(guard: &'a Guard<'a>, with_contracts: bool) -> PathRules<'a> {
        let (disk, mut own) =
            (LocalDisk::new(guard.root(), std::iter::empty()), own::paths(guard, with_contracts));

        let mut known = FxHashMap::from_iter([(guard.root().as_os_str(), guard.root().to_owned())]);
        let real = own.iter().filter_map(|(path, kind)| {
            Some((follow_known(&disk, &mut known, path).filter(|it| it != path)?, *kind))
        });
        let real: Vec<_> = real.collect();
        own.extend(real);
        let linked = guard.charter().scopes.protected.iter().filter_map(|rule| {
            let real = disk.follow(guard.root(), &rule.pattern)?;
            (real != guard.root().join(&rule.pattern) && !guard.root().starts_with(&real))
                .then_some((real, rule.pattern.as_str()))
        });
        let linked = linked.collect();
        PathRules { guard, disk, own, linked, ignores: RefCell::default() }
    }

    fn follow(&self, path: &Path) -> Option<PathBuf> {
        // The root is real, so the way to it needs no look. After `./`, a `~` is only a name.
        let root = self.guard.root();
        self.disk.follow(
            root,
            &Path::new(".").join(path.strip_prefix(root).unwrap_or(path)).to_string_lossy(),
        )
    }

    fn judge(&self, Write { path, reach }: &Write) -> Result<(), Denial> {
        // `link/` and `link/.` name the folder behind the link.
        let last = path
            .file_name()
            .filter(|name| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()));
        let named = last.and_then(|name| Some(self.follow(path.parent()?)?.join(name)));
        let real = match reach {
            Reach::Name | Reach::All if named.is_some() => named.clone(),
            _ => self.follow(path),
        };
        let Some(real) = real.filter(|real| !self.guard.may_restore(real)) else {
            return Ok(());
        };
        // What is protected by its name stays so, wherever a link at it or above it leads.
        let spelt = path
            .components()
            .all(|it| it != Component::ParentDir)
            .then(|| path.components().collect());
        let mut aliases = [named, spelt].into_iter().flatten().filter(|it| *it != real);
        aliases.try_for_each(|alias| self.judge_path(&alias, &|_| true))?;
        match reach {
            Reach::Folder if real.is_dir() => Ok(()),
            Reach::Contents | Reach::Name => {
                self.judge_path(&real, &|root| self.is_ignored(root, &real, real.is_dir()))
            }
            Reach::All if real.is_dir() && !real.is_symlink() => self.judge_tree(&real),
            // To remove what is not there changes nothing.
            Reach::All => self.judge_path(&real, &|root| {
                real.symlink_metadata().is_err() || self.is_ignored(root, &real, false)
            }),
            Reach::Within if real.is_file() => self.judge_file(&real),
            Reach::Folder | Reach::Within if self.may_hold_allowed(&real) => Ok(()),
            Reach::Folder | Reach::Within => {
                self.judge_path(&real, &|root| self.is_ignored(root, &real, true))
            }
        }
    }

    pub(super) fn judge_file(&self, path: &Path) -> Result<(), Denial> {
        self.judge_path(path, &|root| self.is_ignored(root, path, false))
    }

    /// Judges one real path. `is_exempt` may excuse one that is not listed, given its root.
    pub(super) fn judge_path(
        &self,
        path: &Path,
        is_exempt: &dyn Fn(&Path) -> bool,
    ) -> Result<(), Denial> {
        let behind_link = self
            .linked
            .iter()
            .find_map(|(real, entry)| Some(Path::new(entry).join(path.strip_prefix(real).ok()?)));
        let behind_link = behind_link
            .map(|it| (self.guard.root(), it.to_string_lossy().trim_end_matches('/').to_owned()));
        let place = behind_link.or_else(|| self.guard.site.place(path));
        let name = || {
            clip(&place.as_ref().map_or(path.to_string_lossy(), |it| it.1.as_str().into()))
                .into_owned()
        };
        let bytes = path.as_os_str().as_encoded_bytes();
        let own = self.own.iter().find(|(own, _)| {
            bytes.starts_with(own.as_os_str().as_encoded_bytes()) && path.starts_with(own)
        });
        if let Some(kind) =
            own.map(|it| it.1).or((place.is_some() && own::is_lock(path)).then_some(Own::Lock))
        {
            return Err(kind.denial(&name()));
        }
        let Some((root, inside)) = &place else { return Ok(()) };
        let charter = self.guard.charter();
        let file_name = inside.rsplit('/').next().unwrap_or_default();
        let is_lock = || {
            is_in(DEPENDENCY_LOCKS, file_name)
                || inside
                    .strip_prefix(".git/")
                    .is_some_and(|it| it.ends_with(".lock") || it.starts_with("rebase-"))
        };
        match charter.scopes.standing(inside) {
            // A pattern such as `**/*.pem` is not about what a build or a package manager has left.
            Standing::Protected(rule)
                if rule.pattern.starts_with("**")
                    && path.parent().is_some_and(|it| self.is_ignored(root, it, true)) =>
            {
                Ok(())
            }
            Standing::Protected(rule) => Err(Denial {
                rule: "protected-scope",
                reason: format!(
                    "`{}` is in the Protected Scope, under `{}`",
                    name(),
                    clip(&rule.pattern)
                ),
                line: Some(rule.line),
                instead: "You may read it. If the task needs it changed, stop and ask the user.",
            }),
            Standing::Unlisted if is_lock() || is_exempt(root) => Ok(()),
            Standing::Unlisted
                if charter.scopes.allowed.iter().all(|it| it.pattern == PLACEHOLDER) =>
            {
                Err(Denial {
                    rule: "allowed-scope",
                    reason: format!(
                        "`{}` cannot be written, since the spec has yet to say which paths may be",
                        name()
                    ),
                    line: charter.allowed_line,
                    instead: "Write no code yet. Ask the user what is open, and propose the spec.",
                })
            }
            Standing::Unlisted => Err(Denial {
                rule: "allowed-scope",
                reason: format!("`{}` is outside the Allowed Scope", name()),
                line: charter.allowed_line,
                instead: "Keep to the listed paths, put scratch files outside the project, or ask the user to widen the scope.",
            }),
            Standing::Allowed => Ok(()),
        }
    }

    fn is_ignored(&self, root: &Path, path: &Path, is_folder: bool) -> bool {
        self.ignores.borrow_mut().has(root, path, is_folder)
    }

    /// Whether a write somewhere in `folder` could be an allowed one.
    fn may_hold_allowed(&self, folder: &Path) -> bool {
        let Some((_, inside)) = self.guard.site.place(folder) else { return false };
        let scopes = &self.guard.charter().scopes;
        let depth = inside.split('/').count();
        let is_deeper =
            |pattern: &str| pattern.split('/').count() > depth || pattern.contains("**");
        match scopes.standing(&inside) {
            _ if inside.is_empty() => true,
            _ if self.own.iter().any(|(own, _)| folder.starts_with(own)) => false,
            Standing::Protected(wide) => scopes.allowed.iter().any(|it| {
                it.pattern.starts_with(&wide.pattern)
                    && is_deeper(&it.pattern)
                    && it.reaches_into(&inside)
            }),
            _ => scopes.allowed.iter().any(|it| is_deeper(&it.pattern) && it.reaches_into(&inside)),
        }
    }

    /// A folder that goes with all that is in it, which is judged as it is on the disk.
    fn judge_tree(&self, top: &Path) -> Result<(), Denial> {
        let within = self
            .own
            .iter()
            .filter(|(own, _)| own.starts_with(top) && own.symlink_metadata().is_ok());
        within.map(|it| &it.0).try_for_each(|own| self.judge_path(own, &|_| true))?;
        let protected = &self.guard.charter().scopes.protected;
        let (mut pending, mut seen) = (vec![top.to_owned()], 0);
        while let Some(folder) = pending.pop() {
            let Some((root, inside)) = self.guard.site.place(&folder) else { continue };
            let is_ignored = self.is_ignored(root, &folder, true);

            let is_guarded = protected.iter().any(|it| {
                it.reaches_into(&inside) && !(is_ignored && it.pattern.starts_with("**"))
            });
            if (is_ignored && !is_guarded) || seen > MAX_ENTRIES {
                continue;
            }
            let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
            if entries.is_empty() && !self.may_hold_allowed(&folder) {
                self.judge_path(&folder, &|_| is_ignored)?;
            }
            for entry in entries.iter().take(MAX_ENTRIES) {
                let path = entry.path();
                match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    true => pending.push(path),
                    false if self.guard.may_restore(&path) => {}
                    false => self.judge_file(&path)?,
                }
            }
            seen += entries.len();
        }
        Ok(())
    }
}
