//! Atom and Elemental, which write components inside each other.

use serde_json::json;
use weft_ui::diagnostic::Code;
use weft_ui::{Catalog, Catalogs, Compiler, Format, Message, decompile};

use crate::screen::{Screen, compile_as, stream};
use crate::streaming::output_bytes;

pub const ATOM: &str = r###"Here you go — naïve 🍵.
<a2ui>
(surface "main") ; a comment
(data $/guest (:name "Ana" "odd key" ["a" "b"]))
(Card
  (Column :align "stretch"
    (Text :id "title" "## Booking")
    (Text "A sentence that is long enough to grow — 招牌写着 — as it is written.")
    (TextField :label "Name" :value $/guest/name :checks [(required) (length 2 40 "Too short")])
    (Button :variant "primary" (Text "Book") (Event "book" :who $/guest/name))
    (List :items $/rows :template (template :item row (Row (Text $/row/dish) (Text (formatCurrency (@path "price") "EUR")))))
    (Tabs :tabs [(Tab :title "One" :child (Text $/note)) (:title "Two" :child (Divider))])))
(data $/rows [(:dish "Soup" :price 6.5) (:dish "Salad" :price 8)] $/note "Two lines of prose,\nbound through the data model.")
</a2ui>
And a change:
<a2ui>
(updateComponents "main")
(Text :text "## Booked" :id "title")
(updateDataModel "main" :path "/rows/1/price" :value 9)
</a2ui>"###;

pub const ELEMENTAL: &str = r###"Here you go — naïve 🍵.
<a2ui>
<body id="main"> <!-- a comment -->
<script type="application/json">{"guest": {"name": "Ana", "odd key": ["a", "b"]},
  "rows": [{"dish": "Soup", "price": 6.5}, {"dish": "Salad", "price": 8}]}</script>
<ui-card id="root">
  <ui-column align="stretch">
    <ui-text id="title" text="## Booking" />
    <ui-text text="A sentence that is long enough to grow &mdash; 招牌写着 &#8212; as it is written.">
    <ui-text-field label="Name" value="{$/guest/name}" checks="{[required(), length(min: 2, max: 40, message: 'Too short')]}" />
    <ui-button variant=primary on-click="{Event('book', {who: $/guest/name})}"><ui-text text="Book"></ui-text></ui-button>
    <ui-list path="{$/rows}"><template><ui-row><ui-text text="{$dish}" /><ui-text text="{formatCurrency($price, 'EUR')}" /></ui-row></template></ui-list>
    <ui-tabs><script type="application/json" slot="tabs">[{"title": "One", "child": "one"}, {"title": "Two", "child": "two"}]</script></ui-tabs>
  </ui-column>
</ui-card>
<ui-text id="one" text="{$/note}" /><ui-divider id="two" />
<script type="application/json" path="/note">"Two lines of prose,\nbound through the data model."</script>
</body>
</a2ui>
And a change:
<a2ui>
<body id="main" update><ui-text text="## Booked" id="title" /><script type="application/json" path="/rows/1/price">9</script></body>
</a2ui>"###;

const EXPRESS: &str = r###"$/guest = {name: "Ana", "odd key": ["a", "b"]}
$/rows = [{dish: "Soup", price: 6.5}, {dish: "Salad", price: 9}]
$/note = "Two lines of prose,\nbound through the data model."
root = Card(Column([Text("## Booked"), Text("A sentence that is long enough to grow — 招牌写着 — as it is written."),
  TextField("Name", $/guest/name, ?required, ?length(2, 40, "Too short")),
  Button(Text("Book"), "primary", Event("book", {who: $/guest/name})),
  List(_template($/rows, Row([Text($dish), Text(formatCurrency($price, "EUR"))]))),
  Tabs([{title: "One", child: Text($/note)}, {title: "Two", child: Divider()}])], _, "stretch"))"###;

const SAMPLES: [(Format, &str); 2] = [(Format::Atom, ATOM), (Format::Elemental, ELEMENTAL)];

fn compile(format: Format, reply: &str) -> Screen {
    compile_as(format, &Catalogs::default(), reply)
}

