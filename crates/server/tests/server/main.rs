//! The conversation API on SQLite. HTTP, Redis and crashes are tested against the binary, in web/test/server.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers fail the test")]

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use futures::TryStreamExt;
use serde_json::{Value, json};
use tempfile::tempdir;
use weft_ui::Message;
use weft_ui::protocol::Action;
use weft_ui_agent::{Agent, Event, Input};
use weft_ui_server::{
    Conversation, Conversations, Error, Feed, Limits, Mark, Options, Server, Sqlite, Store, example_apps,
};

fn node(folder: &Path, limits: Limits) -> Conversations {
    let agent = Agent::builder().build().unwrap();
    Conversations::new(agent, example_apps(None).unwrap(), Sqlite::open(folder).unwrap(), limits)
}

async fn run(conversation: &Conversation, input: Input) -> Result<Vec<Event>, Error> {
    let turn = conversation.start(input).await?.turn.unwrap();
    conversation.turn_events(turn).await?.map_ok(|(_, event)| event).try_collect().await
}

fn write(reply: &'static str) -> Input {
    Input::script(async move |ui| {
        ui.write(reply);
        Ok(())
    })
}

async fn text_until_end(feed: &mut Feed) -> String {
    let mut text = String::new();
    loop {
        for entry in feed.next().await.unwrap().unwrap() {
            match entry.event().unwrap() {
                Event::Text(more) => text += &more,
                Event::End(_) => return text,
                _ => {}
            }
        }
    }
}

#[tokio::test]
async fn a_follower_that_does_not_read_holds_up_nobody_and_misses_nothing() {
    let folder = tempdir().unwrap();
    let conversation = node(folder.path(), Limits::default()).create(None).await.unwrap();
    let (mut slow, mut quick) =
        (conversation.follow(0).await.unwrap(), conversation.follow(0).await.unwrap());
    let lines = || (0..2_000).map(|line| format!("{line:1000}"));
    let script = Input::script(async move |ui| {
        for line in lines() {
            ui.say(line);
            tokio::task::yield_now().await;
        }
        Ok(())
    });
    conversation.start(script).await.unwrap();
    assert!(text_until_end(&mut quick).await == lines().collect::<String>());
    assert!(text_until_end(&mut slow).await == lines().collect::<String>());
}

