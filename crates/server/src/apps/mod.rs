//! The playground's example apps. Every service in them is a sample, with made-up data, that acts on nothing.

mod dinner;
mod question;
mod sick_day;
mod stocks;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use weft_ui::{Catalog, Catalogs, Format};
use weft_ui_agent::{Agent, AgentBuilder, Card, Model, Request, Scripted, SetupError, Step, ToolCall};

use crate::App;

struct Example {
    id: &'static str,
    title: &'static str,
    description: &'static str,
    prompt: &'static str,
    /// Adds its instructions, tools and handlers.
    agent: fn(AgentBuilder) -> Result<AgentBuilder, SetupError>,
    /// Stands in for a model, with replies that were written beforehand.
    script: fn(Heard) -> Step,
}

/// The last thing that a script was told.
enum Heard<'a> {
    Words(&'a str),
    Results(&'a [ToolCall]),
}

/// Four apps on sample services. Without a model, scripted replies drive them.
///
/// # Errors
/// Never, while their cards fit the extended catalog, which a test checks.
pub fn example_apps(model: Option<Arc<dyn Model>>) -> Result<Vec<App>, SetupError> {
    let build = |example: Example| {
        let script = move |request: &Request| match request.steps.last().map(|step| &**step) {
            Some(Step::Assistant { calls, .. }) => (example.script)(Heard::Results(calls)),
            Some(Step::User(words)) => (example.script)(Heard::Words(words)),
            None => Step::reply(""),
        };
        let scripted = || Arc::new(Scripted::new(script).paced(Duration::from_millis(12))) as _;
        let agent = Agent::builder().catalogs(catalogs()).model(model.clone().unwrap_or_else(scripted));
        Ok(App {
            id: example.id.into(),
            title: example.title.into(),
            description: example.description.into(),
            prompt: Some(example.prompt.into()),
            recorded: model.is_none(),
            agent: (example.agent)(agent)?.build()?,
        })
    };
    [sick_day::EXAMPLE, dinner::EXAMPLE, stocks::EXAMPLE, question::EXAMPLE].into_iter().map(build).collect()
}

fn catalogs() -> Catalogs {
    Catalogs::new([Catalog::extended()])
}

fn card(template: &str) -> Result<Card, SetupError> {
    Card::new(template, &catalogs(), Format::Express)
}

/// A sample service takes as long to answer as a real one might.
async fn latency(milliseconds: u64) {
    tokio::time::sleep(Duration::from_millis(milliseconds)).await;
}

/// The JSON value that follows the last `lead` in `text`.
fn json_after(text: &str, lead: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(text.rsplit_once(lead)?.1).into_iter().next()?.ok()
}

/// The arguments of a tool that takes none.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[schemars(description = "", extend("properties" = {}))]
struct Nothing {}
