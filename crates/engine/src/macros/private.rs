//! Keeping what macros fill in from the model: where it is kept, and what may be said of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::bind::walk;
use crate::protocol::{Action, data, key};
use crate::{Component, Name};

/// The key of a surface's data model under which its macros keep their data.
pub(super) const KEY: &str = "_macros";

/// Between an instance's id and that of a component inside it.
pub(super) const SEPARATOR: &str = "__";

/// One use of a macro as the model wrote it. Whoever stores a conversation stores these with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Instance {
    /// The surface that it is on.
    pub surface_id: Name,
    /// Its id, macro and arguments.
    pub component: Arc<Component>,
    /// Whether writing it again may show something new.
    #[serde(default)]
    pub(super) refreshes: bool,
    /// The components inside it, each with a key of its action's context that the model may hear.
    #[serde(default)]
    pub(super) heard: Vec<(Name, Name)>,
    /// The paths of its data.
    #[serde(default)]
    pub(super) homes: Vec<String>,
}

impl Instance {
    pub(super) fn new(surface_id: &Name, component: &Arc<Component>) -> Self {
        let (surface_id, component) = (surface_id.clone(), component.clone());
        Self { surface_id, component, refreshes: false, heard: Vec::new(), homes: Vec::new() }
    }
}

/// The path of the data of the use with this namespace. It survives being written inside `${…}`.
pub(super) fn home(namespace: &str) -> String {
    let mut path = format!("/{KEY}/_");
    for letter in namespace.chars() {
        match letter.is_ascii_alphanumeric() || letter == '_' {
            true => path.push(letter),
            false => path += &format!("-{:x}-", u32::from(letter)),
        }
    }
    // Keeps an id such as `_proto__` from spelling a reserved key.
    path + "-"
}

/// Whether a path of a data model leads into what macros keep there.
pub fn is_private(path: &str) -> bool {
    data::segments(path).next().is_some_and(|head| head == KEY)
}

/// The ids of the instances that a component with this id could be inside.
pub(super) fn owners(id: &str) -> impl Iterator<Item = &str> {
    (1..id.len()).filter(|end| id.as_bytes()[*end..].starts_with(SEPARATOR.as_bytes())).map(|end| &id[..end])
}

/// Whether any of `values` binds to what macros keep.
pub(super) fn reads_private<'a>(values: impl IntoIterator<Item = &'a Value>) -> bool {
    let names_it = |path: &Value| path.as_str().is_some_and(|path| data::segments(path).any(|it| it == KEY));
    walk(values).any(|value| match value {
        Value::String(text) => text.contains(KEY) && text.contains("${"),
        Value::Object(_) => names_it(&value[key::PATH]) || names_it(&value["path"]),
        _ => false,
    })
}

/// Takes what macros keep out of a data model, or out of a value that may have been read from all of one.
pub fn conceal_value(value: &mut Value) {
    match value {
        Value::String(text) if text.contains(KEY) => text.clear(),
        Value::Array(items) => items.iter_mut().for_each(conceal_value),
        Value::Object(fields) => {
            fields.shift_remove(KEY);
            fields.values_mut().for_each(conceal_value);
        }
        _ => {}
    }
}

/// `action` as a model may hear it. The application's own handlers should get the original.
///
/// From inside a macro, it comes from the instance, and keeps only what the model wrote or the user entered.
pub fn conceal_action<'a>(action: &Action, instances: impl IntoIterator<Item = &'a Instance>) -> Action {
    let (mut told, source) = (action.clone(), &action.source_component_id);
    let holds_it = |instance: &&Instance| {
        let id = &instance.component.id;
        instance.surface_id == action.surface_id && (id == source || owners(source).any(|owner| owner == id))
    };
    if let Some(instance) = instances.into_iter().find(holds_it) {
        told.context.retain(|name, _| instance.heard.iter().any(|(id, key)| id == source && key == name));
        (told.source_component_id, told.user_message, told.metadata) =
            (instance.component.id.clone(), None, None);
    }
    told.context.values_mut().for_each(conceal_value);
    told.user_message.take_if(|message| message.contains(KEY));
    told
}

/// The keys in the contexts of `inner`'s events that hold nothing that a macro filled in.
///
/// `model` has the surface's private data, and `has_data` says whether any of it is this instance's.
pub(super) fn heard_keys(
    inner: &Component,
    instance: &Component,
    model: &Value,
    has_data: bool,
) -> Vec<Name> {
    let is_written = |value: &Value| {
        // Inside the macro's own list, a relative path would read that list.
        let may_read_items = value.is_object() || value.is_array();
        let mut written = walk(instance.properties.iter().map(|(_, argument)| argument));
        !(value.is_boolean() || has_data && may_read_items) && written.any(|part| part == value)
    };
    let is_heard = |value: &Value| match value[key::PATH].as_str().filter(|path| path.starts_with('/')) {
        Some(path) if is_private(path) => {
            data::get(model, path).is_none_or(|filled| filled.is_null() || filled == "")
        }
        Some(_) => true,
        None => is_written(value),
    };
    let values = walk(inner.properties.iter().map(|(_, value)| value));
    let entries: Vec<_> =
        values.filter_map(|value| value["event"]["context"].as_object()).flatten().collect();
    // A component may have several events, and a key is heard only if it is safe in all.
    let is_safe = |name: &String| entries.iter().all(|(other, value)| *other != name || is_heard(value));
    entries.iter().filter(|(name, _)| is_safe(name)).map(|(name, _)| Name::from(*name)).collect()
}
