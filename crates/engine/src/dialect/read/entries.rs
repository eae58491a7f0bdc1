//! The data of 0.8: lists of typed entries. It has no arrays, so its templates repeat over maps.

use serde_json::Value;

use super::nested::pointer;
use crate::diagnostic::Diagnostic;
use crate::dialect::fields::invalid;
use crate::protocol::{Object, data};

/// The value that `contents` describes.
pub(super) fn value(contents: Vec<Value>, diagnostics: &mut Vec<Diagnostic>) -> Value {
    let mut whole = Value::Object(Object::new());
    for mut entry in contents {
        let typed = entry.as_object_mut().into_iter().flatten().find(|(name, _)| name.starts_with("value"));
        let typed = typed.map(|(name, value)| (name == "valueMap", value.take()));
        let (Some((is_map, inner)), Some(key)) = (typed, entry["key"].as_str()) else {
            let hint = "Write {\"key\": \"a\", \"valueString\": \"b\"}.";
            diagnostics.push(invalid("a data entry needs a `key` and a value", hint));
            continue;
        };
        let inner = match inner {
            Value::Array(entries) if is_map => value(entries, diagnostics),
            // The renderers of 0.8 parse such strings, and agents rely on that to send arrays.
            Value::String(text) if text.trim_start().starts_with(['[', '{']) => {
                serde_json::from_str(&text).unwrap_or(Value::String(text))
            }
            other => other,
        };
        match pointer(key) {
            path if data::segments(&path).next().is_none() => whole = inner,
            path => diagnostics.extend(data::set(&mut whole, &path, inner).err()),
        }
    }
    whole
}

/// The paths over which templates repeat. A map at one of them is a list in 1.0.
#[derive(Debug, Clone, Default)]
pub(super) struct Lists(Vec<String>);

impl Lists {
    /// Says whether `path` is new.
    pub fn add(&mut self, path: &str) -> bool {
        let path = path.trim_end_matches('/');
        let new = !path.is_empty() && self.0.iter().all(|known| known != path);
        self.0.extend(new.then(|| path.to_owned()));
        new
    }

    fn is_list(&self, path: &str, map: &Object) -> bool {
        let counted = !map.is_empty() && map.keys().enumerate().all(|(at, key)| data::index(key) == Some(at));
        !path.is_empty() && counted || self.is_repeated(path)
    }

    fn is_repeated(&self, path: &str) -> bool {
        // A relative path is inside some item, wherever that is.
        let names = |list: &String| {
            let above = path.strip_suffix(list.as_str());
            above.is_some_and(
                |above| if list.starts_with('/') { above.is_empty() } else { above.ends_with('/') },
            )
        };
        self.0.iter().any(names)
    }

    /// `value`, which stands at `path`, with its lists as arrays.
    pub fn value(&self, path: &str, value: &Value) -> Value {
        let inner = |key: &str, item| self.value(&format!("{path}/{}", data::escape(key)), item);
        match value {
            Value::Object(map) if self.is_list(path, map) => {
                map.iter().map(|(key, item)| inner(key, item)).collect()
            }
            Value::Object(map) => map.iter().map(|(key, item)| (key, inner(key, item))).collect(),
            Value::Array(items) => items.iter().map(|item| inner("0", item)).collect(),
            other => other.clone(),
        }
    }

    /// `path` into `model` as written, and with each key into a list replaced by its index.
    pub fn paths(&self, model: &Value, path: &str) -> (String, String) {
        let (mut written, mut indexed, mut at) = (String::new(), String::new(), model);
        for key in data::segments(path) {
            let list = at.as_object().filter(|_| self.is_repeated(&written));
            let index = list.and_then(|map| map.keys().rposition(|known| *known == key));
            let escaped = data::escape(&key);
            written = format!("{written}/{escaped}");
            indexed = index.map_or(format!("{indexed}/{escaped}"), |index| format!("{indexed}/{index}"));
            at = data::get(at, &escaped).unwrap_or(&Value::Null);
        }
        (written, indexed)
    }
}
