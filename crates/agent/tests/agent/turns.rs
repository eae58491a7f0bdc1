use serde_json::json;
use weft_ui::catalog::BASIC_ID;
use weft_ui::{Catalog, Catalogs, Format};
use weft_ui_agent::{Agent, Edit, Event, Input, Scripted, Status, Step, Tool};

use crate::{Chat, end, flow, ui};

#[tokio::test]
async fn a_later_turn_shows_the_screen_once_with_the_users_edits() {
    let form =
        ui("root = Column([title, name])\ntitle = Text(\"Guest\")\nname = TextField(\"Name\", $/name)");
    let mut chat =
        Chat::new(Agent::builder(), [form, ui("title = Text(\"Host\")"), Step::reply("It is done.")]);
    chat.say("A form").await;
    for value in ["A", "Ad", "Ada"] {
        chat.store(&[Event::Edit(Edit {
            surface_id: "main".into(),
            path: "/name".into(),
            value: value.into(),
            client: None,
        })]);
    }
    assert_eq!(flow(&chat.say("Retitle it").await), "");
    let heard = chat.heard();
    assert!(heard.contains("#title \"Guest\"") && heard.matches("The user set").count() == 1, "{heard}");
    assert!(heard.ends_with("[The user set /name to \"Ada\" on main.]\nRetitle it"));
    assert!(chat.screen().contains("Host") && chat.screen().contains("Ada"));
    chat.say("Thanks").await;
    assert_eq!(format!("{:?}", chat.requests()[2].steps).matches("On the screen now").count(), 1);
}

#[tokio::test]
async fn only_faulty_lines_go_back_to_the_model() {
    let broken = Step::reply(
        "Here it is.\n<a2ui>\nroot = Column([a, b, c])\na = Text(\"One\")\nb = Gauge(2)\nc = Text(\"Three\")\n</a2ui>",
    );
    let mut chat =
        Chat::new(Agent::builder(), [broken, Step::reply("So sorry!\n<a2ui>\nb = Text(\"Two\")\n</a2ui>")]);
    assert_eq!(flow(&chat.say("Count").await), "Here it is. <main>");
    assert!(chat.heard().contains("b = Gauge(2)") && !chat.heard().contains("One"), "{}", chat.heard());
    assert_eq!(chat.screen().split_whitespace().collect::<Vec<_>>(), ["One", "Two", "Three"]);
}

#[tokio::test]
async fn a_faulty_line_of_outline_is_replaced_by_its_id() {
    let broken = Step::reply("<ui>\nCard\n \"One\"\n Gauge 2\n \"Three\"\n</ui>");
    let mut chat = Chat::new(Agent::builder(), [broken, Step::reply("<ui>\n#n2 \"Two\"\n</ui>")]);
    chat.say("Count").await;
    assert!(chat.heard().contains("> #n2 Gauge 2"), "{}", chat.heard());
    assert!(
        chat.screen()
            .split_whitespace()
            .filter(|word| word.len() > 2 && word.is_ascii())
            .eq(["One", "Two", "Three"])
    );
}

#[tokio::test]
async fn fixes_are_bounded_and_a_repair_needs_none() {
    let mut chat = Chat::new(Agent::builder().fixes(2), vec![ui("root = Gauge(2)"); 3]);
    assert_eq!(end(&chat.say("Go").await).status, Status::Done);
    assert!(chat.requests().len() == 3 && chat.screen().contains("could not be shown"), "{}", chat.screen());
    let mut chat = Chat::new(Agent::builder(), [ui("top = Colunm([Text(\"Hi\")])")]);
    chat.say("Go").await;
    assert!(chat.requests().len() == 1 && chat.screen().contains("Hi"));
}

#[tokio::test]
async fn no_reply_leaves_the_user_with_nothing() {
    for format in Format::ALL {
        let tag = format.tag();
        let blocks = ["", "???", "$/a = 1", "root = "].map(|block| format!("<{tag}>\n{block}\n</{tag}>"));
        for reply in
            blocks.into_iter().chain(["".into(), " \n".into(), "<think>Hm".into(), format!("<{tag}>")])
        {
            let mut chat = Chat::new(Agent::builder().format(*format), vec![Step::reply(&reply); 2]);
            let events = chat.say("Go").await;
            let read = chat.screen() + end(&events).error.as_deref().unwrap_or_default();
            assert!(!read.trim().is_empty(), "{format}: {reply:?}");
        }
    }
}

#[tokio::test]
async fn the_model_is_offered_only_what_the_renderer_can_show() {
    let gauge = json!({"type": "object", "properties": {"component": {"const": "Gauge"}}});
    let own = Catalog::from_value(
        json!({"catalogId": "urn:own", "protocolVersion": "1.0", "components": {"Gauge": gauge}}),
    );
    let agent = Agent::builder().catalogs(Catalogs::new([Catalog::extended(), own.unwrap().into()]));
    let mut chat = Chat::new(agent, vec![Step::reply("Only words."); 3]);
    let renderer = chat.agent.renderer(&json!({"1.0": {"supportedCatalogIds": [BASIC_ID]}})).unwrap();
    chat.say("Hi").await;
    chat.send(Input::text("Hi").for_renderer(&renderer)).await;
    chat.say("Hi").await;
    let offered =
        |name| chat.requests().iter().map(|request| request.system.contains(name)).collect::<Vec<_>>();
    assert_eq!((offered("Gauge"), offered("Chart")), (vec![true, false, false], vec![true; 3]));
    assert!(!renderer.is_native());
}

#[tokio::test]
async fn the_turn_after_large_results_still_knows_of_them() {
    let read = Tool::new("read", "", json!({"type": "object"}), async |size, _| {
        Ok("x".repeat(size["bytes"].as_u64().unwrap() as usize).into())
    });
    let reads =
        |sizes: &[usize]| Scripted::calls(sizes.iter().map(|bytes| ("read", json!({"bytes": bytes}))));
    let replies = [reads(&[100_000, 100_001, 100_000]), Step::reply("Long ones."), Step::reply("Yes.")];
    let mut chat = Chat::new(Agent::builder().tool(read), replies);
    chat.say("Read these").await;
    assert_eq!(
        chat.heard().split('|').map(|result| result.contains("cut")).collect::<Vec<_>>(),
        [false, true, false]
    );
    chat.say("Were they?").await;
    let history = json!(chat.requests()[2].steps).to_string();
    assert!(history.len() < 10_000 && history.contains("Read these") && history.contains("Long ones."));
}

#[tokio::test]
async fn a_surface_is_shown_up_to_its_limit_and_then_named() {
    for (bytes, shown) in [(23_900, true), (24_000, false), (500_000, false)] {
        let screen = ui(&format!("root = Text(\"{}\")", "x".repeat(bytes)));
        let mut chat = Chat::new(Agent::builder(), [screen, Step::reply("Yes.")]);
        chat.say("Draw").await;
        chat.say("Is it there?").await;
        assert_eq!((chat.heard().contains("xxx"), chat.heard().contains("screen: main")), (shown, !shown));
    }
}

#[tokio::test]
async fn context_is_told_in_its_turn_and_is_in_no_event() {
    let mut chat = Chat::new(Agent::builder(), [Step::reply("Tea."), Step::reply("Fine.")]);
    chat.send(Input::text("What is this?").with_context("The page shows Darjeeling")).await.unwrap();
    assert_eq!(chat.heard(), "[The page shows Darjeeling]\nWhat is this?");
    chat.say("Thanks").await;
    assert!(!format!("{:?}{:?}", chat.log, chat.requests()[1]).contains("Darjeeling"));
}
