//! What all requests over HTTP share, whether to a server, a verifier's host or a model.

use std::error::Error;
use std::net::IpAddr;

use reqwest::{ClientBuilder, Response, Url};

/// `None` unless `text` is an http or https address.
pub fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A client for `url`. It follows no redirect to another origin, which would be sent the headers.
pub fn http_client(url: &Url) -> ClientBuilder {
    let origin = url.origin();
    let redirects = reqwest::redirect::Policy::custom(move |attempt| {
        let is_harmless = attempt.url().origin() == origin && attempt.previous().len() < 5;
        if is_harmless { attempt.follow() } else { attempt.stop() }
    });
    let agent = concat!("brief/", env!("CARGO_PKG_VERSION"));
    let client = reqwest::Client::builder().user_agent(agent).redirect(redirects);
    match (is_loopback(url), url.scheme()) {
        // Loading the system's certificates takes longer than all the rest of a start.
        (true, "http") => client.no_proxy().tls_certs_only([]),
        (true, _) => client.no_proxy(),
        _ => client,
    }
}

/// What lies at the bottom of an error, without the address, which may hold a secret.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// `None` if it has more than `limit` bytes.
pub async fn read_body(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
