//! One log as this node knows it: its end, for those who follow it, and its sum, for those who write to it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, MutexGuard, watch};
use weft_ui_agent::{Control, Event, Session};

use super::past::Past;
use super::{Node, Translation};
use crate::error::GONE;
use crate::store::is_full;
use crate::{Appended, Error, Info, Mark, Result};

/// Entries in one read of the store.
pub(super) const PAGE: u32 = 512;
/// A follower that is further behind than this reads from the store, and so holds up nobody.
const RECENT_BYTES: usize = 32 << 10;
const TITLE_CHARS: usize = 80;

pub(super) struct Log {
    pub node: Arc<Node>,
    /// As it was when this node opened it.
    pub info: Info,
    pub tail: watch::Sender<Tail>,
    /// Turns that wait to begin, in their order.
    pub queue: Mutex<()>,
    state: Mutex<State>,
    stale: AtomicBool,
}

/// The end of a log. Everything in it has been stored.
#[derive(Default)]
pub(super) struct Tail {
    pub last: u64,
    pub recent: VecDeque<Arc<str>>,
    recent_bytes: usize,
    pub gone: bool,
}

struct State {
    /// Only a log that is written to needs one.
    session: Option<Box<Session>>,
    /// The turn that runs on this node.
    control: Option<Control>,
    /// The latest turn that this node has asked to stop.
    cancelled: Option<u64>,
    /// The latest that a client needed.
    translation: Option<Box<Translation>>,
    past: Option<Box<Past>>,
    bytes: usize,
    used: Instant,
}

/// Sole access to a log on this node.
pub(super) struct Writer<'a> {
    log: &'a Log,
    state: MutexGuard<'a, State>,
}

impl Log {
    pub fn new(node: Arc<Node>, info: Info) -> Self {
        let tail = watch::Sender::new(Tail { last: info.last_event, ..Tail::default() });
        let state = Mutex::new(State {
            session: None,
            control: None,
            cancelled: None,
            translation: None,
            past: None,
            bytes: 0,
            used: Instant::now(),
        });
        Self { node, info, tail, queue: Mutex::new(()), state, stale: AtomicBool::new(false) }
    }

    pub fn last(&self) -> u64 {
        self.tail.borrow().last
    }

    /// Whether a stream or a turn is waiting for its next event.
    pub fn is_followed(&self) -> bool {
        self.tail.receiver_count() > 0
    }

    pub fn is_worth_keeping(&self) -> bool {
        let is_empty = |state: MutexGuard<State>| {
            state.session.is_none() && state.translation.is_none() && state.past.is_none()
        };
        !self.tail.borrow().gone && !self.state.try_lock().is_ok_and(is_empty)
    }

    pub fn close(&self) {
        self.tail.send_modify(|tail| tail.gone = true);
    }

    pub async fn lock(&self) -> Writer<'_> {
        Writer { log: self, state: self.state.lock().await }
    }

    /// As [`Log::lock`], knowing all that has been stored by now.
    pub async fn current(&self) -> Result<Writer<'_>> {
        let mut writer = self.lock().await;
        writer.catch_up().await?;
        Ok(writer)
    }

    pub async fn read(&self, after: u64) -> Result<Vec<Arc<str>>> {
        self.node.store.read(&self.info, after, PAGE).await?.ok_or_else(|| {
            self.close();
            GONE
        })
    }

    /// Another node has written. Calls that come before the read begins share it.
    pub fn refresh_soon(self: &Arc<Self>) {
        if self.stale.swap(true, Ordering::AcqRel) {
            return;
        }
        let log = self.clone();
        tokio::spawn(async move {
            let mut writer = log.lock().await;
            log.stale.store(false, Ordering::Release);
            if writer.catch_up().await.is_err() {
                // Its followers connect again, which is better than waiting for what they were not told.
                log.close();
            }
        });
    }

    /// Frees the memory of a log that is only being followed.
    pub fn rest(&self, idle: Duration) {
        let Ok(mut state) = self.state.try_lock() else { return };
        if state.control.is_none() && state.used.elapsed() > idle && self.queue.try_lock().is_ok() {
            (state.session, state.translation, state.past) = (None, None, None);
            self.tail.send_if_modified(|tail| {
                (tail.recent, tail.recent_bytes) = Default::default();
                false
            });
        }
    }
}

pub(super) fn parse(entry: &str) -> Result<Event> {
    let mut reader = serde_json::Deserializer::from_str(entry);
    // The engine's own limit on depth, with the envelope around it, is within the stack's means.
    reader.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut reader)
        .map_err(|error| Error::store(format!("an entry cannot be read: {error}")))
}

pub(super) fn lost() -> Error {
    Error::store("it has lost events that it had stored")
}

