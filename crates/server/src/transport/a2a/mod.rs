//! A2A 1.0 and 0.3 over JSON-RPC: a context is a conversation, and a task is a turn.

mod card;
mod client;
mod spelling;
mod task;

use axum::Json;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use weft_ui::diagnostic::excerpt;
use weft_ui::dialect::Wire;
use weft_ui_agent::Renderer;

pub(super) use self::card::card;
pub use self::client::RemoteAgent;
use self::spelling::{Kind, Method, Version, extension, list, newest};
use self::task::Task;
use super::{Ask, CAPABILITIES, Choice, Outcome, Reading, conversation, either, event_stream};
use crate::http::{Body, Parameters};
use crate::{Caller, Conversation, Error};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL: i32 = -32603;
const NO_TASK: i32 = -32001;
const NOT_CANCELABLE: i32 = -32002;
const NO_PUSH: i32 = -32003;
const CONTENT_TYPE: i32 = -32005;
const NO_VERSION: i32 = -32009;

/// Refusals for a token, a size or a rate keep their HTTP status. The rest are JSON-RPC's.
enum Fault {
    Http(Error),
    Rpc(i32, String),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(_) | Error::Refused(_) | Error::NotFound("app") => {
                Self::Rpc(INVALID_PARAMS, error.to_string())
            }
            Error::NotFound(_) => Self::Rpc(NO_TASK, error.to_string()),
            _ => Self::Http(error),
        }
    }
}

fn success(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn failure(id: &Value, code: i32, message: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

pub(super) async fn call(
    caller: Caller,
    Parameters(choice): Parameters<Choice>,
    headers: HeaderMap,
    body: Result<Body<Value>, Error>,
) -> Response {
    let id = body.as_ref().map_or(Value::Null, |Body(request)| request["id"].clone());
    let answer = match body {
        Ok(Body(request)) => dispatch(&request, caller, choice, &headers).await,
        Err(Error::Invalid(why)) => Err(Fault::Rpc(PARSE_ERROR, why)),
        Err(error) => Err(Fault::Http(error)),
    };
    answer.unwrap_or_else(|fault| match fault {
        Fault::Http(error) => error.into_response(),
        Fault::Rpc(code, message) => Json(failure(&id, code, message.into())).into_response(),
    })
}

async fn dispatch(
    request: &Value,
    caller: Caller,
    choice: Choice,
    headers: &HeaderMap,
) -> Result<Response, Fault> {
    let name = request["method"].as_str().filter(|_| request["jsonrpc"] == "2.0");
    let name =
        name.ok_or_else(|| Fault::Rpc(INVALID_REQUEST, "this is not a JSON-RPC 2.0 request".into()))?;
    let header =
        |name: &'static str| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    if header("a2a-version").any(|text| !text.is_empty() && Version::parse(text).is_none()) {
        return Err(Fault::Rpc(NO_VERSION, "this agent speaks A2A 1.0 and 0.3".into()));
    }
    let (version, method) =
        Version::of_method(name).ok_or_else(|| match name.contains("ushNotification") {
            true => Fault::Rpc(NO_PUSH, "this agent sends no push notifications".into()),
            false => Fault::Rpc(NO_METHOD, format!("there is no method `{}`", excerpt(name))),
        })?;
    let (id, params) = (&request["id"], &request["params"]);
    let mut uris: Vec<&str> =
        list(&params["message"]["extensions"]).iter().filter_map(Value::as_str).collect();
    for version in Version::ALL {
        uris.extend(header(version.extensions_header()).flat_map(|text| text.split(',')).map(str::trim));
    }
    let call = Call { id, params, version, method, uris, caller, choice };
    match method {
        Method::Send | Method::Stream => call.send().await,
        Method::Get | Method::Cancel | Method::Subscribe => call.revisit().await,
    }
}

struct Call<'a> {
    id: &'a Value,
    params: &'a Value,
    version: Version,
    method: Method,
    /// The extensions that it asks for.
    uris: Vec<&'a str>,
    caller: Caller,
    choice: Choice,
}

