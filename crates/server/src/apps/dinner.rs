//! Three services side by side. The choice goes to the model, whose call then needs the user's confirmation.

use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use weft_ui_agent::{AgentBuilder, Failure, Scripted, SetupError, Show, Step, Tool, Ui};

use super::{Example, Heard, Nothing, card, json_after, latency};

pub(super) const EXAMPLE: Example = Example {
    id: "dinner",
    title: "Move a dinner",
    description: "A sample calendar, tables and fares side by side, then a confirmation.",
    prompt: "Something came up on Wednesday. Can we move the dinner?",
    agent,
    script,
};

const EVENINGS: [&str; 3] = ["Thursday", "Friday", "Saturday"];

/// Each service's key, how long it takes, and what it says of each evening.
const SERVICES: [(&str, u64, [&str; 3]); 3] = [
    ("calendar", 400, ["Free from 18:00", "Free from 20:00", "Free all day"]),
    ("tables", 900, ["19:30, window", "21:00, bar", "18:30, terrace"]),
    ("fares", 1400, ["Taxi $18", "Taxi $31", "Taxi $24"]),
];

const CARD: &str = r####"
root = Card(Column([head, Grid([calendar, tables, fares], 3), choice]))
head = Row([Text("### Move Wednesday's dinner"), Badge("Sample services")], "spaceBetween", "center")
calendar = Card(Column([Text("**Your calendar**"), Facts($/calendar)]))
tables = Card(Column([Text("**Tables for two**"), Facts($/tables)]))
fares = Card(Column([Text("**Getting there**"), Facts($/fares)]))
choice = Row([evening, move], "spaceBetween", "end")
evening = Select("New evening", $/evenings, $/evening, weight=1)
move = Button(Text("Move dinner"), "primary", Event("choose_evening", {evening: $/evening}, $/evening))
$/evening = "Thursday"
"####;

#[derive(Deserialize, JsonSchema)]
struct Move {
    /// Thursday, Friday or Saturday.
    evening: String,
}

fn agent(agent: AgentBuilder) -> Result<AgentBuilder, SetupError> {
    let options =
        Tool::function("dinner_options", "Shows the evenings to which the dinner could move.", options);
    let book = Tool::function("move_dinner", "Moves the dinner to an evening that the user chose.", book);
    Ok(agent
        .instructions("You help move Wednesday's dinner. Call dinner_options, then move_dinner when the user has chosen.")
        .tool(options.card(card(CARD)?, Show::End))
        .tool(book.confirm("Give up Wednesday's table and book this one?")))
}

fn by_evening(answers: [&str; 3]) -> Value {
    EVENINGS
        .iter()
        .zip(answers)
        .map(|(evening, answer)| json!({"label": &evening[..3], "value": answer}))
        .collect()
}

async fn options(_: Nothing, ui: Ui) -> Result<Value, Failure> {
    ui.set("/evenings", EVENINGS.to_vec());
    SERVICES.iter().for_each(|(key, ..)| ui.set(&format!("/{key}"), by_evening(["…"; 3])));
    let answers = SERVICES.map(async |(key, milliseconds, answers)| {
        latency(milliseconds).await;
        ui.set(&format!("/{key}"), by_evening(answers));
        (key, by_evening(answers))
    });
    Ok(join_all(answers).await.into_iter().collect())
}

async fn book(Move { evening }: Move, _: Ui) -> Result<Value, Failure> {
    let at = EVENINGS
        .iter()
        .position(|it| it.eq_ignore_ascii_case(&evening))
        .ok_or("no table is free that evening")?;
    latency(500).await;
    let [_, (_, _, tables), (_, _, fares)] = SERVICES;
    Ok(json!({"evening": EVENINGS[at], "table": tables[at], "fare": fares[at]}))
}

fn script(heard: Heard) -> Step {
    let Heard::Words(words) = heard else { return Step::reply("That did not work. Please choose again.") };
    let latest = words.lines().rfind(|line| line.starts_with('[')).unwrap_or_default();
    if let Some(booked) = json_after(latest, "confirmed move_dinner, which gave: ") {
        let [evening, table, fare] =
            ["evening", "table", "fare"].map(|key| booked[key].as_str().unwrap_or_default());
        return Step::reply(format!("Dinner is now on **{evening}** ({table}). {fare}."));
    }
    match json_after(latest, " with ").filter(|_| latest.starts_with("[The user triggered")) {
        Some(choice) => Scripted::calls([("move_dinner", choice)]),
        None => Scripted::calls([("dinner_options", json!({}))]),
    }
}
