//! The client's end: its open requests, its subscriptions, and the questions that are put to it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use brief_mcp::{Object, Outbox, Raw, field, meta, notification, object, request, response};
use rustc_hash::FxHashMap;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::sync::{Notify, oneshot};

use crate::relay::QUESTIONS;

/// With this many requests open, no more are read until one is answered.
const MAX_OPEN_REQUESTS: usize = 1024;

pub(super) struct Client {
    outbox: RefCell<Option<Outbox>>,
    /// How to cancel each open request, by the text of its id.
    open: RefCell<FxHashMap<String, Rc<Notify>>>,
    one_closed: Notify,
    /// From `initialize`. `None` for a client of the newer era.
    capabilities: RefCell<Option<Object>>,
    /// The requests that listen for list changes.
    subscriptions: RefCell<Vec<Raw>>,
    questions: RefCell<FxHashMap<u64, oneshot::Sender<Option<Object>>>>,
    next_question: Cell<u64>,
}

impl Client {
    pub(super) fn new(outbox: Outbox) -> Client {
        let (open, one_closed, capabilities, subscriptions, questions, next_question) =
            Default::default();
        let outbox = RefCell::new(Some(outbox));
        Client { outbox, open, one_closed, capabilities, subscriptions, questions, next_question }
    }

    pub(super) fn send(&self, message: Vec<u8>) {
        if let Some(outbox) = &*self.outbox.borrow() {
            outbox.send(message);
        }
    }

    pub(super) fn send_response(&self, id: &RawValue, outcome: Result<&Object, &Object>) {
        self.send(response(id, outcome));
    }

    pub(super) fn initialized(&self, capabilities: Object) {
        self.capabilities.replace(Some(capabilities));
    }

    pub(super) fn capabilities(&self) -> Object {
        self.capabilities.borrow().clone().unwrap_or_default()
    }

    /// Notes a request that will be answered later. `cancelled` is notified if the client gives up.
    pub(super) fn open(&self, id: &RawValue, cancelled: Rc<Notify>) {
        self.open.borrow_mut().insert(id.get().into(), cancelled);
    }

    pub(super) fn is_waiting(&self, id: &RawValue) -> bool {
        self.open.borrow().contains_key(id.get())
    }

    /// Answers an open request, unless it was cancelled.
    pub(super) fn close(&self, id: &RawValue, outcome: Result<&Object, &Object>) {
        if self.open.borrow_mut().remove(id.get()).is_some() {
            self.send_response(id, outcome);
            self.one_closed.notify_one();
        }
    }

    pub(super) fn cancel(&self, id: &RawValue) {
        self.subscriptions.borrow_mut().retain(|listener| listener.get() != id.get());
        if let Some(cancelled) = self.open.borrow_mut().remove(id.get()) {
            cancelled.notify_one();
        }
    }

    async fn wait_for_fewer_open_than(&self, limit: usize) {
        while self.open.borrow().len() >= limit {
            self.one_closed.notified().await;
        }
    }

    pub(super) async fn wait_for_room(&self) {
        self.wait_for_fewer_open_than(MAX_OPEN_REQUESTS).await;
    }

    pub(super) async fn wait_until_idle(&self) {
        self.wait_for_fewer_open_than(1).await;
    }

    /// Cancels what is still open, and lets the writer finish.
    pub(super) fn hang_up(&self) {
        self.open.take().values().for_each(|cancelled| cancelled.notify_one());
        for id in self.subscriptions.take() {
            let result = json!({ "resultType": "complete", "_meta": { meta::SUBSCRIPTION: id } });
            self.send_response(&id, Ok(&object(&result)));
        }
        self.outbox.take();
    }

    pub(super) fn subscribe(&self, id: Raw, filter: Option<Object>) {
        let wants_tools =
            filter.and_then(|filter| field(&filter, "toolsListChanged")) == Some(true);
        let granted = if wants_tools { json!({ "toolsListChanged": true }) } else { json!({}) };
        let params = json!({ "_meta": { meta::SUBSCRIPTION: id }, "notifications": granted });
        self.send(notification("notifications/subscriptions/acknowledged", &params));
        self.subscriptions.borrow_mut().extend(wants_tools.then_some(id));
    }

    pub(super) fn announce_change(&self) {
        let subscriptions = self.subscriptions.borrow();
        let asked_for =
            subscriptions.iter().map(|id| json!({ "_meta": { meta::SUBSCRIPTION: id } }));
        for params in asked_for.chain(self.capabilities.borrow().as_ref().map(|_| json!({}))) {
            self.send(notification("notifications/tools/list_changed", &params));
        }
    }

    /// Sends a request of the older era, given its `method` and `params`. `None` if the client cannot
    /// answer it.
    pub(super) async fn ask(&self, wanted: &Object) -> Option<Object> {
        let (method, params): (String, _) = (field(wanted, "method")?, wanted.get("params")?);
        let (_, capability) = QUESTIONS.iter().find(|(known, _)| *known == method)?;
        self.capabilities().get(*capability)?;
        let question = OpenQuestion {
            client: self,
            id: self.next_question.replace(self.next_question.get() + 1) + 1,
        };
        let (sender, answer) = oneshot::channel();
        self.questions.borrow_mut().insert(question.id, sender);
        self.send(request(question.id, &method, params));
        answer.await.ok().flatten()
    }

    pub(super) fn answered(&self, id: &RawValue, outcome: Result<Object, Object>) {
        if let Some(asker) =
            id.get().parse().ok().and_then(|id| self.questions.borrow_mut().remove(&id))
        {
            let _ = asker.send(outcome.ok());
        }
    }
}

/// Takes a question back if its call is given up, so that no dialog stays open for nothing.
struct OpenQuestion<'a> {
    client: &'a Client,
    id: u64,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if self.client.questions.borrow_mut().remove(&self.id).is_some() {
            self.client
                .send(notification("notifications/cancelled", &json!({ "requestId": self.id })));
        }
    }
}
