//! `weft serve`

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use reqwest::Url;
use tokio::net::{TcpListener, TcpSocket};
use weft_ui_agent::Model;
use weft_ui_server::{
    Conversations, Options, Redis, Server, Sqlite, canvas_app, example_apps, frame_catalogs, stored_token,
};

use crate::settings::{AgentArgs, File, expand, run_async};

pub const PORT: u16 = 7878;
const MOST_FILES: u64 = 1 << 20;
/// Whoever has a conversation's token can try guesses at the server's without asking the server.
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The port; 0 takes a free one [default: 7878]
    #[arg(long, value_name = "N", env = "WEFT_PORT")]
    port: Option<u16>,
    /// The address to listen on [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", env = "WEFT_HOST")]
    host: Option<IpAddr>,
    /// Where conversations and the token are kept [default: .weft beside weft.toml, or else in your home folder]
    #[arg(long, value_name = "DIR", env = "WEFT_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// A Redis or Valkey URL, to share conversations among nodes [default: SQLite in the data folder]
    #[arg(long, value_name = "URL", env = "WEFT_STORE", hide_env_values = true)]
    store: Option<String>,
    /// An origin whose pages may call the API, such as https://app.example. Repeat it for several
    #[arg(long, value_name = "ORIGIN", env = "WEFT_ALLOW_ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,
    /// A host name to answer to, besides localhost and IP addresses. Repeat it for several
    #[arg(long, value_name = "NAME", env = "WEFT_ALLOW_HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// Let agents run JavaScript on canvases, in a sandbox
    #[arg(long, env = "WEFT_ALLOW_EVAL", value_parser = BoolishValueParser::new())]
    allow_eval: bool,
    /// Let canvases hold MCP Apps and web pages, in sandboxed frames
    #[arg(long, env = "WEFT_ALLOW_APPS", value_parser = BoolishValueParser::new())]
    allow_apps: bool,
    #[command(flatten)]
    pub agent: AgentArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    #[cfg(target_os = "linux")]
    reserve_descriptors();
    run_async("warn,weft=info,genai=off,rmcp=off", serve(args))
}

async fn serve(args: Args) -> anyhow::Result<ExitCode> {
    let file = args.agent.file()?;
    let address = args.address(&file);
    let listener =
        listen(address).with_context(|| format!("cannot listen on {address}; choose another --port"))?;
    // A token that the operator chose is not printed, since output often ends in a log.
    let fragment =
        if given_token().is_none() { format!("#token={}", args.token(&file)?) } else { String::new() };
    let server = args.server(&file).await?;

    let shown = reachable(listener.local_addr()?);
    let stop = stop_signal()?;
    match server.conversations().agent().answerer() {
        Some(name) => eprintln!("Weft is running with {name}. Open:"),
        None => eprintln!("Weft is running with no model (add one with --model). Open:"),
    }
    println!("http://{shown}/{fragment}");
    server.serve(listener, stop).await?;
    Ok(ExitCode::SUCCESS)
}

/// Where this machine reaches a server that listens on `address`.
pub fn reachable(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, address.port()).into() } else { address }
}

