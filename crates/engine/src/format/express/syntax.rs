//! Express, as a model is told of it.

use crate::catalog::{Property, Shape};
use crate::format::Signature;

pub(in crate::format) const SYNTAX: &str = r#"To show an interface, write Express between <a2ui> and </a2ui>. Text outside the tags is shown as prose.
- surface("id") names the screen. Each statement is `name = Component(arguments)`. The outermost component is `root`; write it first. A child is a name or a component written in place.
- Arguments are positional. `_` skips one, and `key=value` names one.
- Values: "string", """several lines""", r"raw", numbers, true, false, [list], {key: value}. There are no operators.
- $/path binds to data, and `$/path = value` sets it. Inputs write to the path that they are bound to.
- _template($/list, child) in place of a list of children repeats the child for each item. In it, $field reads the item, $ is the item, and @index(1) is its number.
- An action is Event("name", {key: $/path}) or a function call. Send in its context the inputs that you need.
- Checks follow a component's arguments and test its own value: ?required, ?length(2, 20, "message"). On a button, name the value: ?required($/name, "message").
- Give an icon-only button accessibility={label: "…"}.
- To change a screen later, name the same surface and write only the statements that change. deleteSurface("id") removes it.
- In the signatures, ? marks an optional argument and ~ one that may be a $path or a function call.
"#;

pub(in crate::format) fn signature(signature: &Signature) -> String {
    let parameters: Vec<_> = signature.properties().map(parameter).collect();
    let checks = if signature.checkable && signature.is_component { ", ?checks" } else { "" };
    format!("{}({}{checks})", signature.name, parameters.join(", "))
}

pub(in crate::format) fn parameter(property: &Property) -> String {
    let optional = if property.required { "" } else { "?" };
    let dynamic = if matches!(property.shape, Shape::Dynamic(_)) { "~" } else { "" };
    let mut text = format!("{}{optional}{dynamic}", property.name);
    if *property.shape.literal() != Shape::Text {
        text += &format!(": {}", type_name(&property.shape));
    }
    if !property.description.is_empty() {
        text += &format!(" /* {} */", property.description);
    }
    text
}

fn type_name(shape: &Shape) -> String {
    match shape {
        Shape::Any => "any".into(),
        Shape::Text => "string".into(),
        Shape::Number => "number".into(),
        Shape::Integer => "integer".into(),
        Shape::Boolean => "boolean".into(),
        Shape::Options(options) => format!("\"{}\"", options.join("\"|\"")),
        Shape::Dynamic(inner) => type_name(inner),
        Shape::Child => "component".into(),
        Shape::Children => "[component]".into(),
        Shape::Action => "action".into(),
        Shape::List(item) => format!("[{}]", type_name(item)),
        Shape::Record(fields) => {
            format!("{{{}}}", fields.iter().map(parameter).collect::<Vec<_>>().join(", "))
        }
        Shape::Map(item) => format!("{{key: {}}}", type_name(item)),
        Shape::Union(members) if members.is_empty() => "$path".into(),
        Shape::Union(members) => members.iter().map(type_name).collect::<Vec<_>>().join("|"),
    }
}
