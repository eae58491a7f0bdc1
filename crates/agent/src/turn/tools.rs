//! Running the tools that the model calls, and showing their cards.

use futures::future::join_all;
use serde_json::Value;
use tracing::Instrument;
use weft_ui::Name;
use weft_ui::protocol::data;

use super::client::UNANSWERED;
use super::converse::Runner;
use super::filter::mark;
use super::stage::Held;
use crate::agent::FINISH;
use crate::card::{self, Card};
use crate::handler::{describe, guarded};
use crate::secrets::Secrets;
use crate::tool::Confirmation;
use crate::{Event, Placement, Show, Tool, ToolCall, ToolProgress, ToolStatus};

/// The user allowed a call.
pub(super) struct Confirmed {
    pub card: Name,
    /// The obscured values among its arguments.
    pub secrets: Secrets,
}

/// What came of one call.
pub(super) struct Outcome {
    /// For the model.
    pub result: String,
    /// The card that the model is to place.
    pub to_place: Option<Name>,
    pub ends_turn: bool,
    /// The client is to run it.
    for_client: bool,
}

impl Outcome {
    fn of(result: impl Into<String>) -> Self {
        Self { result: result.into(), to_place: None, ends_turn: false, for_client: false }
    }

    /// The result, with how to place its card.
    pub fn told(&self) -> String {
        let Some(card) = &self.to_place else { return self.result.clone() };
        let (result, mark) = (&self.result, mark(card));
        format!(
            "{result}\n[This has a card. Write {mark} on a line of your answer where it belongs; do not repeat its data.]"
        )
    }
}

impl Runner {
    /// Runs `calls` side by side and fills in their results. Says whether the turn is over, and which are the client's.
    pub async fn call_tools(&self, calls: &mut [ToolCall], findings: &mut String) -> (bool, Vec<usize>) {
        let outcomes = join_all(calls.iter().map(|call| self.call_tool(call))).await;
        let reports = self.agent.0.placement == Placement::Report;
        for (call, outcome) in calls.iter_mut().zip(&outcomes) {
            call.result = if reports { outcome.result.clone() } else { outcome.told() };
            if reports {
                *findings += &finding(call, &outcome.told());
            }
            // Providers refuse a history in which arguments are not an object.
            if !call.arguments.is_object() {
                call.arguments = Value::Object(Default::default());
            }
        }
        let for_client = (0..outcomes.len()).filter(|at| outcomes[*at].for_client).collect();
        (outcomes.iter().any(|outcome| outcome.ends_turn), for_client)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.agent.0.tools.iter().find(|tool| tool.name() == name)
    }

    async fn call_tool(&self, call: &ToolCall) -> Outcome {
        let mut call = call.clone();
        if call.arguments.is_null() || call.arguments == "" {
            call.arguments = Value::Object(Default::default());
        }
        let tool = match self.tool(&call.name) {
            Some(tool) => tool,
            None if call.name == FINISH && self.agent.0.specs.iter().any(|spec| spec.name == FINISH) => {
                return Outcome::of("ok");
            }
            None => return self.leave_to_client(&call),
        };
        // Some providers number the calls of every reply from the start, or not at all.
        call.id = uuid::Uuid::new_v4().simple().to_string();
        if let Some(reason) = tool.spec.refuse(&call.arguments) {
            return self.failed(&call, &reason);
        }
        match &tool.confirmation {
            Some(confirmation) => self.ask_user(&call, confirmation),
            None => self.run_tool(tool, &call, None).await,
        }
    }

    fn leave_to_client(&self, call: &ToolCall) -> Outcome {
        let Some(tool) = self.extras.client_tools.get(&call.name) else {
            return self.failed(call, "there is no such tool");
        };
        match tool.spec.refuse(&call.arguments) {
            // The client is not told, since it would draw this as a call of its own.
            Some(reason) => Outcome::of(format!("Error: {reason}")),
            None => Outcome { ends_turn: true, for_client: true, ..Outcome::of(UNANSWERED) },
        }
    }

    pub fn progress(&self, call: &ToolCall, status: ToolStatus) {
        self.emit(Event::Tool(ToolProgress { id: call.id.clone(), name: call.name.clone(), status }));
    }

    pub fn failed(&self, call: &ToolCall, reason: &str) -> Outcome {
        self.progress(call, ToolStatus::Failed);
        Outcome::of(format!("Error: {reason}"))
    }

    fn ask_user(&self, call: &ToolCall, confirmation: &Confirmation) -> Outcome {
        let (card, data) = match confirmation {
            Confirmation::Card(card) => (card.clone(), card::data_of(call.arguments.clone())),
            Confirmation::Question(question) => match Card::confirmation(self.agent.catalogs()) {
                Ok(card) => (card, card::confirmation_data(question, &call.arguments)),
                Err(error) => return self.failed(call, &error.0),
            },
        };
        self.progress(call, ToolStatus::Waiting);
        let mut floor = self.control.stage.lock();
        let id = floor.new_card_id();
        let about = format!("the card that asks the user to confirm {}", call.name);
        floor.held.push(Held {
            surface: card.filled(id.clone(), data),
            about,
            awaits: Some(call.clone()),
            eager: true,
        });
        floor.show(&id);
        let result =
            "Not run yet. It runs if the user confirms on the card that they now see, and you will be told.";
        Outcome { ends_turn: true, ..Outcome::of(result) }
    }

