//! The user's words go to the router, and to the model if it passes them on.

use serde_json::json;
use weft_ui::protocol::Object;

use super::converse::Runner;
use crate::{End, Event, Memo, Routed, Status, Step};

impl Runner {
    pub async fn hear(&mut self, said: String) -> Result<(), End> {
        let Some(router) = self.agent.0.router.clone() else { return self.converse(said).await };
        let routed = self.control.unless_stopped(router.route(&said, self.ui(None))).await?;
        let why = match routed.map_err(|error| End::early(Status::Failed, error.to_string()))? {
            Routed::Drawn(reply) => {
                for step in [Step::User(self.context.with_news(&said)), Step::reply(reply)] {
                    self.emit(Event::Memo(Memo::Step(step.into())));
                }
                return Ok(());
            }
            Routed::Passed(why) => why,
            Routed::Unavailable(why) => {
                tracing::warn!("{why}");
                why
            }
        };
        if self.agent.model().is_none() {
            self.control.stage.lock().say(format!("No screen was chosen: {why}.\n\n"));
        }
        self.converse(said).await
    }
}

/// The answer to an action that has neither a handler nor a model to go to.
pub(super) fn receipt(name: &str, context: &Object) -> String {
    // JSON starts no line with a backtick, so nothing that was typed can close the fence.
    let action = json!({"name": name, "context": context});
    format!(
        "This action arrived, and nothing was done with it. Give it a handler under `[actions]` in `weft.toml`, \
         or add a model with `--model`.\n\n```json\n{action:#}\n```"
    )
}
