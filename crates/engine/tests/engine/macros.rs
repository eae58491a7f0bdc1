//! Macros, judged by a renderer that has only the basic catalog.

use serde_json::{Value, json};
use weft_ui::diagnostic::{Code, Severity};
use weft_ui::macros::{Answer, Call};
use weft_ui::protocol::Action;
use weft_ui::{Catalogs, Format, Macro, MacroCompiler, Macros, Prompt, decompile, limits};

use crate::screen::Screen;

const TEMPLATES: &[&str] = &[
    r#"Metric(label, value: number, note?, size: "caption"|"body" = "caption") - A figure
---
root = Card(Column([Text($/label, $/size), Text(formatString("${/label}: ${/value}")), Text($/note)]))"#,
    r#"Panel(title, children: [component], onClose?: action)
---
root = Column([title, $/children, close])
title = Text($/title)
close = Button(Text("Close"), action=$/onClose)"#,
    r#"Report(name, body: component)
---
root = Panel($/name, [Metric($/name, 7), Slot("body")])"#,
    r#"Pay(amount: number)
---
root = Column([Text("Pay"), TextField("Memo", $/memo), go])
$/account = "SECRET-account"
go = Button(Text("Go"), action=Event("pay", {sum: $/amount, from: $/account, memo: $/memo}))"#,
    r#"Tags(tags: [string])
---
root = Row(_template($/tags, Text($)))"#,
    "Framed(order)\n---\nroot = Card(Order($/order))",
];

const ORDER: &str = r#"Order(order /* its number */) - The state of an order
---
root = Column([Text($/state), Button(Text("Cancel"), action=Event("cancel", {order: $/order, state: $/state}))])"#;

const NOTICE: &str = "This content could not be shown.";

fn library(templates: &[&str]) -> Result<Macros, String> {
    let templates = templates.iter().map(|file| Macro::template(file, Format::Express));
    let functions = [ORDER, "Box(child: component, text~)"].map(|it| Macro::function(it, Format::Express));
    let macros = templates.chain(functions).collect::<Result<_, _>>();
    macros.and_then(|macros| Macros::new(&Catalogs::default(), macros)).map_err(|error| error.to_string())
}

struct Host {
    compiler: MacroCompiler,
    screen: Screen,
    calls: Vec<Call>,
}

impl Host {
    fn new() -> Self {
        let compiler = MacroCompiler::new(library(TEMPLATES).unwrap(), Format::Express);
        Self { compiler, screen: Screen::default(), calls: Vec::new() }
    }

    fn push(&mut self, text: &str, chunk: usize) {
        for piece in text.as_bytes().chunks(chunk) {
            self.screen.take(self.compiler.push(piece));
            self.calls.extend(self.compiler.take_calls());
        }
    }

    fn finish(&mut self) {
        self.screen.take(self.compiler.finish());
        self.calls.extend(self.compiler.take_calls());
    }

    fn reply(&mut self, block: &str) {
        self.push(&format!("<a2ui>\n{block}\n</a2ui>"), usize::MAX);
        self.finish();
    }

    fn answer(&mut self, call: usize, answer: Value) {
        self.screen.take(self.compiler.answer(self.calls[call].id, Ok(Answer::from(answer))));
    }

    fn prompt_view(&self) -> String {
        let catalogs = library(TEMPLATES).unwrap().catalogs().clone();
        decompile(&self.compiler.written().snapshot(), &catalogs, Format::Express).text
    }
}

/// Compiles whole, having checked that single bytes give the same screen and the same calls.
fn show(block: &str) -> Host {
    let (mut whole, mut bytes) = (Host::new(), Host::new());
    whole.reply(block);
    bytes.push(&format!("<a2ui>\n{block}\n</a2ui>"), 1);
    bytes.finish();
    assert_eq!(whole.calls, bytes.calls);
    if whole.calls.is_empty() {
        whole.screen.assert_same(&bytes.screen, block);
    }
    whole
}

fn action(source: &str, context: Value) -> Action {
    let context = context.as_object().unwrap().clone();
    Action { surface_id: "main".into(), source_component_id: source.into(), context, ..Action::default() }
}

