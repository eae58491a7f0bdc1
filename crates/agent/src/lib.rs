//! An agent that answers with live A2UI screens.
//!
//! An [`Agent`] is a model, [`Tool`]s and handlers. It keeps nothing between turns: a turn yields
//! [`Event`]s, and a [`Session`] is what those events add up to. Whoever stores the events can therefore
//! go on with the conversation anywhere.
//!
//! ```
//! use weft_ui_agent::{Agent, Event, Input, Scripted};
//!
//! # tokio::runtime::Runtime::new().unwrap().block_on(async {
//! let agent = Agent::builder().model(Scripted::replies([r#"<a2ui>root = Text("Hi")</a2ui>"#])).build().unwrap();
//! let mut session = agent.session("example");
//! let events = agent.run(&mut session, Input::text("Greet me"), |_| {}).await.unwrap();
//! assert!(session.surfaces().get("main").is_some());
//! assert!(matches!(events.last(), Some(Event::End(_))));
//! # });
//! ```

mod agent;
mod card;
mod delegate;
mod event;
mod handler;
mod history;
mod http;
mod macros;
mod model;
mod renderer;
mod route;
mod screen;
mod secrets;
mod session;
mod tool;
mod turn;

pub use agent::{Agent, AgentBuilder, Grammar, Placement, SetupError};
pub use card::Card;
pub use delegate::Delegate;
pub use event::*;
pub use handler::{ActionCall, Reply};
pub use http::{Endpoint, client, install_tls, root_cause};
pub use macros::MacroCall;
pub use model::{
    Chunk, Completion, Model, ModelError, Provider, ProviderOptions, Request, Scripted, ToolSpec, retry_after,
};
pub use renderer::Renderer;
pub use route::{Routed, Router};
pub use session::Session;
pub use tool::{ClientTools, McpServer, Show, Tool};
pub use turn::{Control, Input, Running, Turn, Ui};

/// Why a tool, handler or function failed.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;
