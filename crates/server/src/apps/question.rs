//! A tool with which the model asks a question, and a handler that closes the card and passes the answer on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use weft_ui_agent::{ActionCall, AgentBuilder, Failure, Reply, Scripted, SetupError, Show, Step, Tool, Ui};

use super::{Example, Heard, card, json_after};

pub(super) const EXAMPLE: Example = Example {
    id: "question",
    title: "Answer a question",
    description: "A sample question card that takes a choice or your own answer.",
    prompt: "Help me plan a weekend away.",
    agent,
    script,
};

const CARD: &str = r####"
root = Card(Column([Text(formatString("### ${/question}")), open, closed]))
open = Show($/open, [Column(_template($/choices, choice), align="stretch"), Row([own, send], align="end")])
choice = Button(Text($label), action=Event("answer", {answer: $label}, $label), ?required($/open))
own = TextField("Or in your own words", $/own, weight=1)
send = Button(Text("Send"), "primary", Event("answer", {answer: $/own}, $/own), [?required($/own, "Write an answer first"), ?required($/open)])
closed = Show($/answer, [Row([Badge($/answer, "success")])])
$/open = "yes"
$/own = ""
$/answer = ""
"####;

#[derive(Deserialize, Serialize, JsonSchema)]
struct Question {
    question: String,
    /// Two to five likely answers.
    choices: Vec<Choice>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Choice {
    label: String,
}

fn agent(agent: AgentBuilder) -> Result<AgentBuilder, SetupError> {
    let description = "Asks the user one question. They pick a choice or write their own answer.";
    let ask = Tool::function("ask_user", description, async |question: Question, _| Ok(question));
    Ok(agent
        .instructions("You help with plans. Where a preference matters, call ask_user rather than guess.")
        .tool(ask.card(card(CARD)?, Show::End))
        .on_action("answer", answer))
}

async fn answer(call: ActionCall, ui: Ui) -> Result<Reply, Failure> {
    let answer = call.action.context.get("answer").cloned().unwrap_or_default();
    ui.set("/open", "");
    ui.set("/answer", answer.clone());
    Ok(Reply::Model(json!({"answer": answer})))
}

fn script(heard: Heard) -> Step {
    let reply = match heard {
        Heard::Words(words) => json_after(words, "The application answered: "),
        Heard::Results(_) => None,
    };
    let Some(reply) = reply else {
        let choices = ["By the sea", "In the mountains", "In a city"].map(|label| json!({"label": label}));
        return Scripted::calls([(
            "ask_user",
            json!({"question": "Where would you like to be?", "choices": choices}),
        )]);
    };
    let answer = reply["answer"].as_str().unwrap_or_default().replace(['<', '['], " ");
    Step::reply(format!(
        "Noted: “{answer}”. A model would plan the weekend from here; these replies are scripted."
    ))
}
