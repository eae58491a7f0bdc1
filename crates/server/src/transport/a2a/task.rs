//! A turn as a task. Its prose is an artifact, and its A2UI is in status messages, where renderers look for it.

use serde_json::{Value, json};
use weft_ui::dialect::Wire;
use weft_ui_agent::{End, Status};

use super::spelling::{Kind, Version};
use crate::transport::Output;

pub(super) struct Task {
    version: Version,
    wire: Wire,
    context_id: String,
    /// The conversation and the turn, so that any node can find it.
    id: String,
    has_prose: bool,
}

/// Some of a turn's outputs, added up.
#[derive(Default)]
struct Progress {
    last_event: u64,
    text: String,
    messages: Vec<Value>,
    end: Option<End>,
}

impl Progress {
    fn add(&mut self, (id, output): (u64, Output)) {
        self.last_event = id;
        match output {
            Output::Text(text) => self.text.push_str(&text),
            Output::Screen(change) => self.messages.extend(change.messages),
            Output::End(end) => self.end = Some(end),
            Output::Tool(_) | Output::ClientCall(_) => {}
        }
    }
}

/// The state of a task that has ended so, or is running.
pub(super) fn state(version: Version, end: Option<&End>) -> String {
    let name = match end.map(|end| end.status) {
        None => "working",
        Some(Status::Done) => "completed",
        Some(Status::Cancelled) => "canceled",
        Some(Status::Failed | Status::Interrupted) => "failed",
    };
    version.constant("TASK_STATE", name)
}

impl Task {
    pub fn new(version: Version, wire: Wire, conversation: &str, turn: u64) -> Self {
        Self {
            version,
            wire,
            context_id: conversation.into(),
            id: format!("{conversation}.{turn}"),
            has_prose: false,
        }
    }

    /// The conversation and turn that a task's id names.
    pub fn locate(id: &str) -> Option<(&str, u64)> {
        let (conversation, turn) = id.split_once('.')?;
        Some((conversation, turn.parse().ok()?))
    }

    /// The task after all of `outputs`. Its updates go on from there.
    pub fn whole(&mut self, outputs: Vec<(u64, Output)>) -> Value {
        let mut progress = Progress::default();
        outputs.into_iter().for_each(|output| progress.add(output));
        self.has_prose = !progress.text.is_empty();
        let artifacts: Vec<_> = self.has_prose.then(|| self.artifact(&progress.text)).into_iter().collect();
        let status = self.status(progress);
        let task =
            json!({"id": self.id, "contextId": self.context_id, "status": status, "artifacts": artifacts});
        self.version.tagged("task", task)
    }

    /// The stream's items for the next outputs, in their order.
    pub fn updates(&mut self, outputs: Vec<(u64, Output)>) -> Vec<Value> {
        let (mut items, mut progress) = (Vec::new(), Progress::default());
        for output in outputs {
            if !matches!(output.1, Output::Screen(_)) {
                self.flush(std::mem::take(&mut progress), &mut items);
            }
            progress.add(output);
        }
        self.flush(progress, &mut items);
        items
    }

    fn flush(&mut self, progress: Progress, items: &mut Vec<Value>) {
        let about = json!({"taskId": self.id, "contextId": self.context_id});
        if !progress.text.is_empty() {
            let mut update = about.clone();
            update["artifact"] = self.artifact(&progress.text);
            update["append"] = std::mem::replace(&mut self.has_prose, true).into();
            items.push(self.version.item(Kind::Artifact, update));
        }
        if progress.end.is_some() && self.has_prose {
            // Only now is it known that no more will come.
            let mut update = about.clone();
            update["artifact"] = self.artifact("");
            (update["append"], update["lastChunk"]) = (true.into(), true.into());
            items.push(self.version.item(Kind::Artifact, update));
        }
        if progress.end.is_some() || !progress.messages.is_empty() {
            let mut update = about;
            if self.version == Version::V0_3 {
                update["final"] = progress.end.is_some().into();
            }
            update["status"] = self.status(progress);
            items.push(self.version.item(Kind::Status, update));
        }
    }

    fn artifact(&self, text: &str) -> Value {
        json!({"artifactId": "reply", "parts": [self.version.text_part(text)]})
    }

    fn status(&self, Progress { last_event, messages, end, .. }: Progress) -> Value {
        let mut status = json!({"state": state(self.version, end.as_ref())});
        let mut parts = self.version.a2ui_parts(self.wire, messages);
        parts.extend(end.and_then(|end| end.error).map(|error| self.version.text_part(&error)));
        if !parts.is_empty() {
            let id = format!("{}.{last_event}", self.id);
            status["message"] = self.version.message("agent", &self.context_id, &id, parts);
            status["message"]["taskId"] = self.id.as_str().into();
        }
        status
    }
}
