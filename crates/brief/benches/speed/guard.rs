//! The guard as a whole process, in a supervised project.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::hooks::Scene;
use crate::{alternate, show};

pub(crate) const SPEC: &str = include_str!("../../../../tests/guard/PROJECT_SPEC.md");

/// None of them is run.
const COMMANDS: [(&str, &str, bool); 5] = [
    ("a read", "cargo test --workspace 2>&1 | tail -20", false),
    ("an allowed write", "mkdir -p src/new && sed -i 's/a/b/' src/m0/p0/f1.rs", false),
    ("an ignored folder", "rm -rf target", false),
    ("a protected write", "cd deploy && echo x > prod.yml", true),
    ("a push", "git add -A && git commit -m 'Read a header' && git push origin main", true),
];

/// `peer` is given the same event, and no arguments.
pub(crate) fn run(peer: Option<&Path>) {
    println!("\n| Before | Tasks | brief-hook | Peer | `true` |\n|-|-:|-:|-:|-:|");
    let mut scene = Scene::new(100, None);
    std::fs::create_dir_all(scene.root().join(".project_wiki")).unwrap();
    std::fs::write(scene.root().join(".gitignore"), "target/\n").unwrap();
    for tasks in [2, 200] {
        let more: String = (3..=tasks)
            .map(|it| format!("- [ ] TASK-{it:03}: Step {it}\n  - Check: `sh tests/{it}.sh`\n"))
            .collect();
        let spec = SPEC.replace("\n## 7. Acceptance", &format!("{more}\n## 7. Acceptance"));
        std::fs::write(scene.root().join(".project_wiki/PROJECT_SPEC.md"), spec).unwrap();
        scene.send(0, "UserPromptSubmit", &json!({ "prompt": "Go on." }));
        for (name, command, is_denied) in &COMMANDS[if tasks == 2 { 0..5 } else { 1..2 }] {
            let fields = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
            let others: Vec<&Path> = peer.into_iter().chain([Path::new("/bin/true")]).collect();
            let medians = alternate(1 + others.len(), |index| {
                let Some(other) = index.checked_sub(1) else {
                    let (time, reply) = scene.send(0, "PreToolUse", &fields);
                    assert_eq!(reply.contains("deny"), *is_denied, "{command}");
                    return time;
                };
                let payload = scene.payload("PreToolUse", &fields);
                scene.time(&mut Command::new(others[other]), &payload).0
            });
            let of_peer = peer.map(|_| show(&medians[1])).unwrap_or_default();
            println!(
                "| {name} | {tasks} | {} | {of_peer} | {} |",
                show(&medians[0]),
                show(&medians[others.len()])
            );
        }
    }
}
