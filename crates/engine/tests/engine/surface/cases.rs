//! The official examples, and the shared cases of faults that other renderers have.

use weft_ui::dialect::Reader;

use super::*;
use crate::shared;

#[test]
fn every_official_example_renders_without_a_diagnostic() {
    let Some(folder) = shared::path("a2ui/schemas/v1_0/catalogs/basic/examples") else { return };
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let example: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let mut screen = Screen::empty(Catalogs::default(), "en");
        for message in example["messages"].as_array().unwrap() {
            assert_eq!(
                screen.apply([serde_json::from_value(message.clone()).unwrap()]).diagnostics,
                [],
                "{path:?}"
            );
        }
        assert_eq!(screen.run(Surfaces::settle).diagnostics, [], "{path:?}");
        assert!(screen.tree().is_object() && !screen.text().trim().is_empty(), "{path:?}");
    }
}

/// Reads a case and gives its messages, with a screen that has the first.
fn case(name: &str) -> Option<(Screen, Vec<Message>)> {
    let reading = Reader::default().read_text(&shared::text(&format!("cases/{name}.jsonl"))?);
    let (mut screen, mut messages) = (Screen::empty(Catalogs::default(), "en"), reading.messages);
    assert_eq!(screen.apply([messages.remove(0)]).diagnostics, []);
    Some((screen, messages))
}

#[test]
fn bad_data_paths() {
    let Some((mut screen, rest)) = case("bad-data-paths") else { return };
    assert_eq!(codes(&screen.apply(rest)), [Code::Limit, Code::DataPath]);
    assert_eq!(screen.text(), "Lamp\nRug\n");
}

#[test]
fn slow_regex() {
    let Some((mut screen, rest)) = case("slow-regex") else { return };
    assert_eq!(screen.props("root")["@checks"][0]["message"], "Letters and spaces only");
    screen.apply(rest);
    assert_eq!(screen.props("root")["@checks"], json!([]));
}

#[test]
fn script_url() {
    let Some((mut screen, rest)) = case("script-url") else { return };
    screen.apply(rest);
    let update = screen.press("go");
    assert_eq!((update.open.len(), codes(&update)), (0, vec![Code::BlockedUrl]));
    assert_eq!(screen.text(), "[ Open the map ]\nDirections\n");
}

#[test]
fn typing_during_update() {
    let Some((mut screen, rest)) = case("typing-during-update") else { return };
    let field = screen.node("msg");
    screen.input("msg", "Hel");
    screen.apply(rest);
    assert_eq!((screen.node("msg"), screen.text()), (field, "Place in queue: 2\nMessage: [Hel]\n".into()));
}

#[test]
fn accessible_form() {
    let Some((mut screen, rest)) = case("accessible-form") else { return };
    screen.apply(rest);
    assert_eq!(screen.props("state")["@accessibility"], json!({"live": "polite"}));
    assert_eq!(screen.text(), "Email: []\n  ! Enter an email\n[ Join the waiting list ]\n7 places left\n");
}

#[test]
fn replay_after_reconnect() {
    let Some((mut screen, rest)) = case("replay-after-reconnect") else { return };
    screen.input("note", "Aisle");
    assert_eq!(codes(&screen.apply(rest)), [Code::DuplicateSurface]);
    assert_eq!(screen.text(), "4 tickets\nNote: [Aisle]\n");
}

#[test]
fn one_bad_component_in_batch() {
    let Some((mut screen, rest)) = case("one-bad-component-in-batch") else { return };
    let update = screen.apply(rest);
    assert_eq!(json!(update.messages)[0]["error"]["path"], "/components/2/color");
    assert_eq!(screen.text(), "Rowing boat hire\n9 per hour\nLife jackets included\n");
}

#[test]
fn python_sdk_spelling() {
    let Some((screen, _)) = case("python-sdk-spelling") else { return };
    assert_eq!(screen.text(), "Locker number: []\n  ! Enter a locker number\n");
    assert!(screen.surface().snapshot().components()[0].get("@checks").is_some());
}
