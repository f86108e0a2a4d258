//! From a server's table in the manifest to how it is started, and with which variables.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use brief_db::{LocalDisk, Server, Template};
use brief_mcp::{Address, Launch, is_loopback, web_address};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// What every server gets, with `LC_*` and `XDG_*`. Proxy settings are left out, as they may hold
/// a password.
const BASE_VARIABLES: &[&str] = &[
    "HOME",
    "LANG",
    "LOGNAME",
    "NODE_EXTRA_CA_CERTS",
    "PATH",
    "SHELL",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "TERM",
    "TMPDIR",
    "TZ",
    "USER",
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
];

pub(crate) fn call_seconds(server: &Server) -> u32 {
    server.timeout_seconds.map_or(60, u32::from)
}

pub(crate) fn start_seconds(server: &Server) -> u32 {
    server.start_timeout_seconds.map_or(30, u32::from)
}

/// An empty variable counts as unset. So does `${NAME}`, which Copilot passes on for one that is.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty() && *value != format!("${{{name}}}"))
}

fn is_base(name: &str) -> bool {
    let name = if brief_platform::IS_WINDOWS { &name.to_ascii_uppercase() } else { name };
    BASE_VARIABLES.contains(&name) || name.starts_with("LC_") || name.starts_with("XDG_")
}

fn expand(template: &Template) -> Result<String, String> {
    template
        .expand(variable)
        .map_err(|name| format!("needs the variable `{name}`, which is not set"))
}

/// `shared` are the variables that it gets unless it has an `env` table. The error completes "the
/// server …".
pub(crate) fn launch(root: &Path, server: &Server, shared: &[&str]) -> Result<Launch, String> {
    let address = match (&server.mcp_command, &server.mcp_url) {
        (Some(command), _) => {
            let is_passed =
                |name: &str| is_base(name) || (server.env.is_none() && shared.contains(&name));
            let mut environment: Vec<(OsString, OsString)> = std::env::vars_os()
                .filter(|(name, _)| name.to_str().is_some_and(is_passed))
                .collect();
            for (name, template) in server.env.iter().flatten() {
                environment.push((name.into(), expand(template)?.into()));
            }
            let folder = working_folder(root, server)?;
            Address::Command {
                words: command.0.iter().map(expand).collect::<Result<_, _>>()?,
                folder,
                environment,
            }
        }
        (None, Some(url)) => {
            let url = web_address(&expand(url)?)
                .ok_or("has an `mcp_url` that is not an http or https address")?;
            Address::Url { url, headers: headers(server)? }
        }
        (None, None) => return Err("has no `mcp_command` or `mcp_url` in `brief.toml`".into()),
    };
    Ok(Launch {
        address,
        start_timeout: Duration::from_secs(start_seconds(server).into()),
        call_timeout: Duration::from_secs(call_seconds(server).into()),
    })
}

fn working_folder(root: &Path, server: &Server) -> Result<PathBuf, String> {
    Ok(match &server.cwd {
        Some(cwd) => root.join(expand(cwd)?.replace('\\', "/")),
        None => root.to_owned(),
    })
}

fn headers(server: &Server) -> Result<HeaderMap, String> {
    let header = |(name, template): (&String, &Template)| {
        let bad = || format!("has a header `{name}` that HTTP cannot carry");
        let mut value: HeaderValue = expand(template)?.trim().parse().map_err(|_| bad())?;
        value.set_sensitive(true);
        Ok((name.parse::<HeaderName>().map_err(|_| bad())?, value))
    };
    server.headers.iter().flatten().map(header).collect()
}

/// `None` for a server on another machine.
pub(crate) fn disk(root: &Path, server: &Server) -> Option<LocalDisk> {
    let text = |template: &Template| expand(template).ok();
    match (&server.mcp_command, &server.mcp_url) {
        (Some(command), _) => {
            let folder = working_folder(root, server).unwrap_or_else(|_| root.to_owned());
            let settings =
                command.0[1..].iter().chain(server.env.iter().flat_map(|env| env.values()));
            let settings: Vec<String> = settings.filter_map(text).collect();
            Some(LocalDisk::new(&folder, settings.iter().map(String::as_str)))
        }
        (None, Some(url))
            if text(url).and_then(|url| url.parse().ok()).is_some_and(|url| !is_loopback(&url)) =>
        {
            None
        }
        _ => Some(LocalDisk::new(root, std::iter::empty())),
    }
}
