//! OpenAI's chat completions, which most other servers speak too. genai's adapter is slow to read them, and
//! misreads the tool calls of many.

mod reply;

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use genai::chat::ReasoningEffort;
use reqwest::Url;
use serde_json::{Value, json};

use self::reply::Reply;
use super::lines::lines;
use super::provider::{Api, Reading, Target};
use super::retry::Trouble;
use super::{Request, thinking, wire_name};
use crate::{SetupError, Step, ToolCall, http};

/// Mistral's models refuse a user's message that directly follows a tool's.
const HANDOVER: &str = "Over to you.";
/// The first GPT that caches only what is marked.
const MARKS_SINCE: (u32, u32) = (5, 6);

pub(super) struct Chat {
    target: Target,
    url: Url,
    client: reqwest::Client,
}

impl Chat {
    pub fn new(target: Target) -> Result<Self, SetupError> {
        let mut url = target.url.clone();
        url.set_path(&format!("{}chat/completions", target.url.path()));
        Ok(Self { target, url, client: http::client()? })
    }

    fn body(&self, request: &Request, effort: Option<ReasoningEffort>) -> Value {
        let Target { model, options, is_llama_cpp, .. } = &self.target;
        let version = gpt_version(model);
        let mut body = json!({"model": model, "stream": true, "stream_options": {"include_usage": true}});
        if !request.tools.is_empty() {
            body["tools"] =
                request.tools.iter().map(|tool| tool.as_function(&wire_name(&tool.name))).collect();
        }
        body["messages"] = messages(request, version >= Some(MARKS_SINCE)).into();
        if version >= Some(MARKS_SINCE) {
            body["prompt_cache_options"] = json!({"mode": "explicit", "ttl": "30m"});
        }
        // OpenAI's reasoning models refuse the older name, and many other servers know no other.
        let is_renamed = version >= Some((5, 0)) || ["o1", "o3", "o4"].iter().any(|it| model.starts_with(it));
        let limit = if is_renamed { "max_completion_tokens" } else { "max_tokens" };
        options.max_tokens.iter().for_each(|it| body[limit] = json!(it));
        options.temperature.iter().for_each(|it| body["temperature"] = json!(it));
        effort.iter().for_each(|it| body["reasoning_effort"] = thinking::keyword(it).into());
        if *is_llama_cpp {
            body["cache_prompt"] = true.into();
            request.grammar.iter().for_each(|grammar| body["grammar"] = (**grammar).into());
            options
                .thinking
                .iter()
                .for_each(|on| body["chat_template_kwargs"]["enable_thinking"] = json!(on));
        }
        body
    }

    async fn open(
        self: Arc<Self>,
        request: Request,
        effort: Option<ReasoningEffort>,
    ) -> Result<Reading, Trouble> {
        let post = self.client.post(self.url.clone()).bearer_auth(self.target.key_or_none());
        let post = post.header("accept", "text/event-stream").json(&self.body(&request, effort));
        let mut reply = Reply::new(request.tools);
        // Some servers end with no `[DONE]`, or no blank line.
        Ok(lines(post, "\n\ndata: [DONE]\n\n", move |line| reply.read(line)).await?.boxed())
    }
}

impl Api for Chat {
    fn send(self: Arc<Self>, request: Request, effort: Option<ReasoningEffort>) -> Reading {
        stream::once(self.open(request, effort)).try_flatten().boxed()
    }
}

/// Of a name such as `gpt-5.6-mini`. Azure calls 3.5 `gpt-35`.
fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let version = model.strip_prefix("gpt-")?.split('-').next().filter(|version| *version != "35")?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn messages(request: &Request, takes_marks: bool) -> Vec<Value> {
    let message = |role: &str, text: &str, is_marked: bool| match is_marked && takes_marks {
        true => {
            let part = json!({"type": "text", "text": text, "prompt_cache_breakpoint": {"mode": "explicit"}});
            json!({"role": role, "content": [part]})
        }
        false => json!({"role": role, "content": text}),
    };
    let (marks, mut messages) = (request.cache_marks(), Vec::new());
    messages.extend((!request.system.is_empty()).then(|| message("system", &request.system, true)));
    for (at, step) in request.steps.iter().enumerate() {
        match &**step {
            Step::User(text) => {
                if messages.last().is_some_and(|last| last["role"] == "tool") {
                    messages.push(message("assistant", HANDOVER, false));
                }
                messages.push(message("user", text, marks.contains(&at)));
            }
            Step::Assistant { text, calls, .. } if text.trim().is_empty() && calls.is_empty() => {}
            Step::Assistant { text, calls, native } => {
                let mut reply = message("assistant", if text.trim().is_empty() { "" } else { text }, false);
                native.iter().for_each(|reasoning| reply["reasoning_content"] = reasoning.clone());
                if !calls.is_empty() {
                    reply["tool_calls"] = calls.iter().map(call).collect();
                }
                let result =
                    |it: &ToolCall| json!({"role": "tool", "tool_call_id": it.id, "content": it.result});
                messages.extend([reply].into_iter().chain(calls.iter().map(result)));
            }
        }
    }
    messages
}

fn call(ToolCall { id, name, arguments, .. }: &ToolCall) -> Value {
    let function = json!({"name": wire_name(name), "arguments": arguments.to_string()});
    json!({"type": "function", "id": id, "function": function})
}
