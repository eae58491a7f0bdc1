//! One card gathers six errands, fills in as each service answers, and does nothing until it is confirmed.

use futures::future::join_all;
use serde_json::{Value, json};
use weft_ui_agent::{ActionCall, AgentBuilder, Failure, Reply, Scripted, SetupError, Show, Tool, Ui};

use super::{Example, Nothing, card, latency};

pub(super) const EXAMPLE: Example = Example {
    id: "sick-day",
    title: "Take a sick day",
    description: "Six errands on one card, from sample services. Nothing happens until you confirm.",
    prompt: "I'm ill and can't work today. Can you sort everything out?",
    agent,
    script: |_| Scripted::calls([("plan_sick_day", json!({}))]),
};

struct Errand {
    label: &'static str,
    /// What its service finds.
    finding: &'static str,
    summary: &'static str,
    milliseconds: u64,
}

const ERRANDS: [Errand; 6] = [
    Errand {
        label: "Book sick leave",
        finding: "8 of 10 days are left this year",
        summary: "Book today as sick leave",
        milliseconds: 300,
    },
    Errand {
        label: "Tell the team",
        finding: "Posts your note in the team's channel",
        summary: "Post your note to the team",
        milliseconds: 550,
    },
    Errand {
        label: "Move meetings",
        finding: "3 today; all fit on Thursday",
        summary: "Move 3 meetings to Thursday",
        milliseconds: 1300,
    },
    Errand {
        label: "Set an auto-reply",
        finding: "Your inbox has none at present",
        summary: "Turn on an auto-reply",
        milliseconds: 800,
    },
    Errand {
        label: "Hand over on-call",
        finding: "Your shift starts at 14:00; the backup is free",
        summary: "Give your shift to the backup",
        milliseconds: 1700,
    },
    Errand {
        label: "See a doctor",
        finding: "A video call is free at 11:20",
        summary: "Book the 11:20 video call",
        milliseconds: 1050,
    },
];

const CARD: &str = r####"
root = Card(Column([head, errands, inputs, summary, confirm, receipt]))
head = Row([Text("### Sick day"), Badge("Sample services")], "spaceBetween", "center")
errands = Grid(_template($/errands, errand), 2)
errand = Column([CheckBox($label, $on), Text($finding, "caption"), Show($done, [Row([Badge("Done", "success")])])])
inputs = Show($/open, [Row([back, note])])
back = Select("Back at work", ["tomorrow", "in two days", "next week"], $/back, weight=1)
note = TextField("Note to the team", $/note, weight=2)
summary = Show($/open, [Divider(), lead, Column(_template($/errands, step))])
lead = Text(formatString("**You will be back ${/back}.** When you confirm, this will:"))
step = Show($on, [Text(formatString("→ ${summary}"), "caption")])
confirm = Show($/open, [Row([button], "end")])
button = Button(Text("Confirm"), "primary", Event("run_errands", {errands: $/errands, back: $/back, note: $/note}, "Confirm"), ?required($/open))
receipt = Show($/receipt, [Callout($/receipt, "success")])
$/back = "tomorrow"
$/note = "I'm off sick today."
$/open = ""
$/receipt = ""
$/errands = []
"####;

fn agent(agent: AgentBuilder) -> Result<AgentBuilder, SetupError> {
    let description = "Looks up all that a sick day needs and shows it on a card for the user to confirm.";
    Ok(agent
        .instructions("You help someone who is ill. When they need a day off, call plan_sick_day.")
        .tool(Tool::function("plan_sick_day", description, plan).card(card(CARD)?, Show::End))
        .on_action("run_errands", run))
}

async fn plan(_: Nothing, ui: Ui) -> Result<Value, Failure> {
    let waiting = |it: &Errand| json!({"label": it.label, "summary": it.summary, "finding": "Checking…", "on": true, "done": false});
    ui.set("/errands", Value::from_iter(ERRANDS.iter().map(waiting)));
    join_all(ERRANDS.iter().enumerate().map(async |(at, errand)| {
        latency(errand.milliseconds).await;
        ui.set(&format!("/errands/{at}/finding"), errand.finding);
    }))
    .await;
    ui.set("/open", "yes");
    Ok(json!({"findings": ERRANDS.map(|errand| format!("{}: {}", errand.label, errand.finding))}))
}

async fn run(call: ActionCall, ui: Ui) -> Result<Reply, Failure> {
    // The button's check now fails, so that a second click is refused.
    ui.set("/open", "");
    let context = Value::from(call.action.context);
    let chosen = ERRANDS.iter().enumerate().filter(|(at, _)| context["errands"][at]["on"] == true);
    let done = join_all(chosen.map(async |(at, errand)| {
        latency(errand.milliseconds / 2).await;
        ui.set(&format!("/errands/{at}/done"), true);
        errand.summary
    }))
    .await;
    ui.set("/receipt", format!("{} of {} errands are done. Get well soon.", done.len(), ERRANDS.len()));
    Ok(Reply::Note(format!("Done: {}.", done.join("; "))))
}
