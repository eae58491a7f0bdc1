//! Canvases: conversations that an outside agent draws on, looks at and waits on.

mod follow;
mod frame;
mod intake;
mod push;
mod script;
mod source;
mod wait;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::stream;
use serde::Deserialize;
use serde_json::{Value, json};
use weft_ui::catalog::{BASIC_ID, EXTENDED_ID};
use weft_ui::dialect::read_reply;
use weft_ui::{Catalog, Catalogs, Format, Message, RendererMessage};
use weft_ui_agent::{Agent, Edit, Memo, Reply, SetupError};

pub use self::frame::frame_catalogs;
use crate::camera::{Camera, Framing};
use crate::{App, Conversation, Error, Result, Server};

/// The app that canvases belong to. A canvas's conversation is `canvas-NAME`.
const APP: &str = "canvas";
/// The canvas of a caller that names none.
pub const MAIN_CANVAS: &str = "main";
const LINK_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// Errors kept for the agent's next look; older ones are dropped.
const REPORTS: usize = 20;
const REPORT_BYTES: usize = 1_000;
/// Past this many, canvases that are not in use are forgotten by this node. Their logs stay.
const REMEMBERED: usize = 1_000;

/// The app that gives a server canvases. They have the built-in catalogs and `more`.
///
/// # Errors
/// As [`weft_ui_agent::AgentBuilder::build`].
pub fn canvas_app(more: impl IntoIterator<Item = Arc<Catalog>>) -> Result<App, SetupError> {
    let catalogs = Catalogs::new([Catalog::extended(), Catalog::basic()].into_iter().chain(more));
    let agent = Agent::builder().catalogs(catalogs).format(Format::Outline);
    Ok(App {
        id: APP.into(),
        title: "Canvas".into(),
        description: "A screen that an outside agent draws on.".into(),
        prompt: None,
        recorded: false,
        agent: agent.on_action("*", async |_, _| Ok(Reply::Done)).build()?,
    })
}

/// The schemas that a renderer has to be given.
pub(crate) fn own_catalogs(catalogs: &Catalogs) -> Vec<&Value> {
    catalogs.iter().filter(|it| ![BASIC_ID, EXTENDED_ID].contains(&it.id())).map(Catalog::document).collect()
}

/// What a node keeps of its canvases besides their logs.
#[derive(Default)]
pub(crate) struct Studio {
    live: Mutex<HashMap<i64, Arc<Mutex<Live>>>>,
    pub camera: Camera,
}

#[derive(Default)]
struct Live {
    intake: intake::Intake,
    reports: VecDeque<String>,
    hosts: Vec<script::Host>,
    waiters: usize,
}

/// One canvas.
#[derive(Clone)]
pub(crate) struct Canvas {
    server: Server,
    name: String,
    conversation: Conversation,
    live: Arc<Mutex<Live>>,
}

/// What can be asked of a canvas, over HTTP and MCP alike.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Operation {
    Push { content: String, format: Option<Format> },
    Reset { surface: Option<String> },
    Eval(script::Script),
    Snapshot(Framing),
    Wait(wait::Patience),
    Screen { capabilities: Option<Value> },
    Follow(follow::Following),
    Edit { edits: Vec<Edit> },
    Receive { message: Value },
}

pub(crate) fn conversation_id(name: &str) -> Result<String> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    match (1..=64).contains(&name.len()) && name.bytes().all(allowed) {
        true => Ok(format!("{APP}-{name}")),
        false => Err(Error::Invalid("a canvas's name is 1 to 64 letters, digits, `_` and `-`".into())),
    }
}

impl Server {
    /// The canvas `name`, which is made if there is none.
    pub(crate) async fn canvas(&self, name: &str) -> Result<Canvas> {
        self.canvas_of(self.conversations().open_or_create(&conversation_id(name)?, Some(APP)).await?).await
    }

    pub(crate) async fn canvas_of(&self, conversation: Conversation) -> Result<Canvas> {
        let info = conversation.info().await?;
        let name = name_of(&info).ok_or(Error::NotFound("canvas"))?.into();
        let mut all = self.studio().live.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() > REMEMBERED {
            all.retain(|_, live| Arc::strong_count(live) > 1);
        }
        let live = all.entry(info.log).or_default().clone();
        Ok(Canvas { server: self.clone(), name, conversation, live })
    }

    /// The canvases among the latest conversations, and what they can do.
    pub(crate) async fn canvases(&self) -> Result<Value> {
        let app = self.conversations().apps().iter().find(|app| app.id == APP);
        let catalogs = app.ok_or(Error::NotFound("app"))?.agent.catalogs();
        let latest = self.conversations().list(0, REMEMBERED as u32).await?;
        let names: Vec<_> = latest.iter().filter_map(name_of).collect();
        Ok(json!({"canvases": names, "eval": self.options().allow_eval, "catalogs": own_catalogs(catalogs)}))
    }
}

