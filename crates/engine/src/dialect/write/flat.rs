//! Components for 0.9 and the draft.

use serde_json::{Value, json};

use super::{Lowering, heading};
use crate::Component;
use crate::dialect::{Wire, renamed};
use crate::protocol::{Object, key};

/// Properties that the basic catalog gained in 1.0.
const NEW_PROPERTIES: [(&str, &str); 3] =
    [("Video", "posterUrl"), ("TextField", "placeholder"), ("Slider", "steps")];

impl Lowering<'_> {
    pub(super) fn flat(&mut self, mut component: Component) -> Value {
        if self.wire < Wire::Draft {
            self.leave_out(&mut component, key::METADATA);
            if self.is_basic() {
                self.older_basic(&mut component);
            }
            for (name, value) in &mut component.properties {
                self.older_reserved(name, value);
                self.unmark(value);
            }
        }
        for marked in renamed::reserved_keys(self.wire) {
            if !renamed::rename(&mut component, marked, &marked[1..]) {
                self.leave_out(&mut component, marked);
            }
        }
        let head = [
            ("id".into(), component.id.as_str().into()),
            ("component".into(), component.kind.as_str().into()),
        ];
        let properties = component.properties.into_iter().map(|(name, value)| (name.into(), value));
        head.into_iter().chain(properties).collect::<Object>().into()
    }

    /// What 0.9 and 0.8 both lack of the basic catalog.
    pub(super) fn older_basic(&mut self, component: &mut Component) {
        heading::to_variant(component);
        for (kind, name) in NEW_PROPERTIES {
            if component.kind == kind {
                self.leave_out(component, name);
            }
        }
        if component.kind == "Icon" && component.get("name").is_some_and(|name| name["svgPath"].is_object()) {
            self.lose("computed `svgPath`", "The icon is empty.");
            component.set("name", json!({"svgPath": ""}));
        }
    }

    fn older_reserved(&mut self, name: &str, value: &mut Value) {
        match (name, value) {
            (key::CHECKS, Value::Array(checks)) => {
                for check in checks.iter_mut().filter_map(Value::as_object_mut) {
                    check.entry("message").or_insert("This value is not valid.".into());
                }
            }
            (key::ACCESSIBILITY, Value::Object(attributes)) => {
                for name in
                    ["live", "hidden"].into_iter().filter(|name| attributes.shift_remove(*name).is_some())
                {
                    self.lose(&format!("`{name}` among the accessibility attributes"), "It is left out.");
                }
            }
            _ => {}
        }
    }

    /// Takes the `@` off bindings and calls, and one off each literal key that has two.
    fn unmark(&mut self, value: &mut Value) {
        let fields = match value {
            Value::Array(items) => return items.iter_mut().for_each(|item| self.unmark(item)),
            Value::Object(fields) => fields,
            _ => return,
        };
        if let Some(name) = fields.get(key::CALL).and_then(Value::as_str).map(str::to_owned) {
            if name == "@index" {
                self.lose("`@index`", "It shows as empty.");
                // A binding to nothing fits wherever a call does.
                *value = json!({"path": "@index"});
                return;
            }
            self.older_call(&name, fields);
        } else if ["path", "call"].iter().any(|name| fields.get(*name).is_some_and(Value::is_string))
            && fields.keys().filter(|name| *name != "args").count() == 1
        {
            self.lose("literal object with the key `path` or `call`", "The renderer may evaluate it.");
        }
        if let Some(Value::Object(event)) = fields.get_mut("event")
            && event.shift_remove("userMessage").is_some()
        {
            self.lose("`userMessage` on an event", "It is left out.");
        }
        for (name, mut inner) in std::mem::take(fields) {
            match (name.as_str(), &mut inner) {
                ("args" | "context", Value::Object(named)) => {
                    named.values_mut().for_each(|value| self.unmark(value))
                }
                (_, inner) => self.unmark(inner),
            }
            fields.insert(name.strip_prefix('@').map(str::to_owned).unwrap_or(name), inner);
        }
    }

    fn older_call(&mut self, name: &str, call: &mut Object) {
        let own_catalog = self.catalog.map(|catalog| catalog.id());
        if call.shift_remove("catalogId").is_some_and(|id| id.as_str() != own_catalog) {
            self.lose(
                "second catalog on a surface",
                &format!("The renderer looks for {name} in the surface's own."),
            );
        }
        let argument = |name| call.get("args").map_or(&Value::Null, |arguments| &arguments[name]);
        if name == "formatString" && argument("value").as_str().is_some_and(|text| text.contains("@index(")) {
            self.lose("`@index`", "The renderer cannot fill in this text.");
        }
        if name == "openUrl" && self.is_basic() && argument("url").is_object() {
            self.lose("computed `url` in openUrl", "A strict renderer refuses the component.");
        }
        call.entry("args").or_insert(json!({}));
        if let Some(function) = self.catalog.and_then(|catalog| catalog.function(name)) {
            let returns = if function.is_condition() { "boolean" } else { &function.returns };
            call.insert("returnType".into(), returns.into());
        }
    }
}
