//! What a change to the surfaces hands back. The JSON forms are declared in web/src/patch.ts and engine.ts.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::protocol::{Name, Object, RendererMessage};

/// One component on the screen. A template makes one node for each item. Numbers are never reused.
pub type NodeId = u32;

/// The resolved value of a property.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Prop {
    /// A list of children.
    #[serde(rename = "@nodes")]
    Nodes(Vec<NodeId>),
    /// Anything else. In it, a child is `{"@node": id}`, a list of them `{"@nodes": ids}`, and an
    /// action `{"@action": handle}`. Null takes the property away.
    #[serde(untagged)]
    Value(Arc<Value>),
}

/// Properties by name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Props(pub Vec<(Name, Prop)>);

impl Serialize for Props {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

/// One step for the view.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Patch {
    /// A new, empty surface.
    Open(Name),
    /// Drops a surface and every node in it.
    Close(Name),
    /// Sets the top node of a surface.
    Root(Name, Option<NodeId>),
    /// A new node, after its children. `kind` is `None` for the placeholder of a component that has not arrived.
    Create { node: NodeId, component_id: Name, kind: Option<Name>, props: Props, catalog_id: Option<Name> },
    /// The properties that changed.
    Update(NodeId, Props),
    /// Edits a list of children. A node that is taken out and put in again has moved.
    Splice { node: NodeId, property: Name, start: usize, delete: usize, insert: Vec<NodeId> },
    /// Nodes that are gone for good, descendants included.
    Remove(Vec<NodeId>),
}

impl Serialize for Patch {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Open(surface) => ("open", surface).serialize(to),
            Self::Close(surface) => ("close", surface).serialize(to),
            Self::Root(surface, node) => ("root", surface, node).serialize(to),
            Self::Create { node, component_id, kind, props, catalog_id } => match catalog_id {
                Some(catalog) => ("create", node, component_id, kind, props, catalog).serialize(to),
                None => ("create", node, component_id, kind, props).serialize(to),
            },
            Self::Update(node, props) => ("update", node, props).serialize(to),
            Self::Splice { node, property, start, delete, insert } => {
                ("splice", node, property, start, delete, insert).serialize(to)
            }
            Self::Remove(nodes) => ("remove", nodes).serialize(to),
        }
    }
}

/// A value that the user entered.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    /// The surface whose data changed.
    pub surface_id: Name,
    /// Absolute.
    pub path: Name,
    /// What is there now.
    pub value: Value,
    /// It is behind an obscured field: never store it, log it or show it to a model.
    pub obscured: bool,
}

/// Asks the host to run one of the application's functions, and to hand the result to [`super::Surfaces::answer`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostCall {
    /// The `functionCallId` of the answer.
    pub id: Name,
    /// The function.
    pub name: Name,
    /// The catalog that declares it.
    pub catalog_id: Name,
    /// The surface that needs it, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface_id: Option<Name>,
    /// Resolved.
    pub args: Object,
}

/// All that one call changed.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Update {
    /// For the view, in order.
    pub patches: Vec<Patch>,
    /// For the agent, in order. They are not part of the JSON form, since they may need a dialect.
    #[serde(skip)]
    pub messages: Vec<RendererMessage>,
    /// What was mended or left out. The agent is told of each fault in `messages`.
    pub diagnostics: Vec<Diagnostic>,
    /// What the user entered.
    pub edits: Vec<Edit>,
    /// URLs to open.
    pub open: Vec<String>,
    /// Functions for the host to run.
    pub calls: Vec<HostCall>,
    /// Ids of calls whose results are no longer wanted.
    pub cancelled: Vec<Name>,
    /// When the oldest unanswered call times out: set the time then, and call [`super::Surfaces::answer`] with nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<i64>,
}