#[tokio::test]
async fn two_nodes_share_one_file() {
    let folder = tempdir().unwrap();
    let nodes = [(); 2].map(|()| node(folder.path(), Limits::default()));
    let here = nodes[0].open_or_create("board", None).await.unwrap();
    let there = nodes[1].open_or_create("board", None).await.unwrap();
    let mut feed = there.follow(0).await.unwrap();
    run(&here, write(r#"Drawn here. <a2ui>root = TextField("Name", $/name)</a2ui>"#)).await.unwrap();
    assert_eq!(text_until_end(&mut feed).await.trim(), "Drawn here.");
    there.sync(json!({"main": {"name": "Ada", "forged": true}})).await.unwrap();
    assert_eq!(
        json!(here.snapshot().await.unwrap())["messages"][0]["createSurface"]["dataModel"],
        json!({"name": "Ada"})
    );

    nodes[0].delete("board").await.unwrap();
    nodes[0].open_or_create("board", None).await.unwrap();
    while feed.next().await.is_some_and(|entries| entries.is_ok()) {}
    assert_eq!(nodes[1].open("board").await.unwrap().snapshot().await.unwrap().messages, []);
}

#[tokio::test]
async fn an_idle_conversation_expires() {
    let folder = tempdir().unwrap();
    let node = node(folder.path(), Limits { expire_seconds: Some(1), ..Limits::default() });
    let (idle, busy) = (node.create(None).await.unwrap(), node.create(None).await.unwrap());
    while idle.info().await.is_ok() {
        run(&busy, write("Still here.")).await.unwrap();
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(
        node.list(0, 10).await.unwrap().iter().map(|info| info.id.as_str()).collect::<Vec<_>>(),
        [busy.id()]
    );
}

#[tokio::test]
async fn a_full_conversation_takes_nothing_new() {
    let folder = tempdir().unwrap();
    let node = node(folder.path(), Limits { conversation_bytes: 100, ..Limits::default() });
    let conversation = node.create(None).await.unwrap();
    run(&conversation, Input::text("Hello")).await.unwrap();
    assert!(matches!(run(&conversation, Input::text("Hello")).await, Err(Error::TooLarge(_))));
}

#[tokio::test]
async fn the_deepest_data_is_read_back() {
    let folder = tempdir().unwrap();
    let value = (0..weft_ui::limits::DEPTH - 2).fold(json!(1), |inner, _| json!({"a": inner}));
    let script = Input::script(async move |ui| {
        ui.write(format!("<a2ui>\nroot = Text(\"Deep\")\n$/deep = {value}\n</a2ui>"));
        Ok(())
    });
    let first = node(folder.path(), Limits::default()).open_or_create("deep", None).await.unwrap();
    run(&first, script).await.unwrap();
    let again = node(folder.path(), Limits::default()).open("deep").await.unwrap();
    assert_eq!(again.snapshot().await.unwrap(), first.snapshot().await.unwrap());
}

#[tokio::test]
async fn a_second_click_on_an_answered_card_is_refused() {
    let folder = tempdir().unwrap();
    let conversation = node(folder.path(), Limits::default()).create(Some("question")).await.unwrap();
    let events = run(&conversation, Input::text("Plan")).await.unwrap();
    assert!(events.iter().any(|event| matches!(event, Event::Message(Message::CreateSurface(_)))));
    let click = |timestamp: &str| {
        let (name, surface_id, source_component_id) = ("answer".into(), "card-1".into(), "choice".into());
        let context = [("answer".into(), "In a city".into())].into_iter().collect();
        Input::action(Action {
            name,
            surface_id,
            source_component_id,
            context,
            timestamp: timestamp.into(),
            ..Action::default()
        })
    };
    let (first, second) = tokio::join!(conversation.start(click("1")), conversation.start(click("2")));
    assert!(matches!(second, Err(Error::Refused(_))), "{second:?}");
    let retried = conversation.start(click("1")).await.unwrap();
    assert_eq!((retried.turn, retried.repeated), (first.unwrap().turn, true));
}

#[tokio::test]
async fn the_openapi_description_lists_every_route() {
    let folder = tempdir().unwrap();
    let router = Server::new(node(folder.path(), Limits::default()), Options::new("token")).router();
    // A router tells its paths in no other way. Those of its fallback, which serves files, come after.
    let told = format!("{router:?}");
    let quoted = told.split("fallback_router").next().unwrap().split('"').skip(1).step_by(2);
    let served: BTreeSet<_> = quoted.filter(|text| text.starts_with('/')).collect();
    let description: Value = serde_json::from_str(include_str!("../../src/http/openapi.json")).unwrap();
    assert_eq!(served, description["paths"].as_object().unwrap().keys().map(String::as_str).collect());
}

#[tokio::test]
async fn a_node_catches_up_on_more_than_one_read_gives() {
    let folder = tempdir().unwrap();
    let nodes = [(); 2].map(|()| node(folder.path(), Limits::default()));
    let here = nodes[0].open_or_create("large", None).await.unwrap();
    let there = nodes[1].open_or_create("large", None).await.unwrap();
    for _ in 0..4 {
        run(&here, Input::text("x".repeat(600_000))).await.unwrap();
    }
    assert_eq!(there.snapshot().await.unwrap(), here.snapshot().await.unwrap());
}

#[test]
fn another_versions_store_is_refused() {
    let folder = tempdir().unwrap();
    rusqlite::Connection::open(folder.path().join("weft.db"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert!(Sqlite::open(folder.path()).err().unwrap().to_string().contains("version 99"));
}

#[tokio::test]
async fn a_deletion_lets_other_writes_in_and_is_finished_after_a_crash() {
    let folder = tempdir().unwrap();
    let events = || {
        let db = rusqlite::Connection::open(folder.path().join("weft.db")).unwrap();
        db.query_row("SELECT count(*) FROM events", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    let store = Sqlite::open(folder.path()).unwrap();
    let (large, other) =
        (store.create("large", None).await.unwrap(), store.create("other", None).await.unwrap());
    let entries = vec!["x".repeat(10_000).into(); 3_000];
    store.append(&large, 0, &entries, Mark::None).await.unwrap();
    tokio::select! {
        biased;
        _ = store.delete("large", jiff::Timestamp::MAX) => panic!("the other write had to wait"),
        () = async {
            assert_eq!(store.read(&large, 0, 1).await.unwrap(), None);
            store.append(&other, 0, &entries[..1], Mark::None).await.unwrap();
        } => {}
    }
    drop(store);
    assert!(events() > 1);
    let _store = Sqlite::open(folder.path()).unwrap();
    assert_eq!(events(), 1);
}
