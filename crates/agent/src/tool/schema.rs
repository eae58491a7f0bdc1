//! A tool's parameters in a form that every provider accepts, and the arguments that plainly do not fit them.

use serde_json::{Value, json};

use crate::ToolSpec;

/// OpenAI and Anthropic refuse the whole request when one schema has these at its top, or has no `properties`.
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// Moves the properties of the top's branches up. Which of them go together is left to the tool.
pub(super) fn flatten(mut schema: Value) -> Value {
    let whole = schema.clone();
    let Some(top) = schema.as_object_mut() else { return schema };
    let mut properties = whole["properties"].as_object().cloned().unwrap_or_default();
    let mut required = whole["required"].as_array().cloned().unwrap_or_default();
    for combinator in COMBINATORS {
        let Some(Value::Array(branches)) = top.shift_remove(combinator) else { continue };
        top.entry("type").or_insert("object".into());
        for branch in &branches {
            let target = branch["$ref"].as_str().and_then(|path| whole.pointer(path.strip_prefix('#')?));
            let branch = target.unwrap_or(branch);
            for (name, property) in branch["properties"].as_object().into_iter().flatten() {
                match properties.entry(name).or_insert_with(|| property.clone()) {
                    known if known == property || whole["properties"].get(name).is_some() => {}
                    known => *known = json!({"anyOf": [known.take(), property]}),
                }
            }
            for name in branch["required"].as_array().filter(|_| combinator == "allOf").into_iter().flatten()
            {
                if !required.contains(name) {
                    required.push(name.clone());
                }
            }
        }
    }
    top.shift_remove("not");
    top.insert("properties".into(), properties.into());
    if !required.is_empty() {
        top.insert("required".into(), required.into());
    }
    // An object that lists no properties takes any.
    if whole.get("properties").is_none() && top["properties"] == json!({}) {
        top.entry("additionalProperties").or_insert(true.into());
    }
    schema
}

impl ToolSpec {
    /// Why `arguments` are not worth running or showing the user, if they plainly are not.
    pub(crate) fn refuse(&self, arguments: &Value) -> Option<String> {
        let Some(fields) = arguments.as_object() else {
            return Some("the arguments are not a JSON object".into());
        };
        let schema = &self.parameters;
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if let Some(missing) = required.find(|name| !fields.contains_key(*name)) {
            return Some(format!("the argument `{missing}` is required"));
        }
        // An argument that a confirmation card does not know of would run unseen.
        let open = schema.get("additionalProperties").is_some_and(|allowed| *allowed != false)
            || schema.get("patternProperties").is_some();
        let declared = schema["properties"].as_object().filter(|_| !open)?;
        fields
            .keys()
            .find(|name| !declared.contains_key(*name))
            .map(|name| format!("there is no argument `{name}`"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_become_properties() {
        let (circle, square) = (json!({"const": "circle"}), json!({"const": "square"}));
        let union = json!({
            "oneOf": [{"properties": {"kind": circle, "radius": {}}, "required": ["radius"]}, {"$ref": "#/$defs/square"}],
            "allOf": [{"properties": {"name": {}}, "required": ["name"]}],
            "$defs": {"square": {"properties": {"kind": square, "side": {}}}},
        });
        let properties = json!({"name": {}, "kind": {"anyOf": [circle, square]}, "radius": {}, "side": {}});
        let flat = json!({"type": "object", "$defs": union["$defs"], "properties": properties, "required": ["name"]});
        assert_eq!(flatten(union), flat);
        assert_eq!(flatten(flat.clone()), flat);
        let open = json!({"type": "object", "properties": {}, "additionalProperties": true});
        assert_eq!(flatten(json!({"type": "object"})), open);
    }
}
