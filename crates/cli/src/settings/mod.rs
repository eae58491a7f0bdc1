//! An agent from flags, `WEFT_*` variables and `weft.toml`, in that order.

mod decisions;
mod file;
mod tools;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use tracing_subscriber::EnvFilter;
use weft_ui::{Catalogs, Format};
use weft_ui_agent::{Agent, AgentBuilder, Grammar, Provider, ProviderOptions};
use weft_ui_server::RemoteAgent;

pub use self::file::{File, expand};
use self::file::{SwitchOr, endpoint};
use crate::catalogs::CatalogArgs;
use crate::macros::{self, MacroArgs};

#[derive(clap::Args)]
pub struct AgentArgs {
    /// The settings file [default: weft.toml, if there is one]
    #[arg(long, value_name = "FILE", env = "WEFT_CONFIG")]
    config: Option<PathBuf>,
    /// The model. The providers are openai, anthropic, gemini, ollama and llamacpp
    #[arg(long, value_name = "PROVIDER/NAME", env = "WEFT_MODEL")]
    model: Option<String>,
    /// An A2A agent that answers in place of a model. Its bearer token, if any, is WEFT_AGENT_TOKEN
    #[arg(long, value_name = "URL", env = "WEFT_AGENT", hide_env_values = true)]
    agent: Option<String>,
    /// Where the provider is, if not at its usual address
    #[arg(long, value_name = "URL", env = "WEFT_BASE_URL", hide_env_values = true)]
    base_url: Option<String>,
    /// Whether the model reasons before it answers [default: the provider's choice]
    #[arg(long, value_name = "on|off", env = "WEFT_THINKING", hide_possible_values = true)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    thinking: Option<bool>,
    /// The language in which the model writes interfaces [default: outline]
    #[arg(long, value_name = "F", env = "WEFT_FORMAT")]
    pub format: Option<Format>,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    decisions: decisions::DecisionArgs,
    #[command(flatten)]
    macros: MacroArgs,
}

impl AgentArgs {
    pub fn file(&self) -> anyhow::Result<File> {
        File::load(self.config.as_deref())
    }

    /// As [`Self::file`], without looking in the current folder.
    pub fn named_file(&self) -> anyhow::Result<File> {
        if self.config.is_some() { self.file() } else { Ok(File::default()) }
    }

    pub fn format(&self, file: &File) -> Format {
        self.format.or(file.format).unwrap_or(Format::Outline)
    }

    pub fn model(&self, file: &File) -> anyhow::Result<Option<Provider>> {
        self.model_name(file).map(|name| self.provider(name, file)).transpose()
    }

    fn model_name<'a>(&'a self, file: &'a File) -> Option<&'a String> {
        self.model.as_ref().or(file.model.as_ref()).filter(|name| !name.is_empty())
    }

    fn provider(&self, name: &str, file: &File) -> anyhow::Result<Provider> {
        // The file's address is for the file's provider; another's key must not be sent there.
        let provider = |name: &str| name.split('/').next().map(str::to_owned);
        let same_provider = file.model.as_ref().is_none_or(|own| provider(own) == provider(name));
        let own_url = file.base_url.as_deref().filter(|_| same_provider && self.base_url.is_none());
        let usual = ProviderOptions::default();
        let options = ProviderOptions {
            base_url: self.base_url.clone().or(own_url.map(expand).transpose()?),
            api_key: None,
            thinking: self.thinking.or(file.thinking),
            temperature: file.temperature,
            max_tokens: file.max_tokens,
            timeout: file.timeout_seconds.map_or(usual.timeout, Duration::from_secs),
            retries: file.retries.unwrap_or(usual.retries),
        };
        Ok(Provider::new(name, options)?)
    }

    pub fn catalogs(&self, file: &File) -> anyhow::Result<Catalogs> {
        let beside = |name: &String| match name.as_str() {
            "basic" | "extended" => name.clone(),
            path => file.path(path).display().to_string(),
        };
        let catalogs = match std::env::var("WEFT_CATALOG") {
            _ if !self.catalogs.catalogs.is_empty() => return self.catalogs.load(),
            Ok(names) if !names.is_empty() => names.split(',').map(Into::into).collect(),
            _ => file.catalogs.iter().map(beside).collect(),
        };
        CatalogArgs { catalogs, ..self.catalogs.clone() }.load()
    }

