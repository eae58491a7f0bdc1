use serde_json::{Value, json};
use weft_ui_agent::{
    Agent, ClientResult, ClientTools, Event, Input, Memo, Placement, Scripted, Step, Tool, ToolSpec,
};

use crate::Chat;

fn ask() -> Input {
    let locate = ToolSpec { name: "locate".into(), description: String::new(), parameters: Value::Null };
    Input::text("Where am I?").with_client_tools(ClientTools::new([locate]).unwrap())
}

fn answer(events: &[Event], result: &str) -> Input {
    let results = events.iter().filter_map(|event| match event {
        Event::ClientCall(call) => Some(ClientResult { id: call.id.clone(), result: result.into() }),
        _ => None,
    });
    Input::results(results.collect())
}

#[tokio::test]
async fn a_report_has_what_was_found_before_the_client_answered() {
    let weather = Tool::new("weather", "", json!({"type": "object"}), async |_, _| Ok(json!("Rain")));
    let replies = [
        Scripted::calls([("weather", json!({})), ("locate", json!({}))]),
        Scripted::calls([("finish", json!({}))]),
        Step::reply("Rain in Oslo."),
    ];
    let mut chat = Chat::new(Agent::builder().tool(weather).placement(Placement::Report), replies);
    let events = chat.send(ask()).await.unwrap();
    chat.send(answer(&events, "Oslo")).await.unwrap();
    assert!(chat.heard().ends_with("weather({}) gave Rain\nlocate({}) gave Oslo\n"), "{}", chat.heard());
}

#[tokio::test]
async fn a_result_whose_call_has_left_the_history_is_still_told() {
    let replies = [Scripted::calls([("locate", json!({}))]), Step::reply("Oslo.")];
    let mut chat = Chat::new(Agent::builder().history_bytes(10), replies);
    let events = chat.send(ask()).await.unwrap();
    chat.send(answer(&events, "Oslo")).await.unwrap();
    assert!(chat.heard().starts_with("[Your earlier call of locate has now given: \"Oslo\"]"));
}

#[tokio::test]
async fn a_result_that_the_provider_refuses_is_not_sent_again() {
    let replies = [Scripted::calls([("locate", json!({}))]), Step::reply("No."), Step::reply("Hello.")];
    let mut chat = Chat::new(Agent::builder(), replies);
    let events = chat.send(ask()).await.unwrap();
    chat.send(answer(&events, "Forbidden")).await.unwrap();
    chat.store(&[Event::Memo(Memo::Refused)]);
    chat.say("Hello").await;
    assert!(!format!("{:?}", chat.requests()[2].steps).contains("Forbidden"));
}
