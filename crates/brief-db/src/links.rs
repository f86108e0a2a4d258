//! Where a path that an agent sends really leads.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use brief_policy::Disk;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::disk::real_folder;

/// As many as Linux follows.
const MAX_LINKS: u32 = 40;
const MAX_LOOKUPS: u32 = 4096;

/// This machine's files, as a server that was started here sees them.
///
/// It remembers what it has found, so each decision takes a `fresh` one.
pub struct LocalDisk {
    bases: Rc<Vec<PathBuf>>,
    home: Option<Rc<Path>>,
    listings: Listings,
    /// Each pattern asks about the same path again.
    followed: RefCell<FxHashMap<OsString, Option<PathBuf>>>,
}

/// For each folder, the names in it that may have a twin, by their composed form.
type Listings = RefCell<FxHashMap<PathBuf, FxHashMap<String, OsString>>>;

/// Three signs of ASCII have a twin outside it. For any other plain name, the search is spared.
fn may_have_twin(name: &&str) -> bool {
    !name.is_ascii() || name.contains(['K', ';', '`'])
}

impl LocalDisk {
    /// A server may start relative paths at its working folder, or at any folder that it is given
    /// in `settings`: its arguments and environment.
    pub fn new<'a>(working_folder: &Path, settings: impl Iterator<Item = &'a str>) -> LocalDisk {
        let (bases, home) =
            (Rc::new(vec![real_folder(working_folder)]), std::env::home_dir().map(Rc::from));
        let mut disk = LocalDisk::with(bases, home);
        for word in settings.flat_map(|word| [word, word.split_once('=').unwrap_or_default().1]) {
            if let Some(folder) = disk.follow(&disk.bases[0], word)
                && folder.is_dir()
                && !disk.bases.contains(&folder)
            {
                Rc::make_mut(&mut disk.bases).push(folder);
            }
        }
        disk
    }

    pub fn fresh(&self) -> LocalDisk {
        LocalDisk::with(self.bases.clone(), self.home.clone())
    }

    fn with(bases: Rc<Vec<PathBuf>>, home: Option<Rc<Path>>) -> LocalDisk {
        LocalDisk { bases, home, listings: Listings::default(), followed: RefCell::default() }
    }

    fn walk(&self, base: &Path, path: &str) -> Option<PathBuf> {
        let mut walk = Walk {
            real: base.to_owned(),
            listings: &self.listings,
            missing: 0,
            links: 0,
            lookups: 0,
        };
        match (Path::new(path).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => walk.along(&home.join(rest))?,
            _ => walk.along(Path::new(path))?,
        }
        Some(walk.real)
    }
}

impl Disk for LocalDisk {
    fn bases(&self) -> &[PathBuf] {
        &self.bases
    }

    fn follow(&self, base: &Path, path: &str) -> Option<PathBuf> {
        let key = OsString::from_iter([base.as_os_str(), "\0".as_ref(), path.as_ref()]);
        self.followed.borrow_mut().entry(key).or_insert_with(|| self.walk(base, path)).clone()
    }
}

/// Unlike `canonicalize`, it goes on past what does not exist, and through a dangling link: a write
/// would too.
struct Walk<'a> {
    real: PathBuf,
    listings: &'a Listings,
    /// How many of the last names in `real` do not exist.
    missing: usize,
    links: u32,
    lookups: u32,
}

impl Walk<'_> {
    fn along(&mut self, path: &Path) -> Option<()> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.real.pop();
                    self.missing = self.missing.saturating_sub(1);
                }
                Component::Prefix(_) | Component::RootDir => self.real.push(part),
                Component::Normal(name) => {
                    self.real.push(name);
                    self.look()?;
                }
            }
        }
        Some(())
    }

    fn look(&mut self) -> Option<()> {
        self.lookups += u32::from(self.missing == 0);
        if self.links > MAX_LINKS || self.lookups > MAX_LOOKUPS {
            return None;
        }
        match (self.missing == 0).then(|| self.find()).flatten() {
            None => self.missing += 1,
            Some(found) if found.is_symlink() => {
                let target = self.real.read_link().ok()?;
                self.links += 1;
                self.real.pop();
                self.along(&target)?;
            }
            // Where names ignore letter case, only the system knows how this one is stored.
            Some(_) if brief_platform::NAMES_MAY_IGNORE_CASE => self.real = real_folder(&self.real),
            Some(_) => {}
        }
        Some(())
    }

    /// What is at `real`; or else, as some servers do, at a name beside it that differs only in how
    /// its accents are composed.
    fn find(&mut self) -> Option<Metadata> {
        self.real.symlink_metadata().ok().or_else(|| {
            let name = self.real.file_name()?.to_str().filter(may_have_twin)?;
            let list = |folder: &PathBuf| {
                let names = folder
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.file_name());
                names
                    .filter_map(|it| Some((it.to_str().filter(may_have_twin)?.nfc().collect(), it)))
                    .collect()
            };
            let mut listings = self.listings.borrow_mut();
            let listing = listings.entry(self.real.parent()?.into()).or_insert_with_key(list);
            self.real = self.real.with_file_name(listing.get(&name.nfc().collect::<String>())?);
            self.real.symlink_metadata().ok()
        })
    }
}
