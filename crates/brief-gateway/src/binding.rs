//! A function of an interface, tied to the tool that a server has for it.

use brief_analysis::clip;
use brief_analysis::runtime::{ServerSchema, names};
use brief_analysis::semantic::{Body, Function, Scope, Shape, Type};
use brief_db::LockEntry;
use brief_mcp::{Tool, field, parsed};
use brief_policy::{Fields, Value};
use serde::Deserialize;
use smol_str::SmolStr;

use crate::schema::Schema;
use crate::secrets::{Secrets, map_text};

pub(crate) struct Binding {
    pub(crate) tool: Tool,
    schema: Schema,
    /// Each parameter, and the server's name for it.
    wire_names: Vec<(SmolStr, String)>,
}

impl Binding {
    pub(crate) fn new(tool: Tool, function: &Function) -> Binding {
        let schema = Schema::new(field(&tool.definition, "inputSchema").unwrap_or(true.into()));
        let wires = schema.top().names();
        let index = names::index(&wires);
        let wire_name = |name: &SmolStr| {
            index.get(name.as_str()).map_or(name.as_str(), |&at| wires[at]).to_owned()
        };
        let wire_names =
            function.parameters.keys().map(|name| (name.clone(), wire_name(name))).collect();
        Binding { tool, schema, wire_names }
    }

    pub(crate) fn wire_name<'a>(&'a self, parameter: &'a str) -> &'a str {
        self.wire_names
            .iter()
            .find(|(name, _)| name == parameter)
            .map_or(parameter, |(_, wire)| wire)
    }

    /// Gives an agent's arguments the interface's names. Only the server's own names will do.
    pub(crate) fn read_names<'a>(&self, mut given: Fields<'a>) -> Result<Fields<'a>, String> {
        for (name, wire) in self.wire_names.iter().filter(|(name, wire)| name != wire) {
            if given.iter().any(|(key, _)| key == name.as_str()) {
                return Err(format!("`{name}` is called `{}` here", clip(wire)));
            }
            given
                .iter_mut()
                .filter(|(key, _)| key == wire)
                .for_each(|(key, _)| *key = name.to_string().into());
        }
        Ok(given)
    }

    /// A step's arguments as they are sent: with the server's names, and null only where it asks for
    /// that or allows it.
    pub(crate) fn spell<'a>(&'a self, given: &'a Fields<'_>) -> Value<'a> {
        let top = self.schema.top();
        let named =
            given.iter().map(|(name, value)| (self.wire_name(name).into(), value.borrowed()));
        let is_wanted = |(wire, value): &(std::borrow::Cow<'_, str>, Value<'_>)| {
            *value != Value::Null
                || top.property(wire).names_null()
                || top.required().any(|it| it == wire)
        };
        let mut arguments = Value::Record(named.filter(is_wanted).collect());
        top.add_required_nulls(&mut arguments);
        arguments
    }

    /// How the interface and the server disagree, if they do.
    pub(crate) fn mismatch(&self, scope: &Scope, function: &Function) -> Option<String> {
        if let Err(problem) = self.schema.validator() {
            return Some(problem);
        }
        let top = self.schema.top();
        if let Some(wire) =
            top.required().find(|wire| !self.wire_names.iter().any(|it| it.1 == *wire))
        {
            return Some(format!(
                "the server requires `{}`, which the interface lacks",
                clip(wire)
            ));
        }
        let (known, family) = (top.names(), |kind: &str| kind.replace("integer", "number"));
        function.parameters.iter().find_map(|(name, ty)| {
            if !known.contains(&self.wire_name(name)) && !top.is_open() {
                return Some(format!("the server has no parameter `{name}`"));
            }
            let (theirs, ours) =
                (top.property(self.wire_name(name)).kind()?, json_type(scope, ty)?);
            (family(theirs) != family(ours)).then(|| {
                format!("`{name}` is `{ty}`, but the server takes a JSON {}", clip(theirs))
            })
        })
    }
}

/// A binding, and the arguments of one call as its server would get them.
pub(crate) struct Proposal<'a> {
    pub(crate) binding: &'a Binding,
    pub(crate) arguments: &'a Value<'a>,
}

impl ServerSchema for Proposal<'_> {
    fn admit(&self) -> Result<(), String> {
        match self.arguments.is_known() {
            true => self.binding.schema.admit(&parsed(self.arguments)),
            // A mock's value may be unknown, and no schema can judge that.
            false => self.binding.schema.validator().map(drop),
        }
    }

    fn default_at(&self, parameter: &str, fields: &[SmolStr]) -> Option<Value<'static>> {
        let start = self.binding.schema.top().property(self.binding.wire_name(parameter));
        let place = fields.iter().fold(start, |place, name| place.element().property(name));
        match place.keyword("default") {
            Some(default) => Value::deserialize(default).ok().map(Value::into_owned),
            // Its elements' defaults play no part.
            None => (place.kind() == Some("array")).then(|| Value::List(Vec::new())),
        }
    }
}

/// `None` where any may do.
pub(crate) fn json_type(scope: &Scope, ty: &Type) -> Option<&'static str> {
    Some(match scope.present_shape(ty) {
        Shape::Builtin(Type::String) => "string",
        Shape::Builtin(Type::Int) => "integer",
        Shape::Builtin(Type::Float) => "number",
        Shape::Builtin(Type::Bool) => "boolean",
        Shape::Builtin(Type::List(_)) => "array",
        Shape::Builtin(Type::Map(_)) | Shape::Defined(_, Body::Struct(_)) => "object",
        _ => return None,
    })
}

/// A tool's definition as a lock holds it.
pub(crate) fn seal(tool: &Tool, secrets: &Secrets) -> String {
    LockEntry::lay_out(&map_text(parsed(&tool.definition), &|text| secrets.portable(text)))
}

/// Whether the server defines the tool as it was sealed. What was a variable's value or a folder on
/// the machine that sealed it need not be one here.
pub(crate) fn is_as_sealed(tool: &Tool, sealed: &str, secrets: &Secrets) -> bool {
    let is_same = |old: Tool| parsed(&old.definition) == parsed(&tool.definition);
    seal(tool, secrets) == sealed || unseal(sealed, secrets).is_some_and(is_same)
}

pub(crate) fn unseal(sealed: &str, secrets: &Secrets) -> Option<Tool> {
    Tool::parse(
        &map_text(serde_json::from_str(sealed).ok()?, &|text| secrets.restore(text)).to_string(),
    )
}

/// Nothing in it can move a terminal's cursor.
pub fn diff(old: &str, new: &str) -> String {
    brief_fmt::diff(old, new).replace(|char: char| char.is_control() && char != '\n', " ")
}
