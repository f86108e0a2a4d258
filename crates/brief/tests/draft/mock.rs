//! A scripted model that speaks both wire formats, and refuses a request that its maker would.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::project::Project;
use crate::web::{Request, Web};

pub(crate) const KEY: &str = "made-up-key";

pub(crate) enum Line {
    Reply(String),
    Http(String),
}

pub(crate) struct Mock {
    pub(crate) web: Web,
    script: Arc<Mutex<VecDeque<Line>>>,
}

impl Mock {
    pub(crate) fn start() -> Mock {
        let script = Arc::new(Mutex::new(VecDeque::new()));
        let lines = script.clone();
        let web = Web::start(move |request| match lines.lock().unwrap().pop_front() {
            Some(Line::Http(response)) => response.trim_end().into(),
            Some(Line::Reply(text)) => match answer(request, &text) {
                Some(body) => format!("200 OK\n\n{body}"),
                None => "400 Bad Request".into(),
            },
            None => "500 Past The Script".into(),
        });
        Mock { web, script }
    }

    /// One that `project` is set to ask.
    pub(crate) fn serving(project: &mut Project, provider: &str) -> Mock {
        let mock = Mock::start();
        project.variables.extend([
            ("BRIEF_LLM_PROVIDER", provider.into()),
            ("BRIEF_LLM_URL", mock.web.address.clone()),
            ("BRIEF_LLM_API_KEY", KEY.into()),
            ("BRIEF_LLM_MODEL", "small".into()),
        ]);
        mock
    }

    pub(crate) fn add(&self, line: Line) {
        self.script.lock().unwrap().push_back(line);
    }

    pub(crate) fn prompts(&self) -> Vec<String> {
        let prompt = |it: Request| it.body["messages"][0]["content"].as_str().unwrap().to_owned();
        self.web.requests().into_iter().map(prompt).collect()
    }
}

fn answer(Request { line, headers, body }: &Request, text: &str) -> Option<Value> {
    if headers.get("content-type")? != "application/json" || body["messages"][0]["role"] != "user" {
        return None;
    }
    if line.ends_with("/chat/completions") {
        let message = json!({ "role": "assistant", "content": text, "refusal": null });
        return Some(json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }));
    }
    let is_whole = line == "POST /v1/messages"
        && headers.get("anthropic-version")? == "2023-06-01"
        && body["model"].is_string()
        && body["max_tokens"].is_u64();
    let content =
        json!([{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": text }]);
    is_whole.then(|| json!({ "type": "message", "content": content, "stop_reason": "end_turn" }))
}
