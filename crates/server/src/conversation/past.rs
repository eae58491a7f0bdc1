//! The screen as it was at some event, which the log's own session has left behind.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;

use futures::TryStreamExt;
use weft_ui::{Message, Name};
use weft_ui_agent::{Event, Session};

use super::warm::Warm;
use crate::{Conversation, Result};

/// A log keeps its latest, so that the next turn need not start over.
pub(super) struct Past {
    /// It is given only what draws.
    session: Session,
    created: HashMap<Name, u64>,
    position: u64,
}

/// One surface.
pub(crate) struct Drawn {
    /// The id of the event that created it.
    pub created: u64,
    /// The `createSurface` that draws all of it.
    pub whole: Arc<Message>,
}

impl Conversation {
    /// The surfaces that were live after the event `last`.
    pub(crate) async fn screen_at(&self, last: u64) -> Result<HashMap<Name, Drawn>> {
        let kept = self.0.lock().await.past().take_if(|past| past.position <= last);
        let mut past = match kept {
            Some(past) => past,
            None => Past { session: self.agent()?.session(self.id()), created: HashMap::new(), position: 0 }
                .into(),
        };
        let mut pages = pin!(self.pages(past.position, last));
        while let Some(page) = pages.try_next().await? {
            for entry in page.iter().filter(|entry| !entry.is_memo()) {
                past.take(entry.id, &entry.event()?);
            }
        }
        past.position = last;
        let drawn = past.session.shared_snapshot().into_iter().filter_map(|whole| {
            let (id, &created) = past.created.get_key_value(whole.surface_id()?)?;
            Some((id.clone(), Drawn { created, whole }))
        });
        let drawn = drawn.collect();
        *self.0.lock().await.past() = Some(past);
        Warm::keep(&self.0);
        Ok(drawn)
    }
}

impl Past {
    fn take(&mut self, id: u64, event: &Event) {
        if let Event::Message(Message::CreateSurface(it)) = event {
            self.created.insert(it.surface_id.clone(), id);
        } else if let Event::Message(Message::DeleteSurface(it)) = event {
            self.created.remove(&it.surface_id);
        }
        if matches!(event, Event::Message(_) | Event::Edit(_) | Event::End(_)) {
            self.session.apply(event);
        }
    }
}