fn name_of(info: &crate::Info) -> Option<&str> {
    info.id.strip_prefix(APP)?.strip_prefix('-').filter(|_| info.app.as_deref() == Some(APP))
}

impl Canvas {
    /// Runs one operation. `origin` is where the caller reaches this server.
    pub async fn call(&self, operation: &str, arguments: Value, origin: &str) -> Result<Value> {
        let operation = serde_json::from_value(json!({operation: arguments}));
        match operation.map_err(|error| Error::Invalid(error.to_string()))? {
            Operation::Push { content, format } => {
                self.push(stream::iter([Ok(content.into())]), format, origin).await
            }
            Operation::Reset { surface } => self.reset(surface).await,
            Operation::Eval(script) => self.eval(script, origin).await,
            Operation::Snapshot(framing) => self.snapshot(framing).await.map(|it| self.with_reports(it)),
            Operation::Wait(patience) => self.wait(patience).await.map(|it| self.with_reports(it)),
            Operation::Screen { capabilities } => self.screen(capabilities, origin).await,
            Operation::Follow(following) => self.follow(following).await,
            Operation::Edit { edits } => self.conversation.edit(edits).await.map(|()| json!({})),
            Operation::Receive { message } => self.receive(message).await,
        }
    }

    /// The viewer's address, with a token for this canvas alone.
    fn url(&self, origin: &str) -> String {
        let token = self.server.tokens().for_conversation(self.conversation.id(), LINK_LIFETIME);
        format!("{origin}/canvas/{}#token={token}", self.name)
    }

    fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps an error that came when the agent was asking nothing.
    fn report(&self, mut report: String) {
        report.truncate(report.floor_char_boundary(REPORT_BYTES));
        let reports = &mut self.live().reports;
        reports.retain(|old| *old != report);
        reports.drain(..reports.len().saturating_sub(REPORTS - 1));
        reports.push_back(report);
    }

    fn with_reports(&self, mut answer: Value) -> Value {
        let reports = std::mem::take(&mut self.live().reports);
        if !reports.is_empty() {
            answer["errors"] = json!(reports);
        }
        answer
    }

    /// What a viewer starts from.
    pub async fn state(&self) -> Result<Value> {
        let mut state = json!(self.conversation.snapshot().await?);
        state["catalogs"] = json!(own_catalogs(self.conversation.agent()?.catalogs()));
        state["eval"] = self.require_viewer_scripts().is_ok().into();
        Ok(state)
    }

    /// The messages that draw it in a renderer with these capabilities.
    async fn screen(&self, capabilities: Option<Value>, origin: &str) -> Result<Value> {
        let mut renderer = self.conversation.agent()?.renderer(&capabilities.unwrap_or_default())?;
        let snapshot = self.conversation.snapshot().await?;
        let messages: Vec<_> = snapshot.messages.iter().flat_map(|it| renderer.write(it).0).collect();
        let cursor = follow::cursor(&snapshot.info, snapshot.info.last_event);
        Ok(json!({"canvas": self.name, "url": self.url(origin), "messages": messages, "cursor": cursor}))
    }

    async fn snapshot(&self, framing: Framing) -> Result<Value> {
        let chosen = |id: &str| framing.surface.as_deref().is_none_or(|only| only == id);
        let look = self.conversation.inspect(|session, _| {
            let surfaces = session.surfaces().iter().filter(|surface| chosen(surface.id()));
            match framing.is_text() {
                true => (surfaces.map(|it| it.to_text()).collect(), Vec::new()),
                false => (Vec::new(), surfaces.map(|it| it.snapshot()).collect()),
            }
        });
        let (texts, messages): (Vec<String>, Vec<Message>) = look.await?;
        if framing.surface.is_some() && texts.is_empty() && messages.is_empty() {
            return Err(Error::NotFound("surface"));
        }
        if framing.is_text() {
            return Ok(json!({"text": texts.join("\n")}));
        }
        let catalogs = self.conversation.agent()?.catalogs();
        Ok(json!(self.server.studio().camera.shoot(&messages, catalogs, &framing).await?))
    }

    /// Takes a message from a renderer that is not the viewer. `awaited` says whether an agent is waiting.
    async fn receive(&self, message: Value) -> Result<Value> {
        let (message, awaited) = (read_reply(message).map_err(Box::new)?, self.live().waiters > 0);
        if let RendererMessage::Error(error) = &message
            && let Some(Memo::Note(note)) =
                self.conversation.inspect(|session, _| session.hear(error)).await?
        {
            self.report(note);
        }
        let receipt = self.conversation.receive(message, None).await?;
        Ok(json!({"awaited": awaited, "repeated": receipt.repeated}))
    }
}
