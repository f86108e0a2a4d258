//! Whatever an editor did on the way, it shows what a fresh `brief check` finds in the same texts.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::client::{Client, edit};
use crate::{CONTRACT, EXAMPLE, INTERFACE, MANIFEST, Project, SPEC, example};

const FILES: &[&str] = &[CONTRACT, CONTRACT, INTERFACE, MANIFEST, SPEC];
const TYPED: &[&str] = &[
    "", "", "x", "é", "😀", "汉字", "\n", "\r\n", "\t", "\"", "{", "}", "`", "// ", "\r\n## ",
    "\ntask ",
];

#[derive(Clone, Debug)]
enum Step {
    /// One notification, each of whose changes replaces some characters.
    Type(Vec<(Index, usize, &'static str)>),
    /// Replaces the whole text with the example's, with this line end.
    Restore(&'static str),
    Open,
    Close,
    /// Creates the file, if it is missing.
    Save,
    Delete,
}

fn step() -> impl Strategy<Value = Step> {
    let change = (any::<Index>(), 0..6usize, select(TYPED));
    prop_oneof![
        5 => prop::collection::vec(change, 1..3).prop_map(Step::Type),
        2 => select(&["\n", "\r\n"][..]).prop_map(Step::Restore),
        6 => select(vec![Step::Open, Step::Close, Step::Save, Step::Save, Step::Delete]),
    ]
}

struct Editor {
    client: Client,
    project: Project,
    /// The version and the text of each open file.
    buffers: BTreeMap<&'static str, (i64, String)>,
    /// By URI, the version and the diagnostics of the latest publication.
    shown: BTreeMap<String, (Value, Vec<Value>)>,
}

/// In UTF-16 units. No editor puts its cursor inside a CRLF.
fn place(text: &str, offset: usize) -> (usize, (usize, usize)) {
    let before = text[..text.floor_char_boundary(offset)].trim_end_matches('\r');
    let line = before.rsplit('\n').next().unwrap();
    (before.len(), (before.matches('\n').count(), line.encode_utf16().count()))
}

impl Editor {
    fn new() -> Editor {
        let project = Project::new(&[]);
        EXAMPLE.iter().for_each(|name| project.write(name, example(name)));
        let client = crate::lsp::start(&project);
        Editor { client, project, buffers: BTreeMap::new(), shown: BTreeMap::new() }
    }

    fn text(&self, name: &str) -> Option<String> {
        let on_disk = || std::fs::read_to_string(self.project.path(name)).ok();
        self.buffers.get(name).map(|it| it.1.clone()).or_else(on_disk)
    }

    fn open(&mut self, name: &'static str) -> &mut (i64, String) {
        let text = self.text(name).unwrap_or_default();
        self.buffers.entry(name).or_insert_with(|| {
            self.client.open(name, &text);
            (1, text)
        })
    }

    fn change(&mut self, name: &'static str, apply: impl FnOnce(&mut String) -> Value) {
        let (version, text) = self.open(name);
        *version += 1;
        let (version, changes) = (*version, apply(text));
        self.client.change(name, version, changes);
    }

    fn take(&mut self, name: &'static str, step: &Step) {
        match step {
            Step::Type(changes) => self.change(name, |text| {
                let apply = |(at, length, typed): &(Index, usize, &str)| {
                    let at = at.index(text.len() + 1);
                    let ((start, from), (end, to)) = (place(text, at), place(text, at + length));
                    text.replace_range(start..end, typed);
                    edit(from, to, typed)
                };
                changes.iter().map(apply).collect()
            }),
            Step::Restore(end) => self.change(name, |text| {
                *text = example(name).replace('\n', end);
                json!([{ "text": text }])
            }),
            Step::Open => _ = self.open(name),
            Step::Close => {
                self.buffers.remove(name);
                self.client.close(name);
            }
            Step::Save => {
                self.project.write(name, self.text(name).unwrap_or_else(|| example(name)))
            }
            Step::Delete => _ = std::fs::remove_file(self.project.path(name)),
        }
    }

    /// What `check` says of the open files in a copy of the project, in the form of `shown`.
    fn fresh(&self) -> BTreeMap<String, (Value, Vec<Value>)> {
        let copy = Project::new(&[]);
        for (name, text) in EXAMPLE.iter().filter_map(|name| Some((name, self.text(name)?))) {
            copy.write(name, text);
        }
        let (mut arguments, mut all) = (vec!["check", "--report"], BTreeMap::new());
        for (name, (version, _)) in &self.buffers {
            arguments.push(name);
            all.insert(self.client.uri(name), (json!(version), Vec::new()));
        }
        if all.is_empty() {
            return all;
        }
        for it in copy.run(&arguments).json()["diagnostics"].as_array().unwrap() {
            let name = it["file"].as_str().unwrap();
            let [line, column] =
                ["line", "column"].map(|key| it[key].as_u64().unwrap() as usize - 1);
            let text = copy.read(name);
            let before = text.split('\n').nth(line).unwrap().chars().take(column);
            let start =
                json!({ "line": line, "character": before.map(char::len_utf16).sum::<usize>() });
            let (_, found) = all.entry(self.client.uri(name)).or_default();
            found.push(json!([it["code"], it["message"], start, it["is_error"]]));
        }
        all
    }

    /// The server hears of the disk in its own time, so this reads until it agrees or falls silent.
    fn catch_up(&mut self) {
        let fresh = self.fresh();
        while self.shown != fresh {
            let Some(params) = self.client.next_publication() else { break };
            let brief = |it: &Value| {
                json!([it["code"], it["message"], it["range"]["start"], it["severity"] == 1])
            };
            let found = params["diagnostics"].as_array().unwrap().iter().map(brief).collect();
            self.shown
                .insert(params["uri"].as_str().unwrap().into(), (params["version"].clone(), found));
            self.shown.retain(|_, (version, found)| !version.is_null() || !found.is_empty());
        }
        assert_eq!(self.shown, fresh);
    }
}

proptest! {
    // Shrinking would wait out the server's silence at every try.
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_end_with_the_diagnostics_of_a_fresh_check(
        bursts in prop::collection::vec(prop::collection::vec((select(FILES), step()), 1..6), 12)
    ) {
        let mut editor = Editor::new();
        for burst in &bursts {
            burst.iter().for_each(|(name, step)| editor.take(name, step));
            editor.catch_up();
        }
    }
}
