//! What a skill is called, and which files of its folder are read and written.

use std::path::Path;

use brief_analysis::provenance::Provenance;
use brief_analysis::{clip, unreadable};
use brief_db::{Content, Database, Db, File, FileKind, names_in};
use brief_markdown::manual::Manual;
use brief_syntax::{is_name, pascal_case};

use super::listing::Sort;
use super::reading;

const SOURCES: [&str; 2] = ["README.md", "SKILL.md"];

pub struct Skill {
    pub name: String,
    pub source: File,
    /// It may not exist yet.
    pub interface: File,
}

impl Skill {
    /// `path` is the skill's folder, or the Markdown file to read.
    pub fn at(db: &Database, path: &Path, name: Option<&str>) -> Result<Skill, String> {
        let given = db.file(path);
        let (folder, source) = match (given.content(db), given.kind(db)) {
            (Content::Folder, _) => (path, None),
            (Content::Missing, _) => {
                return Err(format!("there is no folder `{}`", path.display()));
            }
            (_, Some(FileKind::Markdown)) => (path.parent().unwrap_or(path), Some(given)),
            _ => {
                return Err(format!(
                    "`{}` is neither a folder nor a Markdown file",
                    path.display()
                ));
            }
        };
        let real = db.real_folder(folder);
        let mut names = names_in(&real);
        names.sort_unstable();
        // Contracts know a linked folder by the link's name.
        let own_name =
            folder.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
        let earlier = earlier_interface(db, &real, &names, name.unwrap_or(&own_name));
        let source = (source
            .or(earlier.as_ref().map(|it| it.1))
            .or_else(|| find_source(db, &real, &names)))
        .ok_or_else(|| {
            format!("`{}` has no `README.md` or `SKILL.md`; {}", path.display(), Skill::OTHER_WAY)
        })?;
        let name = match (name, earlier) {
            (Some(name), _) if !is_name(name) => {
                return Err(format!(
                    "`{}` is no name; use letters, digits, `_` and `-`",
                    clip(name)
                ));
            }
            (Some(name), _) => name.to_owned(),
            (None, Some((name, _))) => name,
            (None, None) => name_from(&own_name, source.text(db)).ok_or_else(|| {
                format!("`{own_name}` cannot be made a skill's name; give one with `--name`")
            })?,
        };
        let interface = db.file(&real.join(format!("{name}.briefskill")));
        Ok(Skill { name, source, interface })
    }

    pub const OTHER_WAY: &str =
        "to write an interface from a live server, run `brief skillsync NAME -- COMMAND`";

    pub(super) fn source_name(&self, db: &Database) -> String {
        let name = self.source.path(db).file_name().unwrap_or_default().to_string_lossy();
        name.replace(char::is_control, " ")
    }
}

/// The name and the source of the interface that was written here before: the one called `wanted`,
/// or else the only one.
fn earlier_interface(
    db: &Database,
    folder: &Path,
    names: &[String],
    wanted: &str,
) -> Option<(String, File)> {
    let written = names.iter().filter_map(|name| {
        let stem = name.strip_suffix(".briefskill").filter(|it| is_name(it))?;
        let source = Provenance::of(db, db.file(&folder.join(name)))?.source;
        source.exists(db).then(|| (stem.to_owned(), source))
    });
    let mut written: Vec<(String, File)> = written.collect();
    if written.len() > 1 {
        written.retain(|(name, _)| name == wanted);
    }
    written.pop()
}

/// Where there are two, the first that lists a function.
fn find_source(db: &Database, folder: &Path, names: &[String]) -> Option<File> {
    let found =
        SOURCES.iter().filter_map(|it| names.iter().find(|name| name.eq_ignore_ascii_case(it)));
    let found: Vec<File> = found.map(|name| db.file(&folder.join(name))).collect();
    let may_list_functions = |file: &File| {
        let reading = reading::read(&Manual::read(file.text(db)));
        unreadable(file.content(db)).is_some()
            || reading.declarations.iter().any(|it| it.sort == Sort::Function)
    };
    match found[..] {
        [first, second] if !may_list_functions(&first) && may_list_functions(&second) => {
            Some(second)
        }
        _ => found.first().copied(),
    }
}

fn name_from(folder: &str, source: &str) -> Option<String> {
    if is_name(folder) {
        return Some(folder.to_owned());
    }
    let declared = Manual::read(source).name().filter(|it| is_name(it)).map(String::from);
    // To drop a letter would make it another word.
    let is_spellable = folder.contains(|it: char| it.is_ascii_alphanumeric())
        && !folder.contains(|it: char| it.is_alphanumeric() && !it.is_ascii());
    declared.or_else(|| is_spellable.then(|| pascal_case(folder, "Skill")))
}
