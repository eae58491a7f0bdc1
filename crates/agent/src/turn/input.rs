//! What starts a turn.

use futures::FutureExt;
use futures::future::BoxFuture;
use weft_ui::Name;
use weft_ui::protocol::{Action, Object};

use super::Ui;
use crate::{ClientResult, ClientTools, Failure, Renderer, Session};

pub(super) type Script = Box<dyn FnOnce(Ui) -> BoxFuture<'static, Result<(), Failure>> + Send>;

/// What starts a turn.
#[must_use]
pub struct Input {
    pub(super) cause: Cause<Action>,
    pub(super) extras: Extras,
}

/// What comes with a cause.
#[derive(Default)]
pub(super) struct Extras {
    pub key: Option<String>,
    pub catalogs: Option<Vec<Name>>,
    pub context: Option<String>,
    pub client_tools: ClientTools,
    pub results: Vec<ClientResult>,
}

pub(super) enum Cause<A> {
    Text(String),
    Action(A),
    Script(Script),
    Results,
}

impl Input {
    fn new(cause: Cause<Action>) -> Self {
        Self { cause, extras: Extras::default() }
    }

    /// The user's words, which go to the model.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Cause::Text(text.into()))
    }

    /// The user's action.
    pub fn action(action: Action) -> Self {
        Self::new(Cause::Action(action))
    }

    /// The application draws by itself, with no model.
    pub fn script<F>(script: impl FnOnce(Ui) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        Self::new(Cause::Script(Box::new(|ui| script(ui).boxed())))
    }

    /// The client has run its tools, and the model goes on from their results.
    pub fn results(results: Vec<ClientResult>) -> Self {
        Self::new(Cause::Results).with_results(results)
    }

    /// Brings results along. Those of calls that are unknown, or have been answered, are passed over.
    pub fn with_results(mut self, results: Vec<ClientResult>) -> Self {
        self.extras.results = results;
        self
    }

    /// Offers the model the client's own tools in this turn. One with the name of an agent's tool is left out.
    pub fn with_client_tools(mut self, tools: ClientTools) -> Self {
        self.extras.client_tools = tools;
        self
    }

    /// Marks it, so that whoever keeps the log can tell when it is sent again.
    pub fn with_key(mut self, key: Option<String>) -> Self {
        self.extras.key = key;
        self
    }

    /// Tells the model `context` in this turn only. No event holds it, so it takes no room from the history.
    pub fn with_context(mut self, context: impl Into<String>) -> Self {
        self.extras.context = Some(context.into());
        self
    }

    /// From this turn on, the model uses only the catalogs that `renderer` can be shown.
    pub fn for_renderer(mut self, renderer: &Renderer) -> Self {
        self.extras.catalogs = Some(renderer.catalogs.clone());
        self
    }

    /// Whether it is the application's own.
    pub fn is_script(&self) -> bool {
        matches!(self.cause, Cause::Script(_))
    }

    /// The turn of `session` that it is a repeat of. An action without a key is known by what it says and when.
    pub fn repeats(&self, session: &Session) -> Option<u64> {
        let same = |earlier: &Object| match &self.cause {
            Cause::Action(action) => {
                earlier.iter().all(|(name, value)| action.context.get(name) == Some(value))
            }
            _ => true,
        };
        session.requests.get(&self.key()?)?.iter().find(|(earlier, _)| same(earlier)).map(|(_, turn)| *turn)
    }

    pub(super) fn key(&self) -> Option<String> {
        self.extras.key.clone().or_else(|| match &self.cause {
            Cause::Action(Action { surface_id, source_component_id, name, timestamp, .. })
                if !timestamp.is_empty() =>
            {
                Some(format!("{surface_id} {source_component_id} {name} {timestamp}"))
            }
            _ => None,
        })
    }
}
