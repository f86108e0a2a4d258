//! A host's JSON file of hooks, edited so that all which is not ours keeps its spelling.

use std::io;

use brief_db::Encoding;
use brief_state::Host;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::Target;
use crate::command::{Commands, events, is_ours};
use crate::json::{self, append_object, has_follower, is_hollow, only_value, value_of};
use crate::transaction::read_file;

pub(crate) struct HookFile<'a> {
    target: &'a Target,
    root: CstRootNode,
    encoding: Encoding,
}

/// One of our handlers.
pub(crate) struct Entry {
    pub(crate) event: String,
    pub(crate) handler: CstObject,
    /// Copilot has no groups.
    pub(crate) group: Option<CstObject>,
    list: CstArray,
}

impl<'a> HookFile<'a> {
    pub(crate) fn read(target: &'a Target) -> io::Result<HookFile<'a>> {
        HookFile::parse(target, &read_file(&target.hook_file())?.unwrap_or_default())
    }

    pub(crate) fn parse(target: &'a Target, bytes: &[u8]) -> io::Result<HookFile<'a>> {
        let path = target.hook_file();
        let (root, encoding) = json::parse(&path, bytes)?;
        if let Err((node, problem)) = check_shape(&root, target.host) {
            return Err(json::malformed_at(&path, &root, &node, &problem));
        }
        Ok(HookFile { target, root, encoding })
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.root.to_string())
    }

    fn hooks(&self) -> Option<CstObject> {
        self.root.object_value()?.object_value("hooks")
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        let objects = |list: &CstArray| list.elements().into_iter().filter_map(|it| it.as_object());
        let mut entries = Vec::new();
        for property in self.hooks().iter().flat_map(CstObject::properties) {
            let Some((event, list)) = property.decoded_name().zip(property.array_value()) else {
                continue;
            };
            for item in objects(&list) {
                let (group, handlers) = match item.array_value("hooks") {
                    Some(handlers) => (Some(item), objects(&handlers).collect()),
                    None => (None, vec![item]),
                };
                let ours = handlers.into_iter().filter(|it| is_ours(self.target, &value_of(it)));
                entries.extend(ours.map(|handler| Entry {
                    event: event.clone(),
                    handler,
                    group: group.clone(),
                    list: list.clone(),
                }));
            }
        }
        entries
    }

    /// Leaves one handler for each event. Codex trusts a hook by its place, so one that is there
    /// is mended where it stands, and a new one goes last.
    pub(crate) fn register(&self, commands: &Commands<'_>) {
        let host = self.target.host;
        let settings = self.root.object_value_or_set();
        if host == Host::Copilot && settings.get("version").is_none() {
            settings.insert(0, "version", 1.into());
        }
        let hooks = settings.object_value_or_set("hooks");
        let mut spare = self.entries();
        for event in events(host) {
            let handler = match spare.iter().position(|entry| entry.event == event) {
                Some(index) => spare.remove(index).handler,
                None if host == Host::Copilot => append_object(&hooks.array_value_or_set(event)),
                None => {
                    let group = append_object(&hooks.array_value_or_set(event));
                    append_object(&group.array_value_or_set("hooks"))
                }
            };
            let present = value_of(&handler);
            for (key, value) in commands.handler(event) {
                if present[key] != value {
                    let value = match value {
                        Value::String(text) => CstInputValue::String(text),
                        number => CstInputValue::Number(number.to_string()),
                    };
                    match handler.get(key) {
                        Some(property) => property.set_value(value),
                        None => drop(handler.append(key, value)),
                    }
                }
            }
        }
        spare.into_iter().rev().for_each(|entry| self.remove(entry));
    }

    /// Removes our handlers, and the lists that this empties unless `original` had them.
    pub(crate) fn unregister(&self, original: Option<&HookFile<'_>>) {
        let Some(hooks) = self.hooks() else { return };
        let original_hooks = original.and_then(HookFile::hooks);
        for entry in self.entries().into_iter().rev() {
            let (event, list) = (entry.event.clone(), entry.list.clone());
            self.remove(entry);
            let was_there = original_hooks.as_ref().is_some_and(|it| it.get(&event).is_some());
            if !was_there
                && is_hollow(&list.children())
                && let Some(property) = hooks.get(&event)
            {
                property.remove();
            }
        }
        if original_hooks.is_none()
            && is_hollow(&hooks.children())
            && let Some(property) = hooks.parent()
        {
            property.remove();
        }
    }

    fn remove(&self, Entry { handler, group, .. }: Entry) {
        handler.remove();
        let Some(group) = group else { return };
        // An empty group keeps the places, and so Codex's trust, of the user's groups after it.
        let holds_a_place = self.target.host == Host::Codex && has_follower(&group);
        if !holds_a_place && group.array_value("hooks").is_some_and(|it| is_hollow(&it.children()))
        {
            group.remove();
        }
    }

    /// Whether nothing is left but what `register` puts around the hooks.
    pub(crate) fn is_blank(&self) -> bool {
        let text: String = self.root.to_string().split_whitespace().collect();
        ["{}", r#"{"version":1}"#].contains(&text.as_str())
    }

    /// Why the host itself will skip the file, which it does in silence.
    pub(crate) fn objection(&self) -> Option<String> {
        let (host, text) = (self.target.host, self.root.to_string());
        let mut keys =
            self.root.object_value()?.properties().into_iter().filter_map(|it| it.decoded_name());
        let reason = if let Err(error) = serde_json::from_str::<IgnoredAny>(&text) {
            format!("it has a comment or a trailing comma on line {}", error.line())
        } else if host != Host::Claude && self.encoding != Encoding::default() {
            "it starts with a byte-order mark".into()
        } else if host == Host::Codex {
            format!("it has the key `{}`", keys.find(|key| key != "hooks" && key != "description")?)
        } else {
            return None;
        };
        let path = self.target.hook_file();
        Some(format!("{} skips all of `{}`, since {reason}", host.name(), path.display()))
    }
}

impl Entry {
    /// The index of its group, and its own in that group.
    pub(crate) fn place(&self) -> Option<(usize, usize)> {
        let index = |object: &CstObject| CstNode::from(object.clone()).element_index();
        index(self.group.as_ref()?).zip(index(&self.handler))
    }

    /// Whether a hook of the user's follows it in its own group.
    pub(crate) fn has_follower(&self) -> bool {
        self.group.is_some() && has_follower(&self.handler)
    }
}

/// Only what we write into is judged.
fn check_shape(root: &CstRootNode, host: Host) -> Result<(), (CstNode, String)> {
    let Some(value) = root.value() else { return Ok(()) };
    let settings = value.as_object().ok_or((value, "expected an object".into()))?;
    let Some(hooks) = only_value(&settings, "hooks")? else { return Ok(()) };
    let hooks = hooks.as_object().ok_or((hooks, "`hooks` must be an object".into()))?;
    for event in events(host) {
        if let Some(list) = only_value(&hooks, event)?.filter(|it| it.as_array().is_none()) {
            return Err((list, format!("`{event}` must be a list")));
        }
    }
    Ok(())
}
