use serde_json::{Value, json};
use weft_ui::dialect::{Reader, Wire, Writer};
use weft_ui::validate::{Options, check_text};
use weft_ui::{Catalogs, Message};
use weft_ui_conformance::Official;

fn read(messages: Vec<Value>) -> Vec<Message> {
    let reading = Reader::default().read(messages.into());
    assert_eq!(reading.diagnostics, []);
    reading.messages
}

#[test]
fn every_example_is_valid_in_every_dialect_by_the_official_schemas_and_by_ours() {
    let Some(official) = Official::find() else { return };
    let nested = official.json("schemas/v0_8/server_to_client_with_standard_catalog.json");
    let schemas = [
        (Wire::V1_0, Some(official.schema("v1_0", "agent_to_renderer.json", &official.basic("v1_0")))),
        (Wire::Draft, None),
        (Wire::V0_9_1, None),
        (Wire::V0_9, Some(official.schema("v0_9", "server_to_client.json", &official.basic("v0_9")))),
        (Wire::V0_8, Some(jsonschema::validator_for(&nested).unwrap())),
    ];
    let mut examples = [official.examples("v1_0", "basic"), official.examples("v0_9", "basic")].concat();
    examples.retain(|(path, _)| !path.ends_with("native-grid.json"));
    assert_eq!(examples.len(), 86);
    for (path, messages) in examples {
        let messages = read(messages);
        for (wire, schema) in &schemas {
            let mut writer = Writer::new(*wire, &Catalogs::default());
            let written: Vec<_> =
                messages.iter().flat_map(|message| writer.write(message).into_values()).collect();
            for (schema, message) in
                schema.iter().flat_map(|schema| written.iter().map(move |it| (schema, it)))
            {
                assert!(schema.is_valid(message), "{path} in {wire}: {message}");
            }
            let options = Options { schema_only: false, wire: Some(*wire), sender: None };
            assert_eq!(
                check_text(&json!(written).to_string(), &Catalogs::default(), options).diagnostics,
                [],
                "{path} in {wire}"
            );
        }
    }
}
