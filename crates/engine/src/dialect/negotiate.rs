//! From a renderer's capabilities to the dialect and catalogs to use with it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Wire, Writer, canonical_catalog_id};
use crate::catalog::BASIC_ID;
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::{Catalog, Catalogs, Name, limits};

/// What an agent and a renderer have in common.
#[derive(Debug, Clone)]
pub struct Agreement {
    /// The newest dialect in which they share a catalog.
    pub wire: Wire,
    /// The catalogs to prompt and compile with. Before 1.0 there is one, as a surface cannot mix them.
    pub catalogs: Catalogs,
    /// What the renderer calls the basic catalog.
    pub basic_id: Name,
    /// Inline catalogs that could not be used, and why.
    pub diagnostics: Vec<Diagnostic>,
}

impl Agreement {
    /// A writer for one stream to that renderer.
    pub fn writer(&self) -> Writer {
        Writer::new(self.wire, &self.catalogs).with_basic_id(&self.basic_id)
    }
}

/// Reads a renderer's capabilities, in any dialect, against the catalogs that the agent has `offered`.
///
/// `null`, for a renderer that sent none, agrees on 1.0 and all that is offered. An inline catalog's
/// descriptions reach the model's prompt, so `accept_inline` is for renderers that the agent trusts.
///
/// # Errors
/// When the capabilities are malformed, or there is no catalog in common.
pub fn negotiate(
    capabilities: &Value,
    offered: &Catalogs,
    accept_inline: bool,
) -> Result<Agreement, Diagnostic> {
    if capabilities.is_null() {
        let (wire, catalogs) = (Wire::V1_0, offered.clone());
        return Ok(Agreement { wire, catalogs, basic_id: BASIC_ID.into(), diagnostics: Vec::new() });
    }
    let keyed = capabilities.as_object().into_iter().flatten();
    let mut entries: Vec<_> =
        keyed.filter_map(|(key, entry)| Some((key.parse::<Wire>().ok()?, entry))).collect();
    entries.sort_by_key(|(wire, _)| std::cmp::Reverse(*wire));
    entries.push((unkeyed_wire(capabilities), capabilities));
    entries
        .retain(|(_, entry)| entry["supportedCatalogIds"].is_array() || entry["inlineCatalogs"].is_array());
    if entries.is_empty() {
        let hint = "Send {\"1.0\": {\"supportedCatalogIds\": [...]}}.";
        return Err(Diagnostic::fault(
            Code::InvalidMessage,
            "the capabilities list no catalogs for a known version",
            hint,
        ));
    }
    let mut refused = Vec::new();
    for (wire, entry) in entries {
        let agreement = agree(wire, entry, offered, accept_inline);
        if !agreement.catalogs.as_slice().is_empty() {
            return Ok(agreement);
        }
        refused.extend(agreement.diagnostics);
    }
    let ids: Vec<_> = offered.iter().map(Catalog::id).collect();
    let cause = refused.first().map(|refusal| format!(": {}", refusal.message)).unwrap_or_default();
    Err(Diagnostic::fault(
        Code::UnknownCatalog,
        format!("the renderer and the agent have no catalog in common{cause}"),
        format!("Support one of: {}.", ids.join(", ")),
    ))
}

fn supported(entry: &Value) -> impl Iterator<Item = &str> {
    entry["supportedCatalogIds"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Capabilities of 0.8 are not keyed by version. Some later renderers do the same, and their ids tell.
fn unkeyed_wire(entry: &Value) -> Wire {
    let named = |id: &str| match id {
        BASIC_ID => Wire::V1_0,
        _ if canonical_catalog_id(id) == BASIC_ID && id.contains("/v0_9") => Wire::V0_9,
        _ => Wire::V0_8,
    };
    supported(entry).map(named).max().unwrap_or(Wire::V0_8)
}

fn agree(wire: Wire, entry: &Value, offered: &Catalogs, accept_inline: bool) -> Agreement {
    let named = |catalog: &&Arc<Catalog>| supported(entry).any(|id| canonical_catalog_id(id) == catalog.id());
    let mut catalogs: Vec<_> = offered.as_slice().iter().filter(named).cloned().collect();
    let mut diagnostics = Vec::new();
    let inline = entry["inlineCatalogs"].as_array().map_or(&[][..], Vec::as_slice);
    for document in inline.iter().take(limits::INLINE_CATALOGS) {
        let id = document["catalogId"].as_str().unwrap_or_default();
        let refusal = match offered.as_slice().iter().find(|catalog| catalog.id() == canonical_catalog_id(id))
        {
            // A renderer does not get to redefine what the agent has, or to undo its pruning.
            Some(own) => {
                catalogs.push(own.clone());
                continue;
            }
            None if !accept_inline => "this agent does not accept inline catalogs".into(),
            None => match Catalog::from_value(document.clone()) {
                Ok(catalog) => {
                    catalogs.push(catalog.into());
                    continue;
                }
                Err(error) => error.to_string(),
            },
        };
        let message = format!("the inline catalog `{}` is not used: {refusal}", excerpt(id));
        diagnostics.push(Diagnostic::warning(Code::UnknownCatalog, message, "Register it with the agent."));
    }
    if inline.len() > limits::INLINE_CATALOGS {
        let message = format!("only the first {} inline catalogs are read", limits::INLINE_CATALOGS);
        diagnostics.push(Diagnostic::warning(Code::Limit, message, "Merge them."));
    }
    if wire < Wire::Draft {
        catalogs = catalogs
            .into_iter()
            .rev()
            .max_by_key(|catalog| catalog.components().count())
            .into_iter()
            .collect();
    }
    let basic_id = (supported(entry).find(|id| *id == wire.basic_id()))
        .or(supported(entry).find(|id| canonical_catalog_id(id) == BASIC_ID))
        .unwrap_or(wire.basic_id());
    Agreement { wire, catalogs: Catalogs::new(catalogs), basic_id: basic_id.into(), diagnostics }
}

/// What an agent says of itself to a renderer of `wire`: the `params` of an A2A extension, and the entry
/// under [`Wire::version`] in a capabilities document.
pub fn agent_capabilities(wire: Wire, catalogs: &Catalogs, accept_inline: bool) -> Value {
    let ids =
        catalogs.iter().map(|catalog| if catalog.id() == BASIC_ID { wire.basic_id() } else { catalog.id() });
    json!({"supportedCatalogIds": ids.collect::<Vec<_>>(), "acceptsInlineCatalogs": accept_inline})
}