fn given_token() -> Option<String> {
    std::env::var("WEFT_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|it| !it.is_empty())
}

/// The server's token: `WEFT_TOKEN`, or the one in its data folder.
pub fn token(chosen: Option<&Path>, file: &File) -> anyhow::Result<String> {
    if let Some(token) = given_token() {
        return Ok(token);
    }
    let folder = data_dir(chosen, file)?;
    stored_token(&folder).with_context(|| format!("cannot keep a token in {}", folder.display()))
}

fn data_dir(chosen: Option<&Path>, file: &File) -> anyhow::Result<PathBuf> {
    let chosen = chosen.map(Path::to_owned).or(file.data_dir.as_ref().map(|folder| file.path(folder)));
    let usual = || Some(file.folder.clone().or_else(std::env::home_dir)?.join(".weft"));
    chosen.or_else(usual).context("there is no home folder; give --data-dir")
}

impl Args {
    pub fn address(&self, file: &File) -> SocketAddr {
        let host = self.host.or(file.host).unwrap_or(Ipv4Addr::LOCALHOST.into());
        SocketAddr::new(host, self.port.or(file.port).unwrap_or(PORT))
    }

    pub fn token(&self, file: &File) -> anyhow::Result<String> {
        token(self.data_dir.as_deref(), file)
    }

    pub async fn server(&self, file: &File) -> anyhow::Result<Server> {
        let options = self.options(file, self.token(file)?)?;
        Ok(Server::new(self.conversations(file).await?, options))
    }

    fn options(&self, file: &File, token: String) -> anyhow::Result<Options> {
        let first =
            |flags: &Vec<String>, own: &Vec<String>| if flags.is_empty() { own } else { flags }.clone();
        let origins: Vec<_> = first(&self.allow_origin, &file.allow_origins)
            .iter()
            .map(|it| origin(it))
            .collect::<Result<_, _>>()?;
        let hosts: Vec<_> =
            first(&self.allow_host, &file.allow_hosts).iter().map(|it| host(it)).collect::<Result<_, _>>()?;
        let is_shared = !(self.address(file).ip().is_loopback() && hosts.is_empty() && origins.is_empty());
        if is_shared && token.len() < SHORTEST_TOKEN {
            eprintln!(
                "warning: WEFT_TOKEN is short enough to be guessed; use one from `openssl rand -hex 16`"
            );
        }
        Ok(Options { token, origins, hosts, allow_eval: self.allow_eval })
    }

    async fn conversations(&self, file: &File) -> anyhow::Result<Conversations> {
        let (agent, mut limits) = (self.agent.agent(file).await?, file.limits.clone());
        // Out of files, the server could not even take a connection in order to refuse it.
        let files = usize::try_from(rlimit::increase_nofile_limit(MOST_FILES)?).unwrap_or(usize::MAX);
        limits.streams = limits.streams.min(files - files / 8);
        let model: Option<Arc<dyn Model>> = agent.model().cloned();
        let mut apps = if file.example_apps.unwrap_or(true) { example_apps(model)? } else { Vec::new() };
        let frames = if self.allow_apps { frame_catalogs()? } else { Vec::new() };
        apps.push(canvas_app(agent.catalogs().as_slice().iter().cloned().chain(frames))?);
        let own = file.store.as_deref().filter(|_| self.store.is_none()).map(expand).transpose()?;
        Ok(match self.store.clone().or(own).filter(|store| store != "sqlite") {
            Some(url) => {
                let store =
                    Redis::connect(&url).await.context("cannot use --store, which takes a redis:// URL")?;
                Conversations::new(agent, apps, store, limits)
            }
            None => {
                let folder = data_dir(self.data_dir.as_deref(), file)?;
                let store =
                    Sqlite::open(&folder).with_context(|| format!("cannot use {}", folder.display()))?;
                Conversations::new(agent, apps, store, limits)
            }
        })
    }
}

/// As a browser writes it: in small letters, and without the scheme's usual port.
fn origin(text: &str) -> anyhow::Result<String> {
    let is_origin =
        |url: &Url| url.has_host() && ["", "/"].contains(&url.path()) && !text.contains(['*', '?', '#', '@']);
    let url = Url::parse(text).ok().filter(is_origin).with_context(|| {
        format!("`{text}` is not an origin; write one such as https://app.example or http://localhost:5173")
    })?;
    Ok(format!("{}://{}", url.scheme(), url.authority()))
}

/// As a request names it, less the port.
fn host(text: &str) -> anyhow::Result<String> {
    let url =
        Url::parse(&format!("http://{text}")).ok().filter(|url| url.path() == "/" && !text.contains('*'));
    let name = url.as_ref().and_then(Url::host_str).map(String::from);
    name.with_context(|| format!("`{text}` is not a host name; write one such as weft.example"))
}

/// Once there are threads, Linux stalls them each time that it doubles the table of open files.
#[cfg(target_os = "linux")]
fn reserve_descriptors() {
    use std::os::fd::AsFd;
    drop(Vec::from_iter((0..1000).map_while(|_| std::io::stderr().as_fd().try_clone_to_owned().ok())));
}

/// Ready for many streams, and for all of them to connect again at once.
pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    rlimit::increase_nofile_limit(MOST_FILES)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)
}

#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
