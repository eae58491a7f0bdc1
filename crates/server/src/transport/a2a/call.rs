//! The methods that send a message or name a task.

use axum::Json;
use axum::http::HeaderValue;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::Value;
use weft_ui::dialect::Wire;
use weft_ui::protocol::Object;

use super::fault::{
    CONTENT_TYPE, Fault, INTERNAL, INVALID_PARAMS, NOT_CANCELABLE, UNSUPPORTED, failure, success,
};
use super::no_push;
use super::spelling::{Kind, MEDIA_TYPES, Method, Version, extension, named, newest, with_integers};
use super::task::Task;
use crate::conversation::{Seat, Translation};
use crate::transport::{
    Ask, CAPABILITIES, Choice, DATA_MODEL, Outcome, Reading, conversation, data_stream, either, list,
};
use crate::{Caller, Conversation, Error, Result};

pub(super) struct Call<'a> {
    pub id: &'a Value,
    pub params: &'a Value,
    pub version: Version,
    pub method: Method,
    /// The extensions that it asks for.
    pub uris: Vec<&'a str>,
    pub caller: Caller,
    pub choice: Choice,
}

impl Call<'_> {
    pub async fn send(&self) -> Result<Response, Fault> {
        let (message, wishes) = (&self.params["message"], &self.params["configuration"]);
        if either(wishes, ["taskPushNotificationConfig", "pushNotificationConfig"]).is_some() {
            return Err(no_push());
        }
        let (ask, context_id) = (read_message(message)?, named(message, "contextId"));
        let conversation = match named(message, "taskId") {
            Some(task) => self.find_running(task, context_id).await?,
            None => conversation(&self.caller, context_id, self.choice.app.as_deref()).await?,
        };
        let (translation, seat) = (self.translation(&conversation)?, conversation.seat()?);
        let answers = match ask.send(&conversation, translation.renderer()).await? {
            Outcome::Turn(turn) => return self.report(&conversation, seat, turn, translation).await,
            Outcome::Answers(answers) => answers,
        };
        let wire = translation.renderer().wire();
        let mut parts = self.version.a2ui_parts(wire, answers);
        if parts.is_empty() {
            parts.push(self.version.text_part(""));
        }
        let message =
            self.version.message("agent", conversation.id(), &uuid::Uuid::new_v4().to_string(), parts);
        let answer = success(self.id, self.version.item(Kind::Message, message));
        let response = match self.method {
            Method::Stream => data_stream(stream::iter([answer.to_string()])),
            _ => Json(answer).into_response(),
        };
        Ok(self.with_extension(wire, response))
    }

    pub async fn revisit(&self) -> Result<Response, Fault> {
        let id =
            named(self.params, "id").ok_or_else(|| INVALID_PARAMS.because("`params.id` must name a task"))?;
        let (conversation, turn) = self.find(id).await?;
        let translation = self.translation(&conversation)?;
        if self.method == Method::Cancel && !conversation.cancel_turn(turn).await? {
            return Err(NOT_CANCELABLE.because("this task is not running"));
        }
        self.report(&conversation, conversation.seat()?, turn, translation).await
    }

    async fn find(&self, task: &str) -> Result<(Conversation, u64)> {
        let (context_id, turn) = Task::locate(task).ok_or(Error::NotFound("task"))?;
        let conversation = self.caller.open(context_id).await?;
        conversation.has_turn(turn).await?.then_some((conversation, turn)).ok_or(Error::NotFound("task"))
    }

    /// The conversation of a task that may still be sent messages.
    async fn find_running(&self, task: &str, context_id: Option<&str>) -> Result<Conversation, Fault> {
        let (conversation, turn) = self.find(task).await?;
        if context_id.is_some_and(|id| id != conversation.id()) {
            return Err(INVALID_PARAMS.because("`taskId` names a task of another context than `contextId`"));
        }
        if conversation.inspect(|session, _| session.running()).await? != Some(turn) {
            // 0.3 names no code for this, so it is the one that its Python SDK gives.
            let code = self.version.pick([UNSUPPORTED, INVALID_PARAMS]);
            return Err(code.because("this task is over; to go on, send its `contextId` without `taskId`"));
        }
        Ok(conversation)
    }

    fn translation(&self, conversation: &Conversation) -> Result<Translation> {
        let message = &self.params["message"];
        let mut holders = [message, self.params].into_iter().chain(list(&message["parts"]));
        let stated = holders.find_map(|holder| either(&holder["metadata"], CAPABILITIES)).cloned();
        let (agent, wire) =
            (conversation.agent()?, self.choice.wire.or(newest(&self.uris)).unwrap_or_default());
        Translation::new(conversation, stated.unwrap_or_else(|| agent.usual_capabilities(wire)))
    }

    async fn report(
        &self,
        conversation: &Conversation,
        seat: Seat,
        turn: u64,
        translation: Translation,
    ) -> Result<Response, Fault> {
        let (version, wire, id) = (self.version, translation.renderer().wire(), self.id.clone());
        let mut task = Task::new(version, wire, conversation.id(), turn);
        let mut reading = Reading::open(conversation, seat, turn, translation).await?;
        let response = match self.method {
            Method::Stream | Method::Subscribe => {
                // 0.3 leaves what was missed to the agent, and its renderers read only updates.
                let joins = self.method == Method::Subscribe && version == Version::V1_0;
                let missed = if joins { reading.so_far().await? } else { Vec::new() };
                if reading.is_over() {
                    return Err(UNSUPPORTED.because("this task is over; `GetTask` gives it"));
                }
                let first = success(&id, version.item(Kind::Task, task.whole(missed)));
                let rest = reading.batches().flat_map(move |batch| {
                    stream::iter(match batch {
                        Ok(outputs) => task.updates(outputs).into_iter().map(|it| success(&id, it)).collect(),
                        Err(error) => vec![failure(&id, INTERNAL, error.to_json()["message"].take())],
                    })
                });
                data_stream(
                    stream::iter([first])
                        .chain(rest.take_until(self.caller.expiry()))
                        .map(|item| item.to_string()),
                )
            }
            Method::Send => {
                let wishes = &self.params["configuration"];
                let wait = wishes["returnImmediately"] != true && wishes["blocking"] != false;
                let whole = task.whole(if wait { reading.whole().await? } else { reading.so_far().await? });
                Json(success(&id, version.item(Kind::Task, whole))).into_response()
            }
            Method::Get => Json(success(&id, task.whole(reading.so_far().await?))).into_response(),
            Method::Cancel => Json(success(&id, task.whole(reading.whole().await?))).into_response(),
        };
        Ok(self.with_extension(wire, response))
    }

    /// Confirms the extension that is in use, if it was asked for.
    fn with_extension(&self, wire: Wire, mut response: Response) -> Response {
        let uri = extension(wire);
        if self.uris.contains(&uri.as_str())
            && let Ok(value) = HeaderValue::try_from(uri)
        {
            response.headers_mut().insert(self.version.extensions_header(), value);
        }
        response
    }
}

