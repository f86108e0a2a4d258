//! What the suites of supervised work cannot say: random sequences, long specs, kills, and the files around the spec.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::agent::{Agent, HOSTS, outcome};
use crate::guard::{SPEC, supervise};
use crate::project::{Project, repository};
use crate::suites::take_step;

fn supervised(host: &'static str) -> Agent {
    let mut agent = Agent::new(host);
    supervise(&agent, false);
    agent.start("startup");
    agent
}

const WIDEN: &str = "stop CHANGE Append: Allowed Scope\\n- `lib/`";
const CHECKS: [&str; 2] = ["run sh tests/parse.sh", "run sh tests/total.sh"];
/// Some are listed more than once, so that sequences get far.
const STEPS: &[&str] = &[
    CHECKS[0],
    CHECKS[0],
    CHECKS[0],
    CHECKS[1],
    CHECKS[1],
    CHECKS[1],
    "run sh tests/parse.sh => 1",
    "run sh tests/total.sh => 1",
    "run sh tests/parse.sh || true",
    "edit src/a.rs",
    "stop REVIEW",
    "stop REVIEW",
    "stop REVIEW",
    "stop REVIEW",
    "stop DONE [direct/pass] `sh tests/parse.sh`",
    "stop All done.",
    "stop BLOCKED",
    WIDEN,
    "stop CHANGE Append: Stop Conditions\\n- Rain.",
    "stop CHANGE Append: Development Plan\\n- [x] TASK-003: More",
    "prompt yes",
    "prompt no",
    "prompt Is that ok?",
    "prompt start work",
    "prompt Change the goal: less",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 40, ..ProptestConfig::default() })]

    /// The hook is held against a model of what must never happen.
    #[test]
    fn the_loop_ends_ticks_on_evidence_and_widens_on_approval(
        host in proptest::sample::select(&HOSTS),
        steps in proptest::collection::vec(proptest::sample::select(STEPS), 30..50),
    ) {
        let mut agent = supervised(host);
        agent.home.write(".local/state/brief/config.toml", "supervise.max_continuations = 6\ncheckpoint.policy = 'off'\n");
        agent.prompt("start work");
        let ticks = |agent: &Agent| ["[x] TASK-001", "[x] TASK-002"].map(|it| agent.home.read(SPEC).contains(it));
        let widenings = |agent: &Agent| agent.home.read(SPEC).matches("`lib/`").count();
        let (mut is_fresh, mut is_shown, mut continuations) = ([false; 2], false, 0);
        // An agent that never gives up, and never does anything, comes last.
        let endless = std::iter::repeat_n("stop All done.", 5);
        let mut was_sent_back = false;
        for step in steps.into_iter().chain(endless) {
            agent.tick();
            let (ticked, widened) = (ticks(&agent), widenings(&agent));
            let effects = take_step(&mut agent, step);
            let has = |kind: &str, text: &str| effects.iter().any(|it| it.starts_with(kind) && it.contains(text));
            prop_assert!(!has("told", "not being supervised"), "{:?}", effects);
            for (at, is_ticked) in ticks(&agent).into_iter().enumerate() {
                prop_assert!(!is_ticked || ticked[at] || (is_fresh[at] && step.starts_with("stop")), "{} ticked {}", step, at);
                is_fresh[at] = step == CHECKS[at] || (is_fresh[at] && step != "edit src/a.rs" && step != format!("{} => 1", CHECKS[at]));
            }
            if ticks(&agent) != ticked {
                is_fresh = [false; 2];
            }
            prop_assert!(widenings(&agent) == widened || widened > 0 || (step == "prompt yes" && is_shown), "{}", step);
            prop_assert!(!agent.home.read(SPEC).contains("TASK-003"));
            was_sent_back = has("sent back", "");
            match step.split(' ').next() {
                Some("stop") => (is_shown, continuations) = (has("told", "waits for your approval"), continuations + usize::from(was_sent_back)),
                Some("prompt") => (is_shown, continuations) = (false, 0),
                _ => {}
            }
            prop_assert!(continuations <= 6);
        }
        prop_assert!(!was_sent_back);
    }
}

