//! A model behind HTTP, as the `BRIEF_LLM_*` variables describe it.

use std::time::Duration;
use std::{env, fmt, io};

use brief_analysis::{clip, secrets};
use brief_mcp::{http_client, read_body, root_cause, web_address};
use reqwest::header::{HeaderValue, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Response, Url};
use serde_json::Value;

use super::DEADLINE;
use super::wire::{Wire, complaint};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
const MAX_RESPONSE_BYTES: usize = 8 << 20;
const MAX_COMPLAINT_CHARS: usize = 200;

pub(super) struct Endpoint {
    wire: Wire,
    url: Url,
    key: Option<String>,
    /// A local server that has loaded one model needs no name for it.
    model: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

impl Endpoint {
    /// `None` without a key or an address. No error quotes a value, which may be a misplaced key.
    pub(super) fn from_environment() -> io::Result<Option<Endpoint>> {
        let (key, address) = (variable("BRIEF_LLM_API_KEY"), variable("BRIEF_LLM_URL"));
        if key.is_none() && address.is_none() {
            return Ok(None);
        }
        if key.as_ref().is_some_and(|key| !key.chars().all(|char| char.is_ascii_graphic())) {
            return Err(io::Error::other("BRIEF_LLM_API_KEY holds a character that no key has"));
        }
        let has_route = |wire: Wire| address.as_ref().is_some_and(|it| it.contains(wire.route()));
        let wire = match variable("BRIEF_LLM_PROVIDER").map(|it| it.to_lowercase()).as_deref() {
            Some("anthropic") => Wire::Anthropic,
            Some("openai") => Wire::OpenAi,
            Some(_) => {
                return Err(io::Error::other("BRIEF_LLM_PROVIDER must be `anthropic` or `openai`"));
            }
            None if has_route(Wire::OpenAi) => Wire::OpenAi,
            None if key.is_some() || has_route(Wire::Anthropic) => Wire::Anthropic,
            None => Wire::OpenAi,
        };
        let url = complete(address.as_deref().unwrap_or(wire.default_origin()), wire);
        let url = url.ok_or_else(|| {
            io::Error::other(
                "BRIEF_LLM_URL must be an address that starts with http:// or https://",
            )
        })?;
        let default = key.as_ref().map(|_| wire.default_model().to_owned());
        Ok(Some(Endpoint { wire, url, key, model: variable("BRIEF_LLM_MODEL").or(default) }))
    }

    pub(super) fn ask(&self, question: &str) -> io::Result<String> {
        let answer = brief_mcp::run(self.exchange(question))?;
        answer.map_err(|problem| io::Error::other(format!("{self} {problem}")))
    }

    async fn exchange(&self, question: &str) -> Result<String, String> {
        let mut response = self.send(question).await.map_err(unreachable)?;
        let body = read_body(&mut response, MAX_RESPONSE_BYTES).await.map_err(unreachable)?;
        let body =
            body.ok_or_else(|| format!("sent more than {} MiB", MAX_RESPONSE_BYTES >> 20))?;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        if response.status().is_success() {
            Ok(self.wire.answer(&body)?)
        } else {
            Err(self.refusal(&response, &body))
        }
    }

    async fn send(&self, question: &str) -> reqwest::Result<Response> {
        let mut client = http_client(&self.url).redirect(Policy::none());
        // A proxy would read the key.
        if self.url.scheme() == "http" && self.key.is_some() {
            client = client.no_proxy();
        }
        let client = client.connect_timeout(CONNECT_DEADLINE).timeout(DEADLINE).build()?;
        let mut request = client.post(self.url.clone());
        for (name, value) in self.wire.headers(self.key.as_deref()) {
            request = request.header(name, value);
        }
        request.body(self.wire.request(self.model.as_deref(), question).to_string()).send().await
    }

    fn refusal(&self, response: &Response, body: &Value) -> String {
        let status = response.status().as_u16();
        let said = complaint(body).map(|it| format!(": {}", self.harmless(it))).unwrap_or_default();
        let seconds = |it: &HeaderValue| it.to_str().ok()?.parse::<u32>().ok();
        let when = response.headers().get(RETRY_AFTER).and_then(seconds);
        let when = when.map_or("later".into(), |seconds| format!("in {seconds} s"));
        match status {
            300..=399 => format!(
                "redirects (HTTP {status}), which is not followed; set BRIEF_LLM_URL to the final address"
            ),
            // These answers often repeat a part of the key.
            401 | 403 if self.key.is_some() => {
                format!(
                    "refused the key (HTTP {status}); check BRIEF_LLM_API_KEY and BRIEF_LLM_PROVIDER"
                )
            }
            401 | 403 => format!("needs a key (HTTP {status}); set BRIEF_LLM_API_KEY"),
            429 => format!("is at a rate limit (HTTP 429{said}); try again {when}"),
            500.. => format!("failed (HTTP {status}{said}); try again {when}"),
            _ => format!(
                "refused the request (HTTP {status}{said}); check BRIEF_LLM_MODEL and BRIEF_LLM_URL"
            ),
        }
    }

    /// A server's words, fit for a terminal.
    fn harmless(&self, text: &str) -> String {
        let private = [self.key.as_deref(), self.url.password(), self.url.query()];
        let private = private.into_iter().flatten().filter(|it| !it.is_empty());
        let text = private.fold(text.to_owned(), |text, it| text.replace(it, "[redacted]"));
        let text = secrets::redact(&text).replace(char::is_control, " ");
        text.chars().take(MAX_COMPLAINT_CHARS).collect()
    }
}

/// An origin or a base such as `…/v1` gets the rest of the path. Any other address is whole.
fn complete(address: &str, wire: Wire) -> Option<Url> {
    let mut url = web_address(address)?;
    let path = url.path().trim_end_matches('/').to_owned();
    if path.is_empty() {
        url.set_path(&format!("/v1{}", wire.route()));
    } else if path.ends_with("/v1") {
        url.set_path(&format!("{path}{}", wire.route()));
    }
    Some(url)
}

fn unreachable(error: reqwest::Error) -> String {
    if error.is_timeout() && !error.is_connect() {
        format!("gave no answer within {DEADLINE:?}")
    } else {
        format!("cannot be reached: {}", root_cause(error))
    }
}

/// Only the origin is shown, as the rest of an address may hold a secret.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.model.as_ref().map(|it| format!("`{}`", clip(&self.harmless(it))));
        let origin = self.url.origin().ascii_serialization();
        write!(f, "{} at {origin}", name.as_deref().unwrap_or("the model"))
    }
}
