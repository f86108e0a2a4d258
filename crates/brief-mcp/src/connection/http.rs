//! Streamable HTTP: a POST for each message, answered by JSON or by a stream of events.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use sse_stream::SseByteStream;
use tokio::sync::Notify;
use tokio::task::{JoinHandle, spawn_local};

use super::{Connection, Failure};
use crate::{Incoming, MAX_MESSAGE_BYTES, http_client, read_body, root_cause, runtime};

const SESSION: &str = "mcp-session-id";
const RECONNECT_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Http {
    endpoint: Rc<Endpoint>,
    /// The stream on which list changes come.
    listener: RefCell<Option<JoinHandle<()>>>,
    stop: Rc<Notify>,
}

struct Endpoint {
    client: Client,
    url: Url,
    session: RefCell<Option<HeaderValue>>,
    connection: Weak<Connection>,
}

/// Where a stream of events broke off.
#[derive(Default)]
struct Resumption {
    last_event: Option<String>,
    delay: Option<Duration>,
}

impl Http {
    pub(super) fn new(
        url: &Url,
        headers: &HeaderMap,
        connection: Weak<Connection>,
    ) -> Result<Http, String> {
        let client = http_client(url).default_headers(headers.clone()).build();
        let client = client.map_err(unreachable)?;
        let endpoint =
            Rc::new(Endpoint { client, url: url.clone(), session: RefCell::default(), connection });
        let stop = Rc::new(Notify::new());
        let (stopped, ending) = (stop.clone(), endpoint.clone());
        let farewell = spawn_local(async move {
            stopped.notified().await;
            if ending.session.borrow().is_some() {
                let _ = ending
                    .request(Method::DELETE, HeaderMap::new())
                    .timeout(RECONNECT_DELAY)
                    .send()
                    .await;
            }
        });
        runtime::adopt(stop.clone(), farewell);
        Ok(Http { endpoint, listener: RefCell::default(), stop })
    }

    /// `id` is that of a request.
    pub(super) fn post(
        &self,
        message: Vec<u8>,
        headers: HeaderMap,
        id: Option<u64>,
    ) -> JoinHandle<()> {
        let endpoint = self.endpoint.clone();
        spawn_local(async move {
            let failure = endpoint.post(message, headers, id).await;
            if let (Some(connection), Some(id)) = (endpoint.connection.upgrade(), id) {
                connection.finish(id, Err(failure));
            }
        })
    }

    /// Holds a `subscriptions/listen` open. After it ends, changes could be missed, so the next
    /// call connects anew.
    pub(super) fn keep(&self, stream: JoinHandle<()>) {
        let (connection, abort) =
            (self.endpoint.connection.clone(), AbortOnDrop(stream.abort_handle()));
        self.listener.replace(Some(spawn_local(async move {
            let _ = stream.await;
            drop(abort);
            if let Some(connection) = connection.upgrade() {
                connection.retire("closed its stream of changes");
            }
        })));
    }

    /// Opens the GET stream of the older protocol, again and again.
    pub(super) fn listen(&self, headers: HeaderMap) {
        let endpoint = self.endpoint.clone();
        self.listener.replace(Some(spawn_local(async move {
            let mut resumption = Resumption::default();
            while let Ok(response) = endpoint.get(headers.clone(), &resumption).await
                && response.status().is_success()
            {
                let _ = endpoint.read_events(response, None, &mut resumption).await;
                if let Some(connection) = endpoint.connection.upgrade() {
                    connection.tools_are_stale.set(true);
                }
                tokio::time::sleep(resumption.delay.unwrap_or_default().max(RECONNECT_DELAY)).await;
            }
        })));
    }
}

struct AbortOnDrop(tokio::task::AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        if let Some(listener) = self.listener.take() {
            listener.abort();
        }
        self.stop.notify_one();
    }
}

impl Endpoint {
    fn request(&self, method: Method, mut headers: HeaderMap) -> RequestBuilder {
        headers.extend(self.session.borrow().clone().map(|id| (SESSION.parse().ok(), id)));
        let request = self.client.request(method, self.url.clone()).headers(headers);
        request.header(ACCEPT, "application/json, text/event-stream")
    }

    async fn get(&self, mut headers: HeaderMap, from: &Resumption) -> reqwest::Result<Response> {
        if let Some(id) = from.last_event.as_ref().and_then(|id| id.parse().ok()) {
            headers.insert("last-event-id", id);
        }
        self.request(Method::GET, headers).send().await
    }

