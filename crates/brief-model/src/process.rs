//! Runs a program, within bounds on its time and its output.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use brief_platform::Group;

/// Copilot prints an event of some hundred bytes for each token.
const MOST_BYTES: u64 = 32 << 20;

pub(crate) struct Output {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The streams are nameless files, so that nothing which holds one open can stall this.
pub(crate) fn run(command: &mut Command, input: &str, end: Option<Instant>) -> io::Result<Output> {
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let status = wait(&mut Group::spawn(command)?.child, [&stdout, &stderr], end)?;
    Ok(Output { status, stdout: read(&stdout)?, stderr: read(&stderr)? })
}

fn wait(child: &mut Child, streams: [&File; 2], end: Option<Instant>) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        streams.into_iter().try_for_each(check_size)?;
        if end.is_some_and(|end| Instant::now() >= end) {
            return Err(ErrorKind::TimedOut.into());
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn check_size(file: &File) -> io::Result<()> {
    if file.metadata()?.len() > MOST_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}

fn read(mut file: &File) -> io::Result<String> {
    check_size(file)?;
    file.rewind()?;
    let mut bytes = Vec::new();
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