/// A column of the texts A and C with `b` between them.
fn around(format: Format, b: &str) -> Screen {
    let reply = match format {
        Format::Atom => format!("(Column\n(Text \"A\")\n{b}\n(Text \"C\"))"),
        _ => {
            format!("<body><ui-column><ui-text text=\"A\" />\n{b}\n<ui-text text=\"C\" /></ui-column></body>")
        }
    };
    compile(format, &format!("<a2ui>{reply}</a2ui>"))
}

#[test]
fn the_samples_say_what_express_does() {
    for (format, sample) in SAMPLES {
        let screen = compile(format, sample);
        assert_eq!(screen.diagnostics, []);
        assert_eq!(screen.state(false), compile(Format::Express, EXPRESS).state(false));
    }
}

#[test]
fn one_mistake_costs_at_most_its_component() {
    for (format, b, kept) in [
        (Format::Atom, r#"(Text "B""#, Some("B")),
        (Format::Atom, r#"(Text "B"))"#, Some("B")),
        (Format::Atom, r#"(Text "B)"#, Some("B")),
        (Format::Atom, r#"(text "B" :color "red")"#, Some("B")),
        (Format::Atom, r#"(Panel (Text "B"))"#, Some("B")),
        (Format::Atom, r#"(Row :children [(Text "B"))"#, Some("B")),
        (Format::Atom, r#"(data $/n [1 2"#, None),
        (Format::Atom, r#"(Text :text)"#, None),
        (Format::Atom, r#"(Button (Text "B") :action (Event "pay" :n 1 * 2))"#, None),
        (Format::Atom, r#"(Button :action (Event "pay" (Text "B"))"#, None),
        (Format::Atom, r#"(Button :action (Event "pay") (Text "B")"#, None),
        (Format::Elemental, r#"<ui-button onclick="{Event('pay')}"><ui-text text="B" />"#, None),
        (Format::Elemental, r#"<ui-text>B</ui-text>"#, Some("B")),
        (Format::Elemental, r#"<ui-text text="B" color="red" />"#, Some("B")),
        (Format::Elemental, r#"<ui-text text="a "B" b" />"#, Some("a \"B\" b")),
        (Format::Elemental, r#"<ui-text text="B""#, Some("B")),
        (Format::Elemental, r#"<div><ui-text text="B" /></div>"#, Some("B")),
        (Format::Elemental, r#"<ui-panel><ui-text text="B" /></ui-panel>"#, Some("B")),
        (Format::Elemental, r#"<ui-row><ui-text text="B" />"#, Some("B")),
        (Format::Elemental, r#"<ui-text text="B />"#, None),
        (Format::Elemental, r#"<ui-text text="{1 + 2}" />"#, None),
        (
            Format::Elemental,
            r#"<ui-button onclick="{Event('pay', {n: 1}"><ui-text text="B" /></ui-button>"#,
            None,
        ),
    ] {
        let screen = around(format, b);
        let texts: Vec<_> = ["A"].into_iter().chain(kept).chain(["C"]).collect();
        assert_eq!(screen.texts(), texts, "{b}");
        assert!(!screen.diagnostics.is_empty(), "{b}");
    }
}

#[test]
fn a_component_goes_out_inside_its_open_parents_and_an_action_only_when_whole() {
    for (format, sample) in SAMPLES {
        let (mut compiler, mut screen) = (Compiler::new(Catalogs::default(), format), Screen::default());
        let (growing, button) = (sample.find(" 招").unwrap(), sample.find("\"Book\"").unwrap() + 7);
        screen.take(compiler.push(&sample[..growing]));
        assert_eq!(screen.texts(), ["## Booking", "A sentence that is long enough to grow —"]);
        screen.take(compiler.push(&sample[growing..button]));
        screen.take(compiler.finish());
        assert!(!json!(screen.messages).to_string().contains("event"));
        assert_eq!(screen.texts().len(), 2);
    }
}

#[test]
fn an_id_after_the_children_still_makes_an_edit() {
    let first = r#"<a2ui>(Column (Text "A") (Row :id "row" (Text "B")))</a2ui>"#;
    let screen = compile(Format::Atom, &format!(r#"{first}<a2ui>(Row (Text "C") :id "row")</a2ui>"#));
    assert_eq!(screen.texts(), ["A", "C"]);
}

#[test]
fn a_block_needs_no_tags_and_prose_may_follow_it() {
    let json = r#"{"version":"1.0","createSurface":{"surfaceId":"main","components":[{"id":"root","component":"Text","text":"A"}]}}"#;
    for (format, block) in [
        (Format::Atom, r#"(Text "A")"#),
        (Format::Elemental, r#"<ui-text text="A" />"#),
        (Format::Json, json),
    ] {
        for reply in [format!("{block}\nDone."), format!("```\n{block}\n```\nDone.")] {
            let screen = compile(format, &reply);
            assert_eq!((screen.texts(), screen.prose.as_str()), (vec!["A".into()], "Done."), "{reply}");
        }
    }
}

#[test]
fn commands_and_updates_round_trip() {
    let messages: Vec<Message> = serde_json::from_value(json!([
        {"version": "1.0", "updateComponents": {"surfaceId": "main", "components": [{"id": "root", "component": "Text", "text": "{B}"}]}},
        {"version": "1.0", "updateDataModel": {"surfaceId": "main", "path": "/item/a b", "value": "</script>"}},
        {"version": "1.0", "deleteSurface": {"surfaceId": "other"}},
    ]))
    .unwrap();
    let first =
        compile(Format::Express, "root = Text(\"A\")\nsurface(\"other\")\nroot = Text(\"O\")").messages;
    for format in [Format::Json, Format::Atom, Format::Elemental] {
        let print = |messages| decompile(messages, &Catalogs::default(), format).text;
        let screen = compile(format, &(print(&first) + &print(&messages)));
        assert_eq!(screen.diagnostics, []);
        assert_eq!(
            screen.state(true),
            Screen::of(&Catalogs::default(), [&first[..], &messages].concat()).state(true)
        );
    }
}

#[test]
fn a_call_to_the_renderer_round_trips() {
    let arguments = json!({"properties": {"name": {"type": "string"}, "id": {"type": "number"}}});
    let function = json!({"returnType": "string", "allowedCallers": "rendererOrAgent", "properties": {"args": arguments}});
    let catalog = json!({"catalogId": "device", "components": {}, "functions": {"scan": function}});
    let catalogs = Catalogs::new([Catalog::from_value(catalog).unwrap()]);
    let expected =
        compile_as(Format::Express, &catalogs, r#"<a2ui>scan("code", 2, functionCallId="c")</a2ui>"#);
    assert_eq!((expected.messages.len(), &expected.diagnostics[..]), (1, &[][..]));
    for format in [Format::Json, Format::Atom, Format::Elemental] {
        let reply = decompile(&expected.messages, &catalogs, format).text;
        assert_eq!(compile_as(format, &catalogs, &reply).messages, expected.messages, "{reply}");
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for (format, opening) in [
        (Format::Atom, "(Card "),
        (Format::Atom, "[("),
        (Format::Elemental, "<ui-card>"),
        (Format::Json, "[{\"a\":"),
    ] {
        let reply = format!("<{0}>{1}</{0}>", format.tag(), opening.repeat(20_000));
        let screen = stream(format, &Catalogs::default(), [reply.as_bytes()]);
        assert!(screen.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::Limit), "{opening}");
    }
}

#[test]
fn small_chunks_cost_at_most_five_times_the_output() {
    let (many, long) = ("Text(\"x\"), ".repeat(1_000), "word ".repeat(20_000));
    for express in [format!("root = Column([{many}])"), format!("root = Text(\"{long}\")")] {
        let messages = stream(Format::Express, &Catalogs::default(), [express.as_bytes()]).messages;
        for format in [Format::Json, Format::Atom, Format::Elemental] {
            let reply = decompile(&messages, &Catalogs::default(), format).text;
            let (whole, streamed) =
                (output_bytes(format, &reply, usize::MAX), output_bytes(format, &reply, 16));
            assert!(streamed <= 5 * whole, "{format}: {streamed} against {whole}");
        }
    }
}
