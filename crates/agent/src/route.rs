//! Something that may answer the user's words before the model is asked.

use futures::future::BoxFuture;

use crate::{Failure, Ui};

/// Draws the screens that need no generating. `weft-ui-decide` has one.
pub trait Router: Send + Sync {
    /// What to call it.
    fn name(&self) -> &str;

    /// Draws an answer to `request` on `ui`, or passes it on having drawn nothing. An error fails the turn.
    fn route<'a>(&'a self, request: &'a str, ui: Ui) -> BoxFuture<'a, Result<Routed, Failure>>;
}

/// What a [`Router`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Routed {
    /// It answered. The model will remember these words as its own reply.
    Drawn(String),
    /// The request is for the model, for this reason.
    Passed(String),
    /// It could not look at the request, for this reason.
    Unavailable(String),
}
