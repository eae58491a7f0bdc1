//! Function calls in both directions, and a second catalog beside the basic one.

use weft_ui::Catalog;
use weft_ui::protocol::{FunctionResponse, Outcome};

use super::*;

fn function(name: &str, callers: &str) -> Value {
    let args = json!({"type": "object", "properties": {"of": {"$ref": "common_types.json#/$defs/DynamicValue"}}, "additionalProperties": false});
    json!({"type": "object", "returnType": "any", "allowedCallers": callers, "properties": {"@call": {"const": name}, "args": args}})
}

fn shop() -> Screen {
    let holder = |name: &str| json!({"type": "object", "properties": {"component": {"const": name}, "items": {"$ref": "common_types.json#/$defs/ChildList"}}});
    let catalog = json!({"catalogId": "shop", "protocolVersion": "1.0",
        "components": {"Menu": with(holder("Menu"), "allowedChildren", json!(["Dish"])), "Dish": with(holder("Dish"), "allowedParents", json!(["Menu"]))},
        "functions": {"price": function("price", "rendererOnly"), "locate": function("locate", "rendererOrAgent"), "ping": function("ping", "agentOnly")}});
    Screen::empty(Catalogs::new([Catalog::basic(), Catalog::from_value(catalog).unwrap().into()]), "en")
}

fn ours(name: &str, of: Value) -> Value {
    with(call(name, json!({"of": of})), "catalogId", "shop".into())
}

/// The body of the only message.
fn sent(update: &Update, key: &str) -> Value {
    assert_eq!(update.messages.len(), 1, "{update:?}");
    json!(update.messages[0])[key].take()
}

fn reply(request: &Value, value: Value) -> Message {
    message("agentFunctionResponse", json!({"functionCallId": request["functionCallId"], "value": value}))
}

fn answer(screen: &mut Screen, update: &Update, value: Value) -> Update {
    let response =
        FunctionResponse { function_call_id: update.calls[0].id.clone(), outcome: Outcome::Value(value) };
    screen.run(|surfaces| surfaces.answer([response]))
}

fn ask(screen: &mut Screen, function: Value) -> Update {
    screen.apply([message("callRendererFunction", json!({"functionCallId": "q", "callFunction": function}))])
}

#[test]
fn a_function_that_the_renderer_lacks_goes_to_the_agent_and_a_stale_answer_is_dropped() {
    let mut screen = shop();
    let update =
        screen.create(BASIC_ID, json!([text("root", ours("price", bind("/item")))]), json!({"item": "tea"}));
    let first = sent(&update, "callAgentFunction");
    assert_eq!(first["callFunction"], ours("price", "tea".into()));
    let update = screen.apply([data("/item", "jam".into())]);
    assert_eq!(json!(update.cancelled), json!([first["functionCallId"]]));
    screen.apply([reply(&sent(&update, "callAgentFunction"), 4.into()), reply(&first, 3.into())]);
    assert_eq!(screen.text(), "4\n");
    assert_eq!(screen.apply([data("/", json!({"item": "jam", "other": 1}))]), Update::default());
}

#[test]
fn a_call_times_out_by_the_hosts_clock() {
    let mut screen = shop();
    let update = screen.create(BASIC_ID, json!([text("root", ours("price", 1.into()))]), json!({}));
    assert_eq!(update.deadline, Some(30_000));
    screen.surfaces.set_time(29_999);
    assert_eq!(screen.surfaces.answer([]).messages, []);
    screen.surfaces.set_time(30_000);
    let update = screen.surfaces.answer([]);
    assert!(sent(&update, "error")["message"].as_str().unwrap().contains("TIMEOUT"));
    assert_eq!((update.deadline, update.cancelled.len()), (None, 1));
}

