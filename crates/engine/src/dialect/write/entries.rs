//! Data for 0.8: typed entries, two levels a message, with no arrays and no way to delete.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::dialect::{Wire, lost};
use crate::protocol::data;

/// The `path` and `contents` of the messages that set `value` at `path`, and what they cannot say.
pub(super) fn updates(path: &str, value: &Value) -> (Vec<(String, Vec<Value>)>, Vec<Diagnostic>) {
    let mut entries =
        Entries { deeper: VecDeque::from([(path.trim_end_matches('/').into(), value)]), losses: Vec::new() };
    let mut updates = Vec::new();
    while let Some((path, value)) = entries.deeper.pop_front() {
        let contents = match value {
            Value::Null => {
                entries.lose("way to delete data", "The value becomes empty text.");
                vec![json!({"key": ".", "valueString": ""})]
            }
            _ if is_map(value) => entries.members(&path, value),
            _ => vec![entries.scalar(".", value)],
        };
        updates.push((if path.is_empty() { "/".into() } else { path }, contents));
    }
    (updates, entries.losses)
}

/// A list is a map keyed by index, except one of strings: a selection must be a real array, and the
/// renderers of 0.8 make one from JSON text.
fn is_map(value: &Value) -> bool {
    value.is_object() || value.as_array().is_some_and(|items| !items.iter().all(Value::is_string))
}

fn children(map: &Value) -> impl Iterator<Item = (String, &Value)> {
    let keyed = map.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    keyed.chain(map.as_array().into_iter().flatten().enumerate().map(|(at, value)| (at.to_string(), value)))
}

struct Entries<'a> {
    /// Maps that are too deep for the message at hand, and follow in their own.
    deeper: VecDeque<(String, &'a Value)>,
    losses: Vec<Diagnostic>,
}

impl<'a> Entries<'a> {
    fn lose(&mut self, what: &str, instead: &str) {
        let loss = lost(Wire::V0_8, what, instead);
        if !self.losses.contains(&loss) {
            self.losses.push(loss);
        }
    }

    fn members(&mut self, path: &str, map: &'a Value) -> Vec<Value> {
        let mut entries = Vec::new();
        for (key, value) in children(map).filter(|(_, value)| !value.is_null()) {
            if key.contains(['.', '/', '[']) {
                self.lose("keys with `.`, `/` or `[` in them", "The renderer reads such a key as a path.");
            }
            if !is_map(value) {
                entries.push(self.scalar(&key, value));
                continue;
            }
            let inner = format!("{path}/{}", data::escape(&key));
            if children(value).any(|(_, value)| is_map(value)) {
                // Holding its place keeps the order of a list's items.
                entries.push(json!({"key": key, "valueMap": []}));
                self.deeper.push_back((inner, value));
            } else {
                entries.push(json!({"key": key, "valueMap": self.members(&inner, value)}));
            }
        }
        entries
    }

    fn scalar(&mut self, key: &str, value: &Value) -> Value {
        match value {
            Value::Number(_) => json!({"key": key, "valueNumber": value}),
            Value::Bool(_) => json!({"key": key, "valueBoolean": value}),
            Value::String(text) => {
                if text.trim_start().starts_with(['[', '{']) && serde_json::from_str::<Value>(text).is_ok() {
                    self.lose("text that looks like JSON", "The renderer parses it.");
                }
                json!({"key": key, "valueString": text})
            }
            list => json!({"key": key, "valueString": list.to_string()}),
        }
    }
}
