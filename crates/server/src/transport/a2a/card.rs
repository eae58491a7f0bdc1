//! The agent card. One document serves both versions, since each ignores the other's fields.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use serde_json::{Value, json};
use weft_ui::dialect::agent_capabilities;

use super::spelling::{EXTENDED, MEDIA_TYPES, Version, extension};
use crate::Server;
use crate::http::origin;

const ABOUT: &str = "Answers with live A2UI screens, and reacts to what the user does on them.";

/// It needs no token, so it names no model and no tool.
pub(in crate::transport) async fn card(State(server): State<Server>, headers: HeaderMap) -> Json<Value> {
    let url = format!("{}/a2a", origin(&headers));
    let interfaces = Version::ALL.map(
        |version| json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": version.number()}),
    );
    let extensions = EXTENDED.map(|wire| {
        let params = agent_capabilities(wire, server.conversations().agent().catalogs(), false);
        json!({"uri": extension(wire), "description": format!("A2UI {wire}"), "params": params})
    });
    let modes = ["text/plain", MEDIA_TYPES[0], MEDIA_TYPES[1]];
    Json(json!({
        "name": "Weft",
        "description": ABOUT,
        "version": env!("CARGO_PKG_VERSION"),
        "supportedInterfaces": interfaces,
        "url": url,
        "preferredTransport": "JSONRPC",
        "protocolVersion": "0.3.0",
        "capabilities": {"streaming": true, "pushNotifications": false, "extensions": extensions},
        "securitySchemes": {
            "bearer": {"type": "http", "scheme": "bearer", "httpAuthSecurityScheme": {"scheme": "bearer"}},
        },
        "securityRequirements": [{"schemes": {"bearer": {"list": []}}}],
        "security": [{"bearer": []}],
        "defaultInputModes": modes,
        "defaultOutputModes": modes,
        "skills": [{"id": "ui", "name": "Generative UI", "description": ABOUT, "tags": ["a2ui"]}],
    }))
}
