//! A small LSP client, shared by the tests and the benchmark.

#![allow(dead_code, reason = "each user needs a part of it")]

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) server: Child,
    pub(crate) root: PathBuf,
    pub(crate) capabilities: Value,
    messages: Receiver<Value>,
    /// Notifications that arrived while a reply was awaited.
    backlog: Vec<Value>,
    next_id: u64,
}

impl Client {
    pub(crate) fn start(program: &Path, root: &Path, capabilities: Value) -> Client {
        let mut command = Command::new(program);
        command
            .arg("lsp")
            .current_dir(root)
            .env("HOME", root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                let _ = sender.send(message);
            }
        });
        let root = root.canonicalize().unwrap();
        let mut client = Client {
            server,
            root,
            capabilities: Value::Null,
            messages,
            backlog: Vec::new(),
            next_id: 0,
        };
        let reply = client.request(
            "initialize",
            json!({ "rootUri": client.uri(""), "capabilities": capabilities }),
        );
        client.capabilities = reply["result"]["capabilities"].clone();
        client.notify("initialized", json!({}));
        client
    }

    /// A name with a colon is a URI already.
    pub(crate) fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.to_owned();
        }
        let path = self.root.join(name).to_string_lossy().into_owned();
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b' ');
        format!("file://{}", percent_encoding::utf8_percent_encode(&path, ESCAPED))
    }

    pub(crate) fn send(&mut self, body: &str) {
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    fn call(&mut self, mut message: Value, params: Value) {
        if !params.is_null() {
            message["params"] = params;
        }
        self.send(&message.to_string());
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.call(json!({ "jsonrpc": "2.0", "method": method }), params);
    }

    /// Returns the whole reply.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.call(json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method }), params);
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("no reply came");
            if message["id"] == self.next_id && message.get("method").is_none() {
                return message;
            }
            self.backlog.push(message);
        }
    }

    /// The result of a request about a file, which must not fail.
    pub(crate) fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        let mut reply = self.request(&format!("textDocument/{method}"), params);
        assert_eq!(reply.get("error"), None, "{method}");
        reply["result"].take()
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        let language = name.rsplit('.').next().unwrap().replace("md", "markdown");
        let document =
            json!({ "uri": self.uri(name), "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn change(&mut self, name: &str, version: i64, changes: Value) {
        let document = json!({ "uri": self.uri(name), "version": version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub(crate) fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The next publication for a file that `accept` takes.
    pub(crate) fn published(&mut self, name: &str, accept: impl Fn(&Value) -> bool) -> Value {
        let uri = self.uri(name);
        let is_about = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
        };
        loop {
            let mut message = match self.backlog.iter().position(is_about) {
                Some(index) => self.backlog.remove(index),
                None => self
                    .messages
                    .recv_timeout(PATIENCE)
                    .unwrap_or_else(|_| panic!("the wanted diagnostics of {name} never came")),
            };
            if !is_about(&message) {
                self.backlog.push(message);
            } else if accept(&message["params"]) {
                return message["params"].take();
            }
        }
    }

    /// The next publication for any file, or `None` if the server has no more to say.
    pub(crate) fn next_publication(&mut self) -> Option<Value> {
        let backlog =
            std::iter::from_fn(|| (!self.backlog.is_empty()).then(|| self.backlog.remove(0)));
        let mut messages =
            backlog.chain(std::iter::from_fn(|| self.messages.recv_timeout(PATIENCE).ok()));
        Some(
            messages.find(|it| it["method"] == "textDocument/publishDiagnostics")?["params"].take(),
        )
    }

    /// Waits until a file's diagnostics have just these codes.
    pub(crate) fn expect(&mut self, name: &str, codes: &[&str]) -> Value {
        self.published(name, |params| {
            params["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["code"].as_str().unwrap())
                .eq(codes.iter().copied())
        })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(crate) fn edit(from: (usize, usize), to: (usize, usize), text: &str) -> Value {
    let position = |(line, character)| json!({ "line": line, "character": character });
    json!({ "range": { "start": position(from), "end": position(to) }, "text": text })
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut length = 0;
    loop {
        let mut line = String::new();
        input.read_line(&mut line).ok().filter(|&read| read > 0)?;
        match line.trim().split_once(": ") {
            Some(("Content-Length", value)) => length = value.parse().ok()?,
            Some(_) => {}
            None => break,
        }
    }
    let mut body = vec![0; length];
    input.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The position of the first `needle` in an ASCII `text`.
pub(crate) fn position_of(text: &str, needle: &str) -> Value {
    let before = &text[..text.find(needle).expect(needle)];
    json!({ "line": before.matches('\n').count(), "character": before.len() - before.rfind('\n').map_or(0, |at| at + 1) })
}
