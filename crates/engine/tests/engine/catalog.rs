use serde_json::{Value, json};
use weft_ui::catalog::{BASIC_ID, Property, Shape};
use weft_ui::{Catalog, Catalogs, Component, Format};

use crate::screen::compile_as;
use crate::shared;

fn component(value: Value) -> Component {
    serde_json::from_value(value).unwrap()
}

fn without_wording(properties: &[Property]) -> Vec<Property> {
    fn shape(original: &Shape) -> Shape {
        match original {
            Shape::Record(fields) => Shape::Record(without_wording(fields)),
            Shape::List(item) => Shape::List(Box::new(shape(item))),
            Shape::Dynamic(inner) => Shape::Dynamic(Box::new(shape(inner))),
            Shape::Union(members) => Shape::Union(members.iter().map(shape).collect()),
            other => other.clone(),
        }
    }
    properties
        .iter()
        .map(|p| Property { description: String::new(), shape: shape(&p.shape), ..p.clone() })
        .collect()
}

#[test]
fn the_built_in_catalog_has_the_official_components_and_functions() {
    let Some(text) = shared::text("a2ui/schemas/v1_0/catalogs/basic/catalog.json") else { return };
    let outline = |catalog: &Catalog| {
        let components =
            catalog.components().map(|c| (c.name.clone(), c.checkable, without_wording(&c.properties)));
        let functions = (catalog.functions()).map(|f| {
            (f.name.clone(), f.returns.clone(), f.callers, f.needs_activation, without_wording(&f.parameters))
        });
        (catalog.id().to_owned(), components.collect::<Vec<_>>(), functions.collect::<Vec<_>>())
    };
    assert_eq!(outline(&Catalog::basic()), outline(&Catalog::from_json(&text).unwrap()));
}

#[test]
fn every_fault_is_listed_with_its_path() {
    let picker = component(json!({
        "id": "a", "component": "ChoicePicker", "displayStyle": "chip", "colour": "red",
        "options": [{"label": {"@call": "formatDate", "args": {"value": 1}}, "value": 2}],
    }));
    let faults = Catalogs::default().check_component(Some(BASIC_ID), &picker);
    let paths: Vec<_> = faults.iter().map(|fault| fault.path.as_str()).collect();
    assert_eq!(paths, ["/displayStyle", "/colour", "/options/0/label/args", "/options/0/value", ""]);
    assert_eq!(faults[0].hint, "Write `chips`.");
}

#[test]
fn mending_keeps_what_can_stand_but_no_unguarded_action() {
    let catalogs = Catalogs::default();
    let mut text = component(json!({"id": "a", "component": "Text", "text": "Hi", "color": "green"}));
    assert!(catalogs.mend_component(Some(BASIC_ID), &mut text).0);
    assert_eq!(text, component(json!({"id": "a", "component": "Text", "text": "Hi"})));

    let mut button = component(json!({
        "id": "b", "component": "Button", "child": "a", "action": {"event": {"name": "pay"}}, "@checks": [{}],
    }));
    assert!(!catalogs.mend_component(Some(BASIC_ID), &mut button).0);
}

#[test]
fn roles_are_found_by_shape() {
    let catalogs = Catalogs::default();
    let roles = catalogs.roles();
    assert_eq!(roles.text.unwrap().component.name, "Text");
    assert_eq!(roles.stack.unwrap().component.name, "Column");
}

#[test]
fn the_compiler_enforces_what_only_the_schema_says() {
    let (text, name) = (json!({"type": "string"}), json!({"const": "Tag"}));
    let tag = |label: Value, more: Value| {
        let mut schema =
            json!({"properties": {"component": name, "label": label, "note": text}, "required": ["label"]});
        schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let document = json!({"catalogId": "tags", "components": {"Tag": schema}});
        let catalogs = Catalogs::new([Catalog::from_value(document).unwrap()]);
        compile_as(Format::Express, &catalogs, "root = Tag(\"Autumn\")").diagnostics.is_empty()
    };
    assert!(tag(text.clone(), json!({})));
    assert!(!tag(json!({"type": "string", "maxLength": 3}), json!({})));
    assert!(!tag(text.clone(), json!({"dependentRequired": {"label": ["note"]}})));
    assert!(!tag(text.clone(), json!({"allOf": [{"properties": {"label": {"pattern": "^S"}}}]})));
    assert!(!tag(text.clone(), json!({"required": ["label", "undeclared"]})));
}
