//! Decisions before an agent's model.

use futures::future::BoxFuture;
use weft_ui_agent::{Decided, Failure, Routed, Router, Ui};

use crate::{Answer, Output, Screens, Source};

impl Router for Screens {
    fn name(&self) -> &str {
        self.decider.name()
    }

    fn route<'a>(&'a self, request: &'a str, ui: Ui) -> BoxFuture<'a, Result<Routed, Failure>> {
        Box::pin(async move {
            self.decider.delay().into_iter().for_each(|delay| ui.say(delay + "\n\n"));
            let decision = match self.decide(request).await {
                Ok(decision) => decision,
                Err(error) => return Ok(Routed::Unavailable(error.to_string())),
            };
            self.reasons(&decision)
                .into_iter()
                .for_each(|answer| ui.decided(shown(answer, decision.accepted)));
            if let Some(refusal) = decision.refusal {
                return Ok(Routed::Passed(refusal.to_string()));
            }
            let mut ids = (1..).map(|number| format!("{}-{number}", decision.archetype));
            let id =
                ids.find(|id| ui.screen().iter().all(|it| it.surface_id() != Some(id))).unwrap_or_default();
            let emit = |output| match output {
                Output::Message(message) => ui.send(message),
                Output::Answer(answer) => ui.decided(shown(&answer, true)),
            };
            self.draw(request, &decision, &id, emit).await?;
            Ok(Routed::Drawn(format!("Here is the {} screen, on the surface `{id}`.", decision.archetype)))
        })
    }
}

fn shown(answer: &Answer, accepted: bool) -> Decided {
    Decided {
        question: answer.row.clone().unwrap_or_else(|| answer.question.clone()),
        answer: answer.answer.clone(),
        probability: answer.probability,
        rule: answer.source == Source::Rule,
        accepted,
    }
}
