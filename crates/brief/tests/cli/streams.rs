//! No command panics when what it prints has nowhere to go.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use crate::{EXAMPLE, Project, example, repository};

/// With the status that each has when all can be printed. Later ones find what earlier ones made.
const COMMANDS: &[(&str, i32)] = &[
    ("--version", 0),
    ("help", 0),
    ("nonsense", 2),
    ("check", 0),
    ("check --sarif absent.brief", 1),
    ("check absent.brief", 1),
    ("ci --report", 0),
    ("fmt contracts/triage.brief", 0),
    ("fmt --check", 0),
    ("skillsync Chat", 1),
    ("skillgen .claude/skills/Chat", 1),
    ("gen --model none -o - post", 0),
    ("suggest --model none contracts/triage.brief", 0),
    ("doc contracts/triage.brief", 0),
    ("verify", 1),
    ("serve --draft", 0),
    ("connect --draft", 0),
    ("run --draft", 1),
    ("test", 0),
    ("policy-check --tool Chat.post", 1),
    ("policy-suggest", 1),
    ("diff contracts contracts", 0),
    ("audit audit.jsonl", 0),
    ("state list", 0),
    ("state prune", 0),
    ("state reset --run contracts/triage.brief", 0),
    ("spec init", 0),
    ("spec status", 0),
    ("spec diff", 0),
    ("spec approve", 1),
    ("spec reject", 1),
    ("spec check TASK-003", 1),
    ("spec history", 0),
    ("guard explain ls", 0),
    ("config init --force", 0),
    ("config show", 0),
    ("hook --event Stop", 0),
    ("validate auto handoffs/task-001.md", 0),
    ("install claude", 0),
    ("uninstall claude", 0),
    ("doctor claude", 1),
    ("explain --all", 0),
    ("init new", 0),
    ("lsp", 1),
    ("completions bash", 0),
];

/// What makes each server answer.
fn request(line: &str) -> String {
    let body = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#;
    match line {
        "lsp" => format!("Content-Length: {}\r\n\r\n{body}", body.len()),
        _ => format!("{body}\n"),
    }
}

fn closed() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn full() -> Stdio {
    File::create("/dev/full").unwrap().into()
}

fn status_of(project: &Project, line: &str, stdout: Stdio, stderr: Stdio) -> Option<i32> {
    let mut command = project.command("p", &line.split(' ').collect::<Vec<_>>());
    let mut child =
        command.env("TRACKER_TOKEN", "dummy-1").stdout(stdout).stderr(stderr).spawn().unwrap();
    // The command may end without reading it.
    let _ = child.stdin.take().unwrap().write_all(request(line).as_bytes());
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!said.contains("panicked"), "{line}: {said}");
    output.status.code()
}

#[test]
fn a_closed_pipe_keeps_the_status_and_a_full_disk_at_worst_fails() {
    type Stream = fn() -> Stdio;
    let cases: [(&str, Stream, Stream, bool); 4] = [
        ("closed output", closed, Stdio::piped, false),
        ("closed errors", Stdio::piped, closed, false),
        ("full output", full, Stdio::piped, true),
        ("both full", full, full, true),
    ];
    let mut wrong = Vec::new();
    for (case, stdout, stderr, may_fail) in cases {
        let project = Project::new(&[]);
        EXAMPLE.iter().for_each(|name| project.write(&format!("p/{name}"), example(name)));
        std::fs::copy(
            repository().join("tests/stored/1/audit.jsonl"),
            project.path("p/audit.jsonl"),
        )
        .unwrap();
        for &(line, usual) in COMMANDS {
            let status = status_of(&project, line, stdout(), stderr());
            if status != Some(usual) && !(may_fail && status == Some(1)) {
                wrong.push(format!("{case}: `{line}` gave {status:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_watch_that_cannot_print_ends() {
    let project = Project::new(&[("p/t.brief", crate::NO_GOAL)]);
    assert_eq!(status_of(&project, "watch", closed(), closed()), Some(0));
    assert_eq!(status_of(&project, "watch", full(), Stdio::piped()), Some(1));
}

#[test]
fn every_command_is_tried() {
    let project = Project::new(&[]);
    let mut groups = vec![String::new()];
    while let Some(group) = groups.pop() {
        let words: Vec<&str> = std::iter::once("help").chain(group.split_whitespace()).collect();
        let help = project.run(&words).stdout;
        let Some((_, list)) = help.split_once("Commands:\n") else {
            let is_tried = |it: &(&str, i32)| format!("{} ", it.0).starts_with(&group);
            assert!(
                group == "watch " || COMMANDS.iter().any(is_tried),
                "add `{group}` to `COMMANDS`"
            );
            continue;
        };
        let names = list.lines().map_while(|line| line.split_whitespace().next());
        groups.extend(names.filter(|&it| it != "help").map(|name| format!("{group}{name} ")));
    }
}
