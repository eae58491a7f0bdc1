//! OpenAI's Responses API, Anthropic's and Gemini's, through genai's adapters.

mod frames;
mod messages;

use std::sync::{Arc, Mutex, PoisonError};

use futures::{StreamExt, future, stream};
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatStreamEvent, ContentPart, ReasoningEffort, StopReason, StreamEnd};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::json;

use self::frames::Frames;
use super::ending::Ending;
use super::provider::{Api, Reading, Target};
use super::retry::Trouble;
use super::thinking::{keyword, reasons};
use super::{Chunk, Completion, Request};
use crate::http::{self, json_or_text, root_cause};
use crate::{SetupError, ToolCall, ToolSpec, Usage};

pub(super) struct Adapter {
    target: Target,
    api: AdapterKind,
    client: genai::Client,
}

impl Adapter {
    pub fn new(target: Target, api: AdapterKind) -> Result<Self, SetupError> {
        let client = genai::Client::builder().with_reqwest(http::client()?).build();
        let client = client.map_err(|error| SetupError(error.to_string()))?;
        Ok(Self { target, api, client })
    }

    async fn open(&self, request: &Request, effort: Option<ReasoningEffort>) -> Reading {
        let frames = Arc::new(Mutex::new(Frames::default()));
        let reader = frames.clone();
        let options = self.options(request, effort).with_raw_frame_fn(move |_, frame| {
            reader.lock().unwrap_or_else(PoisonError::into_inner).read(frame.data);
        });
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(self.target.url.to_string()),
            auth: AuthData::from_single(self.target.key_or_none()),
            model: ModelIden::new(self.api, self.target.model.clone()),
        };
        let chat = messages::request(request, self.api);
        let events = match self.client.exec_chat_stream(target, chat, Some(&options)).await {
            Ok(response) => response.stream,
            Err(error) => return stream::iter([Err(error.into())]).boxed(),
        };
        let (api, tools) = (self.api, request.tools.clone());
        let events = events.filter(|event| future::ready(!matches!(event, Ok(ChatStreamEvent::Start))));
        let closed = stream::iter([Ok(ChatStreamEvent::End(StreamEnd::default()))]);
        let chunks = events.chain(closed).map(move |event| {
            let mut frames = frames.lock().unwrap_or_else(PoisonError::into_inner);
            match event {
                Ok(ChatStreamEvent::Chunk(chunk)) => Ok(Chunk::Text(chunk.content)),
                Ok(ChatStreamEvent::End(end)) => completion(end, &mut frames, api, &tools).map(Chunk::Done),
                Ok(_) => Ok(Chunk::Text(String::new())),
                // A frame of Gemini's with no candidate: a blocked prompt, or only a count of tokens.
                Err(genai::Error::ChatResponse { body, .. })
                    if api == AdapterKind::Gemini && body.get("error").is_none() =>
                {
                    Ok(Chunk::Text(String::new()))
                }
                Err(error) => Err(frames.failure.as_ref().map_or_else(|| error.into(), Trouble::reported)),
            }
        });
        chunks.boxed()
    }

    fn options(&self, request: &Request, effort: Option<ReasoningEffort>) -> ChatOptions {
        let (Target { model, options, .. }, uses_tools) = (&self.target, !request.tools.is_empty());
        // A tool loop must hand reasoning back as it came. Gemini's signatures come unasked.
        let keeps_reasoning = match self.api {
            AdapterKind::Gemini => false,
            AdapterKind::OpenAIResp => uses_tools && reasons(model),
            _ => uses_tools,
        };
        let mut body = json!({});
        if self.api == AdapterKind::OpenAIResp && keeps_reasoning {
            // genai would ask for a summary too, which only a verified organisation may.
            let effort = effort.as_ref().map(keyword);
            body["reasoning"] = effort.map_or(json!({}), |effort| json!({"effort": effort}));
        }
        // Given no effort, genai would take the end of a name such as `qwen3-max` for one. These send nothing.
        let silent = match self.api {
            AdapterKind::OpenAIResp => ReasoningEffort::Budget(0),
            _ => ReasoningEffort::Zero,
        };
        ChatOptions {
            temperature: options.temperature,
            max_tokens: options.max_tokens,
            reasoning_effort: effort.or(ReasoningEffort::from_model_name(model).0.and(Some(silent))),
            capture_usage: Some(true),
            capture_tool_calls: Some(uses_tools),
            capture_reasoning_content: Some(keeps_reasoning),
            extra_body: Some(body),
            ..ChatOptions::default()
        }
    }
}

impl Api for Adapter {
    fn send(self: Arc<Self>, request: Request, effort: Option<ReasoningEffort>) -> Reading {
        stream::once(async move { self.open(&request, effort).await }).flatten().boxed()
    }
}

fn completion(
    end: StreamEnd,
    frames: &mut Frames,
    api: AdapterKind,
    tools: &[ToolSpec],
) -> Result<Completion, Trouble> {
    let stop = frames.blocked.take().map(StopReason::ContentFilter).or(end.captured_stop_reason);
    // Every frame of Gemini's has a count of tokens, which therefore does not show that it was the last.
    if stop.is_none() && api == AdapterKind::Gemini {
        return Err(Trouble::Closed);
    }
    let count = |tokens: Option<i32>| tokens.unwrap_or_default().max(0) as u64;
    let usage = end.captured_usage.map(|usage| Usage {
        input: count(usage.prompt_tokens),
        cached: count(usage.prompt_tokens_details.and_then(|details| details.cached_tokens)),
        output: count(
            usage.completion_tokens.or(usage.completion_tokens_details.and_then(|it| it.reasoning_tokens)),
        ),
    });
    let parts = end.captured_content.map(|content| content.into_parts()).unwrap_or_default();
    let calls = parts.iter().filter_map(ContentPart::as_tool_call);
    let calls: Vec<_> =
        calls.map(|it| ToolCall::new(&it.call_id, it.fn_name.clone(), it.fn_arguments.clone())).collect();
    let native = (!calls.is_empty()).then(|| json!(parts));
    let ending = Ending { stop, refusal: std::mem::take(&mut frames.refusal), usage, calls, native };
    ending.complete(tools, |_| api == AdapterKind::Gemini)
}

impl From<genai::Error> for Trouble {
    fn from(error: genai::Error) -> Self {
        match error {
            genai::Error::WebStream { error, .. } => match error.downcast::<genai::Error>() {
                Ok(inner) => (*inner).into(),
                Err(other) => Self::Network(root_cause(&*other)),
            },
            genai::Error::HttpError { status, body, headers, .. } => {
                Self::status(status, &headers, &json_or_text(&body))
            }
            genai::Error::ChatResponse { body, .. } => Self::reported(&body),
            genai::Error::StreamParse { serde_error, .. } => Self::Foreign(serde_error),
            other => Self::Other(other.to_string()),
        }
    }
}
