//! Finding the interface of a skill, and the rules about imports and declarations.

use std::collections::BTreeSet;
use std::path::PathBuf;

use brief_db::{Db, File, names_in, project_of};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use text_size::TextRange;

use super::declarations::declarations_of;
use super::lowering::{Mention, PREDECLARED_TYPES};
use super::scope::{Scope, scope_of};
use crate::registry::names::{MISSING_INTERFACE, REDUNDANT, UNKNOWN_GROUP_MEMBER};
use crate::registry::types::{UNKNOWN_STRICT_TYPE, UNKNOWN_TYPE};
use crate::wording::clip;
use crate::{Diagnostic, Edit};

/// The order is that of the explanation of E107.
pub fn find_interface(db: &dyn Db, contract: File, skill: &str) -> Option<File> {
    // Anything else could be a path to a file outside the skill's folder.
    if !brief_syntax::is_name(skill) {
        return None;
    }
    let (project, folder) = (project_of(db, contract), contract.folder(db));
    let name = format!("{skill}.briefskill");
    let root = project.root.as_deref().unwrap_or(folder);
    let configured =
        project.manifest(db).and_then(|manifest| manifest.skill(skill)?.path.as_deref());
    let configured = configured.map(|path| root.join(path.replace('\\', "/")).join(&name));
    let conventional = skill_folders(db, contract).map(|skills| skills.join(skill).join(&name));
    let candidates = configured.into_iter().chain(conventional).chain([folder.join(&name)]);
    candidates.map(|path| db.file(&path)).find(|file| file.exists(db))
}

/// The names for which `find_interface` may find one. This is no query: it lists folders each time.
pub fn possible_skills(db: &dyn Db, contract: File) -> BTreeSet<String> {
    let manifest = project_of(db, contract).manifest(db);
    let configured = manifest.into_iter().flat_map(|it| it.skill_names()).map(String::from);
    let in_folders = skill_folders(db, contract).flat_map(|folder| names_in(&folder));
    let beside = names_in(contract.folder(db)).into_iter();
    let beside = beside.filter_map(|name| Some(name.strip_suffix(".briefskill")?.to_owned()));
    configured.chain(in_folders).chain(beside).collect()
}

/// The places where a contract's skills may each have a folder, the nearest first.
fn skill_folders(db: &dyn Db, contract: File) -> impl Iterator<Item = PathBuf> {
    let root = project_of(db, contract).root.as_deref();
    let bases = contract
        .folder(db)
        .ancestors()
        .take_while(move |base| root.is_none_or(|root| base.starts_with(root)));
    bases.chain([db.working_folder()]).map(|base| base.join(".claude/skills"))
}

/// The interfaces that a contract is checked against.
pub(crate) fn interface_files(db: &dyn Db, contract: File) -> impl Iterator<Item = File> {
    scope_of(db, contract).skills.values().filter_map(|skill| Some(skill.interface.as_ref()?.0))
}

/// Whether the manifest, being invalid, may hide a skill's folder or a verifier.
pub(super) fn manifest_is_invalid(db: &dyn Db, contract: File) -> bool {
    let project = project_of(db, contract);
    project.manifest_file.is_some() && project.manifest(db).is_none()
}

pub(super) fn check_declarations(db: &dyn Db, file: File, diagnostics: &mut Vec<Diagnostic>) {
    let (declarations, scope) = (declarations_of(db, file), scope_of(db, file));
    diagnostics.extend(declarations.diagnostics.iter().cloned());
    let mut seen = FxHashMap::default();
    for import in &declarations.imports {
        let first = *seen.entry(&import.name).or_insert(import.range);
        if first == import.range {
            check_import(db, scope, import, diagnostics);
        } else {
            let message = format!("`{}` is already imported", clip(&import.name));
            diagnostics.push(
                Diagnostic::new(&REDUNDANT, import.range, message).label(first, "imported here"),
            );
        }
    }
    for Mention { name, range } in &declarations.group_members {
        if !scope.skills.contains_key(name) && !scope.module.groups.contains_key(name) {
            let diagnostic = Diagnostic::new(
                &UNKNOWN_GROUP_MEMBER,
                *range,
                format!("`{name}` is not an imported skill"),
            );
            diagnostics.push(match scope.skill_meant(name) {
                None => add_import(db, file, diagnostic.fix(format!("import `{name}`")), name),
                meant => diagnostic.respell(meant),
            });
        }
    }
    let barren = barren_groups(scope);
    for member in declarations.group_members.iter().filter(|it| barren.contains(&it.name)) {
        let message = format!("the group `{}` leads only to groups, and to no skill", member.name);
        diagnostics.push(
            Diagnostic::new(&UNKNOWN_GROUP_MEMBER, member.range, message).fix("list skills in it"),
        );
    }
    diagnostics.extend(
        declarations.type_mentions.iter().filter_map(|it| scope.check_mention(it, &UNKNOWN_TYPE)),
    );
}

