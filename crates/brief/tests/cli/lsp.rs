use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, edit};
use crate::{BRIEF, CONTRACT, MAIL, NO_GOAL, Project, SKILL, SPEC, TASK, example, repository};

pub(crate) fn start(project: &Project) -> Client {
    Client::start(Path::new(BRIEF), &project.path(""), json!({}))
}

#[test]
fn every_kind_of_file_gets_what_check_reports() {
    let handoff =
        std::fs::read_to_string(repository().join("tests/handoff/blocked-bare.md")).unwrap();
    let files = [
        ("a folder/é.brief", "task A : TaskBrief uses [X] { step S { y } }"),
        ("Mail.briefskill", "fn send(to: Strng)"),
        (".project_wiki/PROJECT_SPEC.md", "# Plan\n\n## Project Goal\n\nText.\n"),
        ("reply.md", &handoff),
        ("brief.toml", "[projcet]\n"),
    ];
    let project = Project::new(&files);
    let report = project.run(&["check", "--report"]).json();
    let mut client = start(&project);
    for (name, text) in files {
        client.open(name, text);
        let published = client.published(name, |params| params["version"] == 1);
        let shown = published["diagnostics"].as_array().unwrap().iter().map(|it| {
            let from_one = |unit: &str| it["range"]["start"][unit].as_u64().unwrap() + 1;
            json!([
                it["code"],
                it["message"],
                from_one("line"),
                from_one("character"),
                it["severity"] == 1
            ])
        });
        let reported =
            report["diagnostics"].as_array().unwrap().iter().filter(|it| it["file"] == name);
        let reported: Vec<Value> = reported
            .map(|it| json!([it["code"], it["message"], it["line"], it["column"], it["is_error"]]))
            .collect();
        assert!(!reported.is_empty(), "{name}");
        assert_eq!(shown.collect::<Vec<_>>(), reported);
    }
    client.open("README.md", "# Notes\n\nStatus: fine\n");
    client.expect("README.md", &[]);
}

#[test]
fn an_unsaved_interface_counts_until_it_is_closed() {
    let project = Project::new(&[(SKILL, MAIL)]);
    let mut client = start(&project);
    client.open("t.brief", &TASK.replace("send", "purge"));
    client.expect("t.brief", &["E214"]);
    client.open(SKILL, MAIL);
    client.change(SKILL, 2, json!([edit((1, 7), (1, 11), "purge")]));
    assert_eq!(client.expect("t.brief", &[])["version"], 1);
    client.close(SKILL);
    client.expect("t.brief", &["E214"]);
    client.close("t.brief");
    client.expect("t.brief", &[]);
}

#[test]
fn changes_on_disk_reach_open_files_without_the_clients_help() {
    let project = Project::new(&[]);
    let mut client = start(&project);
    client.open("t.brief", TASK);
    client.expect("t.brief", &["E107"]);
    project.write(SKILL, "fn send(to String)");
    client.expect("t.brief", &[]);
    client.expect(SKILL, &["E001"]);
    std::fs::remove_dir_all(project.path(".claude")).unwrap();
    client.expect("t.brief", &["E107"]);
    client.expect(SKILL, &[]);
}

#[test]
fn renaming_a_task_breaks_the_spec_that_names_it() {
    let project = Project::new(&[]);
    project.write(CONTRACT, example(CONTRACT));
    let mut client = start(&project);
    client.open(SPEC, &example(SPEC));
    client.expect(SPEC, &[]);
    client.open(CONTRACT, &example(CONTRACT).replace("CloseStale", "Tidy"));
    client.expect(SPEC, &["E614"]);
}

#[test]
fn columns_are_in_the_unit_that_was_agreed() {
    let project = Project::new(&[]);
    for (encodings, start) in [(json!(["utf-16"]), 24), (json!(["utf-8", "utf-16"]), 27)] {
        let mut client = Client::start(
            Path::new(BRIEF),
            &project.path(""),
            json!({ "general": { "positionEncodings": encodings } }),
        );
        assert_eq!(client.capabilities["positionEncoding"], encodings[0]);
        client.open("t.brief", "task A : TaskBrief {\r\n  goal = \"🦀é\" step S { bad\r\n} }");
        let range = |end: usize| edit((1, start), (1, end), "")["range"].take();
        assert_eq!(
            client.expect("t.brief", &["W107"])["diagnostics"][0]["range"],
            range(start + 3)
        );
        // A column past the end of the line lands before its CR.
        client.change(
            "t.brief",
            2,
            json!([edit((1, 99), (1, 99), "ly"), edit((1, start), (1, start + 1), "s")]),
        );
        let diagnostic =
            client.published("t.brief", |params| params["version"] == 2)["diagnostics"][0].take();
        assert_eq!(
            (&diagnostic["range"], &diagnostic["message"]),
            (&range(start + 5), &json!("`sadly` is not defined"))
        );
    }
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let project = Project::new(&[]);
    let mut client = start(&project);
    let tasks: String =
        (0..500).map(|n| format!("task T{n} : TaskBrief {{ goal = \"x\" }}\n")).collect();
    client.open(
        "t.brief",
        &format!("task A : TaskBrief {{ goal = \"x\" step S {{\nn\n}} }}\n{tasks}"),
    );
    let typed: String = (0..300).map(|n| char::from(b'a' + (n % 26) as u8)).collect();
    for (index, letter) in typed.char_indices() {
        client.change(
            "t.brief",
            index as i64 + 2,
            json!([edit((1, index + 1), (1, index + 1), &letter.to_string())]),
        );
    }
    // Whatever is published on the way must be true of the version that it names.
    client.published("t.brief", |params| {
        let length = params["version"].as_u64().unwrap() as usize - 1;
        assert_eq!(
            params["diagnostics"][0]["message"],
            format!("`n{}` is not defined", &typed[..length])
        );
        length == typed.len()
    });
}

#[test]
fn nonsense_and_unsaved_files_leave_the_server_working() {
    let project = Project::new(&[]);
    let mut client = start(&project);
    client.change("never-opened.brief", 2, json!([edit((9, 9), (0, 0), "x")]));
    assert_eq!(client.request("brief/nothing", json!({}))["error"]["code"], -32601);
    client.open("untitled:Untitled-1.brief", "task A : TaskBrief uses [");
    client.expect("untitled:Untitled-1.brief", &["E001"]);
    client.change("untitled:Untitled-1.brief", 2, json!([edit((70, 0), (0, 0), NO_GOAL)]));
    client.expect("untitled:Untitled-1.brief", &["E101"]);
}

#[test]
fn exit_ends_the_process_while_its_input_stays_open() {
    let project = Project::new(&[]);
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let mut client = start(&project);
        if shuts_down {
            assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
        }
        client.notify("exit", Value::Null);
        let _input = client.server.stdin.take();
        assert_eq!(client.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn an_interface_is_marked_while_its_readme_differs() {
    let readme = "`fn ping() -> String`\n";
    let project = Project::new(&[("Net/README.md", readme)]);
    assert_eq!(project.run(&["skillgen", "Net"]).status, 0);
    let mut client = start(&project);
    client.open("Net/Net.briefskill", &project.read("Net/Net.briefskill"));
    client.expect("Net/Net.briefskill", &[]);
    project.write("Net/README.md", "`fn ping() -> Int`\n");
    client.expect("Net/Net.briefskill", &["W102"]);
    client.open("Net/README.md", readme);
    client.expect("Net/Net.briefskill", &[]);
}
