//! The model places each card in its prose, and never sees or retypes the prices behind the chart.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use weft_ui_agent::{AgentBuilder, Failure, Scripted, SetupError, Show, Step, Tool, ToolCall, Ui};

use super::{Example, Heard, card, latency};

pub(super) const EXAMPLE: Example = Example {
    id: "stocks",
    title: "Compare two stocks",
    description: "Cards from a sample price service, placed between paragraphs.",
    prompt: "Compare LOOM and YARN over the last twelve weeks.",
    agent,
    script,
};

/// Made-up companies and their weekly closing prices.
const STOCKS: [(&str, &str, [f64; 12]); 2] = [
    ("LOOM", "Loomworks", [82.1, 83.4, 82.9, 85.2, 86.8, 86.1, 88.5, 90.3, 89.7, 92.4, 93.1, 95.6]),
    ("YARN", "Yarnfield", [41.5, 46.2, 43.0, 49.8, 44.1, 38.7, 42.9, 36.4, 40.2, 44.6, 37.9, 39.3]),
];

const CARD: &str = r####"
root = Card(Column([head, Chart($/weeks, "line", unit="USD")]))
head = Row([price, Badge("Sample prices")], "spaceBetween", "start")
price = Stat(formatString("${/name} (${/symbol})"), formatCurrency($/price, "USD"), $/change, "over twelve weeks")
"####;

#[derive(Deserialize, JsonSchema)]
struct Quote {
    /// LOOM or YARN.
    symbol: String,
}

fn agent(agent: AgentBuilder) -> Result<AgentBuilder, SetupError> {
    let quote = Tool::function("quote", "A stock's price over the last twelve weeks.", quote);
    Ok(agent
        .instructions(
            "You compare stocks. Put each stock's card before your paragraph about it, then conclude.",
        )
        .tool(quote.card(card(CARD)?, Show::Place).hide("/weeks")))
}

async fn quote(Quote { symbol }: Quote, _: Ui) -> Result<Value, Failure> {
    let stock = STOCKS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&symbol));
    let (symbol, name, prices @ [first, .., last]) =
        stock.ok_or("the sample service knows only LOOM and YARN")?;
    latency(400).await;
    let weeks =
        prices.iter().zip(1..).map(|(price, week)| json!({"week": format!("W{week}"), "price": price}));
    Ok(json!({
        "symbol": symbol,
        "name": name,
        "price": last,
        "change": format!("{:+.1}%", (last / first - 1.0) * 100.0),
        "low": prices.iter().copied().reduce(f64::min),
        "high": prices.iter().copied().reduce(f64::max),
        "weeks": weeks.collect::<Value>(),
    }))
}

fn script(heard: Heard) -> Step {
    let Heard::Results([loom, yarn]) = heard else {
        return Scripted::calls(STOCKS.map(|(symbol, ..)| ("quote", json!({"symbol": symbol}))));
    };
    let section = |call: &ToolCall, remark: &str| {
        let mark = call.result.split_whitespace().find(|word| word.starts_with("[[")).unwrap_or_default();
        let quote =
            serde_json::from_str::<Value>(call.result.lines().next().unwrap_or_default()).unwrap_or_default();
        let [name, change] = ["name", "change"].map(|key| quote[key].as_str().unwrap_or_default());
        let [low, high] = ["low", "high"].map(|key| quote[key].as_f64().unwrap_or_default());
        format!("{mark}\n\n**{name}** moved {change}, between ${low:.2} and ${high:.2}. {remark}")
    };
    Step::reply(format!(
        "Here are the last twelve weeks of each.\n\n{}\n\n{}\n\nOf the two, Loomworks has been the steadier holding.",
        section(loom, "It rose in most weeks, and no dip lasted more than one."),
        section(yarn, "It swung by a tenth or more in several single weeks."),
    ))
}
