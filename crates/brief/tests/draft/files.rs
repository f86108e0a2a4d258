//! Contracts that a suite cannot hold: other encodings, and large ones.

use crate::mock::{Line, Mock};
use crate::project;

fn task(name: usize, call: &str) -> String {
    format!(
        "task T{name} : TaskBrief uses [Tracker] {{\n  goal = \"整理\"\n  step S {{ perform Tracker.{call} }}\n}}\n"
    )
}

const IMPORT: &str = "import skill \"Tracker\"\n";

#[test]
fn the_encoding_and_the_line_ends_are_kept() {
    let windows = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let mut project = project();
    let mock = Mock::serving(&mut project, "openai");
    let read = || std::fs::read(project.path("t.brief")).unwrap();
    project.write("t.brief", windows(&task(0, "close_issue(\"7\")")));
    let repaired = format!("{IMPORT}\n{}", task(0, "close_issue(7)?"));
    mock.add(Line::Reply(repaired.clone()));
    assert_eq!(project.run(&["suggest", "t.brief", "--apply", "--widen"]).status, 0);
    assert_eq!(read(), windows(&repaired));

    let call = r#"{"event":"call","skill":"Tracker","fn":"close_issue","args":{"number":7},"allowed":true}"#;
    project.write("log.jsonl", format!("\u{feff}{call}\r\n"));
    assert_eq!(project.run(&["suggest", "log.jsonl", "--apply"]).status, 0);
    let block = "\"\n\n    allow {\n        Tracker.close_issue(number = 7)\n    }\n";
    assert_eq!(read(), windows(&repaired.replace("理\"\n", &format!("理{block}"))));

    let drafted = project.run(&["gen", "Close the issue", "--model", "none", "-o", "-"]).stdout;
    project.run(&["gen", "Close the issue", "--model", "none", "-o", "t.brief", "--force"]);
    assert_eq!(read(), windows(&drafted));
}

#[test]
fn of_a_large_contract_a_model_sees_only_the_task_in_error() {
    let mut project = project();
    let mock = Mock::serving(&mut project, "anthropic");
    let contract = |usual: &str, odd: &str| {
        let tasks = (0..1000).map(|name| task(name, if name == 500 { odd } else { usual }));
        IMPORT.to_owned() + &tasks.collect::<String>()
    };
    project.write("t.brief", contract("close_issue(1)", "close_issue(\"7\")"));
    mock.add(Line::Reply(task(500, "close_issue(7)?")));
    assert_eq!(project.run(&["suggest", "t.brief", "--apply"]).status, 0);
    assert!(project.read("t.brief") == contract("close_issue(1)?", "close_issue(7)?"));
    assert_eq!(
        mock.prompts().iter().map(|it| it.matches("task T").count()).collect::<Vec<_>>(),
        [1]
    );
}
