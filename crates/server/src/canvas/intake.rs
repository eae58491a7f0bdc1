//! Reading pushed messages. One of 0.8 depends on those before it, so they are kept in the log as they came.

use std::pin::pin;

use futures::TryStreamExt;
use serde_json::{Value, json};
use weft_ui::dialect::{Reader, Reading, split};
use weft_ui_agent::{Event, Memo, Ui};

use crate::{Conversation, Result};

const KEYS_0_8: [&str; 3] = ["beginRendering", "surfaceUpdate", "dataModelUpdate"];

#[derive(Clone, Default)]
pub(super) struct Intake {
    reader: Reader,
    /// It has read what the log keeps up to this event.
    pub position: u64,
    /// Until then there is nothing to keep.
    has_read_0_8: bool,
    /// Messages, and `null` where all before it was forgotten.
    unkept: Vec<Value>,
}

impl Intake {
    /// Reads what was pushed before a restart, or to another node, up to the event `last`.
    pub async fn catch_up(&mut self, conversation: &Conversation, last: u64) -> Result<()> {
        let mut pages = pin!(conversation.pages(self.position, last));
        while let Some(page) = pages.try_next().await? {
            for entry in page.iter().filter(|entry| entry.is_memo()) {
                match entry.event()? {
                    Event::Memo(Memo::Kept(Value::Null)) => *self = Self::default(),
                    Event::Memo(Memo::Kept(message)) => {
                        self.reader.read(message);
                        self.has_read_0_8 = true;
                    }
                    _ => {}
                }
            }
        }
        self.position = last;
        Ok(())
    }

    pub fn read(&mut self, text: &str) -> Reading {
        let entries: Vec<_> = split(text).collect();
        for message in entries.iter().filter_map(|entry| entry.value.as_ref().ok()) {
            let ended = message.get("deleteSurface").or(message.get("createSurface"));
            if KEYS_0_8.iter().any(|key| message.get(key).is_some()) {
                self.has_read_0_8 = true;
                self.unkept.push(message.clone());
            } else if let Some(id) = ended.and_then(|body| body["surfaceId"].as_str()) {
                self.unkept.extend(self.has_read_0_8.then(|| deletion(id)));
            }
        }
        self.reader.read_entries(entries)
    }

    /// What still waits for a `beginRendering`, which the next push may bring.
    pub fn waiting(&self) -> Reading {
        self.reader.clone().finish()
    }

    /// For a surface that was deleted by other means than a message.
    pub fn forget(&mut self, surface_id: &str) {
        self.reader.read(deletion(surface_id));
        self.unkept.extend(self.has_read_0_8.then(|| deletion(surface_id)));
    }

    pub fn forget_all(&mut self) {
        *self = Self { unkept: Vec::from_iter(self.has_read_0_8.then_some(Value::Null)), ..Self::default() };
    }

    /// Adds to the log what it has read since the last call.
    pub fn keep(&mut self, ui: &Ui) {
        self.unkept.drain(..).for_each(|message| ui.keep(message));
    }
}

fn deletion(surface_id: &str) -> Value {
    json!({"deleteSurface": {"surfaceId": surface_id}})
}
