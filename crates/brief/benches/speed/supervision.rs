//! Prompts and stops of supervised work, as whole processes.

use std::time::Duration;

use serde_json::json;

use crate::alternate;
use crate::guard::SPEC;
use crate::hooks::{Scene, print};

const REPORT: &str = "<!-- briefspec:outcome:v1 -->\nStatus: DONE\nOutcome: It works.\n\
    Proof: [direct/pass] `sh tests/parse.sh`\n<!-- /briefspec -->\n";

/// One turn: the times of its prompt, of a stop before the check has run, and of one that ticks the task.
fn turn(scene: &mut Scene, spec: &str) -> [Duration; 3] {
    let run = |scene: &mut Scene, command: &str| {
        scene.send(0, "PostToolUse", &json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_response": {} }));
    };
    let stop = |scene: &mut Scene, expected: &str| {
        let (time, reply) = scene.send(0, "Stop", &json!({ "last_assistant_message": REPORT }));
        assert!(reply.contains(expected), "{reply}");
        time
    };
    std::fs::write(scene.root().join(".project_wiki/PROJECT_SPEC.md"), spec).unwrap();
    let prompt = scene.send(0, "UserPromptSubmit", &json!({ "prompt": "start work" })).0;
    run(scene, "make");
    let unproved = stop(scene, "is not proved");
    run(scene, "sh tests/parse.sh");
    [prompt, unproved, stop(scene, "is ticked")]
}

pub(crate) fn run() {
    println!("\n| Supervised event | brief-hook | `git status` | Ratio |\n|-|-:|-:|-:|");
    let tasks = (3..=660).map(|it| format!("- [ ] TASK-{it:03}: Step {it}\n  - Acceptance: It is so.\n  - Check: `sh tests/{it}.sh`\n"));
    let long = SPEC
        .replace("\n## 7. Acceptance", &format!("{}\n## 7. Acceptance", tasks.collect::<String>()));
    let (mut small, mut large) = (Scene::new(100, None), Scene::new(50_000, None));
    for (name, is_large, spec) in [
        ("100 files", false, SPEC),
        ("100 files, a spec of 2,000 lines", false, &long),
        ("50,000 files", true, SPEC),
        ("50,000 files, all out of scope", true, &SPEC.replace("`src/`", "`lib/`")),
    ] {
        let scene = if is_large { &mut large } else { &mut small };
        std::fs::create_dir_all(scene.root().join(".project_wiki")).unwrap();
        let mut times = turn(scene, spec);
        print(&format!("{name}: the first prompt"), &times[..1]);
        let medians = alternate(4, |index| {
            if index == 0 {
                times = turn(scene, spec);
            }
            times.get(index).copied().unwrap_or_else(|| scene.git("status --porcelain"))
        });
        for (event, time) in
            ["a prompt", "a stop that sends back", "a stop that ticks"].iter().zip(&medians)
        {
            print(&format!("{name}: {event}"), &[*time, medians[3]]);
        }
    }
}
