use serde_json::{Value, json};
use weft_ui::catalog::BASIC_ID;
use weft_ui::diagnostic::Code;
use weft_ui::dialect::{COPILOTKIT_BASIC_ID, Reader, Wire, negotiate};
use weft_ui::{Catalog, Catalogs};

fn paths_of_faults(catalogs: &Catalogs, message: Value) -> Vec<String> {
    let reading = Reader::default().read(message);
    let default = catalogs.iter().next().map(Catalog::id);
    let components = reading.messages.iter().flat_map(|message| message.components());
    components
        .flat_map(|component| catalogs.check_component(default, component))
        .map(|fault| fault.path)
        .collect()
}

#[test]
fn the_newest_dialect_with_a_shared_catalog_wins() {
    let ids = |id: &str| json!({"supportedCatalogIds": [id]});
    for (capabilities, wire, basic_id) in [
        (Value::Null, Wire::V1_0, BASIC_ID),
        (json!({"v0.9": ids(COPILOTKIT_BASIC_ID), "1.0": ids(BASIC_ID)}), Wire::V1_0, BASIC_ID),
        (json!({"v0.9": ids(COPILOTKIT_BASIC_ID), "1.0": ids("other")}), Wire::V0_9, COPILOTKIT_BASIC_ID),
        (json!({"v1.0": ids(BASIC_ID)}), Wire::Draft, BASIC_ID),
        (ids(Wire::V0_8.basic_id()), Wire::V0_8, Wire::V0_8.basic_id()),
    ] {
        let agreement = negotiate(&capabilities, &Catalogs::default(), false).unwrap();
        assert_eq!((agreement.wire, agreement.basic_id.as_str()), (wire, basic_id), "{capabilities}");
    }
    let refused = |capabilities| negotiate(&capabilities, &Catalogs::default(), true).unwrap_err().code;
    assert_eq!(refused(json!({"1.0": ids("other")})), Code::UnknownCatalog);
    assert_eq!(refused(json!({"2.0": ids(BASIC_ID)})), Code::InvalidMessage);
}

#[test]
fn an_inline_catalog_of_0_9_is_used_only_when_accepted() {
    let object = |properties| json!({"type": "object", "properties": properties});
    let text = json!({"anyOf": [{"type": "string"}, object(json!({"path": {}})), object(json!({"call": {}, "args": {}}))]});
    let capabilities = json!({"v0.9": {"supportedCatalogIds": ["boats"], "inlineCatalogs": [{
        "catalogId": "boats",
        "components": {"Berth": {"allOf": [
            {"$ref": "common_types.json#/$defs/ComponentCommon"},
            {"properties": {"component": {"const": "Berth"}, "name": text, "owner": text}, "required": ["name"]},
        ]}},
        "functions": [{"name": "shout", "returnType": "string", "parameters": object(json!({"path": {"type": "string"}}))}],
        "theme": {"primaryColor": {"type": "string"}},
    }]}});
    let refusal = negotiate(&capabilities, &Catalogs::default(), false).unwrap_err();
    assert!(refusal.message.contains("does not accept inline catalogs"), "{refusal}");

    let catalogs = negotiate(&capabilities, &Catalogs::default(), true).unwrap().catalogs;
    let berth = |argument: Value| {
        json!({"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [
            {"id": "root", "component": "Berth", "name": {"path": "/a"}, "owner": {"call": "shout", "args": {"path": argument}}},
        ]}})
    };
    assert_eq!(paths_of_faults(&catalogs, berth("x".into())), [""; 0]);
    assert_eq!(paths_of_faults(&catalogs, berth(1.into())), ["/owner/args/path"]);
}

#[test]
fn a_pruned_catalog_refuses_what_it_left_out_and_no_renderer_restores_it() {
    let offered = Catalogs::default().pruned(Some(&["Text", "Column"]), Some(&[])).unwrap();
    let pruned = offered.get(BASIC_ID).unwrap();
    assert_eq!(pruned.components().map(|kind| kind.name.as_str()).collect::<Vec<_>>(), ["Text", "Column"]);
    assert_eq!(pruned.document()["$defs"].get("Moment"), None);

    let capabilities =
        json!({"1.0": {"supportedCatalogIds": [], "inlineCatalogs": [Catalog::basic().document()]}});
    let catalogs = negotiate(&capabilities, &offered, true).unwrap().catalogs;
    let message = json!({"version": "1.0", "updateComponents": {"surfaceId": "s", "components": [
        {"id": "a", "component": "Divider"},
        {"id": "b", "component": "Text", "text": {"@call": "formatString", "args": {"value": ""}}},
    ]}});
    assert_eq!(paths_of_faults(&catalogs, message), ["/component", "/text/@call"]);

    let error = Catalogs::default().pruned(Some(&["Colunm"]), None).unwrap_err().to_string();
    assert!(error.contains("Write `Column`."), "{error}");
}
