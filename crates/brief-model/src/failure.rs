//! Tells a person why a call failed. The host's own words may hold a key, so none is passed on.

use std::io::{self, ErrorKind};
use std::time::Duration;

use brief_state::Host;

use crate::dialect;
use crate::process::Output;

/// Words of a host's complaint, and what they suggest.
const CAUSES: [(&[&str], &str); 4] = [
    (
        &["unknown option", "unexpected argument", "unknown feature", "unknown configuration"],
        "this version of it lacks an option that brief needs",
    ),
    (&["rate limit", "usage limit", "quota", "credit", "too many requests"], "a limit was reached"),
    (
        &["login", "log in", "authenticat", "unauthorized", "api key", "api_key"],
        "it seems not to be logged in",
    ),
    (&["connect", "network", "timed out"], "it could not reach the model"),
];

/// What the host printed, if it ran to a good end.
pub(crate) fn check(
    host: Host,
    output: io::Result<Output>,
    deadline: Duration,
) -> io::Result<String> {
    let (kind, problem) = match output {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(Output { status, stdout, stderr }) => {
            let said = (dialect::complaints(&stdout) + &stderr).to_lowercase();
            let cause = CAUSES.iter().find(|(words, _)| words.iter().any(|it| said.contains(it)));
            let cause = cause.map_or("run it yourself to see why", |(_, cause)| cause);
            (ErrorKind::Other, format!("failed ({status}); {cause}"))
        }
        Err(error) => match error.kind() {
            kind @ ErrorKind::TimedOut => (kind, format!("gave no answer within {deadline:.0?}")),
            kind @ ErrorKind::FileTooLarge => (kind, "printed too much".into()),
            kind => (kind, format!("could not be run: {kind}")),
        },
    };
    Err(io::Error::new(kind, format!("`{}` {problem}", host.name())))
}
