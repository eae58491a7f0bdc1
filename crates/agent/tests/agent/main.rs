//! The agent, driven by scripted models.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail the test")]

mod actions;
mod cards;
mod client_tools;
mod macros;
mod turns;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use weft_ui::protocol::Action;
use weft_ui::{Catalogs, Format, Message};
use weft_ui_agent::{Agent, AgentBuilder, Card, End, Event, Input, Request, Scripted, Session, Step};

/// One conversation. Its session is rebuilt from JSON for every turn, as on another node.
struct Chat {
    agent: Agent,
    log: Vec<String>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Chat {
    fn new(agent: AgentBuilder, replies: impl IntoIterator<Item = Step>) -> Self {
        let (replies, requests): (Vec<_>, _) =
            (replies.into_iter().collect(), Arc::new(Mutex::new(Vec::new())));
        let heard = requests.clone();
        let model = Scripted::new(move |request| {
            let mut heard = heard.lock().unwrap();
            heard.push(request.clone());
            replies[heard.len() - 1].clone()
        });
        Self { agent: agent.model(model).build().unwrap(), log: Vec::new(), requests }
    }

    fn session(&self) -> Session {
        let mut session = self.agent.session("test");
        self.log.iter().for_each(|entry| session.apply(&serde_json::from_str(entry).unwrap()));
        session
    }

    fn store(&mut self, events: &[Event]) {
        self.log.extend(events.iter().map(|event| json!(event).to_string()));
    }

    async fn send(&mut self, input: Input) -> Option<Vec<Event>> {
        let events = self.agent.run(&mut self.session(), input, |_| {}).await.ok()?;
        self.store(&events);
        Some(events)
    }

    async fn say(&mut self, text: &str) -> Vec<Event> {
        self.send(Input::text(text)).await.unwrap()
    }

    /// `None` if it is refused. The component has the event's name.
    async fn click(&mut self, surface: &str, name: &str, context: Value) -> Option<Vec<Event>> {
        let (surface_id, context) = (surface.into(), context.as_object().unwrap().clone());
        let action = Action {
            name: name.into(),
            source_component_id: name.into(),
            surface_id,
            context,
            ..Action::default()
        };
        self.send(Input::action(action)).await
    }

    fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The last message, or tool results, of the latest request.
    fn heard(&self) -> String {
        match &**self.requests().last().unwrap().steps.last().unwrap() {
            Step::User(text) => text.clone(),
            Step::Assistant { calls, .. } => {
                calls.iter().map(|call| call.result.as_str()).collect::<Vec<_>>().join("|")
            }
        }
    }

    fn screen(&self) -> String {
        self.session().surfaces().iter().map(|surface| surface.to_text()).collect()
    }
}

fn card(template: &str) -> Card {
    Card::new(template, &Catalogs::default(), Format::Express).unwrap()
}

fn ui(lines: &str) -> Step {
    Step::reply(format!("<a2ui>\n{lines}\n</a2ui>"))
}

/// The prose, with each new surface's id where it appeared.
fn flow(events: &[Event]) -> String {
    let pieces = events.iter().filter_map(|event| match event {
        Event::Text(text) => Some(text.clone()),
        Event::Message(Message::CreateSurface(created)) => Some(format!(" <{}> ", created.surface_id)),
        _ => None,
    });
    pieces.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn end(events: &[Event]) -> &End {
    let Some(Event::End(end)) = events.last() else { panic!("no end: {events:?}") };
    end
}
