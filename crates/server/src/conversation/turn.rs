//! Beginning a turn, storing what it yields, stopping it, and ending one that its node has left.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{OwnedSemaphorePermit, TryAcquireError};
use tokio::time::timeout;
use tracing::Instrument;
use weft_ui_agent::{End, Event, Input, Memo, Running, Status};

use super::log::{Log, Writer};
use super::warm::Warm;
use super::{Receipt, spend};
use crate::error::{GONE, STOPPING};
use crate::metrics::Stopwatch;
use crate::{Error, Result};

pub(super) async fn begin(log: Arc<Log>, mut input: Input) -> Result<Receipt> {
    let node = &log.node;
    let repeated = |turn| Receipt { turn: Some(turn), repeated: true, message: None };
    spend(&node.request_rate, &log)?;
    let mut writer = log.current().await?;
    let session = writer.session().await?;
    if let Some(turn) = input.repeats(session) {
        return Ok(repeated(turn));
    }
    writer.check_room()?;
    drop(writer);
    if !input.is_script() {
        spend(&node.turn_rate, &log)?;
    }
    let patience = Duration::from_secs(node.limits.queue_seconds);
    let queued =
        timeout(patience, async { Ok::<_, Error>((log.queue.lock().await, until_idle(&log).await?)) });
    let (_place, mut writer) = queued.await.map_err(|_| Error::Busy)??;
    loop {
        writer.check_room()?;
        let session = writer.session().await?;
        if let Some(turn) = input.repeats(session) {
            return Ok(repeated(turn));
        }
        let slot = node.turn_slots.clone().try_acquire_owned().map_err(|error| match error {
            TryAcquireError::Closed => STOPPING,
            TryAcquireError::NoPermits => Error::Unavailable("too many turns are running (`turns`)"),
        })?;
        let agent = node.agent_of(log.info.app.as_deref())?;
        let turn = agent.turn(session, input)?;
        if writer.append(turn.opening(), false).await? {
            let id = writer.session().await?.running().unwrap_or_default();
            let span = tracing::info_span!("turn", conversation = log.info.id, turn = id);
            let running = span.in_scope(|| turn.start());
            *writer.control() = Some(running.control());
            node.turns.spawn(run(log.clone(), id, running, slot).instrument(span));
            return Ok(Receipt { turn: Some(id), ..Receipt::default() });
        }
        // Another node wrote first, perhaps the opening of a turn.
        input = turn.into_input();
        drop((writer, slot));
        writer = timeout(patience, until_idle(&log)).await.map_err(|_| Error::Busy)??;
    }
}

async fn until_idle(log: &Log) -> Result<Writer<'_>> {
    let mut tail = log.tail.subscribe();
    loop {
        let mut writer = log.lock().await;
        if writer.session().await?.running().is_none() {
            return Ok(writer);
        }
        let last = log.last();
        drop(writer);
        if tail.wait_for(|tail| tail.gone || tail.last > last).await.is_ok_and(|tail| tail.gone) {
            return Err(GONE);
        }
    }
}

async fn run(log: Arc<Log>, id: u64, running: Running, _slot: OwnedSemaphorePermit) {
    let (node, control) = (&log.node, running.control());
    node.metrics.running.inc();
    let mut tail = log.tail.subscribe();
    let interrupted = async {
        node.interrupt.cancelled().await;
        control.stop(Status::Interrupted);
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = store_events(&log, id, running) => outcome,
        () = async { drop(tail.wait_for(|tail| tail.gone).await) } => Err(GONE),
        never = interrupted => never,
    };
    node.metrics.running.dec();
    Warm::keep(&log);
    if let Err(error) = outcome {
        tracing::warn!("the turn is given up: {error}");
        // Without a control it counts as abandoned, and is ended when the store is back.
        let mut writer = log.lock().await;
        if writer.session().await.is_ok_and(|session| session.running() == Some(id)) {
            *writer.control() = None;
        }
    }
}

async fn store_events(log: &Log, id: u64, mut running: Running) -> Result<()> {
    let mut stopwatch = Stopwatch::start();
    while let Some(mut events) = running.next().await {
        date_end(&mut events);
        if !append_to_turn(&mut log.lock().await, id, &events).await? {
            return Err(Error::Unavailable("another node has taken this one for dead, and ended its turn"));
        }
        events.iter().for_each(|event| log.node.metrics.count(event, &mut stopwatch));
        if let Some(Event::End(End { status, error, usage })) = events.last() {
            match status {
                Status::Failed => tracing::warn!(error, "the turn failed"),
                _ => tracing::info!(?status, ?usage, "the turn ended"),
            }
        }
    }
    Ok(())
}

fn date_end(events: &mut Vec<Event>) {
    if let Some(Event::End(_)) = events.last() {
        events.insert(events.len() - 1, Event::Memo(Memo::Ended(Timestamp::now().as_millisecond())));
    }
}

/// `false` if the turn has been ended.
async fn append_to_turn(writer: &mut Writer<'_>, turn: u64, events: &[Event]) -> Result<bool> {
    while writer.session().await?.running() == Some(turn) {
        if writer.append(events, true).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Asks the running turn to stop, unless `only` names another. Says whether there was one.
pub(super) async fn cancel(log: Arc<Log>, only: Option<u64>) -> Result<bool> {
    let mut writer = log.current().await?;
    let running = writer.session().await?.running();
    let Some(turn) = running.filter(|turn| only.is_none_or(|only| only == *turn)) else { return Ok(false) };
    // Once is enough, and so this needs no limit.
    while *writer.cancelled() != Some(turn) && writer.session().await?.running() == Some(turn) {
        if writer.append(&[Event::Memo(Memo::Cancel)], false).await? {
            *writer.cancelled() = Some(turn);
        }
    }
    Ok(true)
}

/// Ends the turn that `node` began, unless it has ended or is running here.
pub(super) async fn end_abandoned(log: &Log, node: &str) -> Result<()> {
    if log.lock().await.control().is_some() {
        return Ok(());
    }
    let mut writer = log.current().await?;
    let info = log.node.store.info(&log.info.id).await?.ok_or(GONE)?;
    if writer.control().is_some() || info.node.as_deref() != Some(node) || info.last_event != log.last() {
        return Ok(());
    }
    let session = writer.session().await?;
    if let Some(turn) = session.running() {
        tracing::warn!(conversation = log.info.id, turn, "ending a turn whose node has stopped");
        let mut events = session.interrupt();
        date_end(&mut events);
        if append_to_turn(&mut writer, turn, &events).await? {
            log.node.metrics.count_turn(Status::Interrupted);
        }
    }
    Ok(())
}
