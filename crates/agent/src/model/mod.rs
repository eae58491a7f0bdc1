//! Models: anything that streams a reply to a request.

mod adapter;
mod chat;
mod ending;
mod lines;
mod ollama;
mod provider;
mod retry;
mod scripted;
mod thinking;

use std::sync::Arc;

use futures::stream::BoxStream;
use serde_json::{Value, json};

pub(crate) use self::provider::key_variables;
pub use self::provider::{Provider, ProviderOptions};
pub use self::retry::retry_after;
pub use self::scripted::Scripted;
use crate::{Step, ToolCall, Usage};

const OUT_OF_TOKENS: &str = "it reached its limit of tokens";
/// genai takes a tool with one of these names for the provider's own, and drops its schema.
const BUILT_IN: [&str; 5] =
    ["web_search", "googleSearch", "googleSearchRetrieval", "codeExecution", "urlContext"];

/// A language model. [`Provider`] is the usual one.
pub trait Model: Send + Sync {
    /// What to call it, such as `openai/gpt-5`.
    fn name(&self) -> &str;

    /// Whether it can be held to a GBNF grammar.
    fn takes_grammar(&self) -> bool {
        false
    }

    /// Streams one reply, ending with [`Chunk::Done`] or an error. Dropping the stream cancels the request.
    fn stream(&self, request: Request) -> BoxStream<'static, Result<Chunk, ModelError>>;
}

impl<M: Model + ?Sized> Model for Arc<M> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn takes_grammar(&self) -> bool {
        (**self).takes_grammar()
    }

    fn stream(&self, request: Request) -> BoxStream<'static, Result<Chunk, ModelError>> {
        (**self).stream(request)
    }
}

/// All that a model is given.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The system prompt, which is the same in every turn.
    pub system: Arc<str>,
    /// The exchange so far.
    pub steps: Vec<Arc<Step>>,
    /// How many of `steps`, from the first, are the agent's examples.
    pub examples: usize,
    /// How many of `steps` will also begin the next turn's request, and so are worth caching.
    pub settled: usize,
    /// The tools that it may call.
    pub tools: Arc<[ToolSpec]>,
    /// A GBNF grammar for the reply. There is none when there are tools.
    pub grammar: Option<Arc<str>>,
}

impl Request {
    /// The user's steps after which OpenAI is to cache. It reads its cache only at a mark, so the one that the
    /// last turn wrote is set again.
    fn cache_marks(&self) -> Vec<usize> {
        let is_users = |at: &usize| self.is_users(*at);
        let latest = (self.settled..self.steps.len()).find(is_users).filter(|_| !self.tools.is_empty());
        (0..self.settled).rev().filter(is_users).take(2).chain(latest).collect()
    }

    fn is_users(&self, at: usize) -> bool {
        self.steps.get(at).is_some_and(|step| matches!(**step, Step::User(_)))
    }

    /// Leaves out the older half of the earlier turns, and says whether there were any.
    fn forget_half(&mut self) -> bool {
        let starts: Vec<_> = (self.examples..=self.settled).filter(|at| self.is_users(*at)).collect();
        let Some(&kept) = starts.get(starts.len() / 2).filter(|_| starts.len() > 1) else { return false };
        self.settled -= self.steps.drain(self.examples..kept).len();
        true
    }
}

/// What a model is told of a tool.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolSpec {
    /// Letters, digits, `_` and `-`.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

impl ToolSpec {
    /// As OpenAI's chat completions and Ollama take it.
    fn as_function(&self, name: &str) -> Value {
        let function = json!({"name": name, "description": self.description, "parameters": self.parameters});
        json!({"type": "function", "function": function})
    }
}

/// What a provider is told that a tool is called. Gemini wants a letter or `_` first.
fn wire_name(name: &str) -> String {
    match BUILT_IN.contains(&name) || !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        true => format!("_{name}").chars().take(64).collect(),
        false => name.into(),
    }
}

/// A piece of a reply. Reasoning is never one.
#[derive(Debug, Clone, PartialEq)]
pub enum Chunk {
    /// Prose or UI.
    Text(String),
    /// The reply is over.
    Done(Completion),
}

/// The end of a reply.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completion {
    /// The tools that it calls.
    pub calls: Vec<ToolCall>,
    /// What it cost.
    pub usage: Option<Usage>,
    /// Why the provider stopped it early, if it did.
    pub cut_off: Option<String>,
    /// Whether that was a refusal, which the same exchange would meet again.
    pub refused: bool,
    /// Comes back in [`Step::Assistant`] for the rest of the turn.
    pub native: Option<Value>,
}

/// Why a reply failed, in words for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(pub String);
