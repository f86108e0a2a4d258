//! Listing and calling tools.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Connection, Exchange, Link, headers};
use crate::{MAX_MESSAGE_BYTES, Object, field, meta, raw, size};

const MAX_PAGES: usize = 10_000;

/// A tool as its server defines it.
#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub definition: Object,
}

impl Tool {
    /// `None` if it has no name, or if some part of it could not be read later.
    pub fn parse(text: &str) -> Option<Tool> {
        serde_json::from_str::<serde_json::Value>(text).ok()?;
        let definition: Object = serde_json::from_str(text).ok()?;
        Some(Tool { name: field(&definition, "name")?, definition })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall<'a> {
    #[serde(rename = "name", serialize_with = "name_of")]
    pub tool: &'a Tool,
    pub arguments: &'a RawValue,
    #[serde(rename = "_meta", skip_serializing_if = "Object::is_empty")]
    pub meta: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_responses: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_state: Option<&'a RawValue>,
    /// What the client can do for this call, where that is not what it said at first.
    #[serde(skip)]
    pub capabilities: Option<&'a RawValue>,
}

fn name_of<S: serde::Serializer>(tool: &Tool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&tool.name)
}

impl<'a> ToolCall<'a> {
    pub fn new(tool: &'a Tool, arguments: &'a RawValue) -> ToolCall<'a> {
        ToolCall {
            tool,
            arguments,
            meta: Object::new(),
            input_responses: None,
            request_state: None,
            capabilities: None,
        }
    }
}

impl Connection {
    /// The error completes "the server …".
    pub(crate) async fn list_tools(self: &Rc<Self>) -> Result<Vec<Tool>, String> {
        let (mut tools, mut cursors) = (IndexMap::new(), FxHashSet::default());
        let (mut params, mut bytes) = (Object::new(), 0);
        loop {
            let page =
                self.request("tools/list", params).reply().await.map_err(|it| it.to_string())?;
            bytes += size(&page);
            for text in field::<Vec<&RawValue>>(&page, "tools").ok_or("sent no list of tools")? {
                match Tool::parse(text.get()) {
                    Some(tool) => drop(tools.entry(tool.name.clone()).or_insert(tool)),
                    None => self.observer.log("skipped a tool that has no name or cannot be read"),
                }
            }
            let Some(cursor) = field::<String>(&page, "nextCursor") else {
                return Ok(tools.into_values().collect());
            };
            params = Object::from([("cursor".into(), raw(&cursor))]);
            if !cursors.insert(cursor) {
                return Err("lists its tools in a loop: a cursor came back".into());
            }
            if cursors.len() >= MAX_PAGES || bytes > MAX_MESSAGE_BYTES {
                return Err("lists its tools without end".into());
            }
        }
    }

    pub(crate) fn call(self: &Rc<Self>, mut call: ToolCall<'_>) -> Exchange {
        // These are about one hop.
        let is_ours = |key: &str| {
            [meta::VERSION, meta::CLIENT, meta::CAPABILITIES, meta::LOG_LEVEL].contains(&key)
        };
        call.meta.retain(|key, _| !is_ours(key));
        self.stamp(&mut call.meta, call.capabilities.unwrap_or(&self.capabilities));
        let headers = match self.link.get() {
            Some(Link::Http(_)) if self.is_modern() => headers::of_call(&call),
            _ => Default::default(),
        };
        self.open("tools/call", &call, headers, field(&call.meta, "progressToken"))
    }
}
