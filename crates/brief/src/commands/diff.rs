//! `brief diff`.

mod revision;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use brief_analysis::count;
use brief_analysis::registry::types::STALE_LOCK;
use brief_author::diff::{Change, Kind, Rights, compare};
use brief_db::{Content, Database, Db, Discovery, File, FileKind, Project};
use serde_json::{Value, json};

use super::contract::Contract;
use super::usage;
use crate::cli::Diff;
use crate::render::{Findings, json, print, shorten};

/// Where an interface is put that is compared on its own, so that both sides have one name.
const STAND_IN: &str = ".claude/skills/Skill/Skill.briefskill";

/// What an argument names.
struct Named {
    /// Its tree.
    revision: Option<String>,
    path: Option<PathBuf>,
}

struct Side {
    db: ManuallyDrop<Database>,
    /// Each by its path from what was named.
    files: BTreeMap<PathBuf, PathBuf>,
}

impl Named {
    fn read(db: &Database, word: &str) -> io::Result<Named> {
        let folder = db.working_folder();
        if Path::new(word).exists() {
            return Ok(Named { revision: None, path: Some(word.into()) });
        }
        let (name, path) =
            word.split_once(':').map_or((word, None), |(name, path)| (name, Some(path)));
        let revision = revision::resolve(folder, name).ok_or_else(|| {
            let cause = revision::obstacle(folder).map(|it| format!(": {it}")).unwrap_or_default();
            usage(format!("`{word}` is neither a file nor a git revision{cause}"))
        })?;
        // As git reads it.
        let path = path.map(|it| {
            if it.starts_with("./") || it.starts_with("../") {
                Ok(it.into())
            } else {
                revision::top_of(folder).map(|top| top.join(it))
            }
        });
        Ok(Named { revision: Some(revision), path: path.transpose()? })
    }

    fn open(&self, folder: &Path, path: &Path) -> io::Result<Side> {
        let mut db = ManuallyDrop::new(Database::new(folder));
        let path = if path.is_dir() { db.real_folder(path) } else { db.real_path(path) };
        let all = match &self.revision {
            Some(tree) => revision::check_out(&mut db, &revision::top_of(folder)?, tree)?,
            None => {
                let mut discovery = Discovery::default();
                if path.exists() {
                    discovery.add(&path);
                }
                discovery.files
            }
        };
        let is_wanted = |it: &PathBuf| *it == path || FileKind::of(it) == Some(FileKind::Contract);
        let files = all
            .into_iter()
            .filter(is_wanted)
            .filter_map(|it| Some((it.strip_prefix(&path).ok()?.to_owned(), it)));
        Ok(Side { files: files.collect(), db })
    }
}

impl Side {
    /// An interface is seen through a contract that imports it and nothing else.
    fn load(&mut self, key: &Path) -> Option<(File, Rights)> {
        let file = self.db.file(self.files.get(key)?);
        if file.kind(&*self.db) != Some(FileKind::Interface) {
            return Some((file, Rights::of(&*self.db, file)));
        }
        let (content, folder) = (file.content(&*self.db).clone(), file.path(&*self.db).to_owned());
        self.db.set_buffer(&folder.join("brief.toml"), Content::from(String::new()));
        self.db.set_buffer(&folder.join(STAND_IN), content);
        let importer = self
            .db
            .set_buffer(&folder.join("importer.brief"), "import skill \"Skill\"\n".to_owned());
        Some((file, Rights::of_imports(&*self.db, importer)))
    }

    fn contract(&self, file: File) -> Contract<'_> {
        Contract { db: &self.db, path: shorten(&self.db, file.path(&*self.db)), file }
    }
}

