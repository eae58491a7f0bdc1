//! A log in one renderer's dialect. What a message becomes depends on every message before it.

use std::pin::pin;

use futures::TryStreamExt;
use serde_json::Value;
use weft_ui::{Diagnostic, Message, Name};
use weft_ui_agent::{Event, Renderer};

use super::warm::Warm;
use crate::{Conversation, Result};

/// Translates the events that follow some place in a log.
#[derive(Clone)]
pub(crate) struct Translation {
    capabilities: Value,
    renderer: Renderer,
    position: u64,
}

/// One event, as a renderer must be sent it.
pub(crate) struct Change {
    pub surface_id: Option<Name>,
    pub creates: bool,
    pub messages: Vec<Value>,
    /// What the dialect cannot say.
    pub lost: Vec<Diagnostic>,
}

impl Translation {
    /// At the start of a log.
    pub fn new(conversation: &Conversation, capabilities: Value) -> Result<Self> {
        let renderer = conversation.agent()?.renderer(&capabilities)?;
        Ok(Self { capabilities, renderer, position: 0 })
    }

    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// Moves a new one past the event `last`. The log keeps a copy, so that the next turn need not start over.
    pub async fn skip_to(self, conversation: &Conversation, last: u64) -> Result<Self> {
        if last == 0 || self.renderer.is_native() {
            return Ok(self);
        }
        let fits = |kept: &mut Box<Self>| kept.position <= last && kept.capabilities == self.capabilities;
        let kept = conversation.0.lock().await.translation().take_if(fits);
        let mut this = kept.map_or(self, |kept| *kept);
        let mut pages = pin!(conversation.pages(this.position, last));
        while let Some(page) = pages.try_next().await? {
            for entry in page.iter().filter(|entry| !entry.is_memo()) {
                this.write(&entry.event()?);
            }
        }
        this.position = last;
        *conversation.0.lock().await.translation() = Some(this.clone().into());
        Warm::keep(&conversation.0);
        Ok(this)
    }

    /// `None` for an event that draws nothing.
    pub fn write(&mut self, event: &Event) -> Option<Change> {
        match event {
            Event::Message(message) => Some(self.write_message(message)),
            Event::Edit(edit) => Some(self.write_message(&edit.to_message())),
            _ => None,
        }
    }

    pub fn write_message(&mut self, message: &Message) -> Change {
        let (messages, lost) = self.renderer.write(message);
        let creates = matches!(message, Message::CreateSurface(_));
        Change { surface_id: message.surface_id().map(Name::from), creates, messages, lost }
    }
}
