//! Building blocks of recipes: basic components as nested JSON, which [`flatten`] gives ids.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::protocol::{data, key};
use crate::{Component, Name};

/// What a recipe may look at.
pub(super) struct Context<'a> {
    pub source: &'a Component,
    pub data: &'a Value,
    pub inputs: &'a BTreeSet<String>,
    /// The [`topic`] of each path that was read.
    pub read: Vec<String>,
}

impl<'a> Context<'a> {
    /// A property, or null.
    pub fn get(&self, name: &str) -> &'a Value {
        self.source.get(name).unwrap_or(&Value::Null)
    }

    /// What `value` is now. That is unknown for a call, and for a path that differs from item to item.
    pub fn current(&mut self, value: &'a Value) -> Option<&'a Value> {
        match binding(value) {
            Some(path) if path.starts_with('/') => {
                self.read.push(topic(path));
                Some(data::get(self.data, path).unwrap_or(&Value::Null))
            }
            _ => (!is_dynamic(value)).then_some(value),
        }
    }

    /// A value with the keys that `value` has: its own, or those of some item in a template.
    pub fn sample(&mut self, value: &'a Value) -> &'a Value {
        self.current(value).unwrap_or_else(|| {
            self.read.push(String::new());
            binding(value).and_then(|path| search(self.data, path)).unwrap_or(&Value::Null)
        })
    }
}

fn search<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => {
            items.iter().take(5).find_map(|item| data::get(item, path).or_else(|| search(item, path)))
        }
        Value::Object(fields) => fields.values().find_map(|field| search(field, path)),
        _ => None,
    }
}

/// The first key of a path. The empty topic stands for all the data.
pub(super) fn topic(path: &str) -> String {
    data::segments(path).next().unwrap_or_default().into_owned()
}

pub(super) fn binding(value: &Value) -> Option<&str> {
    value[key::PATH].as_str()
}

fn is_dynamic(value: &Value) -> bool {
    binding(value).is_some() || value[key::CALL].is_string()
}

pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Any value as a `DynamicString`.
pub(super) fn string(value: &Value) -> Value {
    if is_dynamic(value) { value.clone() } else { plain(value).into() }
}

/// The pieces as one `DynamicString`, unless one is a call that has no place in a template.
fn join(pieces: &[&Value]) -> Option<Value> {
    if !pieces.iter().any(|piece| is_dynamic(piece)) {
        return Some(pieces.iter().map(|piece| plain(piece)).collect::<String>().into());
    }
    let written = pieces.iter().map(|piece| match binding(piece) {
        // A template cannot spell every key, nor the item itself.
        Some(path) => {
            let spelled = path.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '/' | '_'));
            (spelled && path.starts_with(|c: char| !c.is_ascii_digit())).then(|| format!("${{{path}}}"))
        }
        None if piece[key::CALL] == "formatString" => piece["args"]["value"].as_str().map(String::from),
        None => (!is_dynamic(piece)).then(|| plain(piece).replace("${", "\\${")),
    });
    Some(json!({key::CALL: "formatString", "args": {"value": written.collect::<Option<String>>()?}}))
}

/// A Text, or null for an absent value. Stacks leave nulls out.
pub(super) fn text(value: &Value) -> Value {
    if value.is_null() { Value::Null } else { json!({"component": "Text", "text": string(value)}) }
}

pub(super) fn caption(value: &Value) -> Value {
    with(text(value), "variant", "caption")
}

/// A Text inside Markdown marks, where it can be.
pub(super) fn marked(before: &str, value: &Value, after: &str) -> Value {
    let joined = join(&[&before.into(), value, &after.into()]).filter(|_| !value.is_null());
    text(joined.as_ref().unwrap_or(value))
}

pub(super) fn title(value: &Value) -> Value {
    marked("#### ", value, "")
}

/// The pieces on one line.
pub(super) fn line(pieces: &[&Value]) -> Value {
    join(pieces).map_or_else(|| row(pieces.iter().map(|piece| text(piece))), |joined| text(&joined))
}

pub(super) fn with(mut part: Value, name: &str, value: impl Into<Value>) -> Value {
    if let Value::Object(properties) = &mut part {
        properties.insert(name.into(), value.into());
    }
    part
}

pub(super) fn stack(kind: &str, children: impl Into<Value>) -> Value {
    json!({"component": kind, "children": children.into()})
}

pub(super) fn row(children: impl IntoIterator<Item = Value>) -> Value {
    stack("Row", Value::from_iter(children))
}

pub(super) fn spread(children: impl IntoIterator<Item = Value>) -> Value {
    with(row(children), "justify", "spaceBetween")
}

pub(super) fn column(children: impl IntoIterator<Item = Value>) -> Value {
    stack("Column", Value::from_iter(children))
}

/// The components of `tree`. Its top takes the id, weight and accessibility of `source`.
pub(super) fn flatten(source: &Component, mut tree: Value) -> Vec<Component> {
    for name in ["weight", key::ACCESSIBILITY, key::METADATA] {
        if let Some(value) = source.get(name) {
            tree[name] = value.clone();
        }
    }
    let mut components = Vec::new();
    lift(source, &mut tree, &mut components);
    components
}

/// Moves each component in `value` to `components`, parents first, and leaves its id.
fn lift(source: &Component, value: &mut Value, components: &mut Vec<Component>) {
    let Some(kind) = value["component"].as_str().map(Name::from) else { return };
    let at = components.len();
    let id = if at == 0 { source.id.clone() } else { format!("{}__part_{at}", source.id).into() };
    components.push(Component { id: id.clone(), kind, properties: Vec::new() });
    let Value::Object(fields) = std::mem::replace(value, id.as_str().into()) else { return };
    for (name, mut field) in
        fields.into_iter().filter(|(name, field)| name != "component" && !field.is_null())
    {
        match (name.as_str(), &mut field) {
            ("child", child) => lift(source, child, components),
            ("children", Value::Array(children)) => {
                children.retain(|child| !child.is_null());
                children.iter_mut().for_each(|child| lift(source, child, components));
            }
            ("children", Value::Object(template)) => {
                template.values_mut().for_each(|child| lift(source, child, components));
            }
            _ => {}
        }
        components[at].properties.push((name.into(), field));
    }
    if let Some(catalog_id) = source.get(key::CATALOG_ID) {
        components[at].set(key::CATALOG_ID, catalog_id.clone());
    }
}
