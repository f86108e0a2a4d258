//! A server that is a child process.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::rc::{Rc, Weak};
use std::time::Duration;

use brief_platform::asynchronous::Group;
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::sync::Notify;
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, timeout};

use super::Connection;
use crate::runtime;
use crate::{LineReader, MAX_MESSAGE_BYTES, Outbox};

/// How long a server has to exit once its input is closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_millis(700);

/// How long the last words and the status of a server that is ending are waited for.
const LAST_WORDS: Duration = Duration::from_millis(250);

pub(super) struct Process {
    /// Taken in order to close the server's input.
    input: Rc<RefCell<Option<Outbox>>>,
    stop: Rc<Notify>,
}

impl Process {
    pub(super) fn send(&self, message: Vec<u8>) {
        if let Some(input) = &*self.input.borrow() {
            input.send(message);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop.notify_one();
    }
}

pub(super) fn start(
    words: &[String],
    folder: &Path,
    environment: &[(OsString, OsString)],
    connection: Weak<Connection>,
) -> Result<Process, String> {
    let cannot = |why: String| format!("cannot be started: {why}");
    if !folder.is_dir() {
        return Err(cannot(format!("its `cwd`, `{}`, is not a folder", folder.display())));
    }
    let path = environment.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let program = which::which_in(&words[0], path.map(|(_, path)| path), folder)
        .map_err(|_| cannot(format!("there is no program `{}` that may be run", words[0])))?;
    let mut command = Command::new(program);
    command.args(&words[1..]).current_dir(folder).env_clear().envs(environment.iter().cloned());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, group) =
        Group::spawn(&mut command).map_err(|error| cannot(error.to_string()))?;
    let (Some(input), Some(output), Some(log)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(cannot("it has no standard streams".into()));
    };
    let input = Rc::new(RefCell::new(Some(Outbox::open(input).0)));
    let stop = Rc::new(Notify::new());
    let process = Process { input: input.clone(), stop: stop.clone() };
    let keeper = spawn_local(async move {
        let tail = Rc::default();
        let logger = spawn_local(read_log(log, connection.clone(), Rc::clone(&tail)));
        let mut reader = spawn_local(read_messages(output, connection.clone()));
        let death = async {
            tokio::select! {
                _ = &mut reader => {}
                // What it started may still hold its output open.
                _ = child.wait() => drop(timeout(LAST_WORDS, &mut reader).await),
            }
            let (status, _) =
                tokio::join!(timeout(LAST_WORDS, child.wait()), timeout(LAST_WORDS, logger));
            obituary(status.ok().and_then(Result::ok), tail.take())
        };
        tokio::select! {
            // No one is told, or they might start it again.
            () = stop.notified() => {}
            reason = death => drop(connection.upgrade().map(|it| it.close(&reason))),
        }
        input.take();
        end(child, group).await;
    });
    runtime::adopt(process.stop.clone(), keeper);
    Ok(process)
}

async fn read_messages(output: ChildStdout, connection: Weak<Connection>) {
    let mut lines = LineReader::new(output, MAX_MESSAGE_BYTES);
    while lines.advance().await {
        if let Some(connection) = connection.upgrade() {
            connection.receive(lines.message(), None, || lines.text());
        }
        // A flood of output must not keep the calls that it answers from going on.
        tokio::task::coop::consume_budget().await;
    }
}

async fn read_log(
    log: ChildStderr,
    connection: Weak<Connection>,
    tail: Rc<RefCell<VecDeque<String>>>,
) {
    let mut lines = LineReader::new(log, 4096);
    while lines.advance().await {
        let line = lines.text();
        if let Some(connection) = connection.upgrade() {
            connection.observer.log(&line);
        }
        let mut tail = tail.borrow_mut();
        tail.push_back(line);
        if tail.len() > 12 {
            tail.pop_front();
        }
    }
}

fn obituary(status: Option<std::process::ExitStatus>, tail: VecDeque<String>) -> String {
    let mut reason =
        status.map_or("closed its output".into(), |status| format!("ended ({status})"));
    // A stack trace ends in frames, and its cause stands somewhere above them.
    let telling = tail.iter().rfind(|line| line.contains("Error") && !line.starts_with(' '));
    if let Some(line) = telling.or(tail.back()) {
        reason += &format!("; it wrote: {}", line.trim());
    }
    reason
}

async fn end(mut child: Child, mut group: Group) {
    let _ = timeout(GRACE, child.wait()).await;
    if !group.is_gone() {
        group.terminate();
    }
    let deadline = Instant::now() + GRACE;
    // A child that has exited stays in its group until it is waited for.
    while child.try_wait().is_ok() && !group.is_gone() && Instant::now() < deadline {
        sleep(Duration::from_millis(5)).await;
    }
    drop(group);
    let _ = timeout(LAST_WORDS, child.wait()).await;
}
