//! A turn as AG-UI's events.

use std::collections::HashMap;

use serde_json::{Value, json};
use weft_ui::Name;
use weft_ui_agent::{ClientCall, End, Status, ToolProgress, ToolStatus, Usage};

use super::RunInput;
use crate::Result;
use crate::conversation::Change;
use crate::transport::Output;

const VERSION: &str = "1.0";
const ACTIVITY: &str = "a2ui-surface";

/// Each method that gives events gives those since the last, as JSON.
#[derive(Default)]
pub(super) struct Run {
    thread_id: String,
    run_id: String,
    /// Clients before 1.0 refuse the outcomes that it added.
    knows_outcomes: bool,
    activities: HashMap<Name, Activity>,
    /// The event with which the text that is being written began.
    open_text: Option<u64>,
    /// Our id for each open call, since a provider's may recur.
    calls: HashMap<String, String>,
    /// The calls that are left for the client to answer.
    pending: Vec<String>,
    events: Vec<String>,
    over: bool,
}

struct Activity {
    /// The event that created its surface, which names it in every run.
    created: u64,
    /// Whether this run has sent its snapshot.
    is_sent: bool,
}

impl Run {
    pub fn start(RunInput { thread_id, run_id, protocol_version, .. }: RunInput) -> Self {
        let mut run =
            Self { thread_id, run_id, knows_outcomes: protocol_version.is_some(), ..Self::default() };
        let mut started = run.boundary("RUN_STARTED");
        started["protocolVersion"] = VERSION.into();
        run.emit(started);
        run
    }

    /// Ends a run that has no turn.
    pub fn answer(mut self, messages: Vec<Value>) -> Vec<String> {
        self.pass_on(messages);
        self.emit(self.boundary("RUN_FINISHED"));
        self.events
    }

    pub fn write(&mut self, batch: Result<Vec<(u64, Output)>>) -> Vec<String> {
        match batch {
            Ok(outputs) => outputs.into_iter().for_each(|(id, output)| match output {
                Output::Text(text) => self.say(id, &text),
                Output::Screen(change) => self.draw(id, change),
                Output::Tool(progress) => self.call(id, progress),
                Output::ClientCall(ClientCall { id, name, arguments, .. }) => {
                    self.announce(&id, &name, &arguments.to_string());
                    self.pending.push(id);
                }
                Output::End(end) => self.end(end),
            }),
            Err(error) => {
                let mut event = error.to_json();
                event["type"] = "RUN_ERROR".into();
                self.emit(event);
            }
        }
        std::mem::take(&mut self.events)
    }

    /// Whether its turn has ended.
    pub fn is_over(&self) -> bool {
        self.over
    }

    fn emit(&mut self, event: Value) {
        self.events.push(event.to_string());
    }

    fn boundary(&self, kind: &str) -> Value {
        json!({"type": kind, "threadId": self.thread_id, "runId": self.run_id})
    }

    fn name(&self, event: u64) -> String {
        format!("{}-{event}", self.thread_id)
    }

    /// Sends A2UI messages that belong to no surface.
    fn pass_on(&mut self, messages: Vec<Value>) {
        messages.into_iter().for_each(|it| self.emit(json!({"type": "CUSTOM", "name": "a2ui", "value": it})));
    }

    fn say(&mut self, id: u64, text: &str) {
        let delta = if self.open_text.is_some() { text } else { text.trim_start_matches(['\r', '\n']) };
        if delta.is_empty() {
            return;
        }
        let message = self.name(self.open_text.unwrap_or(id));
        if self.open_text.is_none() {
            self.open_text = Some(id);
            self.emit(json!({"type": "TEXT_MESSAGE_START", "messageId": message, "role": "assistant"}));
        }
        self.emit(json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": message, "delta": delta}));
    }

    fn close_text(&mut self) {
        if let Some(id) = self.open_text.take() {
            self.emit(json!({"type": "TEXT_MESSAGE_END", "messageId": self.name(id)}));
        }
    }

    /// A snapshot stands alone, so a client that has lost its messages can draw it. Deltas then add to it.
    fn draw(&mut self, id: u64, Change { surface_id, creates, messages, .. }: Change) {
        let Some(surface_id) = surface_id else { return self.pass_on(messages) };
        if creates {
            self.activities.remove(&surface_id);
            // An earlier turn's surface stays where it is, and does not divide the prose.
            if self.open_text.is_some_and(|began| began < id) {
                self.close_text();
            }
        }
        let activity = self.activities.entry(surface_id).or_insert(Activity { created: id, is_sent: false });
        if messages.is_empty() {
            return;
        }
        let (created, is_sent) = (activity.created, std::mem::replace(&mut activity.is_sent, true));
        let kind = if is_sent { "ACTIVITY_DELTA" } else { "ACTIVITY_SNAPSHOT" };
        let mut event = json!({"type": kind, "messageId": self.name(created), "activityType": ACTIVITY});
        if is_sent {
            let add = |message| json!({"op": "add", "path": "/a2ui_operations/-", "value": message});
            event["patch"] = messages.into_iter().map(add).collect();
        } else {
            event["replace"] = true.into();
            event["content"]["a2ui_operations"] = messages.into();
        }
        self.emit(event);
    }

    fn announce(&mut self, call: &str, name: &str, arguments: &str) {
        self.close_text();
        self.emit(json!({"type": "TOOL_CALL_START", "toolCallId": call, "toolCallName": name}));
        self.emit(json!({"type": "TOOL_CALL_ARGS", "toolCallId": call, "delta": arguments}));
        self.emit(json!({"type": "TOOL_CALL_END", "toolCallId": call}));
    }

    /// Arguments and results are between the model and the tool. A client is told only how the call went.
    fn call(&mut self, id: u64, ToolProgress { id: own, name, status }: ToolProgress) {
        let call = self.calls.remove(&own).unwrap_or_else(|| {
            let call = format!("{}-call", self.name(id));
            self.announce(&call, &name, "{}");
            call
        });
        if status == ToolStatus::Running {
            self.calls.insert(own, call);
            return;
        }
        let (message, content) = (self.name(id), json!({"status": status}).to_string());
        self.emit(
            json!({"type": "TOOL_CALL_RESULT", "messageId": message, "toolCallId": call, "content": content}),
        );
    }

    fn end(&mut self, End { status, error, usage }: End) {
        self.close_text();
        self.over = true;
        let mut event = match error {
            Some(message) => json!({"type": "RUN_ERROR", "message": message, "code": status}),
            None => self.boundary("RUN_FINISHED"),
        };
        if status == Status::Cancelled && self.knows_outcomes {
            event["outcome"] = json!({"type": "cancelled"});
        } else if status == Status::Done && self.knows_outcomes && !self.pending.is_empty() {
            event["outcome"] = json!({"type": "success", "pendingToolCallIds": self.pending});
        }
        if let Some(Usage { input, cached, output }) = usage {
            event["usage"] =
                json!([{"inputTokens": input, "outputTokens": output, "totalTokens": input + output}]);
            // A count that the provider did not give is 0 here, and must be absent there.
            if cached > 0 {
                event["usage"][0]["cachedInputTokens"] = cached.into();
            }
        }
        self.emit(event);
    }
}
