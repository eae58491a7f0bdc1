//! One conversation, as a transport uses it.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use weft_ui::{Diagnostic, Message, RendererMessage};
use weft_ui_agent::{Agent, Edit, Event, Input, Memo, Session};

use super::log::Log;
use super::warm::Warm;
use super::{spend, turn};
use crate::error::{GONE, STOPPING};
use crate::{Info, Result};

/// One conversation. It is cheap to clone.
///
/// Besides the errors that each method names, any fails when the conversation has been deleted, when it
/// is over a limit, or when the store fails. A write goes on to its end even if its future is dropped.
#[derive(Clone)]
pub struct Conversation(pub(super) Arc<Log>);

/// What came of an input.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Receipt {
    /// The id of the event that opens its turn, if it has one.
    pub turn: Option<u64>,
    /// It had been sent before, and nothing ran.
    pub repeated: bool,
    /// The answer to a `callAgentFunction`, which is for its sender alone and is not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Message>,
}

/// A conversation as it is now.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Snapshot {
    /// Its `last_event` is the last that `messages` include.
    #[serde(flatten)]
    pub info: Info,
    /// Whether a turn is running.
    pub running: bool,
    /// One `createSurface` for each live surface, with what the user entered.
    pub messages: Vec<Message>,
}

impl Conversation {
    /// Its id.
    pub fn id(&self) -> &str {
        &self.0.info.id
    }

    /// The agent that answers in it. It fails if the server no longer has that app.
    pub fn agent(&self) -> Result<&Agent> {
        self.0.node.agent_of(self.0.info.app.as_deref())
    }

    /// What the store knows of it.
    pub async fn info(&self) -> Result<Info> {
        self.0.node.store.info(self.id()).await?.ok_or(GONE)
    }

    /// Looks at its current state, of which `look` is also told the last event's id.
    pub async fn inspect<T>(&self, look: impl FnOnce(&Session, u64) -> T) -> Result<T> {
        Warm::keep(&self.0);
        let mut writer = self.0.current().await?;
        Ok(look(writer.session().await?, self.0.last()))
    }

    /// Its current screen.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let info = self.info().await?;
        let snapshot = |session: &Session, last_event| Snapshot {
            info: Info { last_event, ..info },
            running: session.running().is_some(),
            messages: session.snapshot(),
        };
        self.inspect(snapshot).await
    }

    /// Starts a turn, after any that is running, and returns once its opening is stored.
    ///
    /// # Errors
    /// When an action is not one that the screen offers, or the running turn does not end in time.
    pub async fn start(&self, input: Input) -> Result<Receipt> {
        self.finish(turn::begin(self.0.clone(), input)).await
    }

    /// Takes any message from a renderer. `key` tells a repeated action from a new one.
    ///
    /// # Errors
    /// As [`Conversation::start`].
    pub async fn receive(&self, message: RendererMessage, key: Option<String>) -> Result<Receipt> {
        match message {
            RendererMessage::Action(action) => return self.start(Input::action(action).with_key(key)).await,
            RendererMessage::CallAgentFunction(request) => {
                spend(&self.0.node.request_rate, &self.0)?;
                let message = Message::AgentFunctionResponse(self.agent()?.call_function(request).await);
                return Ok(Receipt { message: Some(message), ..Receipt::default() });
            }
            // Of several devices, the first to answer counts.
            RendererMessage::RendererFunctionResponse(response) => {
                self.note(move |session| {
                    session.awaits_call(&response.function_call_id).then(|| Memo::Response(response.clone()))
                })
                .await?;
            }
            RendererMessage::Error(error) => self.note(move |session| session.hear(&error)).await?,
        }
        Ok(Receipt::default())
    }

    /// Records what the user entered, leaving out obscured values.
    ///
    /// # Errors
    /// When no input is bound to an edit's path. The other edits are still recorded.
    pub async fn edit(&self, edits: Vec<Edit>) -> Result<()> {
        self.record(move |session| admit(session, edits.clone())).await.map(drop)
    }

    /// As [`Conversation::edit`], from a renderer's whole data model: an object with an entry for each surface.
    pub async fn sync(&self, surfaces: Value) -> Result<()> {
        self.record(move |session| {
            let surfaces = surfaces.as_object().into_iter().flatten();
            admit(session, surfaces.flat_map(|(id, data)| session.differences(id, data)).collect())
        })
        .await
        .map(drop)
    }

    /// Stops the running turn, on whichever node it is. No limit refuses this.
    pub async fn cancel(&self) -> Result<()> {
        self.finish(turn::cancel(self.0.clone(), None)).await.map(drop)
    }

    /// Stops this turn and no later one. Says whether it was running.
    pub(crate) async fn cancel_turn(&self, turn: u64) -> Result<bool> {
        self.finish(turn::cancel(self.0.clone(), Some(turn))).await
    }

    /// Appends the events that `decide` gives for the current state, and says whether it gave any.
    pub(crate) async fn append_if(
        &self,
        decide: impl Fn(&Session) -> Option<Vec<Event>> + Send + 'static,
    ) -> Result<bool> {
        self.record(move |session| (decide(session).unwrap_or_default(), None)).await
    }

    async fn note(&self, memo: impl Fn(&Session) -> Option<Memo> + Send + 'static) -> Result<()> {
        self.append_if(move |session| Some(vec![Event::Memo(memo(session)?)])).await.map(drop)
    }

    /// Appends the events that `decide` finds right for the current state, then fails with its refusal or
    /// says whether there were any.
    async fn record(&self, decide: impl Fn(&Session) -> Decision + Send + 'static) -> Result<bool> {
        spend(&self.0.node.request_rate, &self.0)?;
        let log = self.0.clone();
        let write = async move {
            let mut writer = log.current().await?;
            loop {
                let session = writer.session().await?;
                let (events, refusal) = decide(session);
                if !events.is_empty() {
                    writer.check_room()?;
                }
                if events.is_empty() || writer.append(&events, false).await? {
                    return refusal.map_or(Ok(!events.is_empty()), |refusal| Err(refusal.into()));
                }
            }
        };
        self.finish(write).await
    }

    /// Runs a write to its end, even if the caller leaves.
    async fn finish<T: Send + 'static>(
        &self,
        write: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        Warm::keep(&self.0);
        self.0.node.turns.spawn(write).await.map_err(|_| STOPPING)?
    }
}

type Decision = (Vec<Event>, Option<Box<Diagnostic>>);

fn admit(session: &Session, edits: Vec<Edit>) -> Decision {
    let (mut events, mut refusal) = (Vec::new(), None);
    for edit in edits {
        match session.admit(edit) {
            Ok(edit) => events.extend(edit.map(Event::Edit)),
            Err(fault) => refusal = refusal.or(Some(fault)),
        }
    }
    (events, refusal)
}
