//! How the application's code reaches the screen.

use std::sync::Arc;

use serde_json::Value;
use weft_ui::catalog::Callers;
use weft_ui::protocol::{FunctionCall, FunctionRequest, Object, Outcome};
use weft_ui::{Diagnostic, Message, Name};

use super::OWN_CALL;
use super::stage::{Author, Stage};
use crate::screen::Screen;
use crate::{Event, Failure, Memo};

/// The screen, for a tool, handler or script. It does nothing once its turn is over.
#[derive(Clone)]
pub struct Ui {
    stage: Stage,
    surface_id: Option<Name>,
    screen: Arc<Screen>,
    key: String,
}

impl Ui {
    pub(super) fn new(stage: &Stage, screen: &Arc<Screen>, surface_id: Option<Name>) -> Self {
        Self {
            stage: stage.clone(),
            surface_id,
            screen: screen.clone(),
            key: uuid::Uuid::new_v4().to_string(),
        }
    }

    /// The conversation's id.
    pub fn conversation(&self) -> Name {
        self.stage.lock().conversation.clone()
    }

    /// Unique to this run of the tool or handler, for services that take an idempotency key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// One `createSurface` for each surface, as it was when the turn began.
    pub fn screen(&self) -> &[Message] {
        self.screen.as_slice()
    }

    /// Sets data on the action's surface, or on the tool's card, which this shows unless the model places it.
    /// A tool without a card writes to the card on which it was confirmed.
    pub fn set(&self, path: &str, value: impl Into<Value>) {
        if let Some(surface_id) = &self.surface_id {
            self.stage.lock().set(surface_id, path, value.into());
        }
    }

    /// Adds prose, in Markdown.
    pub fn say(&self, text: impl Into<String>) {
        self.stage.lock().say(text.into());
    }

    /// Compiles the next chunk of a reply in the agent's format, as if a model had written it.
    pub fn write(&self, chunk: impl AsRef<[u8]>) {
        self.stage.lock().write(Author::Application, chunk.as_ref());
    }

    /// Sends a message as it is.
    pub fn send(&self, message: Message) {
        self.stage.lock().send(message);
    }

    /// Tells the user of a choice that was made for them.
    pub fn decided(&self, decided: crate::Decided) {
        self.stage.lock().emit(Event::Decision(decided));
    }

    /// Adds a diagnostic to the log.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.stage.lock().emit(Event::Diagnostic(diagnostic));
    }

    /// Adds a value to the log for the application to read back. No client or model is sent it.
    pub fn keep(&self, value: Value) {
        self.stage.lock().emit(Event::Memo(Memo::Kept(value)));
    }

    /// Calls a function in the renderer and waits for its answer.
    ///
    /// # Errors
    /// When no catalog lets an agent call it, or it fails.
    pub async fn call_renderer(&self, name: &str, arguments: Object) -> Result<Value, Failure> {
        let answer = {
            let mut floor = self.stage.lock();
            let callable = |catalog: &&weft_ui::Catalog| {
                catalog.function(name).is_some_and(|function| function.callers != Callers::RendererOnly)
            };
            let catalog_id = floor.agent.catalogs().iter().find(callable).map(|catalog| catalog.id().into());
            let catalog_id = catalog_id.ok_or_else(|| format!("no catalog lets an agent call `{name}`"))?;
            let function_call_id = Name::from(format!("{OWN_CALL}{}", uuid::Uuid::new_v4().simple()));
            let answer = floor.expect(function_call_id.clone());
            let call_function =
                FunctionCall { name: name.into(), args: Some(arguments), catalog_id: Some(catalog_id) };
            floor.send(Message::CallRendererFunction(FunctionRequest {
                surface_id: None,
                function_call_id,
                call_function,
            }));
            answer
        };
        match answer.await.map_err(|_| "the turn is over")? {
            Outcome::Value(value) => Ok(value),
            Outcome::Error { code, message } => Err(format!("{code}: {message}").into()),
        }
    }
}