pub(super) fn diff(db: &Database, arguments: &Diff) -> io::Result<bool> {
    let old = Named::read(db, &arguments.old)?;
    let new = match &arguments.new {
        Some(word) => Named::read(db, word)?,
        None if old.revision.is_some() => Named { revision: None, path: None },
        None => return Err(usage(format!("name what `{}` is compared with", arguments.old))),
    };
    let folder = db.working_folder();
    let project = Project::root_around(db, folder);
    let shared = arguments
        .path
        .as_deref()
        .or(new.path.as_deref())
        .or(old.path.as_deref())
        .unwrap_or(project);
    let open = |named: &Named| named.open(folder, named.path.as_deref().unwrap_or(shared));
    let (mut old, mut new) = (open(&old)?, open(&new)?);
    let keys: BTreeSet<PathBuf> = old.files.keys().chain(new.files.keys()).cloned().collect();
    if keys.is_empty() {
        return Err(io::Error::other(format!(
            "neither side has a contract at `{}`",
            shorten(db, &db.real_path(shared)).display()
        )));
    }
    let mut found: Vec<(String, Vec<Change>)> = Vec::new();
    for key in keys {
        let ((before, old_rights), (after, new_rights)) =
            (old.load(&key).unzip(), new.load(&key).unzip());
        let mut changes = compare(&old_rights.unwrap_or_default(), &new_rights.unwrap_or_default());
        // What the edit has not touched is not its fault.
        if changes.is_empty()
            && before.map(|it| it.text(&*old.db)) == after.map(|it| it.text(&*new.db))
        {
            continue;
        }
        let (before, after) = (before.map(|it| old.contract(it)), after.map(|it| new.contract(it)));
        after.iter().try_for_each(|it| it.require_sound(&[]))?;
        name_the_interface(&mut changes, before.as_ref(), after.as_ref());
        if after.is_some()
            && before.as_ref().is_some_and(|it| Findings::count(&it.findings(&[&STALE_LOCK])).0 > 0)
        {
            let reason = "the old one has errors, and so could not be served at all".into();
            changes.push(Change {
                task: String::new(),
                subject: "the contract".into(),
                kind: Kind::MayPermit,
                example: None,
                reason,
            });
        }
        found.extend(after.or(before).map(|it| (it.path.display().to_string(), changes)));
    }
    let widenings = found.iter().flat_map(|it| &it.1).filter(|it| it.widens()).count();
    if arguments.json { print_json(&found, widenings) } else { print_text(&found, widenings) }?;
    Ok(widenings == 0 || !arguments.fail_on_widening)
}

/// Where an interface was compared on its own, puts its name in place of the stand-in's.
fn name_the_interface(
    changes: &mut [Change],
    before: Option<&Contract<'_>>,
    after: Option<&Contract<'_>>,
) {
    let is_interface = |it: &&Contract<'_>| FileKind::of(&it.path) == Some(FileKind::Interface);
    let Some(named) = after.or(before).filter(is_interface) else { return };
    let skill = named.path.file_stem().unwrap_or_default().to_string_lossy();
    for change in changes {
        let refusing = if change.widens() { before } else { after }.unwrap_or(named);
        change.reason = change.reason.replace(STAND_IN, &refusing.path.to_string_lossy());
        change.subject = change.subject.replacen("Skill", &skill, 1);
    }
}

fn print_text(found: &[(String, Vec<Change>)], widenings: usize) -> io::Result<()> {
    print(|out| {
        for (file, changes) in found {
            for of_task in changes.chunk_by(|one, other| one.task == other.task) {
                let task = &of_task[0].task;
                writeln!(out, "{file}{}{task}", if task.is_empty() { "" } else { ", task " })?;
                for change in of_task {
                    let mark = match change.kind {
                        Kind::Permits => '+',
                        Kind::Forbids => '-',
                        Kind::MayPermit | Kind::MayForbid => '?',
                    };
                    writeln!(out, "  {mark} {}", change.to_string().replace('\n', "\n      "))?;
                }
                writeln!(out)?;
            }
        }
        match (widenings, found.iter().map(|it| it.1.len()).sum::<usize>()) {
            (_, 0) => writeln!(out, "The same calls are permitted."),
            (0, all) => writeln!(out, "{}; nothing is newly permitted.", count(all, "change")),
            (_, all) => {
                writeln!(out, "{}, with {}.", count(all, "change"), count(widenings, "widening"))
            }
        }
    })
}

fn print_json(found: &[(String, Vec<Change>)], widenings: usize) -> io::Result<()> {
    let all = found.iter().flat_map(|(file, changes)| changes.iter().map(move |it| (file, it)));
    let changes = all.map(|(file, it)| {
        let example: Option<Value> = it.example.as_ref().and_then(|call| call.parse().ok());
        json!({
            "decided": matches!(it.kind, Kind::Permits | Kind::Forbids),
            "example": example,
            "file": file,
            "reason": it.reason,
            "subject": it.subject,
            "task": it.task,
            "widens": it.widens(),
        })
    });
    json::print_json(&json!({ "changes": changes.collect::<Vec<_>>(), "widens": widenings > 0 }))
}