impl Writer<'_> {
    async fn catch_up(&mut self) -> Result<()> {
        loop {
            let entries = self.log.read(self.log.last()).await?;
            let more = is_full(entries.len(), entries.iter().map(|entry| entry.len()).sum(), PAGE);
            let events = match self.state.session {
                Some(_) => entries.iter().map(|entry| parse(entry)).collect::<Result<_>>()?,
                None => Vec::new(),
            };
            self.take(entries, &events, false);
            if !more {
                return Ok(());
            }
        }
    }

    /// What the log adds up to.
    pub async fn session(&mut self) -> Result<&mut Session> {
        self.state.used = Instant::now();
        if let Some(session) = self.state.session.take() {
            return Ok(self.state.session.insert(session));
        }
        let Log { node, info, .. } = self.log;
        let (mut session, mut read, last) =
            (node.agent_of(info.app.as_deref())?.session(&info.id), 0, self.log.last());
        self.state.bytes = 0;
        while read < last {
            let entries = self.log.read(read).await?;
            if entries.is_empty() {
                return Err(self.lost());
            }
            for entry in entries.iter().take((last - read) as usize) {
                session.apply(&parse(entry)?);
                self.state.bytes += entry.len();
                read += 1;
            }
        }
        Ok(self.state.session.insert(session.into()))
    }

    /// Refuses what would add to a log that is at its limit.
    pub fn check_room(&self) -> Result<()> {
        let limit = self.log.node.limits.conversation_bytes;
        match self.state.bytes > limit {
            true => Err(Error::TooLarge(format!(
                "this conversation is over {limit} bytes (`conversation_bytes`); start another"
            ))),
            false => Ok(()),
        }
    }

    pub fn control(&mut self) -> &mut Option<Control> {
        &mut self.state.control
    }

    pub fn cancelled(&mut self) -> &mut Option<u64> {
        &mut self.state.cancelled
    }

    pub fn translation(&mut self) -> &mut Option<Box<Translation>> {
        self.state.used = Instant::now();
        &mut self.state.translation
    }

    pub fn past(&mut self) -> &mut Option<Box<Past>> {
        self.state.used = Instant::now();
        &mut self.state.past
    }

    /// Stores `events`, then tells the followers. `false` means that another node wrote first: nothing is
    /// stored, and the session now has what that node wrote. `own` is for the output of this node's turn.
    pub async fn append(&mut self, events: &[Event], own: bool) -> Result<bool> {
        let entries =
            events.iter().map(|event| serde_json::to_string(event).map(Arc::from).map_err(Error::store));
        let (entries, after) = (entries.collect::<Result<Vec<_>>>()?, self.log.last());
        match self.log.node.store.append(&self.log.info, after, &entries, mark(events, own)).await? {
            Appended::Stored => {
                self.take(entries, events, own);
                Ok(true)
            }
            Appended::Behind => {
                self.catch_up().await?;
                if self.log.last() == after { Err(self.lost()) } else { Ok(false) }
            }
            Appended::Gone => {
                self.log.close();
                Err(GONE)
            }
        }
    }

    fn lost(&self) -> Error {
        self.log.close();
        lost()
    }

    fn take(&mut self, entries: Vec<Arc<str>>, events: &[Event], own: bool) {
        if entries.is_empty() {
            return;
        }
        let State { session, control, bytes, used, .. } = &mut *self.state;
        *used = Instant::now();
        *bytes += entries.iter().map(|entry| entry.len()).sum::<usize>();
        self.log.tail.send_modify(|tail| tail.extend(entries));
        for event in events {
            session.iter_mut().for_each(|session| session.apply(event));
            control.iter().filter(|_| !own).for_each(|control| control.observe(event));
            if matches!(event, Event::End(_)) {
                *control = None;
            }
        }
    }
}

impl Tail {
    fn extend(&mut self, entries: Vec<Arc<str>>) {
        self.last += entries.len() as u64;
        let added: usize = entries.iter().map(|entry| entry.len()).sum();
        self.recent_bytes += added;
        self.recent.extend(entries);
        while self.recent_bytes > RECENT_BYTES.max(added) {
            self.recent_bytes -= self.recent.pop_front().map_or(0, |entry| entry.len());
        }
    }
}

fn mark(events: &[Event], own: bool) -> Mark {
    let title = |text: &String| {
        text.split_whitespace()
            .flat_map(|word| [" ", word])
            .skip(1)
            .flat_map(str::chars)
            .take(TITLE_CHARS)
            .collect()
    };
    let boundary = events.iter().rev().find_map(|event| match event {
        Event::Turn(opening) => Some(Mark::Begin(opening.text.as_ref().map(title))),
        Event::End(_) => Some(Mark::End),
        _ => None,
    });
    boundary.unwrap_or(if own { Mark::None } else { Mark::Touch })
}
