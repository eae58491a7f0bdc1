//! One turn, as one renderer must be sent it.

use std::collections::HashMap;

use futures::{Stream, stream};
use weft_ui::{Message, Name};
use weft_ui_agent::{ClientCall, End, Event, ToolProgress};

use crate::conversation::{Change, Drawn, Seat, Translation};
use crate::{Conversation, Error, Feed, Result};

pub(super) enum Output {
    Text(String),
    Screen(Change),
    Tool(ToolProgress),
    ClientCall(ClientCall),
    End(End),
}

/// Each output comes with its event's id.
pub(super) struct Reading {
    feed: Feed,
    translation: Box<Translation>,
    /// Earlier surfaces that are given whole before their first change.
    unstated: HashMap<Name, Drawn>,
    ready: Vec<(u64, Output)>,
    ended: bool,
}

impl Reading {
    /// `turn` is the id of an event that opens one.
    pub async fn open(
        conversation: &Conversation,
        seat: Seat,
        turn: u64,
        translation: Translation,
    ) -> Result<Self> {
        let feed = conversation.follow_from(seat, turn).await?;
        let translation = translation.skip_to(conversation, turn).await?.into();
        Ok(Self { feed, translation, unstated: HashMap::new(), ready: Vec::new(), ended: false })
    }

    /// As [`Reading::open`], for a renderer that may have lost what came before. An earlier surface that the
    /// turn changes is first created again, as it was then and under the id of the event that had created it.
    pub async fn standing_alone(
        conversation: &Conversation,
        seat: Seat,
        turn: u64,
        translation: Translation,
    ) -> Result<Self> {
        let feed = conversation.follow_from(seat, turn).await?;
        let unstated = conversation.screen_at(turn).await?;
        Ok(Self { feed, translation: translation.into(), unstated, ready: Vec::new(), ended: false })
    }

    /// The turn as far as it had come when this was opened. The rest can still be read.
    pub async fn so_far(&mut self) -> Result<Vec<(u64, Output)>> {
        while !self.ended && !self.feed.is_live() {
            self.advance().await?;
        }
        Ok(std::mem::take(&mut self.ready))
    }

    /// The turn up to its end.
    pub async fn whole(mut self) -> Result<Vec<(u64, Output)>> {
        while !self.ended {
            self.advance().await?;
        }
        Ok(self.ready)
    }

    /// Whether the turn's end has been read.
    pub fn is_over(&self) -> bool {
        self.ended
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

    async fn advance(&mut self) -> Result<()> {
        for entry in
            self.feed.next().await.ok_or(Error::Unavailable("the stream ended before the turn"))??
        {
            if !self.ended {
                self.take(entry.id, entry.event()?);
            }
        }
        Ok(())
    }

    fn restate(&mut self, event: &Event) {
        let surface_id = match event {
            Event::Message(message) => message.surface_id(),
            Event::Edit(edit) => Some(edit.surface_id.as_str()),
            _ => None,
        };
        if let Some(Drawn { created, whole }) = surface_id.and_then(|id| self.unstated.remove(id))
            && !matches!(event, Event::Message(Message::CreateSurface(_)))
        {
            self.ready.push((created, Output::Screen(self.translation.write_message(&whole))));
        }
    }

    fn take(&mut self, id: u64, event: Event) {
        self.restate(&event);
        let output = match (self.translation.write(&event), event) {
            (Some(change), _) => Output::Screen(change),
            (_, Event::Text(text)) => match self.ready.last_mut() {
                Some((_, Output::Text(before))) => return before.push_str(&text),
                _ => Output::Text(text),
            },
            (_, Event::Tool(progress)) => Output::Tool(progress),
            (_, Event::ClientCall(call)) => Output::ClientCall(call),
            (_, Event::End(end)) => Output::End(end),
            _ => return,
        };
        self.ended = matches!(output, Output::End(_));
        self.ready.push((id, output));
    }
}
