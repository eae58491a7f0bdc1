//! Following a log. Each follower has only a position, so a slow one costs nothing.

use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, watch};
use weft_ui::Message;
use weft_ui_agent::Event;

use super::log::{Log, Tail, lost, parse};
use super::warm::Warm;
use crate::error::GONE;
use crate::{Conversation, Error, Result};

/// One stored event.
#[derive(Debug, Clone)]
pub struct Entry {
    /// Its place in the log, from 1.
    pub id: u64,
    json: Arc<str>,
}

impl Entry {
    /// # Errors
    /// When the store holds something else.
    pub fn event(&self) -> Result<Event> {
        parse(&self.json)
    }

    /// Whether it is the agent's own, and not for clients.
    pub fn is_memo(&self) -> bool {
        self.json.starts_with(r#"{"memo""#)
    }

    /// Whether it opens a turn, ends one or says when, which is told without reading it all.
    pub(crate) fn bounds_turn(&self) -> bool {
        [r#"{"turn""#, r#"{"end""#, r#"{"memo":{"ended""#].iter().any(|start| self.json.starts_with(start))
    }

    /// The event's JSON object, with `id` as its first key.
    pub fn to_json(&self) -> String {
        format!(r#"{{"id":{},{}"#, self.id, self.json.strip_prefix('{').unwrap_or_default())
    }
}

fn number(entries: impl IntoIterator<Item = Arc<str>>, after: u64) -> Vec<Entry> {
    (after + 1..).zip(entries).map(|(id, json)| Entry { id, json }).collect()
}

/// A conversation's events for one client: first the stored ones, then new ones as they are stored.
pub struct Feed {
    log: Arc<Log>,
    tail: watch::Receiver<Tail>,
    position: u64,
    /// The last event that was stored before it was opened.
    replay_end: u64,
    _seat: Seat,
}

/// Room for one feed, of those that a node allows.
pub(crate) struct Seat {
    _permit: OwnedSemaphorePermit,
}

impl Conversation {
    /// The events after the id `after`; 0 gives them all.
    ///
    /// # Errors
    /// When the log is shorter than `after`, the node has too many feeds, or the store fails.
    pub async fn follow(&self, after: u64) -> Result<Feed> {
        self.follow_from(self.seat()?, after).await
    }

    /// Whoever starts a turn in order to follow it takes this first, so that a refused request has run nothing.
    pub(crate) fn seat(&self) -> Result<Seat> {
        let permit = self.0.node.stream_slots.clone().try_acquire_owned();
        Ok(Seat {
            _permit: permit.map_err(|_| Error::Unavailable("too many event streams are open (`streams`)"))?,
        })
    }

    pub(crate) async fn follow_from(&self, seat: Seat, after: u64) -> Result<Feed> {
        let log = self.0.clone();
        drop(log.current().await?);
        let replay_end = log.last();
        if after > replay_end {
            return Err(Error::Invalid(format!("there is no event {after}; the last is {replay_end}")));
        }
        log.node.metrics.streams.inc();
        Ok(Feed { tail: log.tail.subscribe(), log, position: after, replay_end, _seat: seat })
    }

    /// The events of one turn, from its opening to its end, whether it is running or over.
    ///
    /// # Errors
    /// As [`Conversation::follow`].
    pub async fn turn_events(&self, turn: u64) -> Result<impl Stream<Item = Result<(u64, Event)>> + use<>> {
        let feed = self.follow(turn.saturating_sub(1)).await?;
        let batches = stream::try_unfold(Some(feed), |feed| async move {
            let Some(mut feed) = feed else { return Ok::<_, Error>(None) };
            let entries =
                feed.next().await.ok_or(Error::Unavailable("the stream ended before the turn"))??;
            let mut events =
                entries.iter().map(|entry| Ok((entry.id, entry.event()?))).collect::<Result<Vec<_>>>()?;
            let end = events.iter().position(|(_, event)| matches!(event, Event::End(_)));
            events.truncate(end.map_or(usize::MAX, |end| end + 1));
            Ok(Some((stream::iter(events).map(Ok), end.is_none().then_some(feed))))
        });
        Ok(batches.try_flatten())
    }

    /// Every entry up to now, memos included, a page at a time.
    ///
    /// # Errors
    /// When the store fails.
    pub async fn history(&self) -> Result<impl Stream<Item = Result<Vec<Entry>>> + use<>> {
        drop(self.0.current().await?);
        Ok(self.pages(0, self.0.last()))
    }

    /// The entries that follow `after`, up to `last`.
    pub(crate) fn pages(&self, after: u64, last: u64) -> impl Stream<Item = Result<Vec<Entry>>> + use<> {
        stream::try_unfold((self.0.clone(), after), move |(log, after)| async move {
            if after >= last {
                return Ok(None);
            }
            let page = number(log.read(after).await?.into_iter().take((last - after) as usize), after);
            let after = page.last().ok_or_else(lost)?.id;
            Ok(Some((page, (log, after))))
        })
    }

    /// Whether the event `id` opens a turn.
    pub(crate) async fn has_turn(&self, id: u64) -> Result<bool> {
        let Some(before) = id.checked_sub(1).filter(|it| i64::try_from(*it).is_ok()) else {
            return Ok(false);
        };
        let entries = self.0.node.store.read(&self.0.info, before, 1).await?.ok_or(GONE)?;
        Ok(matches!(entries.first().map(|entry| parse(entry)).transpose()?, Some(Event::Turn(_))))
    }
}

impl Feed {
    /// Whether it has given all that was stored before it was opened.
    pub fn is_live(&self) -> bool {
        self.position >= self.replay_end
    }

    /// The next events, without memos, which may leave none. No batch spans the end of the replay.
    /// `None` means that the conversation is gone or the server is stopping. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Result<Vec<Entry>>> {
        let (position, node) = (self.position, &self.log.node);
        let recent = async {
            let tail = self
                .tail
                .wait_for(|tail| tail.gone || tail.last > position)
                .await
                .ok()
                .filter(|tail| !tail.gone)?;
            let skip = tail.recent.len().checked_sub((tail.last - position) as usize);
            Some(skip.map(|skip| number(tail.recent.range(skip..).cloned(), position)))
        };
        let recent = tokio::select! {
            biased;
            recent = recent => recent?,
            () = node.closed.cancelled() => return None,
        };
        Some(self.advance(recent).await)
    }

    async fn advance(&mut self, recent: Option<Vec<Entry>>) -> Result<Vec<Entry>> {
        let mut entries = match recent {
            Some(entries) => entries,
            None => number(self.log.read(self.position).await?, self.position),
        };
        if !self.is_live() {
            entries.truncate((self.replay_end - self.position) as usize);
        }
        let position = entries.last().ok_or_else(lost)?.id;
        let mut kept = Vec::with_capacity(entries.len());
        for entry in entries {
            if !entry.is_memo() && (self.is_live() || !self.is_spent_call(&entry).await?) {
                kept.push(entry);
            }
        }
        self.position = position;
        Ok(kept)
    }

    /// A renderer must not run a function again because it has reloaded.
    async fn is_spent_call(&self, entry: &Entry) -> Result<bool> {
        if !entry.json.starts_with(r#"{"message":{"version":"1.0","callRendererFunction""#) {
            return Ok(false);
        }
        let Event::Message(Message::CallRendererFunction(call)) = entry.event()? else { return Ok(false) };
        Warm::keep(&self.log);
        let mut writer = self.log.lock().await;
        let session = writer.session().await?;
        Ok(!(session.running().is_some_and(|turn| turn < entry.id)
            && session.awaits_call(&call.function_call_id)))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.log.node.metrics.streams.dec();
    }
}