#[test]
fn an_action_waits_for_its_calls_and_sends_the_data_of_its_moment() {
    let mut screen = shop();
    screen.surfaces.implement("locate", None);
    let go = button(
        "root",
        json!({"event": {"name": "go", "context": {"at": ours("locate", 1.into()), "n": bind("/n")}}}),
    );
    screen.create(BASIC_ID, json!([go, text("label", "Go")]), json!({"n": 1}));
    let pressed = screen.press("root");
    let forged = reply(&json!({"functionCallId": pressed.calls[0].id}), "elsewhere".into());
    assert_eq!(screen.apply([data("/n", 2.into()), forged]).messages, []);
    assert_eq!(
        json!(action(&answer(&mut screen, &pressed, "home".into())).context),
        json!({"at": "home", "n": 1})
    );
    let pressed = screen.press("root");
    let deleted = screen.apply([message("deleteSurface", json!({"surfaceId": "s"}))]);
    assert_eq!(deleted.cancelled, [pressed.calls[0].id.clone()]);
}

#[test]
fn the_agent_calls_only_what_allows_it_at_any_depth() {
    let mut screen = shop();
    for name in ["price", "locate", "ping"] {
        screen.surfaces.implement(name, Some("shop"));
    }
    let inner = ask(&mut screen, ours("ping", ours("locate", 1.into())));
    let outer = answer(&mut screen, &inner, "home".into());
    assert_eq!(json!(outer.calls[0].args), json!({"of": "home"}));
    let response = sent(&answer(&mut screen, &outer, "pong".into()), "rendererFunctionResponse");
    assert_eq!(response, json!({"functionCallId": "q", "value": "pong"}));
    let open = with(call("openUrl", json!({"url": "https://example.org"})), "catalogId", BASIC_ID.into());
    let wrong_argument = with(ours("ping", 1.into()), "args", json!({"off": 1}));
    for refused in [
        ours("price", 1.into()),
        ours("ping", json!([ours("price", 1.into())])),
        ours("ping", open),
        ours("nothing", 1.into()),
        wrong_argument,
    ] {
        let update = ask(&mut screen, refused.clone());
        assert_eq!(
            sent(&update, "rendererFunctionResponse")["error"]["code"],
            "INVALID_FUNCTION_CALL",
            "{refused}"
        );
        assert!(update.calls.is_empty() && update.open.is_empty());
    }
    let update = screen.create(BASIC_ID, json!([text("root", ours("ping", 1.into()))]), json!({}));
    assert_eq!((codes(&update), update.calls.len()), (vec![Code::FunctionCall], 0));
}

#[test]
fn a_check_does_not_send_a_secret_to_the_agent() {
    let mut screen = shop();
    let secret = with(field("root", "/pin"), "variant", "obscured".into());
    let checked = with(secret, "@checks", json!([{"condition": ours("price", bind("/pin"))}]));
    screen.create(BASIC_ID, json!([checked]), json!({}));
    assert_eq!(screen.input("root", "1234").messages, []);
}

#[test]
fn parents_and_children_keep_to_their_catalog() {
    let mut screen = shop();
    let shop = |id, kind, items| json!({"id": id, "component": kind, "@catalogId": "shop", "items": items});
    let list = json!([
        column("root", json!(["menu", "soup", "note"])),
        shop("menu", "Menu", json!(["soup", "note"])),
        shop("soup", "Dish", json!([])),
        text("note", "Hi")
    ]);
    let update = screen.create(BASIC_ID, list, json!({}));
    let errors: Value = update.messages.iter().map(|error| json!(error)["error"]["code"].take()).collect();
    assert_eq!(errors, json!(["UNALLOWED_CHILD", "UNALLOWED_PARENT"]));
    let menu = json!({"id": "menu", "component": "Menu", "items": [{"id": "soup", "component": "Dish", "items": []}]});
    assert_eq!(screen.tree()["children"], json!([menu, text("note", "Hi")]));
    assert_eq!(
        screen.surfaces.capabilities(false),
        json!({"1.0": {"supportedCatalogIds": [BASIC_ID, "shop"]}})
    );
    assert_eq!(screen.surfaces.capabilities(true)["1.0"]["inlineCatalogs"][0]["catalogId"], "shop");
}
