//! `tools/call`, for a client of either era.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use brief_analysis::runtime::Refused;
use brief_analysis::{clip, closest};
use brief_mcp::{Object, Question, Raw, error_object, field, notification, object, parsed, raw};
use brief_policy::Value;
use rmcp::model::ErrorCode;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use tokio::sync::{Notify, oneshot};
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::{Gateway, Request, complete};
use crate::relay::{self, Caller, InputRequired, Outcome, Round};

/// How long a person has to answer a server's question.
const PATIENCE: Duration = Duration::from_secs(600);

/// Calls that have answered `input_required`, and wait for the client to come back. A request that
/// continues one is the same call, so it spends no second `@once`.
#[derive(Default)]
pub(super) struct Parked(RefCell<Vec<ParkedCall>>);

struct ParkedCall {
    key: Json,
    cancelled: Rc<Notify>,
    resume: oneshot::Sender<Request>,
}

/// What a continuation must repeat.
fn key_of(params: &Object, state: Option<&Raw>) -> Json {
    let arguments = params.get("arguments").map_or(json!({}), parsed);
    json!([params.get("name").map(parsed), arguments, state.map(parsed)])
}

/// A call, and the client's request that it will answer.
struct Call<'a> {
    gateway: &'a Rc<Gateway>,
    /// Of the first request.
    params: &'a Object,
    is_modern: bool,
    cancelled: Rc<Notify>,
    current: RefCell<Current>,
}

struct Current {
    id: Raw,
    meta: Object,
}

impl Gateway {
    pub(super) fn call(self: &Rc<Self>, request: Request) {
        self.start_servers(&request);
        if let Some(parked) = self.continued_by(&request.params) {
            self.client.open(&request.id, parked.cancelled);
            return drop(parked.resume.send(request));
        }
        let cancelled = Rc::new(Notify::new());
        self.client.open(&request.id, cancelled.clone());
        spawn_local(self.clone().see_through(request, cancelled));
    }

    fn continued_by(&self, params: &Object) -> Option<ParkedCall> {
        params.get("requestState").or(params.get("inputResponses"))?;
        let (key, mut parked) =
            (key_of(params, params.get("requestState")), self.parked.0.borrow_mut());
        let at = parked.iter().position(|call| call.key == key && !call.resume.is_closed())?;
        Some(parked.remove(at))
    }

    async fn see_through(self: Rc<Self>, mut request: Request, cancelled: Rc<Notify>) {
        let first = self.round_of(&mut request);
        let Request { id, params, is_modern, .. } = request;
        let nothing = raw(&Object::new());
        let text = params.get("arguments").unwrap_or(&nothing);
        let arguments = serde_json::from_str::<Value<'_>>(text.get());
        let name = &field::<String>(&params, "name").unwrap_or_default();
        let Some((skill, function)) = self.function_called(name) else {
            let given = arguments.unwrap_or(Value::Unknown);
            self.put_on_record("", name, &given, "unknown", "there is no such tool");
            return self.client.close(&id, Err(&self.unknown_tool(name)));
        };
        let current = RefCell::new(Current { id, meta: first.meta.clone() });
        let call = Call { gateway: &self, params: &params, is_modern, cancelled, current };
        let outcome = match &arguments {
            Ok(arguments) => {
                let entry = self.enforcer.attempt(skill, function, arguments);
                let request = relay::Request { skill, function, arguments, text: Some(text) };
                tokio::select! {
                    biased;
                    () = call.cancelled.notified() => return,
                    outcome = self.enforcer.relay(entry, &request, first, &call) => outcome,
                }
            }
            Err(error) => {
                let reason = format!("the arguments cannot be read: {error}");
                Outcome::Refused(self.put_on_record(
                    skill,
                    function,
                    &Value::Unknown,
                    "arguments",
                    &reason,
                ))
            }
        };
        let complaint = |text: String| {
            object(&json!({ "content": [{ "type": "text", "text": text }], "isError": true }))
        };
        let reply = match outcome {
            Outcome::Result(result) if is_modern => Ok(result),
            Outcome::Result(result) => Ok(for_older_client(result)),
            Outcome::Error(error) => Err(error),
            Outcome::Refused(why) => {
                Ok(complaint(format!("[E422] The contract refuses `{skill}.{function}`: {why}.")))
            }
            Outcome::Failed(why) => Ok(complaint(format!("`{skill}.{function}` failed: {why}."))),
        };
        let reply = reply.map(|result| complete(result, is_modern));
        self.client.close(&call.current.borrow().id, reply.as_ref());
    }

