//! SARIF 2.1.0, which code-scanning services read.

use std::io;

use brief_analysis::{Diagnostic, Rule, registry};
use brief_db::{ColumnUnit, Database};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use text_size::TextRange;

use super::Findings;
use super::json::print_json;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'a str,
    results: Results<'a>,
}

/// Built one at a time as they are written, since a tree of them all would be huge.
struct Results<'a>(&'a Database, &'a [Findings<'a>]);

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Results(db, all) = *self;
        serializer.collect_seq(all.iter().flat_map(|findings| {
            findings.diagnostics.iter().map(move |it| result(db, findings, it))
        }))
    }
}

pub(crate) fn print_log(db: &Database, findings: &[Findings<'_>]) -> io::Result<()> {
    let rules: Vec<Value> = registry::all().map(rule).collect();
    let tool = json!({ "driver": { "name": "brief", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
    let run = Run { tool, column_kind: "utf16CodeUnits", results: Results(db, findings) };
    print_json(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [run],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.code,
        "shortDescription": { "text": rule.title },
        "fullDescription": { "text": rule.explanation() },
        "help": { "text": rule.fix },
        "defaultConfiguration": { "level": rule.severity.to_string() },
    })
}

fn result(db: &Database, findings: &Findings<'_>, diagnostic: &Diagnostic) -> Value {
    let path = findings.name.replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = match std::path::Path::new(&findings.name).is_absolute() {
        true if path.starts_with('/') => "file://",
        true => "file:///",
        false => "",
    };
    let artifact =
        json!({ "uri": format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_PATHS)) });
    let region = |range: TextRange| {
        let [start, end] = [range.start(), range.end()]
            .map(|offset| findings.locate(db, offset, ColumnUnit::Utf16));
        json!({ "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 })
    };
    let location = |range| json!({ "artifactLocation": artifact, "region": region(range) });
    let related = diagnostic.labels.iter().map(|label| json!({ "physicalLocation": location(label.range), "message": { "text": label.message } }));
    let mut result = json!({
        "ruleId": diagnostic.rule.code,
        "level": diagnostic.rule.severity.to_string(),
        "message": { "text": diagnostic.message },
        "locations": [{ "physicalLocation": location(diagnostic.range) }],
        "relatedLocations": related.collect::<Value>(),
        "properties": { "fix": diagnostic.fix },
    });
    if !diagnostic.edits.is_empty() {
        let replacements = diagnostic.edits.iter().map(|edit| json!({ "deletedRegion": region(edit.range), "insertedContent": { "text": edit.text } }));
        let change = json!({ "artifactLocation": artifact, "replacements": replacements.collect::<Value>() });
        result["fixes"] =
            json!([{ "description": { "text": diagnostic.fix }, "artifactChanges": [change] }]);
    }
    result
}