    /// A call that the user confirmed is not stopped halfway.
    pub async fn run_tool(&self, tool: &Tool, call: &ToolCall, confirmed: Option<Confirmed>) -> Outcome {
        self.progress(call, ToolStatus::Running);
        let card = tool.card.as_ref().map(|(card, show)| {
            let mut floor = self.control.stage.lock();
            let id = floor.new_card_id();
            let (surface, about) =
                (card.filled(id.clone(), Default::default()), format!("the card of {}", call.name));
            floor.held.push(Held { surface, about, awaits: None, eager: *show != Show::Place });
            (id, *show)
        });
        let ui =
            self.ui(card.as_ref().map(|(id, _)| id.clone()).or(confirmed.as_ref().map(|it| it.card.clone())));
        let run = guarded(self.agent.0.tool_timeout, (tool.run)(call.arguments.clone(), ui));
        let run = run.instrument(tracing::info_span!("tool", name = call.name));
        let result = match confirmed {
            Some(Confirmed { secrets, .. }) => match run.await {
                Ok(mut result) => {
                    secrets.mask(&mut result);
                    Ok(result)
                }
                // An error may quote its request in any encoding, or only a part of it.
                Err(_) if !secrets.is_empty() => Err("it failed".into()),
                Err(error) => Err(error),
            },
            None => {
                self.control.unless_stopped(run).await.unwrap_or_else(|_| Err("the user stopped it".into()))
            }
        };
        match result {
            Ok(result) => {
                self.progress(call, ToolStatus::Done);
                self.present(tool, card, result)
            }
            Err(error) => {
                tracing::warn!(tool = call.name, "a tool failed: {error}");
                let mut floor = self.control.stage.lock();
                floor.held.retain(|held| card.as_ref().is_none_or(|(id, _)| held.surface.surface_id != *id));
                drop(floor);
                self.failed(call, &error.to_string())
            }
        }
    }

    /// The tool has run, so a result that cannot be laid out still goes to the model.
    fn lay_out(&self, tool: &Tool, result: &Value) -> Option<(Name, Show)> {
        let (lay_out, show) = tool.lay_out.as_ref()?;
        let made = lay_out(result.clone());
        let mut surface = made.inspect_err(|error| tracing::warn!(tool = tool.name(), "{error}")).ok()?;
        let mut floor = self.control.stage.lock();
        let id = floor.new_card_id();
        surface.surface_id = id.clone();
        let about = format!("the card of {}", tool.name());
        floor.held.push(Held { surface, about, awaits: None, eager: false });
        if *show != Show::Place {
            floor.show(&id);
        }
        Some((id, *show))
    }

    fn present(&self, tool: &Tool, card: Option<(Name, Show)>, mut result: Value) -> Outcome {
        let card = card.map(|(id, show)| {
            let mut floor = self.control.stage.lock();
            let fields = card::data_of(result.clone());
            match floor.held.iter_mut().find(|held| held.surface.surface_id == id) {
                Some(held) => held.surface.data_model.get_or_insert_default().extend(fields),
                None => fields
                    .into_iter()
                    .for_each(|(key, value)| floor.set(&id, &format!("/{}", data::escape(&key)), value)),
            }
            if show != Show::Place {
                floor.show(&id);
            }
            (id, show)
        });
        let card = card.or_else(|| self.lay_out(tool, &result));
        tool.hidden
            .iter()
            .for_each(|pointer| hide(&mut result, &data::segments(pointer).collect::<Vec<_>>()));
        let result = describe(&result);
        match card {
            None => Outcome::of(result),
            Some((id, Show::Place)) => Outcome { to_place: Some(id), ..Outcome::of(result) },
            Some((_, show)) => Outcome {
                ends_turn: show == Show::End,
                ..Outcome::of(format!("{result}\n[The user sees this on a card; do not repeat its data.]"))
            },
        }
    }
}

/// A call as a report's request lists it.
pub(super) fn finding(call: &ToolCall, result: &str) -> String {
    if call.name == FINISH {
        String::new()
    } else {
        format!("{}({}) gave {result}\n", call.name, call.arguments)
    }
}

/// Takes out what `path` names. `*` stands for every item or field.
fn hide(value: &mut Value, path: &[std::borrow::Cow<str>]) {
    let Some((key, rest)) = path.split_first() else { return *value = Value::Null };
    match value {
        Value::Object(fields) if rest.is_empty() => fields.retain(|name, _| key != "*" && key != name),
        Value::Object(fields) => {
            fields
                .iter_mut()
                .filter(|(name, _)| key == "*" || key == *name)
                .for_each(|(_, it)| hide(it, rest));
        }
        Value::Array(items) => {
            let named =
                items.iter_mut().enumerate().filter(|(at, _)| key == "*" || data::index(key) == Some(*at));
            named.for_each(|(_, item)| hide(item, rest));
        }
        _ => {}
    }
}
