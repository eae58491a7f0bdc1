//! What happens in a conversation. This is also the stored format.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use weft_ui::protocol::{Action, FunctionResponse, Object, UpdateDataModel};
use weft_ui::{Diagnostic, Message, Name};

/// One entry of a conversation's log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    /// A turn begins.
    Turn(Opening),
    /// The next piece of prose.
    Text(String),
    /// A message for the renderer.
    Message(Message),
    /// A repair, warning or fault.
    Diagnostic(Diagnostic),
    /// A tool's progress.
    Tool(ToolProgress),
    /// The model has called one of the client's own tools.
    ClientCall(ClientCall),
    /// A router made a choice.
    Decision(Decided),
    /// The user entered a value.
    Edit(Edit),
    /// The turn is over.
    End(End),
    /// What the agent must remember, and clients are not sent.
    Memo(Memo),
}

/// What began a turn. It has neither text nor action when the application draws by itself, or only brings results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// What the user wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What the user did, without obscured values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
}

/// One choice of a [`crate::Router`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decided {
    /// What was asked, or the row that it was asked of.
    pub question: String,
    /// What was chosen.
    pub answer: String,
    /// How likely that is to be right, when a model chose it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f32>,
    /// Whether a rule chose it. With no probability and no rule, it is the default.
    pub rule: bool,
    /// Whether it was acted on.
    pub accepted: bool,
}

/// The state of one tool call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolProgress {
    /// The same for each event of one call.
    pub id: String,
    /// The tool.
    pub name: String,
    /// How far it is.
    pub status: ToolStatus,
}

/// A call for the client to run. The turn ends without its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClientCall {
    /// What its [`ClientResult`] must name.
    pub id: String,
    /// The tool, as the client named it.
    pub name: String,
    /// An object.
    pub arguments: Value,
    /// Its place among the calls of the model's reply, from 0.
    pub index: usize,
}

/// What came of a [`ClientCall`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClientResult {
    /// The call.
    pub id: String,
    /// What the model is told.
    pub result: String,
}

/// How far a tool call is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolStatus {
    /// It needs the user's confirmation.
    Waiting,
    /// It has started.
    Running,
    /// It has answered.
    Done,
    /// It failed, or was not allowed to run.
    Failed,
}

/// A value that the user entered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    /// The surface whose data changed.
    pub surface_id: Name,
    /// An absolute path that an input is bound to.
    pub path: Name,
    /// What is there now.
    pub value: Value,
    /// Lets the client that made it skip its echo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Name>,
}

impl Edit {
    /// The message that has the same effect.
    pub fn to_message(&self) -> Message {
        let (surface_id, path) = (self.surface_id.clone(), Some(self.path.to_string()));
        Message::UpdateDataModel(UpdateDataModel { surface_id, path, value: self.value.clone() })
    }
}

/// How a turn ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct End {
    /// Whether it ran to its end.
    pub status: Status,
    /// Why it did not, in words for the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the model's requests cost, where the provider says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

impl End {
    /// A turn that stopped early for this reason.
    pub fn early(status: Status, error: impl Into<String>) -> Self {
        Self { status, error: Some(error.into()), usage: None }
    }

    /// A turn whose server stopped.
    pub fn interrupted() -> Self {
        Self::early(Status::Interrupted, "The server stopped before the reply was finished.")
    }
}

/// Whether a turn ran to its end. What was shown stays in every case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It did.
    Done,
    /// The model or a handler failed.
    Failed,
    /// The user stopped it.
    Cancelled,
    /// Its server stopped.
    Interrupted,
}

/// Token counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// In prompts, cached ones included.
    pub input: u64,
    /// In prompts, read from the provider's cache.
    pub cached: u64,
    /// In replies, reasoning included.
    pub output: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached += other.cached;
        self.output += other.output;
    }
}

/// The agent's own part of the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Memo {
    /// Tells a repeat of the request that opened this turn from a new one.
    Request {
        /// The sender's key, or what an action is and when it was made.
        key: String,
        /// What an action's context was sent as, less the entries that hold a secret.
        #[serde(default, skip_serializing_if = "Object::is_empty")]
        context: Object,
    },
    /// What the model heard or said.
    Step(Arc<Step>),
    /// The provider refused this turn, so later ones are sent without it.
    Refused,
    /// Something to tell the model in its next turn.
    Note(String),
    /// A surface that is the application's, which the model may not change.
    Card {
        /// The surface.
        surface_id: Name,
        /// What the model is told that it is.
        about: String,
        /// The call that runs when the user confirms on this card.
        #[serde(skip_serializing_if = "Option::is_none")]
        awaits: Option<ToolCall>,
    },
    /// A macro as the model wrote it, which is all that it is later shown of it.
    Macro {
        /// The surface.
        surface_id: Name,
        /// The instance's id.
        id: Name,
        /// `None` once something else has that id.
        instance: Option<weft_ui::macros::Instance>,
    },
    /// The catalogs that the renderer can be shown.
    Catalogs(Vec<Name>),
    /// The renderer answered a `callRendererFunction`.
    Response(FunctionResponse),
    /// The client answered a call of its own tool.
    ClientResult(ClientResult),
    /// The user asked the running turn to stop.
    Cancel,
    /// An outside agent has been given the actions up to the event with this number.
    Taken(u64),
    /// When the turn ended, in milliseconds since 1970.
    Ended(i64),
    /// What the application stored for itself, with [`crate::Ui::keep`].
    Kept(Value),
}

/// One message of the exchange with a model, in no provider's wire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    /// To the model.
    User(String),
    /// From the model. Its calls carry their results, so that no log holds one without the other.
    Assistant {
        /// Prose and UI blocks, without reasoning.
        text: String,
        /// The tools that it called.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        calls: Vec<ToolCall>,
        /// The provider's own form of it, with signed reasoning, which is needed only within the turn.
        #[serde(skip)]
        native: Option<Value>,
    },
}

impl Step {
    /// A reply that calls no tool.
    pub fn reply(text: impl Into<String>) -> Self {
        Self::Assistant { text: text.into(), calls: Vec::new(), native: None }
    }
}

/// A model's call of a tool.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The provider's id for it.
    pub id: String,
    /// The tool.
    pub name: String,
    /// As the model wrote them.
    pub arguments: Value,
    /// What the model is told; empty until the tool has answered.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub result: String,
}

impl ToolCall {
    /// One that has not run. It is given an id if `id` is empty.
    pub(crate) fn new(id: &str, name: String, arguments: Value) -> Self {
        let id = if id.is_empty() { format!("call_{}", uuid::Uuid::new_v4().simple()) } else { id.into() };
        Self { id, name, arguments, result: String::new() }
    }
}
