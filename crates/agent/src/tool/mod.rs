//! Tools: what a model can call, and how the user sees the result.

mod client;
mod mcp;
mod schema;

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use weft_ui::Catalogs;
use weft_ui::protocol::CreateSurface;

pub use self::client::ClientTools;
pub use self::mcp::McpServer;
use crate::card::Answer;
use crate::{Card, Endpoint, Failure, SetupError, ToolSpec, Ui};

type Run = Arc<dyn Fn(Value, Ui) -> BoxFuture<'static, Result<Value, Failure>> + Send + Sync>;

type LayOut = Arc<dyn Fn(Value) -> Result<CreateSurface, Failure> + Send + Sync>;

/// The most that every provider allows in a tool's name.
const NAME_BYTES: usize = 64;

/// Whether every provider takes this as the name of a tool, or the id of a call.
pub(crate) fn is_name(name: &str) -> bool {
    (1..=NAME_BYTES).contains(&name.len())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
}

/// MCP and AG-UI allow names that providers do not.
fn local_name(name: &str) -> String {
    let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if name.len() > NAME_BYTES {
        name.drain(NAME_BYTES / 2..name.len() - NAME_BYTES / 2);
    }
    name
}

/// When a tool's card is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    /// At once, and the turn ends.
    End,
    /// At once, and the model goes on.
    #[default]
    Continue,
    /// Where the model places it in its prose, or else after the prose.
    Place,
}

/// What the user is asked before a tool runs.
#[derive(Clone)]
pub(crate) enum Confirmation {
    Question(String),
    Card(Card),
}

/// Something that a model can call. Its result is data for the model, and for its card if it has one.
#[derive(Clone)]
#[must_use]
pub struct Tool {
    pub(crate) spec: ToolSpec,
    pub(crate) run: Run,
    pub(crate) card: Option<(Card, Show)>,
    pub(crate) lay_out: Option<(LayOut, Show)>,
    pub(crate) hidden: Vec<String>,
    pub(crate) confirmation: Option<Confirmation>,
}

impl Tool {
    /// A Rust function. The model is told the schema of `A`, doc comments included.
    pub fn function<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(A, Ui) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send,
        R: Serialize,
        F: Future<Output = Result<R, Failure>> + Send + 'static,
    {
        // Not every provider follows references.
        let settings =
            SchemaSettings::default().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
        let mut schema = settings.into_generator().into_root_schema_for::<A>();
        schema.remove("title");
        let run = Arc::new(run);
        Self::new(name, description, schema.to_value(), move |arguments, ui| {
            let run = run.clone();
            async move {
                let arguments: A =
                    serde_json::from_value(arguments).map_err(|error| format!("wrong arguments: {error}"))?;
                Ok(serde_json::to_value(run(arguments, ui).await?)?)
            }
        })
    }

    /// An HTTP endpoint, whose arguments have the JSON Schema `parameters`.
    pub fn http(name: &str, description: &str, parameters: Value, endpoint: Endpoint) -> Self {
        Self::new(name, description, parameters, move |arguments, ui| {
            let endpoint = endpoint.clone();
            async move { endpoint.call(arguments, Some(ui.key())).await }
        })
    }

    /// Any function from JSON to JSON, whose arguments have the JSON Schema `parameters`.
    pub fn new<F>(
        name: &str,
        description: &str,
        parameters: Value,
        run: impl Fn(Value, Ui) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, Failure>> + Send + 'static,
    {
        let run = Arc::new(run);
        Self {
            spec: ToolSpec {
                name: name.into(),
                description: description.into(),
                parameters: schema::flatten(parameters),
            },
            run: Arc::new(move |arguments, ui| {
                let run = run.clone();
                async move { run(arguments, ui).await }.boxed()
            }),
            card: None,
            lay_out: None,
            hidden: Vec::new(),
            confirmation: None,
        }
    }

    /// What the model calls it.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// Shows each result on `card`. [`Ui::set`] fills the card in while the tool still runs.
    pub fn card(self, card: Card, show: Show) -> Self {
        Self { card: Some((card, show)), ..self }
    }

    /// Shows each result on the card that `lay_out` makes of it, for a tool that has no card of its own.
    pub fn laid_out(
        self,
        lay_out: impl Fn(Value) -> Result<CreateSurface, Failure> + Send + Sync + 'static,
        show: Show,
    ) -> Self {
        Self { lay_out: Some((Arc::new(lay_out), show)), ..self }
    }

    /// Keeps the part of each result at this JSON Pointer from the model. The card still has it.
    pub fn hide(mut self, pointer: impl Into<String>) -> Self {
        self.hidden.push(pointer.into());
        self
    }

    /// Runs only after the user has seen `question` with the arguments, and clicked Confirm.
    pub fn confirm(self, question: impl Into<String>) -> Self {
        Self { confirmation: Some(Confirmation::Question(question.into())), ..self }
    }

    /// As [`Tool::confirm`], on `card`, whose data are the arguments. It has the events `confirm` and,
    /// if it likes, `cancel`. The context of `confirm` replaces arguments of the same names.
    pub fn confirm_on(self, card: Card) -> Self {
        Self { confirmation: Some(Confirmation::Card(card)), ..self }
    }

    /// Runs on the model's word, even if its MCP server does not mark it as harmless.
    pub fn unconfirmed(self) -> Self {
        Self { confirmation: None, ..self }
    }

    pub(crate) fn check(&self, catalogs: &Catalogs) -> Result<(), SetupError> {
        if !is_name(&self.spec.name) {
            return Err(SetupError("a name is 1 to 64 letters, digits, `_` and `-`".into()));
        }
        if self.spec.parameters["type"] != "object" {
            return Err(SetupError("its parameters must be a JSON Schema with the type `object`".into()));
        }
        if let Some(pointer) = self.hidden.iter().find(|pointer| !pointer.starts_with('/')) {
            return Err(SetupError(format!("what it hides is a JSON Pointer, such as /{pointer}")));
        }
        self.card.iter().try_for_each(|(card, _)| card.check(catalogs))?;
        match &self.confirmation {
            None => Ok(()),
            Some(Confirmation::Question(_)) => Card::confirmation(catalogs).map(drop),
            Some(Confirmation::Card(card)) if card.offers(Answer::Confirm) => card.check(catalogs),
            Some(Confirmation::Card(_)) => {
                Err(SetupError("its confirmation card has no `confirm` event".into()))
            }
        }
    }
}
