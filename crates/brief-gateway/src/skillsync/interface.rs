//! JSON Schema to the types of an interface. What a type cannot say stays with the server's schema,
//! which judges each call as well.

use std::fmt::Write;

use brief_analysis::runtime::names;
use brief_analysis::semantic::{BUILTIN_TYPES, source_of};
use brief_mcp::{Object, Tool, field, parsed};
use brief_policy::{Expression, Value};
use brief_syntax::{comment, is_name, pascal_case, quote};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use crate::schema::{is_composite, unescape};

const MAX_DEPTH: usize = 24;

/// Schema generators write this for an integer that has no bound.
const NO_BOUND: f64 = 9_007_199_254_740_991.0;

struct Writer<'a> {
    portable: &'a dyn Fn(&str) -> String,
    structs: String,
    taken: FxHashSet<String>,
    /// The first struct with each list of fields.
    shapes: FxHashMap<String, String>,
    /// The schema that a `$ref` starts from.
    root: Object,
    /// The struct that each `$ref` of that schema has become.
    references: FxHashMap<String, String>,
}

/// A type, as an interface writes it.
#[derive(Default)]
struct Written {
    annotations: String,
    name: String,
    is_optional: bool,
}

impl Written {
    fn plain(name: impl Into<String>) -> Written {
        Written { name: name.into(), ..Written::default() }
    }
}

impl std::fmt::Display for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.annotations, self.name, if self.is_optional { "?" } else { "" })
    }
}

/// `portable` takes secrets and this machine's paths out of a text.
pub(super) fn write(skill: &str, tools: &[Tool], portable: &dyn Fn(&str) -> String) -> String {
    let taken = BUILTIN_TYPES.iter().map(|name| name.to_string()).collect();
    let mut writer = Writer {
        portable,
        structs: String::new(),
        taken,
        shapes: FxHashMap::default(),
        root: Object::new(),
        references: FxHashMap::default(),
    };
    let mut text = format!(
        "// Written by `brief skillsync` from the server's own list of tools.\ninterface {skill} {{\n"
    );
    let wires: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
    for (tool, name) in tools.iter().zip(names::spell(&wires)) {
        let function = writer.function(tool, &name);
        let _ = writeln!(text, "{}{function}", std::mem::take(&mut writer.structs));
    }
    text + "}\n"
}

