//! What becomes of Express with mistakes in it.

use serde_json::json;
use weft_ui::diagnostic::{Code, Severity};
use weft_ui::{Catalogs, Compiler, Format, limits};

use crate::screen::{Screen, compile};
use crate::shared;

fn around(line: &str) -> Screen {
    compile(&format!("<a2ui>\nroot = Column([a, x, z])\na = Text(\"A\")\n{line}\nz = Text(\"Z\")\n</a2ui>"))
}

#[test]
fn a_slip_with_one_reading_compiles_as_what_was_meant() {
    let go = r#"x = Button(Text("Go"), _, Event("go"))"#;
    for (slip, meant) in [
        ("x = Text('it's')", r#"x = Text("it's")"#),
        ("x = Text(“hi”)", r#"x = Text("hi")"#),
        (r#"x = Text("say "hi" now")"#, r#"x = Text("say \"hi\" now")"#),
        (r#"x = Text("hi (there))"#, r#"x = Text("hi (there)")"#),
        (r#"x = Text("hi""#, r#"x = Text("hi")"#),
        (r#"x = Text("hi","#, r#"x = Text("hi")"#),
        (r#"x = Text("hi"))"#, r#"x = Text("hi")"#),
        (r#"const x = text("hi" "Caption");"#, r#"x = Text("hi", "caption")"#),
        (r#"x = Text("hi", varient: caption)"#, r#"x = Text("hi", "caption")"#),
        ("x = Text(12)", r#"x = Text("12")"#),
        ("x = Text($/user.tags[0])", "x = Text($/user/tags/0)"),
        (r#"x = Text("n: " + $/n + "!")"#, r#"x = Text(formatString("n: ${/n}!"))"#),
        (r#"x = Button("Go", Event("go"))"#, go),
        (r#"x = Button(Text("Go"), _, "go")"#, go),
        (r#"x = Colunm(Text("1"), Text("2"))"#, r#"x = Column([Text("1"), Text("2")])"#),
        (r#"x = Card([Text("1"), Text("2")])"#, r#"x = Card(Column([Text("1"), Text("2")]))"#),
        (
            r#"x = Row([Text("1"), Text("2"), "space-between")"#,
            r#"x = Row([Text("1"), Text("2"), Text("space-between")])"#,
        ),
        ("x = List($/rows, Text($n))", "x = List(_template($/rows, Text($n)))"),
        (r#"x = TextField("Key", $/k, "obscured")"#, r#"x = TextField("Key", $/k, _, "obscured")"#),
        (r#"x = Slider("S", $/v, 0, 9)"#, r#"x = Slider("S", 0, 9, $/v)"#),
        (r#"x = Tabs([Tab("T", Text("1"))])"#, r#"x = Tabs([{title: "T", child: Text("1")}])"#),
        (
            "x = ChoicePicker(\"C\", $/o, value=$/v)\n$/o = [\"a\"]",
            "x = ChoicePicker(\"C\", _, [\"a\"], $/v)\n$/o = [\"a\"]",
        ),
        ("x = Card(titel)\ntitle = Text(\"T\")", "x = Card(Text(\"T\"))"),
        ("```\nx = Text(\"hi\")\n```", r#"x = Text("hi")"#),
    ] {
        let (repaired, expected) = (around(slip), around(meant));
        assert_eq!(expected.diagnostics, [], "{meant}");
        assert_eq!(repaired.state(false), expected.state(false), "{slip}");
        assert!(!repaired.diagnostics.is_empty(), "{slip}");
        assert!(
            repaired.problems().iter().all(|(severity, _)| *severity == Severity::Repair),
            "{:?}",
            repaired.diagnostics
        );
    }
}

#[test]
fn one_mistake_costs_one_component_and_is_reported_on_its_line() {
    for (line, code) in [
        ("x = Text(titel)", Code::MissingName),
        ("x = Chart([1, 2])", Code::UnknownComponent),
        ("x = Text($/a * 2)", Code::Syntax),
        ("x = Text(shout($/a))", Code::UnknownFunction),
        ("x = Icon(\"clock\")", Code::InvalidValue),
        ("x = Image()", Code::MissingProperty),
        ("x = Card(x)", Code::Cycle),
        ("x = Card(nobody)", Code::MissingName),
        ("x =", Code::Syntax),
        ("x = Button(Text(\"Pay\"), _, Event(\"pay\", {sum: $/a * 2}))", Code::Syntax),
        ("x = Button(Text(\"Pay\"), _, Event(\"pay\", {sum: total}))", Code::MissingName),
        ("x = Button(Text(\"Pay\"), _, Event(\"pay\"), ?solvent($/a))", Code::UnknownFunction),
        ("x = Button(Text(\"Pay\"), _, Event(\"pay\")", Code::Syntax),
    ] {
        let screen = around(line);
        assert_eq!(screen.component("root")["children"], json!(["a", "z"]), "{line}");
        assert_eq!(screen.texts(), ["A", "Z"], "{line}");
        let fault = screen.diagnostics.iter().find(|found| found.severity == Severity::Fault).unwrap();
        assert_eq!((fault.code, fault.position.unwrap().line), (code, 4), "{line}: {fault}");
    }
}

#[test]
fn what_a_component_can_do_without_is_dropped_alone() {
    for line in [
        r#"x = Text("X", "enormous")"#,
        r#"x = Text("X", color="red")"#,
        r#"x = Text("X", "body", 1, 2)"#,
        r#"x = Section("ignored", [Text("X")])"#,
        r#"x = Row([Text(@), Text("X")])"#,
        "Now it's time for (more) text:\nx = Text(\"X\")",
    ] {
        let screen = around(line);
        assert_eq!(screen.texts(), ["A", "X", "Z"], "{line}");
        assert_eq!(
            screen.problems().iter().filter(|(severity, _)| *severity == Severity::Fault).count(),
            1,
            "{line}"
        );
    }
}

#[test]
fn a_failed_edit_leaves_the_old_component_and_a_later_fix_fills_its_gap() {
    let (mut compiler, mut screen) = (Compiler::new(Catalogs::default(), Format::Express), Screen::default());
    screen.take(
        compiler.compile(
            "root = Column([b, Card(c)])\nb = Button(Text(\"Keep\"), _, Event(\"keep\"))\nc = Chart()",
        ),
    );
    screen.take(compiler.compile("<a2ui>b = Button(Text(\"Erase\"), _, Event(\"erase\", {id: @}))</a2ui>"));
    assert_eq!(screen.texts(), ["Keep"]);
    screen.take(compiler.compile("<a2ui>c = Text(\"Fixed\")</a2ui>"));
    assert_eq!(screen.texts(), ["Keep", "Fixed"]);
    screen.take(compiler.compile("<a2ui>root = Card(nothing)</a2ui>"));
    assert_eq!(screen.texts(), ["Keep", "Fixed"]);
}

#[test]
fn a_surface_always_gets_a_root() {
    assert_eq!(compile("<a2ui>a = Text(\"1\")\nb = Text(\"2\")</a2ui>").texts(), ["1", "2"]);
    assert_eq!(compile("<a2ui>root = page\npage = Text(\"1\")</a2ui>").texts(), ["1"]);
    let edited = "<a2ui>page = Text(\"1\")</a2ui><a2ui>page = Text(\"2\")</a2ui><a2ui>root = Column([page, Text(\"3\")])</a2ui>";
    assert_eq!(compile(edited).texts(), ["2", "3"]);

    let mut compiler = Compiler::new(Catalogs::default(), Format::Express);
    let mut screen = Screen::default();
    screen.take(compiler.compile("<a2ui>root = Column([chart])\nchart = Chart()</a2ui>"));
    assert_eq!(screen.texts(), ["This content could not be shown."]);
    assert!(compiler.came_out_blank());
    assert_eq!(compile("<a2ui>$/a = 1</a2ui>").problems(), [(Severity::Fault, Code::UnknownSurface)]);
}

#[test]
fn a_cut_off_reply_keeps_its_long_text_and_no_action() {
    let screen = compile(
        "<a2ui>root = Column([Button(Text(\"Buy\"), _, Event(\"buy\")), Text(\"A sentence that is long enough to",
    );
    assert_eq!(screen.texts(), ["A sentence that is long enough to…"]);
    assert!(screen.messages.iter().all(|message| !json!(message).to_string().contains("buy")));
    assert_eq!(compile("<a2ui>root = Text($/sum)\n$/sum = 10").main().data, json!({}));
    assert_eq!(
        compile("<a2ui>root = Text($/sum)\n$/rows = [{a: 1}, {a: 2, b").main().data,
        json!({"rows": [{"a": 1}]})
    );
}

#[test]
fn fences_and_missing_tags_are_not_prose() {
    for reply in
        ["Hi\n```\n<a2ui>\nroot = Text(\"X\")\n</a2ui>\n```\n!", "Hi\n```python\nroot = Text(\"X\")\n```\n!"]
    {
        let screen = compile(reply);
        assert_eq!((screen.prose.as_str(), screen.texts()), ("Hi!", vec!["X".to_owned()]), "{reply}");
        assert_eq!(screen.problems(), [(Severity::Repair, Code::Syntax)]);
    }
}

#[test]
fn past_a_limit_the_rest_still_shows() {
    let doubling: String = (0..60).map(|n| format!("v{} = [v{n}, v{n}]\n", n + 1)).collect();
    let nested = format!("x = {}Text(\"deep\"){}", "Card(".repeat(5_000), ")".repeat(5_000));
    for line in [
        format!("v0 = 1\n{doubling}$/big = v60"),
        "v = [v]\n$/loop = v".into(),
        nested,
        "$/list/99999999 = 1".into(),
    ] {
        let reply = format!("root = Column([Text(\"A\"), x])\n{line}");
        let screen = crate::screen::stream(Format::Express, &Catalogs::default(), [reply.as_bytes()]);
        assert_eq!(screen.texts(), ["A"]);
        assert!(screen.problems().contains(&(Severity::Fault, Code::Limit)), "{:?}", screen.diagnostics);
    }
    let levels = format!("root = {}Text(\"deep\"){}", "Column([".repeat(64), "])".repeat(64));
    assert_eq!(compile(&levels).texts(), ["deep"]);
    let blocks = compile(&"<a2ui>root = Text(\"A\")</a2ui>".repeat(limits::BLOCKS + 2));
    assert_eq!(blocks.problems(), [(Severity::Fault, Code::Limit)]);
    let flood = format!("<a2ui>{}", "?\n".repeat(5_000));
    assert_eq!(compile(&flood).diagnostics.len(), limits::DIAGNOSTICS + 1);
}

#[test]
fn the_reported_faults_of_other_products() {
    let case = |name: &str| shared::text(&format!("cases/express-{name}.txt")).map(|reply| compile(&reply));
    let Some(progressive) = case("progressive") else { return };
    let case = |name| case(name).unwrap();
    let said = |screen: &Screen, words: &str| {
        screen.diagnostics.iter().any(|found| found.to_string().contains(words))
    };
    assert_eq!(
        (progressive.prose.as_str(), progressive.texts().len()),
        ("Here is the ferry timetable.Safe trip!", 4)
    );

    let cut = case("cut-off");
    assert_eq!(cut.texts(), ["## Repotting a fern", "Water it the day before."]);
    assert!(said(&cut, "cut off; missing: step2, step3"));
    assert_eq!(case("redefined-name").texts(), ["Choir rehearsal", "Room 9"]);

    let joined = case("one-bad-line");
    assert_eq!(joined.component("count")["text"]["args"]["value"], "Jars: ${/jars}");
    assert!(said(&joined, "line 6") && said(&joined, "formatString"));

    let chart = case("invented-chart");
    assert_eq!(chart.texts(), ["## Rainfall", "May was the wettest month."]);
    assert!(said(&chart, "`BarChart` is not a component of this catalog"));

    let rootless = case("no-root");
    assert_eq!((&rootless.component("root")["component"], rootless.messages.len()), (&json!("Card"), 1));
    assert_eq!(rootless.problems(), [(Severity::Repair, Code::MissingRoot)]);

    let edit = json!([{"id": "status", "component": "Text", "text": "Status: ready"}]);
    assert_eq!(json!(case("edit-second-turn").messages[1..])[0]["updateComponents"]["components"], edit);
    let resent = case("resend-root");
    assert_eq!(
        resent.messages.iter().map(|message| message.key()).collect::<Vec<_>>(),
        ["createSurface", "updateComponents"]
    );
    assert_eq!(case("nested-templates").diagnostics, []);

    let absolute = case("absolute-path-in-template");
    assert_eq!(absolute.component("book")["text"], json!({"@path": "/title"}));
    assert!(said(&absolute, "warning: /title is missing") && said(&absolute, "$title"));
}

#[test]
fn a_stack_or_a_notice_that_the_catalog_refuses_is_not_made() {
    let children = json!({"allOf": [{"$ref": "common_types.json#/$defs/ChildList"}, {"maxItems": 1}]});
    let catalog = weft_ui::Catalog::from_value(json!({"catalogId": "strict", "components": {
        "Text": {"properties": {"text": {"type": "string", "maxLength": 3}}, "required": ["text"]},
        "Column": {"properties": {"children": children}, "required": ["children"]},
    }}));
    let catalogs = weft_ui::Catalogs::new([catalog.unwrap()]);
    let compile = |reply| crate::screen::compile_as(weft_ui::Format::Express, &catalogs, reply);
    assert_eq!(compile("a = Text(\"A\")\nb = Text(\"B\")").texts(), ["A"]);
    assert_eq!(compile("root = Text(\"Too long\")").messages, []);
}

#[test]
fn a_root_that_is_made_up_brings_no_placeholder_back() {
    let reply = "list = Column([a, root])\na = Text(\"A\")\nlist = Column([a, never])\nb = Text(\"B\")";
    assert_eq!(compile(reply).texts(), ["A", "B"]);
}

#[test]
fn what_was_only_drafted_changes_no_later_meaning() {
    let blocks = "<a2ui>root = Card(a)\na = Column([never])</a2ui><a2ui>root = Text(\"A\")\na = b\n</a2ui>";
    assert_eq!(compile(blocks).texts(), ["A"]);
    let inside = "<ui-column><ui-text text=\"A\"/><ui-delete-surface surface-id=\"old\"/></ui-column>";
    let screen = crate::screen::compile_as(Format::Elemental, &Catalogs::default(), inside);
    assert_eq!(screen.diagnostics[0].hint, "Live surfaces: none.");
}

#[test]
fn a_cycle_is_named_by_the_first_child_that_closes_it() {
    let screen = compile("root = Column([a])\nb = Card(a)\nc = Card(a)\na = Column([c, b, Text(\"A\")])");
    assert_eq!(screen.diagnostics[0].message, "`a` would contain itself through `c`");
}

#[test]
fn a_bracket_after_a_plus_is_no_call_and_costs_only_its_line() {
    let screen = compile("root = Card(note)\nsum = price + (\"tax\")\nnote = Text(\"Paid\")\n");
    assert_eq!(screen.texts(), ["Paid"]);
    assert_eq!(screen.problems(), [(Severity::Fault, Code::Syntax)]);
}
