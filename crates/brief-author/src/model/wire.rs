//! Anthropic's Messages API, and OpenAI's Chat Completions, which local servers speak too.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wire {
    Anthropic,
    OpenAi,
}

impl Wire {
    pub(super) fn default_origin(self) -> &'static str {
        match self {
            Wire::Anthropic => "https://api.anthropic.com",
            Wire::OpenAi => "https://api.openai.com",
        }
    }

    /// What follows `/v1`.
    pub(super) fn route(self) -> &'static str {
        match self {
            Wire::Anthropic => "/messages",
            Wire::OpenAi => "/chat/completions",
        }
    }

    pub(super) fn default_model(self) -> &'static str {
        match self {
            Wire::Anthropic => "claude-sonnet-4-6",
            Wire::OpenAi => "gpt-5.5",
        }
    }

    pub(super) fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("content-type", "application/json".into())];
        match self {
            Wire::Anthropic => {
                headers.push(("anthropic-version", "2023-06-01".into()));
                headers.extend(key.map(|key| ("x-api-key", key.into())));
            }
            Wire::OpenAi => {
                headers.extend(key.map(|key| ("authorization", format!("Bearer {key}"))))
            }
        }
        headers
    }

    /// It sets nothing optional, since each such field is refused by some model or server.
    pub(super) fn request(self, model: Option<&str>, question: &str) -> Value {
        let mut request = json!({ "messages": [{ "role": "user", "content": question }] });
        if let Some(model) = model {
            request["model"] = model.into();
        }
        if self == Wire::Anthropic {
            request["max_tokens"] = 16_000.into();
        }
        request
    }

    /// The error completes "the model …".
    pub(super) fn answer(self, response: &Value) -> Result<String, &'static str> {
        let choice = &response["choices"][0];
        let (content, ending) = match self {
            Wire::Anthropic => (&response["content"], &response["stop_reason"]),
            Wire::OpenAi => (&choice["message"]["content"], &choice["finish_reason"]),
        };
        match (content, ending.as_str().unwrap_or_default()) {
            (_, "max_tokens" | "model_context_window_exceeded" | "length") => {
                Err("ran out of tokens before it finished its answer")
            }
            (_, "refusal" | "content_filter") => Err("declined to answer"),
            (Value::String(text), _) => Ok(text.clone()),
            (Value::Array(blocks), _) => {
                let texts = blocks.iter().filter(|block| block["type"] == "text");
                Ok(texts.filter_map(|block| block["text"].as_str()).collect())
            }
            _ if choice["message"]["refusal"].is_string() => Err("declined to answer"),
            _ => Err(
                "gave no answer in the expected format; check BRIEF_LLM_PROVIDER and BRIEF_LLM_URL",
            ),
        }
    }
}

/// Both makers nest the message, and some local servers do not.
pub(super) fn complaint(response: &Value) -> Option<&str> {
    let error = &response["error"];
    [&error["message"], error, &response["message"]].into_iter().find_map(Value::as_str)
}
