//! Tools from MCP servers.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::local_name;
use crate::handler::guarded;
use crate::http::json_or_text;
use crate::model::key_variables;
use crate::{Endpoint, Failure, SetupError, Tool};

/// A server that is fetched on first use, as by `npx`, starts slowly.
const START: Duration = Duration::from_secs(60);

/// Weft's own secrets. Many servers have a tool that prints their environment.
const WITHHELD: [&str; 3] = ["WEFT_TOKEN", "WEFT_AGENT_TOKEN", "WEFT_STORE"];

type Client = Arc<RunningService<RoleClient, ()>>;

/// Where an MCP server is.
#[derive(Debug, Clone)]
pub enum McpServer {
    /// A program that speaks over standard input and output.
    Command {
        /// The program, then its arguments.
        command: Vec<String>,
        /// Variables to set for it. It inherits the rest, but for providers' keys and Weft's tokens.
        env: Vec<(String, String)>,
    },
    /// A streamable HTTP endpoint.
    Http(Endpoint),
}

/// One connection, made again when it has closed.
struct Link {
    server: McpServer,
    folder: PathBuf,
    client: Mutex<Option<Client>>,
}

impl McpServer {
    /// Connects and lists the tools that are for a model. Each needs the user's confirmation unless it is
    /// marked as read-only or as not destructive.
    ///
    /// # Errors
    /// When it cannot be started or reached.
    pub async fn tools(self) -> Result<Vec<Tool>, SetupError> {
        self.tools_in(Path::new(".")).await
    }

    /// As [`Self::tools`], with a command started in `folder`.
    ///
    /// # Errors
    /// As [`Self::tools`].
    pub async fn tools_in(self, folder: &Path) -> Result<Vec<Tool>, SetupError> {
        let link = Arc::new(Link { server: self, folder: folder.into(), client: Mutex::default() });
        let listed = guarded(START, async { Ok(link.client().await?.list_all_tools().await?) }).await;
        let listed = listed.map_err(|error| SetupError(format!("cannot list its tools: {error}")))?;
        Ok(listed.into_iter().filter(is_for_model).map(|listed| link.tool(listed)).collect())
    }

    async fn connect(&self, folder: &Path) -> Result<Client, Failure> {
        let versions = ProtocolVersion::KNOWN_VERSIONS.iter().rev().cloned().collect();
        let lifecycle = ClientLifecycleMode::Auto { preferred_versions: versions, legacy_version: None };
        let client = match self {
            Self::Command { command, env } => {
                let (program, arguments) = command.split_first().ok_or("the command is empty")?;
                let mut process =
                    tokio::process::Command::new(match program.contains(std::path::is_separator) {
                        true => std::path::absolute(folder.join(program))?,
                        false => program.into(),
                    });
                for name in key_variables().chain(WITHHELD) {
                    process.env_remove(name);
                }
                process.args(arguments).current_dir(folder).envs(env.iter().cloned());
                let transport =
                    TokioChildProcess::new(process).map_err(|error| format!("{program}: {error}"))?;
                ().serve_with_lifecycle(transport, lifecycle).await?
            }
            Self::Http(endpoint) => {
                let headers = endpoint.headers.iter().map(|(name, value)| (name.clone(), value.clone()));
                let config = StreamableHttpClientTransportConfig::with_uri(endpoint.url.as_str());
                let config = config.custom_headers(headers.collect());
                let transport = StreamableHttpClientTransport::with_client(endpoint.client.clone(), config);
                ().serve_with_lifecycle(transport, lifecycle).await?
            }
        };
        Ok(Arc::new(client))
    }
}

impl Link {
    async fn client(&self) -> Result<Client, Failure> {
        let mut slot = self.client.lock().await;
        match slot.clone().filter(|client| !client.is_transport_closed()) {
            Some(client) => Ok(client),
            None => Ok(slot.insert(self.server.connect(&self.folder).await?).clone()),
        }
    }

    fn tool(self: &Arc<Self>, listed: rmcp::model::Tool) -> Tool {
        let name = local_name(&listed.name);
        let (link, remote) = (self.clone(), listed.name.clone());
        let description = listed.description.as_deref().unwrap_or_default();
        let tool = Tool::new(&name, description, json!(listed.input_schema), move |arguments, _| {
            let mut request = CallToolRequestParams::new(remote.clone());
            request.arguments = arguments.as_object().cloned();
            link.clone().call(request)
        });
        let hints = listed.annotations.unwrap_or_default();
        // The defaults are the specification's: a tool may destroy unless it says that it does not.
        match !hints.read_only_hint.unwrap_or(false) && hints.destructive_hint.unwrap_or(true) {
            true => tool.confirm(format!("Run {}?", listed.title.or(hints.title).unwrap_or(name))),
            false => tool,
        }
    }

    async fn call(self: Arc<Self>, request: CallToolRequestParams) -> Result<Value, Failure> {
        let result = self.client().await?.call_tool(request).await;
        if matches!(result, Err(ServiceError::TransportSend(_) | ServiceError::TransportClosed)) {
            *self.client.lock().await = None;
        }
        let result = result?;
        let texts = result.content.iter().filter_map(|block| words(&json!(block)));
        let text = texts.collect::<Vec<_>>().join("\n");
        match result.is_error {
            Some(true) => Err(text.into()),
            _ => Ok(result.structured_content.unwrap_or_else(|| json_or_text(&text))),
        }
    }
}

/// MCP Apps keeps some tools for a server's own views.
fn is_for_model(listed: &rmcp::model::Tool) -> bool {
    json!(listed.meta)["ui"]["visibility"].as_array().is_none_or(|callers| callers.contains(&"model".into()))
}

/// What a model is told of one block of a result.
fn words(block: &Value) -> Option<String> {
    let audience = block["annotations"]["audience"].as_array().filter(|audience| !audience.is_empty());
    if audience.is_some_and(|audience| !audience.contains(&"assistant".into())) {
        return None;
    }
    let body = block.get("resource").unwrap_or(block);
    let field = |name: &str| body[name].as_str();
    Some(match (field("text"), field("uri")) {
        (Some(text), _) => text.into(),
        (None, Some(uri)) => {
            format!("[{}: {uri}]", field("name").or(field("mimeType")).unwrap_or("resource"))
        }
        (None, None) => format!("[{}, which you cannot be shown]", field("mimeType").unwrap_or("content")),
    })
}
