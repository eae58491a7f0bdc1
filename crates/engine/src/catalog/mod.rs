//! Catalogs: the components and functions that a renderer offers, read from their JSON Schema.
//!
//! A document is compiled once into two things. Its [`Shape`]s say what a property holds, for the code
//! that writes, prompts for and draws components. Its schemas decide exactly what is valid.

mod builtin;
mod children;
mod extended;
mod load;
mod prune;
mod roles;
mod schema;
mod set;
mod shape;
mod upgrade;

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use serde_json::Value;

pub use self::builtin::{
    INDEX_FUNCTION, accessibility_shape, default_check_message, event_parameters, index_parameters,
};
pub use self::children::ChildRef;
pub use self::extended::EXTENDED_ID;
pub use self::load::CatalogError;
pub(crate) use self::prune::list_members;
pub(crate) use self::roles::is_secret_option;
pub use self::roles::{Role, Roles};
pub use self::schema::Common;
pub(crate) use self::schema::{Format, Validator, field};
use self::schema::{Record, SchemaId, Schemas, plainly_valid};
pub(crate) use self::set::unknown;
pub use self::set::{Catalogs, Resolver};
pub use self::shape::{Property, Shape};
pub(crate) use self::upgrade::document as upgraded_document;
use crate::{Name, OrderedMap};

/// The id of the basic catalog of A2UI 1.0.
pub const BASIC_ID: &str = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json";

/// A compiled catalog.
#[derive(Debug)]
pub struct Catalog {
    id: Name,
    document: Value,
    components: OrderedMap<Name, ComponentType>,
    functions: OrderedMap<Name, Function>,
    schemas: Schemas,
    common: usize,
    /// What a surface's theme must be, before 1.0.
    theme: Option<SchemaId>,
}

/// What a catalog says of one component.
#[derive(Debug)]
pub struct ComponentType {
    /// The value of `component` on the wire.
    pub name: Name,
    /// What it is for.
    pub description: String,
    /// In the order of declaration, which is the order of positional arguments.
    pub properties: Vec<Property>,
    /// Whether it takes `@checks`.
    pub checkable: bool,
    /// The only components that may contain it. `Surface` is the parent of `root`.
    pub allowed_parents: Option<Vec<Name>>,
    /// The only components that it may contain.
    pub allowed_children: Option<Vec<Name>>,
    holds_children: bool,
    schema: SchemaId,
    /// The schema again, when it is no more than a list of properties.
    record: Option<Record>,
    /// The record's schema for each of `properties`.
    property_schemas: Option<Vec<SchemaId>>,
}

/// What a catalog says of one function.
#[derive(Debug)]
pub struct Function {
    /// The value of `@call` on the wire.
    pub name: Name,
    /// What it does.
    pub description: String,
    /// In the order of declaration.
    pub parameters: Vec<Property>,
    /// Its `returnType`, such as `string` or `validationResult`.
    pub returns: Name,
    /// Who may call it.
    pub callers: Callers,
    /// Whether only a user's gesture may run it.
    pub needs_activation: bool,
    arguments: Option<SchemaId>,
    needs_arguments: bool,
}

/// A function's `allowedCallers`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "the protocol's own names")]
pub enum Callers {
    #[default]
    RendererOnly,
    AgentOnly,
    RendererOrAgent,
}

impl Catalog {
    /// The basic catalog of A2UI 1.0.
    pub fn basic() -> Arc<Self> {
        static BASIC: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
            Arc::new(Catalog::from_json(include_str!("basic.json")).expect("a test loads the basic catalog"))
        });
        BASIC.clone()
    }

    /// Compiles a catalog from the text of its JSON Schema document.
    ///
    /// # Errors
    /// When it is not a catalog, or uses a keyword that cannot be enforced.
    pub fn from_json(text: &str) -> Result<Self, CatalogError> {
        Self::from_value(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
    }

    /// Compiles a catalog from its JSON Schema document.
    ///
    /// # Errors
    /// As [`Catalog::from_json`].
    pub fn from_value(document: Value) -> Result<Self, CatalogError> {
        load::catalog(upgrade::document(document))
    }

    /// Its `catalogId`: a name, never fetched.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The document that it was compiled from, in the form of 1.0.
    pub fn document(&self) -> &Value {
        &self.document
    }

    /// Its advice to a model.
    pub fn instructions(&self) -> &str {
        self.document["instructions"].as_str().unwrap_or_default()
    }

    /// One component by name.
    pub fn component(&self, name: &str) -> Option<&ComponentType> {
        self.components.get(name)
    }

    /// Its components, in the document's order.
    pub fn components(&self) -> impl Iterator<Item = &ComponentType> + Clone {
        self.components.values()
    }

    /// The optional properties that every component ends with, such as `weight`.
    pub fn common_properties(&self) -> &[Property] {
        self.components()
            .next()
            .map_or(&[], |first| &first.properties[first.properties.len() - self.common..])
    }

    /// Whether `value` is valid at a glance for the property of `kind` at `index`.
    #[inline]
    pub(crate) fn plainly_takes(&self, kind: &ComponentType, index: usize, value: &Value) -> bool {
        kind.property_schemas.as_ref().is_some_and(|own| plainly_valid(&self.schemas[own[index]], value))
    }

    /// One function by name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.get(name)
    }

    /// Its functions, in the document's order.
    pub fn functions(&self) -> impl Iterator<Item = &Function> + Clone {
        self.functions.values()
    }
}

impl ComponentType {
    /// Whether any of its properties has a place for a component.
    pub fn holds_children(&self) -> bool {
        self.holds_children
    }

    /// Whether its schema is no more than a list of properties.
    pub(crate) fn is_plain(&self) -> bool {
        self.record.is_some()
    }

    /// Whether it is valid when each property is, and the required ones are there.
    pub(crate) fn has_independent_properties(&self) -> bool {
        self.property_schemas.is_some()
    }

    /// One property by name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

impl Function {
    /// Whether a call must have `args`, even empty ones.
    pub fn needs_arguments(&self) -> bool {
        self.needs_arguments
    }

    /// Whether it is run for its effect, and gives nothing.
    pub fn is_action(&self) -> bool {
        self.returns == "void"
    }

    /// Whether its result can be the condition of a check.
    pub fn is_condition(&self) -> bool {
        matches!(self.returns.as_str(), "validationResult" | "boolean")
    }
}
