//! The five providers: where each is, and sending a request until it is answered.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::stream::{self, BoxStream, Peekable};
use futures::{FutureExt, StreamExt};
use genai::adapter::AdapterKind;
use genai::chat::ReasoningEffort;
use reqwest::Url;

use super::adapter::Adapter;
use super::chat::Chat;
use super::ollama::Ollama;
use super::retry::Trouble;
use super::{Chunk, Model, ModelError, Request, thinking};
use crate::{SetupError, http};

struct Kind {
    name: &'static str,
    adapter: AdapterKind,
    origin: &'static str,
    /// Added to a base URL that has no path.
    path: &'static str,
    keys: &'static [&'static str],
}

/// Text that has already arrived is compiled and stored together, up to this much.
const JOINED_BYTES: usize = 16 << 10;
const LLAMA_CPP: &str = "llamacpp";
const OPENAI: &str = "https://api.openai.com";

static KINDS: [Kind; 5] = [
    Kind {
        name: "openai",
        adapter: AdapterKind::OpenAI,
        origin: OPENAI,
        path: "/v1",
        keys: &["OPENAI_API_KEY"],
    },
    Kind {
        name: "anthropic",
        adapter: AdapterKind::Anthropic,
        origin: "https://api.anthropic.com",
        path: "/v1",
        keys: &["ANTHROPIC_API_KEY"],
    },
    Kind {
        name: "gemini",
        adapter: AdapterKind::Gemini,
        origin: "https://generativelanguage.googleapis.com",
        path: "/v1beta",
        keys: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    },
    Kind {
        name: "ollama",
        adapter: AdapterKind::Ollama,
        origin: "http://127.0.0.1:11434",
        path: "",
        keys: &["OLLAMA_API_KEY"],
    },
    Kind {
        name: LLAMA_CPP,
        adapter: AdapterKind::OpenAI,
        origin: "http://127.0.0.1:8080",
        path: "/v1",
        keys: &["LLAMA_API_KEY"],
    },
];

/// The variables that providers' keys are read from.
pub(crate) fn key_variables() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.keys).copied()
}

/// How to talk to a provider.
#[derive(Clone)]
pub struct ProviderOptions {
    /// In place of the provider's usual address.
    pub base_url: Option<String>,
    /// In place of the provider's usual variable.
    pub api_key: Option<String>,
    /// Whether the model reasons before it answers. `None` leaves that to the provider.
    pub thinking: Option<bool>,
    /// The sampling temperature.
    pub temperature: Option<f64>,
    /// The most tokens in one reply.
    pub max_tokens: Option<u32>,
    /// How long the provider may stay silent.
    pub timeout: Duration,
    /// How often a request that has shown nothing yet is sent again.
    pub retries: u32,
}

impl Default for ProviderOptions {
    fn default() -> Self {
        Self {
            base_url: None,
            api_key: None,
            thinking: None,
            temperature: None,
            max_tokens: None,
            timeout: Duration::from_secs(120),
            retries: 3,
        }
    }
}

/// A model at OpenAI or a compatible server, Anthropic, Gemini, Ollama or llama.cpp.
#[derive(Clone)]
pub struct Provider(Arc<Connection>);

struct Connection {
    name: String,
    target: Target,
    api: Arc<dyn Api>,
    efforts: Vec<Option<ReasoningEffort>>,
    /// The first of them that has not been refused.
    accepted: AtomicUsize,
}

/// One model at one address.
#[derive(Clone)]
pub(super) struct Target {
    /// Its path ends with a slash.
    pub url: Url,
    pub key: Option<String>,
    pub model: String,
    pub is_llama_cpp: bool,
    pub options: ProviderOptions,
}

impl Target {
    /// Some servers want a key, though any will do.
    pub fn key_or_none(&self) -> &str {
        self.key.as_deref().unwrap_or("none")
    }
}

/// One attempt at a reply. Empty text only shows that the provider is still there.
pub(super) type Reading = BoxStream<'static, Result<Chunk, Trouble>>;

/// A provider's wire.
pub(super) trait Api: Send + Sync {
    fn send(self: Arc<Self>, request: Request, effort: Option<ReasoningEffort>) -> Reading;
}

impl Kind {
    /// The address that an API's routes start from, and which API that is.
    fn locate(&self, base_url: Option<&str>, model: &str) -> Result<(Url, AdapterKind), SetupError> {
        let mut url = http::parse_url(base_url.unwrap_or(self.origin))?;
        let path = url.path().trim_end_matches('/').to_owned();
        let before_responses = path.strip_suffix("/responses").filter(|_| self.origin == OPENAI);
        // OpenAI's chat completions refuse tools to its newer models while they reason.
        let needs_responses = url.origin().ascii_serialization() == OPENAI && thinking::reasons(model);
        let usual = if path.is_empty() { self.path } else { &path };
        url.set_path(&format!("{}/", before_responses.unwrap_or(usual)));
        let responds = before_responses.is_some() || needs_responses;
        Ok((url, if responds { AdapterKind::OpenAIResp } else { self.adapter }))
    }
}

