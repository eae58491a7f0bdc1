//! Every format prints what it reads.

use serde_json::{Value, json};
use weft_ui::diagnostic::Severity;
use weft_ui::{Catalog, Catalogs, Format, Message, Prompt, decompile, decompile_with_ids};

use crate::screen::{Screen, compile, compile_as};
use crate::shared;

fn assert_round_trip(catalogs: &Catalogs, messages: &[Message]) {
    let expected = Screen::of(catalogs, messages.to_vec());
    for &format in Format::ALL {
        for (print, with_ids) in [(decompile as fn(_, _, _) -> _, false), (decompile_with_ids, true)] {
            let reply = print(messages, catalogs, format);
            let screen = compile_as(format, catalogs, &reply.text);
            assert_eq!((&reply.diagnostics[..], &screen.diagnostics[..]), (&[][..], &[][..]), "{reply}");
            assert_eq!(screen.state(with_ids), expected.state(with_ids), "{reply}");
        }
    }
}

#[test]
fn the_official_examples_round_trip() {
    let Some(Value::Array(examples)) = shared::json("a2ui/express-goldens/examples.json") else { return };
    for example in examples {
        assert_round_trip(
            &Catalogs::default(),
            &serde_json::from_value::<Vec<_>>(example["messages"].clone()).unwrap(),
        );
    }
}

#[test]
fn awkward_ids_keys_and_text_round_trip() {
    let screen = compile(
        r#"surface("odd one", sendDataModel=true, metadata={extensions: {acme: 1}})
        $/rows = [{a: "1", "b|c": " x "}, {a: "", "b|c": [1, {d: null}]}, {a: true, "b|c": "\"q\" | \\"}]
        $"/a b.c" = {"": 1, "true": "${/x}"}
        root = Column([a, b, shared, shared, Card(Column([Text("one")])), Row([]), Card(Column([])), tabs, rows, Modal(go, pin)])
        a = Text("${/literal} \\${x} </a2ui> </ui> <b>&amp; {x}\n\ttwo \"\"\" \\", id="1st part")
        b = Text(formatString("no holes"), id="true", accessibility={label: $"/a b.c", live: "polite"}, metadata={extensions: {x: [1]}})
        shared = Icon({svgPath: "M0 0"})
        tabs = Tabs([{title: $/t, child: Text("caption")}, {title: "Row", child: Column([Text("a"), Text($rel)])}])
        rows = Row(_template($/rows, Column([Text($), Text(formatString("${@index(offset: 1)} ${/t}")), Text($/t), pick])))
        pick = Button(Text($a), _, Event("pick it", {row: @index(), raw: {"@k": [$a]}}, "Picked"))
        go = Button(Icon("send"), "borderless", openUrl("https://example.com"), ?$/ok("Agree"), ?required($/pin, message=null))
        pin = TextField("PIN", $/pin, _, "obscured", 2, ?regex(r"^\d+$"), ?length(max=4, "Long"), ?required(value="x"))"#,
    );
    assert_eq!(screen.diagnostics, []);
    assert_round_trip(&Catalogs::default(), &screen.messages);
}

#[test]
fn any_catalog_round_trips_and_has_a_prompt() {
    let common = |name: &str| json!({"$ref": format!("common_types.json#/$defs/{name}")});
    let step = json!({"properties": {"done": {"type": "boolean"}, "body": common("Child"), "retry": common("Action")}});
    let catalog = json!({"catalogId": "shop", "components": {
        "Split": {"properties": {"left": common("ChildList"), "right": common("ChildList"), "foot": common("Child")}},
        "Steps": {"properties": {"steps": {"type": "array", "items": step}, "onEnd": common("Action"), "onStart": common("Action")}},
        "Gauge": {"properties": {"level": common("DynamicNumber"), "size": {"enum": [1, 2]}, "range": {"type": "object"}}},
    }});
    let catalogs = Catalogs::new([Catalog::from_value(catalog).unwrap()]);
    let reply = r#"root = Split([Gauge($/l, 2, {low: 0})], _template($/all, Gauge(1)), steps)
        steps = Steps([{done: true, body: Gauge(2), retry: Event("again")}, {done: false}], onStart=Event("go", {}))"#;
    let screen = compile_as(Format::Express, &catalogs, reply);
    assert_eq!(screen.diagnostics, []);
    assert_round_trip(&catalogs, &screen.messages);
    for &format in Format::ALL {
        let prompt = Prompt::new(&catalogs, format).with_example(screen.messages.clone()).render();
        assert!(prompt.to_lowercase().contains("gauge") && !prompt.contains("TextField"), "{prompt}");
        assert_eq!(prompt.matches("Example:").count(), 1);
    }
}

#[test]
fn a_prompt_is_stable_and_its_example_compiles() {
    for &format in Format::ALL {
        for catalogs in [Catalogs::default(), Catalogs::new([Catalog::extended()])] {
            let prompt = Prompt::new(&catalogs, format);
            assert_eq!(prompt.render(), Prompt::new(&catalogs, format).render());
            let screen = compile_as(format, &catalogs, &prompt.examples());
            assert_eq!((screen.texts()[0].as_str(), &screen.diagnostics[..]), ("## Lunch", &[][..]));
        }
    }
}

#[test]
fn a_catalog_that_is_not_loaded_is_reported_once() {
    let extended = Catalogs::new([Catalog::extended()]);
    let messages =
        compile_as(Format::Outline, &extended, "<ui>Stat \"Berths\" 12\nBadge \"Open\"</ui>").messages;
    let severities = |format| {
        let reply = decompile(&messages, &Catalogs::default(), format);
        Vec::from_iter(reply.diagnostics.iter().map(|diagnostic| diagnostic.severity))
    };
    assert_eq!(severities(Format::Outline), [Severity::Fault]);
    assert_eq!(severities(Format::Express), [Severity::Warning]);
    assert_eq!(severities(Format::Json), []);
}
