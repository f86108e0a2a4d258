//! A project's first files, and the upkeep of those that brief manages.

use std::io;
use std::path::{Path, PathBuf};

use brief_analysis::markdown::{SPEC_PATH, is_chinese};
use brief_db::{Content, possible_roots, real_folder, write_file};
use jiff::Timestamp;

use super::{Steward, managed};
use crate::guard::{Site, text_at};

const WORKFLOW: &str = "WORKFLOW.md";
/// Raise it with each change to the template. A teammate's older brief then leaves the newer text alone.
const REVISION: u32 = 1;

/// The files that mark a project, each with a text that one must hold, and the command that runs its tests.
const TEST_COMMANDS: &[(&[&str], &str, &str)] = &[
    (&["Cargo.toml"], "[workspace]", "cargo test --workspace"),
    (&["Cargo.toml"], "", "cargo test"),
    (&["go.mod"], "", "go test ./..."),
    (&["package.json"], "no test specified", ""),
    (&["package.json", "pnpm-lock.yaml"], "\"test\"", "pnpm test"),
    (&["package.json", "yarn.lock"], "\"test\"", "yarn test"),
    (&["package.json", "bun.lock"], "\"test\"", "bun run test"),
    (&["package.json"], "\"test\"", "npm test"),
    (&["pyproject.toml", "uv.lock"], "pytest", "uv run pytest"),
    (&["pyproject.toml", "poetry.lock"], "pytest", "poetry run pytest"),
    (&["pyproject.toml"], "pytest", "python3 -m pytest"),
    (&["requirements.txt"], "pytest", "python3 -m pytest"),
    (&["pytest.ini"], "", "python3 -m pytest"),
    (&["Makefile"], "\ntest:", "make test"),
    (&["manage.py"], "", "python3 manage.py test"),
    (&["pyproject.toml"], "", "python3 -m unittest"),
    (&["requirements.txt"], "", "python3 -m unittest"),
    (&["Package.swift"], "", "swift test"),
    (&["gradlew"], "", "./gradlew test"),
    (&["mvnw"], "", "./mvnw test"),
    (&["pom.xml"], "", "mvn test"),
    (&["Gemfile"], "rspec", "bundle exec rspec"),
    (&["mix.exs"], "", "mix test"),
];

pub struct Opened {
    pub steward: Steward,
    /// The files that were made or brought up to date.
    pub written: Vec<PathBuf>,
    /// Set if the spec is new.
    pub test_command: Option<&'static str>,
}

fn test_command(root: &Path) -> Option<&'static str> {
    let fits = |(names, text, _): &&(&[&str], &str, &str)| {
        names.iter().all(|name| root.join(name).is_file())
            && format!("\n{}", text_at(&root.join(names[0]))).contains(text)
    };
    TEST_COMMANDS.iter().find(fits).map(|it| it.2).filter(|it| !it.is_empty())
}

/// The repository around `folder`; else the outermost folder above it that holds a project; else itself.
fn root_for(folder: &Path) -> &Path {
    let has = |root: &Path, name: &str| root.join(name).exists();
    let is_project = |root: &&Path| {
        TEST_COMMANDS.iter().any(|it| has(root, it.0[0])) || has(root, brief_db::MANIFEST_NAME)
    };
    possible_roots(folder)
        .find(|it| has(it, ".git"))
        .or_else(|| possible_roots(folder).filter(is_project).last())
        .unwrap_or(folder)
}

/// Whether `onboarding = "auto"` applies to this folder.
pub(super) fn is_new_repository(folder: &Path) -> bool {
    let root = root_for(folder);
    root.join(".git").exists() && !is_shared(root) && Site::around(folder).is_none()
}

fn is_shared(root: &Path) -> bool {
    root.parent().is_none() || brief_db::is_shared_folder(root)
}

/// Makes the project around `folder` a supervised one. A spec that is there stays as it is.
pub fn open(folder: &Path, in_chinese: bool) -> io::Result<Opened> {
    let folder = real_folder(folder);
    let (mut written, mut command) = (Vec::new(), None);
    let site = match Site::around(&folder) {
        Some(site) => site,
        None if is_shared(root_for(&folder)) => {
            return Err(io::Error::other(format!(
                "`{}` is no project's own folder; change to one first",
                folder.display()
            )));
        }
        None => {
            let root = root_for(&folder);
            let (spec, name) =
                (root.join(SPEC_PATH), root.file_name().unwrap_or_default().to_string_lossy());
            if root.join(".project_wiki").is_symlink() {
                return Err(io::Error::other(
                    "`.project_wiki` is a link, so no spec is made there",
                ));
            }
            command = test_command(root);
            let template = if in_chinese {
                include_str!("../../templates/spec.zh.md.in")
            } else {
                include_str!("../../templates/spec.md.in")
            };
            let validation = command
                .map_or(if in_chinese { "无" } else { "None" }.into(), |it| format!("- `{it}`"));
            let text = template
                .replace("{validation}", &validation)
                .replace("{name}", &super::text::plain(&name));
            write_file(&spec, &Content::Missing, &text).map_err(|error| {
                io::Error::other(format!("cannot write `{}`: {error}", spec.display()))
            })?;
            written.push(spec.clone());
            Site::new(root.into(), spec)
        }
    };
    let steward = Steward::of(&site)?;
    written.extend(refresh(&steward, true, in_chinese)?);
    Ok(Opened { steward, written, test_command: command })
}

/// Brings the managed template up to date, unless the user has changed it. Returns its path if it was written.
pub(super) fn refresh(
    steward: &Steward,
    may_create: bool,
    in_chinese: bool,
) -> io::Result<Option<PathBuf>> {
    let template = |in_chinese| {
        if in_chinese {
            include_str!("../../templates/workflow.zh.md")
        } else {
            include_str!("../../templates/workflow.md")
        }
    };
    let path = steward.spec.with_file_name(WORKFLOW);
    let old = text_at(&path);
    let new = match path.symlink_metadata() {
        Err(_) => may_create.then(|| managed::wrap(REVISION, template(in_chinese)) + "\n"),
        Ok(it) if it.is_file() => {
            managed::renew(&old, |it| it < REVISION, REVISION, template(is_chinese(&old)))
        }
        Ok(_) => None,
    };
    let Some(new) = new else { return Ok(None) };
    steward
        .at_desk(Timestamp::now(), |desk| desk.write_beside(WORKFLOW, old, &new))
        .map(|()| Some(path))
}