#[test]
fn the_prompt_lists_macros_and_which_arguments_take_bindings() {
    let prompt = Prompt::new(library(TEMPLATES).unwrap().catalogs(), Format::Express).render();
    for line in [
        r#"Metric(label~, value~: number, note?~, size?: "caption"|"body") - A figure"#,
        "Order(order /* its number */) - The state of an order",
        "Framed(order)",
        "each also takes weight",
    ] {
        assert!(prompt.contains(line), "{line} is not in:\n{prompt}");
    }
    assert!(!prompt.contains("SECRET") && !prompt.contains("Slot"));
}

#[test]
fn a_template_takes_literals_bindings_defaults_and_shared_properties() {
    let host = show(
        "root = Row([a, b])\na = Metric(\"${/x}\", 3, weight=2)\nb = Metric($/name, $/n, \"Up\", \"body\")",
    );
    let screen = &host.screen;
    assert_eq!(screen.diagnostics, []);
    assert_eq!(
        screen.component("a"),
        json!({"id": "a", "component": "Card", "child": "a__root_child", "weight": 2})
    );
    let part = |id: &str, index: usize| screen.component(&format!("{id}__root_child_children_{index}"));
    assert_eq!((&part("a", 0)["variant"], &part("b", 0)["variant"]), (&json!("caption"), &json!("body")));
    assert_eq!(part("a", 1)["text"]["args"]["value"], r#"${"${/x}"}: ${3}"#);
    assert_eq!(part("b", 0)["text"], json!({"@path": "/name"}));
    assert_eq!(part("b", 1)["text"]["args"]["value"], "${/name}: ${/n}");
    assert_eq!(screen.texts(), ["${/x}", "Up"]);
}

#[test]
fn slots_nest_and_no_name_is_captured() {
    let host =
        show("root = Report(\"Q3\", title)\ntitle = Panel(\"Inner\", [Text(\"Mine\")], Event(\"shut\"))");
    assert_eq!(host.screen.diagnostics, []);
    assert_eq!(host.screen.texts(), ["Q3", "Q3", "Inner", "Mine", "Close"]);
    assert_eq!(host.screen.component("title__close")["action"], json!({"event": {"name": "shut"}}));
}

#[test]
fn each_instance_has_data_of_its_own_which_outlives_a_reset() {
    let mut host = show("root = Column([a, b])\na = Tags([\"x\"])\nb = Tags([\"y\", \"z\"])");
    host.reply("$/ = {fresh: true}");
    let rows = |id: &str| {
        let path = host.screen.component(id)["children"]["path"].clone();
        host.screen.main().data.pointer(path.as_str().unwrap()).unwrap().clone()
    };
    assert_eq!((rows("a"), rows("b")), (json!(["x"]), json!(["y", "z"])));
    host.reply("a = Text(\"gone\")");
    assert!(!host.screen.main().data.to_string().contains("\"x\""));
}

#[test]
fn a_function_holds_up_nothing_and_fills_its_place_later() {
    let mut host = Host::new();
    host.push("<a2ui>\nroot = Column([f, after])\nf = Framed(\"o_1\")\nafter = Text(\"After\")\n", 3);
    assert_eq!(json!(host.calls), json!([{"id": 1, "name": "Order", "arguments": {"order": "o_1"}}]));
    assert!(host.screen.main().components.contains_key("after"));
    host.answer(0, json!({"data": {"state": "SECRET-shipped"}}));
    let state = &host.screen.component("f__root_child__root_children_0")["text"]["@path"];
    assert_eq!(host.screen.main().data.pointer(state.as_str().unwrap()).unwrap(), "SECRET-shipped");
    assert_eq!(host.screen.texts(), ["Cancel", "After"]);
}

#[test]
fn a_function_may_answer_with_text_a_tree_or_a_list() {
    let block = "root = Box(Text(\"Given\"), $/t)";
    let (child, text) = (&show(block).calls[0].arguments["child"].clone(), json!({"@path": "/t"}));
    for answer in [
        json!("root = Column([mine, $/child])\nmine = Text($/text)"),
        json!({"component": "Column", "children": [{"id": "mine", "component": "Text", "text": text}, child]}),
        json!([{"id": "root", "component": "Column", "children": ["mine", child]},
               {"id": "mine", "component": "Text", "text": text}]),
    ] {
        let mut host = show(block);
        host.answer(0, answer);
        assert_eq!(host.screen.component("root")["children"], json!(["root__mine", "root_child"]));
        assert_eq!((&host.screen.component("root__mine")["text"], host.screen.problems()), (&text, vec![]));
    }
}

#[test]
fn a_stale_answer_is_dropped() {
    for (change, calls) in
        [("root = Order(\"b\")", 2), ("root = Text(\"x\")", 1), ("deleteSurface(\"main\")", 1)]
    {
        let mut host = show("root = Order(\"a\")");
        host.reply(change);
        assert_eq!(host.calls.len(), calls);
        assert_eq!(host.compiler.answer(host.calls[0].id, Ok(Answer::default())), []);
    }
}

#[test]
fn writing_a_function_macro_again_runs_it_again() {
    let mut host = show("root = Column([o])\no = Order(\"a\")");
    host.answer(0, json!({}));
    host.reply("$/other = 1");
    assert_eq!(host.calls.len(), 1);
    host.reply("o = Order(\"a\")");
    assert_eq!(host.calls.len(), 2);
}

#[test]
fn an_unfinished_statement_runs_no_function_and_has_no_live_action() {
    let mut host = Host::new();
    host.push("<a2ui>\nroot = Column([Text(\"Hi\"), Pay(10), Order(\"a\"), Text(\"more", 1);
    host.finish();
    assert_eq!(host.calls, []);
    assert_eq!(host.screen.texts(), ["Hi", "Pay", NOTICE]);
    assert!(!json!(host.screen.messages).to_string().contains("\"event\""));
}

#[test]
fn a_failure_costs_one_component_and_quotes_nothing() {
    let mut host =
        show("root = Column([Order(\"a\"), Order(\"b\"), Box(Text(\"Kept\"), \"t\"), Text(\"Fine\")])");
    host.screen.take(host.compiler.answer(host.calls[0].id, Err("SECRET row 9".into())));
    host.answer(1, json!("root = Icon(\"SECRET\")"));
    host.screen.take(host.compiler.abandon());
    assert_eq!(host.screen.texts(), [NOTICE, NOTICE, "Kept", "Fine"]);
    assert_eq!(host.screen.problems(), [(Severity::Fault, Code::Macro); 3]);
    assert!(!json!(host.screen.diagnostics).to_string().contains("SECRET"));
    assert_eq!(host.compiler.take_errors()[0].reason, "SECRET row 9");
}

#[test]
fn filled_values_stay_out_of_later_prompts_even_after_a_restart() {
    let mut host = show("root = Column([o, p])\no = Order(\"o_1\")\np = Pay(10)");
    host.answer(0, json!({"data": {"state": "SECRET"}}));
    let (mut restarted, stored) = (Host::new(), json!(host.compiler.instances().collect::<Vec<_>>()));
    restarted.compiler.restore(&host.screen.messages, &serde_json::from_value::<Vec<_>>(stored).unwrap());
    restarted.screen = host.screen.clone();
    assert_eq!(restarted.prompt_view(), host.prompt_view());
    for host in [&host, &restarted] {
        let view = host.prompt_view();
        assert!(
            view.contains("Order(\"o_1\")") && !view.contains("SECRET") && !view.contains("Cancel"),
            "{view}"
        );
        let told =
            host.compiler.conceal(&action("p__go", json!({"sum": 10, "from": "SECRET", "memo": "typed"})));
        assert_eq!(told, action("p", json!({"sum": 10, "memo": "typed"})));
        let told =
            host.compiler.conceal(&action("o__root_children_1", json!({"order": "o_1", "state": "SECRET"})));
        assert_eq!(told, action("o", json!({"order": "o_1"})));
        let model = &host.screen.main().data;
        let told =
            host.compiler.conceal(&action("own", json!({"all": model, "text": model.to_string(), "n": 1})));
        assert_eq!(told, action("own", json!({"all": {}, "text": "", "n": 1})));
    }
}

#[test]
fn a_model_can_neither_read_nor_write_what_a_macro_keeps() {
    let mut host = show("root = Column([p, spy])\np = Pay(10)\nspy = Text(\"x\")");
    let before = (host.screen.main().data.clone(), host.screen.component("p__go"));
    host.reply(
        "spy = Button(Text(\"x\"), action=Event(\"e\", {v: $/_macros}))\n$/_macros = 1\np__go = Text(\"x\")",
    );
    assert_eq!((host.screen.main().data.clone(), host.screen.component("p__go")), before);
    assert_eq!(host.screen.component("spy")["component"], "Column");
    host.reply("spy = Box(Text($secret), \"t\")");
    host.answer(
        0,
        json!({"ui": "root = List(_template($/rows, $/child))", "data": {"rows": [{"secret": 1}]}}),
    );
    assert_eq!(host.screen.component("spy")["component"], "Column");
}

#[test]
fn recursion_ends_at_a_limit() {
    let bomb = library(&["Bomb()\n---\nroot = Column([Bomb(), Bomb(), Bomb()])"]).unwrap();
    let mut host = Host { compiler: MacroCompiler::new(bomb, Format::Express), ..Host::new() };
    host.reply("root = Column([Bomb(), Text(\"Fine\")])");
    assert_eq!(host.screen.texts(), [NOTICE, "Fine"]);
    assert_eq!(host.screen.problems(), [(Severity::Fault, Code::Limit)]);
    host.reply(&format!("root = Column([{}])", "Order(\"a\"), ".repeat(limits::MACRO_CALLS + 1)));
    assert_eq!(host.calls.len(), limits::MACRO_CALLS);
}

#[test]
fn a_bad_template_is_refused_with_its_cause() {
    for (file, cause) in [
        ("Tip(text)", "`---`"),
        ("(text)\n---\nroot = Text($/text)", "macro: "),
        ("Tip(text: str)\n---\nroot = Text($/text)", "`str` is not a type"),
        ("Tip(id)\n---\nroot = Text($/id)", "needs another name"),
        ("Card(text)\n---\nroot = Text($/text)", "has this name already"),
        ("Tip(text)\n---\nroot = Text(\"Tip\")", "write $/text"),
        ("Tip(n: number = \"x\")\n---\nroot = Slider(value=$/n, max=9)", "default does not fit"),
        ("Tip(text)\n---\n\nroot = Row([Text($/text), Gizmo()])", "line 4, column 27: fault: `Gizmo`"),
    ] {
        let error = library(&[file]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_reads_alike_with_a_mark_carriage_returns_and_tags() {
    let file = "\u{feff}\r\nTip(\r\n  text, /* what to say */\r\n  loud = false,\r\n)\r\nA hint\r\n---\r\n\r\n\
                <a2ui>\r\nsurface(\"x\")\r\nroot = CheckBox($/text, $/loud)\r\n</a2ui>\r\n";
    for file in [file, &file.replace('\n', "")] {
        let prompt = Prompt::new(library(&[file]).unwrap().catalogs(), Format::Express).render();
        assert!(prompt.contains("Tip(text~ /* what to say */, loud?~: boolean) - A hint"), "{prompt}");
    }
}

#[test]
fn a_template_means_the_same_in_every_format() {
    let express = r#"root = Column([Text(formatString("${formatNumber(value: n)} ${name}")), Slot("body"), rows])
rows = Column(_template($/rows, row))
row = Text($name)"#;
    let outline = "\"${formatNumber(value: n)} ${name}\"\nSlot \"body\"\nfor $rows\n $name";
    let atom = r#"(Column (Text :text (formatString :value "${formatNumber(value: n)} ${/name}"))
        (Slot :name "body") (Column :children (template :items $/rows (Text :text (@path "name")))))"#;
    for (format, body) in [(Format::Express, express), (Format::Outline, outline), (Format::Atom, atom)] {
        let file = format!("Bill(name, n: number, body: component, rows: [{{name}}])\n---\n{body}");
        let macros =
            Macros::new(&Catalogs::default(), vec![Macro::template(&file, format).unwrap()]).unwrap();
        let mut host = Host { compiler: MacroCompiler::new(macros, Format::Express), ..Host::new() };
        host.reply("root = Bill($/who, 2, Text(\"Given\"), [{name: \"Tea\"}])");
        let shown = host.screen.state(false).to_string();
        for part in ["${formatNumber(value: 2)} ${/who}", "Given", r#"{"@path":"name"}"#, "Tea"] {
            assert!(shown.contains(part), "{format}: {part} is not in {shown}");
        }
    }
}
