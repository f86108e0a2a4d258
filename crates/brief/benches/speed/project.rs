//! Every request in a project of 1,000 contracts, and the server's memory over many edits.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::{Client, edit, position_of};
use crate::inputs;

const CONTRACTS: usize = 1000;
const ROUNDS: usize = 300;
const EDITS: usize = 10_000;
const OPEN: &str = "contracts/5/job500.brief";
const SPEC: &str = ".project_wiki/PROJECT_SPEC.md";

fn write_project(root: &Path) -> String {
    inputs::write_skills(root);
    inputs::write_contracts(root, CONTRACTS);
    let tasks = (0..100).map(|n| {
        format!("- [ ] TASK-{n:03}: Job {n}\n  - Contract: `contracts/0/job{n}.brief#Job{n}`\n")
    });
    let spec = format!("## Development Plan\n\n{}", tasks.collect::<String>());
    inputs::write(root, SPEC, &spec);
    spec
}

/// A name, the file, the method and its parameters.
fn requests(text: &str, spec: &str) -> Vec<(&'static str, &'static str, &'static str, Value)> {
    let at = |needle| json!({ "position": position_of(text, needle), "newName": "renamed", "context": { "includeDeclaration": true } });
    let whole =
        json!({ "range": edit((0, 0), (999, 0), "")["range"], "context": { "diagnostics": [] } });
    let only_position = |text, needle| json!({ "position": position_of(text, needle) });
    vec![
        ("completion", OPEN, "completion", only_position(text, "tag(row")),
        (
            "completion of 1,000 tasks in the spec",
            SPEC,
            "completion",
            only_position(spec, "contracts/"),
        ),
        ("hover on a task", OPEN, "hover", at("Job500")),
        ("signature help", OPEN, "signatureHelp", only_position(text, "row.id")),
        ("inlay hints", OPEN, "inlayHint", whole.clone()),
        ("definition", OPEN, "definition", at("load(")),
        ("references, in 20 contracts", OPEN, "references", at("load(")),
        ("references, in every contract", OPEN, "references", at("tag(row")),
        ("highlights", OPEN, "documentHighlight", at("row =")),
        ("prepare rename", OPEN, "prepareRename", at("load(")),
        ("rename, in 20 contracts", OPEN, "rename", at("load(")),
        ("rename, in every contract", OPEN, "rename", at("tag(row")),
        ("quick fixes", OPEN, "codeAction", whole.clone()),
        ("links in the spec", SPEC, "documentLink", json!({})),
        ("document symbols", OPEN, "documentSymbol", json!({})),
        ("workspace symbols", OPEN, "workspace/symbol", json!({ "query": "job1" })),
        ("semantic tokens", OPEN, "semanticTokens/full", json!({})),
        ("semantic tokens in a range", OPEN, "semanticTokens/range", whole),
        ("folding", OPEN, "foldingRange", json!({})),
        (
            "selection ranges",
            OPEN,
            "selectionRange",
            json!({ "positions": [position_of(text, "row.id")] }),
        ),
        (
            "formatting",
            OPEN,
            "formatting",
            json!({ "options": { "tabSize": 4, "insertSpaces": true } }),
        ),
    ]
}

/// Each keystroke leaves a text that was never seen before, so nothing can be reused by luck.
struct Typist {
    client: Client,
    line: usize,
    version: i64,
}

impl Typist {
    fn type_once(&mut self) {
        self.version += 1;
        let typed = format!("        perform Mail.list(\"in\", n{})", self.version);
        self.client.change(
            OPEN,
            self.version,
            json!([edit((self.line, 0), (self.line, 999), &typed)]),
        );
    }

    fn wait_for_diagnostics(&mut self) {
        let version = self.version;
        self.client.published(OPEN, |params| params["version"] == version);
    }

    /// Resident now, and at the most.
    fn memory(&self) -> String {
        let id = self.client.server.id();
        format!("{} (peak {})", memory(id, "VmRSS:"), memory(id, "VmHWM:"))
    }
}

/// One of the figures that Linux keeps for a process.
pub(crate) fn memory(process: u32, key: &str) -> String {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok());
    kibibytes.map_or("unknown".into(), |it| format!("{} MiB", it >> 10))
}

fn print_row(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let milliseconds =
        |share: usize| times[(times.len() * share).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    println!("| {name} | {:.2} ms | {:.2} ms |", milliseconds(50), milliseconds(99));
}

fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

pub(crate) fn run(program: &Path) {
    let root = tempfile::tempdir().unwrap();
    let (spec, text) = (write_project(root.path()), inputs::project_contract(500));
    let start = || {
        let mut client = Client::start(program, root.path(), json!({}));
        client.open(OPEN, &text);
        client.expect(OPEN, &[]);
        client
    };
    println!("\n| In a project of {CONTRACTS} contracts | p50 | p99 |\n|-|-:|-:|");
    let mut cold = (Vec::new(), Vec::new());
    for _ in 0..20 {
        let mut client = None;
        cold.0.push(time(|| client = Some(start())));
        cold.1.push(time(|| {
            drop(client.as_mut().unwrap().request("workspace/symbol", json!({ "query": "x" })))
        }));
    }
    print_row("from spawn to the first diagnostics", cold.0);
    print_row("a search at once, before the project is loaded", cold.1);

    let line = position_of(&text, "perform Mail.send(\"u4")["line"].as_u64().unwrap() as usize;
    let mut typist = Typist { client: start(), line, version: 1 };
    typist.client.open(SPEC, &spec);
    for (name, file, method, params) in requests(&text, &spec) {
        let ask = |client: &mut Client| match method.starts_with("workspace/") {
            true => client.request(method, params.clone())["result"].take(),
            false => client.ask(method, file, params.clone()),
        };
        typist.type_once();
        let answer = ask(&mut typist.client);
        assert!(!answer.is_null() && answer != json!([]), "{name} has no answer");
        let times = (0..ROUNDS).map(|_| {
            typist.type_once();
            let started = Instant::now();
            let _answer = ask(&mut typist.client);
            let elapsed = started.elapsed();
            typist.wait_for_diagnostics();
            elapsed
        });
        print_row(name, times.collect());
    }

    // A new signature outdates the index of every contract, and the search comes before the next.
    let mail = ".claude/skills/Mail/Mail.briefskill";
    typist.client.open(mail, inputs::MAIL);
    let searches = (2..50).map(|version| {
        typist.client.change(mail, version, json!([{ "text": format!("{}fn new{version}()", inputs::MAIL) }]));
        let params = json!({ "position": position_of(inputs::MAIL, "tag"), "context": { "includeDeclaration": true } });
        time(|| drop(typist.client.ask("references", mail, params)))
    });
    print_row("references, just after an edit to the interface that all use", searches.collect());

    let before = typist.memory();
    let edits = (0..EDITS).map(|round| {
        let elapsed = time(|| {
            typist.type_once();
            typist.wait_for_diagnostics();
        });
        if round % 10 == 0 {
            typist.client.ask("semanticTokens/full", OPEN, json!({}));
        }
        elapsed
    });
    print_row("from an edit to its diagnostics", edits.collect());
    println!("\nThe server holds {before} before {EDITS} edits, and {} after.", typist.memory());
}
