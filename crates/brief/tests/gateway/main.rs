//! The commands that hold a contract at run time, against mock servers. With `mock` as its first
//! argument, this program is that server.

mod agent;
mod agreement;
mod audit;
mod faults;
mod http;
mod lock;
mod mock;
mod once;
mod policy;
#[path = "../support/project.rs"]
mod project;
mod relay;
#[path = "../../../../tests/support/suite.rs"]
mod suite;
mod suites;
#[path = "../support/web.rs"]
mod web;

use std::time::{Duration, Instant};

use agent::{Agent, PATIENCE};
use libtest_mimic::{Arguments, Trial};
use project::{Project, Run};
use serde_json::Value;

/// Lists a module's tests. One that is left out is dead code, which the lints refuse.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub(crate) fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$($crate::trial(format!("{}::{}", module_path!(), stringify!($name)), $name)),*]
        }
    };
}
use tests;

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() {
    if std::env::args().nth(1).as_deref() == Some("mock") {
        return mock::main(std::env::args().skip(2));
    }
    let modules = [
        agreement::trials,
        audit::trials,
        faults::trials,
        http::trials,
        lock::trials,
        once::trials,
        policy::trials,
        relay::trials,
        suites::trials,
    ];
    libtest_mimic::run(
        &Arguments::from_args(),
        modules.iter().flat_map(|trials| trials()).collect(),
    )
    .exit();
}

const MANIFEST: &str = "[skills.P]\nmcp_command = [MOCK, \"P\"]\n";

/// `MOCK` in a manifest stands for the words that start the mock.
fn with_mock(manifest: &str) -> String {
    manifest.replace(
        "MOCK",
        &format!("{}, \"mock\"", Value::from(std::env::current_exe().unwrap().to_str())),
    )
}

fn task(members: &str) -> String {
    format!(
        "import skill \"P\"\ntask T : TaskBrief uses [P] {{\n    goal = \"x\"\n    {members}\n}}\n"
    )
}

impl Project {
    /// Has the task `T`, whose members start at line 4 of `t.brief`, and the skill `P`.
    fn of(manifest: &str, members: &str) -> Project {
        Project::new(&[
            ("brief.toml", &with_mock(manifest)),
            ("P.briefskill", mock::INTERFACE),
            ("t.brief", &task(members)),
        ])
    }

    /// Its mock has these quirks, and its skill's table these further keys.
    fn quirky(quirks: &str, keys: &str, members: &str) -> Project {
        let quirks: String =
            quirks.split_whitespace().map(|quirk| format!(", \"{quirk}\"")).collect();
        Project::of(&format!("[skills.P]\nmcp_command = [MOCK, \"P\"{quirks}]\n{keys}\n"), members)
    }

    /// Gives the task a second skill, with one function.
    fn use_skill_q(&self, function: &str) {
        self.write("Q.briefskill", format!("interface Q {{ {function} }}"));
        self.edit(
            "t.brief",
            "task T : TaskBrief uses [P]",
            "import skill \"Q\" task T : TaskBrief uses [P, Q]",
        );
    }

    fn sealed(self) -> Project {
        self.run(&["verify"]).expect(0, "Sealed");
        self
    }

    fn serve(&self, arguments: &[&str]) -> Agent {
        self.serve_in_era(arguments, false)
    }

    fn serve_in_era(&self, arguments: &[&str], is_modern: bool) -> Agent {
        Agent::start(self.command("", &[&["serve"], arguments].concat()), is_modern)
    }

    /// The messages with this method that a mock has read.
    fn received(&self, mock: &str, method: &str) -> Vec<Value> {
        let log = self.read(&format!("{mock}.log"));
        let messages = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages.filter(|message| message["method"] == method).collect()
    }

    fn calls(&self) -> usize {
        self.received("P", "tools/call").len()
    }

    /// Makes the mock list its tools with a change.
    fn redefine(&self, change: impl Fn(&mut Vec<Value>)) {
        let mut tools = mock::tools();
        change(&mut tools);
        self.write("P.tools", Value::from(tools).to_string());
    }

    /// The one file of its kind in this project's state.
    fn state_file(&self, folder: &str, extension: &str) -> std::path::PathBuf {
        let inside = |folder: std::path::PathBuf| {
            folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
        };
        let mut files =
            inside(self.path(".local/state/brief/projects")).flat_map(|it| inside(it.join(folder)));
        files.find(|path| path.extension().unwrap() == extension).unwrap()
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old));
        self.write(name, self.read(name).replace(old, new));
    }
}

impl Run {
    #[track_caller]
    fn expect(self, status: i32, said: &str) -> Run {
        let output = format!("{}{}", self.stderr, self.stdout);
        assert!(
            self.status == status && output.contains(said),
            "expected {status} and `{said}`, not {}:\n{output}",
            self.status
        );
        self
    }
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}

#[track_caller]
fn assert_error(result: &Value, said: &str) {
    assert!(
        result["isError"] == true && text(result).contains(said),
        "expected `{said}` in {result}"
    );
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came true");
        std::thread::sleep(Duration::from_millis(5));
    }
}
