//! `brief check` and `brief ci`.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use brief_analysis::registry::files::EMPTY_CI_ENTRY;
use brief_analysis::registry::names::MISSING_INTERFACE;
use brief_analysis::{Diagnostic, check_files, is_plain_markdown, load_in_parallel};
use brief_db::{Database, Db, Discovery, Project};
use text_size::TextRange;

use crate::cli::CheckOptions;
use crate::render::{Findings, json, sarif, shorten, terminal};

pub(super) fn check(db: &Database, paths: &[PathBuf], options: &CheckOptions) -> io::Result<bool> {
    let findings = find(db, paths, &discover(db, paths), options);
    report(db, paths, &findings, options)
}

pub(super) fn ci(db: &Database, options: &CheckOptions) -> io::Result<bool> {
    let project = Project::around(db, db.working_folder());
    let entries = project.manifest(db).map_or(&[][..], |manifest| &manifest.ci.examples);
    let Some(manifest) = project.manifest_file.filter(|_| !entries.is_empty()) else {
        let findings = find(db, &[], &discover(db, &[]), options);
        if findings
            .iter()
            .all(|it| Some(it.file) == project.manifest_file && it.diagnostics.is_empty())
        {
            report(db, &[], &findings, options)?;
            return Err(io::Error::other("this project has nothing to check"));
        }
        return report(db, &[], &findings, options);
    };
    let mut discovery = Discovery::default();
    discovery.add(&shorten(db, manifest.path(db)));
    let root = shorten(db, manifest.folder(db));
    let mut unmatched = Vec::new();
    for entry in entries.iter().filter(|entry| !discovery.add_entry(&root, entry.get_ref())) {
        let range =
            TextRange::new((entry.span().start as u32).into(), (entry.span().end as u32).into());
        unmatched.push(Diagnostic::new(
            &EMPTY_CI_ENTRY,
            range,
            "this entry matches no file to check",
        ));
    }
    let mut findings = find(db, &[], &discovery, options);
    findings[0].diagnostics.to_mut().extend(unmatched);
    report(db, &[], &findings, options)
}

/// With no paths, the project around the working folder.
pub(super) fn discover(db: &Database, paths: &[PathBuf]) -> Discovery {
    let mut discovery = Discovery::default();
    paths.iter().for_each(|path| discovery.add(path));
    if paths.is_empty() {
        discovery.add(&shorten(db, Project::root_around(db, db.working_folder())));
    }
    discovery
}

/// A file keeps the spelling of the path that was `typed` for it.
pub(super) fn find<'db>(
    db: &'db Database,
    typed: &[PathBuf],
    discovery: &Discovery,
    options: &CheckOptions,
) -> Vec<Findings<'db>> {
    let paths: Vec<&Path> = discovery.files.iter().map(PathBuf::as_path).collect();
    let files = load_in_parallel(db, &paths);
    let found_as: HashMap<_, _> = files.iter().zip(paths).rev().collect();
    let typed_set: HashSet<&Path> = typed.iter().map(PathBuf::as_path).collect();
    let checked =
        check_files(db, &files).into_iter().filter(|checked| !is_plain_markdown(db, checked.file));
    checked
        .map(|mut checked| {
            if options.allow_missing_skills {
                checked
                    .diagnostics
                    .to_mut()
                    .retain(|diagnostic| diagnostic.rule != &MISSING_INTERFACE);
            }
            let name = match found_as.get(&checked.file).filter(|_| !typed.is_empty()) {
                Some(&path) if typed_set.contains(path) => path.to_owned(),
                Some(&path) => path.strip_prefix(".").unwrap_or(path).to_owned(),
                None => shorten(db, checked.file.path(db)),
            };
            Findings {
                name: name.display().to_string(),
                file: checked.file,
                diagnostics: checked.diagnostics,
            }
        })
        .collect()
}

fn report(
    db: &Database,
    paths: &[PathBuf],
    findings: &[Findings<'_>],
    options: &CheckOptions,
) -> io::Result<bool> {
    if options.report {
        json::print_report(db, paths.first().map_or(Path::new("."), PathBuf::as_path), findings)?;
    } else if options.sarif {
        sarif::print_log(db, findings)?;
    } else {
        terminal::print_diagnostics(db, findings)?;
        terminal::print_summary(db, findings)?;
    }
    Ok(Findings::count(findings).0 == 0)
}