impl Call<'_> {
    async fn send(&self) -> Result<Response, Fault> {
        let message = &self.params["message"];
        let ask = read_message(message)?;
        let named = |key: &str| message[key].as_str().filter(|id| !id.is_empty());
        let of_task =
            named("taskId").map(|id| Task::locate(id).ok_or(Error::NotFound("task"))).transpose()?;
        let context_id = named("contextId").or(of_task.map(|(conversation, _)| conversation));
        let conversation = conversation(&self.caller, context_id, self.choice.app.as_deref()).await?;
        let renderer = self.renderer(&conversation)?;
        let answers = match ask.send(&conversation, &renderer, &message["metadata"]).await? {
            Outcome::Turn(turn) => return self.report(&conversation, turn, renderer).await,
            Outcome::Answers(answers) => answers,
        };
        let mut parts = self.version.a2ui_parts(renderer.wire(), answers);
        if parts.is_empty() {
            parts.push(self.version.text_part(""));
        }
        let message =
            self.version.message("agent", conversation.id(), &uuid::Uuid::new_v4().to_string(), parts);
        let answer = success(self.id, self.version.item(Kind::Message, message));
        Ok(match self.method {
            Method::Stream => event_stream(stream::iter([answer])),
            _ => Json(answer).into_response(),
        })
    }

    async fn revisit(&self) -> Result<Response, Fault> {
        let id = self.params["id"].as_str().ok_or(Error::Invalid("`params.id` must name a task".into()))?;
        let (context_id, turn) = Task::locate(id).ok_or(Error::NotFound("task"))?;
        let conversation = self.caller.open(context_id).await?;
        if self.method == Method::Cancel {
            if conversation.inspect(|session, _| session.running()).await? != Some(turn) {
                return Err(Fault::Rpc(NOT_CANCELABLE, "this task is not running".into()));
            }
            conversation.cancel().await?;
        }
        let renderer = self.renderer(&conversation)?;
        self.report(&conversation, turn, renderer).await
    }

    fn renderer(&self, conversation: &Conversation) -> Result<Renderer, Error> {
        let agent = conversation.agent()?;
        let stated = [&self.params["message"], self.params].map(|it| either(&it["metadata"], CAPABILITIES));
        let wire = self.choice.wire.or(newest(&self.uris)).unwrap_or_default();
        Ok(agent.renderer(stated[0].or(stated[1]).unwrap_or(&agent.usual_capabilities(wire)))?)
    }

    async fn report(
        &self,
        conversation: &Conversation,
        turn: u64,
        renderer: Renderer,
    ) -> Result<Response, Fault> {
        let (version, wire, id) = (self.version, renderer.wire(), self.id.clone());
        let mut task = Task::new(version, wire, conversation.id(), turn);
        let reading = Reading::open(conversation, turn, renderer, |_, _| {}).await?;
        let mut response = match self.method {
            Method::Stream | Method::Subscribe => {
                let first = success(&id, version.item(Kind::Task, task.whole(Vec::new())));
                let rest = reading.batches().flat_map(move |batch| {
                    stream::iter(match batch {
                        Ok(outputs) => task.updates(outputs).into_iter().map(|it| success(&id, it)).collect(),
                        Err(error) => vec![failure(&id, INTERNAL, error.to_json()["message"].take())],
                    })
                });
                event_stream(stream::iter([first]).chain(rest))
            }
            Method::Send => {
                let wishes = &self.params["configuration"];
                let wait = wishes["returnImmediately"] != true && wishes["blocking"] != false;
                let whole = task.whole(reading.collect(wait).await?);
                Json(success(&id, version.item(Kind::Task, whole))).into_response()
            }
            Method::Get | Method::Cancel => {
                let outputs = reading.collect(self.method == Method::Cancel).await?;
                Json(success(&id, task.whole(outputs))).into_response()
            }
        };
        self.confirm_extension(wire, &mut response);
        Ok(response)
    }

    fn confirm_extension(&self, wire: Wire, response: &mut Response) {
        let uri = extension(wire);
        if self.uris.contains(&uri.as_str())
            && let Ok(value) = HeaderValue::try_from(uri)
        {
            response.headers_mut().insert(self.version.extensions_header(), value);
        }
    }
}

fn read_message(message: &Value) -> Result<Ask, Fault> {
    let key = message["messageId"].as_str().filter(|id| !id.is_empty()).map(String::from);
    let mut ask = Ask { key, ..Ask::default() };
    if list(&message["parts"]).is_empty() {
        return Err(Fault::Rpc(INVALID_PARAMS, "`params.message` has no parts".into()));
    }
    for part in list(&message["parts"]) {
        match (&part["text"], &part["data"]) {
            (Value::String(text), _) => ask.text.push(text.clone()),
            (_, Value::Array(replies)) => {
                replies.iter().try_for_each(|reply| ask.add_reply(reply.clone()))?
            }
            (_, reply @ Value::Object(_)) => ask.add_reply(reply.clone())?,
            _ => return Err(Fault::Rpc(CONTENT_TYPE, "this agent takes only text and A2UI".into())),
        }
    }
    Ok(ask)
}
