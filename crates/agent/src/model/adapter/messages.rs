//! Our steps and tools as genai's, in the shape that each API accepts.

use std::collections::HashSet;

use genai::adapter::AdapterKind;
use genai::chat::{self, CacheControl, ChatMessage, ChatRequest, ContentPart, MessageContent, ToolResponse};
use serde::Deserialize;
use serde_json::Value;

use crate::model::wire_name;
use crate::{Request, Step, ToolCall};

pub(super) fn request(request: &Request, api: AdapterKind) -> ChatRequest {
    let mut writer = Writer { api, messages: Vec::new(), call_ids: HashSet::new() };
    if !request.system.is_empty() {
        writer.messages.push(ChatMessage::system(&*request.system));
        writer.mark(1);
    }
    let (marked, mut settled) = (request.cache_marks(), writer.messages.len());
    for (at, step) in request.steps.iter().enumerate() {
        writer.push(step);
        if at < request.settled {
            settled = writer.messages.len();
        }
        if api == AdapterKind::OpenAIResp && marked.contains(&at) {
            writer.mark(writer.messages.len());
        }
    }
    if api == AdapterKind::Anthropic {
        writer.mark(settled);
        if !request.tools.is_empty() {
            writer.mark(writer.messages.len());
        }
    }
    let tools = request.tools.iter().map(|tool| chat::Tool {
        // The Responses API would otherwise make every optional argument a required one.
        strict: (api == AdapterKind::OpenAIResp).then_some(false),
        ..chat::Tool::new(wire_name(&tool.name))
            .with_description(&tool.description)
            .with_schema(tool.parameters.clone())
    });
    let chat = ChatRequest::from_messages(writer.messages);
    if request.tools.is_empty() { chat } else { chat.with_tools(tools) }
}

struct Writer {
    api: AdapterKind,
    messages: Vec<ChatMessage>,
    call_ids: HashSet<String>,
}

impl Writer {
    fn push(&mut self, step: &Step) {
        match step {
            Step::User(text) => self.messages.push(ChatMessage::user(text.as_str())),
            Step::Assistant { text, calls, native } => self.push_reply(text, calls, native.as_ref()),
        }
    }

    /// `native` has the reasoning and the signatures. The rest is ours, which providers accept where they
    /// would refuse what the model wrote: blank text, or arguments that are no object.
    fn push_reply(&mut self, text: &str, calls: &[ToolCall], native: Option<&Value>) {
        let native = native.and_then(|native| Vec::<ContentPart>::deserialize(native).ok());
        let (mut parts, mut signatures, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for part in native.into_iter().flatten() {
            match part {
                ContentPart::ToolCall(call) => signatures.push(call.thought_signatures),
                reasoning => parts.push(reasoning),
            }
        }
        parts.extend((!text.trim().is_empty()).then(|| ContentPart::Text(text.into())));
        let mut signatures = signatures.into_iter();
        for call in calls {
            let (call_id, fn_name) = (self.call_id(&call.id), wire_name(&call.name));
            results.push(ToolResponse::new(&call_id, &call.result).with_fn_name(&fn_name));
            parts.push(ContentPart::ToolCall(chat::ToolCall {
                call_id,
                fn_name,
                fn_arguments: call.arguments.clone(),
                thought_signatures: signatures.next().flatten(),
            }));
        }
        if !parts.is_empty() {
            self.messages.push(ChatMessage::assistant(MessageContent::from_parts(parts)));
        }
        if !results.is_empty() {
            self.messages.push(ChatMessage::tool(MessageContent::from_tool_responses(results)));
        }
    }

    /// A conversation may have begun with another provider, whose ids repeat or have other characters.
    fn call_id(&mut self, id: &str) -> String {
        let is_strict = matches!(self.api, AdapterKind::Anthropic | AdapterKind::OpenAIResp);
        let fits = crate::tool::is_name(id) && !self.call_ids.contains(id);
        let id = if fits || !is_strict { id.into() } else { format!("weft_{}", self.call_ids.len()) };
        self.call_ids.insert(id.clone());
        id
    }

    /// Has the first `count` messages cached. genai sends marks only to models that take them.
    fn mark(&mut self, count: usize) {
        if let Some(last) = self.messages[..count].last_mut() {
            last.options = Some(CacheControl::Ephemeral.into());
        }
    }
}
