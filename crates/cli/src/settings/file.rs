//! `weft.toml`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;
use weft_ui::Format;
use weft_ui::embed::named_catalog;
use weft_ui_agent::{Endpoint, Placement, Show};
use weft_ui_server::Limits;

use crate::input::read;

const NAME: &str = "weft.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    /// Where it is, if there is one. Its paths start from here.
    #[serde(skip)]
    pub folder: Option<PathBuf>,

    pub model: Option<String>,
    pub agent: Option<String>,
    pub base_url: Option<String>,
    pub thinking: Option<bool>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub timeout_seconds: Option<u64>,
    pub retries: Option<u32>,

    pub decider: Option<String>,
    pub decider_url: Option<String>,
    pub encoder: Option<PathBuf>,
    pub screens: Option<PathBuf>,
    pub writer: Option<String>,

    format: Option<Format>,
    catalogs: Vec<String>,
    pub instructions: String,
    pub prompt: Option<PathBuf>,
    pub grammar: Option<SwitchOr<PathBuf>>,
    pub examples: Vec<Example>,
    pub placement: Placement,
    pub max_steps: Option<usize>,
    pub fixes: Option<usize>,
    pub history_bytes: Option<usize>,
    pub tool_timeout_seconds: Option<u64>,

    pub tools: BTreeMap<String, ToolEntry>,
    pub macros: Vec<MacroEntry>,
    pub mcp: BTreeMap<String, McpEntry>,
    pub actions: BTreeMap<String, Address>,
    pub functions: BTreeMap<String, Address>,

    pub host: Option<IpAddr>,
    pub port: Option<u16>,
    pub data_dir: Option<PathBuf>,
    pub store: Option<String>,
    pub allow_origins: Vec<String>,
    pub allow_hosts: Vec<String>,
    pub example_apps: Option<bool>,
    pub limits: Limits,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false or a string")]
pub enum SwitchOr<T> {
    Switch(bool),
    Value(T),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub user: String,
    pub reply: String,
}

/// With a `url` it is an HTTP tool. Without, it adds to the MCP tool of its name.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolEntry {
    pub url: Option<String>,
    pub method: Option<String>,
    pub headers: Headers,
    pub description: String,
    pub parameters: Option<Value>,
    pub card: Option<PathBuf>,
    pub lay_out: bool,
    pub show: Show,
    pub hide: Vec<String>,
    pub confirm: Option<SwitchOr<String>>,
    pub confirm_card: Option<PathBuf>,
}

/// A template file or a folder of them. With a `url`, each use fetches the template's data from there.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MacroEntry {
    pub path: PathBuf,
    pub url: Option<String>,
    pub method: Option<String>,
    #[serde(default)]
    pub headers: Headers,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpEntry {
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    pub headers: Headers,
    pub only: Option<Vec<String>>,
    pub confirm: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Address {
    pub url: String,
    #[serde(default)]
    pub headers: Headers,
}

pub type Headers = BTreeMap<String, String>;

impl File {
    /// `path`, or else the working folder's file if it has one.
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path.or(Some(Path::new(NAME)).filter(|path| path.exists())) else {
            return Ok(Self::default());
        };
        let file = toml::from_str(&read(path)?).with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Self { folder: path.parent().map(Path::to_owned), ..file })
    }

    pub fn format(&self) -> Format {
        self.format.unwrap_or(Format::Outline)
    }

    /// As `--catalog` takes them.
    pub fn catalogs(&self) -> Vec<String> {
        let beside = |name: &String| match named_catalog(name) {
            Some(_) => name.clone(),
            None => self.path(name).display().to_string(),
        };
        self.catalogs.iter().map(beside).collect()
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(path)
    }

    pub fn read(&self, path: &Path) -> anyhow::Result<String> {
        read(&self.path(path))
    }
}

/// Replaces each `${NAME}` with that variable, so that keys stay out of the file.
pub fn expand(text: &str) -> anyhow::Result<String> {
    let Some((before, rest)) = text.split_once("${") else { return Ok(text.into()) };
    let (name, after) = rest.split_once('}').context("a `${` is not closed")?;
    let value = std::env::var(name).ok().with_context(|| format!("the variable {name} is not set"))?;
    Ok(format!("{before}{value}{}", expand(after)?))
}

pub fn endpoint(url: &str, headers: &Headers) -> anyhow::Result<Endpoint> {
    headers
        .iter()
        .try_fold(Endpoint::new(&expand(url)?)?, |it, (name, value)| Ok(it.header(name, &expand(value)?)?))
}
