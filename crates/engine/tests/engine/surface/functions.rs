//! The basic catalog's functions. web/test/engine.test.ts holds the browser to the same formats.json.

use super::*;

fn shown(locale: &str, expression: Value) -> (Value, Vec<Code>) {
    let mut screen = Screen::empty(Catalogs::default(), locale);
    let model = json!({"n": 2, "name": "Zoë", "list": [1, "a"], "a/b": true, "loop": "${formatString(value: /loop)}"});
    let update = screen.create(BASIC_ID, json!([text("root", expression)]), model);
    (screen.props("root")["text"].clone(), codes(&update))
}

fn template(source: &str) -> (Value, Vec<Code>) {
    shown("en-US", call("formatString", json!({"value": source})))
}

#[test]
fn formats_follow_the_locale() {
    let cases: Vec<(String, String, Value, String)> =
        serde_json::from_str(include_str!("formats.json")).unwrap();
    for (locale, name, args, expected) in cases {
        assert_eq!(shown(&locale, call(&name, args.clone())).0, expected, "{locale} {name} {args}");
    }
}

#[test]
fn templates_expand_paths_and_calls() {
    for (source, expected) in [
        ("Hi ${/name}, ${ name }${/none}!", "Hi Zoë, Zoë!"),
        (r"\${/n} costs $${/n} ${/list} ${/a~1b}", r#"${/n} costs $2 [1,"a"] true"#),
        ("${pluralize(value: ${/n}, one: 'a}', other: \"b\\\"}\")}", "b\"}"),
        ("${formatNumber(value: -1.5e3, grouping: false)} ${not(value: 'TRUE')}${}", "-1500 false"),
    ] {
        assert_eq!(template(source), (expected.into(), vec![]), "{source}");
    }
}

#[test]
fn a_bad_template_is_reported_and_shows_nothing() {
    for (source, code) in [
        ("${/n", Code::FunctionCall),
        ("${/n + 1}", Code::FunctionCall),
        ("${not(value: 'a)}", Code::FunctionCall),
        ("${not(", Code::FunctionCall),
        ("${@index()}", Code::FunctionCall),
        ("${openUrl(url: 'https://example.org')}", Code::FunctionCall),
        ("${now()}", Code::UnknownFunction),
        ("${formatString(value: /loop)}", Code::Limit),
    ] {
        assert_eq!(template(source), (Value::Null, vec![code]), "{source}");
    }
}

#[test]
fn validators_pass_and_fail() {
    for (name, args, good, bad) in [
        ("required", json!({}), json!(0), json!([])),
        ("required", json!({}), json!(false), json!("")),
        ("email", json!({}), json!("a.b+c@mail.example.org"), json!("a@b@example.org")),
        ("email", json!({}), json!("a@b.co"), json!("a@b.c")),
        ("length", json!({"min": 2, "max": 3}), json!("äöü"), json!("abcd")),
        ("numeric", json!({"min": 0}), json!(" .5 "), json!("")),
        ("numeric", json!({"max": 5}), json!(5), json!("5.1")),
        ("regex", json!({"pattern": "^\\d{5}$"}), json!("12345"), json!("12345\n")),
        ("not", json!({}), json!("yes"), json!({"valid": true})),
    ] {
        let condition = call(name, with(args, "value", bind("/v")));
        let both = [("and", true), ("or", false)].map(
            |(logic, neutral)| json!({"condition": call(logic, json!({"values": [condition, neutral]}))}),
        );
        let mut screen =
            Screen::new(json!([with(field("root", "/v"), "@checks", json!(both))]), json!({"v": good}));
        assert_eq!(screen.props("root")["@checks"], json!([]), "{name} {good}");
        screen.input("root", bad.clone());
        assert_eq!(screen.props("root")["@checks"].as_array().unwrap().len(), 2, "{name} {bad}");
    }
}

#[test]
fn a_url_opens_only_on_a_gesture_and_with_a_listed_scheme() {
    let open = button("root", json!({"functionCall": call("openUrl", json!({"url": bind("/url")}))}));
    let mut screen = Screen::new(json!([open, text("label", "Map")]), json!({"url": "https://example.org/"}));
    assert_eq!(screen.press("root").open, ["https://example.org/"]);
    let node = screen.node("root");
    let scripted = screen.run(|surfaces| surfaces.trigger(node, 0, false));
    assert_eq!((scripted.open.len(), codes(&scripted)), (0, vec![Code::FunctionCall]));
    for url in [" JavaScript:x", "java\nscript:x", "data:text/html,x", "//example.org", "file:///x"] {
        screen.apply([data("/url", url.into())]);
        let update = screen.press("root");
        assert_eq!((update.open.len(), codes(&update)), (0, vec![Code::BlockedUrl]), "{url}");
    }
}
