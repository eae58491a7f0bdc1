//! The names that changed between dialects.

use super::Wire;
use crate::protocol::key;

/// Properties of the basic catalog: the components, the name in 1.0 and the name in 0.8.
const PROPERTIES: [(&[&str], &str, &str); 12] = [
    (&["Text", "Image"], "variant", "usageHint"),
    (&["Image"], "description", "altText"),
    (&["Row", "Column"], "justify", "distribution"),
    (&["Row", "Column", "List"], "align", "alignment"),
    (&["Tabs"], "tabs", "tabItems"),
    (&["Modal"], "trigger", "entryPointChild"),
    (&["Modal"], "content", "contentChild"),
    (&["TextField"], "value", "text"),
    (&["TextField"], "variant", "textFieldType"),
    (&["ChoicePicker"], "value", "selections"),
    (&["Slider"], "min", "minValue"),
    (&["Slider"], "max", "maxValue"),
];

/// The properties of a basic component that 0.8 names differently, as (new, old).
pub(crate) fn properties(kind: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    PROPERTIES.iter().filter(move |(kinds, ..)| kinds.contains(&kind)).map(|(_, new, old)| (*new, *old))
}

/// The keys of a component that `wire` knows. Before 1.0 they had no `@`.
pub(super) fn reserved_keys(wire: Wire) -> &'static [&'static str] {
    match wire {
        Wire::V0_8 => &[],
        Wire::V0_9 | Wire::V0_9_1 => &[key::CHECKS, key::ACCESSIBILITY],
        Wire::Draft | Wire::V1_0 => &[key::CHECKS, key::ACCESSIBILITY, key::CATALOG_ID, key::METADATA],
    }
}

/// Gives a property another name, in its place.
pub(super) fn rename(component: &mut crate::Component, from: &str, to: &str) -> bool {
    let free = component.get(to).is_none();
    let found = component.properties.iter_mut().find(|(name, _)| free && name == from);
    found.map(|(name, _)| *name = to.into()).is_some()
}
