//! One turn, as one renderer must be sent it.

use futures::{Stream, stream};
use serde_json::Value;
use weft_ui::{Message, Name};
use weft_ui_agent::{End, Event, Renderer, ToolProgress};

use crate::{Conversation, Error, Feed, Result};

const NO_TURN: Error = Error::NotFound("task");

pub(super) enum Output {
    Text(String),
    Screen(Change),
    Tool(ToolProgress),
    End(End),
}

/// One message, in the renderer's dialect.
pub(super) struct Change {
    pub surface_id: Option<Name>,
    pub creates: bool,
    pub messages: Vec<Value>,
}

/// Each output comes with its event's id.
pub(super) struct Reading {
    feed: Feed,
    renderer: Box<Renderer>,
    ready: Vec<(u64, Output)>,
    ended: bool,
}

impl Reading {
    /// A translation depends on every message before, so the log is read from its beginning. `earlier` is told
    /// what changed the screen before the turn, the user's edits included.
    pub async fn open(
        conversation: &Conversation,
        turn: u64,
        renderer: Renderer,
        mut earlier: impl FnMut(u64, Change) + Send,
    ) -> Result<Self> {
        let feed = conversation.follow(0).await?;
        let mut reading = Self { feed, renderer: Box::new(renderer), ready: Vec::new(), ended: false };
        let mut begun = false;
        while !begun {
            if reading.feed.is_live() {
                return Err(NO_TURN);
            }
            for (id, event) in reading.events().await? {
                match event {
                    event if begun => reading.take(id, event),
                    Event::Turn(_) if id == turn => begun = true,
                    _ if id >= turn => return Err(NO_TURN),
                    Event::Message(message) => earlier(id, reading.translate(&message)),
                    Event::Edit(edit) => earlier(id, reading.translate(&edit.to_message())),
                    _ => {}
                }
            }
        }
        Ok(reading)
    }

    /// The turn up to its end or, unless `wait`, as far as it had come when this was opened.
    pub async fn collect(mut self, wait: bool) -> Result<Vec<(u64, Output)>> {
        while !self.ended && (wait || !self.feed.is_live()) {
            self.advance().await?;
        }
        Ok(self.ready)
    }

    /// The turn in batches, as it happens. It ends after [`Output::End`] or an error.
    pub fn batches(self) -> impl Stream<Item = Result<Vec<(u64, Output)>>> + Send + 'static {
        stream::try_unfold(self, |mut reading| async move {
            while reading.ready.is_empty() {
                if reading.ended {
                    return Ok(None);
                }
                reading.advance().await?;
            }
            Ok::<_, Error>(Some((std::mem::take(&mut reading.ready), reading)))
        })
    }

    async fn events(&mut self) -> Result<Vec<(u64, Event)>> {
        let entries =
            self.feed.next().await.ok_or(Error::Unavailable("the stream ended before the turn"))??;
        entries.iter().map(|entry| Ok((entry.id, entry.event()?))).collect()
    }

    async fn advance(&mut self) -> Result<()> {
        for (id, event) in self.events().await? {
            self.take(id, event);
        }
        Ok(())
    }

    fn take(&mut self, id: u64, event: Event) {
        let output = match event {
            _ if self.ended => return,
            Event::Text(text) => match self.ready.last_mut() {
                Some((_, Output::Text(before))) => return before.push_str(&text),
                _ => Output::Text(text),
            },
            Event::Message(message) => Output::Screen(self.translate(&message)),
            Event::Edit(edit) => Output::Screen(self.translate(&edit.to_message())),
            Event::Tool(progress) => Output::Tool(progress),
            Event::End(end) => Output::End(end),
            _ => return,
        };
        self.ended = matches!(output, Output::End(_));
        self.ready.push((id, output));
    }

    fn translate(&mut self, message: &Message) -> Change {
        Change {
            surface_id: message.surface_id().map(Name::from),
            creates: matches!(message, Message::CreateSurface(_)),
            messages: self.renderer.write(message).0,
        }
    }
}
