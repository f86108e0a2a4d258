//! Ctrl-C and child processes under tokio.

use std::io;

use tokio::process::{Child, Command};

use crate::{Reader, Writer};

pub async fn interruption() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}

pub fn pollable_streams() -> (Option<Reader>, Option<Writer>) {
    (None, None)
}

/// Only the server's own process is ended here.
pub struct Group;

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        Ok((command.kill_on_drop(true).spawn()?, Group))
    }

    pub fn terminate(&self) {}

    pub fn is_gone(&mut self) -> bool {
        true
    }
}

/// Callers drop it to kill, as on Unix. Here the `Child` does that.
impl Drop for Group {
    fn drop(&mut self) {}
}
