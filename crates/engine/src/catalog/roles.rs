//! The few jobs for which the engine must pick a component itself, such as wrapping bare text.

use serde_json::Value;

use super::{Catalog, Catalogs, ComponentType, Property, Shape};
use crate::Component;

/// A component that does a job, and the one property that it needs.
#[derive(Debug, Clone, Copy)]
pub struct Role<'a> {
    /// The catalog that declares it.
    pub catalog: &'a Catalog,
    /// The component.
    pub component: &'a ComponentType,
    /// Its only required property.
    pub property: &'a Property,
}

/// Found by shape. Where several components fit, the conventional name wins, then the first.
#[derive(Debug, Clone, Copy)]
pub struct Roles<'a> {
    /// Shows a string.
    pub text: Option<Role<'a>>,
    /// Shows a list of children, one under the other.
    pub stack: Option<Role<'a>>,
}

impl Catalogs {
    /// The components that the engine uses where a writer left the choice open.
    pub fn roles(&self) -> Roles<'_> {
        Roles { text: self.text_role(), stack: self.stack_role() }
    }

    pub(crate) fn text_role(&self) -> Option<Role<'_>> {
        self.role("Text", |property| {
            matches!(property.shape.literal(), Shape::Text) && matches!(&*property.name, "text" | "content")
        })
    }

    pub(crate) fn stack_role(&self) -> Option<Role<'_>> {
        self.role("Column", |property| matches!(property.shape, Shape::Children))
    }

    #[inline]
    fn role<'a>(&'a self, conventional: &str, fits: impl Fn(&Property) -> bool) -> Option<Role<'a>> {
        let role = |catalog, component: &'a ComponentType| {
            let ComponentType { properties, allowed_parents: None, allowed_children: None, .. } = component
            else {
                return None;
            };
            let mut required = properties.iter().filter(|property| property.required);
            let property = required.next().or(properties.first()).filter(|property| fits(property))?;
            required.next().is_none().then_some(Role { catalog, component, property })
        };
        let named = self.iter().find_map(|catalog| role(catalog, catalog.component(conventional)?));
        named.or_else(|| {
            self.iter().find_map(|catalog| catalog.components().find_map(|kind| role(catalog, kind)))
        })
    }
}

impl ComponentType {
    /// Whether what a user types into `component` is a secret: one of its options is, or may be, `obscured`.
    pub fn is_obscured(&self, component: &Component) -> bool {
        let mut choices =
            self.properties.iter().filter(|property| property.shape.options().any(is_secret_option));
        choices.any(|property| match component.get(&property.name).or(property.default.as_ref()) {
            Some(Value::String(option)) => is_secret_option(option),
            bound => bound.is_some(),
        })
    }
}

/// Whether an option is the one that hides what a user types.
pub(crate) fn is_secret_option(option: &str) -> bool {
    matches!(option, "obscured" | "password")
}
