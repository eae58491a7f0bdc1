//! Before 1.0, a heading is a variant of `Text` rather than Markdown.

use serde_json::{Value, json};

use crate::Component;
use crate::protocol::key;

/// Makes a `Text` that is one Markdown heading into the variant `h1` to `h5`.
pub(super) fn to_variant(component: &mut Component) {
    let plain = component.get("variant").is_none_or(|variant| variant == "body");
    let Some(mut text) = component.get("text").filter(|_| plain && component.kind == "Text").cloned() else {
        return;
    };
    let computed = text[key::CALL] == "formatString";
    let Some(Value::String(source)) = text.pointer_mut(if computed { "/args/value" } else { "" }) else {
        return;
    };
    let level = source.bytes().take_while(|byte| *byte == b'#').count();
    if !(1..=5).contains(&level) || !source[level..].starts_with(' ') || source.contains('\n') {
        return;
    }
    source.drain(..=level);
    if let Some(path) = lone_path(source).filter(|_| computed) {
        text = json!({key::PATH: path});
    }
    component.set("text", text);
    component.set("variant", format!("h{level}").into());
}

/// The path of a `formatString` template that is one `${path}` and nothing else.
pub(super) fn lone_path(template: &str) -> Option<&str> {
    let path = template.strip_prefix("${")?.strip_suffix('}')?;
    let plain = path.chars().all(|c| c.is_alphanumeric() || "/_-.~".contains(c));
    let literal = matches!(path, "true" | "false" | "null") || path.parse::<f64>().is_ok();
    (plain && !literal).then_some(path)
}
