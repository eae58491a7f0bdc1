//! A short reply must not stand for unbounded work.

use serde_json::json;
use weft_ui::diagnostic::{Code, Severity};
use weft_ui::{Catalogs, Format, limits};

use crate::screen::{Screen, compile, stream};

fn whole(format: Format, reply: &str) -> Screen {
    stream(format, &Catalogs::default(), [reply.as_bytes()])
}

fn limit(screen: &Screen) -> &str {
    &screen.diagnostics.iter().find(|diagnostic| diagnostic.code == Code::Limit).unwrap().message
}

#[test]
fn blocks_that_each_send_a_large_parent_again_are_refused() {
    let tabs = Vec::from_iter((0..40).map(|n| format!("{{title: t, child: c{n}}}"))).join(", ");
    let first =
        format!("<a2ui>t = \"{}\"\nroot = Tabs([{tabs}])\nc0 = Divider()</a2ui>", "x".repeat(100_000));
    let filling: String = (1..40).map(|n| format!("<a2ui>c{n} = Divider()</a2ui>")).collect();
    let removing: String = (1..40).map(|n| format!("<ui>\nremove #c{n}\n</ui>")).collect();
    let all: String = (1..40).map(|n| format!("c{n} = Divider()\n")).collect();
    for reply in [first.clone() + &filling, first.replace("c0 =", &(all + "c0 =")) + &removing] {
        let screen = whole(Format::Express, &reply);
        assert_eq!(limit(&screen), "this reply expands by over 32 MB, and the rest is not read");
        assert!(screen.messages.len() < 12, "{}", screen.messages.len());
    }
}

#[test]
fn the_keys_that_a_table_repeats_are_counted() {
    let screen = whole(
        Format::Outline,
        &format!("<ui>\n\"Rows\"\n$rows {}|\n{}</ui>", "k".repeat(1 << 20), " 1\n".repeat(99)),
    );
    assert_eq!(limit(&screen), "this reply expands by over 32 MB");
    assert_eq!(
        (screen.texts(), screen.main().data["rows"].as_array().unwrap().len()),
        (vec!["Rows".into()], 31)
    );
}

#[test]
fn no_more_surfaces_are_made_than_a_renderer_takes() {
    let reply: String =
        (0..limits::SURFACES + 9).map(|n| format!("surface(\"s{n}\")\nroot = Text(\"{n}\")\n")).collect();
    let screen = whole(Format::Express, &reply);
    assert_eq!((screen.surfaces.len(), screen.diagnostics.len()), (limits::SURFACES, 1));
    assert_eq!(screen.surfaces["s9999"].components["root"].get("text").unwrap(), "9999");
}

#[test]
fn a_root_that_was_only_drafted_does_not_make_its_surface_known() {
    let screen = compile("root = Column([Text(\"Shown early\")], children=true)\ndeleteSurface(\"other\")\n");
    assert!(screen.diagnostics.iter().any(|diagnostic| diagnostic.hint == "Live surfaces: none."));
}

#[test]
fn a_chain_of_named_components_prints_in_every_format_however_long() {
    for link in ["Column([@])", "Card(@)", "List(_template($/l, @))", "Tabs([{title: \"T\", child: @}])"] {
        let lines = (0..3_000).map(|n| format!("c{n} = {}\n", link.replace('@', &format!("c{}", n + 1))));
        let screen = whole(
            Format::Express,
            &format!("root = Card(c0)\n{}c3000 = Text(\"End\")", lines.collect::<String>()),
        );
        for format in Format::ALL {
            let printed = weft_ui::decompile(&screen.messages, &Catalogs::default(), *format).text;
            assert!(printed.contains("End"), "{link} in {format}");
        }
    }
}

#[test]
fn the_parts_of_a_variable_that_make_nothing_are_counted() {
    let many = |part: &str| vec![part; 3_000].join(", ");
    for (value, user) in [
        (format!("[Text(\"a\", {})]", many("_")), "v"),
        (format!("[Text(\"a\"), {}]", many("null")), "v"),
        (format!("Event(\"go\", {})", many("_")), "Button(\"Go\", action=v)"),
        (format!("?required(\"Needed\", {})", many("_")), "TextField(\"Name\", $/name, v)"),
        (format!("unknown([{}])", many("1")), "v"),
    ] {
        let shown = "<a2ui>root = Column([note, rest])\nnote = Text(\"Kept\")";
        let reply = format!("{shown}\nv = {value}\nrest = Row([{}])</a2ui>", many(user));
        let screen = whole(Format::Express, &reply);
        assert!(limit(&screen).contains("over"), "{user}");
        assert_eq!(screen.texts(), ["Kept"], "{user}");
    }
}

#[test]
fn whatever_repeats_a_long_text_without_writing_it_is_counted() {
    let (long, many) = ("x".repeat(600_000), |part: &str| part.repeat(60));
    let copies = "Icon(\"star\", weight=$/big),".repeat(1_000);
    for reply in [
        format!("<a2ui>root = TextField(\"Name\", $\"/{long}\", {})</a2ui>", many("?required,")),
        format!("<a2ui>$/big = [\"{long}\"]\nroot = Row([{copies}])</a2ui>"),
        format!("<ui>CheckBox \"Agreed\" $\"/{long}\" {}</ui>", many("?required ")),
        format!("<ui>TextField \"PIN\" $\"/{long}/a\" obscured\nButton \"Go\" !go{{{}}}</ui>", many("a,")),
        format!("<ui>\"Form\"\nTextField \"{long}\" $a</ui><ui>{}</ui>", many("\nremove #none")),
    ] {
        let screen = whole(Format::Express, &reply);
        assert!(limit(&screen).starts_with("this reply expands by over 32 MB"), "{}", &reply[..40]);
    }
}

#[test]
fn edits_stop_at_the_limit_within_their_block() {
    let reply =
        format!("<ui>\n\"Log\"\n#top \"Top\"\n</ui><ui>\n{}</ui>", "after #top \"Line\"\n".repeat(5_000));
    let screen = whole(Format::Outline, &reply);
    assert_eq!(limit(&screen), "this reply expands by over 32 MB");
    assert!((400..1_000).contains(&screen.texts().len()), "{}", screen.texts().len());
}

#[test]
fn an_id_past_its_limit_is_not_used() {
    let id = "x".repeat(limits::ID_BYTES + 1);
    let screen =
        compile(&format!("root = Card(note)\nnote = Text(\"Kept\", id=\"{id}\")\nsurface(\"{id}\")\n"));
    assert_eq!((screen.surfaces.len(), screen.component("note")["text"].as_str()), (1, Some("Kept")));
    assert_eq!(screen.problems(), [(Severity::Fault, Code::Limit); 2]);
    let create =
        json!({"surfaceId": id, "components": [{"id": "root", "component": "Text", "text": "Kept"}]});
    let cut = whole(Format::Json, &json!({"version": "1.0", "createSurface": create}).to_string());
    assert_eq!(Vec::from_iter(cut.surfaces.keys().map(|id| id.len())), [limits::SURFACE_ID_BYTES]);
    assert_eq!(limit(&cut), "this surface's id is over 256 bytes, and is cut");
    let outline = whole(Format::Outline, &format!("<ui>\n\"Kept\"\n#\"{id}\" \"Lost\"\n</ui>"));
    assert_eq!(
        (outline.texts(), limit(&outline)),
        (vec!["Kept".into()], "this id is over 2048 bytes, and is not used")
    );
}
