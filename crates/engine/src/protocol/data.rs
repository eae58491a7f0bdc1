//! Reading and writing a surface's data model by path, as `updateDataModel` does.

use std::borrow::Cow;

use serde_json::Value;

use super::Object;
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::limits;

type Keys<'a> = smallvec::SmallVec<[Cow<'a, str>; 4]>;

/// Whether a key would reach a prototype in a JavaScript renderer, which therefore refuses it.
pub fn is_reserved(key: &str) -> bool {
    matches!(key, "__proto__" | "constructor" | "prototype")
}

/// The keys of a JSON Pointer, unescaped. As in the official renderer, empty ones are skipped.
pub fn segments(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    path.split('/').filter(|segment| !segment.is_empty()).map(|segment| match segment.contains('~') {
        true => segment.replace("~1", "/").replace("~0", "~").into(),
        false => segment.into(),
    })
}

/// `key` as one segment of a JSON Pointer.
pub fn escape(key: &str) -> Cow<'_, str> {
    match key.contains(['~', '/']) {
        true => key.replace('~', "~0").replace('/', "~1").into(),
        false => key.into(),
    }
}

/// The list index that a segment spells, if it spells one.
pub fn index(segment: &str) -> Option<usize> {
    let digits = !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit());
    (digits && (segment == "0" || !segment.starts_with('0'))).then(|| segment.parse().unwrap_or(usize::MAX))
}

/// The value at `path`.
pub fn get<'a>(model: &'a Value, path: &str) -> Option<&'a Value> {
    segments(path).try_fold(model, |value, segment| match value {
        Value::Object(fields) => fields.get(segment.as_ref()),
        Value::Array(items) => items.get(index(&segment)?),
        _ => None,
    })
}

/// Writes `value` at `path`, making the objects and lists on the way. `null` deletes.
///
/// # Errors
/// When the path cannot be written, in which case `model` is unchanged.
pub fn set(model: &mut Value, path: &str, value: Value) -> Result<(), Diagnostic> {
    check(model, path, &value)?;
    let keys: Keys = segments(path).collect();
    match value {
        Value::Null if keys.is_empty() => *model = Object::new().into(),
        Value::Null if get(model, path).is_none() => {}
        value => write(model, &keys, value),
    }
    Ok(())
}

/// Whether [`set`] would succeed.
///
/// # Errors
/// When the path cannot be written.
pub fn check(model: &Value, path: &str, value: &Value) -> Result<(), Diagnostic> {
    let keys: Keys = segments(path).take(limits::DEPTH + 1).collect();
    let refuse = |code, reason: String, hint: &str| {
        Err(Diagnostic::fault(code, format!("cannot set `{}`: {reason}", excerpt(path)), hint))
    };
    if keys.len() > limits::DEPTH {
        return refuse(Code::Limit, format!("it has over {} levels", limits::DEPTH), "Flatten the data.");
    }
    if keys.is_empty() && !(value.is_object() || value.is_null()) {
        return refuse(
            Code::DataPath,
            "the whole data model is an object".into(),
            "Name a key, as in /items.",
        );
    }
    if value.is_null() && get(model, path).is_none() {
        return Ok(());
    }
    let mut found = Some(model);
    for key in &keys {
        if is_reserved(key) {
            return refuse(Code::DataPath, format!("`{key}` is a reserved key"), "Use another key.");
        }
        let length = found.and_then(Value::as_array).map_or(0, Vec::len);
        found = match (found, index(key)) {
            (Some(Value::Object(fields)), _) => fields.get(key.as_ref()),
            (None | Some(Value::Null | Value::Array(_)), Some(at)) if at > length + limits::INDEX_GAP => {
                let reason = format!("index {key} is far past the end of a list of {length}");
                return refuse(Code::Limit, reason, "Count items from 0, and keep ids inside the items.");
            }
            (Some(Value::Array(items)), Some(at)) => items.get(at),
            (Some(Value::Array(_)), None) => {
                return refuse(Code::DataPath, format!("a list has no key `{key}`"), "Use an index, from 0.");
            }
            (None | Some(Value::Null), _) => None,
            (Some(_), _) => {
                let reason = format!("the value above `{key}` is not an object or a list");
                return refuse(Code::DataPath, reason, "Set the parent to an object first.");
            }
        };
    }
    let skipped = skipped(model, path);
    if skipped > SMALL_GAP && !has_room_for(skipped, model) {
        let reason = format!("lists would have over {} items skipped", 2 * limits::INDEX_GAP);
        return refuse(Code::Limit, reason, "Count items from 0, and keep ids inside the items.");
    }
    Ok(())
}