    /// The JSON-RPC error, with the tool that may have been meant.
    fn unknown_tool(&self, name: &str) -> Object {
        let own = name.rsplit(['.', ':']).next().and_then(|it| it.rsplit("__").next());
        let own = own.unwrap_or(name);
        let same = self.tools.iter().find(|(_, (_, function))| function == own);
        let meant = (same.map(|(tool, _)| tool.as_str()))
            .or_else(|| closest(own, self.tools.keys().map(String::as_str)));
        let hint = meant.map(|meant| format!(" Did you mean `{meant}`?")).unwrap_or_default();
        error_object(ErrorCode::INVALID_PARAMS, format!("Unknown tool: `{}`.{hint}", clip(name)))
    }

    /// An exposed function has one name. A hidden one is known by any, only to say why it is hidden.
    fn function_called(&self, name: &str) -> Option<(&str, &str)> {
        if let Some((skill, function)) = self.tools.get(name) {
            return Some((skill, function));
        }
        let gate = &self.enforcer.gate;
        let mut named = gate.functions().filter(|(skill, function, _)| {
            let qualifier = name.strip_suffix(function.as_str());
            qualifier.is_some_and(|it| {
                it.is_empty() || matches!(it.strip_prefix(skill.as_str()), Some("." | "__"))
            })
        });
        let (skill, function, _) =
            named.find(|(skill, function, _)| gate.exposes(skill, function).is_err())?;
        Some((skill, function))
    }

    /// A call without an id could never be answered, so it is not made.
    pub(super) fn refuse_unaddressed(&self, params: &Object) {
        let name = &field::<String>(params, "name").unwrap_or_default();
        let (skill, function) = self.function_called(name).unwrap_or(("", name));
        self.put_on_record(skill, function, &Value::Unknown, "protocol", "the request has no id");
    }

    /// Records a refusal that comes before any decision.
    fn put_on_record(
        &self,
        skill: &str,
        function: &str,
        given: &Value<'_>,
        rule: &'static str,
        reason: &str,
    ) -> Refused {
        let refused = self.enforcer.gate.refuse(rule, None, reason);
        self.enforcer
            .attempt(skill, function, given)
            .refused(&refused, &self.enforcer.servers.secrets);
        refused
    }
}

/// It would reject `structuredContent` that is no object.
fn for_older_client(mut result: Object) -> Object {
    if result.get("structuredContent").is_some_and(|it| !it.get().starts_with('{'))
        && let Some(value) = result.shift_remove("structuredContent")
        && field::<Vec<&RawValue>>(&result, "content").is_none_or(|content| content.is_empty())
    {
        result.insert("content".into(), raw(&json!([{ "type": "text", "text": value.get() }])));
    }
    result
}

impl Caller for Call<'_> {
    fn progress(&self, mut params: Object) {
        // A continuation has a token of its own, or none.
        if let Some(token) = self.current.borrow().meta.get("progressToken") {
            params.insert("progressToken".into(), token.clone());
            self.gateway.client.send(notification("notifications/progress", &params));
        }
    }

    fn take_over(&self, mut question: Question) -> Option<Question> {
        if self.is_modern {
            return Some(question);
        }
        let gateway = self.gateway.clone();
        spawn_local(async move {
            if let Ok(Some(answer)) =
                timeout(PATIENCE, gateway.client.ask(&object(&question.request))).await
            {
                question.answer(Ok(&answer));
            }
        });
        None
    }

    async fn ask(&self, result: Object, wanted: InputRequired) -> Option<Round> {
        let answers = async {
            if self.is_modern {
                self.park(result, wanted).await
            } else {
                self.put_questions(wanted).await
            }
        };
        timeout(PATIENCE, answers).await.ok().flatten()
    }
}

impl Call<'_> {
    async fn park(&self, result: Object, wanted: InputRequired) -> Option<Round> {
        let (resume, resumed) = oneshot::channel();
        let key = key_of(self.params, wanted.request_state.as_ref());
        self.gateway.parked.0.borrow_mut().retain(|call| !call.resume.is_closed());
        self.gateway.parked.0.borrow_mut().push(ParkedCall {
            key,
            cancelled: self.cancelled.clone(),
            resume,
        });
        // The client may use this id again, so it must not be answered twice.
        let answered = std::mem::take(&mut self.current.borrow_mut().id);
        self.gateway.client.close(&answered, Ok(&result));
        let mut request = resumed.await.ok()?;
        let round = self.gateway.round_of(&mut request);
        self.current.replace(Current { id: request.id, meta: round.meta.clone() });
        Some(round)
    }

    async fn put_questions(&self, wanted: InputRequired) -> Option<Round> {
        let (client, mut answers) = (&self.gateway.client, Object::new());
        for (key, request) in wanted.input_requests {
            answers.insert(key, raw(&client.ask(&object(&request)).await?));
        }
        Some(Round {
            meta: self.current.borrow().meta.clone(),
            capabilities: None,
            input_responses: (!answers.is_empty()).then(|| raw(&answers)),
            request_state: wanted.request_state,
        })
    }
}
