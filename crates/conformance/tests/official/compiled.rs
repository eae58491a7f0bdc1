use serde_json::json;
use weft_ui::diagnostic::Code;
use weft_ui::validate::{Options, check_text};
use weft_ui::{Catalogs, Compiler, Event, Format};
use weft_ui_conformance::{Official, items};

#[test]
fn each_message_compiled_from_an_example_is_valid_whole_and_byte_by_byte() {
    let Some(official) = Official::find() else { return };
    let schema = official.schema("v1_0", "agent_to_renderer.json", &official.basic("v1_0"));
    let goldens = official.json("express-goldens/examples.json");
    assert_eq!(items(&goldens).len(), 43);
    for golden in items(&goldens) {
        let reply = format!("<a2ui>\n{}\n</a2ui>", golden["express"].as_str().unwrap());
        for size in [reply.len(), 1] {
            let mut compiler = Compiler::new(Catalogs::default(), Format::Express);
            let mut events: Vec<_> =
                reply.as_bytes().chunks(size).flat_map(|chunk| compiler.push(chunk)).collect();
            events.extend(compiler.finish());
            let sent = |event| if let Event::Message(message) = event { Some(json!(message)) } else { None };
            let messages: Vec<_> = events.into_iter().filter_map(sent).collect();
            assert!(!messages.is_empty());
            for message in &messages {
                assert!(schema.is_valid(message), "{} in chunks of {size}: {message}", golden["name"]);
            }
            let mut verdict =
                check_text(&json!(messages).to_string(), &Catalogs::default(), Options::default());
            // This one's source defines two components that it does not use.
            let unused = |code| code == Code::Unreachable && golden["name"] == "incremental-dashboard";
            verdict.diagnostics.retain(|fault| !unused(fault.code));
            assert_eq!(verdict.diagnostics, [], "{} in chunks of {size}", golden["name"]);
        }
    }
}
