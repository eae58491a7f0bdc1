//! Elemental, as a model is told of it and as it is told from prose.

use super::names::{PREFIX, attribute, kebab};
use crate::format::express::{self, parameter};
use crate::format::prose::Line;
use crate::format::{Signature, Sniff};

pub(in crate::format) const SYNTAX: &str = r#"To show an interface, write Elemental markup between <a2ui> and </a2ui>. Text outside the tags is shown as prose.
- <body id="name"> is the screen. It holds one tree of ui- elements, whose outermost has id="root". Write children inside their parent. If the parent has several places for them, say which with slot="property".
- Text goes in attributes, with &quot; &lt; &amp; for those characters. Any other value goes in braces: "{4}", "{true}", "{['a', 'b']}", "{{key: 'value'}}", "{function(key: value)}". There are no operators.
- A component inside such a value is the id of an element that you write in the body, after the tree.
- "{$/path}" binds to data, and <script type="application/json">{…}</script> in the body sets it. Inputs write to the path that they are bound to.
- <template path="{$/list}"> in place of children repeats the element in it for each item. In it, $field reads the item, and @index(offset: 1) is its number.
- An action is "{Event('name', {key: $/path})}" or a function call. Send in its context the inputs that you need.
- Checks test the component's own value: checks="{[required(), length(min: 2, message: '…')]}". On a button, give the value.
- Give an icon-only button accessibility="{{label: '…'}}".
- Give an element an id if you may change it later. To change it, write <body id="name" update> with only the elements that change, and <script type="application/json" path="/path">value</script> for data. <ui-delete-surface surface-id="name" /> removes a screen.
- In the signatures, ? marks an optional attribute and ~ one that may be a $path or a function call.
"#;

pub(in crate::format) fn signature(signature: &Signature) -> String {
    if !signature.is_component {
        return express::signature(signature);
    }
    let written = |property| attribute_of(signature, property);
    let checks = signature.checkable.then(|| "checks?".to_owned());
    let attributes: Vec<_> = signature.properties().map(written).chain(checks).collect();
    format!("<{PREFIX}{}> {}", kebab(signature.name), attributes.join(", "))
}

fn attribute_of(signature: &Signature, property: &crate::catalog::Property) -> String {
    attribute(&property.name, signature.all) + &parameter(property)[property.name.len()..]
}

pub(in crate::format) fn starts_block(line: &Line) -> Sniff {
    let starts = ["<body", "<ui-"];
    let found = !line.in_code && starts.iter().any(|start| line.text.starts_with(start));
    (found || line.complete || starts.iter().all(|start| !start.starts_with(line.text))).then_some(found)
}
