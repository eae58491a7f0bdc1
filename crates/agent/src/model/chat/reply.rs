//! A chat completion's server-sent events.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use weft_ui::limits::REPLY_BYTES;

use crate::http::plain;
use crate::model::ending::Ending;
use crate::model::retry::Trouble;
use crate::{Chunk, ToolCall, ToolSpec, Usage};

/// The reasons with which compatible servers give up. Others that OpenAI lacks, such as `eos`, are ordinary ends.
const GAVE_UP: [&str; 3] = ["error", "abort", "insufficient_system_resource"];

/// Nearly every frame has only text. What the others have, servers write in too many ways to give it a type.
#[derive(Deserialize)]
struct Frame {
    choices: Option<Vec<Choice>>,
    usage: Option<Box<Value>>,
    error: Option<Box<Value>>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Box<Delta>>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Box<Value>>,
    reasoning_content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Value>>,
}

#[derive(Default)]
pub(super) struct Reply {
    tools: Arc<[ToolSpec]>,
    /// Of the event that is being read.
    data: String,
    /// Servers that send `reasoning_content` want it back, and others refuse it.
    reasoning: String,
    calls: Vec<Call>,
    ending: Ending,
}

struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Reply {
    pub fn new(tools: Arc<[ToolSpec]>) -> Self {
        Self { tools, ..Self::default() }
    }

    /// Takes one line. A blank one ends an event.
    pub fn read(&mut self, line: &str) -> Result<Option<Chunk>, Trouble> {
        if let Some(data) = line.trim_start_matches('\u{feff}').strip_prefix("data:") {
            self.data.extend([data, "\n"]);
        }
        if self.data.len() > REPLY_BYTES {
            return Err(Trouble::Other(format!("it sent an event of over {REPLY_BYTES} bytes")));
        }
        if !line.is_empty() {
            return Ok(None);
        }
        let chunk = match self.data.trim_ascii() {
            "" => None,
            "[DONE]" => Some(self.finish()?),
            frame => Some(self.take(serde_json::from_str(frame).map_err(Trouble::Foreign)?)?),
        };
        self.data.clear();
        Ok(chunk)
    }

    fn take(&mut self, Frame { choices, usage, error }: Frame) -> Result<Chunk, Trouble> {
        if let Some(error) = error {
            return Err(Trouble::reported(&error));
        }
        self.ending.usage = usage.and_then(|usage| count(&usage)).or(self.ending.usage);
        let Some(Choice { delta, finish_reason }) = choices.into_iter().flatten().next() else {
            return Ok(Chunk::Text(String::new()));
        };
        if let Some(reason) = finish_reason.filter(|reason| !reason.is_empty()) {
            self.ending.stop = Some(reason.into());
        }
        Ok(Chunk::Text(delta.map(|delta| self.add(*delta)).unwrap_or_default()))
    }

    /// Gives its text.
    fn add(&mut self, Delta { content, reasoning_content, refusal, tool_calls }: Delta) -> String {
        self.reasoning.extend(reasoning_content);
        self.ending.refusal.extend(refusal);
        tool_calls.iter().flatten().for_each(|part| self.add_to_call(part));
        match content.map(|content| *content) {
            Some(Value::String(text)) => text,
            // Mistral's reasoning models send a list of thoughts and texts.
            Some(Value::Array(parts)) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            _ => String::new(),
        }
    }

    /// Compatible servers count calls from 1, give them all one index, or give none.
    fn add_to_call(&mut self, part: &Value) {
        let (index, function) = (part["index"].as_u64(), &part["function"]);
        let [id, name] = [&part["id"], &function["name"]].map(|it| it.as_str().unwrap_or_default());
        let arguments =
            Some(&function["arguments"]).filter(|it| !it.is_null()).map(plain).unwrap_or_default();
        let goes_on =
            |call: &&mut Call| name.is_empty() || if id.is_empty() { index.is_some() } else { id == call.id };
        match self.calls.iter_mut().rfind(|call| call.index == index).filter(goes_on) {
            Some(call) => {
                call.arguments += &arguments;
                if call.name.is_empty() {
                    call.name = name.into();
                }
            }
            None => self.calls.push(Call { index, id: id.into(), name: name.into(), arguments }),
        }
    }

    /// Arguments that are not JSON stay a string.
    fn finish(&mut self) -> Result<Chunk, Trouble> {
        let Self { tools, reasoning, calls, ending, .. } = std::mem::take(self);
        let calls = calls.into_iter().map(|Call { id, name, arguments, .. }| {
            ToolCall::new(&id, name, serde_json::from_str(&arguments).unwrap_or(Value::String(arguments)))
        });
        let native = (!reasoning.is_empty()).then(|| reasoning.into());
        let ending = Ending { calls: calls.collect(), native, ..ending };
        ending.complete(&tools, |reason| GAVE_UP.contains(&reason)).map(Chunk::Done)
    }
}

fn count(usage: &Value) -> Option<Usage> {
    let input = usage["prompt_tokens"].as_u64();
    let output = usage["completion_tokens"]
        .as_u64()
        .or(usage["completion_tokens_details"]["reasoning_tokens"].as_u64());
    input.or(output)?;
    Some(Usage {
        input: input.unwrap_or_default(),
        cached: usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or_default(),
        output: output.unwrap_or_default(),
    })
}
