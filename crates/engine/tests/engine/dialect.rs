use serde_json::{Value, json};
use weft_ui::Catalogs;
use weft_ui::catalog::BASIC_ID;
use weft_ui::diagnostic::Code;
use weft_ui::dialect::{COPILOTKIT_BASIC_ID, Reader, Wire, Writer, read_reply, split};

fn read(messages: Value) -> Value {
    let reading = Reader::default().read(messages);
    assert_eq!(reading.diagnostics, []);
    json!(reading.messages)
}

fn write(wire: Wire, messages: Value) -> (Value, Vec<String>) {
    let mut writer = Writer::new(wire, &Catalogs::default());
    let (mut values, mut losses) = (Vec::new(), Vec::new());
    for message in Reader::default().read(messages).messages {
        let written = writer.write(&message);
        losses.extend(written.diagnostics.iter().map(|loss| loss.message.clone()));
        values.extend(written.into_values());
    }
    (values.into(), losses)
}

fn create(components: Value, data: Value) -> Value {
    json!({"version": "1.0", "createSurface": {
        "surfaceId": "s", "catalogId": BASIC_ID, "components": components, "dataModel": data,
    }})
}

fn update(components: Value) -> Value {
    json!({"version": "1.0", "updateComponents": {"surfaceId": "s", "components": components}})
}

#[test]
fn every_wire_is_named_as_it_prints() {
    for (wire, name) in Wire::ALL.into_iter().zip(["1.0", "v1.0", "0.9.1", "0.9", "0.8"]) {
        assert_eq!((wire.to_string().as_str(), name.parse().ok()), (name, Some(wire)));
        assert_eq!(wire.version().parse().ok(), Some(wire));
    }
}

#[test]
fn each_layout_splits_with_its_lines_and_a_broken_message_costs_only_itself() {
    let lines =
        |text: &str| split(text).map(|entry| (entry.position.line, entry.value.is_ok())).collect::<Vec<_>>();
    assert_eq!(
        lines("\u{feff}{\"a\":1}\r\n\r\n{\"a\":[\n{\"a\":3}\nnope\n"),
        [(1, true), (3, false), (4, true), (5, false)]
    );
    assert_eq!(lines("[\n {\n  \"a\": x,\n  \"b\": [\n   {}\n  ]\n },\n {}\n]"), [(2, false), (8, true)]);
    assert_eq!(
        lines("{\"name\": \"n\", \"messages\": [\n{},\n{}\n], \"more\": {}}\n{}"),
        [(2, true), (3, true), (5, true)]
    );
    assert_eq!(lines("[{}, {x}]\n[{}]"), [(1, true), (1, false), (2, true)]);
    assert_eq!(lines("[{}"), [(1, true), (1, false)]);
}

#[test]
fn a_bad_entry_or_message_is_reported_and_the_rest_passes() {
    let text = json!({"id": "root", "component": "Text", "text": "Hi"});
    let reading =
        Reader::default().read(json!([{"version": "1.0", "nope": {}}, update(json!([{"id": 1}, text]))]));
    assert_eq!(json!(reading.messages), json!([update(json!([text]))]));
    let faults: Vec<_> = reading.diagnostics.iter().map(|fault| (fault.code, fault.path.as_str())).collect();
    assert_eq!(
        faults,
        [(Code::InvalidMessage, ""), (Code::InvalidMessage, "/updateComponents/components/0")]
    );
}

#[test]
fn version_0_9_is_read_and_written_back() {
    let old = json!([
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": Wire::V0_9.basic_id(), "theme": {"a": 1}}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [
            {"id": "root", "component": "Text", "text": {"path": "/title"}, "variant": "h2"},
            {"id": "b", "component": "Button", "child": "root",
             "action": {"event": {"name": "open", "context": {"path": "/tmp"}}},
             "checks": [{"message": "m", "condition": {"call": "required", "args": {"value": {"path": "a"}}, "returnType": "boolean"}}]},
        ]}},
        {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/gone"}},
    ]);
    let new = read(old.clone());
    assert_eq!(new[0]["createSurface"]["catalogId"], BASIC_ID);
    let components = &new[1]["updateComponents"]["components"];
    assert_eq!(components[0]["text"], json!({"@call": "formatString", "args": {"value": "## ${/title}"}}));
    assert_eq!(components[1]["action"]["event"]["context"], json!({"path": "/tmp"}));
    assert_eq!(
        components[1]["@checks"][0]["condition"],
        json!({"@call": "required", "args": {"value": {"@path": "a"}}})
    );
    assert_eq!(write(Wire::V0_9, new), (old, vec![]));
}

#[test]
fn the_basic_catalog_goes_by_the_name_that_the_renderer_knows() {
    let message = &Reader::default().read(create(json!([]), json!({}))).messages[0];
    let mut writer = Writer::new(Wire::V0_9, &Catalogs::default()).with_basic_id(COPILOTKIT_BASIC_ID);
    let written = writer.write(message).into_values();
    assert_eq!(written[0]["createSurface"]["catalogId"], COPILOTKIT_BASIC_ID);
    assert_eq!(read(written.into())[0]["createSurface"]["catalogId"], BASIC_ID);
}

