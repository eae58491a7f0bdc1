//! `weft mcp`

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use rmcp::ServiceExt;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use weft_ui::Format;
use weft_ui_agent::Failure;
use weft_ui_server::{CanvasLink, MAIN_CANVAS, Mcp, Server};

use super::serve;
use crate::remote::Remote;
use crate::settings::{File, run_async};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Use this server, and never start one
    #[arg(long, value_name = "URL", env = "WEFT_URL", hide_env_values = true)]
    url: Option<String>,
    #[command(flatten)]
    serve: serve::Args,
}

/// The local server: another process's for as long as that runs, and then this one's.
#[derive(Clone)]
struct Link(Arc<Setup>);

struct Setup {
    args: Args,
    file: File,
    joined: Mutex<Option<Remote>>,
    own: Mutex<Option<Server>>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // An editor starts this in any folder, and a weft.toml can name programs to run.
    let file = args.serve.agent.named_file()?;
    let link = Link(Arc::new(Setup { args, file, joined: Mutex::default(), own: Mutex::default() }));
    run_async("warn,genai=off,rmcp=off", async {
        let screen = link.remote().await?.call(MAIN_CANVAS, "screen", &json!({})).await?;
        eprintln!("The canvas is at {}", screen["url"].as_str().unwrap_or_default());
        let stop = serve::stop_signal()?;
        let session = async {
            anyhow::Ok(Mcp::new(link.clone()).serve(rmcp::transport::stdio()).await?.waiting().await?)
        };
        let outcome = tokio::select! {
            outcome = session => outcome.map(drop),
            () = stop => Ok(()),
        };
        if let Some(server) = link.0.own.lock().await.take() {
            server.shut_down().await;
        }
        outcome?;
        // The runtime would wait for a read of standard input that may never end.
        std::process::exit(0)
    })
}

impl Link {
    async fn remote(&self) -> anyhow::Result<Remote> {
        let mut joined = self.0.joined.lock().await;
        if let Some(remote) = &*joined
            && (self.0.args.url.is_some()
                || self.0.own.lock().await.is_some()
                || remote.greet().await.is_ok())
        {
            return Ok(remote.clone());
        }
        Ok(joined.insert(self.find().await?).clone())
    }

    async fn find(&self) -> anyhow::Result<Remote> {
        let Setup { args: Args { url, serve: args }, file, own, .. } = &*self.0;
        let token = || args.token(file);
        if let Some(url) = url {
            return Remote::new(url, token);
        }
        let at = |address| {
            Remote::new(&format!("http://{}/#token={}", serve::reachable(address), token()?), token)
        };
        let usual = args.address(file);
        let listener = match serve::listen(usual) {
            Ok(listener) => listener,
            Err(_) if at(usual)?.list().await.is_ok() => return at(usual),
            Err(_) => serve::listen(SocketAddr::new(usual.ip(), 0))?,
        };
        let (remote, server) = (at(listener.local_addr()?)?, args.server(file).await?);
        *own.lock().await = Some(server.clone());
        tokio::spawn(async move { server.serve(listener, std::future::pending()).await });
        Ok(remote)
    }
}

#[async_trait::async_trait]
impl CanvasLink for Link {
    async fn list(&self) -> Result<Value, Failure> {
        Ok(self.remote().await?.list().await?)
    }

    async fn call(&self, canvas: &str, operation: &str, arguments: Value, _: &str) -> Result<Value, Failure> {
        let remote = self.remote().await?;
        if operation != "push" {
            return Ok(remote.call(canvas, operation, &arguments).await?);
        }
        let content = arguments["content"].as_str().ok_or("missing field `content`")?.to_owned();
        let format: Option<Format> = serde_json::from_value(arguments["format"].clone())?;
        Ok(remote.push(canvas, format, content.into()).await?)
    }
}
