//! What the protocol adds to each feature. The features themselves have suites in `tests/ide/`.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, edit, position_of};
use crate::lsp::start;
use crate::{BRIEF, MAIL, Project, SKILL, TASK};

/// For ASCII text.
fn apply(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let before: usize = text
            .split_inclusive('\n')
            .take(position["line"].as_u64().unwrap() as usize)
            .map(str::len)
            .sum();
        before + position["character"].as_u64().unwrap() as usize
    };
    let mut edits: Vec<_> = edits
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            (
                offset(&it["range"]["start"])..offset(&it["range"]["end"]),
                it["newText"].as_str().unwrap(),
            )
        })
        .collect();
    edits.sort_by_key(|(range, _)| range.start);
    edits.into_iter().rfold(text.to_owned(), |mut text, (range, new)| {
        text.replace_range(range, new);
        text
    })
}

fn at(text: &str, needle: &str) -> Value {
    json!({ "position": position_of(text, needle), "newName": "post", "context": { "includeDeclaration": false } })
}

fn referring_files(client: &mut Client, name: &str) -> Vec<String> {
    let found = client.ask("references", name, at(TASK, "send"));
    let mut names: Vec<String> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["uri"].as_str().unwrap().rsplit('/').next().unwrap().into())
        .collect();
    names.sort();
    names
}

#[test]
fn snippets_go_only_to_a_client_that_takes_them() {
    let project = Project::new(&[(SKILL, MAIL)]);
    let text = TASK.replace("send(\"a\")", "");
    for (takes_them, expected) in [(true, "send(\"${1:to}\")"), (false, "send(\"to\")")] {
        let capabilities = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": takes_them } } } });
        let mut client = Client::start(Path::new(BRIEF), &project.path(""), capabilities);
        client.open("t.brief", &text);
        let items =
            client.ask("completion", "t.brief", json!({ "position": position_of(&text, " }") }));
        assert_eq!(
            (&items[0]["label"], &items[0]["textEdit"]["newText"]),
            (&json!("send"), &json!(expected))
        );
    }
}

#[test]
fn a_rename_reaches_closed_files_and_a_refusal_gives_its_reason() {
    let project = Project::new(&[(SKILL, MAIL), ("sub/other.brief", TASK)]);
    let mut client = start(&project);
    client.open("t.brief", TASK);
    let changes = client.ask("rename", "t.brief", at(TASK, "send"))["changes"].take();
    assert_eq!(changes.as_object().unwrap().len(), 3);
    for (name, text) in [(SKILL, MAIL), ("sub/other.brief", TASK), ("t.brief", TASK)] {
        assert_eq!(apply(text, &changes[client.uri(name)]), text.replace("send", "post"));
    }
    let mut params = at(TASK, "Mail]");
    params["textDocument"] = json!({ "uri": client.uri("t.brief") });
    assert!(
        client.request("textDocument/prepareRename", params)["error"]["message"]
            .as_str()
            .unwrap()
            .contains("interface's file")
    );
    assert_eq!(client.ask("prepareRename", "t.brief", at(TASK, "goal")), Value::Null);
}

#[test]
fn searches_follow_files_and_folders_that_come_and_go() {
    let project = Project::new(&[(SKILL, MAIL), ("old/a.brief", TASK)]);
    let mut client = start(&project);
    client.open("t.brief", TASK);
    assert_eq!(referring_files(&mut client, "t.brief"), ["a.brief", "t.brief"]);
    project.write("new/deep/b.brief", TASK);
    std::fs::remove_dir_all(project.path("old")).unwrap();
    // A change that shows in diagnostics tells when the server has heard of the earlier ones.
    project.write(SKILL, MAIL.replace("String", "Int"));
    client.expect("t.brief", &["E215"]);
    assert_eq!(referring_files(&mut client, "t.brief"), ["b.brief", "t.brief"]);
}

#[test]
fn each_workspace_folder_has_its_own_skills_and_all_are_searched() {
    let (first, second) = (
        Project::new(&[(SKILL, MAIL), ("a.brief", TASK)]),
        Project::new(&[(SKILL, "fn other()"), ("sub/b.brief", TASK)]),
    );
    let mut client = start(&first);
    let folder = format!("file://{}", second.path("").canonicalize().unwrap().display());
    let mut tasks_after = |added: Value, removed: Value| {
        client.notify(
            "workspace/didChangeWorkspaceFolders",
            json!({ "event": { "added": added, "removed": removed } }),
        );
        client.request("workspace/symbol", json!({ "query": "a" }))["result"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["name"] == "A")
            .count()
    };
    let folders = json!([{ "uri": folder, "name": "second" }]);
    assert_eq!([tasks_after(folders.clone(), json!([])), tasks_after(json!([]), folders)], [2, 1]);
    let outside = format!("{folder}/sub/b.brief");
    client.open(&outside, TASK);
    client.expect(&outside, &["E214"]);
}

