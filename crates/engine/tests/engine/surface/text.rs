use super::*;

#[test]
fn basic_components_read_as_a_page() {
    let list = json!([
        column("root", json!(["intro", "card", "line", "tabs", "photo"])),
        text("intro", "# Trip\nSee the **[map](https://example.org)**.\u{1b}[2J\n\n1. Pack\n2. Go\n\n| a | b |\n|-|-|\n| 1 | 2 |"),
        {"id": "card", "component": "Card", "child": "form"},
        column("form", json!(["name", "size", "seats", "buttons"])),
        with(field("name", "/name"), "@checks", json!([{"condition": bind("/ok"), "message": "Too short"}])),
        {"id": "size", "component": "ChoicePicker", "label": "Size", "value": ["m"], "options": [{"label": "Small", "value": "s"}, {"label": "Medium", "value": "m"}]},
        {"id": "seats", "component": "Slider", "label": "Seats", "value": 2, "max": 6},
        {"id": "buttons", "component": "Row", "children": ["agree", "go"]},
        {"id": "agree", "component": "CheckBox", "label": "Agree", "value": true},
        button("go", json!({"event": {"name": "go"}})),
        text("label", "Book"),
        {"id": "line", "component": "Divider"},
        {"id": "tabs", "component": "Tabs", "tabs": [{"title": "Next", "child": "label"}]},
        {"id": "photo", "component": "Image", "url": "a.png", "description": "A lake", "fit": "cover"},
    ]);
    let expected = "\
# Trip
See the map (https://example.org).[2J
1. Pack
2. Go
a | b
1 | 2
│ name: [A]
│   ! Too short
│ Size: [ ] Small  [x] Medium
│ Seats: [2] of 6
│ [x] Agree  [ Book ]
────
Next
  Book
<Image url: a.png, description: A lake>
";
    assert_eq!(Screen::new(list, json!({"name": "A"})).text(), expected);
}
