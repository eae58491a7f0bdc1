//! Direct JSON, as a model is told of it and as it is told from prose.

use crate::format::express::parameter;
use crate::format::prose::Line;
use crate::format::{Signature, Sniff};

pub(in crate::format) const SYNTAX: &str = r#"To show an interface, write a JSON list of A2UI messages between <a2ui-json> and </a2ui-json>. Text outside the tags is shown as prose.
- A screen is {"version":"1.0","createSurface":{"surfaceId":"id","components":[…],"dataModel":{…}}}, with the keys in this order.
- Components are a flat list of {"id":"name","component":"Type", …properties}. A child is an id. The outermost component has the id "root"; write it first, and each parent before its children.
- {"@path":"/path"} binds to data. Inputs write to the path that they are bound to. {"@call":"name","args":{…}} calls a function.
- {"componentId":"id","path":"/list"} in place of a list of children repeats that child for each item. In it, {"@path":"field"} reads the item, and {"@call":"@index","args":{"offset":1}} is its number.
- An action is {"event":{"name":"name","context":{"key":{"@path":"/path"}}}} or {"functionCall":{"@call":…}}. Send in its context the inputs that you need.
- "@checks" is a list of {"condition":{"@call":"required","args":{"value":{"@path":"/path"}}},"message":"…"}.
- Give an icon-only button "@accessibility":{"label":"…"}.
- To change a screen later, send only what changes: "updateComponents":{"surfaceId","components"} or "updateDataModel":{"surfaceId","path","value"}. "deleteSurface":{"surfaceId"} removes it.
- In the signatures, ? marks an optional property and ~ one that may be a binding or a function call.
"#;

pub(in crate::format) fn signature(signature: &Signature) -> String {
    let checks = (signature.checkable && signature.is_component).then(|| "@checks?".to_owned());
    let properties: Vec<_> = signature.properties().map(parameter).chain(checks).collect();
    format!("{} {{{}}}", signature.name, properties.join(", "))
}

/// After prose, only a message's own first key tells it from a sample of some other JSON.
pub(in crate::format) fn starts_block(line: &Line) -> Sniff {
    if line.in_code || !line.text.starts_with(['[', '{']) {
        return Some(false);
    }
    let start = if line.first { "\"" } else { "\"version\"" };
    match line.text.trim_start_matches(['[', '{', ' ', '\t']) {
        rest if rest.starts_with(start) => Some(true),
        rest if !line.complete && start.starts_with(rest) => None,
        rest => Some(line.first && rest.is_empty()),
    }
}
