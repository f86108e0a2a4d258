//! The gateway as an MCP server on standard input and output.

mod calls;
mod client;
mod instructions;
mod listing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use brief_db::{Db, File};
use brief_mcp::{
    Incoming, LineReader, MAX_MESSAGE_BYTES, Object, Outbox, Raw, error_object, field, identity,
    meta, object, parsed, raw,
};
use futures_util::future::join_all;
use rmcp::model::{
    DiscoverResult, ErrorCode, ErrorData, InitializeResult, ProtocolVersion, ServerCapabilities,
};
use serde_json::json;
use serde_json::value::RawValue;
use tokio::task::spawn_local;
use tokio::time::timeout;

use self::client::Client;
use crate::Enforcer;
use crate::catalog::{ToolNames, tool_names};
use crate::relay::{QUESTIONS, Round};

/// How long calls that are under way may still take once the client has closed its end.
const FAREWELL: Duration = Duration::from_secs(5);

struct Gateway {
    enforcer: Enforcer,
    client: Client,
    tools: ToolNames,
    instructions: String,
    has_started: Cell<bool>,
    listing: RefCell<listing::State>,
    parked: calls::Parked,
}

struct Request {
    id: Raw,
    params: Object,
    meta: Object,
    /// Whether it names 2026-07-28 itself, in place of a handshake.
    is_modern: bool,
}

/// Serves until the client closes its end.
pub async fn serve(db: &dyn Db, file: File, enforcer: Enforcer) {
    let tools = tool_names(&enforcer.gate);
    let (input, output) = brief_mcp::standard_streams();
    let (outbox, mut writer) = Outbox::open(output);
    let gateway = Rc::new(Gateway {
        instructions: instructions::write(db, file, &enforcer.gate, &tools),
        enforcer,
        client: Client::new(outbox),
        tools,
        has_started: Cell::new(false),
        listing: RefCell::default(),
        parked: calls::Parked::default(),
    });
    spawn_local(gateway.clone().follow_changes());
    let converse = async {
        let mut lines = LineReader::new(input, MAX_MESSAGE_BYTES);
        while lines.advance().await {
            gateway.receive(lines.message());
            gateway.client.wait_for_room().await;
        }
        // Input from a script ends long before a slow server has started.
        tokio::select! { () = gateway.client.wait_until_idle() => {} () = gateway.wait_for_servers() => {} }
        let _ = timeout(FAREWELL, gateway.client.wait_until_idle()).await;
    };
    tokio::select! {
        () = converse => {}
        _ = &mut writer => return,
    }
    gateway.client.hang_up();
    let _ = timeout(FAREWELL, writer).await;
}

impl Gateway {
    fn receive(self: &Rc<Self>, message: Incoming<'_>) {
        match message {
            Incoming::Request { id, method, params } => match self.admit(id, params) {
                Ok(request) => self.answer(&method, request),
                Err(error) => self.client.send_response(id, Err(&error)),
            },
            Incoming::Notification { method, params } => {
                match (&*method, params.get("requestId")) {
                    ("notifications/cancelled", Some(id)) => self.client.cancel(id),
                    ("tools/call", _) => self.refuse_unaddressed(&params),
                    _ => {}
                }
            }
            Incoming::Response { id, outcome } => self.client.answered(id, outcome),
            Incoming::Invalid { id, code, problem } => {
                let error = error_object(code, format!("The message cannot be used: {problem}."));
                self.client.send_response(id.as_deref().unwrap_or(RawValue::NULL), Err(&error));
            }
        }
    }

    /// The error is a JSON-RPC error object.
    fn admit(&self, id: &RawValue, mut params: Object) -> Result<Request, Object> {
        if self.client.is_waiting(id) {
            return Err(error_object(
                ErrorCode::INVALID_REQUEST,
                "A request with this id is still under way.",
            ));
        }
        params.retain(|_, value| value.get() != "null");
        let keys: Object = field(&params, "_meta").unwrap_or_default();
        let version: Option<String> = field(&keys, meta::VERSION);
        let is_modern = version.as_deref() == Some(ProtocolVersion::NO_INITIALIZE.as_str());
        if version.as_deref().is_some_and(|version| known_version(version).is_none()) {
            let data = json!({ "supported": newest_first(), "requested": version });
            let code = ErrorCode::UNSUPPORTED_PROTOCOL_VERSION;
            return Err(object(&ErrorData::new(code, "Unsupported protocol version", Some(data))));
        }
        Ok(Request { id: id.to_owned(), params, meta: keys, is_modern })
    }

