//! Calls of the client's own tools: handing them over, and going on from their results.

use weft_ui::Diagnostic;
use weft_ui::diagnostic::Code;

use super::converse::Runner;
use super::tools::finding;
use crate::handler::RESULT_BYTES;
use crate::history::{History, cut};
use crate::{ClientCall, ClientResult, Event, Step, ToolCall};

/// Stands for a result until there is one.
pub(super) const UNANSWERED: &str = "The user's application has not answered this call.";
/// Results are followed by a user's message, because a provider wants its signed reasoning back within one
/// turn of its own, and that is not stored.
pub(super) const GO_ON: &str =
    "[The user's application has answered your tool calls. Go on from the results.]";

/// Those of `results` that are news, as the model is told them. A client may send all that it ever had.
pub(super) fn awaited(history: &History, results: &[ClientResult]) -> Vec<ClientResult> {
    let mut news: Vec<ClientResult> = Vec::new();
    for ClientResult { id, result } in results.iter().filter(|it| history.awaits(&it.id)) {
        if news.iter().all(|earlier| earlier.id != *id) {
            let result = if result.trim().is_empty() { "Done.".into() } else { cut(result, RESULT_BYTES) };
            news.push(ClientResult { id: id.clone(), result });
        }
    }
    news
}

/// Refuses to go on from nothing. Results that the model failed to answer may be sent again.
pub(super) fn check_resumption(history: &History, news: &[ClientResult]) -> Result<(), Box<Diagnostic>> {
    if !news.is_empty() || history.last().is_some_and(is_resumption) {
        return Ok(());
    }
    let hint = "Send the user's text, an action, or the result of a call that is still open.";
    Err(Diagnostic::fault(Code::FunctionCall, "no tool call waits for any of these results", hint).into())
}

fn is_resumption(step: &Step) -> bool {
    matches!(step, Step::User(text) if text.ends_with(GO_ON))
}

impl Runner {
    /// Follows the step that has `calls`, so that the client is given none that the log lacks.
    pub fn hand_over(&self, calls: &[ToolCall], indexes: &[usize]) {
        for (index, call) in calls.iter().enumerate().filter(|(index, _)| indexes.contains(index)) {
            let Some(tool) = self.extras.client_tools.get(&call.name) else { continue };
            let id = uuid::Uuid::new_v4().simple().to_string();
            let (name, arguments) = (tool.name.clone(), call.arguments.clone());
            self.emit(Event::ClientCall(ClientCall { id, name, arguments, index }));
        }
    }

    /// What tools have found since the user last spoke, for a report that several turns lead up to.
    pub fn earlier_findings(&self) -> String {
        let steps = &self.context.history;
        let asked = steps.iter().rposition(|step| matches!(**step, Step::User(_)) && !is_resumption(step));
        let calls = steps[asked.unwrap_or_default()..].iter().flat_map(|step| match &**step {
            Step::Assistant { calls, .. } => calls.as_slice(),
            Step::User(_) => &[],
        });
        calls.map(|call| finding(call, &call.result)).collect()
    }
}
