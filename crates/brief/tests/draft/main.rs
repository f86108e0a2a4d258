//! `brief gen` and `brief suggest`, against a model on loopback.

mod files;
mod mock;
#[path = "../support/project.rs"]
mod project;
mod requests;
#[path = "../../../../tests/support/suite.rs"]
mod suite;
mod suites;
#[path = "../support/web.rs"]
mod web;

use project::Project;

/// With the files of `tests/draft/project.txt`.
fn project() -> Project {
    let shared = suite::all("tests/draft").into_iter().find(|it| it.name() == "project").unwrap();
    let project = Project::new(&[]);
    shared.cases[0].files.iter().for_each(|(name, text)| project.write(name, text));
    project
}