    fn answer(self: &Rc<Self>, method: &str, request: Request) {
        let mut capabilities = ServerCapabilities::default();
        capabilities.tools.get_or_insert_default().list_changed = Some(true);
        let result = match method {
            "tools/call" => return self.call(request),
            "tools/list" => return self.list(request),
            "subscriptions/listen" => {
                return self.client.subscribe(request.id, field(&request.params, "notifications"));
            }
            "ping" => complete(Object::new(), request.is_modern),
            "server/discover" => {
                let mut result = json!(DiscoverResult::new(newest_first(), capabilities));
                result["instructions"] = json!(self.instructions);
                result["_meta"] = json!({ meta::SERVER: identity() });
                object(&result)
            }
            "initialize" => {
                let wanted = field(&request.params, "protocolVersion").and_then(known_version);
                let version = wanted.filter(|it| *it != ProtocolVersion::NO_INITIALIZE);
                let mut result =
                    InitializeResult::new(capabilities).with_instructions(&self.instructions);
                (result.protocol_version, result.server_info) =
                    (version.unwrap_or(ProtocolVersion::V_2025_11_25), identity());
                self.client.initialized(relayable(field(&request.params, "capabilities")));
                self.start_servers(&request);
                object(&result)
            }
            _ => {
                let error =
                    error_object(ErrorCode::METHOD_NOT_FOUND, "This server offers tools only.");
                return self.client.send_response(&request.id, Err(&error));
            }
        };
        self.client.send_response(&request.id, Ok(&result));
    }

    /// They wait for the client's first real request, since they are told what it can do.
    fn start_servers(self: &Rc<Self>, request: &Request) {
        if !self.has_started.replace(true) {
            self.enforcer.servers.capabilities.replace(raw(&self.capabilities_for(request)));
            let gateway = self.clone();
            spawn_local(async move { gateway.wait_for_servers().await });
        }
    }

    async fn wait_for_servers(&self) {
        join_all(self.enforcer.skills().iter().map(|skill| self.refresh(skill))).await;
    }

    fn capabilities_for(&self, request: &Request) -> Object {
        match request.is_modern {
            true => relayable(field(&request.meta, meta::CAPABILITIES)),
            false => self.client.capabilities(),
        }
    }

    fn round_of(&self, request: &mut Request) -> Round {
        Round {
            capabilities: request.is_modern.then(|| raw(&self.capabilities_for(request))),
            meta: std::mem::take(&mut request.meta),
            input_responses: request.params.swap_remove("inputResponses"),
            request_state: request.params.swap_remove("requestState"),
        }
    }
}

/// In the newer era, each result says what kind it is.
fn complete(mut result: Object, is_modern: bool) -> Object {
    if is_modern {
        result.entry("resultType".into()).or_insert_with(|| raw("complete"));
    }
    result
}

fn known_version(text: &str) -> Option<ProtocolVersion> {
    ProtocolVersion::KNOWN_VERSIONS.iter().find(|version| version.as_str() == text).cloned()
}

fn newest_first() -> Vec<ProtocolVersion> {
    let mut versions = ProtocolVersion::KNOWN_VERSIONS.to_vec();
    versions.sort_by(|a, b| b.as_str().cmp(a.as_str()));
    versions
}

/// Those of a client's capabilities that servers may use through the gateway.
fn relayable(capabilities: Option<Object>) -> Object {
    let mut all = capabilities.unwrap_or_default();
    all.retain(|name, value| QUESTIONS.iter().any(|it| it.1 == name) && parsed(value).is_object());
    all
}
