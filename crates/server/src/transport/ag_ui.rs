//! AG-UI: a thread is a conversation, a run is a turn, and each surface is an activity.

use std::collections::HashMap;

use axum::response::Response;
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use weft_ui::Name;
use weft_ui::dialect::{COPILOTKIT_BASIC_ID, Wire};
use weft_ui_agent::{Agent, End, ToolProgress, ToolStatus};

use super::reading::Change;
use super::{Ask, CAPABILITIES, Choice, Outcome, Output, Reading, conversation, either, event_stream};
use crate::http::{Body, Parameters};
use crate::{Caller, Conversation, Error, Result};

const ACTIVITY: &str = "a2ui-surface";
/// Begins the description of the context entry in which CopilotKit names its catalog.
const SCHEMA_CONTEXT: &str = "A2UI Component Schema";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunInput {
    thread_id: String,
    run_id: String,
    #[serde(default)]
    messages: Vec<Value>,
    #[serde(default)]
    context: Vec<Value>,
    #[serde(default)]
    forwarded_props: Value,
}

impl RunInput {
    /// The conversation has the history already, so only the latest message is read.
    fn ask(&self) -> Result<Ask> {
        let mut ask = Ask { key: Some(self.run_id.clone()), ..Ask::default() };
        let action = &self.forwarded_props["a2uiAction"];
        if !action.is_null() {
            return ask.add_reply(action.clone()).map(|()| ask);
        }
        let spoken = |message: &&Value| matches!(message["role"].as_str(), Some("user" | "assistant"));
        let latest = self.messages.iter().rfind(spoken).filter(|message| message["role"] == "user");
        match latest.map(|message| &message["content"]) {
            Some(Value::String(text)) => ask.text.push(text.clone()),
            Some(Value::Array(parts)) => {
                for part in parts {
                    let text = part["text"].as_str();
                    ask.text.push(text.ok_or(Error::Invalid("this agent takes only text".into()))?.into());
                }
            }
            _ => {}
        }
        Ok(ask)
    }

    /// A client that says nothing is taken for CopilotKit.
    fn capabilities(&self, agent: &Agent, wire: Option<Wire>) -> Value {
        let stated = either(&self.forwarded_props, CAPABILITIES).cloned();
        stated.or_else(|| wire.map(|wire| agent.usual_capabilities(wire))).unwrap_or_else(|| {
            let own = agent.catalogs().iter().map(|catalog| json!(catalog.id()));
            let usual = || [json!(COPILOTKIT_BASIC_ID)].into_iter().chain(own.filter(is_custom)).collect();
            let ids: Vec<Value> = self.named_catalog().map_or_else(usual, |id| vec![id]);
            json!({Wire::V0_9.version(): {"supportedCatalogIds": ids}})
        })
    }

    fn named_catalog(&self) -> Option<Value> {
        let is_schema =
            |entry: &&Value| entry["description"].as_str().is_some_and(|it| it.starts_with(SCHEMA_CONTEXT));
        let schema: Value =
            serde_json::from_str(self.context.iter().find(is_schema)?["value"].as_str()?).ok()?;
        schema.get("catalogId").cloned()
    }
}

fn is_custom(id: &Value) -> bool {
    id != weft_ui::catalog::BASIC_ID && id != weft_ui::catalog::EXTENDED_ID
}

pub(super) async fn run(
    caller: Caller,
    Parameters(choice): Parameters<Choice>,
    Body(input): Body<RunInput>,
) -> Result<Response> {
    let ask = input.ask()?;
    let conversation = conversation(&caller, Some(&input.thread_id), choice.app.as_deref()).await?;
    let agent = conversation.agent()?;
    let renderer = agent.renderer(&input.capabilities(agent, choice.wire))?;
    let outcome = ask.send(&conversation, &renderer, &input.forwarded_props).await?;
    let mut run = Run { thread_id: input.thread_id, run_id: input.run_id, ..Run::default() };
    let started = stream::iter([run.boundary("RUN_STARTED")]);
    let turn = match outcome {
        Outcome::Turn(turn) => turn,
        Outcome::Answers(answers) => {
            let rest = answers.into_iter().map(custom).chain([run.boundary("RUN_FINISHED")]);
            return Ok(event_stream(started.chain(stream::iter(rest))));
        }
    };
    run.attendance = Some(Attendance { conversation: conversation.clone(), turn });
    let reading = Reading::open(&conversation, turn, renderer, |id, change| run.recall(id, change)).await?;
    Ok(event_stream(started.chain(reading.batches().flat_map(move |batch| stream::iter(run.write(batch))))))
}

/// An A2UI message that belongs to no surface.
fn custom(message: Value) -> Value {
    json!({"type": "CUSTOM", "name": "a2ui", "value": message})
}

/// A client stops a run by hanging up, so dropping this cancels the turn if it still runs.
struct Attendance {
    conversation: Conversation,
    turn: u64,
}

impl Drop for Attendance {
    fn drop(&mut self) {
        let (conversation, turn) = (self.conversation.clone(), self.turn);
        tokio::spawn(async move {
            if conversation.inspect(|session, _| session.running()).await == Ok(Some(turn)) {
                conversation.cancel().await.ok();
            }
        });
    }
}

