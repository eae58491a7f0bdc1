//! Tools that a client offers for one turn, and runs itself.

use serde_json::{Value, json};
use weft_ui::diagnostic::excerpt;

use super::{local_name, schema};
use crate::{SetupError, ToolSpec};

/// OpenAI takes no more in one request.
const MOST_TOOLS: usize = 128;

/// A call of one ends the turn, after an [`crate::Event::ClientCall`]. A later [`crate::Input`] brings its result.
#[derive(Debug, Clone, Default)]
pub struct ClientTools(Vec<ClientTool>);

#[derive(Debug, Clone)]
pub(crate) struct ClientTool {
    /// What the client calls it, which a provider may not allow.
    pub name: String,
    pub spec: ToolSpec,
}

impl ClientTools {
    /// A tool whose `parameters` are null takes no arguments.
    ///
    /// # Errors
    /// When there are too many, a name is empty or repeated, or a schema is not an object's.
    pub fn new(specs: impl IntoIterator<Item = ToolSpec>) -> Result<Self, SetupError> {
        let mut tools = Self::default();
        for ToolSpec { name, description, parameters } in specs {
            let refusal = |why: &str| SetupError(format!("the tool `{}`: {why}", excerpt(&name)));
            let parameters = object_schema(parameters)
                .ok_or_else(|| refusal("its parameters must be a JSON Schema with the type `object`"))?;
            let spec = ToolSpec { name: local_name(&name), description, parameters };
            if name.is_empty() {
                return Err(SetupError("a tool has no name".into()));
            }
            if tools.get(&spec.name).is_some() {
                return Err(refusal(&format!("a model would know it and another as `{}`", spec.name)));
            }
            if tools.0.len() == MOST_TOOLS {
                return Err(SetupError(format!("there are more than {MOST_TOOLS} tools")));
            }
            tools.0.push(ClientTool { name, spec });
        }
        Ok(tools)
    }

    /// By the name that the model knows.
    pub(crate) fn get(&self, name: &str) -> Option<&ClientTool> {
        self.0.iter().find(|tool| tool.spec.name == name)
    }

    /// Those that `own` leaves a name for. A client must not stand in for a tool that the model trusts.
    pub(crate) fn beside<'a>(&'a self, own: &'a [ToolSpec]) -> impl Iterator<Item = &'a ToolSpec> {
        self.0.iter().map(|tool| &tool.spec).filter(|spec| own.iter().all(|it| it.name != spec.name))
    }
}

fn object_schema(parameters: Value) -> Option<Value> {
    if parameters.is_null() || parameters == json!({}) {
        return Some(json!({"type": "object", "properties": {}}));
    }
    let mut schema = schema::flatten(parameters);
    let is_objects = *schema.as_object_mut()?.entry("type").or_insert("object".into()) == "object";
    is_objects.then_some(schema)
}
