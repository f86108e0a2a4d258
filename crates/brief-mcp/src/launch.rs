//! How to reach a server.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::HeaderMap;

pub struct Launch {
    pub address: Address,
    /// For the handshake, and again for the list of tools.
    pub start_timeout: Duration,
    /// For a call's answer, or its next sign of progress.
    pub call_timeout: Duration,
}

pub enum Address {
    /// `environment` is all that the process gets.
    Command {
        words: Vec<String>,
        folder: PathBuf,
        environment: Vec<(OsString, OsString)>,
    },
    Url {
        url: Url,
        headers: HeaderMap,
    },
}

/// Hears what a server says outside any call.
pub trait Observer {
    /// A line of its log, or a complaint about it. It may hold secrets.
    fn log(&self, line: &str);

    fn tools_changed(&self);
}