impl Provider {
    /// `name` is `PROVIDER/MODEL`.
    ///
    /// # Errors
    /// When the provider is unknown, the base URL is not one, or a hosted provider has no key.
    pub fn new(name: &str, options: ProviderOptions) -> Result<Self, SetupError> {
        let (provider, model) = name.split_once('/').unwrap_or_default();
        let Some(kind) = KINDS.iter().find(|kind| kind.name == provider && !model.is_empty()) else {
            let names = KINDS.each_ref().map(|kind| kind.name).join(", ");
            return Err(SetupError(format!("`{name}` is not PROVIDER/NAME; the providers are {names}")));
        };
        let (url, api) = kind.locate(options.base_url.as_deref(), model)?;
        let from_variable = |name: &&str| std::env::var(name).ok().filter(|key| !key.trim().is_empty());
        let key = options.api_key.clone().or_else(|| kind.keys.iter().find_map(from_variable));
        if key.is_none() && options.base_url.is_none() && url.scheme() == "https" {
            return Err(SetupError(format!("{name} needs a key: set {}", kind.keys.join(" or "))));
        }
        let key = key.map(|key| key.trim().to_owned());
        let target = Target { url, key, model: model.into(), is_llama_cpp: kind.name == LLAMA_CPP, options };
        let efforts = thinking::efforts(&target, api);
        let api: Arc<dyn Api> = match api {
            AdapterKind::Ollama => Arc::new(Ollama::new(target.clone())?),
            AdapterKind::OpenAI => Arc::new(Chat::new(target.clone())?),
            api => Arc::new(Adapter::new(target.clone(), api)?),
        };
        Ok(Self(Arc::new(Connection {
            name: name.into(),
            target,
            api,
            efforts,
            accepted: AtomicUsize::new(0),
        })))
    }
}

impl Model for Provider {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn takes_grammar(&self) -> bool {
        self.0.target.is_llama_cpp
    }

    fn stream(&self, request: Request) -> BoxStream<'static, Result<Chunk, ModelError>> {
        let connection = self.0.clone();
        let chunks = async move {
            let (first, rest) = match connection.open(request).await {
                Ok(opened) => opened,
                Err(error) => return stream::iter([Err(error)]).boxed(),
            };
            let rest = Some(rest).filter(|_| matches!(first, Chunk::Text(_)));
            let rest = stream::unfold((connection, rest), |(connection, events)| async move {
                let mut events = events?;
                let chunk = connection.next(&mut events).await.map_err(|trouble| {
                    ModelError(format!("The reply broke off. {}", connection.explain(&trouble)))
                });
                let events = matches!(chunk, Ok(Chunk::Text(_))).then_some(events);
                Some((chunk, (connection, events)))
            });
            stream::iter([Ok(first)]).chain(rest).boxed()
        };
        stream::once(chunks).flatten().boxed()
    }
}

impl Connection {
    /// Sends the request until it gives a first chunk. After that, sending it again would repeat text.
    async fn open(&self, mut request: Request) -> Result<(Chunk, Peekable<Reading>), ModelError> {
        let (mut attempt, mut effort) = (0, self.accepted.load(Ordering::Relaxed));
        loop {
            let mut events = self.api.clone().send(request.clone(), self.efforts[effort].clone()).peekable();
            let trouble = match self.next(&mut events).await {
                Ok(first) => {
                    self.accepted.store(effort, Ordering::Relaxed);
                    return Ok((first, events));
                }
                Err(trouble) => trouble,
            };
            if trouble.is_about_thinking() && effort + 1 < self.efforts.len() {
                effort += 1;
                continue;
            }
            if trouble.is_too_long() && request.forget_half() {
                tracing::warn!(
                    model = self.name,
                    "leaving out old turns, since {trouble}; lower `history_bytes`"
                );
                continue;
            }
            let Some(wait) = trouble.wait(attempt).filter(|_| attempt < self.target.options.retries) else {
                return Err(ModelError(self.explain(&trouble)));
            };
            drop(events);
            tracing::warn!(model = self.name, ?wait, "retrying: {trouble}");
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    async fn next(&self, events: &mut Peekable<Reading>) -> Result<Chunk, Trouble> {
        let limit = self.target.options.timeout;
        loop {
            let event =
                tokio::time::timeout(limit, events.next()).await.map_err(|_| Trouble::Silent(limit))?;
            match event.ok_or(Trouble::Closed)?? {
                Chunk::Text(text) if text.is_empty() => {}
                Chunk::Text(text) => return Ok(Chunk::Text(with_arrived(text, events))),
                chunk => return Ok(chunk),
            }
        }
    }

    fn explain(&self, trouble: &Trouble) -> String {
        format!("{} at {}: {trouble}", self.name, self.target.url.origin().ascii_serialization())
    }
}

/// `text`, and what follows it without a wait.
fn with_arrived(mut text: String, events: &mut Peekable<Reading>) -> String {
    let is_text = |event: &Result<_, _>| matches!(event, Ok(Chunk::Text(_)));
    while text.len() < JOINED_BYTES
        && let Some(Some(Ok(Chunk::Text(more)))) = Pin::new(&mut *events).next_if(is_text).now_or_never()
    {
        text += &more;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn openai_is_asked_through_responses_where_its_models_need_that() {
        let cases = [
            (None, "gpt-5.6", "https://api.openai.com/v1/", AdapterKind::OpenAIResp),
            (Some("https://api.openai.com/v1"), "o3", "https://api.openai.com/v1/", AdapterKind::OpenAIResp),
            (None, "gpt-4.1", "https://api.openai.com/v1/", AdapterKind::OpenAI),
            (Some("http://localhost"), "gpt-5.6", "http://localhost/v1/", AdapterKind::OpenAI),
            (Some("http://localhost/a/responses"), "any", "http://localhost/a/", AdapterKind::OpenAIResp),
        ];
        for (base_url, model, url, api) in cases {
            assert_eq!(KINDS[0].locate(base_url, model), Ok((url.parse().unwrap(), api)));
        }
    }
}
