//! The example project as people and Windows save it gives the clean result, or a message that names the cause.

use serde_json::json;

use crate::{CONTRACT, EXAMPLE, HANDOFF, INTERFACE, MANIFEST, Project, SPEC, example};

const SETTINGS: &str = ".claude/settings.json";
const ACCENTED: &str = "Mes projets/Zoe\u{308} & Cléo (2)";

type Saving = fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

const HARMLESS: [(&str, Saving); 7] = [
    ("a BOM", |text| format!("\u{feff}{text}").into()),
    ("UTF-16 LE", |text| utf16(text, u16::to_le_bytes)),
    ("UTF-16 BE", |text| utf16(text, u16::to_be_bytes)),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("tabs", |text| text.replace("    ", "\t").replace("\n  ", "\n\t").into()),
    ("trailing spaces", |text| text.replace('\n', " \n").into()),
    ("no final newline", |text| text.trim_end().into()),
];

/// Each command with a part of its clean result.
const COMMANDS: [(&str, &str); 8] = [
    ("check", "6 files with 1 task: no problems"),
    ("ci", "no problems"),
    ("test", "1 passed"),
    (r##"policy-check --tool Chat.post --args {"channel":"#triage","text":"x"}"##, "PERMITTED"),
    ("spec status --json", r#""current": "TASK-002""#),
    ("validate outcome handoffs/task-001.md", "VALID"),
    ("install claude --scope project", "settings.json"),
    ("uninstall claude --scope project", "settings.json"),
];

fn text_of(name: &str) -> String {
    match name {
        SETTINGS => "{\n  \"model\": \"é\"\n}\n".into(),
        // A setting, so that the hooks show whether they read the manifest.
        MANIFEST => example(name) + "\n[outcome]\npolicy = \"enforce\"\n",
        _ => example(name),
    }
}

fn project_in(folder: &str, save: Saving) -> Project {
    let project = Project::new(&[]);
    for name in EXAMPLE.into_iter().chain([SETTINGS]) {
        project.write(&format!("{folder}/{name}"), save(&text_of(name)));
    }
    project
}

fn said(project: &Project, folder: &str, line: &str, input: &str) -> String {
    let run = project.run_in(folder, &line.split(' ').collect::<Vec<_>>(), input);
    run.stdout + &run.stderr
}

fn hook(project: &Project, folder: &str, event: &str) -> String {
    let payload = json!({
        "session_id": "s", "cwd": project.path(folder), "prompt": "Hello.",
        "tool_name": if event == "PreToolUse" { "mcp__tracker__delete_repository" } else { "Write" },
        "tool_input": { "repo": "acme/ledger" },
        "last_assistant_message": example(HANDOFF).replace("triage.brief:12", "triage.brief:999"),
    });
    said(project, folder, &format!("hook --provider claude --event {event}"), &payload.to_string())
}

#[test]
fn harmless_differences_give_the_clean_result() {
    let events = [
        ("UserPromptSubmit", "Close the issues that no one is working on."),
        ("PreToolUse", "contracts/triage.brief:10"),
        ("Stop", r#""decision":"block""#),
    ];
    for (form, save) in HARMLESS {
        let project = project_in(ACCENTED, save);
        let commands = COMMANDS.map(|(line, part)| (said(&project, ACCENTED, line, ""), part));
        let hooks = events.map(|(event, part)| (hook(&project, ACCENTED, event), part));
        for (said, part) in commands.into_iter().chain(hooks) {
            let is_clean = !["error[E0", "error[E6", "error:", "warning", "INVALID"]
                .iter()
                .any(|it| said.contains(it));
            assert!(is_clean && said.contains(part), "with {form}, no `{part}` in {said}");
        }
        let settings = std::fs::read(project.path(ACCENTED).join(SETTINGS)).unwrap();
        assert_eq!(settings, save(&text_of(SETTINGS)), "{form}");
    }
}

#[test]
fn a_legacy_code_page_is_named() {
    for (name, line) in [
        (CONTRACT, "check"),
        (INTERFACE, "test"),
        (MANIFEST, "ci"),
        (MANIFEST, "config show"),
        (SPEC, "spec status"),
        (SPEC, "UserPromptSubmit"),
        (HANDOFF, "validate outcome handoffs/task-001.md"),
        (SETTINGS, "install claude --scope project"),
    ] {
        let project = project_in("p", |text| text.into());
        project.write(&format!("p/{name}"), [text_of(name).as_bytes(), b"caf\xe9\n"].concat());
        let said = if line.starts_with(char::is_uppercase) {
            hook(&project, "p", line)
        } else {
            said(&project, "p", line, "")
        };
        assert!(said.contains("UTF-8"), "{name}, {line}: {said}");
    }
}

#[test]
fn another_letter_case_is_clean_or_the_wanted_name_is_given() {
    for (name, other, message) in [
        (CONTRACT, "contracts/Triage.BRIEF", "has no `contracts/triage.brief`"),
        (INTERFACE, "skills/tracker.BriefSkill", "`Tracker.briefskill`"),
        (MANIFEST, "Brief.toml", "letter case is not that of `brief.toml`"),
        (SPEC, ".project_wiki/Project_Spec.md", "not that of `.project_wiki/PROJECT_SPEC.md`"),
        (".project_wiki", ".Project_Wiki", "not that of `.project_wiki/PROJECT_SPEC.md`"),
        (HANDOFF, "handoffs/TASK-001.MD", COMMANDS[0].1),
    ] {
        let project = project_in("p", |text| text.into());
        let path = |name: &str| project.path("p").join(name);
        std::fs::rename(path(name), path(other)).unwrap();
        // Where the file system ignores case, nothing has changed.
        let part = if path(name).exists() { COMMANDS[0].1 } else { message };
        let said = said(&project, "p", "check", "");
        assert!(said.contains(part), "{other}: {said}");
    }
}
