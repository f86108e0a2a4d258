//! Signals, standard streams and child processes under tokio.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

use crate::{Reader, Writer};

pub async fn interruption() -> io::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::select! { _ = interrupt.recv() => {} _ = terminate.recv() => {} _ = hangup.recv() => {} }
    Ok(())
}

/// Node gives its children sockets, and most other hosts pipes.
pub fn pollable_streams() -> (Option<Reader>, Option<Writer>) {
    let copy = |stream: BorrowedFd<'_>| stream.try_clone_to_owned().ok();
    let (input, output) = (|| copy(io::stdin().as_fd()), || copy(io::stdout().as_fd()));
    let reader = || Some(Box::new(pipe::Receiver::from_owned_fd(input()?).ok()?) as Reader);
    let writer = || Some(Box::new(pipe::Sender::from_owned_fd(output()?).ok()?) as Writer);
    (
        reader().or_else(|| Some(Box::new(socket(input()?)?))),
        writer().or_else(|| Some(Box::new(socket(output()?)?))),
    )
}

fn socket(stream: OwnedFd) -> Option<UnixStream> {
    let file = File::from(stream);
    file.metadata().ok().filter(|it| it.file_type().is_socket())?;
    let socket = std::os::unix::net::UnixStream::from(OwnedFd::from(file));
    socket.set_nonblocking(true).ok()?;
    UnixStream::from_std(socket).ok()
}

/// A server and all that it starts. What is left of them is killed when this is dropped.
pub struct Group(Option<Pid>);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        let child = command.process_group(0).spawn()?;
        let leader = child.id().and_then(|id| Pid::from_raw(id as i32));
        Ok((child, Group(leader)))
    }

    pub fn terminate(&self) {
        self.0.map(|leader| kill_process_group(leader, Signal::TERM));
    }

    /// Once it is, its number may be given to another, which must not be signalled.
    pub fn is_gone(&mut self) -> bool {
        self.0.take_if(|leader| test_kill_process_group(*leader).is_err());
        self.0.is_none()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.0.map(|leader| kill_process_group(leader, Signal::KILL));
    }
}