fn read_message(message: &Value) -> Result<Ask, Fault> {
    let data_model = either(&message["metadata"], DATA_MODEL).cloned().map(with_integers);
    let mut ask = Ask { key: named(message, "messageId").map(String::from), data_model, ..Ask::default() };
    if list(&message["parts"]).is_empty() {
        return Err(INVALID_PARAMS.because("`params.message` has no parts"));
    }
    for part in list(&message["parts"]) {
        let media_type = named(&part["metadata"], "mimeType").or(named(part, "mediaType"));
        let may_be_a2ui = media_type.is_none_or(|it| it == "application/json" || MEDIA_TYPES.contains(&it));
        match (&part["text"], with_integers(part["data"].clone())) {
            (Value::String(text), _) => ask.text.push(text.clone()),
            (_, Value::Array(replies)) if may_be_a2ui => {
                replies.into_iter().try_for_each(|it| ask.add_reply(it))?
            }
            // The official Lit shell sends `{"useStreaming": false}` with every message.
            (_, Value::Object(fields)) if media_type == Some("application/json") && !is_reply(&fields) => {}
            (_, reply @ Value::Object(_)) if may_be_a2ui => ask.add_reply(reply)?,
            _ => return Err(CONTENT_TYPE.because("this agent takes only text and A2UI")),
        }
    }
    Ok(ask)
}

/// Whether it is meant as a renderer's message, in any dialect.
fn is_reply(fields: &Object) -> bool {
    ["version", "action", "userAction", "error"].iter().any(|key| fields.contains_key(*key))
}
