//! Reads the suites under `tests/`: `=== title` starts a case, and `--- name` a file of it. Lines
//! of carets are the checker's marks, and no part of a file.

#![allow(dead_code, reason = "each harness needs a part of it")]
#![allow(clippy::disallowed_methods, reason = "suites are read from disk")]

use std::path::{Path, PathBuf};

pub(crate) struct Suite {
    path: PathBuf,
    text: String,
    /// The first has no title, and holds the files that the others share.
    pub(crate) cases: Vec<Case>,
}

#[derive(Default)]
pub(crate) struct Case {
    /// With the lines between the title and the first file.
    pub(crate) header: String,
    /// Name and text.
    pub(crate) files: Vec<(String, String)>,
}

impl Case {
    pub(crate) fn title(&self) -> &str {
        self.header.lines().next().and_then(|line| line.strip_prefix("=== ")).unwrap_or_default()
    }
}

/// Those in one folder of the repository.
pub(crate) fn all(folder: &str) -> Vec<Suite> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let suites: Vec<Suite> =
        paths.filter(|path| path.extension() == Some("txt".as_ref())).map(Suite::read).collect();
    assert!(!suites.is_empty());
    suites
}

impl Suite {
    fn read(path: PathBuf) -> Suite {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut cases = vec![Case::default()];
        for line in text.split_inclusive('\n') {
            let case = cases.last_mut().unwrap();
            if line.starts_with("=== ") {
                cases.push(Case { header: line.to_owned(), files: Vec::new() });
            } else if let Some(name) = line.strip_prefix("--- ") {
                case.files.push((name.trim().to_owned(), String::new()));
            } else if !line.trim_start_matches(' ').starts_with('^') {
                case.files.last_mut().map_or(&mut case.header, |(_, text)| text).push_str(line);
            }
        }
        Suite { path, text, cases }
    }

    pub(crate) fn name(&self) -> &str {
        self.path.file_stem().unwrap().to_str().unwrap()
    }

    /// Compares each case with how it should read. With `BLESS=1`, writes that instead.
    pub(crate) fn compare(&self, actual: &[String]) -> Option<String> {
        if actual.concat() == self.text {
            return None;
        }
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&self.path, actual.concat()).unwrap();
            return None;
        }
        let is_new = |case: &&String| {
            !self.text.contains(&format!("{case}=== ")) && !self.text.ends_with(*case)
        };
        let changed: String = actual.iter().filter(is_new).cloned().collect();
        Some(format!("{} should read (BLESS=1 writes it):\n{changed}", self.path.display()))
    }
}
