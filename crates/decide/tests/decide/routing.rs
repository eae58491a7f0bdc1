use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use weft_ui_agent::{Agent, Event, Input, Reply, Scripted, Show, Step, Tool};
use weft_ui_decide::{Embedded, OTHER, Screens, Weights};

use crate::support::{GRAMMAR, answering, extended};

fn prose(events: &[Event]) -> String {
    events
        .iter()
        .filter_map(|event| if let Event::Text(text) = event { Some(&text[..]) } else { None })
        .collect()
}

#[tokio::test]
async fn only_what_is_refused_reaches_the_model() {
    for (probability, reaches) in [(0.9, false), (0.5, true)] {
        let router = answering(&[("archetype", "guide")], probability);
        let agent =
            Agent::builder().catalogs(extended()).router(router).model(Scripted::replies(["Generated"]));
        let agent = agent.build().unwrap();
        let mut session = agent.session("test");
        let events = agent.run(&mut session, Input::text("how to knit"), |_| {}).await.unwrap();
        assert_eq!(prose(&events) == "Generated", reaches);
        assert_eq!(session.surfaces().get("guide-1").is_none(), reaches);
        let Event::Decision(decided) = &events[1] else { panic!("{events:?}") };
        assert_eq!(
            (&decided.answer[..], decided.probability, decided.accepted),
            ("guide", Some(probability), !reaches)
        );
    }
}

#[tokio::test]
async fn with_no_model_a_refusal_says_why_and_how_to_add_one() {
    let agent = Agent::builder().router(answering(&[("archetype", "other")], 0.9)).build().unwrap();
    let said = prose(&agent.run(&mut agent.session("test"), Input::text("hello"), |_| {}).await.unwrap());
    assert!(said.contains("none of the grammar's screens") && said.contains("--model"), "{said}");
}

#[tokio::test]
async fn a_form_submits_and_its_password_reaches_only_the_handler() {
    let received = Arc::new(Mutex::new(Value::Null));
    let keep = received.clone();
    let router = answering(&[("archetype", "form"), ("Password", "text")], 0.9);
    let agent = Agent::builder().catalogs(extended()).router(router).on_action("submit", move |call, _| {
        *keep.lock().unwrap() = call.action.context.into();
        async { Ok(Reply::Done) }
    });
    let agent = agent.build().unwrap();
    let mut session = agent.session("test");
    agent.run(&mut session, Input::text("sign up with name and password"), |_| {}).await.unwrap();
    let field = |label, value| json!({"label": label, "choices": [], "value": value});
    let context = json!({"fields": [field("Name", "Ada"), field("Password", "hunter2")]});
    let action = json!({
        "name": "submit", "surfaceId": "form-1", "sourceComponentId": "submit",
        "timestamp": "2027-01-01T00:00:00Z", "context": context,
    });
    let events = agent
        .run(&mut session, Input::action(serde_json::from_value(action).unwrap()), |_| {})
        .await
        .unwrap();
    assert_eq!(*received.lock().unwrap(), context);
    let log = serde_json::to_string(&events).unwrap();
    assert!(log.contains("Ada") && !log.contains("hunter2"), "{log}");
}

#[tokio::test]
async fn a_tools_result_is_laid_out_with_no_template() {
    let screens = answering(&[], 1.0);
    let stock =
        Tool::new("stock", "", json!({"type": "object"}), |_, _| async { Ok(json!({"in_stock": 412})) });
    let stock = stock.laid_out(move |result| Ok(screens.lay_out(result, OTHER, "card")?), Show::End);
    let model = Scripted::new(|request| match request.steps.len() {
        1 => Scripted::calls([("stock", json!({}))]),
        _ => Step::reply("Asked again"),
    });
    let agent = Agent::builder().catalogs(extended()).model(model).tool(stock).build().unwrap();
    let mut session = agent.session("test");
    let events = agent.run(&mut session, Input::text("stock?"), |_| {}).await.unwrap();
    let text = session.surfaces().get("card-1").unwrap().to_text();
    assert!(text.contains("In stock") && text.contains("412") && prose(&events).is_empty(), "{text}");
}

#[tokio::test]
async fn a_decider_that_cannot_be_had_says_why_and_how_to_add_a_model() {
    let empty = tempfile::tempdir().unwrap();
    let decider = Embedded::new(GRAMMAR.clone(), Weights::Folder(empty.path().into()));
    let agent = Agent::builder().router(Screens::new(GRAMMAR.clone(), Arc::new(decider))).build().unwrap();
    let said = prose(&agent.run(&mut agent.session("test"), Input::text("a form"), |_| {}).await.unwrap());
    assert!(said.contains("cannot use the encoder") && said.contains("--model"), "{said}");
}
