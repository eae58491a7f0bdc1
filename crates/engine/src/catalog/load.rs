//! From a catalog document to a [`Catalog`].

use serde_json::Value;

use super::schema::{Common, Record, SchemaCompiler};
use super::shape::{Parts, ShapeReader};
use super::{Callers, Catalog, ComponentType, Function};
use crate::diagnostic::excerpt;
use crate::protocol::data::escape;
use crate::protocol::to_json;
use crate::{Name, OrderedMap};

/// Why a catalog was refused.
#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    /// The text is not JSON.
    #[error("the catalog is not JSON: {0}")]
    Json(serde_json::Error),
    /// The document is not a catalog that can be enforced.
    #[error("the catalog cannot be used: {reason} (at #{path})")]
    Invalid {
        /// A JSON Pointer into the document.
        path: String,
        /// What is wrong there.
        reason: String,
    },
}

// Not a `source`: the message has the cause already, and a chain of errors would say it twice.
impl From<serde_json::Error> for CatalogError {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
}

impl CatalogError {
    pub(super) fn invalid(path: &str, reason: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), reason: reason.into() }
    }
}

pub(super) fn catalog(document: Value) -> Result<Catalog, CatalogError> {
    let Some(id) = document["catalogId"].as_str().filter(|id| !id.is_empty()).map(Name::from) else {
        return Err(CatalogError::invalid("", "it needs a `catalogId` string"));
    };
    let mut loader = Loader { schemas: SchemaCompiler::new(&document), shapes: ShapeReader::new(&document) };
    let mut components =
        section(&document, "components", |name, schema, path| loader.component(name, schema, path))?;
    let functions =
        section(&document, "functions", |name, schema, path| loader.function(name, schema, path))?;
    let theme = document["$defs"].get("theme").map(|theme| loader.schemas.compile(theme, "/$defs/theme"));
    let (theme, schemas) = (theme.transpose()?, loader.schemas.finish());
    for kind in components.values_mut() {
        kind.record = Record::of(&schemas, kind.schema, &kind.name);
        kind.property_schemas = kind.record.as_ref().and_then(|record| record.schemas_of(&kind.properties));
    }
    let common = common_properties(&components);
    Ok(Catalog { id, document, components, functions, schemas, theme, common })
}

/// How many optional properties all the components end with alike, when there are several.
fn common_properties(components: &OrderedMap<Name, ComponentType>) -> usize {
    let Some((_, first)) = components.first().filter(|_| components.len() > 2) else { return 0 };
    let shared = |kind: &ComponentType| {
        let pairs = kind.properties.iter().rev().zip(first.properties.iter().rev());
        pairs
            .take_while(|(own, other)| !own.required && own.name == other.name && own.shape == other.shape)
            .count()
    };
    components.values().map(shared).min().unwrap_or(0)
}

fn section<'a, T>(
    document: &'a Value,
    key: &str,
    mut load: impl FnMut(&str, &'a Value, &str) -> Result<T, CatalogError>,
) -> Result<OrderedMap<Name, T>, CatalogError> {
    match &document[key] {
        Value::Null => Ok(OrderedMap::default()),
        Value::Object(entries) => (entries.iter())
            .map(|(name, schema)| Ok((name.into(), load(name, schema, &format!("/{key}/{}", escape(name)))?)))
            .collect(),
        _ => Err(CatalogError::invalid(&format!("/{key}"), format!("`{key}` must map names to schemas"))),
    }
}

struct Loader<'a> {
    schemas: SchemaCompiler<'a>,
    shapes: ShapeReader<'a>,
}

impl<'a> Loader<'a> {
    fn component(
        &mut self,
        name: &str,
        schema: &'a Value,
        path: &str,
    ) -> Result<ComponentType, CatalogError> {
        if name == "Surface" {
            return Err(CatalogError::invalid(path, "the protocol reserves the name `Surface`"));
        }
        let compiled = self.schemas.compile(schema, path)?;
        let parts = self.shapes.parts(schema)?;
        let mut properties = self.shapes.properties(&parts)?;
        let checkable = parts.common.contains(&Common::Checkable) || parts.property("@checks").is_some();
        properties.retain(|property| {
            !matches!(&*property.name, "id" | "component") && !property.name.starts_with('@')
        });
        Ok(ComponentType {
            name: name.into(),
            description: parts.description(),
            holds_children: properties.iter().any(|property| property.shape.holds_children()),
            properties,
            checkable,
            allowed_parents: setting(&parts, "allowedParents", path, names)?,
            allowed_children: setting(&parts, "allowedChildren", path, names)?,
            schema: compiled,
            record: None,
            property_schemas: None,
        })
    }

    fn function(&mut self, name: &str, schema: &'a Value, path: &str) -> Result<Function, CatalogError> {
        let parts = self.shapes.parts(schema)?;
        let arguments = parts.property("args");
        let compiled = arguments.map(|args| self.schemas.compile(args, &format!("{path}/properties/args")));
        let declared = self.shapes.parts(arguments.unwrap_or(&Value::Null))?;
        // Before 1.0 the return type was a constant among the call's properties.
        let returns =
            parts.keyword("returnType").or(parts.property("returnType").map(|schema| &schema["const"]));
        let callers = setting(&parts, "allowedCallers", path, callers)?.unwrap_or_default();
        let needs_activation = setting(&parts, "requiresUserActivation", path, flag)?.unwrap_or_default();
        if needs_activation && callers != Callers::RendererOnly {
            return Err(CatalogError::invalid(
                path,
                "a function that needs a user's gesture is `rendererOnly`",
            ));
        }
        if name.starts_with('@') {
            return Err(CatalogError::invalid(path, "the protocol reserves names that start with `@`"));
        }
        Ok(Function {
            name: name.into(),
            description: parts.description(),
            arguments: compiled.transpose()?,
            parameters: self.shapes.properties(&declared)?,
            returns: returns.and_then(Value::as_str).unwrap_or("any").into(),
            callers,
            needs_activation,
            needs_arguments: parts.requires("args"),
        })
    }
}

fn setting<T>(
    parts: &Parts,
    key: &str,
    path: &str,
    read: fn(&Value, &str) -> Result<T, CatalogError>,
) -> Result<Option<T>, CatalogError> {
    parts.keyword(key).map(|value| read(value, &format!("{path}/{key}"))).transpose()
}

/// What was `read` of `value`, or an error that says what is `wanted`. Serde's errors add 5 KB to the browser's download.
pub(super) fn expect<T>(read: Option<T>, wanted: &str, value: &Value, path: &str) -> Result<T, CatalogError> {
    let refuse =
        || CatalogError::invalid(path, format!("expected {wanted}, found {}", excerpt(&to_json(value))));
    read.ok_or_else(refuse)
}

pub(super) fn names(list: &Value, path: &str) -> Result<Vec<Name>, CatalogError> {
    let names =
        list.as_array().and_then(|names| names.iter().map(|name| name.as_str().map(Name::from)).collect());
    expect(names, "a list of strings", list, path)
}

fn flag(value: &Value, path: &str) -> Result<bool, CatalogError> {
    expect(value.as_bool(), "true or false", value, path)
}

fn callers(value: &Value, path: &str) -> Result<Callers, CatalogError> {
    let callers = match value.as_str() {
        Some("rendererOnly") => Some(Callers::RendererOnly),
        Some("agentOnly") => Some(Callers::AgentOnly),
        Some("rendererOrAgent") => Some(Callers::RendererOrAgent),
        _ => None,
    };
    expect(callers, "rendererOnly, agentOnly or rendererOrAgent", value, path)
}
