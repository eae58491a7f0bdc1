//! A conversation's events over server-sent events and WebSocket.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use weft_ui::dialect::Wire;
use weft_ui_agent::{Event, Renderer};

use super::api::{self, Edits, Turn};
use super::guard::Opened;
use super::reply::Parameters;
use crate::{Conversation, Entry, Error, Feed, Result, Server};

/// Keeps proxies from closing a quiet stream, and finds clients that have gone.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Requests of one WebSocket that are served at once.
const REQUESTS: usize = 16;

#[derive(Deserialize)]
pub(super) struct Wanted {
    after: Option<u64>,
    wire: Option<Wire>,
    capabilities: Option<String>,
}

/// An event's JSON, with its id unless it is the mark that ends the replay.
type Frame = (Option<u64>, String);

/// Turns a feed into what one client is sent.
struct Framer {
    feed: Feed,
    after: u64,
    /// A translation depends on every message before, so with one the feed starts from the beginning.
    renderer: Option<Box<Renderer>>,
    announced: bool,
}

async fn frames(
    conversation: &Conversation,
    wanted: Wanted,
    headers: &HeaderMap,
) -> Result<impl Stream<Item = Frame> + use<>> {
    let resumed = headers.get("last-event-id").map(|id| id.to_str().ok().and_then(|id| id.parse().ok()));
    let resumed = resumed
        .map(|id| id.ok_or(Error::Invalid("Last-Event-ID is not an event's id".into())))
        .transpose()?;
    let (after, agent) = (resumed.or(wanted.after).unwrap_or(0), conversation.agent()?);
    let capabilities = match wanted.capabilities {
        Some(text) => Some(
            serde_json::from_str(&text)
                .map_err(|error| Error::Invalid(format!("`capabilities`: {error}")))?,
        ),
        None => wanted.wire.map(|wire| agent.usual_capabilities(wire)),
    };
    let renderer =
        capabilities.map(|it| agent.renderer(&it)).transpose()?.filter(|it| !it.is_native()).map(Box::new);
    let feed = conversation.follow(if renderer.is_some() { 0 } else { after }).await?;
    let batches = stream::unfold(Framer { feed, after, renderer, announced: false }, |mut framer| async {
        let frames =
            framer.next().await?.inspect_err(|error| tracing::warn!("a stream ends: {error}")).ok()?;
        Some((stream::iter(frames), framer))
    });
    Ok(batches.flatten())
}

impl Framer {
    async fn next(&mut self) -> Option<Result<Vec<Frame>>> {
        if self.feed.is_live() && !std::mem::replace(&mut self.announced, true) {
            return Some(Ok(vec![(None, r#"{"live":true}"#.into())]));
        }
        Some(self.feed.next().await?.and_then(|entries| {
            let frames = entries.iter().map(|entry| Ok((Some(entry.id), self.json(entry)?)));
            let mut frames = frames.collect::<Result<Vec<_>>>()?;
            frames.retain(|(id, _)| *id > Some(self.after));
            Ok(frames)
        }))
    }

    fn json(&mut self, entry: &Entry) -> Result<String> {
        let Some(renderer) = &mut self.renderer else { return Ok(entry.to_json()) };
        let (mut frame, (messages, diagnostics)) = match entry.event()? {
            Event::Message(message) => (json!({"id": entry.id}), renderer.write(&message)),
            Event::Edit(edit) => (json!({"id": entry.id, "edit": edit}), renderer.write(&edit.to_message())),
            _ => return Ok(entry.to_json()),
        };
        frame["messages"] = messages.into();
        if !diagnostics.is_empty() {
            frame["diagnostics"] = json!(diagnostics);
        }
        Ok(frame.to_string())
    }
}

pub(super) async fn events(
    Opened(conversation, _): Opened<true>,
    Parameters(wanted): Parameters<Wanted>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let events = frames(&conversation, wanted, &headers).await?.map(|(id, json)| {
        let event = id.into_iter().fold(sse::Event::default(), |event, id| event.id(id.to_string()));
        Ok::<_, Infallible>(event.data(json))
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new().interval(HEARTBEAT))))
}

pub(super) async fn socket(
    State(server): State<Server>,
    Opened(conversation, _): Opened<true>,
    Parameters(wanted): Parameters<Wanted>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response> {
    let frames = frames(&conversation, wanted, &headers).await?;
    let limit = server.conversations().limits().request_bytes;
    let upgrade =
        upgrade.read_buffer_size(4096).write_buffer_size(4096).max_message_size(limit).max_frame_size(limit);
    Ok(upgrade.on_upgrade(|socket| exchange(socket, conversation, frames)))
}

/// Ends when either the client or the feed does.
async fn exchange(socket: WebSocket, conversation: Conversation, frames: impl Stream<Item = Frame>) {
    let (outgoing, incoming) = socket.split();
    let requests = incoming.take_while(|message| std::future::ready(message.is_ok()));
    let answers = requests
        .filter_map(|message| std::future::ready(message.ok().filter(|it| matches!(it, Message::Text(_)))));
    // A request to cancel must pass a turn that waits, and an action must not pass the edits before it.
    let answers = answers.then(|request| answer(conversation.clone(), request)).buffer_unordered(REQUESTS);
    let pings = stream::repeat(())
        .then(|()| tokio::time::sleep(HEARTBEAT))
        .map(|()| Some(Message::Ping(Default::default())));
    let texts = stream::select(
        frames.map(|(_, json)| Some(Message::text(json))).chain(stream::iter([None])),
        answers.map(|answer| Some(Message::text(answer.to_string()))).chain(stream::iter([None])),
    );
    let messages = stream::select(texts, pings).scan((), |(), message| std::future::ready(message.map(Ok)));
    // A client that has gone needs no telling.
    messages.forward(outgoing).await.ok();
}

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "ref", default)]
    reference: Value,
    #[serde(flatten)]
    command: Command,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    Turn(Turn),
    Action(Value),
    Edits(Edits),
    Cancel(serde::de::IgnoredAny),
}

/// Edits are stored by the time this is ready; anything else when the future that it gives is.
async fn answer(conversation: Conversation, request: Message) -> futures::future::BoxFuture<'static, Value> {
    let reply = |reference, result: Result<Value>| match result {
        Ok(result) => json!({"ref": reference, "result": result}),
        Err(error) => json!({"ref": reference, "error": error.to_json()}),
    };
    let done = |answer| Box::pin(std::future::ready(answer));
    let Request { reference, command } = match serde_json::from_slice(&request.into_data()) {
        Ok(request) => request,
        Err(error) => return done(reply(Value::Null, Err(Error::Invalid(error.to_string())))),
    };
    match command {
        Command::Edits(edits) => {
            done(reply(reference, edits.send(&conversation).await.map(|()| Value::Null)))
        }
        Command::Cancel(_) => done(reply(reference, conversation.cancel().await.map(|()| Value::Null))),
        Command::Turn(turn) => {
            Box::pin(async move { reply(reference, turn.send(&conversation).await.map(|it| json!(it))) })
        }
        Command::Action(message) => Box::pin(async move {
            reply(reference, api::receive(&conversation, message, None).await.map(|it| json!(it)))
        }),
    }
}