impl Writer<'_> {
    fn function(&mut self, tool: &Tool, name: &str) -> String {
        let input = self.start_schema(tool, "inputSchema");
        let members = self.members(&input, 0);
        let output = self.start_schema(tool, "outputSchema");
        // Many tools wrap their one value alike, and then share a struct.
        let fields: Object = field(&output, "properties").unwrap_or_default();
        let stem = fields.keys().next().filter(|_| fields.len() == 1).map_or(name, String::as_str);
        let result = self.type_of(&output, &format!("{}Result", pascal_case(stem, "Type")), 0);
        let description =
            ["description", "title"].iter().find_map(|key| field::<String>(&tool.definition, key));
        let mut text = self.comment("///", &description.unwrap_or_default());
        let parameters = match members.iter().any(|member| member.contains('\n')) {
            true => format!("\n{}\n", members.join(",\n")),
            false => members.join(", "),
        };
        let _ = writeln!(text, "fn {name}({parameters}) -> Result<{result}>");
        text
    }

    fn start_schema(&mut self, tool: &Tool, key: &str) -> Object {
        self.references.clear();
        self.root = field(&tool.definition, key).unwrap_or_default();
        self.root.clone()
    }

    fn comment(&self, marker: &str, text: &str) -> String {
        comment(marker, &(self.portable)(text.trim()))
    }

    /// `name: Type` for each property, the required ones first so that they can be given by place.
    fn members(&mut self, schema: &Object, depth: usize) -> Vec<String> {
        let schema = &self.merged(schema, depth);
        let mut properties: Object = field(schema, "properties").unwrap_or_default();
        let required: Vec<String> = field(schema, "required").unwrap_or_default();
        for name in &required {
            properties.entry(name.clone()).or_default();
        }
        let names = names::spell(&properties.keys().map(String::as_str).collect::<Vec<_>>());
        let mut members = Vec::new();
        for ((wire, property), name) in properties.iter().zip(names) {
            let property: Object = serde_json::from_str(property.get()).unwrap_or_default();
            let mut ty = self.type_of(&property, &pascal_case(&name, "Type"), depth + 1);
            ty.is_optional |= !required.contains(wire);
            let comment =
                self.comment("//", &field::<String>(&property, "description").unwrap_or_default());
            members.push((!required.contains(wire), format!("{comment}{name}: {ty}")));
        }
        members.sort_by_key(|(is_optional, _)| *is_optional);
        members.into_iter().map(|(_, member)| member).collect()
    }

    /// With the properties of what it refers to or combines. One that only some choices have is
    /// optional.
    fn merged(&self, schema: &Object, depth: usize) -> Object {
        let mut properties: Object = field(schema, "properties").unwrap_or_default();
        let mut required: Vec<String> = field(schema, "required").unwrap_or_default();
        let parts = |key: &str| field::<Vec<Object>>(schema, key).unwrap_or_default().into_iter();
        let certain = self
            .referent(schema)
            .map(|it| it.1)
            .into_iter()
            .chain(parts("allOf"))
            .map(|it| (it, true));
        let possible = parts("anyOf")
            .chain(parts("oneOf"))
            .chain(["then", "else"].into_iter().filter_map(|key| field(schema, key)))
            .map(|it| (it, false));
        for (part, is_certain) in certain.chain(possible).filter(|_| depth < MAX_DEPTH) {
            let part = self.merged(&part, depth + 6);
            for (name, property) in field::<Object>(&part, "properties").unwrap_or_default() {
                // Choices that disagree on a property leave it open.
                let known = properties.entry(name).or_insert_with(|| property.clone());
                if !is_certain && known.get() != property.get() {
                    *known = Default::default();
                }
            }
            required.extend(
                field::<Vec<String>>(&part, "required").filter(|_| is_certain).unwrap_or_default(),
            );
        }
        Object::from([
            ("properties".into(), brief_mcp::raw(&properties)),
            ("required".into(), brief_mcp::raw(&required)),
        ])
    }

    fn referent(&self, schema: &Object) -> Option<(String, Object)> {
        let reference: String = field(schema, "$ref")?;
        let mut keys = reference.strip_prefix('#')?.split('/').skip(1);
        let found =
            keys.try_fold(self.root.clone(), |holder, key| field(&holder, &unescape(key)))?;
        Some((reference, found))
    }

    /// `stem` names the struct, should it need one.
    fn type_of(&mut self, schema: &Object, stem: &str, depth: usize) -> Written {
        if depth > MAX_DEPTH {
            return Written::plain("Any");
        }
        if let Some((reference, target)) = self.referent(schema) {
            return match self.references.get(&reference) {
                Some(name) => Written::plain(name),
                None if is_struct(&target) => {
                    Written::plain(self.declare(&target, stem, Some(reference), depth))
                }
                None => self.type_of(&target, stem, depth + 4),
            };
        }
        let choices =
            ["anyOf", "oneOf", "allOf"].iter().find_map(|key| field::<Vec<Object>>(schema, key));
        if let Some(choices) = choices.filter(|_| !schema.contains_key("type")) {
            let (nulls, others): (Vec<_>, Vec<_>) =
                choices.iter().partition(|it| field(it, "type") == Some("null"));
            let ty = if let [only] = others[..] {
                self.type_of(only, stem, depth + 1)
            } else {
                Written::plain("Any")
            };
            return Written { is_optional: ty.is_optional || !nulls.is_empty(), ..ty };
        }
        let mut kinds: Vec<&str> = field(schema, "type")
            .or_else(|| Some(vec![field(schema, "type")?]))
            .unwrap_or_default();
        let values: Option<Vec<Value<'_>>> =
            field(schema, "enum").or_else(|| Some(vec![field(schema, "const")?]));
        if kinds.is_empty() {
            kinds.extend(
                values.iter().flatten().map(Value::kind).collect::<std::collections::BTreeSet<_>>(),
            );
        }
        let is_optional = kinds.contains(&"null");
        kinds.retain(|kind| *kind != "null");
        let name = match kinds[..] {
            ["string"] => "String".into(),
            ["integer"] => "Int".into(),
            ["number"] | ["integer", "number"] => "Float".into(),
            ["boolean"] => "Bool".into(),
            ["array"] => {
                let items = field(schema, "items")
                    .filter(|_| !schema.contains_key("prefixItems"))
                    .unwrap_or_default();
                format!("List<{}>", self.type_of(&items, &format!("{stem}Item"), depth + 1))
            }
            ["object"] | [] if is_struct(schema) => self.declare(schema, stem, None, depth),
            ["object"] => {
                let values = field(schema, "additionalProperties").filter(|_| {
                    !schema.contains_key("properties")
                        && !is_composite(|key| schema.contains_key(key))
                });
                format!(
                    "Map<String, {}>",
                    self.type_of(&values.unwrap_or_default(), &format!("{stem}Value"), depth + 1)
                )
            }
            _ => "Any".into(),
        };
        Written { annotations: self.annotations(schema, &name, values), name, is_optional }
    }

    fn declare(
        &mut self,
        schema: &Object,
        stem: &str,
        reference: Option<String>,
        depth: usize,
    ) -> String {
        let mut candidates =
            std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = candidates.find(|name| !self.taken.contains(name)).unwrap_or_default();
        self.taken.insert(name.clone());
        let is_referred_to = reference.is_some();
        self.references.extend(reference.map(|reference| (reference, name.clone())));
        let fields = self.members(schema, depth).join("\n");
        // Structs fit by name, so what one tool returns fits another only if the two share it.
        // A whole result is not passed on, and keeps a name of its own.
        let lines = fields.lines().filter(|line| !line.starts_with("//"));
        let shape = lines.chain((depth == 0).then_some(stem)).collect();
        let shared = self.shapes.entry(shape).or_insert(name.clone()).clone();
        if shared != name
            && !(is_referred_to && [&fields, &self.structs].iter().any(|it| it.contains(&name)))
        {
            self.taken.remove(&name);
            self.references
                .values_mut()
                .filter(|it| **it == name)
                .for_each(|it| it.clone_from(&shared));
            return shared;
        }
        let _ = writeln!(self.structs, "struct {name} {{\n{fields}\n}}\n");
        name
    }

    fn annotations(&self, schema: &Object, ty: &str, values: Option<Vec<Value<'_>>>) -> String {
        let is_portable = |text: &str| {
            (self.portable)(text) == text && !text.contains(|it: char| it.is_control())
        };
        let is_writable = |value: &Value<'_>| match (value, ty) {
            (Value::Text(text), "String") => is_portable(text),
            (Value::Int(_), "Int" | "Float") | (Value::Bool(_), "Bool") => true,
            (Value::Float(_), "Float") => !value.to_string().contains('e'),
            _ => false,
        };
        let mut text = String::new();
        let values: Vec<Value<'_>> =
            values.into_iter().flatten().filter(|value| *value != Value::Null).collect();
        if !values.is_empty() && values.iter().all(is_writable) {
            return format!(
                "@enum({}) ",
                values.iter().map(source_of).collect::<Vec<_>>().join(", ")
            );
        }
        let bound = |key: &str, exclusive: &str, step: i64| {
            let strict = field::<i64>(schema, exclusive)
                .filter(|_| ty == "Int")
                .map(|it| Value::Int(it.saturating_add(step)));
            let size = |it: &Value<'_>| serde_json::json!(it).as_f64().map(f64::abs);
            strict
                .or_else(|| field(schema, key))
                .filter(|it| size(it).is_some_and(|it| it < NO_BOUND) && is_writable(it))
        };
        if let (Some(low), Some(high)) =
            (bound("minimum", "exclusiveMinimum", 1), bound("maximum", "exclusiveMaximum", -1))
            && low.compare(&high).is_some_and(|order| order.is_le())
        {
            let _ = write!(text, "@range({low}, {high}) ");
        }
        let is_positive = |key| field::<u64>(schema, key).is_some_and(|least| least > 0);
        if (ty == "String" && is_positive("minLength"))
            || (ty.starts_with("List<") && is_positive("minItems"))
        {
            text += "@nonEmpty ";
        }
        let pattern =
            field::<String>(schema, "pattern").filter(|it| ty == "String" && is_portable(it));
        // `\w` and its kin take in more letters here than in a schema, so their opposites take fewer.
        let is_narrower = |it: &str| {
            let has = |escapes: &[&str]| escapes.iter().any(|escape| it.contains(escape));
            has(&["\\W", "\\D", "\\S", "\\b", "\\B"])
                || (it.contains("[^") && has(&["\\w", "\\d", "\\s"]))
        };
        if let Some(pattern) = pattern.filter(|it| Expression::new(it).is_ok() && !is_narrower(it))
        {
            let _ = write!(text, "@matches({}) ", quote(&pattern));
        }
        text
    }
}

/// A struct is closed, and its fields have plain names.
fn is_struct(schema: &Object) -> bool {
    let properties: Object = field(schema, "properties").unwrap_or_default();
    let required: Vec<String> = field(schema, "required").unwrap_or_default();
    let is_closed =
        schema.get("additionalProperties").is_none_or(|it| parsed(it) == Json::Bool(false));
    let has_plain_names = properties.keys().chain(&required).all(|name| is_name(name));
    !properties.is_empty()
        && is_closed
        && has_plain_names
        && !is_composite(|key| schema.contains_key(key))
}