/// A write may always skip this many items.
const SMALL_GAP: usize = 8;

/// How many list items a write to `path` would skip, each of which is filled with `null`.
pub fn skipped(model: &Value, path: &str) -> usize {
    let (mut found, mut skipped) = (model, 0);
    for segment in segments(path).take(limits::DEPTH) {
        found = match index(&segment).filter(|_| !found.is_object()) {
            Some(at) => {
                skipped += at.saturating_sub(found.as_array().map_or(0, Vec::len)).min(limits::INDEX_GAP);
                &found[at]
            }
            None => &found[segment.as_ref()],
        };
    }
    skipped
}

/// A few bytes of path can ask for a long list of `null`, so a model may hold only so many of those.
/// The latest entries are looked at, up to a number of steps; a model too large for that has no room.
fn has_room_for(skipped: usize, model: &Value) -> bool {
    let (mut holes, mut pending, mut steps) = (skipped, vec![model], 0);
    while let Some(value) = pending.pop() {
        let before = pending.len();
        match value {
            Value::Object(fields) => pending.extend(fields.values().take(limits::INDEX_GAP)),
            Value::Array(items) if items.iter().rev().nth(1).is_some_and(Value::is_null) => {
                holes += items.len();
                pending.extend(items.last());
            }
            Value::Array(items) => pending.extend(items.iter().rev().take(SMALL_GAP)),
            _ => {}
        }
        steps += pending.len() - before;
        if holes > 2 * limits::INDEX_GAP || steps >= limits::INDEX_GAP {
            return false;
        }
    }
    true
}

fn write(target: &mut Value, keys: &[Cow<str>], value: Value) {
    let Some((key, rest)) = keys.split_first() else {
        *target = value;
        return;
    };
    match (&mut *target, index(key)) {
        (Value::Object(fields), _) if rest.is_empty() && value.is_null() => {
            // Keeping the order costs the object's size, and no one reads a very large one in order.
            match fields.len() > 1_000 {
                true => fields.swap_remove(key.as_ref()),
                false => fields.shift_remove(key.as_ref()),
            };
        }
        (Value::Object(fields), _) => write(fields.entry(key.as_ref()).or_insert(Value::Null), rest, value),
        (Value::Array(items), Some(at)) => {
            if at >= items.len() {
                items.resize(at + 1, Value::Null);
            }
            write(&mut items[at], rest, value);
        }
        (_, at) => {
            *target = if at.is_some() { Value::Array(Vec::new()) } else { Object::new().into() };
            write(target, keys, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_write_touches_only_its_path() {
        let mut model = json!({"keep": 1, "items": ["a", "b"]});
        set(&mut model, "/items/0", json!("z")).unwrap();
        set(&mut model, "/new/0/a~1b", json!(2)).unwrap();
        set(&mut model, "/keep", Value::Null).unwrap();
        assert_eq!(model, json!({"items": ["z", "b"], "new": [{"a/b": 2}]}));
    }

    #[test]
    fn skipped_items_are_bounded_over_all_writes() {
        let mut model = json!({});
        let written = (0..100).filter(|n| set(&mut model, &format!("/list{n}/9000"), json!(1)).is_ok());
        assert_eq!(written.count(), 2);
        assert!(set(&mut json!({}), "/a/9000/9000/9000", json!(1)).is_err());
    }

    #[test]
    fn a_refused_write_changes_nothing() {
        let before = json!({"items": [1], "n": 5});
        for path in ["/items/99999999", "/new/99999999", "/items/x", "/n/x", "/a/__proto__/b", "/"] {
            let mut model = before.clone();
            assert!(set(&mut model, path, json!(1)).is_err(), "{path}");
            assert_eq!(model, before);
        }
    }
}
