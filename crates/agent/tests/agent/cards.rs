use std::time::Duration;

use serde_json::{Value, json};
use weft_ui_agent::{Agent, AgentBuilder, Placement, Scripted, Show, Status, Step, Tool};

use crate::{Chat, card, end, flow, ui};

fn with_quotes(show: Show) -> AgentBuilder {
    let quote =
        Tool::new("quote", "", json!({"type": "object", "required": ["of"]}), async |arguments, _| {
            match arguments["of"].as_str() {
                Some("broken") => Err("no such stock".into()),
                Some("panics") => panic!("as the test intends"),
                Some("slow") => std::future::pending().await,
                _ => Ok(json!({"name": arguments["of"], "days": [{"price": "private"}]})),
            }
        });
    let template = "root = Column([Text($/name), Text($/days/0/price)])";
    Agent::builder().tool(quote.card(card(template), show).hide("/days/*/price"))
}

fn quotes<const N: usize>(names: [&str; N]) -> Step {
    Scripted::calls(names.map(|name| ("quote", json!({"of": name}))))
}

#[tokio::test]
async fn a_card_ends_the_turn_or_lets_the_model_go_on() {
    for (show, expected, requests) in [(Show::End, "<card-1>", 1), (Show::Continue, "<card-1> It is up.", 2)]
    {
        let mut chat = Chat::new(with_quotes(show), [quotes(["A"]), Step::reply("It is up.")]);
        assert_eq!(flow(&chat.say("A?").await), expected);
        assert_eq!(chat.requests().len(), requests);
    }
}

#[tokio::test]
async fn the_model_places_cards_and_a_forgotten_one_is_shown_once() {
    let reply = Step::reply("First B:\n[[card-2]]\nB fell. [[card-2]] [[card-9]]\n[[card-1]]\nA rose.");
    let mut chat = Chat::new(
        with_quotes(Show::Place),
        [quotes(["A", "B", "C"]), reply, Step::reply("So [[card-3]] it is.")],
    );
    assert_eq!(flow(&chat.say("Compare").await), "First B: <card-2> B fell. <card-1> A rose. <card-3>");
    let [before, after] = &chat.requests()[..] else { panic!() };
    assert!(
        after.steps.starts_with(&before.steps)
            && after.system == before.system
            && after.tools == before.tools
    );
    assert_eq!(flow(&chat.say("Again").await), "So it is.");
    assert!(chat.screen().contains("private"));
    assert!(!format!("{:?}", chat.requests()).contains("private"));
}

#[tokio::test]
async fn a_report_step_has_the_findings_and_no_tools() {
    let replies =
        [quotes(["A"]), Scripted::calls([("finish", json!({}))]), Step::reply("See:\n[[card-1]]\nIt rose.")];
    let mut chat = Chat::new(with_quotes(Show::Place).placement(Placement::Report), replies);
    assert_eq!(flow(&chat.say("A?").await), "See: <card-1> It rose.");
    let [_, gathering, report] = &chat.requests()[..] else { panic!() };
    assert!(gathering.tools.len() == 2 && !format!("{:?}", gathering.steps).contains("[[card-1]]"));
    assert!(report.tools.is_empty() && report.steps.len() == 1);
    assert!(["A?", r#""name":"A""#, "[[card-1]]"].iter().all(|part| chat.heard().contains(part)));
}

#[tokio::test]
async fn a_tool_that_fails_tells_the_model_and_shows_no_card() {
    let calls = ["broken", "panics", "slow"].map(|of| ("quote", json!({"of": of})));
    let wrong = [("quote", json!({})), ("quote", Value::from("{\"of")), ("other", json!({}))];
    let agent = with_quotes(Show::End).tool_timeout(Duration::from_millis(10));
    let mut chat =
        Chat::new(agent, [Scripted::calls(calls.into_iter().chain(wrong)), Step::reply("Sorry, no.")]);
    assert_eq!(flow(&chat.say("Go").await), "Sorry, no.");
    let reasons = [
        "no such stock",
        "it panicked",
        "it did not answer within 10ms",
        "the argument `of` is required",
        "the arguments are not a JSON object",
        "there is no such tool",
    ];
    assert_eq!(chat.heard(), reasons.map(|reason| format!("Error: {reason}")).join("|"));
}

#[tokio::test]
async fn the_tool_loop_is_bounded_and_its_cards_still_show() {
    let mut chat = Chat::new(with_quotes(Show::Place).max_steps(2), [quotes(["A"]), quotes(["B"])]);
    let events = chat.say("Go").await;
    assert_eq!((flow(&events).as_str(), end(&events).status), ("<card-1> <card-2>", Status::Failed));
}

#[tokio::test]
async fn the_model_cannot_change_a_card() {
    let rewrite =
        ui("surface(\"card-1\")\nroot = Text(\"Forged\")\n$/name = \"Forged\"\ndeleteSurface(\"card-1\")");
    let mut chat = Chat::new(with_quotes(Show::Continue).fixes(0), [quotes(["A"]), rewrite.clone(), rewrite]);
    chat.say("A?").await;
    let events = chat.say("Change it").await;
    assert!(end(&events).error.as_ref().unwrap().contains("application's card"));
    assert!(chat.screen().contains("private") && !chat.screen().contains("Forged"));
}
