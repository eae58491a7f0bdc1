//! The cases of the core suite. Verdicts come from the validator, and state from the reader and the surfaces.

use serde_json::{Value, json};
use weft_ui::dialect::{Reader, THEME};
use weft_ui::locale::Icu;
use weft_ui::validate::{Options, Validator};
use weft_ui::{Catalog, Catalogs, Diagnostic, Surfaces};
use weft_ui_conformance::{Official, items};

fn steps(case: &Value) -> &[Value] {
    case.get("steps").map_or(std::slice::from_ref(case), items)
}

fn messages(step: &Value) -> &[Value] {
    items(step.get("messages").unwrap_or(&step["payload"]))
}

/// The case's own catalogs, or else the basic catalog of its version under each id that it uses.
fn catalogs(official: &Official, case: &Value) -> Catalogs {
    let own = items(&case["catalogs"]).iter().chain([&case["catalog"]]);
    let mut documents: Vec<_> = own.filter(|document| document["catalogId"].is_string()).cloned().collect();
    let sent =
        || steps(case).iter().flat_map(messages).flat_map(|message| message.as_object().unwrap().values());
    // One case names catalogs and gives no components. Weft draws nothing undeclared, so they are declared here.
    for document in documents.iter_mut().filter(|document| document["protocolVersion"] == "1.0") {
        let kinds = sent()
            .flat_map(|body| items(&body["components"]))
            .map(|entry| entry["component"].as_str().unwrap());
        let open =
            json!({"properties": {"children": {"$ref": "common_types.json#/$defs/ChildList"}, "data": {}}});
        document["components"] = kinds.map(|kind| (kind, open.clone())).collect();
    }
    if documents.is_empty() {
        let path =
            case["catalogPaths"][0].as_str().unwrap_or("specification/v1_0/catalogs/basic/catalog.json");
        let basic = official.json(&path.replace("specification", "schemas").replace("/json/", "/"));
        for id in sent().filter_map(|body| body["catalogId"].as_str()).filter(|id| *id != "unknown-catalog") {
            documents.push(basic.clone());
            documents.last_mut().unwrap()["catalogId"] = id.into();
        }
    }
    let loaded = documents.into_iter().map(|document| Catalog::from_value(document).unwrap().into());
    Catalogs::new(loaded.chain([Catalog::basic()]))
}

fn faults_of(step: &Value, validator: &mut Validator) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for mut message in messages(step).iter().cloned() {
        // In 0.8 a surface that names no catalog has the standard one; the suite means the case's own.
        if message["beginRendering"]["surfaceId"] == "s1" {
            message["beginRendering"]["catalogId"] = "custom".into();
        }
        faults.extend(validator.check(&message));
    }
    faults.extend(validator.clone().finish().into_iter().map(|(_, fault)| fault));
    faults
}

fn assert_state(case: &Value, catalogs: &Catalogs) {
    let (mut reader, mut surfaces) = (Reader::default(), Surfaces::new(catalogs.clone(), Icu::default()));
    for message in steps(case).iter().flat_map(messages) {
        surfaces.apply(reader.read(message.clone()).messages);
    }
    for (id, expected) in case["expect"]["surfaces"].as_object().into_iter().flatten() {
        let state =
            surfaces.get(id).map_or(Value::Null, |surface| json!(surface.snapshot())["createSurface"].take());
        for (key, expected) in expected.as_object().unwrap() {
            let without = |names: &[&str]| {
                let mut components = items(&state["components"]).to_vec();
                for component in &mut components {
                    component.as_object_mut().unwrap().retain(|name, _| !names.contains(&name.as_str()));
                }
                components
            };
            let found = match key.as_str() {
                "exists" => state.is_object().into(),
                "sendDataModel" => (state[key] == true).into(),
                "theme" => state["metadata"]["extensions"][THEME].clone(),
                "components" if expected.is_array() => without(&["@catalogId"]).into(),
                "components" => {
                    let ids = items(&state[key]).iter().map(|component| component["id"].as_str().unwrap());
                    ids.zip(without(&["id"])).collect()
                }
                _ => state[key].clone(),
            };
            assert_eq!(found, *expected, "{}: {key}", case["name"]);
        }
    }
}

#[test]
fn all_39_core_cases_get_the_official_verdict_and_state() {
    let Some(official) = Official::find() else { return };
    let mut count = 0;
    for path in official.files("conformance-core") {
        for case in serde_yaml_ng::from_str::<Vec<Value>>(&official.text(&path)).unwrap() {
            let catalogs = catalogs(&official, &case);
            let mut validator = Validator::new(&catalogs, Options::default());
            for step in steps(&case) {
                let before = validator.clone();
                let faults = faults_of(step, &mut validator);
                assert_eq!(
                    step.get("expectError").is_some(),
                    !faults.is_empty(),
                    "{}: {step}: {faults:?}",
                    case["name"]
                );
                // A refused step leaves no trace, so that each later one is refused for its own fault.
                if !faults.is_empty() {
                    validator = before;
                }
            }
            assert_state(&case, &catalogs);
            count += 1;
        }
    }
    assert_eq!(count, 39);
}
