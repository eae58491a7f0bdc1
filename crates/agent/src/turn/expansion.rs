//! Function macros during a turn, and what the log keeps of each instance.

use tracing::Instrument;
use weft_ui::macros::{Answer, Call};

use super::stage::{Author, Floor, Stage};
use crate::handler::guarded;
use crate::{Event, MacroCall, Memo};

impl Floor {
    /// What the log must have so that later turns show the model its instances, and not their expansions.
    pub(super) fn macro_memos(&mut self, author: Author) -> Vec<Event> {
        let mut changes = self.compiler.take_changes();
        changes.retain(|(surface_id, ..)| author == Author::Application || !self.cards.contains(surface_id));
        let memo = |(surface_id, id, instance)| Event::Memo(Memo::Macro { surface_id, id, instance });
        changes.into_iter().map(memo).collect()
    }

    pub(super) fn start_macros(&mut self, author: Author) {
        self.compiler.take_errors().iter().for_each(|error| tracing::error!("{error}"));
        for Call { id, name, arguments } in self.compiler.take_calls() {
            let Some(run) = self.agent.0.macros.functions.get(&name).cloned() else { continue };
            let call = MacroCall { conversation: self.conversation.to_string(), arguments };
            let (stage, limit) = (self.stage.clone(), self.agent.0.tool_timeout);
            let work = async move {
                let answer = guarded(limit, async { run(call).await }).await;
                if let Some(stage) = stage.upgrade().map(Stage) {
                    stage.lock().answer_macro(author, id, answer.map_err(|error| error.to_string()));
                }
            };
            let work = self.closed.clone().run_until_cancelled_owned(work);
            self.macro_tasks.spawn(work.instrument(tracing::info_span!("macro", %name)));
        }
    }

    /// The reply is not at fault, so the model is not asked to fix it. It hears of a failure in its next turn.
    fn answer_macro(&mut self, author: Author, call_id: u32, answer: Result<Answer, String>) {
        let mut events = self.compiler.answer(call_id, answer);
        for event in events.extract_if(.., |event| matches!(event, weft_ui::Event::Diagnostic(_))) {
            if let weft_ui::Event::Diagnostic(fault) = event {
                self.emit(Event::Memo(Memo::Note(format!("{}.", fault.message))));
                self.emit(Event::Diagnostic(fault));
            }
        }
        self.take(author, events);
    }
}