    async fn remote(&self, file: &File, catalogs: &Catalogs) -> anyhow::Result<Option<RemoteAgent>> {
        // A model chosen by a flag or variable comes before the file's agent.
        let own = file.agent.as_deref().filter(|_| self.agent.is_none() && self.model.is_none());
        let url = self.agent.clone().or(own.map(expand).transpose()?);
        let Some(url) = url.filter(|url| !url.is_empty()) else { return Ok(None) };
        let token = std::env::var("WEFT_AGENT_TOKEN").ok().filter(|token| !token.trim().is_empty());
        let remote = RemoteAgent::connect(&url, token.as_deref().map(str::trim), catalogs.clone()).await;
        Ok(Some(remote.context("cannot read the agent card at --agent")?))
    }

    /// Starts the file's MCP servers.
    pub async fn agent(&self, file: &File) -> anyhow::Result<Agent> {
        let (catalogs, format) = (self.catalogs(file)?, self.format(file));
        let mut agent = tune(Agent::builder().catalogs(catalogs.clone()).format(format), file)?;
        agent = self.model(file)?.into_iter().fold(agent, AgentBuilder::model);
        agent = match self.remote(file, &catalogs).await? {
            Some(remote) => agent.delegate(remote),
            None => self.router(file)?.into_iter().fold(agent, AgentBuilder::router),
        };
        for tool in tools::load(file, &catalogs).await? {
            agent = agent.tool(self.laid_out(tool, file)?);
        }
        agent = macros::read(&self.macros.macros)?.into_iter().fold(agent, AgentBuilder::template_macro);
        for it in &file.macros {
            for declared in macros::read(&[file.path(&it.path)])? {
                agent = match &it.url {
                    None => agent.template_macro(declared),
                    Some(url) => {
                        let method = it.method.as_deref().unwrap_or("POST");
                        agent.http_macro(declared, endpoint(url, &it.headers)?.method(method)?)
                    }
                };
            }
        }
        for (name, it) in &file.actions {
            agent = agent
                .webhook(name, endpoint(&it.url, &it.headers).with_context(|| format!("[actions.{name}]"))?);
        }
        for (name, it) in &file.functions {
            agent = agent.http_function(
                name,
                endpoint(&it.url, &it.headers).with_context(|| format!("[functions.{name}]"))?,
            );
        }
        Ok(agent.build()?)
    }
}

fn tune(mut agent: AgentBuilder, file: &File) -> anyhow::Result<AgentBuilder> {
    agent = agent.instructions(&file.instructions).placement(file.placement).grammar(match &file.grammar {
        None | Some(SwitchOr::Switch(true)) => Grammar::Format,
        Some(SwitchOr::Switch(false)) => Grammar::Off,
        Some(SwitchOr::Value(path)) => Grammar::Own(file.read(path)?),
    });
    if let Some(path) = &file.prompt {
        agent = agent.prompt(file.read(path)?);
    }
    agent = file.examples.iter().fold(agent, |agent, example| agent.example(&example.user, &example.reply));
    agent = file.max_steps.into_iter().fold(agent, AgentBuilder::max_steps);
    agent = file.fixes.into_iter().fold(agent, AgentBuilder::fixes);
    agent = file.history_bytes.into_iter().fold(agent, AgentBuilder::history_bytes);
    Ok(file.tool_timeout_seconds.map(Duration::from_secs).into_iter().fold(agent, AgentBuilder::tool_timeout))
}

/// Runs `work` on a Tokio runtime, logging to standard error what `WEFT_LOG`, or else `filter`, lets through.
pub fn run_async<T>(filter: &str, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let filter =
        EnvFilter::try_new(std::env::var("WEFT_LOG").as_deref().unwrap_or(filter)).context("WEFT_LOG")?;
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).init();
    tokio::runtime::Runtime::new()?.block_on(work)
}
