//! What the way in which a stream ended means, whichever provider's it is.

use genai::chat::StopReason;
use serde_json::Value;

use super::retry::Trouble;
use super::{Completion, OUT_OF_TOKENS, ToolSpec, wire_name};
use crate::{ToolCall, Usage};

#[derive(Default)]
pub(super) struct Ending {
    pub stop: Option<StopReason>,
    /// The words with which the model declined.
    pub refusal: String,
    pub usage: Option<Usage>,
    /// Under the names that the provider was told.
    pub calls: Vec<ToolCall>,
    pub native: Option<Value>,
}

impl Ending {
    /// `gave_up` says which reasons that are not known mean that the reply is not whole.
    pub fn complete(self, tools: &[ToolSpec], gave_up: impl Fn(&str) -> bool) -> Result<Completion, Trouble> {
        let Self { stop, refusal, usage, mut calls, native } = self;
        let (refusal, cut_off) = match stop {
            None if usage.is_none() => return Err(Trouble::Closed),
            _ if !refusal.is_empty() => (Some(format!("the model refused (“{}”)", refusal.trim())), None),
            Some(StopReason::ContentFilter(why)) => (Some(format!("the provider filtered it ({why})")), None),
            Some(StopReason::MaxTokens(_)) => (None, Some(OUT_OF_TOKENS.into())),
            Some(StopReason::Other(why)) if gave_up(&why) => {
                return Err(Trouble::Reported(format!("it stopped with {why}")));
            }
            _ => (None, None),
        };
        for call in &mut calls {
            let tool = tools.iter().find(|tool| wire_name(&tool.name) == call.name);
            tool.iter().for_each(|tool| call.name.clone_from(&tool.name));
        }
        Ok(Completion { calls, usage, refused: refusal.is_some(), cut_off: refusal.or(cut_off), native })
    }
}
