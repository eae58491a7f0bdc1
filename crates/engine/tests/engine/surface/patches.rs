//! A change costs only the patches that it needs.

use super::*;

fn rows(count: usize) -> Screen {
    let items: Value = (0..count).map(|n| json!({"name": format!("n{n}")})).collect();
    Screen::new(
        json!([column("root", repeat("row", "/rows")), text("row", bind("name"))]),
        json!({"rows": items}),
    )
}

#[test]
fn one_cell_is_one_patch() {
    let mut screen = rows(100);
    let update = screen.apply([data("/rows/99/name", json!("last"))]);
    assert_eq!(json!(update.patches), json!([["update", screen.node("row"), {"text": "last"}]]));
    let same = screen.surface().data().clone();
    assert_eq!(screen.apply([data("/", same)]).patches, []);
}

#[test]
fn an_appended_row_is_one_node_and_one_splice() {
    let mut screen = rows(100);
    let update = screen.apply([data("/rows/100", json!({"name": 1.0}))]);
    let (root, row) = (screen.node("root"), screen.node("row"));
    let create = json!(["create", row, "row", "Text", {"text": "1", "@bound": ["text"]}]);
    assert_eq!(json!(update.patches), json!([create, ["splice", root, "children", 100, 0, [row]]]));
}

#[test]
fn a_placeholder_gives_way_to_its_component_or_to_the_end_of_the_stream() {
    let mut screen = Screen::new(json!([column("root", json!(["a", "b", "c"]))]), json!({}));
    assert_eq!(screen.text(), "…\n…\n…\n");
    assert_eq!(screen.apply([components(json!([text("b", "B")]))]).patches.len(), 3);
    assert_eq!(codes(&screen.run(Surfaces::settle)), [Code::MissingName; 2]);
    assert_eq!(screen.text(), "B\n");
    screen.apply([components(json!([text("c", "C")]))]);
    assert_eq!(screen.text(), "B\nC\n");
    assert_eq!(screen.tree()["children"][1]["text"], "C");
}

#[test]
fn a_field_keeps_its_node_wherever_it_moves() {
    let mut screen = Screen::new(json!([column("root", json!(["name"])), field("name", "/name")]), json!({}));
    let node = screen.node("name");
    screen.input("name", "Ada");
    let card = json!({"id": "card", "component": "Card", "child": "name"});
    for change in [
        json!([column("root", json!(["title", "name", "title"])), text("title", "Hello")]),
        json!([column("root", json!(["card"])), card]),
        json!([{"id": "root", "component": "Row", "children": ["name"]}]),
        json!([with(field("name", "/name"), "label", json!("Your name"))]),
    ] {
        screen.apply([components(change)]);
        assert_eq!((screen.node("name"), &screen.props("name")["value"]), (node, &json!("Ada")));
    }
}

#[test]
fn input_in_nested_templates_has_an_absolute_path() {
    let go = button(
        "go",
        json!({"event": {"name": "water", "context": {"plant": bind("name"), "@@id": call("@index", json!({"offset": 1}))}}}),
    );
    let list = json!([
        column("root", repeat("bed", "/beds")),
        column("bed", repeat("row", "plants")),
        column("row", json!(["name", "go"])),
        field("name", "name"),
        go,
        text("label", "Water")
    ]);
    let mut screen = Screen::new(list, json!({"beds": [{"plants": [{}]}, {"plants": [{}, {}]}]}));
    assert_eq!(screen.input("name", "Pea").edits[0].path, "/beds/1/plants/1/name");
    screen.surfaces.set_time(86_400_000);
    let sent = action(&screen.press("go"));
    assert_eq!(json!(sent.context), json!({"plant": "Pea", "@id": 2}));
    assert_eq!((&*sent.source_component_id, &*sent.timestamp), ("go", "1970-01-02T00:00:00.000Z"));
}

#[test]
fn a_failing_check_stops_the_action_and_a_warning_does_not() {
    let checks = json!([{"condition": call("required", json!({"value": bind("/name")})), "message": "Name?"}, {"condition": bind("/verdict")}]);
    let go = with(button("go", json!({"event": {"name": "go"}})), "@checks", checks);
    let list =
        json!([column("root", json!(["name", "go"])), field("name", "/name"), go, text("label", "Go")]);
    let warning = json!({"message": "Late", "severity": "warning"});
    let mut screen = Screen::new(list, json!({"verdict": with(warning.clone(), "valid", false.into())}));
    assert_eq!(screen.props("go")["@checks"], json!([{"message": "Name?", "severity": "error"}, warning]));
    assert_eq!(screen.press("go").messages, []);
    screen.input("name", "Ada");
    assert_eq!(action(&screen.press("go")).name, "go");
}

#[test]
fn data_cannot_forge_a_child_and_its_use_is_marked() {
    let url = call("formatString", json!({"value": "https://example.org/${/q}"}));
    let list = json!([column("root", json!(["icon", "image"])), {"id": "icon", "component": "Icon", "name": bind("/icon")},
        {"id": "image", "component": "Image", "url": url, "@accessibility": {"label": bind("/q"), "hidden": bind("/q")}}]);
    let screen = Screen::new(list, json!({"icon": {"@node": 1}, "q": 0}));
    assert_eq!(screen.props("icon")["name"], json!({"@@node": 1}));
    assert_eq!(screen.props("image")["@computed"], json!(["url", "@accessibility"]));
    assert_eq!(screen.props("image")["@accessibility"], json!({"label": "0", "hidden": false}));
}
