//! The conversation API, on which every transport stands.

mod feed;
mod handle;
mod janitor;
mod log;
mod past;
mod translation;
mod turn;
mod warm;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use weft_ui_agent::Agent;

pub(crate) use self::feed::Seat;
pub use self::feed::{Entry, Feed};
pub use self::handle::{Conversation, Receipt, Snapshot};
use self::log::Log;
pub(crate) use self::past::Drawn;
pub(crate) use self::translation::{Change, Translation};
use self::warm::Warm;
use crate::error::{GONE, STOPPING};
use crate::metrics::Metrics;
use crate::{Error, Info, Limits, Result, Store};

/// An agent that a conversation can choose in place of the server's own.
#[derive(Clone, Serialize)]
pub struct App {
    /// What a conversation names it by.
    pub id: String,
    /// Its name, for people.
    pub title: String,
    /// What it shows.
    pub description: String,
    /// A first message to suggest. The playground offers the apps that have one.
    pub prompt: Option<String>,
    /// Whether scripted replies stand in for a model.
    pub recorded: bool,
    /// What answers.
    #[serde(skip)]
    pub agent: Agent,
}

/// All the conversations of a store, as one node serves them. It is cheap to clone.
#[derive(Clone)]
pub struct Conversations {
    node: Arc<Node>,
    /// Logs hold their node, so it cannot own them.
    _warm: Arc<Warm>,
}

struct Node {
    agent: Agent,
    apps: Vec<App>,
    store: Box<dyn Store>,
    limits: Limits,
    metrics: Metrics,
    /// The logs that something on this node reads or writes.
    logs: Mutex<HashMap<String, Weak<Log>>>,
    warm: Weak<Warm>,
    turn_rate: DefaultKeyedRateLimiter<i64>,
    request_rate: DefaultKeyedRateLimiter<i64>,
    turn_slots: Arc<Semaphore>,
    stream_slots: Arc<Semaphore>,
    turns: TaskTracker,
    /// Running turns must stop.
    interrupt: CancellationToken,
    /// Feeds and background work must end.
    closed: CancellationToken,
}

impl Conversations {
    /// Call it within a Tokio runtime, on which it ends abandoned turns and deletes expired conversations.
    pub fn new(agent: Agent, apps: Vec<App>, store: impl Store, limits: Limits) -> Self {
        let slots = |count: usize| Arc::new(Semaphore::new(count.min(Semaphore::MAX_PERMITS)));
        let warm = Arc::default();
        let node = Arc::new(Node {
            agent,
            apps,
            store: Box::new(store),
            metrics: Metrics::new(),
            logs: Mutex::default(),
            warm: Arc::downgrade(&warm),
            turn_rate: RateLimiter::keyed(Quota::per_minute(limits.turns_per_minute)),
            request_rate: RateLimiter::keyed(Quota::per_minute(limits.requests_per_minute)),
            turn_slots: slots(limits.turns),
            stream_slots: slots(limits.streams),
            turns: TaskTracker::new(),
            interrupt: CancellationToken::new(),
            closed: CancellationToken::new(),
            limits,
        });
        janitor::start(&node);
        Self { node, _warm: warm }
    }

    /// The server's own agent.
    pub fn agent(&self) -> &Agent {
        &self.node.agent
    }

    /// The other agents.
    pub fn apps(&self) -> &[App] {
        &self.node.apps
    }

    /// What this node allows.
    pub fn limits(&self) -> &Limits {
        &self.node.limits
    }

