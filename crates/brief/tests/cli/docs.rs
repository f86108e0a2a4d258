//! The examples, commands and links of the manual.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::project::{Project, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let manual = repository().join("docs").read_dir().unwrap().map(|it| it.unwrap().path());
    let paths = manual
        .filter(|it| it.is_file())
        .chain(["README.md", "CHANGELOG.md"].map(|it| repository().join(it)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each fenced block's language and text.
fn blocks(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn prose(text: &str) -> String {
    text.split("\n```").step_by(2).collect()
}

/// The blocks of a page make one project.
#[test]
fn the_examples_check() {
    // Those of the diagnostics show what is wrong, and those of the formatter what it mends.
    for (page, text) in pages()
        .iter()
        .filter(|it| !it.0.ends_with("diagnostics.md") && !it.0.ends_with("formatting.md"))
    {
        let project = Project::new(&[]);
        for (index, (language, source)) in blocks(text).enumerate() {
            match language {
                "brief" => project.write(&format!("{index}.brief"), source),
                "briefskill" => {
                    let name =
                        source.split("interface ").nth(1).unwrap().split(' ').next().unwrap();
                    project.write(&format!("{name}.briefskill"), source);
                }
                "toml" => project.write(&format!("{index}/brief.toml"), source),
                "json" => drop(serde_json::from_str::<serde_json::Value>(source).unwrap()),
                "markdown" if source.contains("<!-- brief") => {
                    project.write(&format!("{index}.md"), source)
                }
                _ => {}
            }
        }
        let mut places = project.run(&["check", "--report"]).places();
        // A report cites the files of its own project.
        places.retain(|it| !it.ends_with("W732"));
        assert_eq!(places, [""; 0], "{}", page.display());
    }
}

#[test]
fn each_command_and_option_that_is_named_exists() {
    let (project, mut helps) = (Project::new(&[]), BTreeMap::new());
    let mut help_of = |words: &[&str]| {
        helps
            .entry(words.join(" "))
            .or_insert_with(|| project.run(&[words, &["--help"]].concat()).stdout)
            .clone()
    };
    for (page, text) in pages() {
        let prose = prose(&text);
        let scripts = blocks(&text)
            .filter(|it| it.0 == "sh")
            .flat_map(|it| it.1.lines())
            .flat_map(|line| line.split(" && "));
        for command in prose
            .split('`')
            .skip(1)
            .step_by(2)
            .chain(scripts)
            .filter_map(|it| it.strip_prefix("brief "))
        {
            let words: Vec<&str> = command
                .split_whitespace()
                .map(|it| it.trim_matches(['[', ']']))
                .take_while(|it| !["--", "#", "|"].contains(it))
                .collect();
            let is_word = |it: &str| it.starts_with(char::is_lowercase);
            let has_parts = help_of(&words[..1]).contains("\nCommands:")
                && words.get(1).is_some_and(|it| is_word(it));
            let help = help_of(&words[..1 + usize::from(has_parts)]);
            let options = words
                .iter()
                .filter(|it| it.starts_with("--"))
                .map(|it| it.split('=').next().unwrap());
            let is_known = !help.is_empty() && options.into_iter().all(|it| help.contains(it));
            assert!(is_known || !is_word(words[0]), "{}: brief {command}", page.display());
        }
    }
}

#[test]
fn each_link_leads_somewhere() {
    let slug = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|it: char| !it.is_alphanumeric() && it != '-', "")
    };
    for (page, text) in pages() {
        let prose = prose(&text);
        let targets = prose
            .split("](")
            .skip(1)
            .filter_map(|it| Some(it.split_once(')')?.0))
            .filter(|it| !it.contains("://"));
        for target in targets {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path =
                if file.is_empty() { page.clone() } else { page.with_file_name("").join(file) };
            let has_anchor = || {
                std::fs::read_to_string(&path)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && slug(it) == anchor)
            };
            assert!(
                path.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {target}",
                page.display()
            );
        }
    }
}
