//! Ollama's own API. genai's adapter cannot size the context, and loses errors and all but one of a reply's
//! tool results.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{StreamExt, TryStreamExt, stream};
use genai::chat::ReasoningEffort;
use serde_json::{Value, json};

use super::lines::lines;
use super::provider::{Api, Reading, Target};
use super::retry::Trouble;
use super::{Chunk, Completion, OUT_OF_TOKENS, Request};
use crate::{SetupError, Step, ToolCall, Usage, http};

/// Tokens. Ollama's own default is often 4,096, into which it silently cuts a prompt.
const LEAST_CONTEXT: u64 = 16_384;
const REPLY_TOKENS: u32 = 8_192;
/// Fewer than most text has, so that the estimate errs towards room.
const TOKEN_BYTES: u64 = 3;

pub(super) struct Ollama {
    target: Target,
    client: reqwest::Client,
    /// It only grows, since each change loads the model again.
    context: AtomicU64,
}

impl Ollama {
    pub fn new(target: Target) -> Result<Self, SetupError> {
        Ok(Self { target, client: http::client()?, context: AtomicU64::new(LEAST_CONTEXT) })
    }

    fn body(&self, request: &Request) -> Value {
        let Target { model, options, .. } = &self.target;
        let system =
            (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system}));
        let steps = request.steps.iter().flat_map(|step| messages(step));
        let tools = request.tools.iter().map(|tool| tool.as_function(&tool.name));
        let (messages, tools): (Value, Value) = (system.into_iter().chain(steps).collect(), tools.collect());
        let prompt = (messages.to_string().len() + tools.to_string().len()) as u64 / TOKEN_BYTES;
        let needed = (prompt + u64::from(options.max_tokens.unwrap_or(REPLY_TOKENS))).next_power_of_two();
        let context = self.context.fetch_max(needed, Ordering::Relaxed).max(needed);
        let mut body =
            json!({"model": model, "stream": true, "truncate": false, "options": {"num_ctx": context}});
        (body["messages"], body["tools"]) = (messages, tools);
        options.thinking.iter().for_each(|on| body["think"] = json!(on));
        options.temperature.iter().for_each(|it| body["options"]["temperature"] = json!(it));
        options.max_tokens.iter().for_each(|it| body["options"]["num_predict"] = json!(it));
        body
    }

    async fn open(self: Arc<Self>, request: Request) -> Result<Reading, Trouble> {
        let mut post = self.client.post(format!("{}api/chat", self.target.url)).json(&self.body(&request));
        if let Some(key) = &self.target.key {
            post = post.bearer_auth(key);
        }
        let mut reply = Reply::default();
        let chunks = lines(post, "\n", move |line| reply.read(line).map(Some)).await?;
        Ok(chunks.map_ok(|chunks| stream::iter(chunks).map(Ok)).try_flatten().boxed())
    }
}

impl Api for Ollama {
    fn send(self: Arc<Self>, request: Request, _: Option<ReasoningEffort>) -> Reading {
        stream::once(self.open(request)).try_flatten().boxed()
    }
}

fn messages(step: &Step) -> Vec<Value> {
    let (text, calls, thinking) = match step {
        Step::User(text) => return vec![json!({"role": "user", "content": text})],
        Step::Assistant { text, calls, native } => (text, calls, native),
    };
    let mut reply = json!({"role": "assistant", "content": text});
    thinking.iter().for_each(|thinking| reply["thinking"] = thinking.clone());
    if !calls.is_empty() {
        let call =
            |it: &ToolCall| json!({"id": it.id, "function": {"name": it.name, "arguments": it.arguments}});
        reply["tool_calls"] = calls.iter().map(call).collect();
    }
    let result = |it: &ToolCall| json!({"role": "tool", "tool_name": it.name, "tool_call_id": it.id, "content": it.result});
    [reply].into_iter().chain(calls.iter().map(result)).collect()
}

#[derive(Default)]
struct Reply {
    thinking: String,
    calls: Vec<ToolCall>,
}

impl Reply {
    fn read(&mut self, line: &str) -> Result<Vec<Chunk>, Trouble> {
        if line.trim().is_empty() {
            return Ok(Vec::new());
        }
        let line: Value = serde_json::from_str(line).map_err(Trouble::Foreign)?;
        if !line["error"].is_null() {
            return Err(Trouble::reported(&line));
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let message = &line["message"];
        self.thinking += &text(&message["thinking"]);
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let function = &call["function"];
            self.calls.push(ToolCall::new(
                &text(&call["id"]),
                text(&function["name"]),
                function["arguments"].clone(),
            ));
        }
        let count = |name: &str| line[name].as_u64().unwrap_or_default();
        let done = (line["done"] == true).then(|| Completion {
            usage: Some(Usage {
                input: count("prompt_eval_count"),
                cached: count("prompt_eval_cached_count"),
                output: count("eval_count"),
            }),
            cut_off: (line["done_reason"] == "length").then(|| OUT_OF_TOKENS.into()),
            native: (!self.thinking.is_empty()).then(|| self.thinking.as_str().into()),
            calls: std::mem::take(&mut self.calls),
            refused: false,
        });
        Ok([Chunk::Text(text(&message["content"]))].into_iter().chain(done.map(Chunk::Done)).collect())
    }
}