    /// Its metrics, in the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.node.metrics.render()
    }

    /// A new conversation with the agent of `app`, or with the server's own.
    ///
    /// # Errors
    /// When there is no such app, or the store fails.
    pub async fn create(&self, app: Option<&str>) -> Result<Conversation> {
        self.open_or_create(&uuid::Uuid::new_v4().simple().to_string(), app).await
    }

    /// The conversation with an id of the caller's choice, which is made if there is none.
    ///
    /// # Errors
    /// When `id` is not 1 to 128 letters, digits, `_` and `-`, or is taken by another app's conversation.
    pub async fn open_or_create(&self, id: &str, app: Option<&str>) -> Result<Conversation> {
        if !(1..=128).contains(&id.len())
            || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        {
            return Err(Error::Invalid(
                "a conversation's id is 1 to 128 letters, digits, `_` and `-`".into(),
            ));
        }
        self.node.agent_of(app)?;
        let info = self.node.store.create(id, app).await?;
        if info.app.as_deref() != app {
            return Err(Error::Invalid(format!("the conversation `{id}` belongs to another app")));
        }
        Ok(Conversation(self.node.attach(info)))
    }

    /// A conversation that exists. A transport checks the caller's [`crate::Access`] first.
    ///
    /// # Errors
    /// When there is none with this id, or the store fails.
    pub async fn open(&self, id: &str) -> Result<Conversation> {
        self.node.open(id).await.map(Conversation)
    }

    /// A page of conversations, the latest first.
    ///
    /// # Errors
    /// When the store fails.
    pub async fn list(&self, offset: u32, limit: u32) -> Result<Vec<Info>> {
        self.node.store.list(offset, limit).await
    }

    /// Deletes a conversation, stopping its turn and ending its streams.
    ///
    /// # Errors
    /// When there is none with this id, or the store fails.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let (node, id) = (self.node.clone(), id.to_owned());
        // A large one takes a while, and must not be left half done because its caller has gone.
        let deleting = self.node.turns.spawn(async move { node.delete(&id, Timestamp::MAX).await });
        deleting.await.map_err(|_| STOPPING)??.then_some(()).ok_or(GONE)
    }

    /// Whether [`Conversations::shut_down`] has begun.
    pub fn is_stopping(&self) -> bool {
        self.node.turn_slots.is_closed()
    }

    /// Refuses new turns, gives the running ones [`Limits::shutdown_seconds`] to end, and ends all feeds.
    pub async fn shut_down(&self) {
        let Node { turn_slots, turns, interrupt, closed, limits, .. } = &*self.node;
        turn_slots.close();
        turns.close();
        let grace = Duration::from_secs(limits.shutdown_seconds);
        if tokio::time::timeout(grace, turns.wait()).await.is_err() {
            interrupt.cancel();
            // A turn that outlasts this is ended by the next node to look.
            tokio::time::timeout(Duration::from_secs(2), turns.wait()).await.ok();
        }
        closed.cancel();
    }
}

impl Node {
    fn agent_of(&self, app: Option<&str>) -> Result<&Agent> {
        let Some(id) = app else { return Ok(&self.agent) };
        self.apps.iter().find(|app| app.id == id).map(|app| &app.agent).ok_or(Error::NotFound("app"))
    }

    fn logs(&self) -> MutexGuard<'_, HashMap<String, Weak<Log>>> {
        self.logs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn attached(&self, id: &str) -> Option<Arc<Log>> {
        self.logs().get(id)?.upgrade().filter(|log| !log.tail.borrow().gone)
    }

    fn all_attached(&self) -> Vec<Arc<Log>> {
        let mut logs = self.logs();
        logs.retain(|_, log| log.strong_count() > 0);
        logs.values().filter_map(Weak::upgrade).collect()
    }

    fn attach(self: &Arc<Self>, info: Info) -> Arc<Log> {
        let mut logs = self.logs();
        let known = logs.get(&info.id).and_then(Weak::upgrade);
        if let Some(log) = known.as_ref().filter(|log| log.info.log == info.log && !log.tail.borrow().gone) {
            return log.clone();
        }
        known.iter().for_each(|replaced| replaced.close());
        let log = Arc::new(Log::new(self.clone(), info));
        logs.insert(log.info.id.clone(), Arc::downgrade(&log));
        log
    }

    async fn open(self: &Arc<Self>, id: &str) -> Result<Arc<Log>> {
        // One that is only warm may have been deleted and made again by another node a moment ago.
        match self.attached(id).filter(|log| log.is_followed()) {
            Some(log) => Ok(log),
            None => Ok(self.attach(self.store.info(id).await?.ok_or(GONE)?)),
        }
    }

    async fn delete(&self, id: &str, unless_after: Timestamp) -> Result<bool> {
        let deleted = self.store.delete(id, unless_after).await?;
        if deleted {
            self.attached(id).iter().for_each(|log| log.close());
        }
        Ok(deleted)
    }
}

/// Takes one request from a conversation's allowance.
fn spend(rate: &DefaultKeyedRateLimiter<i64>, log: &Log) -> Result<()> {
    rate.check_key(&log.info.log).map_err(|refusal| Error::Rate(refusal.wait_time_from(rate.clock().now())))
}
