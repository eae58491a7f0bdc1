//! One turn: an input is checked against the session, and then runs by itself and yields events.

mod backlog;
mod client;
mod context;
mod converse;
mod expansion;
mod filter;
mod input;
mod react;
mod route;
mod stage;
mod tools;
mod ui;

use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;
use weft_ui::macros::conceal_action;
use weft_ui::protocol::{Action, Object, data};
use weft_ui::surface::Edits;
use weft_ui::{Catalogs, Diagnostic, Name};

use self::context::Context;
use self::converse::Runner;
pub use self::input::Input;
use self::input::{Cause, Extras, Script};
use self::react::Click;
use self::stage::Stage;
pub use self::ui::Ui;
use crate::card::Answer;
use crate::{Agent, Edit, End, Event, Memo, Opening, Session, Status};

/// Begins the ids of the renderer calls that the application makes.
pub(crate) const OWN_CALL: &str = "app-";

/// A turn that has been checked and has not started.
#[must_use]
pub struct Turn {
    agent: Agent,
    opening: Vec<Event>,
    cause: Cause<Box<Click>>,
    extras: Extras,
    context: Context,
    stage: Stage,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Agent {
    /// Checks `input` against `session`, which is left as it was.
    ///
    /// # Errors
    /// When an action is not one that the screen offers, or results that come alone answer no call.
    pub fn turn(&self, session: &mut Session, input: Input) -> Result<Turn, Box<Diagnostic>> {
        let (key, mut opening, mut entered, mut sent) =
            (input.key(), Opening::default(), Vec::new(), Object::new());
        let Input { cause, extras } = input;
        let results = client::awaited(&session.history, &extras.results);
        let cause = match cause {
            Cause::Results => {
                client::check_resumption(&session.history, &results)?;
                Cause::Results
            }
            Cause::Script(script) => Cause::Script(script),
            Cause::Text(text) => {
                opening.text = Some(text.clone());
                Cause::Text(text)
            }
            Cause::Action(action) => {
                let click;
                (click, entered) = verify(session, &action)?;
                if extras.key.is_none() {
                    sent = action.context.clone();
                    sent.retain(|name, _| click.public.context.get(name) == click.action.context.get(name));
                }
                opening.action = Some(click.public.clone());
                Cause::Action(Box::new(click))
            }
        };
        let shown = extras.catalogs.as_ref().or(session.renderer_catalogs.as_ref());
        let shown = self
            .catalogs()
            .as_slice()
            .iter()
            .filter(|it| shown.is_none_or(|ids| ids.contains(&it.id().into())));
        let macros = self.0.macros.over(&Catalogs::new(shown.cloned()));
        let mut context = Context::new(session, &entered, &results, macros.catalogs().clone());
        let (stage, events) = Stage::new(self, session, &context.screen, macros);
        context.written = stage.lock().compiler.written().snapshot();
        let changed = extras.catalogs.clone().filter(|ids| Some(ids) != session.renderer_catalogs.as_ref());
        let memos = [key.map(|key| Memo::Request { key, context: sent }), changed.map(Memo::Catalogs)];
        let opening = entered.into_iter().map(Event::Edit).chain([Event::Turn(opening)]);
        let memos = memos.into_iter().flatten().chain(results.into_iter().map(Memo::ClientResult));
        let opening = opening.chain(memos.map(Event::Memo)).collect();
        Ok(Turn { agent: self.clone(), opening, cause, extras, context, stage, events })
    }
}

/// The action as the screen offers it, and what it says was entered that the session does not know yet.
fn verify(session: &mut Session, action: &Action) -> Result<(Click, Vec<Edit>), Box<Diagnostic>> {
    // Another device may have typed since, and other renderers report no edits at all.
    let verified = session.surfaces.verify(action, Edits::Unknown)?;
    let known = session.surfaces.get(&action.surface_id).map(|surface| surface.data());
    let is_new = |(path, value): &(Name, Value)| {
        known.and_then(|it| data::get(it, path)).unwrap_or(&Value::Null) != value
    };
    let edit = |(path, value)| Edit { surface_id: action.surface_id.clone(), path, value, client: None };
    let entered = verified.entered.into_iter().filter(is_new).map(edit).collect();
    let answers = Answer::named(&action.name).zip(session.awaited.get(&action.surface_id).cloned());
    let (received, told) = (action.clone(), conceal_action(&verified.public, session.instances.values()));
    Ok((Click { received, action: verified.action, public: verified.public, told, answers }, entered))
}

impl Turn {
    /// The events to store before it starts. Once they are stored, its input counts as run.
    pub fn opening(&self) -> &[Event] {
        &self.opening
    }