#[test]
fn a_lone_file_sees_its_neighbours_and_nothing_below_them() {
    let (workspace, elsewhere) = (
        Project::new(&[]),
        Project::new(&[("Mail.briefskill", MAIL), ("near.brief", TASK), ("sub/far.brief", TASK)]),
    );
    let mut client = start(&workspace);
    let lone = format!("file://{}/t.brief", elsewhere.path("").canonicalize().unwrap().display());
    client.open(&lone, TASK);
    client.expect(&lone, &[]);
    assert_eq!(referring_files(&mut client, &lone), ["near.brief", "t.brief"]);
}

#[test]
fn a_quick_fix_keeps_the_files_line_ends() {
    let project = Project::new(&[(SKILL, MAIL)]);
    let mut client = start(&project);
    let text = TASK
        .replace("import skill \"Mail\"\n", "")
        .replace(" uses [Mail]", "")
        .replace('\n', "\r\n");
    client.open("t.brief", &text);
    let range = json!({ "start": position_of(&text, "Mail"), "end": position_of(&text, "Mail") });
    let actions = client.ask(
        "codeAction",
        "t.brief",
        json!({ "range": range, "context": { "diagnostics": [] } }),
    );
    assert_eq!(
        (&actions[0]["title"], &actions[0]["diagnostics"][0]["code"]),
        (&json!("Import `Mail`, and add it to `uses`"), &json!("E103"))
    );
    assert_eq!(
        apply(&text, &actions[0]["edit"]["changes"][client.uri("t.brief")]),
        TASK.replacen('\n', "\n\n", 1).replace('\n', "\r\n")
    );
}

#[test]
fn formatting_gives_what_the_command_gives_and_leaves_broken_text() {
    let project = Project::new(&[("t.brief", TASK)]);
    let mut client = start(&project);
    let options = json!({ "options": { "tabSize": 4, "insertSpaces": true } });
    client.open("t.brief", TASK);
    let edits = client.ask("formatting", "t.brief", options.clone());
    assert_eq!(apply(TASK, &edits), project.run(&["fmt", "t.brief"]).stdout);
    assert_eq!(edits[0]["range"]["start"]["line"], 1);
    client.change("t.brief", 2, json!([edit((4, 0), (4, 1), "")]));
    assert_eq!(client.ask("formatting", "t.brief", options), Value::Null);
}

#[test]
fn semantic_tokens_are_relative_and_never_span_lines() {
    let project = Project::new(&[]);
    let mut client = start(&project);
    client.open("t.brief", "test \"😀\r\n b\" { 1 }");
    let data = client.ask("semanticTokens/full", "t.brief", json!({}))["data"].take();
    let legend = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let tokens = data
        .as_array()
        .unwrap()
        .chunks(5)
        .map(|it| json!([it[0], it[1], it[2], legend[it[3].as_u64().unwrap() as usize]]));
    assert_eq!(
        tokens.collect::<Value>(),
        json!([
            [0, 0, 4, "keyword"],
            [0, 5, 3, "string"],
            [1, 0, 3, "string"],
            [0, 6, 1, "number"]
        ])
    );
}

#[test]
fn a_proof_is_a_link_to_its_line() {
    let project = Project::new(&[("brief.toml", ""), ("src/a.rs", "one\ntwo\n")]);
    let mut client = start(&project);
    client.open("r.md", "<!-- briefspec:outcome:v1 -->\nProof:\n- [direct/pass] `src/a.rs:2`\n<!-- /briefspec -->\n");
    let expected = json!([{ "range": edit((2, 17), (2, 27), "")["range"], "target": format!("{}#L2", client.uri("src/a.rs")) }]);
    assert_eq!(client.ask("documentLink", "r.md", json!({})), expected);
}

#[test]
fn the_other_requests_answer_in_a_contract_and_are_silent_in_plain_markdown() {
    let project = Project::new(&[(SKILL, MAIL)]);
    let mut client = start(&project);
    client.open("t.brief", TASK);
    client.open("notes.md", TASK);
    let range = json!({ "range": edit((0, 0), (9, 0), "")["range"] });
    let call = json!({ "position": position_of(TASK, "\"a\"") });
    for (method, params, pointer, expected) in [
        (
            "hover",
            at(TASK, "send"),
            "/contents/value",
            json!("```brief\nfn send(to: String)\n```\n\nIn `Mail`."),
        ),
        ("signatureHelp", call, "/signatures/0/parameters/0/label", json!("to: String")),
        ("inlayHint", range.clone(), "/0/label", json!("to:")),
        ("definition", at(TASK, "send"), "/range/start", position_of(MAIL, "send")),
        ("documentHighlight", at(TASK, "Mail]"), "/2/range/start", position_of(TASK, "Mail.")),
        ("documentSymbol", json!({}), "/1/containerName", json!("A")),
        ("foldingRange", json!({}), "/0", json!({ "startLine": 1, "endLine": 3 })),
        ("semanticTokens/range", range, "/data/2", json!(6)),
    ] {
        assert_eq!(
            client.ask(method, "t.brief", params.clone()).pointer(pointer),
            Some(&expected),
            "{method}"
        );
        assert_eq!(client.ask(method, "notes.md", params).pointer(pointer), None, "{method}");
    }
    let selections = client.ask(
        "selectionRange",
        "t.brief",
        json!({ "positions": [position_of(TASK, "end(")] }),
    );
    assert_eq!(selections[0]["parent"]["range"]["start"], position_of(TASK, "perform"));
}