    /// Returns what to tell the caller if no answer has come by the end.
    async fn post(&self, message: Vec<u8>, headers: HeaderMap, id: Option<u64>) -> Failure {
        let retire = |reason: String| {
            if let Some(connection) = self.connection.upgrade() {
                connection.retire(&reason);
            }
            reason
        };
        let had_session = self.session.borrow().is_some();
        let request =
            self.request(Method::POST, headers.clone()).header(CONTENT_TYPE, "application/json");
        let mut response = match request.body(message).send().await {
            Ok(response) => response,
            Err(error) if error.is_connect() => return Failure::Unsent(retire(unreachable(error))),
            Err(error) => return Failure::Broken(unreachable(error)),
        };
        if let Some(session) =
            response.headers().get(SESSION).filter(|_| response.status().is_success())
        {
            self.session.borrow_mut().get_or_insert_with(|| session.clone());
        }
        let status = response.status();
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if status.is_success() && kind.is_some_and(|kind| kind.starts_with("text/event-stream")) {
            return Failure::Broken(self.follow_events(response, headers, id).await);
        }
        let body = match read_body(&mut response, MAX_MESSAGE_BYTES).await {
            Ok(Some(body)) => body,
            Ok(None) => return Failure::Broken(oversized()),
            Err(error) => return Failure::Broken(unreachable(error)),
        };
        match Incoming::read(&body) {
            Incoming::Invalid { .. } if !status.is_success() || body.is_empty() => {}
            message => self.deliver(message, id),
        }
        if had_session && status == StatusCode::NOT_FOUND {
            return Failure::Unsent(retire("has ended the session".into()));
        }
        let hint = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                "; it may need a token in `headers`"
            }
            _ => "",
        };
        let problem = format!("sent HTTP {status} and no answer{hint}");
        // Some servers say 400 of a session that they have forgotten.
        let may_be_forgotten =
            had_session && status == StatusCode::BAD_REQUEST && self.is_waiting(id);
        Failure::Broken(if may_be_forgotten { retire(problem) } else { problem })
    }

    fn is_waiting(&self, id: Option<u64>) -> bool {
        self.connection
            .upgrade()
            .zip(id)
            .is_some_and(|(it, id)| it.pending.borrow().contains_key(&id))
    }

    fn deliver(&self, message: Incoming<'_>, origin: Option<u64>) {
        if let Some(connection) = self.connection.upgrade() {
            connection.receive(message, origin, || "(an event)".into());
        }
    }

    /// An older server may hang up on purpose, and expect to be asked for the rest.
    async fn follow_events(
        &self,
        mut response: Response,
        headers: HeaderMap,
        id: Option<u64>,
    ) -> String {
        let mut resumption = Resumption::default();
        loop {
            if let Err(problem) = self.read_events(response, id, &mut resumption).await {
                return problem;
            }
            let is_resumable = resumption.last_event.is_some() && self.session.borrow().is_some();
            if !is_resumable || !self.is_waiting(id) {
                break;
            }
            tokio::time::sleep(resumption.delay.unwrap_or(RECONNECT_DELAY)).await;
            match self.get(headers.clone(), &resumption).await {
                Ok(rest) if rest.status().is_success() => response = rest,
                _ => break,
            }
        }
        "closed its stream before it answered".into()
    }

    async fn read_events(
        &self,
        response: Response,
        origin: Option<u64>,
        resumption: &mut Resumption,
    ) -> Result<(), String> {
        let unread = Cell::new(0);
        let chunks = response.bytes_stream().take_while(|chunk| {
            unread.set(unread.get() + chunk.as_ref().map_or(0, |chunk| chunk.len()));
            std::future::ready(unread.get() <= MAX_MESSAGE_BYTES)
        });
        let mut events = std::pin::pin!(SseByteStream::new(chunks));
        while let Some(Ok(event)) = events.next().await {
            unread.set(0);
            resumption.last_event = event.id.or(resumption.last_event.take());
            resumption.delay = event.retry.map(Duration::from_millis).or(resumption.delay);
            let is_message = event.event.as_deref().is_none_or(|kind| kind == "message");
            if let Some(data) = event.data.filter(|data| is_message && !data.trim().is_empty()) {
                self.deliver(Incoming::read(data.as_bytes()), origin);
            }
        }
        if unread.get() > MAX_MESSAGE_BYTES { Err(oversized()) } else { Ok(()) }
    }
}

fn oversized() -> String {
    format!("sent a bad answer: it is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)
}

fn unreachable(error: reqwest::Error) -> String {
    format!("cannot be reached: {}", root_cause(error))
}