struct Activity {
    /// The event that created its surface, which names it in every run.
    created: u64,
    /// All its operations, until this run has sent them as a snapshot.
    unsent: Option<Vec<Value>>,
}

/// Writes a turn as AG-UI's events.
#[derive(Default)]
struct Run {
    thread_id: String,
    run_id: String,
    attendance: Option<Attendance>,
    activities: HashMap<Name, Activity>,
    open_text: Option<String>,
    /// Our id for each open call, since a provider's may recur.
    calls: HashMap<String, String>,
    events: Vec<Value>,
}

impl Run {
    fn boundary(&self, kind: &str) -> Value {
        json!({"type": kind, "threadId": self.thread_id, "runId": self.run_id})
    }

    fn name(&self, event: u64) -> String {
        format!("{}-{event}", self.thread_id)
    }

    fn write(&mut self, batch: Result<Vec<(u64, Output)>>) -> Vec<Value> {
        match batch {
            Ok(outputs) => outputs.into_iter().for_each(|(id, output)| match output {
                Output::Text(text) => self.say(id, &text),
                Output::Screen(change) => self.draw(id, change),
                Output::Tool(progress) => self.call(id, progress),
                Output::End(end) => self.end(end),
            }),
            Err(error) => {
                let mut event = error.to_json();
                event["type"] = "RUN_ERROR".into();
                self.events.push(event);
            }
        }
        std::mem::take(&mut self.events)
    }

    fn say(&mut self, id: u64, text: &str) {
        let delta = if self.open_text.is_some() { text } else { text.trim_start_matches(['\r', '\n']) };
        if delta.is_empty() {
            return;
        }
        if self.open_text.is_none() {
            self.open_text = Some(self.name(id));
            self.events.push(
                json!({"type": "TEXT_MESSAGE_START", "messageId": self.open_text, "role": "assistant"}),
            );
        }
        self.events
            .push(json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": self.open_text, "delta": delta}));
    }

    fn close_text(&mut self) {
        self.events
            .extend(self.open_text.take().map(|id| json!({"type": "TEXT_MESSAGE_END", "messageId": id})));
    }

    fn activity(&mut self, id: u64, surface_id: Name, creates: bool) -> &mut Activity {
        if creates {
            self.activities.remove(&surface_id);
        }
        self.activities.entry(surface_id).or_insert(Activity { created: id, unsent: Some(Vec::new()) })
    }

    fn recall(&mut self, id: u64, Change { surface_id, creates, messages }: Change) {
        if let Some(surface_id) = surface_id {
            self.activity(id, surface_id, creates).unsent.get_or_insert_default().extend(messages);
        }
    }

    /// A snapshot stands alone, so a client that has lost its messages can draw it. Deltas then add to it.
    fn draw(&mut self, id: u64, Change { surface_id, creates, messages }: Change) {
        let Some(surface_id) = surface_id else {
            return self.events.extend(messages.into_iter().map(custom));
        };
        if creates {
            self.close_text();
        }
        let activity = self.activity(id, surface_id, creates);
        if messages.is_empty() {
            return;
        }
        let created = activity.created;
        let mut event = match activity.unsent.take() {
            Some(mut operations) => {
                operations.extend(messages);
                json!({"type": "ACTIVITY_SNAPSHOT", "replace": true, "content": {"a2ui_operations": operations}})
            }
            None => {
                let add =
                    |message: Value| json!({"op": "add", "path": "/a2ui_operations/-", "value": message});
                json!({"type": "ACTIVITY_DELTA", "patch": messages.into_iter().map(add).collect::<Vec<_>>()})
            }
        };
        event["messageId"] = self.name(created).into();
        event["activityType"] = ACTIVITY.into();
        self.events.push(event);
    }

    /// Arguments and results are between the model and the tool. A client is told only how the call went.
    fn call(&mut self, id: u64, ToolProgress { id: own, name, status }: ToolProgress) {
        let call = self.calls.remove(&own).unwrap_or_else(|| {
            self.close_text();
            let call = format!("{}-call", self.name(id));
            self.events.extend([
                json!({"type": "TOOL_CALL_START", "toolCallId": call, "toolCallName": name}),
                json!({"type": "TOOL_CALL_ARGS", "toolCallId": call, "delta": "{}"}),
                json!({"type": "TOOL_CALL_END", "toolCallId": call}),
            ]);
            call
        });
        if status == ToolStatus::Running {
            self.calls.insert(own, call);
            return;
        }
        let (message, content) = (self.name(id), json!({"status": status}).to_string());
        self.events.push(
            json!({"type": "TOOL_CALL_RESULT", "messageId": message, "toolCallId": call, "content": content}),
        );
    }

    fn end(&mut self, end: End) {
        self.close_text();
        self.attendance.take();
        let event = match end.error {
            Some(message) => json!({"type": "RUN_ERROR", "message": message, "code": end.status}),
            None => self.boundary("RUN_FINISHED"),
        };
        self.events.push(event);
    }
}
