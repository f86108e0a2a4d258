//! An HTTP server on loopback, for a test to script.

#![allow(dead_code, reason = "each user needs a part of it")]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// Such as `GET /a`.
    pub(crate) line: String,
    /// By their names in lower case.
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) body: Value,
}

pub(crate) struct Web {
    pub(crate) address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Web {
    /// `answer` returns a status, then any headers on lines of their own, a blank line and a body.
    pub(crate) fn start(answer: impl Fn(&Request) -> String + Send + Sync + 'static) -> Web {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let web = Web {
            address: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, answer) = (web.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    let Some(request) = read(&stream) else { return };
                    requests.lock().unwrap().push(request.clone());
                    let answer = answer(&request);
                    let (head, body) = answer.split_once("\n\n").unwrap_or((&answer, ""));
                    let head = head.replace('\n', "\r\n");
                    let _ = stream.write_all(
                        format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}").as_bytes(),
                    );
                });
            }
        });
        web
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Sorted.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> =
            self.requests().into_iter().map(|request| request.line).collect();
        lines.sort();
        lines
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let line = lines.next()?.replace(" HTTP/1.1", "");
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let headers: BTreeMap<String, String> = lines.map_while(header).collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Request { line, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}
