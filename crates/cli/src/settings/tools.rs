//! The tools that `weft.toml` names.

use std::path::Path;

use anyhow::{Context, bail};
use futures::future::try_join_all;
use serde_json::json;
use weft_ui::{Catalogs, Format};
use weft_ui_agent::{Card, McpServer, Tool};

use super::file::{File, McpEntry, SwitchOr, ToolEntry, endpoint, expand};

pub async fn load(file: &File, catalogs: &Catalogs) -> anyhow::Result<Vec<Tool>> {
    let listed = file
        .mcp
        .iter()
        .map(async |(name, entry)| list(entry, file).await.with_context(|| format!("[mcp.{name}]")));
    let mut tools: Vec<_> = try_join_all(listed).await?.into_iter().flatten().collect();
    let card = |path: &Path| {
        // A card does not depend on the format that the model writes.
        let format = path.extension().and_then(|it| it.to_str()?.parse().ok()).unwrap_or(Format::Express);
        Card::new(&file.read(path)?, catalogs, format)
            .with_context(|| format!("cannot use {}", path.display()))
    };
    for (name, entry) in &file.tools {
        let tool = find(name, entry, &mut tools).and_then(|tool| dress(tool, entry, card));
        tools.push(tool.with_context(|| format!("[tools.{name}]"))?);
    }
    Ok(tools)
}

async fn list(entry: &McpEntry, file: &File) -> anyhow::Result<Vec<Tool>> {
    let server = match (&entry.url, entry.command.is_empty()) {
        (Some(url), true) => McpServer::Http(endpoint(url, &entry.headers)?),
        (None, false) => McpServer::Command {
            command: entry.command.iter().map(|word| expand(word)).collect::<anyhow::Result<_>>()?,
            env: entry
                .env
                .iter()
                .map(|(name, value)| Ok((name.clone(), expand(value)?)))
                .collect::<anyhow::Result<_>>()?,
        },
        _ => bail!("it needs either a `command` or a `url`"),
    };
    let mut tools = server.tools_in(&file.path(".")).await?;
    if let Some(only) = &entry.only {
        if let Some(missing) = only.iter().find(|name| tools.iter().all(|tool| tool.name() != *name)) {
            let names: Vec<_> = tools.iter().map(Tool::name).collect();
            bail!("it has no tool `{missing}`; it has {}", names.join(", "));
        }
        tools.retain(|tool| only.iter().any(|name| name == tool.name()));
    }
    Ok(tools.into_iter().map(|tool| switch_confirmation(tool, entry.confirm)).collect())
}

fn switch_confirmation(tool: Tool, confirm: Option<bool>) -> Tool {
    match confirm {
        Some(true) => {
            let question = format!("Run {}?", tool.name());
            tool.confirm(question)
        }
        Some(false) => tool.unconfirmed(),
        None => tool,
    }
}

fn find(name: &str, entry: &ToolEntry, listed: &mut Vec<Tool>) -> anyhow::Result<Tool> {
    let Some(url) = &entry.url else {
        let at = listed.iter().position(|tool| tool.name() == name);
        return Ok(listed.remove(at.context("it has no `url`, and no MCP server has a tool of this name")?));
    };
    let endpoint = endpoint(url, &entry.headers)?.method(entry.method.as_deref().unwrap_or("POST"))?;
    let parameters = entry.parameters.clone().unwrap_or_else(|| json!({"type": "object", "properties": {}}));
    Ok(Tool::http(name, &entry.description, parameters, endpoint))
}

fn dress(
    tool: Tool,
    entry: &ToolEntry,
    card: impl Fn(&Path) -> anyhow::Result<Card>,
) -> anyhow::Result<Tool> {
    let mut tool = entry.hide.iter().fold(tool, |tool, pointer| tool.hide(pointer));
    if let Some(path) = &entry.card {
        tool = tool.card(card(path)?, entry.show);
    }
    Ok(match (&entry.confirm_card, &entry.confirm) {
        (Some(path), _) => tool.confirm_on(card(path)?),
        (None, Some(SwitchOr::Value(question))) => tool.confirm(question),
        (None, Some(SwitchOr::Switch(confirm))) => switch_confirmation(tool, Some(*confirm)),
        (None, None) => tool,
    })
}