#[test]
fn a_0_8_surface_gets_a_root_and_real_lists_and_its_answers_in_0_8() {
    let mut reader = Reader::default();
    let reading = reader.read(json!([
        {"dataModelUpdate": {"surfaceId": "s", "contents": [{"key": "boats", "valueMap": [
            {"key": "first", "valueMap": [{"key": "name", "valueString": "Tern"}]}]}]}},
        {"surfaceUpdate": {"surfaceId": "s", "components": [
            {"id": "top", "component": {"List": {"children": {"template": {"componentId": "row", "dataBinding": "/boats"}}}}},
            {"id": "row", "weight": 1, "component": {"Text": {"text": {"path": "/name"}, "usageHint": "caption"}}},
        ]}},
        {"beginRendering": {"surfaceId": "s", "root": "top"}},
        {"dataModelUpdate": {"surfaceId": "s", "path": "/boats/second", "contents": [{"key": "name", "valueString": "Auk"}]}},
    ]));
    let components = json!([
        {"id": "root", "component": "List", "children": {"componentId": "row", "path": "/boats"}},
        {"id": "row", "component": "Text", "text": {"@path": "name"}, "variant": "caption", "weight": 1},
    ]);
    let added = json!({"version": "1.0", "updateDataModel": {"surfaceId": "s", "path": "/boats/1", "value": {"name": "Auk"}}});
    assert_eq!(
        json!(reading.messages),
        json!([create(components, json!({"boats": [{"name": "Tern"}]})), added])
    );

    let action = |source| json!({"name": "go", "surfaceId": "s", "sourceComponentId": source, "timestamp": "t", "context": {}});
    let reply = read_reply(json!({"version": "1.0", "action": action("root")})).unwrap();
    assert_eq!(reader.answer(&reply), (Some(json!({"userAction": action("top")})), vec![]));
}

#[test]
fn a_surface_survives_the_way_through_0_8() {
    let original = create(
        json!([
            {"id": "root", "component": "Column", "children": ["title", "rows", "pick"], "align": "center"},
            {"id": "title", "component": "Text", "text": "## Boats"},
            {"id": "rows", "component": "List", "children": {"componentId": "hire", "path": "/boats"}},
            {"id": "hire", "component": "Button", "child": "name", "variant": "primary",
             "action": {"event": {"name": "hire", "context": {"hours": 2, "day": {"@path": "/day"}}}}},
            {"id": "name", "component": "Text", "text": {"@path": "name"}},
            {"id": "pick", "component": "ChoicePicker", "options": [{"label": "Monday", "value": "mon"}],
             "value": {"@path": "/day"}, "variant": "mutuallyExclusive"},
        ]),
        json!({"day": ["mon"], "boats": [{"name": "Tern", "seats": [{"n": 1}, {"n": 2}]}]}),
    );
    let (old, losses) = write(Wire::V0_8, original.clone());
    assert_eq!(losses, [""; 0]);
    assert_eq!(read(old), json!([original]));
}

#[test]
fn a_0_8_update_holds_all_that_it_names_and_says_a_loss_once() {
    let field = |label| json!({"id": "field", "component": "TextField", "label": label, "value": "", "placeholder": "x"});
    let (old, losses) = write(
        Wire::V0_8,
        json!([
            create(json!([{"id": "root", "component": "Card", "child": "list"}]), json!({})),
            update(json!([{"id": "list", "component": "Column", "children": ["field"]}])),
            update(json!([field("Na")])),
            update(json!([field("Name")])),
        ]),
    );
    let ids = |message: &Value| {
        let components = message["surfaceUpdate"]["components"].as_array().into_iter().flatten();
        components.map(|component| component["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        old.as_array().unwrap().iter().map(ids).collect::<Vec<_>>(),
        ["root list", "", "list field", "field", "field"]
    );
    assert_eq!(
        old[0]["surfaceUpdate"]["components"][1]["component"],
        json!({"Text": {"text": {"literalString": ""}}})
    );
    assert_eq!(old[1]["beginRendering"]["root"], "root");
    assert_eq!(losses, ["A2UI 0.8 has no `placeholder` on TextField, which `field` uses"]);
}

#[test]
fn in_0_8_no_text_or_option_equals_an_id() {
    let components = json!([
        {"id": "root", "component": "Column", "children": ["send", "Tern"]},
        {"id": "send", "component": "Button", "child": "glyph", "action": {"event": {"name": "send"}}},
        {"id": "glyph", "component": "Icon", "name": "send"},
        {"id": "Tern", "component": "Text", "text": "Tern"},
    ]);
    let later = update(json!([{"id": "Tern", "component": "Text", "text": "glyph"}]));
    let (old, _) = write(Wire::V0_8, json!([create(components, json!({})), later]));
    let root = &old[0]["surfaceUpdate"]["components"][0]["component"]["Column"];
    assert_eq!(root["children"]["explicitList"], json!(["send__id", "Tern__id"]));
    assert_eq!(
        old[2]["surfaceUpdate"]["components"][0]["component"]["Text"]["text"]["literalString"],
        "glyph\u{200b}"
    );

    let click = json!({"userAction": {"name": "send", "surfaceId": "s", "sourceComponentId": "send__id"}});
    assert_eq!(json!(read_reply(click).unwrap())["action"]["sourceComponentId"], "send");
}

#[test]
fn only_0_8_needs_a_catalog_and_says_so_once() {
    let berth = |id| json!({"id": id, "component": "Berth", "name": "B4"});
    let mut message = create(json!([berth("root"), berth("next")]), json!({}));
    message["createSurface"]["catalogId"] = "urn:harbour".into();
    let losses = |wire| write(wire, json!([message])).1;
    assert_eq!(losses(Wire::V0_8), ["there is no catalog `urn:harbour` to say which values 0.8 wraps"]);
    assert_eq!(losses(Wire::V0_9), [""; 0]);
}

#[test]
fn an_id_past_the_limit_costs_its_component() {
    let divider = |id: &str| json!({"id": id, "component": "Divider"});
    let long = "x".repeat(weft_ui::limits::NAME_BYTES + 1);
    let reading = Reader::default().read(create(json!([divider("root"), divider(&long)]), json!({})));
    assert_eq!(reading.messages[0].components().len(), 1);
    assert!(matches!(&reading.diagnostics[..], [fault] if fault.code == Code::Limit));
}
