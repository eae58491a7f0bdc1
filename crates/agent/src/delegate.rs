//! Another agent in the model's place.

use futures::future::BoxFuture;

use crate::{Failure, Opening, Ui};

/// Is given all that would go to a model: the user's words, and the actions that no handler takes.
pub trait Delegate: Send + Sync {
    /// What it is called, for people.
    fn name(&self) -> &str;

    /// Takes one turn. An action comes without obscured values. The future is dropped if the turn is stopped.
    fn answer(&self, opening: Opening, ui: Ui) -> BoxFuture<'static, Result<(), Failure>>;
}
