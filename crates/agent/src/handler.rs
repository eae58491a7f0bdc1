//! The application's side of an action.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use weft_ui::dialect::Reader;
use weft_ui::protocol::{Action, Object};

use crate::history::cut;
use crate::http::{Refusal, plain};
use crate::{Endpoint, Failure, Ui};

/// How much of one result a model is told.
pub(crate) const RESULT_BYTES: usize = 100_000;

pub(crate) type Handler =
    Arc<dyn Fn(ActionCall, Ui) -> BoxFuture<'static, Result<Reply, Failure>> + Send + Sync>;
pub(crate) type Function = Arc<dyn Fn(Object) -> BoxFuture<'static, Result<Value, Failure>> + Send + Sync>;

/// An action that the screen really offered.
#[derive(Debug, Clone, Serialize)]
pub struct ActionCall {
    /// The conversation's id.
    pub conversation: String,
    /// Its context has the obscured values that it names.
    pub action: Action,
    /// Whether it is from a tool's card. Otherwise the model may have written its button, label and context.
    #[serde(rename = "fromCard")]
    pub from_card: bool,
    /// Its surface's data, with what the user entered and without obscured values.
    pub data: Object,
}

/// What follows a handler.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// The turn ends. In its next turn the model hears only that the action was handled.
    Done,
    /// The turn ends, and the model hears this in its next turn.
    Note(String),
    /// The model is given the action and this result, and goes on with the turn.
    Model(Value),
}

/// Runs the application's code, which may hang or panic without taking the turn with it.
pub(crate) async fn guarded<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(limit, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err("it panicked".into()),
        Err(_) => Err(format!("it did not answer within {limit:?}").into()),
    }
}

/// An error page may quote its request, and so a secret.
pub(crate) fn without_body(error: Failure) -> Failure {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => format!("the endpoint answered {}", refusal.status).into(),
        None => error,
    }
}

/// What a webhook answers. Every field is optional.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    set: Object,
    messages: Vec<Value>,
    reply: Option<String>,
    note: Option<String>,
    model: Option<Value>,
}

pub(crate) async fn call_webhook(endpoint: Endpoint, call: ActionCall, ui: Ui) -> Result<Reply, Failure> {
    let answer = match endpoint.call(json!(call), Some(ui.key())).await.map_err(without_body)? {
        fields @ Value::Object(_) => serde_json::from_value(fields).map_err(|_| {
            "in the webhook's answer `set` must be an object, `messages` a list, and `reply` and `note` strings"
        })?,
        _ => Answer::default(),
    };
    let reading = Reader::default().read(answer.messages.into());
    reading.diagnostics.into_iter().for_each(|diagnostic| ui.report(diagnostic));
    reading.messages.into_iter().for_each(|message| ui.send(message));
    answer.set.into_iter().for_each(|(path, value)| ui.set(&path, value));
    answer.reply.iter().for_each(|reply| ui.write(reply));
    Ok(match (answer.model, answer.note) {
        (Some(result), _) => Reply::Model(result),
        (None, Some(note)) => Reply::Note(note),
        (None, None) => Reply::Done,
    })
}

/// A result as the model is told it.
pub(crate) fn describe(result: &Value) -> String {
    cut(&plain(result), RESULT_BYTES)
}