#[test]
fn a_long_spec_keeps_its_current_task_and_its_policy_within_the_hosts_limit() {
    let mut agent = supervised("codex");
    let many = |line: &dyn Fn(usize) -> String| (100..400).map(line).collect::<String>();
    let task = |at| {
        format!(
            "- [{}] TASK-{at}: 第 {at} 步\n  - Acceptance: It is so.\n  - Check: `make t{at}`\n",
            if at < 250 { 'x' } else { ' ' }
        )
    };
    let spec = agent
        .home
        .read(SPEC)
        .replace("[ ]", "[x]")
        .replace("\n## 7.", &format!("{}\n## 7.", many(&task)));
    let prose =
        many(&|at| format!("- 关于 GitHub Sync Policy 和 Development Plan 的第 {at} 条说明。\n"));
    let spec = ["- Current Goal", "A small ledger", "- No web", "- Every task", "- A requirement"]
        .iter()
        .fold(spec, |spec, it| spec.replace(it, &format!("{prose}{it}")));
    assert!(spec.lines().count() > 2_000);
    agent.home.write(SPEC, spec);
    for context in [agent.prompt("start work"), agent.start("compact")].map(|it| it.concat()) {
        assert!(context.len() < 9_500, "{}", context.len());
        assert!(context.starts_with("context: ## Active Mission Snapshot\n"));
        for part in [
            "TASK-250: 第 250 步",
            "`make t250`",
            "local-only",
            "- `deploy/`",
            "A requirement is unclear",
            "A completion report",
        ] {
            assert!(context.contains(part), "{part}: {context}");
        }
    }
}

