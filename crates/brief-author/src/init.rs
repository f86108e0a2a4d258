//! A small project that checks.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

#[derive(Debug)]
pub enum InitError {
    Exists(PathBuf),
    Io(PathBuf, io::Error),
}

impl fmt::Display for InitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InitError::Exists(path) => {
                write!(f, "`{}` already exists, so nothing was written", path.display())
            }
            InitError::Io(path, error) => write!(f, "cannot write `{}`: {error}", path.display()),
        }
    }
}

/// Writes the scaffold into `folder`, which may exist, and returns the files. It overwrites
/// nothing, and a project's own README stays.
pub fn init(folder: &Path) -> Result<Vec<&'static str>, InitError> {
    let absolute =
        std::path::absolute(folder).map_err(|error| InitError::Io(folder.into(), error))?;
    let name = absolute.file_name().map_or("project".into(), |name| name.to_string_lossy());
    let manifest = include_str!("../templates/manifest.toml")
        .replace("\"NAME\"", &toml::Value::from(&*name).to_string());
    let mut files = vec![
        ("brief.toml", manifest.as_str()),
        ("task.brief", include_str!("../templates/task.brief.in")),
        (".claude/skills/Files/Files.briefskill", include_str!("../templates/Files.briefskill.in")),
    ];
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if let Some((name, _)) = files.iter().find(|(name, _)| exists(name)) {
        return Err(InitError::Exists(folder.join(name)));
    }
    if !exists("README.md") {
        files.push(("README.md", include_str!("../templates/readme.md")));
    }
    for (name, text) in &files {
        let path = folder.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::File::create_new(&path)?.write_all(text.as_bytes())
        };
        write().map_err(|error| InitError::Io(path.clone(), error))?;
    }
    Ok(files.into_iter().map(|(name, _)| name).collect())
}
