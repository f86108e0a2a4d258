//! Runs the suites in `tests/draft/`, whose README describes their format.

use crate::mock::{Line, Mock};
use crate::project::Project;
use crate::suite::{self, Case};

#[test]
fn suites() {
    let mut failures = Vec::new();
    for suite in suite::all("tests/draft") {
        let play_both = |case: &Case| {
            let played = play(case, "anthropic", &mut failures);
            if has_model(case) && play(case, "openai", &mut failures) != played {
                failures.push(format!("the wire formats differ in `{}`", case.title()));
            }
            played
        };
        let actual: Vec<String> = suite.cases.iter().map(play_both).collect();
        failures.extend(suite.compare(&actual));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn has_model(case: &Case) -> bool {
    case.files.iter().any(|(name, _)| name == "reply" || name == "http")
}

/// Returns the case as it should be written.
fn play(case: &Case, provider: &str, failures: &mut Vec<String>) -> String {
    let mut project = crate::project();
    let mock = if has_model(case) { Mock::serving(&mut project, provider) } else { Mock::start() };
    let (mut out, mut statuses) = (case.header.clone(), Vec::new());
    for (name, text) in &case.files {
        out += &format!("--- {name}\n");
        if let Some(command) = name.strip_prefix("$ ") {
            statuses.push(transcribe(&project, &mock, command, &mut out).to_string());
        } else if let Some(written) = name.strip_prefix("> ") {
            out += &project.read(written);
        } else {
            match name.as_str() {
                "reply" => mock.add(Line::Reply(text.clone())),
                "http" => mock.add(Line::Http(text.clone())),
                _ => project.write(name, text),
            }
            out += text;
        }
    }
    if case.title().rsplit_once(" => ").map_or("", |(_, expected)| expected) != statuses.join(" ") {
        failures.push(format!("the exit statuses are {statuses:?} in `{}`", case.title()));
    }
    out
}

fn transcribe(project: &Project, mock: &Mock, command: &str, out: &mut String) -> i32 {
    let (command, asked) = (command.replace('⏎', "\n"), mock.prompts().len());
    let words = command.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    let run = project.run(&words.collect::<Vec<_>>());
    // An excerpt only repeats the case, and a diff's header would read as a file of the suite.
    let is_shown = |line: &&str| !line.contains('│') && !["", "·"].contains(&line.trim());
    let printed =
        run.stdout.lines().filter(|it| !it.starts_with("--- ") && !it.starts_with("+++ "));
    for line in printed.chain(run.stderr.lines().filter(is_shown)) {
        *out += &format!("{}\n", line.replace(&mock.web.address, "MOCK").trim_end());
    }
    for (round, prompt) in mock.prompts()[asked..].iter().enumerate() {
        *out += &format!("[model] request {}\n", round + 1);
        let feedback = prompt.split_once("was refused").unwrap_or_default().1;
        for problem in feedback.lines().filter(|line| line.starts_with("- ")) {
            *out += &format!("[model] {problem}\n");
        }
    }
    if let Some((written, _)) = run.stdout.strip_prefix("Wrote ").and_then(|it| it.split_once(':'))
    {
        assert_eq!(project.run(&["check", written]).status, 0, "{command}");
        assert_eq!(project.run(&["fmt", "--check", written]).status, 0, "{command}");
    }
    run.status
}