/// Those that have members, and that `Scope::expand` would make nothing of.
fn barren_groups(scope: &Scope) -> FxHashSet<&SmolStr> {
    let groups = &scope.module.groups;
    let (mut holders, mut sound) = (FxHashMap::<&SmolStr, Vec<&SmolStr>>::default(), Vec::new());
    for (group, members) in groups {
        for member in members {
            match groups.contains_key(member) && !scope.skills.contains_key(member) {
                true => holders.entry(member).or_default().push(group),
                false => sound.push(group),
            }
        }
    }
    let mut barren: FxHashSet<&SmolStr> =
        groups.iter().filter(|(_, members)| !members.is_empty()).map(|it| it.0).collect();
    while let Some(group) = sound.pop() {
        barren.remove(group);
        sound.extend(holders.remove(group).into_iter().flatten());
    }
    barren
}

fn check_import(db: &dyn Db, scope: &Scope, import: &Mention, diagnostics: &mut Vec<Diagnostic>) {
    let Mention { name, range } = import;
    let skill = &scope.skills[name];
    if skill.functions.is_none() && skill.interface.is_some() {
        let diagnostic = Diagnostic::new(
            &MISSING_INTERFACE,
            *range,
            format!("the interface of `{name}` is empty"),
        );
        diagnostics.push(diagnostic.fix(format!("declare its functions in `{name}.briefskill`")));
    } else if skill.functions.is_none() && !manifest_is_invalid(db, scope.file) {
        let manifest = project_of(db, scope.file).manifest(db);
        let fix = match manifest.and_then(|manifest| manifest.skill(name)?.path.as_deref()) {
            _ if !brief_syntax::is_name(name) => {
                "name the skill with letters, digits, `_` and `-`".into()
            }
            _ if manifest.and_then(|it| it.skill(name)).is_some_and(|it| it.is_startable()) => {
                format!("run `brief skillsync {name}` to write it from the skill's server")
            }
            Some(folder) => format!(
                "`brief.toml` puts it in `{}`; write `{name}.briefskill` there",
                clip(folder)
            ),
            None => format!(
                "write `.claude/skills/{name}/{name}.briefskill`, or set `[skills.{name}] path` in `brief.toml`"
            ),
        };
        let message = format!("no interface was found for `{}`", clip(name));
        diagnostics.push(Diagnostic::new(&MISSING_INTERFACE, *range, message).fix(fix));
    }
    let Some((_, module)) =
        skill.interface.as_ref().filter(|(_, module)| module.is_strict && !module.is_broken)
    else {
        return;
    };
    for (ty, function) in &module.undefined_types {
        if !function.is_empty()
            && !scope.module.types.contains_key(ty)
            && !PREDECLARED_TYPES.contains(&ty.as_str())
        {
            let message =
                format!("`{name}.{function}` names the type `{ty}`, which is not declared");
            let fix = format!("add `opaque type {ty}`, or a `struct`, to `{name}.briefskill`");
            diagnostics.push(Diagnostic::new(&UNKNOWN_STRICT_TYPE, *range, message).fix(fix));
        }
    }
}

pub(super) fn add_import(
    db: &dyn Db,
    contract: File,
    mut diagnostic: Diagnostic,
    skill: &str,
) -> Diagnostic {
    diagnostic.edits.push(import_edit(db, contract, skill));
    diagnostic
}

pub fn import_edit(db: &dyn Db, contract: File, skill: &str) -> Edit {
    let (offset, text) = match declarations_of(db, contract).imports_end {
        Some(end) => (end, format!("\nimport skill \"{skill}\"")),
        None => (0.into(), format!("import skill \"{skill}\"\n\n")),
    };
    Edit {
        range: TextRange::empty(offset),
        text: text.replace('\n', brief_db::line_end(contract.text(db)).unwrap_or("\n")),
    }
}
