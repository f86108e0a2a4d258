//! Times whole `brief` processes, the language server, the gateway and the hooks.
//!
//! `cargo bench -p brief --bench speed -- [OPTION PROGRAM]… [FILTER]`, where an option is `--peer`,
//! `--proxy`, `--hook-peer` or `--guard-peer`. A peer's runs alternate with ours, so both meet the same machine.

#[path = "../../tests/support/client.rs"]
mod client;
mod commands;

mod drafting;
mod gateway;
mod guard;
mod hooks;
mod inputs;
mod project;
mod supervision;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use client::{Client, edit};
use serde_json::json;
use wait4::Wait4;

/// How long one row may take, once each program has run three times.
const BUDGET: Duration = Duration::from_secs(2);

fn main() {
    let mut programs = vec![PathBuf::from(env!("CARGO_BIN_EXE_brief"))];
    let (mut filter, mut proxy, mut hook_peer, mut guard_peer) = (String::new(), None, None, None);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--peer" => programs.push(arguments.next().expect("--peer takes a program").into()),
            "--proxy" => proxy = arguments.next().map(PathBuf::from),
            "--hook-peer" => hook_peer = arguments.next().map(PathBuf::from),
            "--guard-peer" => guard_peer = arguments.next().map(PathBuf::from),
            "--upstream" => return gateway::upstream(),
            "--bench" => {}
            _ => filter = argument,
        }
    }
    let programs: Vec<PathBuf> = programs.iter().map(|it| installed(it)).collect();
    let guard_peer = guard_peer.as_deref().map(installed);
    let root = tempfile::tempdir().unwrap();
    inputs::write_skills(root.path());
    println!("| Benchmark | Lines | brief | Peak memory | Peer | Ratio |\n|-|-:|-:|-:|-:|-:|");
    commands::run(&programs, &filter);
    for (name, shape) in [
        ("edit, many tasks", inputs::many_tasks as inputs::Shape),
        ("edit, one step", inputs::one_step),
    ] {
        for lines in [200, 10_000].into_iter().filter(|_| name.contains(&filter)) {
            let mut editors: Vec<Editor> = programs
                .iter()
                .map(|program| Editor::open(program, root.path(), shape(lines)))
                .collect();
            print_row(
                name,
                lines,
                &alternate(editors.len(), |index| editors[index].type_once()),
                "",
            );
        }
    }
    if "gen suggest".contains(&filter) {
        drafting::rows(&programs[0]);
    }

    if "gateway".contains(&filter) {
        gateway::commands(&programs);
        gateway::calls(&programs[0], proxy.as_deref());
    }
    if "hooks".contains(&filter) {
        hooks::run(hook_peer.as_deref());
    }
    if "guard".contains(&filter) {
        guard::run(guard_peer.as_deref());
    }
    if "supervision".contains(&filter) {
        supervision::run();
    }
    if "requests".contains(&filter) {
        project::run(&programs[0]);
    }
}

/// A fresh copy. How a file came into the system's cache changes its start by up to 0.5 ms.
fn installed(program: &Path) -> PathBuf {
    static COPIES: AtomicUsize = AtomicUsize::new(0);
    let name = format!("program{}", COPIES.fetch_add(1, Ordering::Relaxed));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let copy = folder.join(program.file_name().unwrap());
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::copy(program, &copy).unwrap();
    copy
}

/// The median time of each program.
fn alternate(programs: usize, mut run: impl FnMut(usize) -> Duration) -> Vec<Duration> {
    let mut times = vec![Vec::new(); programs];
    let started = Instant::now();
    while times[0].len() < 3 || started.elapsed() < BUDGET {
        times.iter_mut().enumerate().for_each(|(index, times)| times.push(run(index)));
    }
    times.iter_mut().for_each(|times| times.sort());
    times.iter().map(|times| times[times.len() / 2]).collect()
}

fn show(time: &Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

fn print_row(name: &str, lines: usize, medians: &[Duration], memory: &str) {
    let ratio = medians.get(1).map(|peer| format!("{:.1}×", peer.div_duration_f64(medians[0])));
    let peer = medians.get(1).map(show);
    println!(
        "| {name} | {lines} | {} | {memory} | {} | {} |",
        show(&medians[0]),
        peer.unwrap_or_default(),
        ratio.unwrap_or_default()
    );
}

/// The time and the peak memory in bytes.
fn run(program: &Path, arguments: &[&str], root: &Path) -> (Duration, u64) {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(root)
        .env("HOME", root)
        .env("BRIEF_HOME", root.join("state"))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let started = Instant::now();
    let ended = command.spawn().and_then(|mut child| child.wait4()).unwrap();
    let time = started.elapsed();
    assert!(ended.status.success(), "{} fails at {arguments:?}", program.display());
    (time, ended.rusage.maxrss)
}

/// Types a letter into a skill's name in the middle of the file, and takes it out again.
struct Editor {
    client: Client,
    text: String,
    offset: usize,
    place: (usize, usize),
    version: i64,
}

impl Editor {
    fn open(program: &Path, root: &Path, text: String) -> Editor {
        let mut client = Client::start(program, root, json!({}));
        client.open("task.brief", &text);
        client.expect("task.brief", &[]);
        let offset = text.len() / 2 + text[text.len() / 2..].find("Mail.send").unwrap();
        let place = (
            text[..offset].matches('\n').count(),
            offset - text[..offset].rfind('\n').unwrap() - 1,
        );
        Editor { client, text, offset, place, version: 1 }
    }

    fn type_once(&mut self) -> Duration {
        self.version += 1;
        let breaks = self.version % 2 == 0;
        let (removed, typed) = if breaks { (0, "X") } else { (1, "") };
        self.text.replace_range(self.offset..self.offset + removed, typed);
        let sync = &self.client.capabilities["textDocumentSync"];
        let change = match sync == 2 || sync["change"] == 2 {
            true => edit(self.place, (self.place.0, self.place.1 + removed), typed),
            false => json!({ "text": self.text }),
        };
        let started = Instant::now();
        self.client.change("task.brief", self.version, json!([change]));
        self.client
            .published("task.brief", |params| (params["diagnostics"] != json!([])) == breaks);
        started.elapsed()
    }
}