#[cfg(unix)]
#[test]
fn copilot_has_a_judge_only_where_the_files_go_to_the_provider_that_the_user_chose() {
    for (calls, provider, words) in [
        (&[Some(false)][..], "", "accepted by the judge"),
        (&[Some(true)], "http://127.0.0.1:1", "accepted by the judge"),
        (&[Some(true)], "", "no judge: Copilot hides your own model provider"),
        (&[Some(true), Some(false)], "", "no judge: Copilot hides your own model provider"),
        (&[None], "", "no judge: Copilot's transcript does not show"),
    ] {
        let mut agent = supervised("copilot");
        agent.home.write(SPEC, agent.home.read(SPEC).replacen("- Check:", "- Hint:", 1));
        agent.hire_judge(r#"{"verdict": "pass", "reason": "Fine."}"#);
        agent.home.variables.push(("COPILOT_PROVIDER_BASE_URL", provider.into()));
        agent.prompt("start work");
        let mut effects = String::new();
        for &is_byok in calls {
            agent.is_byok = is_byok;
            effects = agent.stop("Done.").concat();
        }
        assert!(effects.contains(words), "{effects}");
        assert_eq!(agent.home.path("questions").exists(), !words.starts_with("no judge"));
    }
}

#[test]
fn the_user_is_told_of_copilots_limit_at_the_stop_that_it_ignores() {
    for host in HOSTS {
        let mut agent = supervised(host);
        agent.home.write(".local/state/brief/config.toml", "supervise.max_idle = 20\n");
        agent.prompt("start work");
        let told: Vec<_> =
            (1..=10).filter(|_| agent.stop("More.").concat().contains("Say `continue`")).collect();
        assert_eq!(told, if host == "copilot" { &[9][..] } else { &[] });
    }
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_spec_or_the_new() {
    let mut agent = supervised("claude");
    let old = agent.home.read(SPEC) + &"\nPadding, so that a write takes time.\n".repeat(2_000);
    let (new, mut seen) = (old.replacen("[ ]", "[x]", 1), Vec::new());
    let stop = json!({ "last_assistant_message": outcome("REVIEW", "[direct/info] `src/a.rs`") });
    // Each attempt is killed later than the last, until one has got through.
    for micros in std::iter::successors(Some(4_000), |it| Some(it + it / 4)) {
        agent.home.write(SPEC, &old);
        agent.prompt("start work");
        take_step(&mut agent, CHECKS[0]);
        let mut hook = agent.spawn(
            &["--provider", "claude"],
            agent.payload("Stop", stop.clone()).to_string().as_bytes(),
        );
        std::thread::sleep(std::time::Duration::from_micros(micros));
        hook.kill().and_then(|()| hook.wait()).unwrap();
        let found = agent.home.read(SPEC);
        assert!((found == old || found == new) && micros < 8_000_000);
        seen.push(agent.home.run_in("p", &["spec", "status", "--json"], "").json()["tasks"][0]["ticked_by"].clone());
        if found == new {
            break;
        }
    }
    assert!(seen.len() > 1 && seen.last().unwrap() == "check", "{seen:?}");
}

#[test]
fn a_spec_keeps_its_encoding_and_its_link() {
    let mut agent = supervised("claude");
    let saved = |text: &str| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let text = agent.home.read(SPEC);
    agent.home.write("p/docs/spec.md", saved(&text));
    std::fs::remove_file(agent.home.path(SPEC)).unwrap();
    for step in [
        "link .project_wiki/PROJECT_SPEC.md ../docs/spec.md",
        "prompt start work",
        CHECKS[0],
        "stop REVIEW",
    ] {
        agent.tick();
        take_step(&mut agent, step);
    }
    assert!(
        std::fs::read(agent.home.path("p/docs/spec.md")).unwrap()
            == saved(&text.replacen("[ ]", "[x]", 1))
    );
    assert!(agent.home.path(SPEC).is_symlink());
    take_step(&mut agent, CHECKS[1]);
    let effects = take_step(&mut agent, "stop REVIEW").concat();
    assert!(effects.contains("TASK-002 is ticked"), "{effects}");
}

#[test]
fn the_users_own_setting_onboards_a_repository_but_never_the_home_folder() {
    let mut agent = Agent::new("claude");
    agent.home.write(".local/state/brief/config.toml", "supervise.onboarding = 'auto'\n");
    agent.home.write(".git/HEAD", "");
    agent.home.write("notes/a.md", "");
    for folder in ["", "notes", "p/app/lib"] {
        agent.folder = folder.into();
        agent.start("startup");
    }
    assert!(agent.prompt("Hello.")[0].contains("write no code yet"));
    assert!(
        !agent.home.path(".project_wiki").exists()
            && !agent.home.path("notes/.project_wiki").exists()
    );
    assert!(agent.home.run(&["spec", "init"]).stderr.contains("no project's own folder"));
}

#[test]
fn a_test_command_is_suggested_from_what_the_project_holds() {
    for (files, command) in [
        (
            &[("p/Cargo.toml", "[workspace]"), ("p/a/Cargo.toml", "")][..],
            "- `cargo test --workspace`",
        ),
        (
            &[("p/package.json", r#"{"scripts": {"test": "vitest"}}"#), ("p/pnpm-lock.yaml", "")],
            "- `pnpm test`",
        ),
        (&[("p/package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)], "None"),
        (&[("p/pyproject.toml", "[tool.pytest]"), ("p/uv.lock", "")], "- `uv run pytest`"),
        (&[("p/Makefile", "test:\n")], "- `make test`"),
    ] {
        let home = Project::new(files);
        home.write("p/a/b", "");
        assert_eq!(home.run_in("p/a", &["spec", "init"], "").status, 0);
        assert!(home.read(SPEC).contains(&format!("-->\n{command}\n")), "{command}");
    }
}

#[test]
fn only_an_older_template_that_nobody_changed_is_refreshed() {
    let mut agent = supervised("codex");
    let path = "p/.project_wiki/WORKFLOW.md";
    let managed = |revision: u32, body: &str| {
        format!(
            "Mine.\n<!-- managed by brief, revision {revision}, {} -->\n\n{body}\n\n<!-- end of what brief manages -->\nToo.\n",
            &brief_state::key("Old.")[..12]
        )
    };
    assert!(!agent.home.path(path).exists());
    for kept in [managed(0, "Changed."), managed(99, "Old."), "Another tool's.".into()] {
        agent.home.write(path, &kept);
        agent.start("startup");
        agent.home.run_in("p", &["spec", "init"], "");
        assert_eq!(agent.home.read(path), kept);
    }
    agent.home.write(path, managed(0, "Old.").replace('\n', "\r\n"));
    agent.start("startup");
    let new = agent.home.read(path);
    assert!(
        new.starts_with("Mine.\r\n")
            && new.contains("# How work is done here\r\n")
            && new.ends_with("Too.\r\n"),
        "{new}"
    );
}

#[test]
fn the_skills_examples_are_accepted_one_after_another() {
    let mut agent = Agent::new("claude");
    agent.home.run_in("p", &["spec", "init"], "");
    let pages = ["references/examples.md", "SKILL.md"].map(|it| {
        std::fs::read_to_string(repository().join("skills/supervised-work").join(it)).unwrap()
    });
    let blocks: Vec<_> = pages
        .iter()
        .flat_map(|it| it.split("```markdown\n").skip(1))
        .map(|it| it.split_once("```").unwrap().0)
        .collect();
    assert_eq!(blocks.len(), 5);
    for block in blocks {
        agent.prompt("yes");
        let effects = agent.stop(block).concat();
        assert!(effects.starts_with("told") && effects.contains("approval"), "{effects}");
    }
    let run = agent.home.run_in("p", &["check", ".project_wiki"], "");
    assert!(
        run.stdout.ends_with("no problems.\n") && agent.home.read(SPEC).contains("TASK-003"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_loop_and_a_record_stored_in_this_format_go_on() {
    let mut agent = supervised("claude");
    agent.home.write(SPEC, agent.home.read(SPEC).replacen("[ ]", "[x]", 1));
    take_step(&mut agent, "stop Hello.");
    let project =
        agent.state_home().join("projects").read_dir().unwrap().next().unwrap().unwrap().path();
    let root = agent.home.path("p").canonicalize().unwrap();
    for to in [
        project.join("supervision.json"),
        project.join("history.jsonl"),
        agent.session_file("loop.json"),
    ] {
        let stored = repository().join("tests/stored/1").join(to.file_name().unwrap());
        std::fs::write(
            to,
            std::fs::read_to_string(stored).unwrap().replace("/project", root.to_str().unwrap()),
        )
        .unwrap();
    }
    let status = take_step(&mut agent, "brief spec status").concat();
    assert!(
        status.contains("(proved by its check)") && status.contains("it allows writing `lib`"),
        "{status}"
    );
    assert_eq!(
        agent.home.run_in("p", &["spec", "history", "--json"], "").json().as_array().unwrap().len(),
        2
    );
    let context = agent.prompt("yes").concat();
    assert!(context.contains("- `lib/`") && context.contains("has not run"), "{context}");
    assert!(agent.stop("On.")[0].contains("TASK-002 is not proved"));

    std::fs::write(project.join("supervision.json"), r#"{"version": 2}"#).unwrap();
    assert!(agent.stop("On.").concat().contains("a later version of brief wrote it"));
    std::fs::write(project.join("supervision.json"), "{").unwrap();
    assert!(agent.stop("On.")[0].contains("TASK-002 is not proved"));
}

#[test]
fn codex_is_asked_at_the_sessions_own_provider_or_not_at_all() {
    let mut agent = supervised("codex");
    agent.home.write(SPEC, agent.home.read(SPEC).replace("Check:", "Note:"));
    agent.hire_judge(r#"{"verdict": "fail", "reason": "No."}"#);
    agent.prompt("start work");
    agent.send("Stop", json!({ "last_assistant_message": "Done.", "model": "small" }));
    assert!(
        agent.home.read("arguments").contains(r#"model_provider="local" --config=model="small""#)
    );
    agent.home.write("transcript.jsonl", "");
    assert!(agent.stop("Done.").concat().contains("does not show which model provider"));
}

#[test]
fn a_server_that_keeps_running_holds_up_one_report_only() {
    let mut agent = supervised("claude");
    for step in ["prompt start work", CHECKS[0], "background 1"] {
        take_step(&mut agent, step);
    }
    assert!(take_step(&mut agent, "stop REVIEW").concat().contains("background"));
    assert!(take_step(&mut agent, "stop REVIEW").concat().contains("TASK-001 is ticked"));
}
