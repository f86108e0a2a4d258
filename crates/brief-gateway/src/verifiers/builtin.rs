//! The four verifiers that need no configuration.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use brief_analysis::runtime::Claim;
use brief_mcp::{http_client, root_cause, web_address};
use brief_policy::Disk;
use reqwest::{StatusCode, Url};

use super::Depth;
use crate::Servers;
use crate::environment::variable;

const TIMEOUT: Duration = Duration::from_secs(10);

const SHELL_WORDS: &[&str] = &[
    ".", ":", "alias", "case", "cd", "command", "eval", "exec", "exit", "export", "for", "if",
    "read", "set", "trap", "type", "ulimit", "umask", "unset", "until", "wait", "while",
];

fn unreachable(error: reqwest::Error) -> String {
    format!("it cannot be reached: {}", root_cause(error))
}

pub(super) async fn url(text: &str, allows_private: bool, depth: Depth) -> Result<(), String> {
    let url = web_address(text).ok_or("it is not an http or https address")?;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let refuse_private = |is_private: bool| match is_private && !allows_private {
        true => Err(
            "it is a private address, which needs `allow_private = true` under `[verifiers.\"@url\"]`",
        ),
        false => Ok(()),
    };
    let last_label = host.trim_end_matches('.').rsplit('.').next();
    refuse_private(last_label == Some("localhost") || host.parse().is_ok_and(is_private))?;
    if depth != Depth::Full {
        return Ok(());
    }
    let lookup = tokio::net::lookup_host((host, url.port_or_known_default().unwrap_or_default()));
    let addresses = tokio::time::timeout(TIMEOUT, lookup).await.ok().and_then(Result::ok);
    let addresses: Vec<SocketAddr> = addresses.ok_or("its host cannot be found")?.collect();
    refuse_private(addresses.iter().any(|address| is_private(address.ip())))?;
    // The request goes to the addresses that were judged, and not to those of a second lookup.
    let client = http_client(&url)
        .resolve_to_addrs(host, &addresses)
        .redirect(reqwest::redirect::Policy::none());
    let client = client.timeout(TIMEOUT).build().map_err(unreachable)?;
    let mut status = client.head(url.clone()).send().await.map_err(unreachable)?.status();
    if matches!(status, StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED) {
        status = client.get(url).send().await.map_err(unreachable)?.status();
    }
    if status.as_u16() < 400 { Ok(()) } else { Err(format!("it answers HTTP {status}")) }
}

fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let [first, second, ..] = v4.octets();
            let is_carrier = first == 100 && (64..128).contains(&second);
            v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || is_carrier
                || first == 0
                || first >= 224
        }
        // All that is public lies in 2000::/3.
        IpAddr::V6(v6) => v6.segments()[0] & 0xe000 != 0x2000,
    }
}

/// `owner/name`, from that or from an address on GitHub.
fn repository(text: &str) -> Option<String> {
    let prefixes = [
        "https://github.com/",
        "http://github.com/",
        "https://www.github.com/",
        "github.com/",
        "git@github.com:",
    ];
    let from_address = prefixes.iter().find_map(|prefix| text.strip_prefix(prefix));
    let mut parts = from_address.unwrap_or(text).split('/');
    let (owner, name) = (parts.next()?, parts.next()?);
    let name = name.strip_suffix(".git").unwrap_or(name);
    let is_name = |part: &str| {
        part.contains(|char| char != '.')
            && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
    };
    let is_whole = from_address.is_some() || parts.next().is_none();
    (is_whole && is_name(owner) && is_name(name)).then(|| format!("{owner}/{name}"))
}

pub(super) async fn github_repo(text: &str, depth: Depth) -> Result<(), String> {
    let repository = repository(text).ok_or("it is not `owner/name`, or a repository's address")?;
    if depth != Depth::Full {
        return Ok(());
    }
    let api = variable("GITHUB_API_URL").unwrap_or("https://api.github.com".into());
    let url: Url = (format!("{}/repos/{repository}", api.trim_end_matches('/')).parse())
        .map_err(|_| "GITHUB_API_URL is not an address")?;
    let client = http_client(&url).timeout(TIMEOUT).build().map_err(unreachable)?;
    let mut request = client.get(url).header("accept", "application/vnd.github+json");
    let token = variable("GITHUB_TOKEN").or_else(|| variable("GITHUB_PERSONAL_ACCESS_TOKEN"));
    if let Some(token) = &token {
        request = request.bearer_auth(token.trim());
    }
    Err(match (request.send().await.map_err(unreachable)?.status(), token) {
        (StatusCode::OK, _) => return Ok(()),
        (StatusCode::NOT_FOUND, None) => {
            "GitHub has no such public repository, and GITHUB_TOKEN is not set".into()
        }
        (StatusCode::NOT_FOUND, _) => "GitHub has no such repository that the token may see".into(),
        (StatusCode::UNAUTHORIZED, _) => "GitHub rejects the token".into(),
        (status, _) => format!("GitHub answers HTTP {status}"),
    })
}

pub(super) fn local_path(servers: &Servers, claim: &Claim, depth: Depth) -> Result<(), String> {
    let [skill, ..] = claim.context.clone().unwrap_or_default();
    let disk = servers.disk(&skill).or_else(|| servers.disk(""));
    let mut places = disk
        .iter()
        .flat_map(|disk| disk.bases().iter().filter_map(|base| disk.follow(base, &claim.value)));
    match depth {
        _ if claim.value.is_empty() => Err("it is empty".into()),
        Depth::Full if !places.any(|place| place.exists()) => Err("nothing is there".into()),
        Depth::Call if !places.any(|place| place.parent().is_none_or(Path::is_dir)) => {
            Err("its folder does not exist".into())
        }
        _ => Ok(()),
    }
}

/// Nothing is run.
pub(super) fn shell_command(text: &str, root: &Path) -> Result<(), String> {
    let word = text
        .split_whitespace()
        .find(|word| !word.contains('='))
        .unwrap_or_default()
        .trim_matches(['"', '\'']);
    match SHELL_WORDS.contains(&word)
        || which::which_in(word, std::env::var_os("PATH"), root).is_ok()
    {
        true => Ok(()),
        false => Err(format!("there is no program `{word}` on PATH")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_private_addresses_from_public_ones() {
        let private = "127.0.0.2 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 ::1 :: fe80::1 fd00::1 ::ffff:10.0.0.1";
        for (addresses, expected) in
            [(private, true), ("203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1", false)]
        {
            for address in addresses.split(' ') {
                assert_eq!(is_private(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn reads_a_repository() {
        for text in [
            "o/r",
            "https://github.com/o/r.git",
            "https://github.com/o/r/pull/1",
            "git@github.com:o/r.git",
        ] {
            assert_eq!(repository(text).as_deref(), Some("o/r"), "{text}");
        }
        for text in ["o", "o/r/x", "o/..", "o/r?x", "https://github.example/o/r", "/r"] {
            assert_eq!(repository(text), None, "{text}");
        }
    }
}
