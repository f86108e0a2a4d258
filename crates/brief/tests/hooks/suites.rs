//! Runs the suites in `tests/hooks/`, whose README describes their format, as each host.

use serde_json::json;

use crate::agent::{Agent, HOSTS, outcome};
use crate::guard;
use crate::suite::{self, Case};

const CHECKPOINT: &str = "<!-- briefspec:checkpoint:v1 mode=orient -->\nHeadline: Half way.\nCurrent state: It reads.\n\
    Completed: None\nDecisions: None\nProof: [direct/info] `src/a.rs`\nNext: Write.\nOpen: None\n<!-- /briefspec -->";

#[test]
fn codex() {
    run_all(HOSTS[0]);
}

#[test]
fn claude() {
    run_all(HOSTS[1]);
}

#[test]
fn copilot() {
    run_all(HOSTS[2]);
}

fn run_all(host: &'static str) {
    let suites = suite::all("tests/hooks");
    let cases = suites.iter().flat_map(|suite| &suite.cases[1..]);
    let failures: Vec<String> = cases
        .filter_map(|case| run(host, case).err().map(|it| format!("{}: {it}", case.title())))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_rule_is_shown() {
    let text: String = suite::all("tests/hooks")
        .iter()
        .flat_map(|it| &it.cases)
        .map(|it| it.header.as_str())
        .collect();
    for rule in brief_analysis::registry::proof::RULES {
        assert!(text.contains(rule.code), "{}", rule.code);
    }
}

fn run(host: &'static str, case: &Case) -> Result<(), String> {
    let mut agent = Agent::new(host);
    agent.home.write(
        ".local/state/brief/config.toml",
        "outcome.policy = 'enforce'\ncheckpoint.policy = 'manual'\n",
    );
    let mut lines = case.header.lines().skip(1).filter(|line| !line.is_empty()).peekable();
    if let Some(line) = lines.next_if(|line| line.starts_with("supervised")) {
        guard::supervise(&agent, line.ends_with("syncing"));
    }
    case.files.iter().for_each(|(name, text)| agent.home.write(&format!("p/{name}"), text));
    if lines.next_if_eq(&"before the session").is_none() {
        agent.start("startup");
        agent.prompt("Hello.");
    }
    while let Some(line) = lines.next() {
        agent.tick();
        let mut effects = take_step(&mut agent, line);
        let expected: Vec<&str> = std::iter::from_fn(|| lines.next_if(|it| it.starts_with("> ")))
            .map(|it| &it[2..])
            .collect();
        // Every prompt in a supervised project brings the mission.
        if !expected.iter().any(|it| it.starts_with("context")) {
            effects.retain(|it| !it.starts_with("context: ## ") || it.contains("Put each back"));
        }
        let fits = |(effect, expected): (&String, &&str)| {
            let (kind, parts) = expected.split_once(": ").unwrap_or((expected, ""));
            effect.starts_with(kind)
                && parts.split(" … ").all(|part| {
                    let part = part.replace("\\n", "\n");
                    part.strip_prefix("¬")
                        .map_or(effect.contains(&part), |absent| !effect.contains(absent))
                })
        };
        if effects.len() != expected.len() || !effects.iter().zip(&expected).all(fits) {
            return Err(format!("`{line}` gives {effects:#?}"));
        }
    }
    Ok(())
}

pub(crate) fn take_step(agent: &mut Agent, line: &str) -> Vec<String> {
    let line = if line.contains("@HEAD") {
        line.replace("@HEAD", &agent.git("rev-parse --short=12 HEAD"))
    } else {
        line.into()
    };
    let line = line
        .replace("LONG", &"All went well. ".repeat(1000))
        .replace("\\n", "\n")
        .replace("ROOT", agent.home.path("p").to_str().unwrap());
    let (verb, rest) = line.split_once(' ').unwrap_or((&line, ""));
    let end = |agent: &mut Agent, result: &str| match result.split_once(' ').unwrap_or((result, ""))
    {
        ("job", _) => agent.detach(),
        (status, output) => agent.end(status.parse().unwrap(), output),
    };
    match verb {
        "start" => return agent.start(rest),
        "prompt" => return agent.prompt(rest),
        "compact" => {
            let effects = agent.send("PreCompact", json!({ "trigger": "auto" }));
            let after =
                if agent.host == "copilot" { agent.prompt("On.") } else { agent.start("compact") };
            return [effects, after].concat();
        }
        "begin" => return agent.begin("Bash", json!({ "command": rest })),
        "end" => return end(agent, rest),
        "job" => return agent.end_job(rest.parse().unwrap()),
        "run" => {
            let (command, result) = rest.split_once(" => ").unwrap_or((rest, "0"));
            let denial = agent.begin("Bash", json!({ "command": command }));
            return if denial.is_empty() { end(agent, result) } else { denial };
        }
        "edit" => return agent.edit(rest),
        "tool" | "mcp" => {
            let (name, input) = rest.split_once(' ').unwrap();
            let name = match (verb, agent.host) {
                ("mcp", "copilot") => name.replacen('/', "-", 1),
                ("mcp", _) => format!("mcp__{}", name.replacen('/', "__", 1)),
                _ => name.into(),
            };
            return agent.begin(&name, serde_json::from_str(&input.replace('\n', "\\n")).unwrap());
        }
        "spec" => {
            let (old, new) = rest.split_once(" => ").unwrap();
            assert!(agent.home.read(guard::SPEC).contains(old), "{old}");
            agent.home.write(guard::SPEC, agent.home.read(guard::SPEC).replacen(old, new, 1));
        }
        "touch" => agent.home.write(&format!("p/{rest}"), agent.home.read(&format!("p/{rest}"))),
        #[cfg(unix)]
        "link" => {
            let (name, target) = rest.split_once(' ').unwrap();
            std::os::unix::fs::symlink(target, agent.home.path("p").join(name)).unwrap();
        }
        "stop" => {
            let reply: Vec<String> = rest.split(" + ").map(expand).collect();
            return agent.stop(&reply.join("\n\n"));
        }
        "brief" => {
            let run = agent.home.run_in(&agent.folder, &rest.split(' ').collect::<Vec<_>>(), "");
            return vec![format!("exits {}: {}{}", run.status, run.stdout, run.stderr)];
        }
        "show" => return vec![format!("text: {}", agent.home.read(&format!("p/{rest}")))],
        "changes" => return vec![format!("changes: [{}]", agent.git("status --porcelain"))],
        #[cfg(unix)]
        "judge" => agent.hire_judge(rest),
        "window" => agent.session = rest.into(),
        "background" => agent.background_tasks = rest.parse().unwrap(),
        "proof" => return vec![prove(agent, rest)],
        "counts" => {
            let state = agent.state();
            return vec![format!(
                "counts: {} turns, {} tools.",
                state["turn_count"], state["tool_count"]
            )];
        }
        "write" => {
            let (name, text) = rest.split_once(" => ").unwrap_or((rest, "new\n"));
            agent.home.write(&format!("p/{name}"), text);
        }
        "remove" => {
            let path = agent.home.path("p").join(rest);
            std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(path)).unwrap();
        }
        "git" => drop(agent.git(rest)),
        "cd" => agent.folder = format!("p/{rest}"),
        "wait" => agent.now += jiff::SignedDuration::from_mins(rest.parse().unwrap()),
        "twice" => agent.registrations.push("project"),
        _ => panic!("there is no step `{verb}`"),
    }
    Vec::new()
}

