//! A turn that the first release stored in `tests/stored/1/leased`, with one lease in use and one unspent.

use serde_json::json;

use crate::agent::{Agent, outcome};
use crate::guard::{SPEC, supervise};
use crate::project::repository;

const OF_THE_PROJECT: [&str; 2] = ["supervision.json", "history.jsonl"];

fn resumed() -> Agent {
    let mut agent = Agent::new("claude");
    agent.now = "2027-01-02T13:20:00Z".parse().unwrap();
    supervise(&agent, false);
    // A call's identity includes its turn, and the stored one is of the second.
    agent.prompt("Go.");
    agent.prompt("Go on.");
    agent.stop("Hello.");
    let project = agent.state_home().join("projects").read_dir().unwrap().next().unwrap().unwrap();
    let root = agent.home.path("p").canonicalize().unwrap();
    for file in repository().join("tests/stored/1/leased").read_dir().unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        let to = if OF_THE_PROJECT.contains(&&*name) {
            project.path().join(name)
        } else {
            agent.session_file(&name)
        };
        let text = std::fs::read_to_string(file.path()).unwrap();
        std::fs::write(to, text.replace("ROOT", root.to_str().unwrap())).unwrap();
    }
    agent
}

#[test]
fn each_lease_still_lets_one_call_through() {
    let mut agent = resumed();
    let mut passes = |id: &str, path: &str| {
        let call =
            json!({ "tool_name": "Write", "tool_use_id": id, "tool_input": { "file_path": path } });
        agent.send("PreToolUse", call).is_empty()
    };
    assert!(passes("leased", "deploy/b") && !passes("other", "deploy/b"));
    assert!(passes("first", "deploy/c") && !passes("second", "deploy/c"));
    let history = agent.home.run_in("p", &["spec", "history", "--json"], "").json();
    let kinds: Vec<_> = history.as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["proposed", "approved", "proposed", "approved"]);
}

#[test]
fn the_copy_of_the_spec_stays_in_force() {
    let mut agent = resumed();
    agent.begin("Bash", json!({ "command": "./gen.sh" }));
    agent.home.write(SPEC, agent.home.read(SPEC).replace("`deploy/`", "`other/`"));
    agent.end(0, "");
    assert!(agent.edit("deploy/x").concat().contains("[protected-scope]"));
}

#[test]
fn the_journal_is_whole_and_tells_how_a_job_ended() {
    let proofs = outcome("REVIEW", "[direct/pass] `make check`\n- [direct/pass] `ruff check`");
    let arguments = ["validate", "outcome", "--proof", "--session", "s", "--json"];
    let report = resumed().home.run_in("p", &arguments, &proofs).json();
    assert_eq!(
        report["errors"],
        json!(["`make check` failed with status 2", "`ruff check` never ran in this session"]),
        "{report}"
    );
}
