//! What genai drops or misreads in a stream, taken from the raw frames.

use serde_json::Value;

/// Most frames are only text, and are not parsed a second time.
const TELLING: [&str; 4] = ["refusal", "blockReason", "response.failed", "response.incomplete"];

#[derive(Default)]
pub(super) struct Frames {
    /// The words with which the model declined.
    pub refusal: String,
    /// Why the provider would not read the prompt, or finish the reply.
    pub blocked: Option<String>,
    /// The error with which a response failed.
    pub failure: Option<Value>,
}

impl Frames {
    pub fn read(&mut self, frame: &str) {
        if !TELLING.iter().any(|part| frame.contains(part)) {
            return;
        }
        let frame: Value = serde_json::from_str(frame).unwrap_or_default();
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let response = &frame["response"];
        match frame["type"].as_str() {
            Some("response.refusal.delta") => self.refusal.extend(text(&frame["delta"])),
            Some("response.failed") => self.failure = Some(response["error"].clone()),
            Some("response.incomplete") => {
                let reason = text(&response["incomplete_details"]["reason"]);
                self.blocked = reason.filter(|reason| reason == "content_filter");
            }
            _ => self.blocked = self.blocked.take().or(text(&frame["promptFeedback"]["blockReason"])),
        }
    }
}