fn expand(part: &str) -> String {
    match part.split_once(' ').unwrap_or((part, "[direct/info] `src/a.rs`")) {
        (status @ ("DONE" | "REVIEW" | "DECIDE" | "BLOCKED" | "FAILED"), proof) => {
            outcome(status, proof)
        }
        ("CHANGE", patches) => {
            format!("<!-- brief:spec-change:v1 -->\n### {patches}\n<!-- /brief -->")
        }
        ("LEASE", files) => format!(
            "<!-- brief:lease:v1 -->\nIt has moved.\n- {}\n<!-- /brief -->",
            files.replace(' ', "\n- ")
        ),

        _ => part.replace("CHECKPOINT", CHECKPOINT),
    }
}

/// The verdict of `validate --proof`, with which the stop hook must agree.
fn prove(agent: &mut Agent, proof: &str) -> String {
    let reply = outcome("REVIEW", proof);
    let run =
        agent.home.run_in(&agent.folder, &["validate", "outcome", "--proof", "--json"], &reply);
    let judged = &run.json()["proofs"][0];
    let (verdict, reason) =
        (judged["verdict"].as_str().unwrap(), judged["reason"].as_str().unwrap());
    agent.prompt("And?");
    let effects = agent.stop(&reply);
    let is_sent_back = effects.iter().any(|it| it.starts_with("sent back") && it.contains(reason));
    let is_false = verdict == "contradicted";
    if (is_sent_back, run.status == 1, effects.len()) == (is_false, is_false, usize::from(is_false))
    {
        format!("{verdict}: {reason}")
    } else {
        format!(
            "a disagreement: {verdict} ({reason}), status {}, and at the stop {effects:?}",
            run.status
        )
    }
}