    /// The input back, to check again when the session has moved on.
    pub fn into_input(self) -> Input {
        let cause = match self.cause {
            Cause::Text(text) => Cause::Text(text),
            Cause::Action(click) => Cause::Action(click.received),
            Cause::Results => Cause::Results,
            Cause::Script(script) => Cause::Script(script),
        };
        Input { cause, extras: self.extras }
    }

    /// Runs it on a task of its own.
    pub fn start(self) -> Running {
        let Self { agent, cause, extras, context, stage, events, .. } = self;
        let control =
            Control { stage: stage.clone(), stop: CancellationToken::new(), status: Arc::default() };
        let mut runner = Runner::new(agent, context, extras, control.clone());
        let work = async move {
            let outcome = match cause {
                Cause::Text(text) => runner.hear(text).await,
                Cause::Action(click) => runner.react(*click).await,
                Cause::Results => runner.converse(client::GO_ON.into()).await,
                Cause::Script(script) => runner.perform(script).await,
            };
            let filled = match runner.control.stage.end_with_macros() {
                Some(running) => runner.control.unless_stopped(running.wait()).await,
                None => Ok(()),
            };
            (outcome.and(filled), runner.usage)
        };
        let ending = async move {
            let (outcome, usage) = std::panic::AssertUnwindSafe(work)
                .catch_unwind()
                .await
                .unwrap_or_else(|_| (Err(End::early(Status::Failed, "The agent failed.")), None));
            let end = outcome.err().unwrap_or(End { status: Status::Done, error: None, usage: None });
            stage.lock().close(End { usage, ..end });
        };
        tokio::spawn(ending.in_current_span());
        Running { events, control, ended: false }
    }
}

/// A turn that is under way. Dropping it stops the turn.
pub struct Running {
    events: mpsc::UnboundedReceiver<Event>,
    control: Control,
    ended: bool,
}

impl Running {
    /// All the events since the last call, at least one. The last of the turn is [`Event::End`].
    pub async fn next(&mut self) -> Option<Vec<Event>> {
        let mut waiting = Vec::new();
        if self.ended || self.events.recv_many(&mut waiting, 1024).await == 0 {
            return None;
        }
        self.ended = matches!(waiting.last(), Some(Event::End(_)));
        waiting.dedup_by(|next, before| match (before, next) {
            (Event::Text(before), Event::Text(next)) => {
                before.push_str(next);
                true
            }
            _ => false,
        });
        Some(waiting)
    }

    /// A way to reach it from elsewhere.
    pub fn control(&self) -> Control {
        self.control.clone()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.control.stop(Status::Cancelled);
    }
}

/// Tells a running turn what happens outside it.
#[derive(Clone)]
pub struct Control {
    stage: Stage,
    stop: CancellationToken,
    status: Arc<OnceLock<Status>>,
}

impl Control {
    /// Stops the model and its tools. A handler, or a tool that the user confirmed, runs to its end.
    pub fn stop(&self, status: Status) {
        self.status.get_or_init(|| status);
        self.stop.cancel();
    }

    /// Passes on an event that is not the turn's own: an edit, a renderer's answer or a request to stop.
    pub fn observe(&self, event: &Event) {
        match event {
            Event::Memo(Memo::Cancel) => self.stop(Status::Cancelled),
            Event::Memo(Memo::Response(response)) => self.stage.lock().answer(response),
            Event::Edit(edit) => self.stage.lock().observe(&edit.to_message()),
            _ => {}
        }
    }

    /// Runs `work` unless the turn is stopped first.
    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, End> {
        self.stop.run_until_cancelled(work).await.ok_or_else(|| match self.status.get() {
            Some(Status::Interrupted) => End::interrupted(),
            _ => End { status: Status::Cancelled, error: None, usage: None },
        })
    }
}
