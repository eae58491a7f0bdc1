//! Other protocols over the conversation API. Each reads a request into an [`Ask`], and writes a [`Reading`].

mod a2a;
mod ag_ui;
mod reading;

use axum::Router;
use axum::response::Response;
use axum::routing::{get, post};
use futures::{Stream, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use weft_ui::RendererMessage;
use weft_ui::dialect::Wire;
use weft_ui_agent::{ClientResult, ClientTools, Input, Renderer};

pub use self::a2a::RemoteAgent;
use self::reading::{Output, Reading};
use crate::http::{event_stream, read_message};
use crate::{Access, Caller, Conversation, Error, Result, Server};

/// The metadata keys of A2UI 1.0, then those of earlier dialects.
const CAPABILITIES: [&str; 2] = ["a2uiRendererCapabilities", "a2uiClientCapabilities"];
const DATA_MODEL: [&str; 2] = ["a2uiRendererDataModel", "a2uiClientDataModel"];

pub(crate) fn router() -> Router<Server> {
    Router::new()
        .route("/.well-known/agent-card.json", get(a2a::card))
        .route("/a2a", post(a2a::call))
        .route("/ag-ui", post(ag_ui::run))
}

/// What an endpoint's query may choose.
#[derive(Deserialize)]
struct Choice {
    app: Option<String>,
    wire: Option<Wire>,
}

/// The conversation `id`, made if need be. Without an id it is the token's own, or a new one.
async fn conversation(caller: &Caller, id: Option<&str>, app: Option<&str>) -> Result<Conversation> {
    let id = match (id, &caller.access) {
        (Some(id), _) => id.to_owned(),
        (None, Access::Conversation(own)) => own.clone(),
        (None, Access::Server) => uuid::Uuid::new_v4().simple().to_string(),
    };
    match caller.open(&id).await {
        Err(Error::NotFound(_)) => caller.open_or_create(&id, app).await,
        opened => opened,
    }
}

fn either<'a>(metadata: &'a Value, keys: [&str; 2]) -> Option<&'a Value> {
    keys.into_iter().map(|key| &metadata[key]).find(|value| !value.is_null())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One request of a client: the user's words, or the renderer's messages.
#[derive(Default)]
struct Ask {
    text: Vec<String>,
    replies: Vec<RendererMessage>,
    key: Option<String>,
    /// The renderer's, which has what the user entered.
    data_model: Option<Value>,
    /// What the model is told in this turn only.
    context: Option<String>,
    client_tools: ClientTools,
    /// Of the client's tools, old ones included.
    results: Vec<ClientResult>,
}

/// What came of an [`Ask`].
enum Outcome {
    Turn(u64),
    /// No turn began. These answer the renderer's function calls.
    Answers(Vec<Value>),
}

impl Ask {
    fn add_reply(&mut self, message: Value) -> Result<()> {
        self.replies.push(read_message(message)?);
        Ok(())
    }

    /// Text beside an action only describes it, and is passed over.
    async fn send(self, conversation: &Conversation, renderer: &Renderer) -> Result<Outcome> {
        let (text, mut inputs, mut others) = (self.text.join("\n"), Vec::new(), Vec::new());
        for reply in self.replies {
            match reply {
                RendererMessage::Action(action) => inputs.push(Input::action(action)),
                other => others.push(other),
            }
        }
        if inputs.is_empty() && !text.trim().is_empty() {
            inputs.push(Input::text(text));
        }
        if inputs.is_empty() && others.is_empty() && !self.results.is_empty() {
            inputs.push(Input::results(Vec::new()));
        }
        let calls = others.iter().any(|other| matches!(other, RendererMessage::CallAgentFunction(_)));
        if inputs.len() > 1 || calls && !inputs.is_empty() {
            return Err(Error::Invalid("send each action or function call in a request of its own".into()));
        }
        if inputs.is_empty() && others.is_empty() {
            return Err(Error::Invalid("the request has neither the user's text nor an action".into()));
        }
        let mut input = inputs.pop().map(|input| {
            let input = input.with_client_tools(self.client_tools).with_results(self.results);
            self.context
                .into_iter()
                .fold(input, Input::with_context)
                .with_key(self.key)
                .for_renderer(renderer)
        });
        if let Some(model) = self.data_model {
            // A repeat's data model is an old one, and would undo what was entered since.
            let earlier;
            (earlier, input) = conversation
                .inspect(|session, _| (input.as_ref().and_then(|it| it.repeats(session)), input))
                .await?;
            if let Some(turn) = earlier {
                return Ok(Outcome::Turn(turn));
            }
            conversation.sync(model["surfaces"].clone()).await?;
        }
        let mut answers = Vec::new();
        for other in others {
            if let Some(answer) = conversation.receive(other, None).await?.message {
                answers.extend(renderer.clone().write(&answer).0);
            }
        }
        let Some(input) = input else { return Ok(Outcome::Answers(answers)) };
        let receipt = conversation.start(input).await?;
        Ok(receipt.turn.map_or(Outcome::Answers(answers), Outcome::Turn))
    }
}

/// Server-sent events without ids, since neither protocol resumes a stream.
fn data_stream(data: impl Stream<Item = String> + Send + 'static) -> Response {
    event_stream(data.map(|json| (None, json)))
}
